//! Finds the original prose skill that a contract was made from.

use std::path::{Component, Path, PathBuf};

use skillspec_contract::{Contract, ResourceRole};
use skillspec_parser::{SKILL_FILE, Skill, files};

use super::{Error, PROSE_FILE, is_loader};

/// Where a compiled skill keeps the files that its contract takes from outside its folder.
pub(super) const INHERITED: &str = "inherited";

pub(super) struct Original {
    /// Its path, relative to the contract's folder.
    pub(super) file: PathBuf,
    pub(super) skill: Skill,
    /// The folder of the skill's scripts and references, relative to the contract's folder. `None`
    /// if the file is only kept as source material.
    pub(super) home: Option<PathBuf>,
}

impl Original {
    /// The entry file that `entry` reads, else the one beside the contract, else source material
    /// that has a skill's frontmatter.
    pub(super) fn find(contract: &Contract) -> Result<Option<Self>, Error> {
        let read = contract.entry.iter().flat_map(|entry| entry.read.iter());
        let mut read =
            read.map(|reference| file_of(reference.split('#').next().unwrap_or_default()));
        let entry = read.find(|file| is_entry_file(file) && is_own(file));
        let home = entry.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let named = entry.as_deref().filter(|file| !file.ends_with(PROSE_FILE));
        let open = |file: PathBuf| Self::open(contract.dir(), file, Some(home.to_owned()));
        let kept = open(home.join(PROSE_FILE))?;
        let own = open(named.map_or_else(|| home.join(SKILL_FILE), Path::to_owned))?;
        match (own, kept) {
            (Some(own), Some(kept)) if own.skill.source().text() != kept.skill.source().text() => {
                Err(Error::TwoOriginals(contract.dir().join(home)))
            }
            (None, None) => Ok(Self::source_material(contract)),
            (own, kept) => Ok(own.or(kept)),
        }
    }

    fn source_material(contract: &Contract) -> Option<Self> {
        let sources =
            contract.resources.values().filter(|r| r.role == ResourceRole::SourceMaterial);
        let files = sources.map(|resource| file_of(&resource.path)).filter(|file| is_own(file));
        let mut found = files.filter_map(|file| Self::open(contract.dir(), file, None).ok()?);
        found.find(|Self { skill, .. }| skill.declared_name().and(skill.description()).is_some())
    }

    /// Reads a prose skill. `None` if the file is missing, is a loader, or is empty, as it is when
    /// a shell has just created it to redirect output there.
    fn open(dir: &Path, file: PathBuf, home: Option<PathBuf>) -> Result<Option<Self>, Error> {
        let skill = match Skill::read(&dir.join(&file)) {
            Err(error) if error.is_not_found() => return Ok(None),
            other => other?,
        };
        let text = skill.source().text();
        let is_prose = !text.is_empty() && !is_loader(text);
        Ok(is_prose.then_some(Self { file, skill, home }))
    }
}

pub(super) fn file_of(path: &str) -> PathBuf {
    files::normalize(Path::new(path))
}

pub(super) fn is_entry_file(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE) || name == PROSE_FILE)
}

fn is_own(file: &Path) -> bool {
    !escapes_folder(file) && !file.starts_with(INHERITED)
}

/// Whether a normalised path leads out of its folder.
pub(super) fn escapes_folder(file: &Path) -> bool {
    !matches!(file.components().next(), None | Some(Component::Normal(_)))
}
