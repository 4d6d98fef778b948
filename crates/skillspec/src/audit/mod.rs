//! `skillspec doctor`: audits skills, and shows one result in several formats.

mod advice;
mod args;
mod explain;
mod for_programs;
mod html;
mod markdown;
mod overview;
mod paths;
mod repair;
mod terminal;

use std::path::Path;

use skillspec_doctor::{Audit, Baseline, Report, Severity, Summary};
use skillspec_engine::Error;
use skillspec_engine::audit::{AuditJob, AuditOptions};
use skillspec_parser::files;

use self::args::{Args, Form};
use self::paths::Paths;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, count};
use crate::{Status, signals};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    Doctor(Args),
}

documents! {
    Report = "skillspec.doctor/v1",
    for_programs::Line = "skillspec.doctor-line/v1",
    explain::Rules = "skillspec.doctor-rules/v1",
}

pub(crate) fn run(Command::Doctor(args): Command, env: &Env) -> Result<Status, CliError> {
    if let Some(rule) = &args.explain {
        return explain::run(rule.as_deref(), args.form());
    }
    let job = prepare(&args, env)?;
    let fail_on = args.fail_on.map_or(job.fail_on(), args::FailOn::severity);
    let paths = Paths { roots: job.roots(), env };
    let found = job.find()?;
    let is_empty = found.found() == 0;
    if is_empty && fail_on.is_none() {
        notice!("no skill was found: a skill is a folder that holds a SKILL.md");
    }
    let passes = |summary: &Summary| match fail_on {
        Some(threshold) if summary.reaches(threshold) => Ok(Status::Failed),
        Some(_) if is_empty => Err(CliError::new(
            "no skill was found, so nothing has passed",
            "name the folder that holds the skills; a skill is a folder with a SKILL.md",
        )),
        _ => Ok(Status::Done),
    };
    if args.form() == Form::JsonLines {
        return passes(&for_programs::stream(found));
    }

    let mut report = audit(found);
    if args.diff {
        repair::preview(&report, paths);
        return passes(&report.summary);
    }
    if args.fix {
        report = repair::apply(report, paths, || Ok(audit(job.find()?)))?;
    }
    if let Some(path) = &args.write_baseline {
        return write_baseline(&report, paths, &env.absolute(path));
    }
    if args.all || !args.rule.is_empty() || report.skills.len() == 1 {
        advice::add(&mut report, paths.roots);
    }
    if args.github {
        for_programs::annotate(&report, paths);
    }
    match args.form() {
        Form::Json | Form::JsonLines => output::json(&report),
        Form::Sarif => for_programs::sarif(&report, paths),
        Form::Markdown => output::raw(markdown::render(&report, paths, args.all)),
        Form::Html => output::raw(html::render(&report, paths)?),
        Form::Text => {
            let in_full = args.all || !args.rule.is_empty();
            terminal::print(&report, paths, in_full, fail_on.unwrap_or(Severity::Error));
        }
    }
    // The process is about to end, which frees a large report far sooner than dropping it would.
    passes(&std::mem::ManuallyDrop::new(report).summary)
}

fn prepare<'a>(args: &Args, env: &'a Env) -> Result<AuditJob<'a>, CliError> {
    let mut options = AuditOptions::default();
    options.rules = args.rule.iter().map(|id| explain::find(id)).collect::<Result<_, _>>()?;
    (options.harness, options.shard) = (args.harness, args.shard);
    (options.changed_since, options.listing_budget) =
        (args.changed_since.clone(), args.listing_budget);
    (options.baseline, options.ignore_baseline) =
        (args.baseline.clone(), args.write_baseline.is_some());
    options.local_only = args.fix && !args.diff;
    signals::clean_up_first();
    env.audit(&args.targets, &options).map_err(|error| match error {
        Error::NotLocal(_) => {
            let flag = if options.local_only { "--fix" } else { "--changed-since" };
            CliError::from(error).context(format!("{flag} needs a local folder"))
        }
        error => error.into(),
    })
}

fn audit(found: Audit) -> Report {
    let bar = output::progress("auditing", Some(found.selected()));
    found.run(&|| bar.inc(1))
}

fn write_baseline(report: &Report, paths: Paths, path: &Path) -> Result<Status, CliError> {
    let text = Baseline::render(report, paths.roots, path);
    files::write_atomic(path, text.as_bytes()).map_err(|error| CliError::write(path, error))?;
    outln!("recorded {} in {}", count(report.findings.len(), "finding"), paths.env.show(path));
    Ok(Status::Done)
}
