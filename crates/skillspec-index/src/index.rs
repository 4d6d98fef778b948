//! An index that repairs and refreshes itself.

use std::path::{Path, PathBuf};

use skillspec_harness::Machine;

use crate::store::{self, Changes, Check, Snapshot, WhenLocked};
use crate::{Answer, Entry, Error, Places, Root, rank};

/// The catalogue's file name, when the user gives a folder.
const DEFAULT_FILE: &str = "skill-index.sqlite";

/// Where an index is kept, and what it covers.
#[derive(Debug, Clone)]
pub struct Location {
    /// Where the catalogue may be kept. The first that can be written is used.
    files: Vec<PathBuf>,
    /// `None` stands for the roots that the index was built from.
    roots: Option<Vec<Root>>,
    /// Whether it is one of the cached indexes in a state folder, the oldest of which are removed.
    cached: bool,
}

impl Location {
    /// The index in the file `path`, or in the folder `path`.
    pub fn at(path: &Path, roots: Option<Vec<Root>>) -> Self {
        let file = if path.is_dir() { path.join(DEFAULT_FILE) } else { path.to_owned() };
        Self { files: vec![file], roots, cached: false }
    }

    /// A cached index in the state folders. An index replaces any earlier one with the same `key`.
    pub fn cached(places: &Places, key: &impl std::hash::Hash, roots: Vec<Root>) -> Self {
        let files = places.each(format!("index/{:016x}.sqlite", store::hash(key)));
        Self { files, roots: Some(roots), cached: true }
    }

    /// The index that `index --roots` leaves for this project when it is given no file.
    pub fn pinned(places: &Places, roots: Option<Vec<Root>>) -> Self {
        let files =
            places.each(format!("index/pinned/{:016x}.sqlite", store::hash(&places.project)));
        Self { files, roots, cached: false }
    }

    /// Whether there is a file at this location, valid or not.
    pub fn exists(&self) -> bool {
        self.files.iter().any(|file| file.exists())
    }

    /// Deletes the index, ignoring any error.
    pub fn remove(&self) {
        self.files.iter().for_each(|file| store::remove(file));
    }

    fn roots(&self, stored: Option<&Snapshot>) -> Result<Vec<Root>, Error> {
        let recorded = || stored.map(|snapshot| snapshot.roots().to_vec());
        let salvaged = || self.files.iter().find_map(|file| store::recorded_roots(file));
        self.roots.clone().or_else(recorded).or_else(salvaged).ok_or_else(|| {
            let path = self.files[0].clone();
            if self.exists() { Error::NotAnIndex { path } } else { Error::NoIndex { path } }
        })
    }
}

/// A searchable catalogue of the skills below some roots.
pub struct Index {
    location: Location,
    machine: Machine,
    snapshot: Snapshot,
    /// Where it was read from or saved; `None` if nowhere could be written.
    file: Option<PathBuf>,
}

impl Index {
    /// Opens the index, building or refreshing it if need be. It never waits for another
    /// process, and works in memory if it cannot save.
    ///
    /// The check for changes costs about the same for any library. It sees every skill that was
    /// added or removed, and looks for edits in a thousand files. `turn` picks which thousand, so
    /// pass a value that varies, such as the time.
    pub fn open(location: Location, machine: &Machine, turn: u64) -> Result<Self, Error> {
        Self::checked(location, machine, Check::Quick { turn })
    }

    /// Like [`Index::open`], but checks every file for edits.
    pub fn open_exact(location: Location, machine: &Machine) -> Result<Self, Error> {
        Self::checked(location, machine, Check::Everything)
    }

    fn checked(location: Location, machine: &Machine, check: Check) -> Result<Self, Error> {
        let mut stale = None;
        for file in &location.files {
            let Some(snapshot) = Snapshot::load(file) else { continue };
            let same_roots = location.roots.as_ref().is_none_or(|roots| roots == snapshot.roots());
            if same_roots && snapshot.is_current(machine, check) {
                let file = Some(file.clone());
                return Ok(Self { location, machine: machine.clone(), snapshot, file });
            }
            stale = Some(snapshot);
        }
        Self::renewed(&location, machine, stale.as_ref(), true)
    }

