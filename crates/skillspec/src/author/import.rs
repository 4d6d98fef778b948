//! `skillspec import-skill`.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::author::{DraftSummary, draft};
use skillspec_contract::{FILE_NAME, MAX_BYTES};
use skillspec_harness::loader::{
    Action, Content, Folder, PROSE_FILE, RENDERING_FILE, is_loader, is_same,
};
use skillspec_parser::{SKILL_FILE, Skill, WalkOptions, files, slug, walk};

use super::{named, report_all, typed};
use crate::error::CliError;
use crate::output::style::{BOLD, DIM};
use crate::output::{self, Document, count, number};
use crate::{Status, escape};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec import-skill skills/release\n  \
    skillspec import-skill skills/release --out drafts/release/skill.spec.yml\n  \
    skillspec import-skill skills --out drafts")]
pub(crate) struct Args {
    /// A SKILL.md, its folder, or a folder of skills
    path: PathBuf,
    /// The draft's file or folder, which also gets a copy of the skill [default: beside the skill]
    #[arg(long, value_name = "SPEC")]
    out: Option<PathBuf>,
    /// Replace an earlier draft
    #[arg(long)]
    force: bool,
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

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.import/v1";
}

#[derive(Serialize, JsonSchema)]
struct Drafted {
    name: String,
    /// The prose that was read.
    source: String,
    /// The draft's file.
    contract: String,
    #[serde(flatten)]
    summary: DraftSummary,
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
    let bar = output::progress("Importing", Some(entries.len()));
    let results: Vec<_> = (entries.par_iter())
        .map(|entry| import(entry, &destination(args, entry), args))
        .inspect(|_| bar.inc(1))
        .collect();
    drop(bar);
    let (mut drafts, mut errors) = (Vec::new(), Vec::new());
    results
        .into_iter()
        .for_each(|result| result.map_or_else(|e| errors.push(e), |d| drafts.push(d)));
    let status = report_all(&errors);
    let report = Report {
        dry_run: args.dry_run,
        drafts,
        errors: errors.iter().map(ToString::to_string).collect(),
    };
    if args.json {
        output::json(&report);
    } else if !report.drafts.is_empty() {
        print(&report, is_library.then(|| args.out.as_deref().unwrap_or(&args.path)));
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

fn import(entry: &Path, contract: &Path, args: &Args) -> Result<Drafted, CliError> {
    let skill = read_prose(entry)?;
    let to = contract.parent().filter(|to| !to.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (mut folder, prose) = companions(&skill, contract, to)?;
    let draft = draft(&skill, &files::slashed(&prose));
    if draft.yaml.len() as u64 > MAX_BYTES {
        let message = format!(
            "the draft of {} would pass the limit of {} MiB",
            named(entry),
            MAX_BYTES >> 20
        );
        return Err(CliError::new(message, "split the skill into smaller ones"));
    }
    folder.insert(contract.file_name().unwrap_or_default(), draft.yaml);
    let changes = folder.changes(to);
    let replaced = changes.iter().find(|change| change.action != Action::Create);
    let taken =
        contract.exists().then(|| contract.to_owned()).or(replaced.map(|c| to.join(&c.path)));
    if let Some(path) = taken.filter(|_| !args.force) {
        let hint = "pass `--force` to replace it, or `--out` to draft somewhere else";
        return Err(CliError::failed(format!("{} exists already", named(&path)), hint));
    }
    if is_same(contract, skill.path()) || is_same(contract, entry) {
        return Err(CliError::new(
            "`--out` names the skill's own prose",
            "name a .yml file or a folder",
        ));
    }
    if !args.dry_run {
        folder.write(to, &changes)?;
    }
    let (name, source) = (skill.name().to_owned(), named(skill.path()));
    Ok(Drafted { name, source, contract: named(contract), summary: draft.summary })
}

/// The skill's prose, which for a compiled skill is not its `SKILL.md`.
fn read_prose(entry: &Path) -> Result<Skill, CliError> {
    let mut skill = Skill::read(entry)?;
    if is_loader(skill.source().text()) {
        skill = Skill::read(&entry.with_file_name(PROSE_FILE)).map_err(|_| {
            let message = format!("{} is a compiled loader with no prose", named(entry));
            CliError::new(message, format!("edit the {FILE_NAME} beside it"))
        })?;
    }
    let text = skill.source().text();
    if let Some(at) = text.find('\0') {
        let message =
            format!("{}:{}: a NUL byte is not text", named(skill.path()), skill.source().line(at));
        return Err(CliError::new(message, "remove it, or save the file as plain text"));
    }
    if text.trim().is_empty() {
        let hint = "write the skill in Markdown first, or start one with `skillspec init NAME`";
        return Err(CliError::new(format!("{} has no text to import", named(skill.path())), hint));
    }
    Ok(skill)
}

/// The files that a draft in the folder `to` needs, and its path to the prose. A contract reads
/// only from its own folder, so a draft that lies elsewhere takes a copy of the skill along: beside
/// it if the folder is free, else in a subfolder.
fn companions(skill: &Skill, contract: &Path, to: &Path) -> Result<(Folder, PathBuf), CliError> {
    let file = skill.path().file_name().unwrap_or_default();
    let is_entry = file.eq_ignore_ascii_case(SKILL_FILE) || file == PROSE_FILE;
    if is_entry && is_same(skill.folder(), to) {
        return Ok((Folder::default(), file.into()));
    }
    let mut copy = match is_entry {
        true => Folder::read(skill.folder(), &|folder| is_same(folder, to))?,
        false => Folder::default(),
    };
    for own in [file, SKILL_FILE.as_ref(), FILE_NAME.as_ref(), RENDERING_FILE.as_ref()] {
        copy.remove(own);
    }
    copy.insert(PROSE_FILE, Content::Copy(skill.path().to_owned()));
    let is_free =
        fs::read_dir(to).into_iter().flatten().flatten().all(|e| e.file_name() == FILE_NAME);
    if contract.ends_with(FILE_NAME) && (is_free || to.join(PROSE_FILE).exists()) {
        return Ok((copy, PROSE_FILE.into()));
    }
    let subfolder = PathBuf::from(format!("{}.source", slug(skill.name())));
    Ok((copy.below(&subfolder), subfolder.join(PROSE_FILE)))
}

fn print(report: &Report, library: Option<&Path>) {
    let sum =
        |field: fn(&DraftSummary) -> usize| report.drafts.iter().map(|d| field(&d.summary)).sum();
    let first = &report.drafts[0];
    let verb = if report.dry_run { "Would draft" } else { "Drafted" };
    let (what, spec, out) = match library.map(named) {
        Some(root) => (
            format!("{} in {root}", count(report.drafts.len(), "contract")),
            root,
            "dist".to_owned(),
        ),
        None => (first.contract.clone(), first.contract.clone(), format!("dist/{}", first.name)),
    };
    outln!("{verb} {BOLD}{}{BOLD:#}", escape::line(&what));
    outln!(
        "  {}, {}, {}, {} ({} bound to a tool)",
        count(sum(|s| s.routes), "route"),
        count(sum(|s| s.phases), "phase"),
        count(sum(|s| s.requirements), "requirement"),
        count(sum(|s| s.forbids), "forbid"),
        number(sum(|s| s.bound_forbids)),
    );
    let (captured, all): (usize, usize) = (sum(|s| s.obligations_captured), sum(|s| s.obligations));
    let rest = if captured < all { "; the rest are served as prose" } else { "" };
    outln!("  captured {} of {}{rest}", number(captured), count(all, "obligation"));
    outln!("  {} to settle under `review_required`", count(sum(|s| s.review_required), "point"));
    if !report.dry_run {
        outln!(
            "{DIM}Next:{DIM:#} skillspec compile {} --target claude --out {}",
            typed(&spec),
            typed(&out)
        );
    }
}
