//! Checks that a run's ledger and trace are intact, and that its contract still makes the same
//! decision.

use skillspec_contract::author::drift::PROSE_FILE;
use skillspec_contract::{Contract, Spec};
use skillspec_parser::SKILL_FILE;
use skillspec_runtime::{Brief, Ending, Error, Fault, Outline, Record, Run, Trace};

use crate::report::{DECISION, ORDER};
use crate::{Against, Check, Status};

/// A check that passes with the message `passed`, unless there are `faults`.
fn check(id: &'static str, passed: &str, faults: impl IntoIterator<Item = String>) -> Check {
    let (status, message) = match Vec::from_iter(faults).as_slice() {
        [] => (Status::Pass, passed.to_owned()),
        faults => (Status::Fail, faults.join("; ")),
    };
    Check::new(id, status, message)
}

/// A check that passes if the value that the run recorded is the one that the contract gives now.
fn compare(id: &'static str, what: &str, recorded: Option<&str>, now: Option<&str>) -> Check {
    let name = |value: Option<&str>| value.unwrap_or("none").to_owned();
    let fault = (recorded != now)
        .then(|| format!("the {what} was `{}` and is now `{}`", name(recorded), name(now)));
    Check {
        expected: now.map(str::to_owned),
        actual: recorded.map(str::to_owned),
        ..check(id, &format!("the {what} is the same"), fault)
    }
}

pub(crate) fn all(
    record: &Record,
    against: Against<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Check>, Error> {
    let (run, state) = (&record.run, record.run.state());
    let (order, chain): (Vec<_>, Vec<_>) =
        state.faults().iter().partition(|fault| matches!(fault, Fault::Inadmissible { .. }));

    let intact = if run.has_plan() {
        "every row follows the one before"
    } else {
        "a v0 ledger has no chain"
    };
    let mut checks = vec![
        check("ledger_chain", intact, chain.into_iter().map(Fault::to_string)),
        check(ORDER, "every row came in its turn", order.into_iter().map(Fault::to_string)),
    ];
    if let Some(line) = run.torn_line() {
        notes.push(format!("line {line} of the ledger was cut short, and does not count"));
    }
    let replans = record.rows.iter().filter(|row| row.changes_plan());
    notes.extend(replans.filter_map(|row| row.message.clone()));
    if let Some(line) = record.skipped_lines.first() {
        let count = record.skipped_lines.len();
        notes.push(format!("{count} of the ledger's lines are not rows, from line {line}"));
    }

    let trace = Trace::read(run.dir()).ok();
    let trace = trace.filter(|trace| trace.hash() == state.origin().trace_sha256);
    let fault = trace.is_none().then(|| "the decision trace was edited or lost".to_owned());
    checks.push(check("decision_trace", "the decision trace is as it was written", fault));
    if let Some(trace) = trace {
        checks.extend(replay(run, &trace, against, notes)?);
    }
    if state.ending() == Some(Ending::Aborted) {
        let reason =
            record.rows.last().and_then(|row| row.message.as_deref()).unwrap_or("no reason");
        let aborted = check("run_completed", &format!("the run was aborted: {reason}"), None);
        checks.push(Check { status: Status::Unproven, ..aborted });
    }
    Ok(checks)
}

/// Decides the recorded request again, and compares the resulting plan with the run's.
fn replay(
    run: &Run,
    trace: &Trace,
    against: Against<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Check>, Error> {
    let (setup, outline) = (run.state().setup(), run.state().outline());
    let spec = match (contract(run, against, notes), run.brief()) {
        (Some(now), Ok(then)) => {
            if as_authored(&now) != as_authored(then.written()) {
                notes.push("the contract has been edited since the run".to_owned());
            }
            now
        }
        (Some(now), Err(_)) => now,
        (None, then) => then?.written().clone(),
    };
    let input = trace.input().unwrap_or_default();
    let (route, params) = (setup.rerouted.as_deref(), setup.params.clone());
    let brief = Brief::with_params(spec, run.dir().to_owned(), input, route, params);
    let (recorded_id, recorded_route, changes) = if run.has_plan() {
        let changes = outline.differences(&Outline::new(&brief.spec, &brief.decision));
        (Some(setup.skill_id.as_str()), outline.route.as_deref(), changes)
    } else {
        let route = trace.route().or(outline.route.as_deref());
        (trace.field("skill_id"), route, trace.differences(&brief.spec, &brief.decision))
    };
    let fault = (!changes.is_empty())
        .then(|| format!("the contract has changed {} since the run", changes.join(", ")));
    Ok(vec![
        compare("skill_id", "contract", recorded_id, Some(&brief.spec.id)),
        compare("route_selected", "route", recorded_route, brief.decision.route.as_deref()),
        check(DECISION, "the input leads to the same plan", fault),
    ])
}

/// The contract as text. Compiling renames the file of the prose, which is no edit.
fn as_authored(spec: &Spec) -> String {
    serde_json::to_string(spec).unwrap_or_default().replace(PROSE_FILE, SKILL_FILE)
}

/// The contract to replay the decision against, or `None` to use the run's own copy.
fn contract(run: &Run, against: Against<'_>, notes: &mut Vec<String>) -> Option<Spec> {
    match against {
        Against::Given(contract) => Some(contract.spec().clone()),
        Against::Snapshot => None,
        Against::Current if run.contract_is_unchanged() => None,
        // A guard has no plan to replay, and a session answers to the rules that it had.
        Against::Current if run.state().is_guard() => {
            notes.push(
                "the contract has been edited, and the run is graded by the rules that it had"
                    .to_owned(),
            );
            None
        }
        Against::Current => {
            let found = run.contract_files().first().and_then(|file| Contract::load(file).ok());
            if found.is_none() {
                let note = "the contract cannot be read here, so the run's own copy was replayed";
                notes.push(note.to_owned());
            }
            Some(found?.spec().clone())
        }
    }
}
