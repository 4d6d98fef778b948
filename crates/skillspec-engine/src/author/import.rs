//! Drafting a contract from a skill's prose.

use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::author::drift::Record;
use skillspec_contract::author::update::Updated;
use skillspec_contract::author::{DraftSummary, draft, update_draft};
use skillspec_contract::{FILE_NAME, MAX_BYTES};
use skillspec_harness::loader::{
    Action, Content, Folder, PROSE_FILE, RENDERING_FILE, is_loader, is_same,
};
use skillspec_parser::{SKILL_FILE, Skill, Source, files, slug};

use super::backup::back_up;
use crate::Error;
use crate::escape::path_name as named;

/// How to write a draft.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Replace an earlier draft, and keep a copy of it.
    pub force: bool,
    /// Add to an earlier draft what its prose has gained, and keep every edit. This wins over `force`.
    pub update: bool,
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
    /// What an update changed. The counts are then those of a fresh draft.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Updated>,
    /// Whether the contract's file differs from before, or would without a dry run.
    pub changed: bool,
    /// Where the replaced contract, and an edited copy of the prose, were copied to.
    pub backups: Vec<String>,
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
    if is_same(contract, skill.path()) || is_same(contract, entry) {
        let exists = Error::DraftExists(named(contract));
        return Err(if options.force || options.update { Error::DraftOverProse } else { exists });
    }
    let prose = files::slashed(&prose);
    let (bytes, update, summary) = if options.update && contract.exists() {
        let (mut update, summary) = updated(&skill, &prose, contract, to)?;
        (std::mem::take(&mut update.bytes), Some(update), summary)
    } else {
        let draft = draft(&skill, &prose);
        (draft.yaml.into_bytes(), None, draft.summary)
    };
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::DraftTooLarge(named(entry)));
    }
    let file = Path::new(contract.file_name().unwrap_or_default());
    folder.insert(file, Content::Bytes(bytes));
    let changes = folder.changes(to);
    let replaced: Vec<_> =
        changes.iter().filter(|change| change.action != Action::Create).collect();
    let taken = contract
        .exists()
        .then(|| contract.to_owned())
        .or(replaced.first().map(|c| to.join(&c.path)));
    if let Some(path) = taken.filter(|_| !options.force && update.is_none()) {
        return Err(Error::DraftExists(named(&path)));
    }
    let mut backups = Vec::new();
    if !options.dry_run {
        super::keep_signature(to)?;
        for path in replaced.iter().map(|change| change.path.as_path()) {
            let is_lost = path == Path::new(&prose) && !is_as_drafted(&to.join(path), contract);
            if is_lost || (path == file && update.is_none()) {
                backups.push(named(&back_up(&to.join(path))?));
            }
        }
        folder.write(to, &changes)?;
    }
    let (name, source) = (skill.name().to_owned(), named(skill.path()));
    let changed = changes.iter().any(|change| change.path == file);
    Ok(Drafted { name, source, contract: named(contract), update, changed, backups, summary })
}

/// Updates `contract`, in the folder `to`. The update is validated against the files beside its path,
/// so one whose copy of the prose is still the old text is tried in a folder with the new.
fn updated(
    skill: &Skill,
    prose: &str,
    contract: &Path,
    to: &Path,
) -> Result<(Updated, DraftSummary), Error> {
    let current = Source::read(contract, MAX_BYTES)?;
    if is_same(&to.join(prose), skill.path()) {
        return Ok(update_draft(skill, prose, &current, contract)?);
    }
    let stage =
        tempfile::tempdir().map_err(|source| Error::Write { path: contract.to_owned(), source })?;
    let mut copy = Folder::default();
    copy.insert(prose, Content::Copy(skill.path().to_owned()));
    copy.write(stage.path(), &copy.changes(stage.path()))?;
    update_draft(skill, prose, &current, &stage.path().join(FILE_NAME)).map_err(|mut error| {
        error.message = error.message.replace(&error.file, &named(contract));
        error.file = named(contract);
        error.into()
    })
}

/// Whether the copy of a skill's `prose` is still the text that `contract` was drafted from.
fn is_as_drafted(prose: &Path, contract: &Path) -> bool {
    let [prose, contract] = [prose, contract].map(|file| Source::read(file, MAX_BYTES).ok());
    let record = contract.and_then(|contract| Record::in_text(contract.text()).ok()?);
    prose
        .zip(record)
        .is_some_and(|(prose, record)| record.files().any(|file| record.is_of(&[(file, &prose)])))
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
