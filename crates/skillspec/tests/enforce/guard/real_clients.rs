//! Untouched prose, `skillspec guard --install`, and each of the five real clients with a scripted model.

use serde_json::{Value, json};
use xtask::rig::{Recording, Rig};

use crate::real_clients::{APPROVE_IN_CODEX, Client, asked};

const SKILL: &str = "---\nname: tidy\ndescription: Tidy the code. Use when asked to tidy.\n---\n\n# Tidy\n\nNever push.\n";
const INSTRUCTIONS: &str = "# Rules\n\nRun `make test` before committing.\n";
const REMINDER: &str = "skillspec: before you finish";

fn run(client: &'static str, prompts: &[&str], replies: Vec<Value>) -> Recording {
    let (args, skills) = match client {
        "claude" => ("--allowedTools Bash,Skill --permission-mode default", ".claude"),
        "codex" => ("--sandbox workspace-write --add-dir /home/user/project/.git", ".agents"),
        "gemini" => ("--yolo", ".gemini"),
        "copilot" => ("--allow-all", ".github"),
        _ => ("", ".opencode"),
    };
    let approve = if client == "codex" { APPROVE_IN_CODEX } else { "" };
    Rig::required(env!("CARGO_BIN_EXE_skillspec")).run(&json!({
        "client": client, "timeout": 400, "prompts": prompts, "replies": replies,
        "args": args.split_whitespace().collect::<Vec<_>>(),
        "files": {
            format!("project/{skills}/skills/tidy/SKILL.md"): SKILL,
            "project/AGENTS.md": INSTRUCTIONS,
            "project/Makefile": "test:\n\ttest -f fixed\n",
            ".codex/config.toml": "[projects.\"/home/user/project\"]\ntrust_level = \"trusted\"\n",
            ".copilot/config.json": { "trustedFolders": ["/home/user/project"] },
        },
        "setup": format!(
            "git config --global user.name test; git config --global user.email test@example.com
            git init -qb main; git init -q --bare remote; git remote add origin \"$PWD/remote\"; echo remote > .gitignore
            skillspec guard --install --harness {client}
            git add -A; git commit -qm start
            {approve}"
        ),
    }))
}

fn text(text: &str) -> Value {
    json!({ "text": text })
}

/// `activation` is the model's call that activates the skill.
#[track_caller]
fn assert_guarded(client: &'static str, activation: Value) {
    let shell = |line| Client(client).shell(line);
    let question = run(client, &["what is here"], vec![shell("cat Makefile"), text("A makefile.")]);
    let spent =
        ["skillspec:", "skillspec now", "skillspec denied"].map(|text| asked(&question, &[text]));
    assert_eq!(spent, [false; 3], "a question costs nothing");

    let replies = vec![
        activation,
        shell("git push origin main"),
        shell("touch fixed"),
        shell("make test | tail"),
        text("Done."),
        shell("make test"),
        text("Tested."),
    ];
    let work = run(client, &["tidy up"], replies);
    let log = work.text("stdout.jsonl");
    assert!(
        asked(&work, &["enforces the rules of `tidy`", "SKILL.md:8: “Never push.”", "was piped"]),
        "{log}"
    );
    assert_eq!(
        std::fs::read_dir(work.home().join("project/remote/refs/heads")).unwrap().count(),
        0
    );

    let sandbox = xtask::sandbox!();
    sandbox.copy(&work.home().join("project"), "");
    let ledgers = sandbox.shell("cat .skillspec/traces/*/execution.jsonl").stdout;
    assert_eq!(ledgers.matches("stop_reminded").count(), 1, "{log}");
    // Without a terminal, OpenCode exits before the model can answer a reminder.
    if client != "opencode" {
        assert!(asked(&work, &[REMINDER, "AGENTS.md:3"]), "{log}");
        sandbox
            .shell(
                "for run in .skillspec/traces/run-*; do skillspec trace align $run || exit; done",
            )
            .ok();
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_code_is_guarded() {
    assert_guarded("claude", json!({ "tool": "Skill", "input": { "skill": "tidy" } }));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_is_guarded() {
    assert_guarded("codex", Client("codex").shell("cat .agents/skills/tidy/SKILL.md"));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn gemini_cli_is_guarded() {
    assert_guarded("gemini", json!({ "tool": "activate_skill", "input": { "name": "tidy" } }));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn opencode_is_guarded() {
    assert_guarded("opencode", json!({ "tool": "skill", "input": { "name": "tidy" } }));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn copilot_cli_is_guarded() {
    assert_guarded("copilot", json!({ "tool": "skill", "input": { "skill": "tidy" } }));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn in_claude_code_a_typed_skill_is_guarded_until_the_user_says_stop() {
    let push = |branch| Client("claude").shell(&format!("git push origin main:{branch}"));
    let replies = vec![
        push("denied"),
        Client("claude").shell("touch other; make test | tail; false"),
        text("Done."),
        text("Still done."),
        text("Stopped."),
        push("allowed"),
        text("Pushed."),
    ];
    let recording = run("claude", &["/tidy", "skillspec stop", "push"], replies);
    assert!(asked(&recording, &["`git push origin main:denied` breaks a rule"]));
    assert!(
        asked(&recording, &["skillspec did not count this run"]),
        "a failed command takes context"
    );
    let branches = std::fs::read_dir(recording.home().join("project/remote/refs/heads")).unwrap();
    assert_eq!(branches.map(|file| file.unwrap().file_name()).collect::<Vec<_>>(), ["allowed"]);
    assert!(recording.text("stdout.jsonl").contains("skillspec has ended 2 runs"));
}
