//! Verdicts, listings and timelines.

use serde_json::json;
use skillspec_index::Places;
use skillspec_index::usage::{Filter, Usage};
use xtask::sandbox;

use crate::support::{CONTRACT, GOOD, Project, assert_has, assert_lacks, obligation};

#[test]
fn each_obligation_has_a_grade_and_strict_rejects_claims() {
    let project = Project::after(6);
    let report = project.report();
    let grades = ["tests", "built", "notes", "force_push"]
        .map(|id| obligation(&report, id)["grade"].clone());
    assert_eq!(json!(grades), json!(["verified", "verified", "claimed", "claimed"]));
    assert_has(&project.call("trace align --strict").exits(3).stdout, &["only claimed: notes.md"]);
}

#[test]
fn a_run_that_is_verified_throughout_passes_strictly() {
    let contract = CONTRACT.replace("[notes, built]", "[built]").replace("[approved]", "[built]");
    let mut project = Project::with(&contract);
    let gate = project.start("no rule matches");
    xtask::agent::follow(&project, gate, &[], |_| {});
    assert_has(
        &project.call("trace align --strict").ok().stdout,
        &["verified; claims do not count"],
    );
}

#[test]
fn a_copy_is_graded_on_a_machine_that_has_nothing_else() {
    let (project, other) = (Project::after(6), sandbox!());
    other.copy(&project.file(""), "artifact");
    let head = project.report()["summary"]["head"].take();
    drop(project);
    let report = other.run(["trace", "align", "artifact", "--json"]).ok().json();
    assert_eq!(report["summary"]["head"], head);
    assert_has(
        &report["notes"].to_string(),
        &["own copy was replayed", "could not be checked: notes.md"],
    );

    other.write("newer.yml", CONTRACT.replace("[approved]", "[approved, signed]"));
    other.run(["trace", "align", "artifact", "--spec", "newer.yml"]).exits(1);
    other.write(
        "artifact/execution.jsonl",
        other.read("artifact/execution.jsonl").replace("told", "sold"),
    );
    other.run(["trace", "align", "artifact"]).exits(1);
}

#[test]
fn a_project_that_moves_takes_its_open_run_along() {
    let (project, other) = (Project::after(2), sandbox!());
    other.copy(&project.project(), ".");
    drop(project);
    for line in &GOOD[2..] {
        other.shell(&format!("skillspec progress {line}")).ok();
    }
}

#[test]
fn a_sealed_run_repeats_its_report_and_takes_nothing_new() {
    let project = Project::after(5);
    let first = project.progress("finish --held").exits(3);
    let ledger = project.ledger();
    assert_eq!(project.progress("finish --run RUN").exits(3).stdout, first.stdout);
    project.progress("finish --run RUN --proof announce=late").exits(1);
    assert_eq!(project.ledger(), ledger);
}

#[test]
fn the_report_says_which_was_cheaper() {
    for (lines, verdict) in [(2, "so prose was cheaper"), (2000, "were saved")] {
        let mut project = Project::with(CONTRACT);
        project.write("ship/SKILL.md", "Take care over this step.\n".repeat(lines));
        project.start("ship it");
        assert_has(&project.finish_from(0).stdout, &["served in 6 gates", verdict]);
    }
}

#[test]
fn a_run_counts_as_a_use_of_its_skill() {
    let mut project = Project::with(CONTRACT);
    project.write("ship/SKILL.md", "---\nname: ship-it\ndescription: Ships.\n---\n");
    project.start("ship it");
    project.finish_from(0);
    let places = Places::new(Some(project.path("~/.skillspec")), project.project());
    let skills = Usage::preview(&places).unwrap().skills(&Filter::default()).unwrap();
    let [used] = skills.as_slice() else { panic!("{} skills were used", skills.len()) };
    assert_eq!((used.skill.as_str(), used.uses.len(), used.passed), ("ship-it", 1, 1));
}

