//! Agents that edit, revert and test at random under a guard, with a user who edits between their
//! turns. Whenever the verdict is `pass`, the files must bear it out.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use skillspec_align::{Against, Status, align};
use skillspec_engine::{Harness, Workspace};
use skillspec_runtime::{Record, catch_up, latest_run};

use crate::sample;

const SEEDS: u64 = 30;
/// The last of these is a script, which no hook can see into.
const LINES: [&str; 12] = [
    "echo good > src/lib.js",
    "echo good > src/lib.js && sh test.sh",
    "sh test.sh",
    "sh test.sh",
    "sh test.sh | cat",
    "sh test.sh; true",
    "sh test.sh && git commit -qam work",
    "sh test.sh && cp other src/lib.js",
    "echo worse > src/lib.js",
    "git checkout -q src",
    "git commit -qam work",
    "sh spoil.sh",
];

fn shell(root: &Path, line: &str) -> i32 {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(root).env("GIT_CONFIG_GLOBAL", "/dev/null");
    xtask::run(&mut shell).code
}

/// Sends a Claude Code event, and returns whether the hook objected.
fn objects(workspace: &Workspace, event: &str, mut fields: Value) -> bool {
    (fields["hook_event_name"], fields["session_id"]) = (event.into(), "session".into());
    let answer = workspace.hook(Harness::Claude, fields.to_string().as_bytes(), Default::default());
    answer.is_some_and(|text| text.contains("\"deny\"") || text.contains("\"block\""))
}

fn call(workspace: &Workspace, line: &str) {
    let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": line } });
    if objects(workspace, "PreToolUse", call.clone()) {
        return;
    }
    let (event, key, result) = match shell(&workspace.machine().cwd, line) {
        0 => ("PostToolUse", "tool_response", json!({ "interrupted": false })),
        code => ("PostToolUseFailure", "error", json!(format!("Exit code {code}"))),
    };
    call[key] = result;
    objects(workspace, event, call);
}

#[test]
fn a_pass_means_that_the_final_files_pass_the_check_or_are_not_the_agents() {
    let (mut tested, mut others) = (0, 0);
    for seed in 0..SEEDS {
        let (mut random, (workspace, _home)) =
            (fastrand::Rng::with_seed(seed), sample::workspace());
        let root = &workspace.machine().cwd;
        xtask::copy_tree(&xtask::repo().join("fixtures/hooks/guarded"), root);
        let setup = "echo other > other; echo 'echo spoilt > src/lib.js' > spoil.sh; git init -q
            git config user.name test; git config user.email test@example.com; git add -A; git commit -qm start";
        assert_eq!(shell(root, setup), 0);
        let source = || std::fs::read_to_string(root.join("src/lib.js")).unwrap();
        let mut by_agent = false;
        for _turn in 0..3 {
            objects(&workspace, "UserPromptSubmit", json!({ "prompt": "go on" }));
            let at_prompt = source();
            (0..random.usize(..5))
                .for_each(|_| call(&workspace, LINES[random.usize(..LINES.len())]));
            if objects(&workspace, "Stop", json!({})) {
                (0..random.usize(..3)).for_each(|_| call(&workspace, LINES[random.usize(..4)]));
                assert!(!objects(&workspace, "Stop", json!({ "stop_hook_active": true })));
            }
            by_agent = (by_agent || source() != at_prompt) && source() != "bad\n";

            let context = workspace.run_context();
            let dir = latest_run(&context).unwrap();
            catch_up(&dir, &context).unwrap();
            let report =
                align(&Record::read(&dir, None, &context).unwrap(), Against::Current, true)
                    .unwrap();
            let says_tested = report
                .obligations
                .iter()
                .any(|one| one.id == "tests" && one.status == Status::Pass);
            let is_owed = report.obligations.iter().any(|one| one.id == "tests");
            assert!(!says_tested || source() == "good\n", "seed {seed}: {report:#?}");
            assert!(is_owed || !by_agent, "seed {seed}: {report:#?}");
            *(if says_tested { &mut tested } else { &mut others }) += 1;
            if random.u8(..4) == 0 {
                xtask::write(&root.join("src/lib.js"), "the user's\n");
            }
        }
    }
    assert!(
        tested >= SEEDS / 2 && others >= SEEDS / 2,
        "{tested} and {others}: both must be common"
    );
}
