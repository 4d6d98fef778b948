//! `skillspec library status`.

use skillspec_contract::keyword;
use skillspec_discovery::{ClientStatus, Request};
use skillspec_engine::library::LibraryStatus;
use skillspec_harness::Harness;

use crate::Status;
use crate::cli::values::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BOLD, GOOD, WARN};
use crate::output::{self, number};

/// How many names are shown without `--all`.
const FEW: usize = 6;

/// Show whether a compile is in force, and what has changed since
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec library status\n  skillspec library status --check")]
pub(crate) struct Args {
    /// The client; by default every one that is set up here
    #[arg(long, value_name = "H", value_parser = harness_parser())]
    harness: Option<Harness>,
    /// Exit with 1 unless every client is up to date
    #[arg(long)]
    check: bool,
    /// Name every skill, not only the first few
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let report = env.library_status(args.harness)?;
    let shown = if args.all { usize::MAX } else { FEW };
    output::json_or(args.json, &report, |report| print(report, env, shown));
    Ok(Status::passed_if(!args.check || report.clients.iter().all(|client| client.up_to_date)))
}

fn print(report: &LibraryStatus, env: &Env, shown: usize) {
    if report.interrupted {
        outln!(
            "{WARN}The last change stopped half-way.{WARN:#} Run it again, or `skillspec library restore`.\n"
        );
    }
    if report.clients.is_empty() {
        outln!("No agent client is set up here. `--harness` names one anyway.");
    }
    for client in &report.clients {
        let (style, verdict) = match (client.compiled, client.up_to_date) {
            (Some(_), true) => (GOOD, "compiled, up to date"),
            (Some(_), false) => (WARN, "compiled, out of date"),
            (None, true) => (GOOD, "not compiled"),
            (None, false) => (WARN, "not compiled, over budget"),
        };
        outln!(
            "{BOLD}{}{BOLD:#}: {style}{verdict}{style:#}; {} listed, {} cut by the client",
            client.harness.label(),
            number(client.listed),
            number(client.cut)
        );
        details(client, env, shown);
        if !client.up_to_date {
            let flags = flags(client.compiled.unwrap_or_default());
            outln!(
                "  Run `skillspec library compile --harness {}{flags} --apply`.",
                client.harness
            );
        }
    }
}

fn details(client: &ClientStatus, env: &Env, shown: usize) {
    let tiers = client.tiers.iter().map(|(tier, n)| format!("{} {}", number(*n), keyword(tier)));
    if !client.tiers.is_empty() {
        outln!("  Tiers: {}", tiers.collect::<Vec<_>>().join(", "));
    }
    let overwritten: Vec<String> = client.overwritten.iter().map(|path| env.show(path)).collect();
    let moves = client.moves.iter();
    let moves: Vec<String> =
        moves.map(|m| format!("{} ({} to {})", m.name, keyword(&m.from), keyword(&m.to))).collect();
    for (heading, names) in [
        ("New plugins", &client.plugins.new),
        ("Updated plugins", &client.plugins.changed),
        ("Removed plugins", &client.plugins.removed),
        ("New skills", &client.skills.new),
        ("Changed skills", &client.skills.changed),
        ("Removed skills", &client.skills.removed),
        ("Overwritten", &overwritten),
        ("Would move", &moves),
    ] {
        if !names.is_empty() {
            outln!("  {}", output::names(heading, names, shown));
        }
    }
}

/// The flags that repeat a compile.
fn flags(Request { budget, context_window, hot, edit_tracked }: Request) -> String {
    let numbers = [("budget", budget), ("context-window", context_window), ("hot", hot)];
    let numbers = numbers.into_iter().filter_map(|(flag, n)| Some(format!(" --{flag} {}", n?)));
    numbers.chain(edit_tracked.then(|| " --edit-tracked".to_owned())).collect()
}
