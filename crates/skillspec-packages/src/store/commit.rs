//! Changes skills and the lock together, so that a kill at any moment loses nothing.
//!
//! 1. Each new folder is written to a stage inside its folder of skills.
//! 2. The new lock and record are put in a folder `pending`, with one rename. From then on the change
//!    counts as made, and the next writer finishes it if this one cannot.
//! 3. Each staged folder takes the place of the old one, with one rename where the system has one.
//! 4. The lock and the record are replaced, and the stages are removed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use skillspec_harness::Scope;
use skillspec_harness::loader::{self, Digests, Folder};
use skillspec_parser::files::{self, STAGING_PREFIX};

use super::{RECORD, Store};
use crate::{Error, lock};

const PENDING: &str = "pending-packages";
const IGNORE: &str = ".gitignore";

/// The parts of a stage, each with an entry for a skill: its new folder; the hash of that, by which it
/// is told from the old folder after an exchange; a mark that it is to be removed; and its old folder.
const NEW: &str = "new";
const HASHES: &str = "hashes";
const REMOVED: &str = "removed";
const OLD: &str = "old";

impl Store {
    /// Whether a change was cut short, and has not been finished yet.
    pub fn is_interrupted(&self) -> bool {
        self.state.join(PENDING).exists()
    }

    pub(super) fn begin(&mut self) -> Result<(), Error> {
        let stages = self.writable_roots().map(|(_, root)| stage_in(root));
        let parts = stages.flat_map(|stage| [NEW, REMOVED, OLD].map(|part| stage.join(part)));
        for path in parts.chain([self.state.clone(), self.state.join(PENDING)]) {
            self.require_inside(&files::real_path(&path), &path)?;
        }
        fs::create_dir_all(&self.dir).map_err(Error::writing(&self.dir))?;
        self.writer = Some(wait_for_writers(&self.dir).map_err(Error::writing(&self.dir))?);
        if self.is_interrupted() { self.finish(true) } else { self.clear_stages() }
    }

    /// A cloned project could otherwise use a link to have the user's own files moved or replaced.
    fn require_inside(&self, real: &Path, shown: &Path) -> Result<(), Error> {
        match self.scope == Scope::Project && !real.starts_with(&self.dir) {
            true => Err(Error::OutsideProject(shown.to_owned())),
            false => Ok(()),
        }
    }

    /// Has `write` make the folder that is to take the place of `folder`.
    pub fn stage(
        &mut self,
        folder: &Path,
        write: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(new) = self.staged(folder, NEW)? else { return Ok(()) };
        write(&new)?;
        if folder.symlink_metadata().is_ok() {
            let file = self.staged(folder, HASHES)?.unwrap_or_default();
            files::write_atomic(&file, hash(&new).as_bytes()).map_err(Error::writing(&file))?;
        }
        Ok(())
    }

    /// Has `folder` removed, or has `backup` put in its place.
    pub fn stage_removal(&mut self, folder: &Path, backup: Option<&Path>) -> Result<(), Error> {
        if let Some(backup) = backup {
            return self.stage(folder, |new| {
                loader::copy_exactly(backup, new).map_err(Error::writing(new))
            });
        }
        let mark = self.staged(folder, REMOVED)?;
        mark.map_or(Ok(()), |mark| fs::write(&mark, "").map_err(Error::writing(&mark)))
    }

    /// The path for `folder` in one part of its stage. `None` in a dry run.
    fn staged(&mut self, folder: &Path, part: &str) -> Result<Option<PathBuf>, Error> {
        let root = folder.parent().unwrap_or(folder);
        self.require_inside(root, &self.dir.join(self.relative(root)))?;
        if self.writer.is_none() {
            return Ok(None);
        }
        let missing = root.ancestors().take_while(|above| !above.exists());
        let missing: Vec<_> = missing.map(|above| self.relative(above)).collect();
        self.record.undo.made.extend(missing);
        let parent = stage_in(root).join(part);
        fs::create_dir_all(&parent).map_err(Error::writing(&parent))?;
        Ok(Some(parent.join(folder.file_name().unwrap_or_default())))
    }

    /// Makes the staged changes, and saves the lock and the record if they have changed.
    pub fn commit(&mut self) -> Result<(), Error> {
        let is_staged = self.roots.values().any(|root| stage_in(root).exists());
        if self.writer.is_none()
            || !is_staged && [&self.lock, &self.record] == self.saved.each_ref()
        {
            return Ok(());
        }
        let made = self.record.undo.made.clone();
        if self.record.skills.is_empty() {
            self.record.undo = Default::default();
        }
        self.write_pending().map_err(Error::writing(&self.state))?;
        self.finish(false)?;
        self.saved = [self.lock.clone(), self.record.clone()];
        // Each of these goes only if it is empty.
        for folder in made.iter().rev().map(|folder| files::normalize(&self.dir.join(folder))) {
            if self.roots.values().any(|root| root.starts_with(&folder)) {
                let _ = fs::remove_dir(folder);
            }
        }
        if fs::read_dir(&self.state)
            .is_ok_and(|mut all| all.all(|it| it.is_ok_and(|it| it.file_name() == IGNORE)))
        {
            let _ = fs::remove_dir_all(&self.state);
        }
        Ok(())
    }

