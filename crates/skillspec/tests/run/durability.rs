//! Concurrent writers, kills, a full disk and a read-only folder.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Instant;

use crate::support::{GOOD, Project, assert_has};

fn note(text: &str) -> [&str; 4] {
    ["progress", "block", "--reason", text]
}

#[track_caller]
fn assert_each_once(project: &Project, notes: impl IntoIterator<Item = String>) {
    let ledger = project.ledger();
    for note in notes {
        assert_eq!(ledger.matches(&format!("\"message\":\"{note}\"")).count(), 1, "{note}");
    }
}

#[test]
fn sixteen_writers_lose_nothing() {
    let project = Project::after(1);
    let notes = |writer: usize| (0..5).map(move |turn| format!("writer {writer} turn {turn}"));
    std::thread::scope(|scope| {
        for writer in 0..16 {
            let project = &project;
            scope.spawn(move || notes(writer).for_each(|text| drop(project.run(note(&text)).ok())));
        }
    });
    assert_each_once(&project, (0..16).flat_map(notes));
    project.finish_from(1);
}

#[test]
fn two_hundred_kills_drop_no_acknowledged_row() {
    let project = Project::after(1);
    let (mut random, mut acknowledged, mut killed) = (fastrand::Rng::with_seed(7), Vec::new(), 0);
    let started = Instant::now();
    project.run(note("timing")).ok();
    let mut span = started.elapsed();
    for round in 0.. {
        let text = format!("round {round}");
        let mut child = project
            .command(note(&text))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        std::thread::sleep(span.mul_f64(random.f64()));
        child.kill().unwrap();
        let output = xtask::Output::from(child.wait_with_output().unwrap());
        // The delays scale with one command's measured time, so that kills hit every stage of it.
        if output.code == -1 {
            (killed, span) = (killed + 1, span.mul_f64(1.02));
        } else {
            output.ok();
            acknowledged.push(text);
            span = span.mul_f64(0.9);
        }
        if killed == 200 {
            break;
        }
    }
    assert!(!acknowledged.is_empty());
    assert_each_once(&project, acknowledged);
    project.finish_from(1);
}

/// A limit on file sizes fails writes part of the way through, as a full disk does.
#[test]
fn a_full_disk_refuses_the_step_and_keeps_the_run() {
    let project = Project::after(1);
    let (before, reason) = (project.ledger(), "x".repeat(3000));
    let blocks = before.len().div_ceil(512);
    for room in [0, blocks, blocks + 2] {
        let limited = |line: &str| {
            project.shell(&format!("trap '' XFSZ; ulimit -f {room}; skillspec {line}"))
        };
        let output = limited(&format!("progress block --reason {reason}")).exits(2);
        assert_has(&output.stderr, &["nothing was recorded", "the disk has room"]);
        assert_eq!(project.ledger(), before);
        if room == 0 {
            limited("run-loop ship --input ship --guide agent").exits(2);
            assert_has(
                &limited("run-loop --resume").ok().stdout,
                &["step 1 of 3", "takes no proof"],
            );
        }
    }
    assert_eq!(project.shell("ls -A .skillspec/traces | wc -l").stdout.trim(), "1");
    project.finish_from(1);
}

/// Runs the binary as a user other than root, because root ignores file permissions.
fn unprivileged(project: &Project, line: &str) -> xtask::Output {
    let binary = project.temp().join("skillspec");
    if !binary.exists() {
        let built = env!("CARGO_BIN_EXE_skillspec");
        std::fs::hard_link(built, &binary)
            .or_else(|_| std::fs::copy(built, &binary).map(drop))
            .unwrap();
    }
    let mut command = project.program(&binary);
    if project.project().metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    xtask::run(command.args(shlex::split(line).unwrap()))
}

#[test]
fn a_read_only_run_is_read_and_takes_no_rows() {
    let project = Project::after(1);
    let before = project.ledger();
    project.shell("chmod a+rx ../.. && chmod -R a-w .skillspec").ok();
    assert_has(
        &unprivileged(&project, "progress done --proof notes=ok").exits(2).stderr,
        &["cannot write", "hint: "],
    );
    assert_has(
        &unprivileged(&project, "run-loop --resume").ok().stdout,
        &["step 1 of 3", "takes no proof"],
    );
    unprivileged(&project, "run-loop ship --input ship --guide agent").exits(2);
    unprivileged(&project, "trace align").exits(3);
    assert_eq!(project.ledger(), before);
    project.shell("chmod -R u+w .skillspec").ok();
    project.finish_from(1);
}

#[test]
fn a_run_needs_no_writable_home() {
    let project = Project::with(crate::support::CONTRACT);
    project.shell("chmod a+rx ../.. && chmod -R a+w . && chmod a-w ..").ok();
    assert_eq!(unprivileged(&project, "run-loop ship --input ship --guide agent").ok().stderr, "");
    for line in GOOD {
        assert_eq!(unprivileged(&project, &format!("progress {line}")).ok().stderr, "");
    }
    project.shell("chmod u+w ..").ok();
}

#[test]
fn derived_files_are_rebuilt_when_lost_or_damaged() {
    let project = Project::after(2);
    let derived = [
        "guide-state.json",
        "guide-summary.md",
        "progress.json",
        "summary.json",
        "trace.jsonl",
        "state.json",
    ];
    derived.iter().for_each(|name| std::fs::remove_file(project.file(name)).unwrap());
    project.shell(&format!("rm -r {}/contracts .skillspec/open", project.run)).ok();
    assert_has(&project.call("run-loop --resume").ok().stdout, &["verify, step 2 of 3"]);
    assert!(derived.iter().chain(&["contracts"]).all(|name| project.file(name).exists()));
    for name in ["state.json", "guide-state.json"] {
        xtask::write(&project.file(name), "{\"schema\":");
    }
    project.finish_from(2);
}

#[test]
fn an_open_run_that_was_deleted_can_be_cleared() {
    let project = Project::after(0);
    project.shell("rm -r .skillspec/traces").ok();
    assert_has(&project.progress("done").exits(2).stderr, &["progress abort"]);
    project.progress("abort --reason deleted").ok();
    assert_has(&project.progress("done").exits(2).stderr, &["no run is open"]);
}
