//! `skillspec library usage`.

mod html;
mod terminal;
mod treemap;
mod wording;

use std::path::PathBuf;

use skillspec_engine::usage::{UsageOptions, UsageReport};
use skillspec_engine::{Harness, Scope};
use skillspec_parser::files;

use crate::cli::values::{harness_parser, scope_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::{Status, output};

/// Show which skills are used, which are missed, and which only take up the listing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec library usage --days 30\n  skillspec library usage --html --out usage.html"
)]
pub(crate) struct Args {
    /// Count the use in this project only, or all of the user's
    #[arg(long, value_parser = scope_parser(), default_value = "user")]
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

pub(crate) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let mut options = UsageOptions::default();
    options.this_project = args.scope == Scope::Project;
    (options.days, options.harness) = (args.days, args.harness);
    let report = env.usage(&options)?;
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

documents! {
    UsageReport = "skillspec.usage/v1",
}
