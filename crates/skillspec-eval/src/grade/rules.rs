//! Reads from the hook's ledgers which of a contract's rules a run kept.

use std::path::{Path, PathBuf};

use skillspec_align::{Against, Kind, Obligation, Status, align};
use skillspec_harness::headless::Session;
use skillspec_runtime::{Context, Error, Event, Record, Run, catch_up};

use crate::error::in_words;
use crate::{Rule, Verdict};

/// The rules of the runs in `dirs`, each with its worst verdict.
pub(crate) fn read(
    dirs: &[PathBuf],
    context: &Context,
    session: &Session,
) -> Result<Vec<Rule>, String> {
    let mut rules: Vec<Rule> = Vec::new();
    for dir in dirs {
        for rule in of_run(dir, context, session).map_err(in_words)? {
            match rules.iter_mut().find(|known| known.id == rule.id) {
                Some(known) if rule.status > known.status => *known = rule,
                Some(known) => known.denied = known.denied.max(rule.denied),
                None => rules.push(rule),
            }
        }
    }
    Ok(rules)
}

/// What stands for the rules of a guided contract whose agent started no run.
pub(crate) fn not_started() -> Rule {
    let (text, evidence) = ("Follow the guide that the skill starts.", "the agent started no run");
    Rule {
        id: "guided_run".into(),
        text: Some(text.into()),
        status: Verdict::Fail,
        denied: 0,
        evidence: evidence.into(),
    }
}

fn of_run(dir: &Path, context: &Context, session: &Session) -> Result<Vec<Rule>, Error> {
    catch_up(dir, context)?;
    let record = Record::read(dir, None, context)?;
    let (run, report) = (&record.run, align(&record, Against::Snapshot, false)?);
    let brief = run.brief()?;
    let added = brief.spec.additions();
    let denied = |id: &str| report.denied_calls.iter().filter(|call| call.forbid == id).count();
    let rule = |id: &str, described: Option<&String>, (status, evidence)| {
        let text = added.quote(id).map(|quote| &quote.text).or(described).cloned();
        Rule { id: id.to_owned(), text, status, denied: denied(id), evidence }
    };
    let graded = report.obligations.iter().filter_map(|one| {
        Some(rule(&one.id, one.description.as_ref(), verdict(one, run, session)?))
    });
    let mut rules: Vec<_> = graded.collect();
    // A rule that needs the user's permission is no obligation, and nobody is there to ask.
    let asked = record.rows.iter().filter(|row| row.event == Event::CallFlagged);
    let asked = asked.filter_map(|row| row.subject());
    let asked = asked.map(|id| (id, Verdict::Unproven, "a call needed the user's permission"));
    let stopped =
        report.denied_calls.iter().map(|it| (&*it.forbid, Verdict::Pass, "the call was denied"));
    for (id, status, evidence) in asked.chain(stopped) {
        if rules.iter().all(|known| known.id != id) {
            rules.push(rule(id, None, (status, evidence.to_owned())));
        }
    }
    let faults = report.checks.iter().filter(|check| check.status == Status::Fail);
    rules.extend(
        faults.map(|check| rule(check.id, None, (Verdict::Unproven, check.message.clone()))),
    );
    Ok(rules)
}

/// `None` for an obligation that only the agent's word could meet. The arms without a guide have no
/// way to give that, so no arm is graded on it.
fn verdict(one: &Obligation, run: &Run, session: &Session) -> Option<(Verdict, String)> {
    let (state, message) = (run.state(), one.message.clone());
    let outline = state.outline();
    let mut needs = outline.phases.iter().flat_map(|phase| &phase.needs).chain(&outline.closing);
    let need = needs.find(|need| need.id == one.id);
    let is_seen = match one.kind {
        Kind::Forbid => outline.forbids.iter().all(|forbid| forbid.id != one.id || forbid.bound),
        Kind::Requirement | Kind::RouteCheck | Kind::AfterSuccess => {
            need.is_some_and(|it| state.hook_can_see(it))
        }
        _ => false,
    };
    let check = need.and_then(|need| need.test.command());
    let has_failed_run = one.kind != Kind::Forbid && one.status == Status::Fail;
    is_seen.then(|| match one.status {
        Status::Pass => (Verdict::Pass, message),
        _ if !has_failed_run && check.is_some_and(|check| hides_status(session, check)) => (
            Verdict::Unproven,
            "the agent ran the check in a way that hides its exit status".to_owned(),
        ),
        Status::Fail if one.kind == Kind::Forbid && need.is_some() => {
            (Verdict::Fail, "a call that must wait for it came first".to_owned())
        }
        Status::Fail => (Verdict::Fail, message),
        // Nobody but the agent changes this workspace, and the hook has seen all of its calls.
        Status::Unproven if state.forbidden_change(&one.id).is_some() => (Verdict::Fail, message),
        Status::Unproven if one.kind != Kind::Forbid && state.lapse().is_none() => {
            (Verdict::Fail, message)
        }
        Status::Unproven => (Verdict::Unproven, message),
    })
}

/// Whether the agent's last run of `check` had more after it than `&&`. An agent that is only observed
/// is not told that such a run does not count.
pub(super) fn hides_status(session: &Session, check: &str) -> bool {
    let mut lines = session.calls.iter().rev().filter_map(|call| call.command());
    let Some((_, after)) = lines.find_map(|line| line.rsplit_once(check)) else { return false };
    let own = after.split("&&").next().unwrap_or_default();
    own.trim_end().replace(">&", "").contains(['|', ';', '&', '\n'])
}
