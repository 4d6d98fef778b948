//! The folder of an experiment's results, from which an unfinished one is resumed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use crate::{Error, RunResult};

const SCHEMA: &str = "skillspec.eval-run/v1";
const RESULT: &str = "result.json";
/// This file is there from an experiment's start until each of its runs has a grade.
const UNFINISHED: &str = "unfinished";

#[derive(Serialize, Deserialize)]
struct Stored {
    schema: String,
    key: String,
    #[serde(flatten)]
    result: RunResult,
}

/// One `iteration-N` folder.
#[derive(Debug)]
pub(crate) struct Store {
    folder: PathBuf,
    /// The first one that does not exist.
    unused: PathBuf,
}

impl Store {
    /// The last iteration in `out` if that is unfinished, and else a new one.
    pub(crate) fn choose(out: &Path, fresh: bool) -> Self {
        let number = |entry: fs::DirEntry| {
            entry.file_name().to_str()?.strip_prefix("iteration-")?.parse::<u32>().ok()
        };
        let last =
            fs::read_dir(out).into_iter().flatten().flatten().filter_map(number).max().unwrap_or(0);
        let [last, unused] =
            [0, 1].map(|more| out.join(format!("iteration-{}", u64::from(last) + more)));
        Self {
            folder: if !fresh && last.join(UNFINISHED).exists() { last } else { unused.clone() },
            unused,
        }
    }

    /// Moves to a new iteration if this one has results, which are then of another experiment.
    pub(crate) fn leave_results_alone(&mut self) {
        let mut entries = walkdir::WalkDir::new(&self.folder).max_depth(4).into_iter().flatten();
        if entries.any(|entry| {
            entry.file_name() == RESULT
                && read(entry.path()).is_none_or(|it| it.result.error.is_none())
        }) {
            self.folder = self.unused.clone();
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Marks the iteration as unfinished, and keeps others from it until the file is dropped.
    pub(crate) fn lock(&self) -> Result<File, Error> {
        let made = fs::create_dir_all(&self.folder)
            .and_then(|()| File::create(self.folder.join(UNFINISHED)));
        let file = made.map_err(Error::writing(&self.folder))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Busy(self.folder.clone())),
            // Some file systems have no locks.
            _ => Ok(file),
        }
    }

    pub(crate) fn finish(&self) -> Result<(), Error> {
        fs::remove_file(self.folder.join(UNFINISHED)).map_err(Error::writing(&self.folder))
    }

    /// The result in the folder `run`, if it is of the same experiment and is no error.
    pub(crate) fn load(&self, run: &str, key: &str) -> Option<RunResult> {
        let stored =
            read(&self.folder.join(run).join(RESULT)).filter(|stored| stored.key == key)?;
        stored.result.error.is_none().then_some(stored.result)
    }

    pub(crate) fn empty_folder(&self, run: &str) -> Result<PathBuf, Error> {
        let folder = self.folder.join(run);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).map_err(Error::writing(&folder)).map(|()| folder)
    }

    pub(crate) fn save(&self, key: &str, result: &RunResult) -> Result<(), Error> {
        let stored =
            Stored { schema: SCHEMA.to_owned(), key: key.to_owned(), result: result.clone() };
        self.write(&format!("{}/{RESULT}", result.folder), &stored)
    }

    pub(crate) fn write(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        write_json(&self.folder.join(name), value)
    }
}

fn read(file: &Path) -> Option<Stored> {
    let stored: Stored = serde_json::from_slice(&files::read(file, 64 << 20).ok()?).ok()?;
    (stored.schema == SCHEMA).then_some(stored)
}

pub(crate) fn write_json(file: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).map_err(std::io::Error::from);
    text.and_then(|text| files::write_atomic(file, (text + "\n").as_bytes()))
        .map_err(Error::writing(file))
}

#[test]
fn a_stored_result_of_version_1_is_resumed_by_its_key() {
    let store = Store::choose(&xtask::repo().join("fixtures/stored/eval-v1"), false);
    let result = store.load("eval-tidy-1/contract/run-1", "sample").unwrap();
    assert_eq!((result.status, result.rules.unwrap()[0].denied), (crate::Verdict::Pass, 1));
    assert!(store.load("eval-tidy-1/contract/run-1", "another").is_none());
}
