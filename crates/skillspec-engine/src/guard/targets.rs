//! Which prose goes into which contract.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use skillspec_contract::{FILE_NAME, PROJECT_FILE_NAME};
use skillspec_harness::hooks::installed_guard_path;
use skillspec_harness::loader::{PROSE_FILE, is_same};
use skillspec_harness::{Harness, instructions};
use skillspec_parser::files::{self, ReadError};
use skillspec_parser::{SKILL_FILE, WalkOptions, walk};

use super::GuardOptions;
use crate::escape::path_name;
use crate::{Error, Workspace};

/// One contract and its prose. All paths are absolute.
pub(super) struct Target {
    pub(super) kind: Kind,
    pub(super) files: Vec<PathBuf>,
    /// The skill's folder, or the project's root.
    pub(super) folder: PathBuf,
    pub(super) contract: PathBuf,
    /// Whether the user named just this one.
    pub(super) is_named: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Instructions,
    Skill,
    /// A skill whose contract is kept in the user folder.
    InstalledSkill,
}

impl Target {
    fn instructions(root: &Path, files: Vec<PathBuf>) -> Self {
        let (folder, contract) = (root.to_owned(), root.join(PROJECT_FILE_NAME));
        Self { kind: Kind::Instructions, files, folder, contract, is_named: false }
    }

    pub(super) fn skill(entry: PathBuf) -> Self {
        let folder = entry.parent().unwrap_or(&entry).to_owned();
        let contract = folder.join(FILE_NAME);
        Self { kind: Kind::Skill, files: vec![entry], folder, contract, is_named: false }
    }
}

impl Workspace {
    /// The contracts to draft. With `for_model`, the first is the one that a model works on.
    pub(super) fn guard_targets(
        &self,
        options: &GuardOptions,
        for_model: bool,
    ) -> Result<Vec<Target>, Error> {
        let path = options.path.as_ref().map(|path| self.absolute(path));
        let top = path.as_deref().unwrap_or(self.machine.project_root());
        let mut targets =
            if options.installed { self.installed_skills()? } else { self.targets_at(top)? };
        let has_default =
            path.is_none() && targets.first().is_some_and(|it| it.kind == Kind::Instructions);
        match targets.as_mut_slice() {
            [] if for_model => return Err(Error::NothingToGuard(path_name(top))),
            [only] => only.is_named = path.is_some() && (top.is_file() || only.folder == top),
            several if for_model && !has_default => {
                return Err(Error::SeveralContracts(several.len()));
            }
            _ => {}
        }
        let Some(out) = options.out.as_ref().map(|out| self.absolute(out)) else {
            return Ok(targets);
        };
        let is_yaml = out.extension().is_some_and(|end| end == "yml" || end == "yaml");
        let names_file = out.is_file() || (is_yaml && !out.is_dir());
        if names_file && targets.len() > 1 {
            return Err(Error::SeveralContracts(targets.len()));
        }
        for target in &mut targets {
            let name = Path::new(target.contract.file_name().unwrap_or_default());
            let below = target.contract.strip_prefix(top).unwrap_or(name);
            target.contract = if names_file || below == "" { out.clone() } else { out.join(below) };
        }
        Ok(targets)
    }

    fn targets_at(&self, path: &Path) -> Result<Vec<Target>, Error> {
        let metadata =
            path.metadata().map_err(|cause| ReadError::Io { path: self.nearby(path), cause })?;
        if metadata.is_dir() {
            return self.targets_in(path);
        }
        let (name, folder) = (path.file_name().unwrap_or_default(), path.parent().unwrap_or(path));
        Ok(vec![match name {
            _ if name.eq_ignore_ascii_case(SKILL_FILE) => Target::skill(path.to_owned()),
            _ if name == FILE_NAME || name == PROSE_FILE => Target::skill(folder.join(SKILL_FILE)),
            _ if name == PROJECT_FILE_NAME => {
                Target::instructions(folder, instructions::files(folder))
            }
            _ => Target::instructions(&self.root_of(path), vec![path.to_owned()]),
        }])
    }

    /// The instruction files at the top of `folder`, and the skills in it. A skill that is only linked
    /// from there is not the project's own.
    fn targets_in(&self, folder: &Path) -> Result<Vec<Target>, Error> {
        if self.machine.home.as_ref().is_some_and(|home| is_same(home, folder)) {
            return Err(Error::HomeIsNoProject);
        }
        let is_project = folder == self.machine.project_root();
        let skills = walk(folder, &WalkOptions { confine: is_project }).skills;
        // An `AGENTS.md` that a skill ships is not that of any project.
        let is_only_skill =
            !is_project && skills.iter().any(|entry| entry.parent() == Some(folder));
        let own = Target::instructions(folder, instructions::files(folder));
        let has_own = !is_only_skill && (!own.files.is_empty() || own.contract.is_file());
        Ok(has_own
            .then_some(own)
            .into_iter()
            .chain(skills.into_iter().map(Target::skill))
            .collect())
    }

    /// The root of the project that `file` gives instructions for.
    fn root_of(&self, file: &Path) -> PathBuf {
        let there = self.machine.in_folder(file.parent().unwrap_or(file));
        let (own, its) = (self.machine.project_root(), there.project_root());
        if its != there.cwd || there.repository() == Some(its) {
            return its.to_owned();
        }
        // No repository holds it, so its name tells where it belongs, if it has a usual one.
        let usual = instructions::names().find(|name| file.ends_with(name));
        let above =
            usual.and_then(|name| file.ancestors().nth(Path::new(name).components().count()));
        above.unwrap_or(own).to_owned()
    }

    /// Each skill that some client loads here, once.
    fn installed_skills(&self) -> Result<Vec<Target>, Error> {
        let (user_dir, mut seen) = (self.user_dir()?, HashSet::new());
        let all = Harness::ALL.iter().flat_map(|client| self.inventory(*client, None).skills);
        let skills = all.filter(|skill| !skill.command && skill.loading.loads());
        let targets = skills.map(|skill| Target {
            kind: Kind::InstalledSkill,
            contract: installed_guard_path(&user_dir, skill.folder()),
            ..Target::skill(skill.real)
        });
        Ok(targets.filter(|target| seen.insert(target.contract.clone())).collect())
    }

    /// `path` from the working directory, if it lies in the project.
    pub(super) fn nearby(&self, path: &Path) -> PathBuf {
        match path.starts_with(self.machine.project_root()) {
            true => files::relative(path, &self.machine.cwd),
            false => path.to_owned(),
        }
    }
}
