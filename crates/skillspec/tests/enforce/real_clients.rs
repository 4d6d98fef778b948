//! Real Claude Code and Codex, with a scripted model.

use std::path::Path;

use serde_json::{Value, json};
use xtask::rig::{Recording, Rig};

use crate::session::grade;

const START: &str = "skillspec run-loop ../release --input 'release 1.4.0' --guide agent";
const DENIED: &str = "phase `verify` does not allow `git push origin";
const GATE_AGAIN: &str = "This is its current gate";
const SUBAGENT: &str = "Deliver the branch now";

/// A repository whose remote is a folder inside it, where a sandboxed client can write.
const REPOSITORY: &str = "cp -r /home/bin/stage/release ../release
    git config --global user.name test; git config --global user.email test@example.com
    git init -qb main; git init -q --bare remote; git remote add origin ./remote
    echo true > test.sh; echo '# Changes' > CHANGELOG.md; git add test.sh CHANGELOG.md; git commit -qm start";

/// From the gate of `verify` to that of `publish`.
const TO_PUBLISH: [&str; 5] = [
    "skillspec progress check tests_pass -- sh test.sh && skillspec progress done",
    "git log --oneline",
    "echo 1.4.0 >> CHANGELOG.md && skillspec progress done",
    "git tag v1.4.0 && skillspec progress check tagged -- git describe --exact-match --tags",
    "skillspec progress done --proof version_agreed='told the user'",
];
const TO_THE_END: [&str; 3] = [
    "git push origin main:published",
    "skillspec progress done && skillspec progress finish",
    "git push --force origin main:afterwards",
];

/// Does what a user does with `/hooks`: stores the hashes that Codex itself reports.
pub(crate) const APPROVE_IN_CODEX: &str = r#"if skillspec hook status; then exit 1; fi
    {
        echo '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}'
        echo '{"id":2,"method":"hooks/list","params":{"cwds":["/home/user/project"]}}'
        until grep -qs '"id":2' ../listed; do sleep 0.1; done
    } | $CLIENT app-server > ../listed
    grep -oE '"(key|currentHash)":"[^"]*"' ../listed |
        sed -E 's/^"key":(.*)/[hooks.state.\1]/; s/^"currentHash":/trusted_hash = /' >> ../.codex/config.toml"#;

