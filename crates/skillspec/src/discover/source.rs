//! The flags that say which skills a command chooses from.

use std::path::{Path, PathBuf};

use skillspec_engine::Harness;
use skillspec_engine::index::Skills;
use skillspec_parser::text::shell_quote;

use crate::cli::values::harness_parser;

#[derive(clap::Args)]
#[group(id = "source", multiple = false)]
pub(super) struct Source {
    /// Use the index that `index --out` wrote
    #[arg(long, value_name = "PATH")]
    pub(super) index: Option<PathBuf>,
    /// Use the skills below these folders instead of the installed ones
    #[arg(long, value_name = "DIR", num_args = 1..)]
    pub(super) roots: Vec<PathBuf>,
    /// Use only the skills that are installed for this client
    #[arg(long, value_name = "H", value_parser = harness_parser())]
    pub(super) harness: Option<Harness>,
}

impl Source {
    pub(super) fn skills(&self) -> Skills {
        match (&self.index, self.harness) {
            (Some(file), _) => Skills::IndexedIn(file.clone()),
            _ if !self.roots.is_empty() => Skills::Below(self.roots.clone()),
            (None, client) => client.map_or(Skills::Installed, Skills::InstalledFor),
        }
    }

    /// The flags that make `load` look where this command did.
    pub(super) fn flags(&self) -> String {
        let word = |path: &Path| shell_quote(&path.to_string_lossy()).into_owned();
        let index = self.index.iter().map(|file| format!(" --index {}", word(file)));
        let roots = self.roots.iter().map(|root| format!(" --roots {}", word(root)));
        index.chain(roots).chain(self.harness.map(|h| format!(" --harness {h}"))).collect()
    }
}
