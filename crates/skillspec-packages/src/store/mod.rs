//! The lock of one scope, and the folders that its skills are installed in.

mod commit;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use skillspec_harness::destinations::Destination;
use skillspec_harness::loader::{self, is_same};
use skillspec_harness::{Harness, Machine, Scope};
use skillspec_parser::files::{self, Canonical};

use crate::Error;
use crate::lock::{self, Build, Lock, Pinned};

/// What was last installed in this checkout, in the format of the lock.
const RECORD: &str = "installed.lock";

pub struct Store {
    /// What should be installed.
    pub lock: Lock,
    /// What was last installed here. It differs from the lock once a colleague's change is pulled, and
    /// then tells an older version from an edited one.
    pub record: Lock,
    pub scope: Scope,
    /// The two as they are on disk.
    saved: [Lock; 2],
    /// The folder of the lock.
    dir: PathBuf,
    /// The folder of the record.
    state: PathBuf,
    user_dir: Option<PathBuf>,
    now_ms: u64,
    /// Each client's folder of skills, with its links followed.
    roots: BTreeMap<Harness, PathBuf>,
    /// Keeps other writers out. Without it, nothing is written.
    writer: Option<File>,
}

/// One installed folder of a skill. Clients that read the same folder share it.
#[derive(Debug)]
pub struct Placement<'a> {
    pub folder: PathBuf,
    pub clients: Vec<Harness>,
    pub build: &'a Build,
}

impl Store {
    /// Reads the store of `scope`. With `to_write` it first waits for other writers, and finishes the
    /// change of one that was killed. Without it, changes are made only in memory.
    pub fn open(
        machine: &Machine,
        scope: Scope,
        to_write: bool,
        now_ms: u64,
    ) -> Result<Self, Error> {
        let (user_dir, project) = (machine.state_dir(), machine.project_root());
        let (dir, state) = match scope {
            Scope::Project if machine.home.as_ref().is_some_and(|home| is_same(home, project)) => {
                return Err(Error::HomeIsNoProject);
            }
            Scope::Project => {
                (files::real_path(project), files::real_path(project).join(".skillspec"))
            }
            _ => user_dir
                .as_deref()
                .map(resolve)
                .map(|dir| (dir.clone(), dir))
                .ok_or(Error::NoHome)?,
        };
        let root = |client: &Harness| {
            Some((*client, resolve(&Destination::of(*client, scope, machine)?.path)))
        };
        let roots = Harness::ALL.iter().filter_map(root).collect();
        let (lock, record, saved, writer) = Default::default();
        let mut store =
            Self { lock, record, scope, saved, dir, state, user_dir, now_ms, roots, writer };
        if to_write {
            store.begin()?;
        }
        let (lock_file, record_file) = (store.lock_file(), store.state.join(RECORD));
        let (lock, record) =
            (Lock::read_text(&lock_file)?, Lock::read_text(&record_file).ok().flatten());
        if let Some(text) = &lock {
            store.lock = Lock::parse(text, &lock_file)?;
        }
        // Without the record, an older version only looks edited, and is kept.
        store.record =
            record.and_then(|text| Lock::parse(&text, &record_file).ok()).unwrap_or_default();
        store.saved = [store.lock.clone(), store.record.clone()];
        Ok(store)
    }

    pub fn lock_file(&self) -> PathBuf {
        self.dir.join(lock::FILE)
    }

    /// The folder that the lock's paths lead from.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Each folder of skills once, with the first client that it is for.
    pub fn roots(&self) -> Vec<(Harness, &Path)> {
        let mut seen = BTreeSet::new();
        let all = self.roots.iter().map(|(client, root)| (*client, root.as_path()));
        all.filter(|(_, root)| seen.insert(*root)).collect()
    }

    /// Where `client` looks for the skill `name`.
    pub fn entry(&self, name: &str, client: Harness) -> Result<PathBuf, Error> {
        Ok(self.roots.get(&client).ok_or(Error::NoHome)?.join(name))
    }

    /// The folder that holds the files of that skill. Other installers link one client's entry to
    /// another's, and only such a link is followed.
    pub fn folder(&self, name: &str, client: Harness) -> Result<PathBuf, Error> {
        let entry = self.entry(name, client)?;
        let real = entry.is_symlink().then(|| files::real_path(&entry));
        Ok(real
            .filter(|real| self.roots.values().any(|root| root.join(name) == *real))
            .unwrap_or(entry))
    }

    /// The folders in which `pinned` is to be, each once.
    pub fn placements<'a>(
        &self,
        name: &str,
        pinned: &'a Pinned,
    ) -> Result<Vec<Placement<'a>>, Error> {
        let mut all: Vec<Placement> = Vec::new();
        for build in &pinned.builds {
            for &client in &build.clients {
                let folder = self.folder(name, client)?;
                match all.iter_mut().find(|known| known.folder == folder) {
                    Some(known) => known.clients.push(client),
                    None => all.push(Placement { folder, clients: vec![client], build }),
                }
            }
        }
        Ok(all)
    }

    /// The entries and folders that `clients` use for the skill `name`.
    pub fn paths(&self, name: &str, clients: impl Iterator<Item = Harness>) -> BTreeSet<PathBuf> {
        clients.flat_map(|it| [self.entry(name, it), self.folder(name, it)]).flatten().collect()
    }

    /// Copies the installed `folder` to the user's backups, and returns the copy. In a dry run it
    /// only says where that would be.
    pub fn back_up(&self, folder: &Path) -> Result<PathBuf, Error> {
        let client = self.roots.iter().find(|(_, root)| folder.parent() == Some(root));
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let backups = self.user_dir.as_deref().ok_or(Error::NoHome)?.join(loader::BACKUPS);
        let backup =
            loader::backup_path(&backups, self.now_ms, client.map_or("", |(it, _)| it.id()), &name);
        if self.writer.is_some() {
            loader::copy_exactly(folder, &backup).map_err(Error::writing(&backup))?;
        }
        Ok(backup)
    }

    /// Notes that the skill in `folder` takes the place of another, which is kept in `backup`.
    pub fn note_replaced(&mut self, folder: &Path, backup: &Path) {
        let key = self.relative(folder);
        self.record.undo.replaced.entry(key).or_insert_with(|| files::slashed(backup));
    }

    /// The backup of the skill that `folder` took the place of, which is then forgotten.
    pub fn take_replaced(&mut self, folder: &Path) -> Option<PathBuf> {
        let backup = self.record.undo.replaced.remove(&self.relative(folder))?;
        let (backup, backups) =
            (files::normalize(backup.as_ref()), self.user_dir.as_ref()?.join(loader::BACKUPS));
        (backup.starts_with(backups) && backup.symlink_metadata().is_ok()).then_some(backup)
    }

    /// `path` as the lock writes it.
    pub fn relative(&self, path: &Path) -> String {
        files::slashed(&files::relative(path, &self.dir))
    }
}

/// `path` with the links followed in as much of it as exists.
fn resolve(path: &Path) -> PathBuf {
    let mut above = path.ancestors();
    let found = above.find_map(|it| Some((it.canonical().ok()?, path.strip_prefix(it).ok()?)));
    found.map_or_else(
        || path.to_owned(),
        |(real, rest)| real.components().chain(rest.components()).collect(),
    )
}
