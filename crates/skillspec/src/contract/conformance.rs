//! `skillspec conformance`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_contract::conformance::{self, Implementation, SuiteError};
use skillspec_parser::process;
use skillspec_parser::{Position, files};

use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::{BAD, GOOD};
use crate::{Status, escape, github, snippet};

/// How long another implementation may take over one command.
const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of case files, in place of the built-in suite
    dir: Option<PathBuf>,
    /// Run `PROGRAM validate` and `PROGRAM decide` in place of this implementation
    #[arg(long, value_name = "PROGRAM")]
    against: Option<PathBuf>,
    /// Run only the cases whose name has this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with_all = ["json"])]
    github: bool,
}

/// The outcome of `skillspec conformance`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    ok: bool,
    total: usize,
    passed: usize,
    failed: usize,
    cases: Vec<CaseResult>,
}

#[derive(Serialize, JsonSchema)]
struct CaseResult {
    name: String,
    file: String,
    line: usize,
    /// How the implementation departs from the case.
    failures: Vec<String>,
}

impl From<SuiteError> for CliError {
    fn from(error: SuiteError) -> Self {
        match error {
            SuiteError::Read(error) => error.into(),
            SuiteError::Write { path, cause } => Self::write(&path, cause),
            error @ SuiteError::Format { .. } => {
                Self::new(error, "conformance/README.md in the source describes a file of cases")
            }
        }
    }
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let mut cases = args.dir.as_deref().map_or_else(conformance::embedded, conformance::read)?;
    cases.retain(|case| args.filter.as_ref().is_none_or(|text| case.name.contains(text)));
    if cases.is_empty() {
        return Err(CliError::new(
            "there are no cases to run",
            "name a folder of `.yml` case files, or loosen `--filter`",
        ));
    }
    let scratch =
        tempfile::tempdir().map_err(|error| CliError::write(&std::env::temp_dir(), error))?;
    let other = args
        .against
        .as_deref()
        .map(|program| Program::find(program, scratch.path(), env))
        .transpose()?;
    let bar = output::progress("Running cases", Some(cases.len()));
    let mut outcomes = Vec::new();
    for (index, case) in cases.into_iter().enumerate() {
        let path = case.write(&scratch.path().join(index.to_string()))?;
        let failures =
            other.as_ref().map_or_else(|| case.run(&path), |other| case.run_against(other, &path));
        outcomes.push(CaseResult { name: case.name, file: case.file, line: case.line, failures });
        bar.inc(1);
    }
    drop(bar);
    let (total, failed) =
        (outcomes.len(), outcomes.iter().filter(|case| !case.failures.is_empty()).count());
    let report = Report { ok: failed == 0, total, passed: total - failed, failed, cases: outcomes };
    output::json_or(args.json, &report, print);
    if args.github {
        report.cases.iter().for_each(annotate);
    }
    Ok(Status::passed_if(report.ok))
}

fn print(report: &Report) {
    for case in report.cases.iter().filter(|case| !case.failures.is_empty()) {
        outln!("{BAD}FAIL{BAD:#} {}", escape::line(&case.name));
        case.failures.iter().for_each(|failure| outln!("  {}", escape::line(failure)));
    }
    let style = if report.ok { GOOD } else { BAD };
    outln!("skillspec conformance: {style}{}/{} passed{style:#}", report.passed, report.total);
}

fn annotate(case: &CaseResult) {
    let at = Position { line: case.line, column: 1 };
    for failure in &case.failures {
        github::annotate(&snippet::Diagnostic::error(&case.name, failure, &case.file, at));
    }
}

/// Another implementation, behind the reference's command lines.
struct Program {
    path: PathBuf,
    scratch: PathBuf,
}

impl Program {
    fn find(name: &Path, scratch: &Path, env: &Env) -> Result<Self, CliError> {
        let path = which::which_in(name, env.machine().var("PATH"), env.cwd()).map_err(|_| {
            CliError::new(
                format!("{} is not a program", name.display()),
                "give its path, or a name on PATH",
            )
        })?;
        Ok(Self { path, scratch: scratch.to_owned() })
    }

    /// The exit code and output of one command.
    fn run(
        &self,
        verb: &str,
        contract: &Path,
        rest: &[String],
    ) -> io::Result<(Option<i32>, Vec<u8>)> {
        // Output goes to a file, so that a full pipe cannot stall the program.
        let output = self.scratch.join("output");
        let mut command = Command::new(&self.path);
        command.arg(verb).arg(contract).args(rest).current_dir(&self.scratch);
        let mut child = command
            .stdin(Stdio::null())
            .stdout(File::create(&output)?)
            .stderr(Stdio::null())
            .spawn()?;
        let Some(status) = process::wait(&mut child, TIME_LIMIT)? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(io::Error::other(format!("no answer in {} s", TIME_LIMIT.as_secs())));
        };
        let printed =
            files::read(&output, skillspec_contract::MAX_BYTES).map_err(io::Error::other)?;
        fs::remove_file(output)?;
        Ok((status.code(), printed))
    }
}

impl Implementation for Program {
    fn validate(&self, contract: &Path) -> Result<bool, String> {
        match self.run("validate", contract, &[]).map_err(|error| format!("validate: {error}"))? {
            (Some(code @ (0 | 1)), _) => Ok(code == 0),
            (Some(code), _) => Err(format!("validate exited with {code}, not 0 or 1")),
            (None, _) => Err("validate was ended by a signal".to_owned()),
        }
    }

    fn decide(&self, contract: &Path, input: &str) -> Result<Value, String> {
        let rest = ["--input".to_owned(), input.to_owned()];
        match self.run("decide", contract, &rest).map_err(|error| format!("decide: {error}"))? {
            (Some(0), printed) => serde_json::from_slice(&printed)
                .map_err(|error| format!("decide printed no JSON: {error}")),
            _ => Err(format!("decide failed on {input:?}")),
        }
    }
}
