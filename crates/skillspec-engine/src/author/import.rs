//! Drafting a contract from a skill's prose.

use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::author::{DraftSummary, draft};
use skillspec_contract::{FILE_NAME, MAX_BYTES};
use skillspec_harness::loader::{
    Action, Content, Folder, PROSE_FILE, RENDERING_FILE, is_loader, is_same,
};
use skillspec_parser::{SKILL_FILE, Skill, files, slug};

use crate::Error;
use crate::escape::path_name as named;

/// How to write a draft.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Replace an earlier draft.
    pub force: bool,
    /// Write nothing.
    pub dry_run: bool,
}

/// One skill's draft contract.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Drafted {
    /// The skill's name.
    pub name: String,
    /// The prose that was read.
    pub source: String,
    /// The draft's file.
    pub contract: String,
    /// What the draft holds.
    #[serde(flatten)]
    pub summary: DraftSummary,
}

/// Drafts a contract from the Markdown file `entry` into the file `contract`. A draft that does not
/// lie beside the skill gets a copy of the skill.
pub fn import_skill(
    entry: &Path,
    contract: &Path,
    options: ImportOptions,
) -> Result<Drafted, Error> {
    let skill = read_prose(entry)?;
    let to = contract.parent().filter(|to| !to.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (mut folder, prose) = companions(&skill, contract, to)?;
    let draft = draft(&skill, &files::slashed(&prose));
    if draft.yaml.len() as u64 > MAX_BYTES {
        return Err(Error::DraftTooLarge(named(entry)));
    }
    folder.insert(contract.file_name().unwrap_or_default(), draft.yaml);
    let changes = folder.changes(to);
    let replaced = changes.iter().find(|change| change.action != Action::Create);
    let taken =
        contract.exists().then(|| contract.to_owned()).or(replaced.map(|c| to.join(&c.path)));
    if let Some(path) = taken.filter(|_| !options.force) {
        return Err(Error::DraftExists(named(&path)));
    }
    if is_same(contract, skill.path()) || is_same(contract, entry) {
        return Err(Error::DraftOverProse);
    }
    if !options.dry_run {
        folder.write(to, &changes)?;
    }
    let (name, source) = (skill.name().to_owned(), named(skill.path()));
    Ok(Drafted { name, source, contract: named(contract), summary: draft.summary })
}

/// The skill's prose, which for a compiled skill is not its `SKILL.md`.
fn read_prose(entry: &Path) -> Result<Skill, Error> {
    let mut skill = Skill::read(entry)?;
    if is_loader(skill.source().text()) {
        let prose = Skill::read(&entry.with_file_name(PROSE_FILE));
        skill = prose.map_err(|_| Error::LoaderWithoutProse(named(entry)))?;
    }
    let text = skill.source().text();
    if let Some(at) = text.find('\0') {
        return Err(Error::NotText { file: named(skill.path()), line: skill.source().line(at) });
    }
    if text.trim().is_empty() {
        return Err(Error::NothingToImport(named(skill.path())));
    }
    Ok(skill)
}

/// The files that a draft in the folder `to` needs, and its path to the prose. A contract reads
/// only from its own folder, so a draft that lies elsewhere takes a copy of the skill along: beside
/// it if the folder is free, else in a subfolder.
fn companions(skill: &Skill, contract: &Path, to: &Path) -> Result<(Folder, PathBuf), Error> {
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
