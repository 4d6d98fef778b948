//! An index that repairs and refreshes itself.

use std::path::{Path, PathBuf};

use skillspec_harness::Machine;

use crate::store::{self, Changes, Check, Snapshot, WhenLocked};
use crate::{Answer, Entry, Error, Places, Root, rank};

/// The name of the catalogue in a folder that was named in its place.
const DEFAULT_FILE: &str = "skill-index.sqlite";

/// Where an index is kept, and what it covers.
#[derive(Debug, Clone)]
pub struct Location {
    /// The first that can be written is used.
    files: Vec<PathBuf>,
    /// `None` stands for the roots that the index was built from.
    roots: Option<Vec<Root>>,
    /// One of several in a state folder, which are removed when there are too many.
    cached: bool,
}

impl Location {
    /// The index in the file `path`, or in the folder `path`.
    pub fn at(path: &Path, roots: Option<Vec<Root>>) -> Self {
        let file = if path.is_dir() { path.join(DEFAULT_FILE) } else { path.to_owned() };
        Self { files: vec![file], roots, cached: false }
    }

    /// An index in the state folders. Those with the same `key` take each other's place.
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

    pub fn exists(&self) -> bool {
        self.files.iter().any(|file| file.exists())
    }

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
    /// The check costs about as much for any library. It sees every skill that was added or
    /// removed, and looks for edits in a thousand files, which it picks by `turn`: pass the time.
    pub fn open(location: Location, machine: &Machine, turn: u64) -> Result<Self, Error> {
        Self::checked(location, machine, Check::Quick { turn })
    }

    /// Like [`Index::open`], with a look at every file.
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

    /// Catches up with the disk, for a process that lives long.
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

    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn roots(&self) -> &[Root] {
        self.snapshot.roots()
    }

    /// Which skill `prompt` asks for, with the best `top` candidates and at least those to offer.
    pub fn route(&mut self, prompt: &str, top: usize) -> Result<Answer, Error> {
        let answer = self.read(|snapshot| rank::route(snapshot, prompt, top))?;
        // A quick check may have passed over these, and they must not be offered out of date.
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

    /// The skill of which the file `path` is a copy.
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
