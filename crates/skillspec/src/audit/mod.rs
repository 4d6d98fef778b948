//! `skillspec doctor`: audits skills, and shows one result in several formats.

mod args;
mod changed;
mod explain;
mod html;
mod machine;
mod markdown;
mod overview;
mod repair;
mod targets;
mod terminal;

use std::path::Path;

use skillspec_doctor::{Audit, Baseline, BaselineError, Options, Report, Root, Settings, Severity};
use skillspec_parser::files;

use self::args::{Args, Form};
use self::targets::{Places, Targets};
use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, count};
use crate::schema::Format;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Doctor(Args),
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![Format::of::<Report>(), Format::of::<machine::Line>(), Format::of::<explain::Rules>()]
}

pub(crate) fn run(Command::Doctor(args): Command, env: &Env) -> Result<Status, CliError> {
    if let Some(rule) = &args.explain {
        return explain::run(rule.as_deref(), args.form());
    }
    let options = options(&args, env)?;
    let fail_on = args.fail_on.map_or(options.settings.fail_on, args::FailOn::severity);
    let targets = Targets::fetch(&args, env)?;
    let places = Places { roots: &targets.roots, env };
    let passes = |summary: &skillspec_doctor::Summary| {
        Status::passed_if(!fail_on.is_some_and(|threshold| summary.reaches(threshold)))
    };
    if args.form() == Form::JsonLines {
        return Ok(passes(&machine::stream(find(places.roots, &options)?)));
    }

    let mut report = audit(places.roots, &options)?;
    if args.diff {
        repair::preview(&report, places);
        return Ok(passes(&report.summary));
    }
    if args.fix && repair::apply(&report, places)? {
        report = audit(places.roots, &options)?;
    }
    if let Some(path) = &args.write_baseline {
        return write_baseline(&report, places, &env.absolute(path));
    }
    if args.github {
        machine::annotate(&report, places);
    }
    match args.form() {
        Form::Json | Form::JsonLines => output::json(&report),
        Form::Sarif => machine::sarif(&report, places),
        Form::Markdown => output::raw(markdown::render(&report, places)),
        Form::Html => output::raw(html::render(&report, places)?),
        Form::Text => {
            let in_full = args.all || !args.rule.is_empty();
            terminal::print(&report, places, in_full, fail_on.unwrap_or(Severity::Error));
        }
    }
    Ok(passes(&report.summary))
}

fn options(args: &Args, env: &Env) -> Result<Options, CliError> {
    let found = env.settings::<Settings>("doctor")?;
    let mut settings = found.value;
    settings.folder = found.file.as_deref().and_then(Path::parent).map(Path::to_owned);
    settings.listing_budget = args.listing_budget.or(settings.listing_budget);
    let configured = settings.baseline.as_ref().zip(settings.folder.as_ref());
    let baseline = args.baseline.clone().or(configured.map(|(path, folder)| folder.join(path)));
    let baseline = baseline.filter(|_| args.write_baseline.is_none());
    Ok(Options {
        baseline: baseline.map(|path| Baseline::read(&env.absolute(&path))).transpose()?,
        only: args.rule.iter().map(|id| explain::find(id)).collect::<Result<_, _>>()?,
        harness: args.harness,
        shard: args.shard,
        settings,
        ..Options::default()
    })
}

fn find<'a>(roots: &'a [Root], options: &'a Options) -> Result<Audit<'a>, CliError> {
    let _spinner = output::progress("looking for skills", None);
    let audit = Audit::find(roots, options)
        .map_err(|error| CliError::new(error, "check the path and its permissions"))?;
    Ok(audit)
}

fn audit(roots: &[Root], options: &Options) -> Result<Report, CliError> {
    let audit = find(roots, options)?;
    if audit.found() == 0 {
        notice!("no skill was found: a skill is a folder that holds a SKILL.md");
    }
    let bar = output::progress("auditing", Some(audit.selected()));
    Ok(audit.run(&|| bar.inc(1)))
}

fn write_baseline(report: &Report, places: Places, path: &Path) -> Result<Status, CliError> {
    let text = Baseline::render(report, places.roots, path);
    files::write_atomic(path, text.as_bytes()).map_err(|error| CliError::write(path, error))?;
    outln!("recorded {} in {}", count(report.findings.len(), "finding"), places.env.show(path));
    Ok(Status::Done)
}

impl From<BaselineError> for CliError {
    fn from(error: BaselineError) -> Self {
        Self::new(error, "record one with `skillspec doctor --write-baseline FILE`")
    }
}
