//! Brings the manifest in line with the disk, where files may have been moved, replaced, or copied
//! from another machine since it was saved.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use skillspec_parser::SKILL_FILE;
use skillspec_parser::files::sha256;

use super::beside::{RestoreFile, recorded_file};
use super::block::Block;
use super::{ChangeError, DESCRIPTION, Edit, Manifest, Record, content};
use crate::clients::CODEX_SIDECAR;
use crate::disk::resolve;
use crate::loading::MANUAL;
use crate::{Harness, Machine, Scope, View};

/// How many levels below a folder of skills or plugins restore files are looked for.
const MAX_DEPTH: usize = 12;
/// The keys that a compile sets in a skill's files.
const SKILL_KEYS: [&str; 4] = [DESCRIPTION, "when_to_use", MANUAL, "policy"];

/// The files below some folders that a compile can have changed, with links resolved.
#[derive(Default)]
pub(super) struct Search {
    /// Those that have a restore file.
    pub(super) recorded: BTreeSet<PathBuf>,
    /// The entry files of skills and commands.
    entries: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
}

impl Search {
    /// `folder` has its links resolved. Links inside a skill are not followed.
    pub(super) fn walk(&mut self, folder: PathBuf, depth: usize, in_skill: bool) {
        if depth > MAX_DEPTH || !self.seen.insert(folder.clone()) {
            return;
        }
        let children: Vec<_> = fs::read_dir(&folder).into_iter().flatten().flatten().collect();
        let in_skill = in_skill || children.iter().any(|child| child.file_name() == SKILL_FILE);
        for child in children {
            let (Ok(kind), mut path) = (child.file_type(), child.path()) else { continue };
            let is_entry = path.ends_with(SKILL_FILE) || !in_skill && is_markdown(&path);
            let is_followed = kind.is_symlink() && (is_entry || !in_skill);
            if is_followed {
                path = resolve(&path);
            }
            if kind.is_dir() || is_followed && path.is_dir() {
                if !path.ends_with(".git") && !path.ends_with("node_modules") {
                    self.walk(path, depth + 1, in_skill);
                }
            } else if is_entry {
                self.recorded.extend(is_followed.then(|| path.clone()));
                self.entries.push(path);
            } else {
                self.recorded.extend(recorded_file(&path).filter(|file| is_skill_file(file)));
            }
        }
    }
}

impl Manifest {
    /// Checks the records of the known files and of the clients' settings against their restore
    /// files. Returns what could not be read.
    pub(crate) fn recover_known(&mut self, machine: &Machine) -> Vec<ChangeError> {
        self.follow_moved_project(machine);
        let known: Vec<PathBuf> = self.files.keys().cloned().collect();
        let mut errors: Vec<_> = known.iter().filter_map(|f| self.recover(f, None).err()).collect();
        for harness in Harness::ALL {
            let own = harness.config_dir(machine);
            for file in harness.settings_files(machine) {
                let is_users = own.as_ref().is_some_and(|folder| file.starts_with(folder));
                let (file, project) =
                    (resolve(&file), harness.project(machine).filter(|_| !is_users));
                if !self.files.contains_key(&file) {
                    errors.extend(self.recover(&file, project).err());
                }
            }
        }
        errors
    }

    /// Searches the clients' folders of skills for changed files that the manifest does not know.
    /// Returns what could not be read.
    pub(crate) fn recover_unknown(&mut self, machine: &Machine) -> Vec<ChangeError> {
        let (view, mut folders) = (View::new(machine), BTreeSet::new());
        for harness in Harness::ALL {
            let roots = [harness.client().roots(&view), harness.client().command_roots(&view)];
            folders.extend(
                roots.into_iter().flatten().map(|r| {
                    (harness.project(machine).filter(|_| r.scope == Scope::Project), r.path)
                }),
            );
            // A plugin that is turned off, or registered under another home's path, is in no root.
            folders.extend(harness.config_dir(machine).map(|f| (None, f.join("plugins/cache"))));
        }
        let (mut search, mut errors, mut entries) = (Search::default(), Vec::new(), Vec::new());
        for (project, folder) in folders {
            search.walk(resolve(&folder), 0, false);
            for file in std::mem::take(&mut search.recorded) {
                if !self.files.contains_key(&file) {
                    errors.extend(self.recover(&file, project).err());
                }
            }
            entries.extend(search.entries.drain(..).map(|file| (file, project)));
        }
        self.follow_renamed_files(entries);
        errors
    }

    /// Settles the records of one file. If they are new to the manifest, they belong to `project`.
    pub(super) fn recover(
        &mut self,
        file: &Path,
        project: Option<&Path>,
    ) -> Result<(), ChangeError> {
        let known = self.files.get(file).map_or(&[][..], Vec::as_slice);
        let Some(last) = known.last() else {
            return RestoreFile::read(file)?.map_or(Ok(()), |copy| self.adopt(file, copy, project));
        };
        if !last.beside || self.pending {
            return Ok(());
        }
        match RestoreFile::read(file) {
            Ok(Some(copy)) if copy.records != [last.portable()] => {
                let project = last.edits().find_map(|(owner, _)| owner.project.clone());
                // If the copy is refused, the manifest's own record still serves.
                let _ = self.adopt(file, copy, project.as_deref());
            }
            Ok(None) if is_replaced(file, last) => {
                self.replaced.extend(self.files.remove_entry(file));
            }
            _ => {}
        }
        Ok(())
    }

