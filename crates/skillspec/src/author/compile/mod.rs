//! `skillspec compile`.

mod job;
mod report;

use std::path::{Path, PathBuf};

use skillspec_contract::author::standalone_markdown;
use skillspec_contract::{FILE_NAME, contract_path, find_contracts};
use skillspec_harness::loader::{self, Target, is_same};
use skillspec_parser::SKILL_FILE;

use self::job::Job;
pub(super) use self::report::Report;
use super::{in_parallel, report_all};
use crate::cli::values::target_parser;
use crate::contract::inputs::project_guard;
use crate::contract::spec_arg;
use crate::env::Env;
use crate::error::CliError;
use crate::{Status, output};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec compile skills/release --target claude --out dist/release\n  \
    skillspec compile skills/release --target markdown\n  \
    skillspec compile skills --check"
)]
pub(crate) struct Args {
    /// A skill.spec.yml, its folder, an installed skill's name, or a folder of skills; several with
    /// --check [default: the contract at hand]
    spec: Vec<PathBuf>,
    /// What to compile for [default: what the skill was last compiled for]
    #[arg(long, value_parser = target_parser())]
    target: Option<Target>,
    /// Write a whole skill folder, which may be the contract's own, instead of printing one file
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and exit 1 if the compiled skill is out of date or the prose has changed
    #[arg(long, conflicts_with_all = ["force", "dry_run"])]
    check: bool,
    /// Overwrite another skill's files, and remove those that an earlier compile left behind
    #[arg(long, requires = "out")]
    force: bool,
    /// List the files that would change, and write nothing
    #[arg(long, requires = "out")]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Pass if there is no contract, as a commit hook should
    #[arg(long, requires = "check", conflicts_with = "json")]
    if_present: bool,
    /// Also print each failure as a GitHub Actions annotation
    #[arg(long, requires = "check", conflicts_with = "json")]
    github: bool,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let specs = match args.spec.is_empty() && !args.check {
        true => Some(vec![spec_arg::at_hand(env, false)?]),
        false => spec_arg::all_named(&args.spec, args.if_present, env),
    };
    let Some(specs) = specs else { return Ok(Status::Done) };
    let jobs = jobs(&specs, args)?;
    if args.out.is_none() && !args.check {
        return print_one(&jobs, args);
    }
    let results = in_parallel("Compiling", &jobs, |job| job.run(args));
    let (mut report, mut errors) = (Report::default(), Vec::new());
    for (job, result) in jobs.iter().zip(results) {
        match result {
            Ok(outcome) => report.skills.push(outcome),
            Err(error) => {
                report.add_error(&job.contract, &error, args.github);
                errors.push(error);
            }
        }
    }
    if args.check {
        let drifts = in_parallel("Comparing", &jobs, |job| job.drifts());
        drifts.iter().flatten().for_each(|drift| report.add_drift(drift, args));
    }
    report.print(args);
    Ok(match report_all(&errors) {
        Status::Done if args.check && report.has_stale() => Status::Failed,
        status => status,
    })
}

/// One job for each contract. Those of a library keep its layout in `--out`.
fn jobs(specs: &[PathBuf], args: &Args) -> Result<Vec<Job>, CliError> {
    if specs.len() > 1 && args.out.is_some() {
        return Err(CliError::new(
            "`--out` takes one SPEC",
            "name the folder that holds the skills",
        ));
    }
    let mut jobs = Vec::new();
    for spec in specs {
        let contract = match spec.file_name().and_then(|name| name.to_str()) {
            Some(SKILL_FILE | loader::PROSE_FILE | loader::RENDERING_FILE) => {
                spec.with_file_name(FILE_NAME)
            }
            _ => contract_path(spec),
        };
        let is_library = spec.is_dir() && !contract.exists();
        let below = if is_library { library(spec, args.out.as_deref())? } else { Vec::new() };
        let guard = project_guard(spec).filter(|_| args.check && args.out.is_none());
        if below.is_empty() && (!is_library || guard.is_none()) {
            jobs.push(Job { contract, out: args.out.clone() });
        }
        jobs.extend(guard.map(|contract| Job { contract, out: None }));
        jobs.extend(below);
    }
    let mut seen = std::collections::HashSet::new();
    jobs.retain(|job| seen.insert(super::named(&job.contract)));
    Ok(jobs)
}

fn library(root: &Path, out: Option<&Path>) -> Result<Vec<Job>, CliError> {
    let mut jobs = Vec::new();
    for contract in find_contracts(root) {
        let contract = contract?;
        let folder = contract.parent().and_then(|folder| folder.strip_prefix(root).ok());
        let folder = folder.unwrap_or(Path::new(""));
        let mut above = folder.ancestors().filter(|above| !above.as_os_str().is_empty());
        let is_output = out.is_some_and(|out| above.any(|above| is_same(&root.join(above), out)));
        if !is_output {
            jobs.push(Job { out: out.map(|out| out.join(folder)), contract });
        }
    }
    Ok(jobs)
}

/// Prints the loader, or the contract as Markdown that stands alone.
fn print_one(jobs: &[Job], args: &Args) -> Result<Status, CliError> {
    let [job] = jobs else {
        let message = format!("{} cannot be printed as one", output::count(jobs.len(), "contract"));
        return Err(CliError::new(message, "add `--out DIR` to write them, or `--check`"));
    };
    let contract = crate::contract::load(&job.contract)?;
    let target = job.target(args, &contract).ok_or_else(job::no_target)?;
    let compiled = loader::compile(&contract, target, None)?;
    let text = if target == Target::Markdown {
        standalone_markdown(&contract)
    } else {
        compiled.entry.clone()
    };
    if args.json {
        output::json(&Report::printed(&job.contract, target, &compiled, text));
        return Ok(Status::Done);
    }
    output::raw(crate::escape::terminal(&text).as_bytes());
    if target != Target::Markdown && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        notice!("\nThis is the loader alone. `--out DIR` writes it with the files that it needs.");
    }
    Ok(Status::Done)
}
