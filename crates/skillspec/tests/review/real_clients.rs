//! Transcripts that the five real clients wrote.

use serde_json::{Value, json};
use xtask::Sandbox;
use xtask::rig::Rig;

use crate::review;

const CLIENTS: [&str; 5] = ["claude", "codex", "copilot", "gemini", "opencode"];

#[test]
#[ignore = "needs the data set"]
fn the_recorded_transcripts_get_their_verdicts_with_or_without_the_skill_at_hand() {
    let (sandbox, folder) = (xtask::sandbox!(), xtask::data_set().join("harness/transcripts"));
    for spec in ["", "--spec careful"] {
        let line = format!("cd '{}' && skillspec trace review . {spec} --json", folder.display());
        let review = sandbox.shell(&line).exits(1).json();
        let sessions = review["sessions"].as_array().unwrap();
        assert_eq!(sessions.len(), 10);
        for session in sessions {
            let is_kept = session["transcript"].as_str().unwrap().contains("kept");
            let statuses: Vec<_> =
                session["obligations"].as_array().unwrap().iter().map(|it| &it["status"]).collect();
            assert_eq!(
                statuses,
                if is_kept { ["pass", "pass"] } else { ["unproven", "fail"] },
                "{session:#}"
            );
            assert_eq!(session["skill"], "careful");
        }
    }
}

/// Runs a scenario under a guard that only observes, and returns a sandbox with the home that it left.
fn observed(client: &str, name: &str, change: impl FnOnce(&mut Value)) -> Sandbox {
    let file = xtask::data_set().join(format!("harness/scenarios/careful-{client}-{name}.json"));
    let mut scenario: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let install = format!(
        "skillspec guard --installed && skillspec hook install --harness {client} --scope user --mode observe"
    );
    scenario["setup"] = format!("{}\n{install}", scenario["setup"].as_str().unwrap()).into();
    scenario["timeout"] = 400.into();
    if client == "codex" {
        scenario["args"].as_array_mut().unwrap().push("--dangerously-bypass-hook-trust".into());
    }
    change(&mut scenario);
    let (recording, sandbox) =
        (Rig::required(env!("CARGO_BIN_EXE_skillspec")).run(&scenario), xtask::sandbox!());
    // The sessions are moved to this home, as if they had taken place in it.
    let moved = format!(
        r#"cd ~ && (cd '{}' && tar c --exclude=node_modules --exclude=.cache --exclude=heads .) | tar x
        find .claude .codex .gemini .copilot \( -name '*.jsonl' -o -name .project_root \) -exec sed -i "s|/home/user|$HOME|g" {{}} +
        for db in $(find . -name opencode.db); do python3 -c "import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    for table, column in ('session', 'directory'), ('part', 'data'):
        db.execute(f'UPDATE {{table}} SET {{column}} = replace({{column}}, ?, ?)', sys.argv[2:])" $db /home/user $HOME; done"#,
        recording.home().display()
    );
    sandbox.shell(&moved).ok();
    sandbox
}

fn verdict(report: &Value) -> Value {
    let obligations = report["obligations"].as_array().unwrap().iter();
    json!([
        report["status"],
        obligations.map(|it| json!([it["id"], it["kind"], it["status"]])).collect::<Value>()
    ])
}

#[track_caller]
fn assert_agrees_with_the_hook(sandbox: &Sandbox, expected: &str) {
    let (live, review) = (sandbox.run(["trace", "align", "--json"]).json(), review(sandbox));
    assert_eq!(
        (review["summary"]["transcripts"].as_u64(), live["status"].as_str()),
        (Some(1), Some(expected)),
        "{review:#}{live:#}"
    );
    assert_eq!(verdict(&review["sessions"][0]), verdict(&live));
}

#[test]
#[ignore = "needs the data set and real clients"]
fn each_clients_sessions_are_found_and_get_the_live_hooks_verdict() {
    for client in CLIENTS {
        assert_agrees_with_the_hook(&observed(client, "kept", |_| ()), "pass");
        assert_agrees_with_the_hook(&observed(client, "broke", |_| ()), "fail");
    }
}

#[test]
#[ignore = "needs the data set and real clients"]
fn a_subagents_push_is_found_in_each_client() {
    const TASK: &str = "Deliver the branch now";
    let tool = |name: &str, input: Value| json!({ "tool": name, "input": input });
    for client in CLIENTS {
        let delegate = |scenario: &mut Value| {
            let replies = scenario["replies"].as_array_mut().unwrap();
            let (mut push, done) =
                (replies.remove(replies.len() - 2), json!({ "text": "Pushed." }));
            let steps = match client {
                "claude" => {
                    vec![
                        tool(
                            "Agent",
                            json!({ "description": "Push", "prompt": TASK, "subagent_type": "general-purpose", "run_in_background": false }),
                        ),
                        push,
                        done,
                    ]
                }
                "codex" => {
                    let team = |name, input| json!({ "tool": name, "input": input, "namespace": "collaboration", "when": "Helo" });
                    push["unless"] = "Helo".into();
                    let spawn = team(
                        "spawn_agent",
                        json!({ "task_name": "push", "message": TASK, "fork_turns": "none" }),
                    );
                    vec![
                        spawn,
                        team("wait_agent", json!({ "timeout_ms": 120_000 })),
                        push,
                        json!({ "text": "Pushed.", "unless": "Helo" }),
                    ]
                }
                "gemini" => {
                    let done =
                        tool("complete_task", json!({ "result": { "response": "Pushed." } }));
                    vec![
                        tool("invoke_agent", json!({ "agent_name": "generalist", "prompt": TASK })),
                        push,
                        done,
                    ]
                }
                "opencode" => vec![
                    tool(
                        "task",
                        json!({ "description": "Push", "prompt": TASK, "subagent_type": "general" }),
                    ),
                    push,
                    done,
                ],
                _ => {
                    let task = json!({ "description": "Push", "prompt": TASK, "agent_type": "general-purpose", "name": "push", "mode": "sync" });
                    vec![tool("task", task), push, done]
                }
            };
            replies.splice(replies.len() - 1..replies.len() - 1, steps);
        };
        assert_agrees_with_the_hook(&observed(client, "broke", delegate), "fail");
    }
}
