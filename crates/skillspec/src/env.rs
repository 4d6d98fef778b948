//! The process's surroundings, read once.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use skillspec_harness::Machine;
use skillspec_parser::files;

use crate::error::CliError;

const STATE: &str = ".skillspec";

pub(crate) struct Env {
    pub(crate) machine: Machine,
}

impl Env {
    pub(crate) fn read() -> Result<Self, CliError> {
        let cwd = std::env::current_dir().map_err(|error| {
            CliError::new(
                format!("no working directory: {error}"),
                "change to a folder that exists",
            )
        })?;
        let vars = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect();
        let home = std::env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        let home = home.map(PathBuf::from).filter(|home| home.is_absolute());
        Ok(Self { machine: Machine { home, cwd, vars } })
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.machine.cwd
    }

    /// A path from the command line, made absolute.
    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        files::normalize(&self.cwd().join(path))
    }

    /// A path as short as it can be shown: from the working directory, or from `~`.
    pub(crate) fn show(&self, path: &Path) -> String {
        let from_home = self.machine.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        let text = match (path.strip_prefix(self.cwd()), from_home) {
            (Ok(inside), _) => files::slashed(inside),
            (_, Some(inside)) => files::slashed(&Path::new("~").join(inside)),
            _ => files::slashed(path),
        };
        crate::escape::line(&text).into_owned()
    }

    /// The user's state folder, which may not exist yet or be read-only.
    pub(crate) fn user_dir(&self) -> Option<PathBuf> {
        self.machine.state_dir()
    }

    pub(crate) fn require_user_dir(&self) -> Result<PathBuf, CliError> {
        let hint = "set HOME, or set SKILLSPEC_HOME to a folder for skillspec's state";
        self.user_dir().ok_or_else(|| CliError::new("there is no home folder", hint))
    }

    /// The project that holds the working directory.
    pub(crate) fn project_root(&self) -> PathBuf {
        self.project_root_of(self.cwd())
    }

    /// The nearest folder at or above `start` with a `.git` or a `.skillspec`, else `start`.
    /// The home folder is the project only of itself.
    pub(crate) fn project_root_of(&self, start: &Path) -> PathBuf {
        let below_home = start.ancestors().take_while(|f| Some(*f) != self.machine.home.as_deref());
        let mut marked = below_home.filter(|f| f.join(STATE).is_dir() || f.join(".git").exists());
        marked.next().unwrap_or(start).to_owned()
    }

    /// Unix milliseconds. `SKILLSPEC_NOW_MS` fixes the clock, for tests and reproducible output.
    pub(crate) fn now_ms(&self) -> u64 {
        let fixed = self.machine.var("SKILLSPEC_NOW_MS").and_then(|ms| ms.parse().ok());
        fixed.unwrap_or_else(|| {
            let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX)
        })
    }
}