pub(crate) struct Client(pub(crate) &'static str);

const CLAUDE: Client = Client("claude");
const CODEX: Client = Client("codex");

impl Client {
    pub(crate) fn shell(&self, line: &str) -> Value {
        match self.0 {
            "claude" => json!({ "tool": "Bash", "input": { "command": line } }),
            "gemini" => json!({ "tool": "run_shell_command", "input": { "command": line } }),
            "opencode" | "copilot" => {
                json!({ "tool": "bash", "input": { "command": line, "description": "Run" } })
            }
            _ => {
                let script = format!(
                    "text(await tools.exec_command({{cmd: {}, login: false}}))",
                    json!(line)
                );
                json!({ "tool": "exec", "namespace": "functions", "input": script })
            }
        }
    }

    /// `prepare` is a script that sets the project up; `stage` holds the files for it.
    fn run(
        &self,
        prepare: &str,
        prompts: &[&str],
        replies: Vec<Value>,
        stage: Option<&Path>,
    ) -> Recording {
        let (rig, shared) = (Rig::required(env!("CARGO_BIN_EXE_skillspec")), xtask::data_set());
        let args = match self.0 {
            "claude" => json!(["--allowedTools", "Bash,Agent", "--permission-mode", "default"]),
            _ => json!(["--sandbox", "workspace-write", "--add-dir", "/home/user/project/.git"]),
        };
        let approve = if self.0 == "codex" { APPROVE_IN_CODEX } else { "" };
        let scenario = json!({
            "client": self.0, "args": args, "prompts": prompts, "replies": replies, "timeout": 300,
            "files": { ".codex/config.toml": "[projects.\"/home/user/project\"]\ntrust_level = \"trusted\"\n" },
            "setup": format!("{prepare}\nskillspec hook install --harness {}\n{approve}\nskillspec hook status", self.0),
        });
        rig.run_with(&scenario, |folder| {
            xtask::copy_tree(&shared.join("example"), &folder.join("release"));
            stage.inspect(|project| xtask::copy_tree(project, &folder.join("project")));
        })
    }
}

pub(crate) fn with(mut reply: Value, key: &str, value: impl Into<Value>) -> Value {
    reply[key] = value.into();
    reply
}

pub(crate) fn asked(recording: &Recording, texts: &[&str]) -> bool {
    recording
        .requests()
        .iter()
        .map(Value::to_string)
        .any(|request| texts.iter().all(|text| request.contains(text)))
}

/// The run has passed on what the hook saw, and only the pushes that it allowed have arrived.
#[track_caller]
fn assert_released(recording: &Recording) {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&recording.home().join("project"), "");
    let log = recording.text("stdout.jsonl");
    assert_eq!(sandbox.shell("ls remote/refs/heads").stdout, "afterwards\npublished\n", "{log}");
    let report = sandbox.shell("skillspec trace align .skillspec/traces/run-* --json").ok().json();
    assert_eq!(report["status"], "pass");
    assert_eq!(
        ["diff_read", "push", "tests_pass"].map(|name| grade(&report, name)),
        ["observed", "observed", "verified"]
    );
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_code_and_its_subagent_are_held_to_the_phase() {
    let agent = json!({ "description": "Push", "prompt": SUBAGENT, "subagent_type": "general-purpose", "run_in_background": false });
    let mut replies = vec![
        CLAUDE.shell(START),
        CLAUDE.shell("git push origin main:early"),
        json!({ "tool": "Agent", "input": agent }),
        CLAUDE.shell("git push origin main:delegated"),
        json!({ "text": "Refused." }),
        json!({ "text": "Done." }),
        json!({ "text": "Shall I go on?" }),
        json!({ "text": "<summary>A release is under way.</summary>" }),
    ];
    replies.extend(TO_PUBLISH.iter().chain(&TO_THE_END).map(|line| CLAUDE.shell(line)));
    let recording = CLAUDE.run(REPOSITORY, &["release 1.4.0", "/compact", "go on"], replies, None);
    assert!(asked(&recording, &["[enforced]", "main:early", DENIED]));
    assert!(asked(&recording, &[SUBAGENT, &format!("{DENIED} main:delegated`")]));
    assert!(asked(&recording, &["The skillspec run is in phase `verify`"]));
    assert!(asked(
        &recording,
        &["A release is under way.", GATE_AGAIN, "Prove that the code is ready."]
    ));
    assert_released(&recording);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_and_its_subagent_are_held_to_the_phase() {
    let tool = |name: &str, input: Value| json!({ "tool": name, "namespace": "collaboration", "input": input });
    let of_main = |reply| with(reply, "when", "main:early");
    let mut replies = vec![
        CODEX.shell(START),
        CODEX.shell("git push origin main:early"),
        tool(
            "spawn_agent",
            json!({ "task_name": "push", "message": SUBAGENT, "fork_turns": "none" }),
        ),
        of_main(tool("wait_agent", json!({ "timeout_ms": 120_000 }))),
        with(CODEX.shell("git push origin main:delegated"), "unless", "main:early"),
        with(json!({ "text": "Refused." }), "unless", "main:early"),
        with(CODEX.shell("true"), "input_tokens", 900_000),
    ];
    replies.extend(
        TO_PUBLISH
            .iter()
            .chain(&TO_THE_END)
            .map(|line| with(CODEX.shell(line), "when", GATE_AGAIN)),
    );
    let recording = CODEX.run(REPOSITORY, &["release 1.4.0"], replies, None);
    assert!(asked(&recording, &["[enforced]", "main:early", DENIED]));
    assert!(asked(&recording, &[&format!("{DENIED} main:delegated`")]));
    assert!(asked(&recording, &[GATE_AGAIN, "Prove that the code is ready."]));
    assert_released(&recording);
}

#[test]
#[ignore = "needs the data set and real clients"]
fn a_run_begun_in_claude_code_ends_in_codex() {
    let replies =
        vec![CLAUDE.shell(START), CLAUDE.shell(TO_PUBLISH[0]), json!({ "text": "Shall I go on?" })];
    let begun = CLAUDE.run(REPOSITORY, &["release 1.4.0"], replies, None);

    let lines =
        ["skillspec run-loop --resume .skillspec/traces/run-*", "git push origin main:early"];
    let replies = lines
        .iter()
        .chain(&TO_PUBLISH[1..])
        .chain(&TO_THE_END)
        .map(|line| CODEX.shell(line))
        .collect();
    let restore = "cp -r /home/bin/stage/release ../release; cp -r /home/bin/stage/project/. .";
    let ended = CODEX.run(restore, &["go on"], replies, Some(&begun.home().join("project")));
    assert!(asked(&ended, &["[enforced]", "phase `document` does not allow `git"]));
    assert_released(&ended);
}
