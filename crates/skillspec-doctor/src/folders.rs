//! What an audit knows of the folders above its skills. Each is read once, for all skills below it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::git;

use crate::licence::is_licence_file;

#[derive(Default)]
pub(crate) struct Folders(Mutex<FxHashMap<OsString, Arc<Folder>>>);

pub(crate) struct Folder {
    path: PathBuf,
    names: FxHashSet<OsString>,
    has_licence: bool,
    repository: OnceLock<Option<PathBuf>>,
}

impl Folders {
    pub(crate) fn get(&self, path: &Path) -> Arc<Folder> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = known.get(path.as_os_str()) {
            return Arc::clone(folder);
        }
        let entries = path.read_dir().into_iter().flatten().flatten();
        let names: FxHashSet<_> = entries.map(|entry| entry.file_name()).collect();
        let is_licence = |name: &OsString| {
            name.to_str().is_some_and(is_licence_file) && path.join(name).is_file()
        };
        let has_licence = names.iter().any(is_licence);
        let folder =
            Folder { path: path.to_owned(), names, has_licence, repository: OnceLock::new() };
        Arc::clone(known.entry(path.into()).or_insert(Arc::new(folder)))
    }

    /// Looks as far up as `root` or the top of the skill's repository. Outside a repository, the
    /// two folders above the skill count too, as in `kit/skills/NAME`.
    pub(crate) fn has_licence_above(&self, skill: &Path, root: &Path) -> bool {
        let mut has_one_further = false;
        for (distance, path) in skill.ancestors().skip(1).enumerate() {
            let folder = self.get(path);
            if folder.has_licence && (distance < 2 || path.starts_with(root)) {
                return true;
            }
            has_one_further |= folder.has_licence;
            if folder.has(".git") {
                return has_one_further;
            }
        }
        false
    }
}

impl Folder {
    /// Whether it has a file, folder or link of this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(OsStr::new(name))
    }

    /// The root of the repository that holds it.
    pub(crate) fn repository(&self) -> Option<&Path> {
        self.repository.get_or_init(|| git::repository_of(&self.path).map(Into::into)).as_deref()
    }
}
