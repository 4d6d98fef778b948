//! The machine's files, as they are or as they would be without `library compile`.

use std::collections::HashMap;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::changes::{Manifest, Selection};
use crate::disk::{read_if_present, resolve};
use crate::{Machine, settings};

/// A file that could not be used. Reading goes on without it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Problem {
    /// The file that was left out.
    pub path: PathBuf,
    /// What is wrong with it. The message includes the path.
    pub message: String,
}

/// A view of the machine's files, through which a client's settings and skills are read. It can
/// show them as if some changes were undone, or as if more skills were installed.
pub struct View<'a> {
    pub(crate) machine: &'a Machine,
    undone: Option<(&'a Manifest, &'a Selection)>,
    /// Skills that are not on disk, by their entry file.
    added: &'a [(PathBuf, String)],
    /// Whether to leave out the roots that only a look into every skill's folder would find.
    pub(crate) is_shallow: bool,
    /// Parsed settings files. They are cached because each is read several times, and undoing a
    /// large edit is slow.
    settings: Mutex<HashMap<PathBuf, Value>>,
    problems: Mutex<Vec<Problem>>,
    project_folders: OnceLock<Vec<PathBuf>>,
}

impl<'a> View<'a> {
    /// The files as they are.
    pub fn new(machine: &'a Machine) -> Self {
        let (settings, problems, project_folders) = Default::default();
        let is_shallow = false;
        Self { machine, undone: None, added: &[], is_shallow, settings, problems, project_folders }
    }

    /// [`Machine::project_folders`], looked up once.
    pub(crate) fn project_folders(&self) -> &[PathBuf] {
        let find = || self.machine.project_folders().into_iter().map(Path::to_owned).collect();
        self.project_folders.get_or_init(find)
    }

    /// The files as they would be if the selected changes were undone.
    pub fn without(machine: &'a Machine, manifest: &'a Manifest, selection: &'a Selection) -> Self {
        Self {
            undone: (!manifest.files.is_empty()).then_some((manifest, selection)),
            ..Self::new(machine)
        }
    }

    /// Adds skills that are not on disk, each as the path of its `SKILL.md` with links resolved,
    /// and its text.
    pub fn with(self, added: &'a [(PathBuf, String)]) -> Self {
        Self { added, ..self }
    }

    /// The added skills that lie directly in `root`.
    pub(crate) fn added_in(&self, root: &Path) -> Vec<PathBuf> {
        let root = resolve(root);
        let paths = self.added.iter().map(|(path, _)| path);
        paths.filter(|path| path.ancestors().nth(2) == Some(&root)).cloned().collect()
    }

    /// The content of `path` if it differs from the disk's; the inner `None` is a file that would
    /// not exist.
    pub(crate) fn undone(&self, path: &Path) -> Option<Option<Vec<u8>>> {
        if let Some((_, text)) = self.added.iter().find(|(added, _)| added == path) {
            return Some(Some(text.clone().into_bytes()));
        }
        let (manifest, selection) = self.undone?;
        manifest
            .content_without(&resolve(path), selection)
            .map_err(|error| self.report(path, &error))
            .ok()?
    }

    pub(crate) fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        self.undone(path).unwrap_or_else(|| {
            read_if_present(path).map_err(|error| self.report(path, &error)).ok()?
        })
    }

    /// A JSON or TOML file; null if it is missing or broken.
    pub(crate) fn settings(&self, path: &Path) -> Value {
        let parse = |bytes: Vec<u8>| {
            settings::value_of(path, &bytes).map_err(|error| self.report(path, &error)).ok()
        };
        let read = || self.bytes(path).and_then(parse).unwrap_or_default();
        let mut known = self.settings.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.to_owned()).or_insert_with(read).clone()
    }

    pub(crate) fn report(&self, path: &Path, error: &dyn std::fmt::Display) {
        let problem = Problem { path: path.to_owned(), message: error.to_string() };
        self.problems.lock().unwrap_or_else(PoisonError::into_inner).push(problem);
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner).clone();
        problems.sort();
        problems.dedup();
        problems
    }
}
