//! The verdict on a run, as people read it.

use std::collections::BTreeSet;
use std::path::Path;

use skillspec_align::{DeniedCall, Kind, Obligation, ProofDigest, Report, Status as Verdict};
use skillspec_parser::files;
use skillspec_parser::text::{list_and_more, list_with_ellipsis, truncate};
use skillspec_runtime::{Grade, Run};

use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, DIM, GOOD, WARN};
use crate::output::{self, Document, count, number};
use crate::{Status, escape, table};

pub(super) const REPORT_FILE: &str = "alignment.json";
/// The completion report names at most this many unmet obligations, and as many evidence files.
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

/// The verdict in its colour.
pub(super) fn painted(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Pass => GOOD,
        Verdict::Unproven => WARN,
        Verdict::Fail => BAD,
    };
    format!("{style}{verdict}{style:#}")
}

/// One line for each obligation.
pub(super) fn print_obligations(report: &Report) {
    let row = |item: &Obligation| {
        let grade = item.grade.as_ref().map_or(String::new(), Grade::to_string);
        let (kind, name) =
            (table::cell(DIM, item.kind.to_string()), escape::short(&label(item), 60));
        [painted(item.status), grade, kind, name, brief(&item.message)]
    };
    table::print("<<<<<", report.obligations.iter().map(row));
    outln!();
}

/// The completion report: result, verdict, what is lacking, evidence and cost.
pub(super) fn print(report: &Report, run: &Run, env: &Env) {
    print_with(report.lacking().collect(), report, run, env);
}

/// The completion report, for a reader who has just seen every obligation.
pub(super) fn print_verdict(report: &Report, run: &Run, env: &Env) {
    print_with(Vec::new(), report, run, env);
}

fn print_with(lacking: Vec<&Obligation>, report: &Report, run: &Run, env: &Env) {
    print_findings(lacking, report);
    outln!("Evidence: {}", evidence(report, run, env));
    if let Some(line) = economics(report) {
        outln!("Tokens: {line}");
    }
}

/// The result and the verdict, with the `lacking` obligations, the notes and the changed files.
pub(super) fn print_findings(mut lacking: Vec<&Obligation>, report: &Report) {
    outln!("Result: {}", escape::line(&result(report)));
    outln!("Verdict: {} ({})", painted(report.status), grades(report));
    for check in report.checks.iter().filter(|check| check.status != Verdict::Pass) {
        outln!("- {}: {}", painted(check.status), escape::line(&check.message));
    }
    lacking.sort_by_key(|item| item.status != Verdict::Fail);
    for item in lacking.iter().take(MOST_NAMED) {
        let (status, name) = (painted(item.status), label(item));
        outln!("- {status}: {} {}: {}", item.kind, escape::line(&name), brief(&item.message));
    }
    if lacking.len() > MOST_NAMED {
        outln!("- and {} more, which `skillspec trace align` lists", lacking.len() - MOST_NAMED);
    }
    denials(report).inspect(|denials| outln!("Denied: {}", escape::line(denials)));
    report.notes.iter().for_each(|note| outln!("Note: {}", escape::line(note)));
    if let Some(files) = report.changed_files.as_ref().filter(|files| !files.is_empty()) {
        outln!("Changed: {}", escape::line(&list_and_more(files, MOST_NAMED)));
    }
}

/// The author's sentence if the contract quotes it, and else the obligation's name.
pub(super) fn label(item: &Obligation) -> String {
    item.quote.as_deref().map_or_else(|| item.name(), quoted)
}

fn quoted(sentence: &str) -> String {
    format!("“{}”", truncate(sentence, 120, "…"))
}

fn brief(text: &str) -> String {
    escape::short(text, 160)
}

pub(super) fn result(report: &Report) -> String {
    let summary = &report.summary;
    let phases = || report.obligations.iter().filter(|item| item.kind == Kind::Phase);
    let route = summary.selected_route.iter().map(|route| format!("route {route}"));
    let mut parts = match &summary.guard {
        Some(guard) => vec![format!("a session under the rules of {guard}")],
        None => std::iter::once(summary.skill_id.clone()).chain(route).collect(),
    };
    if phases().next().is_some() {
        let proven = phases().filter(|item| item.grade.is_some()).count();
        parts.push(format!("{proven} of {} done", count(phases().count(), "phase")));
    }
    parts.push(match summary.state.as_str() {
        "open" if summary.guard.is_some() => "still open".to_owned(),
        state => state.to_owned(),
    });
    parts.join(", ")
}

pub(super) fn grades(report: &Report) -> String {
    let strict = if report.strict { "; claims do not count" } else { "" };
    format!("{}{strict}", report.tally())
}

/// How many calls the hook denied, and under which rules. `None` if it denied none.
pub(super) fn denials(report: &Report) -> Option<String> {
    let rule =
        |call: &DeniedCall| call.quote.as_deref().map_or_else(|| call.forbid.clone(), quoted);
    let rules: BTreeSet<_> = report.denied_calls.iter().map(rule).collect();
    let calls = count(report.denied_calls.len(), "call");
    (!rules.is_empty()).then(|| format!("{calls}, under {}", list_and_more(rules, MOST_NAMED)))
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
    list_with_ellipsis(paths, MOST_NAMED)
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
