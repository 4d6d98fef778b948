//! The git repository that a command runs in. Git is asked about it only when that is needed.

use std::path::Path;
use std::sync::OnceLock;

use skillspec_parser::shell::Word;

use super::Files;
use super::path::FilePath;

/// The name of a branch, or `None` where it is not known before the line runs.
pub(super) type Name = Option<Word>;

#[derive(Debug, Clone)]
pub(super) struct Repository {
    folder: FilePath,
    /// The branch that an earlier command of the line has checked out.
    pub(super) checked_out: Option<Name>,
    stored: OnceLock<Option<Stored>>,
}

/// The branches and push settings of a repository before the line runs.
#[derive(Debug, Clone, Default)]
pub(super) struct Stored {
    /// The branch that is checked out. A detached head has none.
    pub(super) current: Option<String>,
    pub(super) branches: Vec<String>,
    pub(super) settings: Vec<(String, String)>,
}

impl Repository {
    pub(super) fn new(folder: FilePath, checked_out: Option<Name>) -> Self {
        Self { folder, checked_out, stored: OnceLock::new() }
    }

    /// `None` if its folder is computed, or git cannot answer there.
    pub(super) fn stored(&self, disk: &dyn Files) -> Option<&Stored> {
        let read = || Stored::read(self.folder.path(), disk);
        self.stored.get_or_init(|| (!self.folder.is_guessed()).then(read).flatten()).as_ref()
    }
}

impl Stored {
    fn read(folder: &Path, disk: &dyn Files) -> Option<Self> {
        let mut stored = Self::default();
        let list = ["for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads"];
        for line in disk.ask_git(folder, &list)?.lines() {
            let (mark, branch) = line.split_once("refs/heads/")?;
            stored.current = stored.current.or((mark == "*").then(|| branch.to_owned()));
            stored.branches.push(branch.to_owned());
        }
        let settings =
            disk.ask_git(folder, &["config", "--get-regexp", r"^(push|remote|branch)\."]);
        let pairs =
            settings.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once(' '));
        stored.settings = pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Some(stored)
    }
}