    fn write_pending(&self) -> io::Result<()> {
        let unfinished = self.unfinished();
        fs::create_dir_all(&unfinished)?;
        // Every file is first written in `unfinished`, so that a kill leaves nothing anywhere else.
        if self.scope == Scope::Project && self.state.join(IGNORE).symlink_metadata().is_err() {
            files::hide_from_git(&unfinished);
            fs::rename(unfinished.join(IGNORE), self.state.join(IGNORE))?;
        }
        for (name, now, saved) in
            [(lock::FILE, &self.lock, &self.saved[0]), (RECORD, &self.record, &self.saved[1])]
        {
            if now != saved {
                files::write_atomic(&unfinished.join(name), now.to_text().as_bytes())?;
            }
        }
        fs::rename(unfinished, self.state.join(PENDING))
    }

    /// Where the folder `pending` is put together.
    fn unfinished(&self) -> PathBuf {
        self.state.join(format!("{STAGING_PREFIX}{PENDING}"))
    }

    /// `after_kill` also backs up each folder that is replaced, as it may have been edited since.
    fn finish(&self, after_kill: bool) -> Result<(), Error> {
        for (_, root) in self.writable_roots() {
            let stage = stage_in(root);
            let names = |part| {
                fs::read_dir(stage.join(part))
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.file_name())
            };
            let (new, removed): (Vec<_>, Vec<_>) = (names(NEW).collect(), names(REMOVED).collect());
            for (name, is_new) in
                new.iter().map(|it| (it, true)).chain(removed.iter().map(|it| (it, false)))
            {
                let (folder, [new, hashes, old]) =
                    (root.join(name), [NEW, HASHES, OLD].map(|it| stage.join(it).join(name)));
                let exists = folder.symlink_metadata().is_ok();
                if after_kill
                    && is_new
                    && fs::read_to_string(hashes).is_ok_and(|staged| staged != hash(&new))
                {
                    // The exchange was made, so this is the old folder.
                    continue;
                }
                if after_kill && exists {
                    self.back_up(&folder)?;
                }
                replace(&folder, exists, is_new.then_some(&new), &old)
                    .map_err(Error::writing(&folder))?;
            }
        }
        let pending = self.state.join(PENDING);
        for file in [self.lock_file(), self.state.join(RECORD)] {
            let saved = match fs::read(pending.join(file.file_name().unwrap_or_default())) {
                Ok(text) if text.is_empty() && !file.exists() => Ok(()),
                Ok(text) if text.is_empty() => fs::remove_file(&file),
                Ok(_) => fs::rename(pending.join(file.file_name().unwrap_or_default()), &file),
                Err(_) => Ok(()),
            };
            saved.map_err(Error::writing(&file))?;
        }
        // The stages outlast `pending`, as a half-removed one must not be taken for work to finish.
        fs::remove_dir_all(&pending).map_err(Error::writing(&pending))?;
        self.clear_stages()
    }

    /// Drops what was staged and not committed.
    pub fn clear_stages(&self) -> Result<(), Error> {
        let stages =
            self.writable_roots().map(|(_, root)| stage_in(root)).chain([self.unfinished()]);
        for stage in
            stages.filter(|stage| self.writer.is_some() && stage.symlink_metadata().is_ok())
        {
            fs::remove_dir_all(&stage).map_err(Error::writing(&stage))?;
        }
        Ok(())
    }

    fn writable_roots(&self) -> impl Iterator<Item = (skillspec_harness::Harness, &Path)> {
        self.roots().into_iter().filter(|(_, root)| self.require_inside(root, root).is_ok())
    }
}

fn stage_in(root: &Path) -> PathBuf {
    root.join(format!("{STAGING_PREFIX}packages"))
}

fn hash(folder: &Path) -> String {
    let files = Folder::of_installed(folder, &Digests::default());
    files.map(|files| Digests::of(&files).hash()).unwrap_or_default()
}

/// Puts `new`, or nothing, in the place of `folder`, which may go to `old`.
fn replace(folder: &Path, exists: bool, new: Option<&PathBuf>, old: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    if let Some(new) = new.filter(|_| exists) {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        // Some file systems cannot exchange, and take the two renames below.
        if renameat_with(CWD, new, CWD, folder, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    if exists {
        let _ = fs::remove_dir_all(old);
        fs::create_dir_all(old.parent().unwrap_or(old))?;
        fs::rename(folder, old)?;
    }
    new.map_or(Ok(()), |new| fs::rename(new, folder))
}

/// Locks the folder itself, which leaves no file behind. Windows cannot, and gets a temporary file.
fn wait_for_writers(dir: &Path) -> io::Result<File> {
    let file = match cfg!(unix) {
        true => File::open(dir)?,
        false => {
            let id = files::sha256(dir.as_os_str().as_encoded_bytes());
            File::create(std::env::temp_dir().join(format!("skillspec-{id:.16}.lock")))?
        }
    };
    file.lock().map(|()| file)
}
