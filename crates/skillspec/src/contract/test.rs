//! `skillspec test`.

use std::fmt::Write;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::{
    Contract, ContractId, Failure, LoadError, Location, TestReport, TestResult, run_tests,
};
use skillspec_parser::Position;

use super::{inputs, print_names};
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::{BAD, DIM, GOOD};
use crate::{Status, escape, github, snippet};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Contracts, folders to search for them, or installed skills' names [default: .]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Print the report as JUnit XML, for CI
    #[arg(long, conflicts_with = "json")]
    junit: bool,
    /// Pass if there is no contract, as a commit hook should
    #[arg(long, conflicts_with_all = ["json", "junit"])]
    if_present: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with_all = ["json", "junit"])]
    github: bool,
}

/// The outcome of `skillspec test`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    /// Whether every contract loads and every test passes.
    ok: bool,
    /// How many tests pass.
    passed: usize,
    /// How many tests fail.
    failed: usize,
    /// The contracts whose tests ran.
    contracts: Vec<Tested>,
    /// The contracts that are invalid or unreadable.
    errors: Vec<Untested>,
}

#[derive(Serialize, JsonSchema)]
struct Tested {
    path: String,
    id: ContractId,
    #[serde(flatten)]
    report: TestReport,
}

#[derive(Serialize, JsonSchema)]
struct Untested {
    path: String,
    message: String,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let Some(specs) = super::spec_arg::all_named(&args.specs, args.if_present, env) else {
        return Ok(Status::Done);
    };
    let (mut contracts, mut errors, mut worst) = (Vec::new(), Vec::new(), None);
    for file in inputs::expand(&specs)? {
        let loaded = file
            .map_err(|cause| LoadError::Unreadable { path: PathBuf::new(), cause })
            .and_then(|path| Contract::load(&path));
        match loaded {
            Ok(contract) => {
                let contract = env.with_params(contract)?;
                contracts.push(Tested {
                    path: inputs::file_name(contract.path()),
                    id: contract.id.clone(),
                    report: run_tests(&contract),
                });
            }
            Err(error) => {
                let (LoadError::Unreadable { path, .. } | LoadError::Invalid { path, .. }) = &error;
                errors.push(Untested { path: inputs::file_name(path), message: error.to_string() });
                if let (LoadError::Invalid { diagnostics, .. }, true) = (&error, args.github) {
                    diagnostics.iter().for_each(inputs::annotate);
                }
                let status = inputs::explain(error).report();
                worst = worst.filter(|worst| *worst != Status::Failed).or(Some(status));
            }
        }
    }
    let passed = contracts.iter().map(|tested| tested.report.passed()).sum();
    let failed = contracts.iter().map(|tested| tested.report.failed()).sum();
    let report = Report { ok: failed == 0 && errors.is_empty(), passed, failed, contracts, errors };
    if args.json {
        output::json(&report);
    } else if args.junit {
        output::raw(junit(&report));
    } else if !report.contracts.is_empty() {
        print_text(&report);
    }
    if args.github {
        report.contracts.iter().flat_map(|tested| &tested.report.results).for_each(annotate);
    }
    Ok(worst.unwrap_or(Status::passed_if(report.ok)))
}

fn print_text(report: &Report) {
    let style = if report.ok { GOOD } else { BAD };
    outln!(
        "skillspec test: {style}{}/{} passed{style:#}",
        report.passed,
        report.passed + report.failed
    );
    for Tested { path, report: tests, .. } in &report.contracts {
        if report.contracts.len() + report.errors.len() > 1 {
            outln!("\n{}: {}/{} passed", escape::line(path), tests.passed(), tests.results.len());
        }
        for result in tests.results.iter().filter(|result| !result.passed) {
            outln!(
                "{BAD}FAIL{BAD:#} {}\n  input: {}",
                escape::line(&result.name),
                escape::line(&result.input)
            );
            for Failure { field, expected, actual, location } in &result.failures {
                let [field, expected, actual] =
                    [field, expected, actual].map(|text| escape::line(text));
                let place = format!("{}:{}", escape::line(&location.file), location.line);
                outln!(
                    "  {field} {DIM}({place}){DIM:#}\n    expected: {expected}\n    actual:   {actual}"
                );
            }
        }
        if tests.results.is_empty() {
            outln!("there are no `tests` in the contract");
        }
        print_names("routes that no test takes", &tests.unreached_routes);
        print_names("rules that no test matches", &tests.unreached_rules);
    }
}

fn annotate(result: &TestResult) {
    for failure in &result.failures {
        let Location { file, line, column } = &failure.location;
        let at = Position { line: *line, column: *column };
        github::annotate(&snippet::Diagnostic::error(&result.name, &describe(failure), file, at));
    }
}

fn describe(Failure { field, expected, actual, .. }: &Failure) -> String {
    format!("{field}: expected {expected}, actual {actual}")
}

fn junit(report: &Report) -> String {
    let (failed, errors) = (report.failed, report.errors.len());
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let _ = writeln!(
        xml,
        r#"<testsuites name="skillspec" tests="{}" failures="{failed}" errors="{errors}">"#,
        report.passed + failed + errors
    );
    for Tested { path, id, report } in &report.contracts {
        let (tests, failed) = (report.results.len(), report.failed());
        let _ = writeln!(
            xml,
            r#"  <testsuite name="{id}" file="{}" tests="{tests}" failures="{failed}" errors="0">"#,
            text(path)
        );
        for result in &report.results {
            let _ = write!(xml, r#"    <testcase classname="{id}" name="{}">"#, text(&result.name));
            let lines: Vec<_> = result.failures.iter().map(|f| text(&describe(f))).collect();
            if let Some(first) = lines.first() {
                let _ = write!(xml, r#"<failure message="{first}">{}</failure>"#, lines.join("\n"));
            }
            xml += "</testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    for Untested { path, message } in &report.errors {
        let (path, message) = (text(path), text(message));
        let _ = writeln!(xml, r#"  <testsuite name="{path}" tests="1" failures="0" errors="1">"#);
        let _ = writeln!(
            xml,
            r#"    <testcase classname="{path}" name="the contract is valid"><error message="{message}"/></testcase>"#
        );
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// Text for an XML element or attribute, without the characters that XML 1.0 cannot hold.
fn text(raw: &str) -> String {
    let spell = |c: char| match c {
        '&' | '<' | '>' | '"' => format!("&#{};", u32::from(c)),
        '\u{fffe}' | '\u{ffff}' => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    escape::line(raw).chars().map(spell).collect()
}
