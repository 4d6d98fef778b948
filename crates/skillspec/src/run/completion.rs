//! The verdict on a run, as people read it.

use std::path::Path;

use skillspec_align::{Kind, Obligation, ProofDigest, Report, Status as Verdict};
use skillspec_index::usage::Outcome;
use skillspec_parser::{SKILL_FILE, Skill, files};
use skillspec_runtime::{Grade, Record, Run};

use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, DIM, GOOD, WARN};
use crate::output::{self, Document, count, number};
use crate::{Status, escape};

pub(super) const REPORT_FILE: &str = "alignment.json";
/// The completion report names this many lacking obligations and evidence files.
const MOST_NAMED: usize = 10;

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.align/v0";
}

impl Document for ProofDigest {
    const SCHEMA: &'static str = "skillspec.align.proof_digest/v0";
}

pub(super) fn save(path: &Path, document: &impl Document) -> Result<(), CliError> {
    let bytes = output::to_json(document).map_err(std::io::Error::from);
    bytes
        .and_then(|bytes| files::write_derived(path, &bytes))
        .map_err(|cause| CliError::write(path, cause))
}

pub(super) fn exit_status(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Pass => Status::Done,
        Verdict::Unproven => Status::Unproven,
        Verdict::Fail => Status::Failed,
    }
}

/// The verdict in its colour, padded to `width`.
pub(super) fn painted(verdict: Verdict, width: usize) -> String {
    let style = match verdict {
        Verdict::Pass => GOOD,
        Verdict::Unproven => WARN,
        Verdict::Fail => BAD,
    };
    format!("{style}{verdict:width$}{style:#}")
}

/// Counts a run's start, or its verdict, towards the use of its skill.
pub(super) fn record_use(env: &Env, run: &Run, verdict: Option<Verdict>) {
    let entry = run.contract_files().first().map(|file| file.with_file_name(SKILL_FILE));
    let skill = entry.and_then(|entry| Skill::read(&entry).ok());
    let name = skill.as_ref().map_or(run.state().setup().skill_id.as_str(), Skill::name);
    let outcome = verdict.map(|verdict| match verdict {
        Verdict::Pass => Outcome::Pass,
        Verdict::Unproven => Outcome::Unproven,
        Verdict::Fail => Outcome::Fail,
    });
    crate::usage::record_run(env, name, outcome);
}

/// One line for each obligation.
pub(super) fn print_obligations(report: &Report) {
    let names: Vec<_> = report.obligations.iter().map(Obligation::name).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(60);
    for (item, name) in report.obligations.iter().zip(&names) {
        let grade = item.grade.as_ref().map_or(String::new(), Grade::to_string);
        let (status, name, message) =
            (painted(item.status, 8), escape::line(name), brief(&item.message));
        outln!("{status}  {grade:8}  {DIM}{:13}{DIM:#}  {name:width$}  {message}", item.kind);
    }
    outln!();
}

/// The completion report: result, verdict, what is lacking, evidence and cost.
pub(super) fn print(report: &Report, record: &Record, env: &Env) {
    print_with(report.lacking().collect(), report, &record.run, env);
}

/// The completion report, for a reader who has just seen every obligation.
pub(super) fn print_verdict(report: &Report, record: &Record, env: &Env) {
    print_with(Vec::new(), report, &record.run, env);
}

fn print_with(mut lacking: Vec<&Obligation>, report: &Report, run: &Run, env: &Env) {
    outln!("Result: {}", escape::line(&result(report)));
    outln!("Verdict: {} ({})", painted(report.status, 0), grades(report));
    for check in report.checks.iter().filter(|check| check.status != Verdict::Pass) {
        outln!("- {}: {}", painted(check.status, 0), escape::line(&check.message));
    }
    lacking.sort_by_key(|item| item.status != Verdict::Fail);
    for item in lacking.iter().take(MOST_NAMED) {
        let (status, name) = (painted(item.status, 0), item.name());
        outln!("- {status}: {} {}: {}", item.kind, escape::line(&name), brief(&item.message));
    }
    if lacking.len() > MOST_NAMED {
        outln!("- and {} more, which `skillspec trace align` lists", lacking.len() - MOST_NAMED);
    }
    report.notes.iter().for_each(|note| outln!("Note: {}", escape::line(note)));
    outln!("Evidence: {}", evidence(report, run, env));
    if let Some(line) = economics(report) {
        outln!("Tokens: {line}");
    }
}

fn brief(text: &str) -> String {
    escape::cell(text, 160).trim_end().to_owned()
}

pub(super) fn result(report: &Report) -> String {
    let summary = &report.summary;
    let phases = || report.obligations.iter().filter(|item| item.kind == Kind::Phase);
    let mut parts = vec![summary.skill_id.clone()];
    parts.extend(summary.selected_route.iter().map(|route| format!("route {route}")));
    if phases().next().is_some() {
        let proven = phases().filter(|item| item.grade.is_some()).count();
        parts.push(format!("{proven} of {} done", count(phases().count(), "phase")));
    }
    parts.push(summary.state.clone());
    parts.join(", ")
}

pub(super) fn grades(report: &Report) -> String {
    let grades = report.summary.grades;
    let strict = if report.strict { "; claims do not count" } else { "" };
    format!(
        "{} verified, {} observed, {} claimed{strict}",
        grades.verified, grades.observed, grades.claimed
    )
}

fn evidence(report: &Report, run: &Run, env: &Env) -> String {
    let mut paths = vec![env.show(&run.ledger_path())];
    for evidence in report.obligations.iter().filter_map(|item| item.evidence.as_ref()) {
        let path = match &evidence.log {
            Some(_) => env.show(&run.dir().join("checks")) + "/",
            None if evidence.is_file() && evidence.sha256.is_some() => {
                env.show(&run.root().join(&evidence.reference))
            }
            None => continue,
        };
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    if let Some(extra) = paths.get_mut(MOST_NAMED) {
        "…".clone_into(extra);
    }
    paths.truncate(MOST_NAMED + 1);
    paths.join(", ")
}

/// None for a run that was served no gate.
pub(super) fn economics(report: &Report) -> Option<String> {
    let tokens = report.summary.tokens;
    let figure = |tokens: u64| number(tokens as usize);
    let comparison = match tokens.prose {
        None => "no prose to compare with".to_owned(),
        Some(prose) if prose < tokens.served => {
            format!("the prose is {}, so prose was cheaper", figure(prose))
        }
        Some(prose) => format!(
            "the prose is {}, so up to {} were saved",
            figure(prose),
            figure(prose - tokens.served)
        ),
    };
    let loader = if tokens.loader > 0 { " and the loader" } else { "" };
    let gates = count(tokens.gates as usize, "gate") + loader;
    (tokens.gates > 0).then(|| {
        format!("{} served in {gates}; {comparison} (o200k, estimated)", figure(tokens.served))
    })
}
