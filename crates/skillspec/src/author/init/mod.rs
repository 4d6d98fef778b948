//! `skillspec init`.

use std::fs;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::author::yaml_scalar;
use skillspec_contract::{FILE_NAME, is_identifier};
use skillspec_harness::loader::{self, Folder, PROSE_FILE, Target};

use super::{named, typed};
use crate::error::CliError;
use crate::output;
use crate::output::style::{BOLD, DIM};
use crate::{Status, escape};

const PROSE: &str = include_str!("SKILL.prose.md.template");
const CONTRACT: &str = include_str!("skill.spec.yml.template");
const MAX_NAME: usize = 64;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec init fix-typos\n  skillspec init .agents/skills/fix-typos --target codex"
)]
pub(crate) struct Args {
    /// The skill's name, or the path of its new folder
    name: PathBuf,
    /// What to compile its loader for
    #[arg(long, default_value = "claude", value_parser = crate::cli::values::target_parser())]
    target: Target,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    name: String,
    folder: String,
    /// From the folder.
    files: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<Status, CliError> {
    let (dir, name) = (&args.name, args.name.file_name().unwrap_or_default().to_string_lossy());
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    if name.len() > MAX_NAME || !name.split('-').all(is_word) {
        let hint = format!(
            "use up to {MAX_NAME} lower-case letters and digits, with single hyphens between words"
        );
        return Err(CliError::new(format!("`{}` cannot be a skill's name", dir.display()), hint));
    }
    if dir.is_file() || fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some()) {
        let hint =
            "choose another name; `skillspec import-skill` adds a contract to a skill that exists";
        return Err(CliError::failed(format!("{} exists already", named(dir)), hint));
    }
    let mut sources = Folder::default();
    sources.insert(PROSE_FILE, filled(PROSE, &name));
    sources.insert(FILE_NAME, filled(CONTRACT, &name));
    let mut changes = sources.changes(dir);
    sources.write(dir, &changes)?;
    let generated = loader::compile(&crate::contract::load(dir)?, args.target, Some(dir))?.folder;
    let written = changes.len();
    changes.extend(generated.changes(dir));
    generated.write(dir, &changes[written..])?;

    let files = changes.iter().map(|change| named(&change.path)).collect();
    let report = Report { name: name.into_owned(), folder: named(dir), files };
    output::json_or(args.json, &report, print);
    Ok(Status::Done)
}

fn filled(template: &str, name: &str) -> String {
    let words = name.replace('-', " ");
    let title = words[..1].to_uppercase() + &words[1..];
    let id = if is_identifier(name) { name.to_owned() } else { format!("skill-{name}") };
    let description = format!(
        "Plans, makes and verifies a change. Use when the user asks for help with \"{words}\"."
    );
    let values =
        [("{name}", name), ("{id}", &id), ("{title}", &title), ("{description}", &description)];
    values
        .iter()
        .fold(template.to_owned(), |text, (blank, value)| text.replace(blank, &yaml_scalar(value)))
}

fn print(report: &Report) {
    outln!("Created {BOLD}{}{BOLD:#}", escape::line(&report.folder));
    let rows = report.files.iter().map(|file| {
        let role = match file.as_str() {
            PROSE_FILE => "edit: the instructions",
            FILE_NAME => "edit: the description, phases, limits and tests",
            _ => "generated",
        };
        [file.clone(), role.to_owned()]
    });
    crate::table::print("  <<", rows);
    let folder = typed(&report.folder);
    outln!(
        "{DIM}After an edit:{DIM:#} skillspec test {folder} && skillspec compile {folder} --out {folder}"
    );
}
