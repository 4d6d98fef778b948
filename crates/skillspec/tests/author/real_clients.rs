//! Real clients list a compiled skill, and a scripted model walks it by what each gate prints.

use serde_json::{Value, json};
use xtask::rig::{Recording, Rig};
use xtask::{copy_tree, repo};

use crate::{compiled, walk};

const SKILL_FOR_CLAUDE: &str = "/home/user/.claude/skills/release";
const SKILL_FOR_CODEX: &str = "/home/user/.agents/skills/release";

/// The loader's own command with its blanks filled, then the command of each gate.
fn commands(target: &str, folder: &str) -> Vec<String> {
    let sandbox = compiled(target);
    let loader = sandbox.read("dist/release/SKILL.md");
    let start = loader.lines().find(|line| line.starts_with("skillspec run-loop")).unwrap();
    let start =
        start.replace("${CLAUDE_SKILL_DIR}", folder).replace("<this skill's folder>", folder);
    let mut commands = walk(&sandbox, "dist/release").0;
    commands.splice(
        0..0,
        [start.replace("<user task>", "ship it"), "skillspec run-loop --resume".into()],
    );
    commands
}

/// Takes the prose skill to the client's user folder in three commands, then runs the client.
fn run(client: &str, args: Value, replies: Vec<Value>) -> Recording {
    let setup = format!(
        "set -e; git init -q .
         skillspec import-skill /home/bin/stage --out /tmp/draft
         skillspec compile /tmp/draft --target {client} --out /tmp/release
         skillspec install skill /tmp/release --harness {client} --scope user"
    );
    // Codex runs commands in a login shell, which sets its own PATH.
    let files = json!({ ".profile": "PATH=/home/bin:$PATH\n" });
    let scenario = json!({ "client": client, "args": args, "setup": setup, "files": files, "prompts": ["ship it"], "replies": replies, "timeout": 300 });
    let stage = |stage: &std::path::Path| copy_tree(&repo().join("fixtures/prose/release"), stage);
    Rig::required(env!("CARGO_BIN_EXE_skillspec")).run_with(&scenario, stage)
}

fn assert_walked(recording: &Recording, listed: &str) -> String {
    let requests = recording.requests();
    assert!(requests[0].to_string().contains(listed), "{}", requests[0]);
    let seen = requests.last().unwrap().to_string();
    for text in ["After compaction", "step 1 of 3", "step 3 of 3", "a fix is a patch"] {
        assert!(seen.contains(text), "{text} is missing from {}", recording.text("stdout.jsonl"));
    }
    let runs = std::fs::read_dir(recording.home().join("project/.skillspec/traces")).unwrap();
    let run = runs.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
    let verdict = xtask::sandbox!().run(["trace", "align", run.to_str().unwrap(), "--json"]).ok();
    assert_eq!(verdict.json()["status"], "pass");
    seen
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_code_walks_a_compiled_skill_with_only_the_loaders_approvals() {
    let bash = |command| json!({ "tool": "Bash", "input": { "command": command } });
    let mut replies = vec![
        json!({ "tool": "Skill", "input": { "skill": "release" } }),
        json!({ "tool": "Read", "input": { "file_path": format!("{SKILL_FOR_CLAUDE}/references/versions.md") } }),
    ];
    let mut commands = commands("claude", SKILL_FOR_CLAUDE);
    // The loader must not approve this one: an aborted run would not pass.
    commands.insert(1, "skillspec progress abort --reason bored".to_owned());
    replies.extend(commands.into_iter().map(bash));
    let recording = run("claude", json!(["--allowedTools", "Skill"]), replies);
    let seen = assert_walked(&recording, "- release: Tests, tags and publishes");
    assert!(seen.contains(&format!("run-loop \\\"{SKILL_FOR_CLAUDE}/skill.spec.yml")));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_walks_a_compiled_skill_in_its_sandbox() {
    let exec = |command| {
        let input = format!("text(await tools.exec_command({}))", json!({ "cmd": command }));
        json!({ "tool": "exec", "namespace": "functions", "input": input })
    };
    let read = format!("cd {SKILL_FOR_CODEX} && cat SKILL.md references/versions.md");
    let replies = [read].into_iter().chain(commands("codex", SKILL_FOR_CODEX)).map(exec).collect();
    let recording = run("codex", json!(["--sandbox", "workspace-write"]), replies);
    assert_walked(&recording, "release/SKILL.md");
}