    fn adopt(
        &mut self,
        file: &Path,
        copy: RestoreFile,
        project: Option<&Path>,
    ) -> Result<(), ChangeError> {
        let records: Vec<Record> = copy.records.iter().map(|one| one.owned_by(project)).collect();
        if is_skill_file(file) && !is_genuine(file, &records)? {
            let message = "it describes changes that `library compile` does not make".to_owned();
            return Err(ChangeError::Manifest { path: super::restore_file(file), message });
        }
        self.folders.extend(file.ancestors().skip(1).take(copy.folders).map(Path::to_owned));
        self.files.insert(file.to_owned(), records);
        Ok(())
    }

    /// Whether the only record of `file` is here, and its project is no longer where it was. Such a
    /// record is kept until a command is run in the project's new place.
    #[doc(hidden)]
    pub fn awaits_project(&self, file: &Path) -> bool {
        self.lost_project(file).is_some()
    }

    fn lost_project(&self, file: &Path) -> Option<&Path> {
        let record = self.files.get(file)?.last().filter(|record| !record.beside)?;
        let project = record.edits().find_map(|(owner, _)| owner.project.as_deref())?;
        (file.starts_with(project) && !project.exists()).then_some(project)
    }

    /// Moves the records of a lost project to this one, if a file here is exactly as one of them
    /// wrote it.
    fn follow_moved_project(&mut self, machine: &Machine) {
        let Some(here) = machine.project() else { return };
        let moved = |path: &Path, old: &Path| Some(here.join(path.strip_prefix(old).ok()?));
        let old = self.files.iter().find_map(|(file, records)| {
            let old = self.lost_project(file)?;
            let bytes = content(&moved(file, old)?).ok()??;
            records.iter().any(|record| record.wrote(&bytes)).then(|| old.to_owned())
        });
        let Some(old) = old else { return };
        let lost: Vec<_> = self.files.extract_if(.., |file, _| file.starts_with(&old)).collect();
        for (file, records) in lost {
            let records = records.iter().map(|one| one.owned_by(Some(here))).collect();
            self.files.entry(moved(&file, &old).unwrap_or(file)).or_insert(records);
        }
        let folders: Vec<_> = self.folders.iter().filter_map(|f| moved(f, &old)).collect();
        self.folders.extend(folders);
    }

    /// Finds the entry files that were renamed without a restore file: by their hash or else, if it
    /// was written only once, by their shortened description.
    fn follow_renamed_files(&mut self, entries: Vec<(PathBuf, Option<&Path>)>) {
        let mut lost = HashMap::<&str, Vec<&Record>>::new();
        for (file, records) in self.files.iter().filter(|(f, _)| is_markdown(f) && !f.exists()) {
            let Some(record) = records.last().filter(|_| !self.awaits_project(file)) else {
                continue;
            };
            for mark in record.descriptions().last().into_iter().chain([record.after.as_str()]) {
                lost.entry(mark).or_default().push(record);
            }
        }
        if lost.is_empty() {
            return;
        }
        let find = |(file, project): (PathBuf, Option<&Path>)| {
            let bytes = content(&file).ok()??;
            let record = lost.get(&*sha256(&bytes)).or_else(|| {
                lost.get(Block::locate(&file, bytes, DESCRIPTION)?.text())
                    .filter(|all| all.len() == 1)
            })?;
            Some((file, vec![record[0].owned_by(project)]))
        };
        let unknown = entries.into_iter().filter(|(file, _)| !self.files.contains_key(file));
        let found: Vec<_> = unknown.filter_map(find).collect();
        self.files.extend(found);
    }
}

/// Whether a skill's file, whose restore file is gone, came with a new version of the skill. It did
/// not if it is an entry file that still has text which only a compile writes.
fn is_replaced(file: &Path, record: &Record) -> bool {
    let edits_skill = record.edits().any(|(_, edit)| matches!(edit, Edit::Block { .. }));
    let Some(bytes) = edits_skill.then(|| content(file).ok()?).flatten() else { return false };
    !(is_markdown(file) && (record.wrote(&bytes) || record.keeps_description(file, &bytes)))
}

/// Whether undoing `records` changes nothing but the keys that a compile sets. A restore file can
/// come with anyone's skill, and must not be a way to put unreviewed text in it.
fn is_genuine(file: &Path, records: &[Record]) -> Result<bool, ChangeError> {
    let is_ours = |(_, edit): (_, &Edit)| match edit {
        Edit::Block { key, .. } => SKILL_KEYS.contains(&key.as_str()),
        Edit::Create { .. } => true,
        Edit::Entries { .. } | Edit::Items { .. } => false,
    };
    if !records.iter().flat_map(Record::edits).all(is_ours) {
        return Ok(false);
    }
    let mut alone = Manifest::default();
    alone.files.insert(file.to_owned(), records.to_vec());
    let current = content(file)?;
    let undone = alone.undo(file, current.as_deref())?;
    let agrees = |record: &Record| {
        let [again, now] = [&undone, &current].map(|bytes| record.redo(file, bytes.as_deref()));
        again.is_some() && again == now
    };
    Ok(undone == current || records.iter().any(agrees))
}

fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "md")
}

/// Whether `file` is one that a compile may change in a skill.
fn is_skill_file(file: &Path) -> bool {
    is_markdown(file) || file.ends_with(CODEX_SIDECAR)
}
