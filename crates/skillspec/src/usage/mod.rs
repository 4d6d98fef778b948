//! `library usage`, and the recording of use for the other commands.

mod html;
mod record;
mod report;
mod terminal;
mod treemap;

use std::path::PathBuf;

use skillspec_harness::Harness;
use skillspec_index::usage::Filter;
use skillspec_parser::files;

pub(crate) use record::{event, history, places, record, record_run, record_use};
use report::Report;

use crate::cli::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;
use crate::{Status, output};

const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Show which skills are used, which are missed, and which only take up the listing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec library usage --days 30\n  skillspec library usage --html --out usage.html"
)]
pub(crate) struct Args {
    /// Count the use in this project only, or all of the user's
    #[arg(long, value_enum, default_value = "user")]
    scope: Scope,
    /// Count only the last N days
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// Report on the skills of this client only
    #[arg(long, value_name = "H", value_parser = harness_parser())]
    harness: Option<Harness>,
    /// List every skill, and not only the first of each table
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Print a self-contained page with a treemap
    #[arg(long, conflicts_with = "json")]
    html: bool,
    /// Write the page to this file
    #[arg(long, value_name = "FILE", requires = "html")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Scope {
    Project,
    User,
}

pub(crate) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let now = (env.now_ms() / 1000).cast_signed();
    let filter = Filter {
        project: (args.scope == Scope::Project).then(|| env.project_root()),
        since: args.days.map(|days| now - i64::from(days) * DAY_SECONDS),
    };
    let used = history(env, true)?.skills(&filter)?;
    let report = Report::new(env, args, &filter, used);
    match &args.out {
        Some(file) => {
            let written = files::write_atomic(&env.absolute(file), html::page(&report)?.as_bytes());
            written.map_err(|error| CliError::write(file, error))?;
            notice!("Wrote {}", env.show(&env.absolute(file)));
        }
        None if args.html => output::raw(html::page(&report)?),
        None if args.json => output::json(&report),
        None => terminal::print(&report, args.all),
    }
    Ok(Status::Done)
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![Format::of::<Report>()]
}
