//! The surroundings that every job shares.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use skillspec_harness::{Harness, Inventory, Machine};
use skillspec_index::Places;
use skillspec_packages::Source;
use skillspec_parser::files;

use crate::Error;

/// Counts one finished step of a long task. It is dropped when the task ends.
pub type Tick = Box<dyn Fn() + Send + Sync>;

/// A working directory, a home folder and their settings, with a method for each job.
///
/// Making one reads nothing from the disk. Each job opens only what it needs, when it is called.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(crate) machine: Machine,
    pub(crate) program: Option<PathBuf>,
    on_task: fn(&str, Option<usize>) -> Tick,
}

impl Workspace {
    /// A workspace for the working directory of `machine`.
    pub fn new(machine: Machine) -> Self {
        Self { machine, program: None, on_task: |_, _| Box::new(|| ()) }
    }

    /// Has `on_task` called when a long task begins, so that it can show progress. It gets what
    /// is being done and, where that is known, the number of steps.
    pub fn on_task(self, on_task: fn(&str, Option<usize>) -> Tick) -> Self {
        Self { on_task, ..self }
    }

    /// Says where the `skillspec` binary is, for a machine that does not have it on `PATH`. A
    /// compiled library needs that to let a sandboxed agent run it.
    pub fn with_program(self, program: Option<PathBuf>) -> Self {
        Self { program, ..self }
    }

    /// The folders and variables that this workspace was made from.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// `path`, taken from the working directory if it is relative.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        files::normalize(&self.machine.cwd.join(path))
    }

    /// Unix milliseconds. `SKILLSPEC_NOW_MS` fixes the clock, for tests and reproducible output.
    pub fn now_ms(&self) -> u64 {
        let fixed = self.machine.var("SKILLSPEC_NOW_MS").and_then(|ms| ms.parse().ok());
        fixed.unwrap_or_else(|| {
            let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX)
        })
    }

    /// The clients that are set up here. If none is, the first one that has a folder of skills.
    pub fn clients(&self) -> Vec<Harness> {
        let all = Harness::ALL.iter().copied();
        let present: Vec<_> =
            all.clone().filter(|client| client.is_present(&self.machine)).collect();
        if !present.is_empty() {
            return present;
        }
        let has_skills =
            |client: &Harness| client.roots(&self.machine).iter().any(|root| root.path.is_dir());
        all.filter(has_skills).take(1).collect()
    }

    /// The skills that `client` finds here, and the limits of its listing. `context_window`
    /// replaces that of the client's own model.
    pub fn inventory(&self, client: Harness, context_window: Option<usize>) -> Inventory {
        let _task = self.task(&format!("Reading the skills of {}", client.label()), None);
        let mut inventory = client.inventory(&self.machine);
        inventory.limits.context_window = context_window.unwrap_or(inventory.limits.context_window);
        inventory
    }

    pub(crate) fn task(&self, doing: &str, steps: Option<usize>) -> Tick {
        (self.on_task)(doing, steps)
    }

    pub(crate) fn now_seconds(&self) -> i64 {
        (self.now_ms() / 1000).cast_signed()
    }

    /// The folders in which the index, the usage store and the loaded-skills records are kept.
    pub(crate) fn places(&self) -> Places {
        Places::new(self.machine.state_dir(), self.machine.project_root().to_owned())
    }

    pub(crate) fn user_dir(&self) -> Result<PathBuf, Error> {
        self.machine.state_dir().ok_or(Error::NoUserFolder)
    }

    /// `path` from the home folder if it starts with `~`, and otherwise from `base`.
    pub(crate) fn expand(&self, path: &Path, base: &Path) -> PathBuf {
        let from_home = path.strip_prefix("~").ok().zip(self.machine.home.as_deref());
        files::normalize(&from_home.map_or_else(|| base.join(path), |(rest, home)| home.join(rest)))
    }

    pub(crate) fn fetch(&self, text: &str) -> Result<Source, Error> {
        let on_clone = |source: &str| self.task(&format!("cloning {source}"), None);
        Ok(skillspec_packages::fetch(text, &self.machine, on_clone)?)
    }
}
