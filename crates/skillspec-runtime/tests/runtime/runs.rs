//! Starting, advancing, resuming and ending a run.

use std::fs;

use skillspec_runtime::{Ending, Error, Fault, Record, Refusal, Step, View, abort, current_run};

use crate::Project;

fn deploy() -> Project {
    Project::start("contracts/deploy", "deploy the site")
}

/// Runs `script` as the check of `tests_pass`, records the result, and returns the output.
#[cfg(unix)]
fn run_check(project: &Project, script: &str) -> String {
    xtask::write(&project.root().join("test.sh"), script);
    let check = project.step().check("tests_pass", &["sh".into(), "test.sh".into()]).unwrap();
    let (limit, mut output) = (std::time::Duration::from_secs(600), Vec::new());
    let result = check.execute(limit, &false.into(), |_, bytes| output.extend(bytes));
    let mut step = project.step();
    step.record_check(&result).unwrap();
    step.commit(View::Silent).unwrap();
    String::from_utf8(output).unwrap()
}

fn open_requirements(project: &Project) -> Vec<String> {
    match project.step().close_gate() {
        Err(Refusal::StillOpen { open, .. }) => open,
        other => panic!("expected open requirements, got {other:?}"),
    }
}

#[test]
fn a_new_run_is_in_its_first_phase_and_can_be_found_again() {
    let project = deploy();
    assert!(project.first_gate.starts_with("# verify, step 1 of 2"), "{}", project.first_gate);
    let run = project.run();
    assert_eq!(run.state().phase(), Some("verify"));
    assert_eq!(run.input().unwrap(), "deploy the site");
    assert_eq!(current_run(&project.context).unwrap(), project.run_dir);
    assert_eq!(open_requirements(&project), ["tests_pass", "notes_written"]);
}

#[cfg(unix)]
#[test]
fn a_run_with_its_requirements_met_is_sealed() {
    use skillspec_runtime::{Attestation, Event, Grade, Standing, open_runs};

    let project = deploy();
    assert_eq!(run_check(&project, "echo 12 passed"), "12 passed\n");
    assert_eq!(open_requirements(&project), ["notes_written"]);
    xtask::write(&project.root().join("NOTES.md"), "New landing page.");
    project.close_phase();
    assert_eq!(project.run().state().phase(), Some("publish"));
    project.close_phase();
    let mut step = project.step();
    step.seal(&Attestation::Held).unwrap();
    step.commit(View::Silent).unwrap();

    let record = Record::read(&project.run_dir, None, &project.context).unwrap();
    let state = record.run.state();
    assert_eq!(state.ending(), Some(Ending::Sealed));
    assert_eq!(state.standings(), [Standing::Closed, Standing::Closed]);
    assert_eq!(state.proof(Some("verify"), "tests_pass").unwrap().grade, Grade::Verified);
    assert_eq!(record.rows[0].event, Event::RunStarted);
    assert!(open_runs(project.root()).is_empty());
}

#[cfg(unix)]
#[test]
fn a_failed_check_is_recorded_and_leaves_its_requirement_open() {
    let project = deploy();
    run_check(&project, "exit 7");
    let run = project.run();
    let proof = run.state().proof(Some("verify"), "tests_pass").unwrap();
    assert_eq!((proof.passed, proof.evidence.as_ref().unwrap().exit_code), (false, Some(7)));
    assert_eq!(open_requirements(&project), ["tests_pass", "notes_written"]);
}

#[test]
fn a_check_is_not_met_by_a_claim_or_by_another_command() {
    let project = deploy();
    let mut step = project.step();
    let claimed = step.prove("tests_pass=they passed");
    assert!(matches!(claimed, Err(Error::Refused(Refusal::NotClaimable { .. }))), "{claimed:?}");
    let Err(Refusal::WrongCommand { declared, .. }) = step.check("tests_pass", &["true".into()])
    else {
        panic!("`true` was accepted as the check");
    };
    assert_eq!(declared, "sh test.sh");
}

#[test]
fn a_run_resumes_only_for_its_own_request() {
    let project = deploy();
    let resume = |input| Step::resume(&project.run_dir, None, Some(input), false, &project.context);
    assert!(matches!(resume("preview it"), Err(Error::Refused(Refusal::DifferentInput))));
    let served = resume("deploy the site").unwrap().commit(View::Json).unwrap();
    let guide: serde_json::Value = serde_json::from_str(&served.output).unwrap();
    assert_eq!(guide["current_gate"]["phase"], "verify");
}

#[test]
fn an_aborted_run_is_no_longer_open() {
    let project = deploy();
    abort(&project.run_dir, "not today", &project.context).unwrap().unwrap();
    assert_eq!(project.run().state().ending(), Some(Ending::Aborted));
    assert!(matches!(current_run(&project.context), Err(Error::NoOpenRun { .. })));
}

#[test]
fn an_edited_ledger_row_is_reported_with_its_line() {
    let project = deploy();
    let mut step = project.step();
    step.block("no network").unwrap();
    step.commit(View::Silent).unwrap();
    assert_eq!(project.run().state().paused(), Some("no network"));

    let ledger = project.run().ledger_path();
    let text = fs::read_to_string(&ledger).unwrap();
    let line = 1 + text.lines().position(|row| row.contains("no network")).unwrap();
    fs::write(&ledger, text.replace("no network", "all is well")).unwrap();
    let record = Record::read(&project.run_dir, None, &project.context).unwrap();
    assert_eq!(record.run.state().faults().first(), Some(&Fault::Altered { line }));
}
