//! Reading and publishing snapshots.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use super::Snapshot;
use super::catalogue::Catalogue;
use super::postings::{Postings, Segment};
use super::watch::{POSTINGS_SUFFIX, Stamp};
use crate::error::Stored;
use crate::places::{all_but_newest, make_folder};
use crate::{Error, Root};

const LOCK: &str = "lock";
const STAGED: &str = "next.sqlite";
/// A second record of the roots, from which a damaged or older catalogue is rebuilt.
const ROOTS: &str = "roots.json";
const MAX_CACHED: usize = 24;

#[derive(Serialize, Deserialize)]
struct RootsFile {
    version: u32,
    roots: Vec<Root>,
}

/// What to do if another process is saving the same index.
#[derive(Clone, Copy)]
pub(crate) enum WhenLocked {
    /// Leave the saving to that process.
    Skip,
    /// Wait for it to finish, then save.
    Wait,
}

fn with_suffix(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

impl Snapshot {
    /// `None` if there is no catalogue of this version in `file`, or it or a segment is damaged.
    pub(crate) fn load(file: &Path) -> Option<Self> {
        // A writer may delete the old segments just after the catalogue was opened, so a failure is
        // tried once more.
        Self::load_once(file).or_else(|| Self::load_once(file))
    }

    fn load_once(file: &Path) -> Option<Self> {
        let folder = with_suffix(file, POSTINGS_SUFFIX);
        if !file.is_file() {
            return None;
        }
        let (catalogue, header, live) = Catalogue::open(file).ok()?;
        let parts = header.parts.iter().map(|part| Segment::open(&folder, part));
        let postings = Postings::new(parts.collect::<Result<_, _>>().ok()?, live).ok()?;
        Some(Self { header, catalogue, postings })
    }

    /// Publishes a snapshot that `update` made. Segments go first and the catalogue last, so a
    /// reader sees the old index or the new one.
    pub(crate) fn save(&mut self, file: &Path, when_locked: WhenLocked) -> Result<(), Error> {
        let folder = with_suffix(file, POSTINGS_SUFFIX);
        make_folder(&folder).map_err(Error::writing(file))?;
        let lock = File::create(folder.join(LOCK)).map_err(Error::writing(file))?;
        // Some file systems have no locks. That error is ignored, because the rename is atomic
        // anyway.
        match when_locked {
            WhenLocked::Skip if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) => {
                return Ok(());
            }
            WhenLocked::Skip => {}
            WhenLocked::Wait => drop(lock.lock()),
        }
        for part in &mut self.postings.parts {
            let path = folder.join(&part.file.name);
            if part.file.stamp == Stamp::default() || part.file.stamp != Stamp::of(&path) {
                files::write_derived(&path, &part.bytes).map_err(Error::writing(&path))?;
                part.file.stamp = Stamp::of(&path);
            }
        }
        self.header.parts = self.postings.parts.iter().map(|part| part.file.clone()).collect();
        let roots = RootsFile { version: 1, roots: self.header.roots.clone() };
        let roots = serde_json::to_vec(&roots).stored()?;
        files::write_derived(&folder.join(ROOTS), &roots).map_err(Error::writing(file))?;

        let staged = folder.join(STAGED);
        let _ = fs::remove_file(&staged);
        self.catalogue.write(&staged, &self.header, &self.postings.live)?;
        fs::rename(&staged, file).map_err(Error::writing(file))?;
        self.sweep(&folder);
        Ok(())
    }

    /// Removes the segments of earlier snapshots, and what a killed writer left.
    fn sweep(&self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let ours = name.ends_with(".segment") || name.starts_with(files::STAGING_PREFIX);
            if ours && !self.header.parts.iter().any(|part| part.name == name) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// The roots of an index that cannot be loaded, from its catalogue or else from the copy beside its
/// segments.
pub(crate) fn recorded_roots(file: &Path) -> Option<Vec<Root>> {
    if let Some((_, header, _)) = file.is_file().then(|| Catalogue::open(file).ok()).flatten() {
        return Some(header.roots);
    }
    let bytes = files::read(&with_suffix(file, POSTINGS_SUFFIX).join(ROOTS), 16 << 20).ok()?;
    serde_json::from_slice::<RootsFile>(&bytes).ok().map(|file| file.roots)
}

/// Renames a file that is about to be replaced but is not an index, and returns a warning that says
/// so.
pub(crate) fn set_aside(file: &Path) -> Result<Option<String>, Error> {
    let Some(found) = fs::metadata(file).ok().filter(|_| recorded_roots(file).is_none()) else {
        return Ok(None);
    };
    if !found.is_file() {
        return Err(Error::NotAnIndex { path: file.to_owned() });
    }
    let names = (1..).map(|n| with_suffix(file, &format!(".{n}.bak")));
    let Some(kept) = names.take(1000).find(|name| !name.exists()).filter(|_| found.len() > 0)
    else {
        return Ok(None);
    };
    fs::rename(file, &kept).map_err(Error::writing(&kept))?;
    Ok(Some(format!("{} was not an index; it is now {}", file.display(), kept.display())))
}

pub(crate) fn remove(file: &Path) {
    let _ = fs::remove_file(file);
    let _ = fs::remove_dir_all(with_suffix(file, POSTINGS_SUFFIX));
}

/// Keeps only the most recently written of the cached indexes in the folder of `file`.
pub(crate) fn prune_beside(file: &Path) {
    all_but_newest(MAX_CACHED, file.parent().unwrap_or(file), "sqlite")
        .for_each(|old| remove(&old));
}
