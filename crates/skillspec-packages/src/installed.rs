//! One installed copy of a skill, and how it differs from the files that were pinned for it.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_contract::FILE_NAME;
use skillspec_contract::author::drift::{Drafter, Record};
use skillspec_harness::Machine;
use skillspec_harness::changes::Manifest;
use skillspec_harness::loader::{self, Action, Digests, FileChange, Folder};
use skillspec_parser::files::STAGING_PREFIX;
use skillspec_parser::{Skill, Source, git};

use crate::git::git_in;
use crate::lock::{Build, Pinned};
use crate::store::{Placement, Store};
use crate::{Error, merge};

/// The files of an installed skill.
#[derive(Debug)]
pub struct Installed {
    pub folder: PathBuf,
    /// Its files without the changes of `library compile`.
    pub files: Folder,
    /// The user's changes to the pinned files. A guard that was drafted for it is not among them.
    pub edits: Vec<FileChange>,
    /// Whether it has such a guard.
    pub has_drafted_guard: bool,
    /// The files that a compile made in it.
    compiled: Vec<PathBuf>,
}

impl Installed {
    /// Reads the copy in `folder`, and holds it against `pinned`. `None` if there is none.
    pub fn read(
        folder: &Path,
        pinned: &Digests,
        compiles: &Manifest,
    ) -> Result<Option<Self>, Error> {
        let mut files = match Folder::of_installed(folder, pinned) {
            Ok(files) => files,
            // A file or a dangling link is in the way as much as a folder is.
            Err(_) if !folder.is_dir() && folder.symlink_metadata().is_ok() => Folder::default(),
            Err(_) if !folder.exists() => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let (mut edits, mut compiled) = (pinned.changes_in(&files), Vec::new());
        if !edits.is_empty() && files.undo_compile(folder, compiles).is_ok() {
            compiled =
                edits.into_iter().map(|it| it.path).filter(|it| files.get(it).is_none()).collect();
            edits = pinned.changes_in(&files);
        }
        let is_guard =
            |edit: &FileChange| edit.action == Action::Create && edit.path == Path::new(FILE_NAME);
        let guard = edits.iter().position(is_guard).filter(|_| is_drafted_guard(&files));
        guard.map(|at| edits.remove(at));
        Ok(Some(Self {
            folder: folder.to_owned(),
            files,
            edits,
            has_drafted_guard: guard.is_some(),
            compiled,
        }))
    }

    /// Whether it holds anything that the source cannot give back.
    pub fn has_own_work(&self) -> bool {
        self.has_drafted_guard
            || self.edits.iter().any(|edit| edit.action != Action::Remove)
            || self.folder.join(".git").exists()
    }

    /// The files that still have the conflict markers of an update.
    pub fn unresolved(&self) -> Vec<PathBuf> {
        let edited = self.edits.iter().map(|edit| &edit.path);
        edited
            .filter(|path| self.files.get(path).is_some_and(merge::has_markers))
            .cloned()
            .collect()
    }

    /// Copies to the folder `new` what lies in this one and is no file of the skill, such as `.venv`.
    pub fn carry_over(&self, new: &Path) -> Result<(), Error> {
        self.carry_below(Path::new(""), new).map_err(Error::writing(new))
    }

    fn carry_below(&self, inside: &Path, new: &Path) -> std::io::Result<()> {
        for entry in fs::read_dir(self.folder.join(inside))? {
            let entry = entry?;
            let path = inside.join(entry.file_name());
            let is_temporary = entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX);
            if is_temporary || self.files.get(&path).is_some() || self.compiled.contains(&path) {
                continue;
            }
            let listed = self.files.files().map(|(file, _)| file);
            if listed
                .chain(self.compiled.iter().map(|it| &**it))
                .any(|file| file.starts_with(&path))
            {
                self.carry_below(&path, new)?;
            } else if new.join(&path).symlink_metadata().is_err() {
                loader::copy_exactly(&entry.path(), &new.join(&path))?;
            }
        }
        Ok(())
    }
}

fn is_drafted_guard(files: &Folder) -> bool {
    let bytes = files.get(FILE_NAME).and_then(|file| file.bytes(Skill::MAX_BYTES).ok());
    let record =
        bytes.and_then(|bytes| Record::in_text(Source::decode(bytes).text()).ok().flatten());
    record.is_some_and(|record| record.by == Drafter::Guard)
}

/// An installed copy, with the version that its edits were made to.
#[derive(Debug)]
pub struct Drift<'a> {
    pub installed: Installed,
    pub pinned: &'a Pinned,
    pub build: &'a Build,
    /// Whether that version is an earlier one than the lock's.
    pub is_outdated: bool,
}

impl Store {
    /// The copy of the skill `name` at `placement`, which is one of those of `pinned`.
    pub fn drift<'a>(
        &'a self,
        name: &str,
        (pinned, placement): (&'a Pinned, &Placement<'a>),
        compiles: &Manifest,
        machine: &Machine,
    ) -> Result<Option<Drift<'a>>, Error> {
        let Placement { folder, clients, build } = placement;
        let Some(installed) = Installed::read(folder, &build.files, compiles)? else {
            return Ok(None);
        };
        let recorded = self.record.skills.get(name).filter(|_| !installed.edits.is_empty());
        let older = recorded.and_then(|it| Some((it, it.build_for(clients[0])?)));
        // A copy that is committed changes with the lock, whatever was last installed here.
        let older =
            older.filter(|(_, old)| old.files != build.files && !is_tracked(folder, machine));
        Ok(match older {
            None => Some(Drift { installed, pinned, build, is_outdated: false }),
            Some((pinned, build)) => Installed::read(folder, &build.files, compiles)?
                .map(|installed| Drift { installed, pinned, build, is_outdated: true }),
        })
    }
}

/// Whether git tracks a file in `folder`.
pub fn is_tracked(folder: &Path, machine: &Machine) -> bool {
    let Some(above) = folder.parent().filter(|it| git::repository_of(it).is_some()) else {
        return false;
    };
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let listed = git_in(above, machine)
        .ok()
        .and_then(|git| git.run(&["--literal-pathspecs", "ls-files", "--", &name]).ok());
    listed.is_some_and(|files| files.is_ok_and(|files| !files.is_empty()))
}

/// Those of `paths`, which lead from `folder`, that git ignores there.
pub fn ignored(folder: &Path, paths: &[String], machine: &Machine) -> Vec<String> {
    let ask = |some: &[String]| {
        // With the slash, a pattern that is only for folders matches one that does not exist.
        let folders: Vec<_> = some.iter().map(|path| format!("{path}/")).collect();
        let options = ["-c", "core.quotePath=false", "check-ignore", "--"].into_iter();
        git_in(folder, machine)
            .ok()?
            .run(&options.chain(folders.iter().map(String::as_str)).collect::<Vec<_>>())
            .ok()?
            .ok()
    };
    let answers: String = paths.chunks(200).filter_map(ask).collect();
    answers.lines().map(|line| line.trim_end_matches('/').to_owned()).collect()
}
