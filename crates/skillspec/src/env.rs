//! The process's surroundings, read once into a [`Workspace`].

use std::ops::Deref;
use std::path::{Path, PathBuf};

use skillspec_engine::{Machine, Workspace};
use skillspec_parser::files;

use crate::error::CliError;
use crate::output;

/// The workspace of this process, which also knows how to show a path to the user.
#[derive(Clone)]
pub(crate) struct Env(Workspace);

impl Deref for Env {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.0
    }
}

impl Env {
    pub(crate) fn read() -> Result<Self, CliError> {
        let cwd = std::env::current_dir().map_err(|error| {
            CliError::new(error, "change to a folder that exists").context("no working directory")
        })?;
        Ok(Self::in_folder(cwd))
    }

    pub(crate) fn in_folder(cwd: PathBuf) -> Self {
        let vars = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect();
        let home = std::env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        let home = home.map(PathBuf::from).filter(|home| home.is_absolute());
        let workspace = Workspace::new(Machine { home, cwd, vars }).on_task(|doing, steps| {
            let bar = output::progress(doing, steps);
            Box::new(move || bar.inc(1))
        });
        Self(workspace.with_program(std::env::current_exe().ok()))
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.machine().cwd
    }

    /// A path as short as it can be shown: from the working directory, or from `~`.
    pub(crate) fn show(&self, path: &Path) -> String {
        let from_home = self.machine().home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        let text = match (path.strip_prefix(self.cwd()), from_home) {
            (Ok(inside), _) => files::slashed(inside),
            (_, Some(inside)) => files::slashed(&Path::new("~").join(inside)),
            _ => files::slashed(path),
        };
        crate::escape::line(&text).into_owned()
    }
}
