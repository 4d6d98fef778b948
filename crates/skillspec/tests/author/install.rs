//! `install skill`, for each client and scope.

use std::fs;
use std::path::Path;

use xtask::{Output, Sandbox};

use crate::{compiled, with_prose};

fn install(sandbox: &Sandbox, flags: &str) -> Output {
    sandbox.run(["install", "skill", "dist/release"].into_iter().chain(flags.split_whitespace()))
}

#[test]
fn every_client_has_a_project_and_a_user_folder() {
    let sandbox = compiled("codex");
    for (client, project, user) in [
        ("claude", ".claude", "~/.claude"),
        ("codex", ".agents", "~/.agents"),
        ("gemini", ".gemini", "~/.gemini"),
        ("opencode", ".opencode", "~/.config/opencode"),
        ("cursor", ".cursor", "~/.cursor"),
        ("copilot", ".github", "~/.copilot"),
        ("windsurf", ".windsurf", "~/.codeium/windsurf"),
        ("amp", ".agents", "~/.config/amp"),
    ] {
        for (scope, folder) in [("project", project), ("user", user)] {
            let report = install(&sandbox, &format!("--harness {client} --scope {scope} --json"))
                .ok()
                .json();
            let path = sandbox.path(folder).join("skills/release");
            assert_eq!(report["installs"][0]["path"].as_str().map(Path::new), Some(&*path));
            assert!(path.join("scripts/changes.sh").exists());
        }
    }
    sandbox.run(["compile", ".", "--check"]).ok();
    let targets = sandbox.run(["install", "targets", "--json"]).ok().json();
    assert_eq!(targets["targets"].as_array().unwrap().len(), 19);
    assert_eq!(sandbox.run(["install", "targets"]).ok().json(), targets["targets"]);
}

#[test]
fn what_is_replaced_is_backed_up() {
    let sandbox = compiled("claude");
    sandbox
        .write(".claude/skills/release/SKILL.md", "old")
        .write(".claude/skills/release/.git/x", "");
    install(&sandbox, "--harness codex --harness claude").exits(1);
    install(&sandbox, "--harness claude --force --dry-run").ok();
    assert_eq!(sandbox.read(".claude/skills/release/SKILL.md"), "old");
    assert!(!sandbox.path(".agents").exists() && !sandbox.path("~/.skillspec").exists());

    let report = install(&sandbox, "--harness claude --force --json").ok().json();
    let backup = Path::new(report["installs"][0]["backup_path"].as_str().unwrap());
    assert!(backup.starts_with(sandbox.path("~/.skillspec/backups/retired-skills")));
    assert_eq!(fs::read_to_string(backup.join("SKILL.md")).unwrap(), "old");
    assert!(
        backup.join(".git/x").exists() && !sandbox.path(".claude/skills/release/.git").exists()
    );
    assert_eq!(fs::read_dir(sandbox.path(".claude/skills")).unwrap().count(), 1);
    assert!(install(&sandbox, "--harness claude").ok().stdout.starts_with("Already installed"));
}

#[test]
fn v0_command_lines_work() {
    let sandbox = compiled("codex");
    install(&sandbox, "").exits(1);
    install(&sandbox, "--all-detected").exits(1);
    assert!(install(&sandbox, "--target agent").exits(2).stderr.contains("`agents`"));
    assert_eq!(install(&sandbox, "--target codex").ok().json()["skill_name"], "release");
    assert!(sandbox.path("~/.codex/skills/release/SKILL.md").exists());
    install(&sandbox, "--target codex").exits(1);
    let report = install(&sandbox, "--all-detected --retire-existing").ok().json();
    assert_eq!(report["installs"][0]["retired_existing"], true);
}

#[test]
fn another_name_changes_the_folder_and_the_frontmatter() {
    let sandbox = compiled("claude");
    install(&sandbox, "--harness claude --name ship").ok();
    assert!(sandbox.read(".claude/skills/ship/SKILL.md").starts_with("---\nname: ship\n"));
    sandbox.run(["doctor", ".claude/skills/ship", "--fail-on", "error"]).ok();
}

#[test]
fn a_name_cannot_leave_the_clients_folder() {
    let sandbox = with_prose();
    sandbox.write("dist/release/SKILL.md", "---\nname: ../../escaped\ndescription: x\n---\n");
    install(&sandbox, "--harness claude").exits(2);
    assert!(!sandbox.path("escaped").exists() && !sandbox.path(".claude").exists());
}

#[test]
fn a_skill_that_will_not_work_as_meant_is_warned_of() {
    let sandbox = compiled("claude");
    assert!(install(&sandbox, "--harness gemini").ok().stderr.contains("--target codex"));
    let uncompiled = sandbox.run(["install", "skill", "release", "--harness", "claude"]).ok();
    assert!(uncompiled.stderr.contains("does not start the contract"));
}
