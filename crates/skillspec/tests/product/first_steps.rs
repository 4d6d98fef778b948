//! What a new user types first: bare `skillspec`, commands without arguments, and `uninstall`.

use xtask::{Sandbox, sandbox};

const RULES: &str = "Never push to main.\n";
const SKILL: &str = "---\nname: tidy\ndescription: Tidies code. Use when asked to tidy.\n---\n\nNever run `git stash`.\n";

fn project() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.shell("git init -q").ok();
    sandbox
}

#[test]
fn bare_skillspec_suggests_what_suits_the_project() {
    let sandbox = project();
    let first = || {
        let screen = sandbox.shell("skillspec").ok().stdout;
        let line = screen.lines().find(|line| line.starts_with("  skillspec ")).unwrap();
        line.trim().split("  ").next().unwrap().to_owned()
    };
    assert_eq!(first(), "skillspec add OWNER/REPO");
    sandbox.write("AGENTS.md", RULES);
    assert_eq!(first(), "skillspec guard --dry-run");
    sandbox.shell("skillspec guard").ok();
    assert_eq!(first(), "skillspec hook install");
    sandbox.shell("skillspec hook install --harness claude").ok();
    assert_eq!(first(), "skillspec check");
}

#[test]
fn help_shows_the_main_commands_and_all_on_request() {
    let sandbox = sandbox!();
    let has_run_loop = |line| sandbox.shell(line).ok().stdout.contains("  run-loop ");
    assert!(!has_run_loop("skillspec --help") && !has_run_loop("skillspec help"));
    assert!(has_run_loop("skillspec help --all") && has_run_loop("skillspec --help --all"));
}

#[test]
fn the_contract_at_hand_needs_no_name_and_no_input() {
    let sandbox = project();
    sandbox.shell("skillspec init demo && mkdir demo/notes").ok();
    for folder in [".", "demo", "demo/notes"] {
        for command in
            ["compile --target claude", "decide", "plan", "query routes", "validate", "test"]
        {
            sandbox.shell(&format!("cd {folder} && skillspec {command}")).ok();
        }
    }
    let gate = sandbox.shell("cd demo && skillspec run-loop --guide agent").ok().stdout;
    assert!(gate.starts_with("# plan, step 1 of 3"), "{gate}");
    sandbox.shell("cd demo && skillspec trace align").exits(3);

    sandbox.shell("skillspec init other").ok();
    let error = sandbox.shell("skillspec plan").exits(2).stderr;
    assert!(error.contains("name one of them: demo, other"), "{error}");
}

#[test]
fn an_installed_skill_is_found_by_its_name() {
    let sandbox = project();
    sandbox
        .shell("skillspec init demo && mkdir -p ~/.claude/skills && mv demo ~/.claude/skills")
        .ok();
    for command in
        ["validate demo", "sensemake demo", "run-loop demo --guide agent", "compile demo --check"]
    {
        sandbox.shell(&format!("skillspec {command}")).ok();
    }
    sandbox.shell("skillspec plan absent").exits(2);
}

#[test]
fn uninstall_leaves_the_project_as_it_was_and_keeps_a_backup() {
    let sandbox = project();
    sandbox.write("AGENTS.md", RULES).write(".claude/skills/tidy/SKILL.md", SKILL);
    sandbox.write(".codex/hooks.json", "{\"hooks\": {\"Stop\": [{\"hooks\": []}]}}\n");
    sandbox.shell("skillspec init own").ok();
    let files =
        || sandbox.shell("find . -path ./.git -prune -o -type f -exec cksum {} + | sort").stdout;
    let before = files();
    let set_up = "skillspec guard --install --harness claude --harness codex --harness copilot && \
                  skillspec library compile --harness claude --apply && skillspec run-loop own --guide agent";
    sandbox.shell(set_up).ok();

    let installed = files();
    sandbox.shell("skillspec uninstall --dry-run").ok();
    assert_eq!(files(), installed);
    let done = sandbox.shell("skillspec uninstall --json").ok().json();
    assert_eq!(files(), before);
    assert!(!sandbox.path(".github").exists());
    let backup = std::path::Path::new(done["backup"].as_str().unwrap());
    assert!(backup.join("AGENTS.spec.yml").exists() && backup.join(".skillspec/traces").exists());
    assert!(done["kept"][0].as_str().unwrap().ends_with("own/skill.spec.yml"));
    assert!(sandbox.shell("skillspec uninstall").ok().stdout.contains("nothing to remove"));
}

#[test]
fn a_colleague_who_uninstalls_is_left_no_empty_settings() {
    let sandbox = project();
    sandbox.write("AGENTS.md", RULES);
    sandbox
        .shell("skillspec guard --install --harness claude --harness gemini && rm -r ~/.skillspec")
        .ok();
    sandbox.shell("skillspec uninstall").ok();
    assert_eq!(
        sandbox.shell("find . -path ./.git -prune -o -type f -print").stdout,
        "./AGENTS.md\n"
    );
    sandbox.shell("cd && skillspec uninstall").exits(2);
}

#[test]
fn a_rule_that_is_added_later_does_not_fail_an_earlier_session() {
    let sandbox = project();
    sandbox.write("AGENTS.md", RULES).shell("skillspec guard --install --harness claude").ok();
    let call =
        r#""session_id":"s","tool_name":"Bash","tool_input":{"command":"git push origin main"}"#;
    sandbox
        .shell(&format!(
            r#"echo '{{"hook_event_name":"PreToolUse",{call}}}' | skillspec hook run claude"#
        ))
        .ok();
    let before = sandbox.shell("skillspec trace align --json").json();
    sandbox.write("AGENTS.md", format!("{RULES}\nNever run `git stash`.\n"));
    sandbox.shell("skillspec guard --update").ok();
    let after = sandbox.shell("skillspec trace align --json").json();
    assert_eq!(after["status"], before["status"]);
    assert!(after["notes"].to_string().contains("the rules that it had"), "{after}");
}

#[test]
fn a_compiled_copy_is_no_duplicate_of_its_source() {
    let sandbox = project();
    sandbox.write("skills/tidy/SKILL.md", SKILL).shell("skillspec import-skill skills/tidy").ok();
    sandbox.shell("skillspec compile skills/tidy --target claude --out dist/tidy").ok();
    let has_duplicate =
        || sandbox.shell("skillspec doctor . --json").stdout.contains("also declared");
    assert!(!has_duplicate());
    sandbox.write("other/tidy/SKILL.md", SKILL.replace("Tidies code", "Sorts photos"));
    assert!(has_duplicate());
}

#[test]
fn installing_the_hook_again_names_the_options_that_it_drops() {
    let sandbox = project();
    let install = |flags| {
        sandbox.shell(&format!("skillspec hook install --harness claude {flags}")).ok().stderr
    };
    assert!(!install("--mode observe --route").contains("replaces"));
    assert!(install("--route").contains("a hook that had `--mode observe`;"));
    assert!(!install("--route").contains("replaces"));
}
