//! `skillspec check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use skillspec_contract::Code;
use skillspec_doctor::Rule;
use skillspec_engine::check::{
    CheckOptions, CheckReport, CheckStatus, Fault, Part, PartReport, Severity,
};
use skillspec_parser::Position;
use skillspec_parser::text::{join, series};

use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, DIM, GOOD};
use crate::output::{self, count};
use crate::snippet::Diagnostic;
use crate::{Status, github, sarif, table};

/// How many errors and warnings the terminal shows without `--all`.
const SHOWN: usize = 20;

/// Run every offline check that applies to a repository, for CI or a commit hook
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec check\n  skillspec check skills --fail-on warning --github\n  \
    skillspec check --skip triggers --sarif > results.sarif"
)]
pub(crate) struct Args {
    /// The folder to check; by default the project's root
    path: Option<PathBuf>,
    /// The least severity that makes the exit code 1 [default: error]
    #[arg(long, value_name = "SEVERITY", value_parser = ["error", "warning"])]
    fail_on: Option<String>,
    /// Leave this check out; repeat for more
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = part_parser())]
    skip: Vec<Part>,
    /// Audit only the skills with a file that changed since this git ref
    #[arg(long, value_name = "REF")]
    changed_since: Option<String>,
    /// Pass if there is nothing to check, as a commit hook should
    #[arg(long)]
    if_present: bool,
    /// Show every error and warning
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Print SARIF 2.1.0, for code scanning
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with_all = ["json", "sarif"])]
    github: bool,
}

fn part_parser() -> impl TypedValueParser<Value = Part> {
    PossibleValuesParser::new(Part::ALL.iter().map(|part| part.id()))
        .try_map(|id| serde_json::from_value::<Part>(id.into()))
}

documents! {
    CheckReport = "skillspec.check/v1",
}

pub(crate) fn run(args: Args, env: &Env) -> Result<Status, CliError> {
    let mut options = CheckOptions::default();
    (options.path, options.skip, options.changed_since) =
        (args.path, args.skip, args.changed_since);
    options.fail_on =
        args.fail_on.map(|word| if word == "error" { Severity::Error } else { Severity::Warning });
    let report = env.check(&options)?;
    if report.is_empty() && !args.if_present {
        let hint =
            "run this where the skills are; `skillspec guard` drafts a contract from AGENTS.md";
        return Err(CliError::new("there is no skill, contract or lock to check here", hint));
    }
    if args.github {
        report.findings.iter().for_each(|fault| github::annotate(&diagnostic(fault)));
    }
    if args.sarif {
        let ids: BTreeSet<_> = report.findings.iter().map(|fault| fault.rule).collect();
        output::json_value(&sarif::log(
            ids.into_iter().map(describe),
            report.findings.iter().map(diagnostic),
        ));
    } else {
        output::json_or(args.json, &report, |report| print(report, args.all));
    }
    Ok(Status::passed_if(report.ok || report.is_empty()))
}

fn diagnostic(fault: &Fault) -> Diagnostic<'_> {
    let Fault { severity, rule, message, help, file, line, column, .. } = fault;
    let start = line.zip(*column).map(|(line, column)| Position { line, column });
    Diagnostic { severity: *severity, code: rule, message, help: Some(help), file, start }
}

fn describe(id: &str) -> sarif::Rule<'_> {
    let of_contract =
        Code::ALL.iter().find(|code| code.as_str() == id).map_or(id, |code| code.summary());
    let (summary, explanation) =
        Rule::find(id).map_or((of_contract, of_contract), |it| (it.summary, it.explanation));
    sarif::Rule { id, summary, explanation }
}

fn print(report: &CheckReport, all: bool) {
    let shown = if all { usize::MAX } else { SHOWN };
    report
        .findings
        .iter()
        .take(shown)
        .for_each(|fault| outln!("{}\n", diagnostic(fault).render(None)));
    if report.findings.len() > shown {
        outln!(
            "{DIM}and {} more; --all shows them{DIM:#}\n",
            output::number(report.findings.len() - shown)
        );
    }
    let with = |status| report.checks.iter().filter(move |check| check.status == status);
    table::print(
        "<<<",
        report.checks.iter().filter(|check| check.status != CheckStatus::Skipped).map(row),
    );
    let failed = series(with(CheckStatus::Failed).map(|check| check.name.id()));
    match with(CheckStatus::Passed).count() {
        _ if !failed.is_empty() => outln!("skillspec check: {BAD}failed{BAD:#} in {failed}"),
        0 => outln!("skillspec check: there is nothing to check"),
        _ => outln!("skillspec check: {GOOD}passed{GOOD:#}"),
    }
}

fn row(check: &PartReport) -> [String; 3] {
    let noun = match check.name {
        Part::Audit | Part::Copies | Part::Lock => "skill",
        Part::Contracts => "contract",
        Part::Tests => "test",
        Part::Loaders => "loader",
        Part::Guards => "drafted contract",
        Part::Triggers => "prompt",
        _ => "case",
    };
    let faults =
        [(check.errors, "error"), (check.warnings, "warning")].into_iter().filter(|(n, _)| *n > 0);
    let facts = [(check.checked, noun)].into_iter().chain(faults).map(|(n, noun)| count(n, noun));
    let status = if check.status == CheckStatus::Failed {
        table::cell(BAD, "failed")
    } else {
        table::cell(GOOD, "passed")
    };
    [check.name.to_string(), status, join(facts, ", ")]
}
