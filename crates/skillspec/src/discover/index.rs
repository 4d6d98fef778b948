//! `skillspec index`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::Harness;
use skillspec_index::Changes;
use skillspec_parser::files::slashed;

use super::source::Source;
use crate::Status;
use crate::cli::values::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::DIM;
use crate::output::{self, count, number};

/// Index the skills, for routing
///
/// Without flags it indexes every client's roots and plugins. The other commands build and
/// refresh that index by themselves, so this is needed only to index other folders.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec index\n  skillspec index --roots team-skills --out skills.sqlite"
)]
pub(crate) struct Args {
    /// Index the skills below these folders; without --out, this project then routes to them
    #[arg(long, value_name = "DIR", num_args = 1..)]
    roots: Vec<PathBuf>,
    /// The file to write, or a folder to hold skill-index.sqlite
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Index only the skills that are installed for this client
    #[arg(long, value_name = "H", value_parser = harness_parser(), conflicts_with = "roots")]
    harness: Option<Harness>,
    /// Read every skill again, changed or not
    #[arg(long)]
    force: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Print only warnings
    #[arg(long, conflicts_with = "json")]
    quiet: bool,
    /// The reference's flag; visibility comes from the clients' settings
    #[arg(long, hide = true)]
    visibility_manifest: Option<PathBuf>,
}

/// What `index` wrote.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    index: String,
    roots: Vec<String>,
    /// Distinct skills.
    skills_indexed: usize,
    /// Those that are manual-only or turned off, and so never suggested.
    never_suggested: usize,
    /// Files that are a copy of one of them.
    copies: usize,
    added: usize,
    updated: usize,
    removed: usize,
    warnings: Vec<String>,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let source = Source { index: None, roots: args.roots.clone(), harness: args.harness };
    let (index, changes) = env.build_index(&source.skills(), args.out.as_deref(), args.force)?;
    let Changes { skills, unroutable, copies, added, updated, removed, mut warnings } = changes;
    if args.visibility_manifest.is_some() {
        warnings.push("--visibility-manifest is ignored: the clients' settings decide".into());
    }
    let file = index.file().unwrap_or(env.cwd());
    let report = Report {
        index: slashed(file),
        roots: index.roots().iter().map(|root| slashed(&root.path)).collect(),
        skills_indexed: skills,
        never_suggested: unroutable,
        copies,
        added,
        updated,
        removed,
        warnings,
    };
    if args.json {
        output::json(&report);
        return Ok(Status::Done);
    }
    report.warnings.iter().for_each(|warning| output::warn(warning));
    if !args.quiet {
        print(&report);
        match &args.out {
            Some(_) => outln!("{DIM}Wrote {}{DIM:#}", env.show(file)),
            None if args.roots.is_empty() => {}
            None => {
                outln!("This project routes to these roots until you run `skillspec index` alone.")
            }
        }
    }
    Ok(Status::Done)
}

fn print(report: &Report) {
    let parts = [
        (report.added, "new"),
        (report.updated, "changed"),
        (report.removed, "removed"),
        (report.copies, "duplicate"),
        (report.never_suggested, "manual-only or off"),
    ];
    let parts =
        parts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{} {what}", number(*n)));
    let details = parts.collect::<Vec<_>>().join(", ");
    let (skills, roots) =
        (count(report.skills_indexed, "skill"), count(report.roots.len(), "root"));
    outln!("Indexed {skills} from {roots}{}{details}", if details.is_empty() { "" } else { ": " });
    if report.skills_indexed == 0 {
        notice!("No SKILL.md was found. Name folders that hold skills with --roots.");
    }
}
