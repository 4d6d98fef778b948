//! Which index a command means.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use skillspec_harness::{Choices, Harness, Scope};
use skillspec_index::{Index, Location, Root};
use skillspec_parser::files;

use crate::cli::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::usage::places;

/// The `[route]` table of `skillspec.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Folders to index after the clients' own.
    roots: Vec<PathBuf>,
}

#[derive(clap::Args, Default)]
#[group(id = "source", multiple = false)]
pub(super) struct Source {
    /// Use the index that `index --out` wrote
    #[arg(long, value_name = "PATH")]
    index: Option<PathBuf>,
    /// Use the skills below these folders instead of the installed ones
    #[arg(long, value_name = "DIR", num_args = 1..)]
    roots: Vec<PathBuf>,
    /// Use only the skills that are installed for this client
    #[arg(long, value_name = "H", value_parser = harness_parser())]
    harness: Option<Harness>,
}

impl Source {
    pub(super) fn location(&self, env: &Env) -> Result<Location, CliError> {
        if let Some(file) = &self.index {
            return Ok(Location::at(&env.absolute(file), None));
        }
        if !self.roots.is_empty() {
            let roots = named_roots(env, &self.roots)?;
            return Ok(Location::cached(&places(env), &roots.clone(), roots));
        }
        let pinned = Location::pinned(&places(env), None);
        if self.harness.is_none() && pinned.exists() {
            return Ok(pinned);
        }
        installed(env, self.harness)
    }

    /// For an answer within milliseconds.
    pub(super) fn open(&self, env: &Env) -> Result<Index, CliError> {
        Ok(Index::open(self.location(env)?, &env.machine, env.now_ms())?)
    }

    pub(super) fn open_exact(&self, env: &Env) -> Result<Index, CliError> {
        Ok(Index::open_exact(self.location(env)?, &env.machine)?)
    }

    /// The flags that make `load` look where this command did.
    pub(super) fn flags(&self) -> String {
        let word = |path: &Path| crate::escape::shell(&path.to_string_lossy()).into_owned();
        let index = self.index.iter().map(|file| format!(" --index {}", word(file)));
        let roots = self.roots.iter().map(|root| format!(" --roots {}", word(root)));
        index.chain(roots).chain(self.harness.map(|h| format!(" --harness {h}"))).collect()
    }
}

/// Roots from the command line, which must be there.
pub(super) fn named_roots(env: &Env, paths: &[PathBuf]) -> Result<Vec<Root>, CliError> {
    let root = |path: &PathBuf| {
        let folder = env.absolute(path);
        let hint = "name a folder that holds skills, at any depth";
        let missing = || CliError::new(format!("{} is not a folder", path.display()), hint);
        folder.is_dir().then(|| Root::new(folder)).ok_or_else(missing)
    };
    paths.iter().map(root).collect()
}

/// The roots that exist, of one client or of all: the project's, the user's, the plugins', and
/// then those of the settings.
pub(super) fn installed_roots(env: &Env, only: Option<Harness>) -> Result<Vec<Root>, CliError> {
    Ok(scoped_roots(env, only)?.into_iter().map(|(_, root)| root).collect())
}

fn scoped_roots(env: &Env, only: Option<Harness>) -> Result<Vec<(Scope, Root)>, CliError> {
    let mut roots = Vec::new();
    for harness in Harness::ALL.iter().filter(|harness| only.is_none_or(|only| only == **harness)) {
        let nested = matches!(harness, Harness::Codex | Harness::OpenCode | Harness::Cursor);
        let own = harness.roots(&env.machine).into_iter();
        roots.extend(
            own.map(|root| (root.scope, Root { path: root.path, plugin: root.plugin, nested })),
        );
    }
    roots.sort_by_key(|(scope, _)| *scope);
    let settings = env.settings::<Settings>("route")?;
    let base = settings.file.as_deref().and_then(Path::parent).unwrap_or(env.cwd());
    for path in &settings.value.roots {
        let from_home = path.strip_prefix("~").ok().zip(env.machine.home.as_deref());
        let path = from_home.map_or_else(|| base.join(path), |(rest, home)| home.join(rest));
        roots.push((Scope::Project, Root::new(files::normalize(&path))));
    }
    let mut seen = HashSet::new();
    roots.retain(|(_, root)| seen.insert(root.path.clone()) && root.path.is_dir());
    Ok(roots)
}

/// The index of the installed skills. Projects with no skills or settings of their own share one.
pub(super) fn installed(env: &Env, only: Option<Harness>) -> Result<Location, CliError> {
    let (roots, places) = (scoped_roots(env, only)?, places(env));
    let in_project = roots.iter().filter(|(scope, _)| *scope == Scope::Project);
    let settings = Choices::files(&env.machine).into_iter();
    let settings = settings.filter(|file| file.starts_with(&places.project) && file.exists());
    let own: Vec<PathBuf> = in_project.map(|(_, root)| root.path.clone()).chain(settings).collect();
    Ok(Location::cached(&places, &(only, own), roots.into_iter().map(|(_, root)| root).collect()))
}
