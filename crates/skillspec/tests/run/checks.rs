//! `progress check`, and the requirements that skillspec verifies by looking.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{CONTRACT, GOOD, Project, assert_has, obligation};

#[test]
fn output_is_streamed_and_the_run_is_not_locked_meanwhile() {
    let project = Project::after(2);
    project.write("test.sh", "echo early\nuntil [ -e go ]; do sleep 0.02; done\n");
    let line = ["progress", "check", "tests", "--timeout", "60", "--", "sh", "test.sh"];
    let mut child = project.command(line).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "early");
    project.call("run-loop --resume").ok();
    project.write("go", "");
    assert_has(&lines.next().unwrap().unwrap(), &["# verify"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_time_limit_ends_the_command_and_all_that_it_started() {
    let project = Project::after(2);
    project.write("skillspec.toml", "[run]\ncheck_timeout_seconds = 1\n");
    project.write("test.sh", "sleep 60 &\necho $! > pid\nwait\n");
    assert_has(&project.progress(GOOD[2]).exits(1).stderr, &["timed out after 1 s", "--timeout"]);
    let state = project.shell("ps -o stat= -p $(cat pid)").stdout;
    assert!(state.trim().is_empty() || state.trim().starts_with('Z'), "{state}");
    assert_eq!(obligation(&project.report(), "tests")["status"], "fail");
}

#[test]
fn the_log_is_bounded_and_the_hash_covers_everything() {
    let project = Project::after(2);
    project.write("test.sh", "echo first\nyes line | head -n 200000\necho last\n");
    let output = project.progress("check tests --json -- sh test.sh").ok();
    assert_eq!(output.json()["current_gate"]["open_requirements"], serde_json::json!([]));
    let report = project.report();
    let evidence = &obligation(&report, "tests")["evidence"];
    assert_eq!(
        evidence["sha256"],
        format!("sha256:{}", skillspec_parser::files::sha256(output.stderr.as_bytes()))
    );
    let log = std::fs::read_to_string(project.file(evidence["log"].as_str().unwrap())).unwrap();
    assert!(log.len() < 66_000 && log.starts_with("first\n") && log.ends_with("last\n"));
    assert_has(&log, &["bytes left out"]);
}

#[test]
fn a_shell_line_is_printed_so_that_it_runs_in_the_project_root() {
    let mut project = Project::with(
        &CONTRACT.replace("sh test.sh", r#"'test -f notes.md && echo "it''s $HOME"'"#),
    );
    project.start("ship it");
    project.progress(GOOD[0]).ok();
    let gate = project.progress(GOOD[1]).ok().stdout;
    let command = xtask::agent::commands(&gate).next().unwrap();
    assert_has(&project.shell(&format!("cd out && {command}")).ok().stdout, &["it's /"]);
}

#[test]
fn a_command_that_cannot_start_is_a_failed_check() {
    let mut project = Project::with(&CONTRACT.replace("sh test.sh", "no-such-program"));
    project.start("ship it");
    GOOD[..2].iter().for_each(|line| drop(project.progress(line).ok()));
    assert_has(
        &project.progress("check tests -- no-such-program").exits(1).stderr,
        &["could not be started"],
    );
}

#[test]
fn nothing_runs_unless_it_is_spelled_out() {
    let project = Project::after(2);
    project.write("test.sh", "touch ran\n");
    for line in [
        "progress done",
        "progress check tests",
        "progress check tests -- touch ran",
        "run-loop --resume",
        "progress finish",
        "trace align",
    ] {
        project.call(line);
    }
    assert!(!project.path("ran").exists());
}

#[test]
fn changed_means_other_contents_than_at_the_start() {
    let mut project = Project::with(&CONTRACT.replace("exists: out/app", "changed: 'out/**'"));
    project.start("ship it");
    project.progress(GOOD[0]).ok();
    project.write("out/app", "app\n");
    assert_has(&project.progress(GOOD[1]).exits(1).stderr, &["still open: built"]);
    project.write("out/app", "new\n");
    project.progress("done").ok();
    assert_eq!(obligation(&project.report(), "built")["grade"], "verified");
}