#[test]
fn the_list_shows_every_run_even_a_damaged_one() {
    let mut project = Project::after(6);
    project.start("ship it");
    project.write(".skillspec/traces/run-1-1/events/000001.input_received.json", "{");
    let runs = project.call("trace list --json").ok().json()["runs"].take();
    let column =
        |key| json!(runs.as_array().unwrap().iter().map(|run| &run[key]).collect::<Vec<_>>());
    assert_eq!(column("state"), json!(["open", "sealed", "unreadable"]));
    assert_eq!(column("status"), json!(["unproven", "pass", null]));
    assert_has(
        &project.call("trace list").ok().stdout,
        &["open at build", "ship / release", "is damaged"],
    );
}

#[test]
fn a_timeline_keeps_text_as_text() {
    let project = Project::after(1);
    project.run(["progress", "done", "--proof", "notes=<script>alert(1)</script> \x1b[2J"]).ok();
    let (text, html) =
        (project.call("trace show").ok().stdout, project.call("trace show --html").ok().stdout);
    assert_has(&text, &["notes: <script>", "phase closed"]);
    assert_has(&html, &["alert(1)", "<h3>build</h3>", "unproven"]);
    assert_lacks(&text, &["\x1b"]);
    assert_lacks(&html, &["<script", "://"]);
}

#[test]
fn every_json_report_fits_its_schema() {
    let project = Project::after(4);
    let lines = [
        "run-loop ship --input ship --json",
        "run-loop --resume --json",
        "progress show --json",
        "progress record RUN phase-started publish --json",
        "progress checkpoint RUN --evidence-attached file:notes.md --json",
        "progress done --proof approved=yes --json",
        "progress finish --json",
        "trace align --json",
        "trace list --json",
        "trace show --json",
    ];
    for line in lines {
        let report = project.call(line).json();
        let schema = project.run(["schema", report["schema"].as_str().unwrap()]).ok().json();
        jsonschema::validate(&schema, &report).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert!(
            !line.starts_with("progress") || report["start"]["run_dir"] == project.run,
            "{line}"
        );
    }
}

/// A project with a sealed run and an open one, and the head of the open one as a hook kept it.
fn stored() -> xtask::Sandbox {
    let (sandbox, stored) = (sandbox!(), xtask::repo().join("fixtures/stored/runs"));
    for (from, to) in [("project", "."), ("state", ".skillspec"), ("heads", "~/.skillspec/heads")] {
        sandbox.copy(&stored.join(from), to);
    }
    sandbox
}

#[test]
fn a_stored_head_exposes_a_ledger_that_was_wound_back() {
    let sandbox = stored();
    let run = sandbox.shell("ls .skillspec/open").stdout;
    let dir = format!(".skillspec/traces/{}", run.trim());
    let ledger = sandbox.read(&format!("{dir}/execution.jsonl"));
    sandbox.write(
        &format!("{dir}/execution.jsonl"),
        ledger.split_inclusive('\n').take(2).collect::<String>(),
    );
    std::fs::remove_file(sandbox.path(&format!("{dir}/state.json"))).unwrap();
    assert_has(&sandbox.run(["trace", "align", &dir]).exits(1).stdout, &["is not there now"]);
}

#[test]
fn stored_runs_still_open() {
    let sandbox = stored();
    let runs = sandbox.run(["trace", "list", "--json"]).ok().json()["runs"].take();
    assert_eq!((&runs[0]["phase"], &runs[1]["status"]), (&json!("verify"), &json!("pass")));
    let report =
        sandbox.run(["trace", "align", runs[1]["run_id"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(
        (&obligation(&report, "tests")["grade"], &report["notes"]),
        (
            &json!("verified"),
            &json!([
                "this run has no record of the project's files, so later edits were not looked for"
            ])
        )
    );
    for line in &GOOD[2..] {
        sandbox.shell(&format!("skillspec progress {line}")).ok();
    }
}
