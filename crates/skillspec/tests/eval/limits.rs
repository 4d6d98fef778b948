//! Errors, caps, interruptions and resuming.

use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::fake::{Fake, RULES};
use crate::{ERROR, counts, each};

/// Starts a process outside the client's group, as the real clients do, and waits.
const HANG: &str = "$(command -v setsid) sh -c 'echo $$ >> ~/left; exec sleep 600' & wait";

fn fake(agent: &str) -> Fake {
    Fake::tidy(agent, RULES, json!({ "assertions": ["response_contains:Done"] }))
}

#[track_caller]
fn assert_nothing_is_left(fake: &Fake) {
    for id in fake.0.read("~/left").lines() {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        assert!(stat.is_empty() || stat.contains(") Z "), "{stat}");
    }
    assert_eq!(std::fs::read_dir(fake.0.temp()).unwrap().count(), 0);
}

#[test]
fn a_crash_and_a_rate_limit_are_errors_and_only_they_are_done_again() {
    let limited = r#"echo '{"type":"result","subtype":"success","is_error":true,"result":"Rate limit"}'; exit 1"#;
    let fake = fake(&format!(
        "case $(grep -c . ~/started) in 1) echo broken >&2; kill -9 $$ ;; 2) {limited} ;; esac"
    ));
    let report = fake.report("skills --arms none", 2);
    assert_eq!(
        (counts(&report), &report["arms"][0]["pass_rate"]["of"]),
        (vec![[1, 0, 0, 2]], &json!(1))
    );
    let errors = each(&report["runs"], "error");
    assert!(
        errors[0].as_str().unwrap().ends_with("broken") && errors[1] == "Claude Code: Rate limit",
        "{errors}"
    );
    assert_eq!(
        (counts(&fake.report("skills --arms none", 0)), fake.started()),
        (vec![[3, 0, 0, 0]], 5)
    );
    // That finished the experiment, so this is a new one.
    assert!(
        fake.report("skills --arms none", 0)["plan"]["folder"]
            .as_str()
            .unwrap()
            .ends_with("iteration-2")
    );
    assert_eq!(fake.started(), 8);
}

#[test]
fn a_client_that_hangs_is_stopped_with_all_that_it_started() {
    for limit in ["--timeout 3", "--max-minutes 0.06"] {
        let fake = Fake::tidy(HANG, "", json!({}));
        assert_eq!(
            counts(&fake.report(&format!("skills --runs 1 --jobs 3 {limit}"), 2)),
            [ERROR; 3]
        );
        assert_nothing_is_left(&fake);
    }
}

#[test]
fn an_interrupted_experiment_leaves_no_process_and_is_resumed() {
    let fake = fake(&format!("if [ $(grep -c . ~/started) = 3 ]; then {HANG}; fi"));
    let mut command = fake.0.program("sh");
    let mut child =
        command.args(["-c", &Fake::line("skills --runs 2")]).stderr(Stdio::null()).spawn().unwrap();
    while std::fs::read(fake.0.path("~/left")).unwrap_or_default().is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(fake.eval("skills --runs 2").exits(2).stderr.contains("another `eval` is writing"));
    fake.0.shell(&format!("kill -TERM {}", child.id())).ok();
    child.wait().unwrap();
    assert_nothing_is_left(&fake);

    let report = fake.report("skills --runs 2", 0);
    assert_eq!(
        (&report["plan"]["resumed"], fake.started(), counts(&report)),
        (&json!(2), 7, vec![[2, 0, 0, 0]; 3])
    );
}

#[test]
fn caps_keep_runs_from_starting_and_a_changed_skill_is_not_resumed() {
    let fake = fake("");
    let report = fake.report("skills --max-cost-usd 0.6", 2);
    assert_eq!(
        (&report["cap"], &report["not_run"], each(&report["arms"], "runs")),
        (&json!("cost"), &json!(6), json!([1, 1, 1]))
    );
    assert!(fake.0.read("~/started").ends_with("--max-budget-usd 0.1000\n"));
    let report = fake.report("skills --max-tokens 200", 2);
    assert_eq!((&report["cap"], &report["not_run"]), (&json!("tokens"), &json!(4)));

    let resumed =
        |args| fake.report(&format!("skills --dry-run {args}"), 0)["plan"]["resumed"].clone();
    assert_eq!([resumed(""), resumed("--fresh"), resumed("--model other")], [5, 0, 0]);
    fake.0.write("skills/tidy/notes.md", "new");
    assert_eq!((resumed(""), fake.started()), (json!(0), 5));
}

#[test]
fn a_hook_that_never_ran_is_an_error_and_not_a_clean_record() {
    let fake = fake("");
    fake.0.write("~/bin/claude", "#!/bin/sh\necho '{\"type\":\"result\",\"result\":\"Done\"}'\n");
    assert!(fake.eval("skills --runs 1").exits(2).stdout.contains("did not run skillspec's hook"));
}

#[test]
fn a_missing_client_and_a_cap_that_it_cannot_keep_start_nothing() {
    let fake = fake("");
    let eval = |args| {
        fake.0.shell(&format!(
            "own=$(command -v skillspec); PATH=~/bin $own eval skills --with codex {args}"
        ))
    };
    assert!(eval("").exits(2).stderr.contains("there is no `codex` on PATH"));
    fake.0.shell("cp ~/bin/claude ~/bin/codex").ok();
    assert!(eval("--max-cost-usd 1").exits(2).stderr.contains("--max-tokens"));
}
