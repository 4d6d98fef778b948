//! The index through its public API, as a program that embeds it would use it.

mod loading;
mod routing;
mod usage;

use std::path::PathBuf;

use skillspec_harness::Machine;
use skillspec_index::{Entry, Index, Location, Places, Root};

/// A temporary folder whose `skills/` holds the six skills of `fixtures/routing`.
struct Library(tempfile::TempDir);

impl Library {
    fn new() -> Self {
        let library = Self(tempfile::tempdir().unwrap());
        xtask::copy_tree(&xtask::repo().join("fixtures/routing"), &library.path("skills"));
        library
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn machine(&self) -> Machine {
        Machine { cwd: self.0.path().to_owned(), ..Machine::default() }
    }

    fn places(&self) -> Places {
        Places::new(Some(self.path("user")), self.path("project"))
    }

    fn location(&self) -> Location {
        Location::at(&self.path("index.sqlite"), Some(vec![Root::new(self.path("skills"))]))
    }

    fn index(&self) -> Index {
        Index::open_exact(self.location(), &self.machine()).unwrap()
    }

    fn entry(&self, name: &str) -> Entry {
        self.index().find(name).unwrap().remove(0)
    }
}
