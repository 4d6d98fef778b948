//! Applies an update in such a way that it can be undone even if the process is killed part-way.
//!
//! The manifest is saved first, as pending, with the old and the new record of each file, and the
//! records are copied beside their files. Each file is then replaced atomically, so it matches one
//! of the two. Last, the old records go.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use serde::Serialize;
use skillspec_harness::changes::{self, Manifest};
use skillspec_parser::files;

use super::{Action, FileUpdate, Lock, Snapshots, State, StateError, Update};

impl State {
    /// Makes the changes, and calls `written` after each file. If one fails, the others are
    /// taken back. The state should come from [`State::lock`], so that it cannot be out of date.
    pub fn commit(self, update: &Update, written: impl Fn() + Sync) -> Result<(), StateError> {
        let _lock = self.lock.is_none().then(|| Lock::beside(&self.manifest_file)).transpose()?;
        self.sweep();
        let mut done = self.manifest.clone();
        done.pending = false;
        done.files.clone_from(&update.records);
        done.folders.extend(missing_folders(&update.files));
        let mut outcome = Ok(());
        if !update.files.is_empty() {
            let pending = self.pending(&done);
            save(&self.manifest_file, &pending)?;
            let changing = update.files.par_iter().filter(|file| file.action <= Action::Edit);
            outcome = changing.try_for_each(|file| save_beside(&pending, &file.path));
        }
        if let Err(error) = outcome.and_then(|()| write_all(&update.files, &written)) {
            if update.files.iter().all(|file| put_back(file).is_ok()) {
                let mut old = self.manifest.clone();
                old.folders = done.folders;
                let changed: Vec<_> = update.files.iter().map(|file| file.path.clone()).collect();
                self.finish(old, &changed, &self.snapshots)?;
            }
            return Err(error);
        }
        self.finish(done, &update.settled, &update.snapshots)
    }

    fn pending(&self, done: &Manifest) -> Manifest {
        let mut pending = self.manifest.clone();
        pending.pending = true;
        pending.folders.clone_from(&done.folders);
        for (path, records) in &done.files {
            let known = pending.files.entry(path.clone()).or_default();
            known.retain(|record| !records.contains(record));
            known.extend(records.iter().cloned());
        }
        pending
    }

    /// Saves `manifest`, and its records of the `settled` files beside them.
    fn finish(
        &self,
        mut manifest: Manifest,
        settled: &[PathBuf],
        snapshots: &Snapshots,
    ) -> Result<(), StateError> {
        settled.par_iter().try_for_each(|file| save_beside(&manifest, file))?;
        let needed: HashSet<&Path> = manifest.files.keys().flat_map(|f| f.ancestors()).collect();
        // Folders are removed deepest first. One that is not empty holds someone else's files, and
        // stays.
        let unneeded = manifest.folders.iter().rev().filter(|f| !needed.contains(f.as_path()));
        unneeded.for_each(|folder| _ = fs::remove_dir(folder));
        manifest.folders.retain(|folder| needed.contains(folder.as_path()));
        if manifest.files.is_empty() {
            remove(&Snapshots::path(&self.manifest_file))?;
            return remove(&self.manifest_file);
        }
        self.save_snapshots(snapshots)?;
        save(&self.manifest_file, &manifest)
    }

    fn save_snapshots(&self, snapshots: &Snapshots) -> Result<(), StateError> {
        if *snapshots == self.snapshots {
            return Ok(());
        }
        save(&Snapshots::path(&self.manifest_file), snapshots)
    }

