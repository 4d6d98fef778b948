//! The compiles in force on this machine, and the one way to change them.

mod commit;
mod lock;
mod snapshot;
mod update;

use std::io;
use std::path::{Path, PathBuf};

use skillspec_harness::changes::{ChangeError, Manifest, Owner, Selection};
use skillspec_harness::{Harness, Machine};

use self::lock::Lock;
use self::snapshot::Snapshots;
pub(crate) use self::snapshot::{SeenSkill, Snapshot};
pub(crate) use self::update::Edits;
pub use self::update::{Action, FileUpdate, Update};
use crate::Request;

/// Why the compiles in force could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// The machine has no home folder.
    #[error("there is no home folder to keep the manifest in")]
    NoHome,
    /// The manifest or a file that it records could not be read or edited.
    #[error(transparent)]
    Change(#[from] ChangeError),
    /// A file could not be written or removed.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// This file changed between planning and applying, and was left as it is.
    #[error("another program changed {} after it was read", .0.display())]
    Raced(PathBuf),
}

impl StateError {
    fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

/// The manifest of changed files, and what each compile saw.
pub struct State {
    pub(crate) machine: Machine,
    pub(crate) manifest: Manifest,
    manifest_file: PathBuf,
    snapshots: Snapshots,
    lock: Option<Lock>,
}

impl State {
    /// Reads the state and writes nothing.
    pub fn read(machine: &Machine) -> Result<Self, StateError> {
        let manifest_file = Manifest::path(machine).ok_or(StateError::NoHome)?;
        Ok(Self {
            machine: machine.clone(),
            manifest: Manifest::read(machine)?,
            snapshots: Snapshots::read(&Snapshots::path(&manifest_file))?,
            manifest_file,
            lock: None,
        })
    }

    /// Waits for other writers, then reads the state, and keeps them out until it is dropped.
    pub fn lock(machine: &Machine) -> Result<Self, StateError> {
        let lock = Lock::beside(&Manifest::path(machine).ok_or(StateError::NoHome)?)?;
        Ok(Self { lock: Some(lock), ..Self::read(machine)? })
    }

    /// Whether an apply or a restore stopped half-way.
    pub fn is_interrupted(&self) -> bool {
        self.manifest.pending
    }

    /// The options of the compile that is in force here for this client.
    pub fn request(&self, harness: Harness) -> Option<Request> {
        let seen = self.snapshots_here(harness).last().map(|snapshot| snapshot.request);
        seen.or_else(|| self.recorded_request(harness))
    }

    /// The options that came with files that were compiled elsewhere. Permission to edit tracked
    /// files is not taken from them.
    fn recorded_request(&self, harness: Harness) -> Option<Request> {
        let (here, manifest) = (self.here(harness), &self.manifest);
        let mut ours = manifest.files.iter().filter(|(path, _)| manifest.concerns(path, &here));
        let options = ours.find_map(|(_, records)| records.last()?.options(harness))?;
        Some(Request { edit_tracked: false, ..serde_json::from_value(options.clone()).ok()? })
    }

    /// The snapshots of this client's compiles: the user's, then this project's.
    pub(crate) fn snapshots_here(&self, harness: Harness) -> impl Iterator<Item = &Snapshot> {
        let here = self.here(harness);
        self.snapshots.all().iter().filter(move |snapshot| here.includes(&snapshot.owner))
    }

    /// Selects the edits that a new compile of this client, run in this project, would replace.
    pub(crate) fn here(&self, harness: Harness) -> Selection {
        Selection::Here(self.owner(harness, true))
    }

    pub(crate) fn owner(&self, harness: Harness, in_project: bool) -> Owner {
        Owner {
            harness,
            project: harness.project(&self.machine).filter(|_| in_project).map(Path::to_owned),
        }
    }

    /// The update that takes back each compile that changed something for this project. What such a
    /// compile changed for the user is taken back with it, as the two depend on each other.
    #[doc(hidden)]
    pub fn restoration_of_project(&self) -> Update {
        let has_own_edits = |client: &Harness| {
            let (here, user) = (self.here(*client), Selection::Here(self.owner(*client, false)));
            let concerns = |path, selection| self.manifest.concerns(path, selection);
            let mut files = self.manifest.files.keys();
            files.any(|path| concerns(path, &here) && !concerns(path, &user))
        };
        let clients = Harness::ALL.iter().copied().filter(has_own_edits);
        let selections: Vec<_> = clients.map(|client| self.here(client)).collect();
        Update::new(self, &selections, Edits::new(), Vec::new())
    }

    /// The update that takes back one client's compiles in every project, or every client's.
    /// A file that cannot be restored stays in the manifest, and is among the update's failures.
    pub fn restoration(&self, harness: Option<Harness>) -> Update {
        let selection = harness.map_or(Selection::All, Selection::Client);
        Update::new(self, &[selection], Edits::new(), Vec::new())
    }
}