    fn renewed(
        location: &Location,
        machine: &Machine,
        old: Option<&Snapshot>,
        reuse: bool,
    ) -> Result<Self, Error> {
        let roots = location.roots(old)?;
        let (mut snapshot, _) = store::update(roots, machine, old.filter(|_| reuse))?;
        let file = save(&mut snapshot, location, WhenLocked::Skip).ok();
        Ok(Self { location: location.clone(), machine: machine.clone(), snapshot, file })
    }

    /// Brings the index up to date and saves it. With `afresh`, nothing of the old one is reused.
    pub fn build(
        location: Location,
        machine: &Machine,
        afresh: bool,
    ) -> Result<(Self, Changes), Error> {
        let old = location.files.iter().find_map(|file| Snapshot::load(file));
        let roots = location.roots(old.as_ref())?;
        let (mut snapshot, mut changes) =
            store::update(roots, machine, old.as_ref().filter(|_| !afresh))?;
        if old.is_none() {
            changes.warnings.extend(store::set_aside(&location.files[0])?);
        }
        let file = Some(save(&mut snapshot, &location, WhenLocked::Wait)?);
        Ok((Self { location, machine: machine.clone(), snapshot, file }, changes))
    }

    /// Updates the index if any skill has changed. A long-running process calls this before each
    /// use.
    pub fn refresh(&mut self) -> Result<(), Error> {
        if self.snapshot.is_current(&self.machine, Check::Everything) {
            return Ok(());
        }
        self.renew(true)
    }

    fn renew(&mut self, reuse: bool) -> Result<(), Error> {
        *self = Self::renewed(&self.location, &self.machine, Some(&self.snapshot), reuse)?;
        Ok(())
    }

    /// Reads from the index. Damage that opening it did not show is repaired by a rebuild.
    fn read<T>(&mut self, read: impl Fn(&Snapshot) -> Result<T, Error>) -> Result<T, Error> {
        read(&self.snapshot).or_else(|_| {
            self.renew(false)?;
            read(&self.snapshot)
        })
    }

    /// The file that the index was read from or saved to; `None` if it is only in memory.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The folders that the index covers.
    pub fn roots(&self) -> &[Root] {
        self.snapshot.roots()
    }

    /// Decides which skill `prompt` asks for. The answer lists the best `top` candidates, or more
    /// if more are offered.
    pub fn route(&mut self, prompt: &str, top: usize) -> Result<Answer, Error> {
        let answer = self.read(|snapshot| rank::route(snapshot, prompt, top))?;
        // The quick check may have skipped these skills, and an out-of-date one must not be
        // offered.
        if answer.offered().iter().all(|candidate| candidate.is_unchanged()) {
            return Ok(answer);
        }
        self.renew(true)?;
        self.read(|snapshot| rank::route(snapshot, prompt, top))
    }

    /// Every skill, in the order of the roots.
    pub fn entries(&mut self) -> Result<Vec<Entry>, Error> {
        self.read(|snapshot| {
            Ok(snapshot.catalogue.skills()?.into_iter().map(|r| r.entry).collect())
        })
    }

    /// The skills that `name` can mean: an id, a listed name, a bare name or a folder's name.
    pub fn find(&mut self, name: &str) -> Result<Vec<Entry>, Error> {
        self.read(|snapshot| {
            Ok(snapshot.catalogue.named(name)?.into_iter().map(|row| row.entry).collect())
        })
    }

    /// The skill whose entry file, or a copy of it, is at `path`.
    pub fn find_file(&mut self, path: &Path) -> Result<Option<Entry>, Error> {
        self.read(|snapshot| Ok(snapshot.catalogue.skill_of_file(path)?.map(|row| row.entry)))
    }
}

/// Saves to the first place that takes it, and reports the first failure if none does.
fn save(
    snapshot: &mut Snapshot,
    location: &Location,
    when_locked: WhenLocked,
) -> Result<PathBuf, Error> {
    let mut failure = None;
    for file in &location.files {
        match snapshot.save(file, when_locked) {
            Ok(()) => {
                if location.cached {
                    store::prune_beside(file);
                }
                return Ok(file.clone());
            }
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    Err(failure.unwrap_or_else(|| Error::Storage("an index needs a file".into())))
}