    /// Removes the half-written files that a killed process left.
    fn sweep(&self) {
        let interrupted = self.manifest.files.keys().filter(|_| self.manifest.pending);
        let folders: BTreeSet<&Path> =
            interrupted.chain([&self.manifest_file]).filter_map(|file| file.parent()).collect();
        for entry in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(files::STAGING_PREFIX) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn missing_folders(files: &[FileUpdate]) -> Vec<PathBuf> {
    let created = files.iter().filter(|file| file.before.is_none());
    let missing =
        created.flat_map(|file| file.path.ancestors().skip(1).take_while(|f| !f.exists()));
    missing.map(Path::to_owned).collect()
}

fn write_all(files: &[FileUpdate], written: &(impl Fn() + Sync)) -> Result<(), StateError> {
    files.chunk_by(|a, b| a.action == b.action).try_for_each(|alike| {
        alike.par_iter().try_for_each(|file| {
            if changes::content(&file.path)? != file.before {
                return Err(StateError::Raced(file.path.clone()));
            }
            replace(&file.path, file.before.is_some(), file.after.as_deref())?;
            written();
            Ok(())
        })
    })
}

fn put_back(file: &FileUpdate) -> Result<(), StateError> {
    if changes::content(&file.path)? != file.after {
        return Ok(());
    }
    replace(&file.path, true, file.before.as_deref())
}

/// Writes or removes a file. `flush` is for a file with the user's own content, which must survive
/// a power cut.
fn replace(path: &Path, flush: bool, content: Option<&[u8]>) -> Result<(), StateError> {
    let write = if flush { files::write_atomic } else { files::write_derived };
    content
        .map_or_else(|| remove(path), |bytes| write(path, bytes).map_err(StateError::writing(path)))
}

fn remove(path: &Path) -> Result<(), StateError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.map_err(StateError::writing(path)),
    }
}

fn save(path: &Path, value: &impl Serialize) -> Result<(), StateError> {
    let bytes = serde_json::to_vec(value).map_err(io::Error::from);
    replace_if_different(path, true, Some(&bytes.map_err(StateError::writing(path))?))
}

/// Writes or removes the restore file of `file`. It is not flushed, as the manifest was.
fn save_beside(manifest: &Manifest, file: &Path) -> Result<(), StateError> {
    let path = changes::restore_file(file);
    // A skill can come with a link under this name, which must not be written through.
    if path.is_symlink() {
        remove(&path)?;
    }
    replace_if_different(&path, false, manifest.restore_bytes(file).as_deref())
}

fn replace_if_different(
    path: &Path,
    flush: bool,
    content: Option<&[u8]>,
) -> Result<(), StateError> {
    if changes::content(path).is_ok_and(|now| now.as_deref() == content) {
        return Ok(());
    }
    replace(path, flush, content)
}

#[cfg(test)]
mod tests {
    use skillspec_harness::{Harness, Machine};

    use crate::{Context, Request, State, StateError, compile};

    #[test]
    fn a_file_that_changes_under_the_apply_is_kept_and_the_rest_is_taken_back() {
        let home = tempfile::tempdir().unwrap();
        let (skills, settings) = (home.path().join(".claude/skills"), ".claude/settings.json");
        let text = format!("---\ndescription: {}\n---\n", "Fires pots. ".repeat(20));
        for name in ["a", "b", "c"] {
            xtask::write(&skills.join(name).join("SKILL.md"), &text);
        }
        xtask::write(&home.path().join(settings), "{}");
        let (cwd, vars) = (home.path().to_owned(), Default::default());
        let state = State::lock(&Machine { home: Some(cwd.clone()), cwd, vars }).unwrap();
        let request = Request { budget: Some(25), ..Request::default() };
        let update =
            compile(&state, &[(Harness::Claude, request)].into(), &Context::default()).update;
        assert_eq!(update.files.len(), 2);
        xtask::write(&home.path().join(settings), "{\"theme\": 1}");
        assert!(matches!(state.commit(&update, || {}), Err(StateError::Raced(_))));
        assert_eq!(std::fs::read_to_string(home.path().join(settings)).unwrap(), "{\"theme\": 1}");
        assert_eq!([&skills, home.path()].map(|f| f.read_dir().unwrap().count()), [3, 1]);
    }
}
