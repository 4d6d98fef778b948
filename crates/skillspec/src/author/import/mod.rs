//! `skillspec import-skill`.

mod report;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::FILE_NAME;
use skillspec_engine::author::{Drafted, ImportOptions, import_skill};
use skillspec_parser::{SKILL_FILE, WalkOptions, walk};

use super::{in_parallel, report_all};
use crate::Status;
use crate::error::CliError;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec import-skill skills/release\n  \
    skillspec import-skill skills/release --update\n  \
    skillspec import-skill skills/release --out drafts/release/skill.spec.yml\n  \
    skillspec import-skill skills --out drafts")]
pub(crate) struct Args {
    /// A SKILL.md, its folder, or a folder of skills
    path: PathBuf,
    /// The draft's file or folder, which also gets a copy of the skill [default: beside the skill]
    #[arg(long, value_name = "SPEC")]
    out: Option<PathBuf>,
    /// Replace an earlier draft, and keep a backup of it
    #[arg(long)]
    force: bool,
    /// After the prose has changed: add what is new to the draft, and keep your edits
    #[arg(long, conflicts_with = "force")]
    update: bool,
    /// Say what would be drafted, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Accepted for v0 scripts and not read: a draft cites its own source lines
    #[arg(long, hide = true)]
    source_map: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    dry_run: bool,
    drafts: Vec<Drafted>,
    /// Why each of the other skills has no new draft.
    errors: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<Status, CliError> {
    let entries = walk(&args.path, &WalkOptions::default()).skills;
    let is_library = match entries.as_slice() {
        [] => {
            let message = format!("there is no {SKILL_FILE} at or below {}", args.path.display());
            return Err(CliError::new(
                message,
                "name a SKILL.md, its folder, or a folder of skills",
            ));
        }
        [only] => *only != args.path && only.parent() != Some(&args.path),
        _ => true,
    };
    if let Some(out) = args.out.as_ref().filter(|out| entries.len() > 1 && names_file(out)) {
        let message = format!("{} holds {}", args.path.display(), count(entries.len(), "skill"));
        return Err(CliError::new(
            message,
            format!("give `--out` a folder, not the file {}", out.display()),
        ));
    }
    let mut options = ImportOptions::default();
    (options.force, options.update, options.dry_run) = (args.force, args.update, args.dry_run);
    let results = in_parallel("Importing", &entries, |entry| {
        import_skill(entry, &destination(args, entry), options)
    });
    let (mut drafts, mut errors) = (Vec::new(), Vec::new());
    results
        .into_iter()
        .for_each(|result| result.map_or_else(|e| errors.push(e.into()), |d| drafts.push(d)));
    let status = report_all(&errors);
    let report = Report {
        dry_run: args.dry_run,
        drafts,
        errors: errors.iter().map(ToString::to_string).collect(),
    };
    if args.json {
        output::json(&report);
    } else if !report.drafts.is_empty() {
        report::print(&report, is_library.then(|| args.out.as_deref().unwrap_or(&args.path)));
    }
    Ok(status)
}

fn names_file(out: &Path) -> bool {
    let is_yaml =
        out.extension().is_some_and(|extension| extension == "yml" || extension == "yaml");
    out.is_file() || (is_yaml && !out.is_dir())
}

/// The draft's file. The drafts of a library keep its layout.
fn destination(args: &Args, entry: &Path) -> PathBuf {
    let folder = entry.parent().unwrap_or(Path::new(""));
    match &args.out {
        None => folder.join(FILE_NAME),
        Some(out) if names_file(out) => out.clone(),
        Some(out) => {
            out.join(folder.strip_prefix(&args.path).unwrap_or(Path::new(""))).join(FILE_NAME)
        }
    }
}
