//! Taking skillspec off a project.

use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::author::drift;
use skillspec_contract::{Contract, PROJECT_FILE_NAME, find_contracts};
use skillspec_discovery::FileUpdate;
use skillspec_harness::Scope;
use skillspec_harness::hooks::{CLIENTS, Support};
use skillspec_harness::loader::{self, is_same};
use skillspec_packages::lock;
use skillspec_parser::files;

use crate::author::last_target;
use crate::hook::HookTarget;
use crate::{Error, Workspace};

/// Where, in the user folder, the files that were taken out of projects are kept.
const BACKUPS: &str = "backups/projects";

/// What [`Workspace::uninstall`] did, or would do.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Uninstalled {
    /// False for a dry run.
    pub applied: bool,
    /// The files that had been changed to compile the library, and are now as they were before.
    pub restored: Vec<FileUpdate>,
    /// Why some of those could not be restored.
    pub failures: Vec<String>,
    /// The settings files that the hook was taken out of.
    pub hook_files: Vec<PathBuf>,
    /// The drafted guards, settings, lock and record of runs, which were moved to `backup`.
    pub moved: Vec<PathBuf>,
    /// The folder that now holds them, laid out as they were in the project.
    pub backup: Option<PathBuf>,
    /// The contracts that stay, as they were written by hand or came with a skill.
    pub kept: Vec<PathBuf>,
    /// The user's own settings files whose hook still runs in every project.
    pub user_hook_files: Vec<PathBuf>,
    /// The clients that have skillspec's plugin, whose hook also runs in every project.
    pub plugin_clients: Vec<crate::Harness>,
}

impl Workspace {
    /// Takes the hook out of the project's settings, takes back its compiled library, and moves
    /// skillspec's own files to the user's backups. Skills stay. Without `apply`, nothing changes.
    pub fn uninstall(&self, apply: bool) -> Result<Uninstalled, Error> {
        let root = self.machine.project_root();
        if self.machine.home.as_ref().is_some_and(|home| is_same(home, root)) {
            return Err(Error::UninstallInHome);
        }
        let mut done = Uninstalled { applied: apply, ..Uninstalled::default() };
        // Both steps can change one settings file. In this order, neither leaves it empty.
        let library = self.restore_project_library(apply)?;
        done.failures = library.failures.iter().map(ToString::to_string).collect();
        done.restored = library.files;

        let clients: Vec<_> = CLIENTS.iter().filter_map(|client| Support::of(*client)).collect();
        let target = HookTarget { dry_run: !apply, ..HookTarget::new(clients, Scope::Project) };
        self.remove_hook(&target, |_, edit| {
            done.hook_files.extend(edit.changes().then(|| edit.file.clone()));
        })?;
        let left = target.clients.iter().flat_map(|it| self.installed_hooks(it)).flatten();
        done.user_hook_files =
            left.filter(|it| it.scope == Scope::User).map(|it| it.file).collect();
        done.plugin_clients =
            target.clients.iter().filter(|it| self.has_plugin(it)).map(|it| it.client).collect();

        let pinned = self.list(Some(Scope::Project), &[]).map(|it| it.skills).unwrap_or_default();
        let is_pinned = |file: &Path| {
            let folder = file.parent().unwrap_or(file);
            pinned.iter().any(|it| it.source.is_some() && is_same(&it.path, folder))
        };
        let contracts = find_contracts(root).into_iter().flatten().filter(|it| !is_pinned(it));
        (done.moved, done.kept) = contracts.partition(|file| is_drafted_guard(file, root));
        let own = [PROJECT_FILE_NAME, "skillspec.toml", lock::FILE, ".skillspec"];
        let user_dir = self.user_dir()?;
        let own = own.iter().map(|name| root.join(name)).filter(|path| !user_dir.starts_with(path));
        done.moved.extend(own.filter(|path| path.symlink_metadata().is_ok()));
        if !done.moved.is_empty() {
            let name = root.file_name().unwrap_or_default().to_string_lossy();
            let backup = loader::backup_path(&user_dir.join(BACKUPS), self.now_ms(), "", &name);
            if apply {
                move_all(&done.moved, root, &backup)?;
            }
            done.backup = Some(backup);
        }
        Ok(done)
    }
}

/// Whether `guard` drafted the contract, in the project itself and not behind a link.
fn is_drafted_guard(file: &Path, root: &Path) -> bool {
    let is_drafted =
        |it: Contract| it.additions().is_guard() && it.metadata.contains_key(drift::KEY);
    let folder = file.parent().unwrap_or(file);
    files::real_path(folder).starts_with(files::real_path(root))
        && last_target(folder).is_none()
        && Contract::load(file).is_ok_and(is_drafted)
}

/// Removes nothing before everything is copied.
fn move_all(paths: &[PathBuf], root: &Path, backup: &Path) -> Result<(), Error> {
    for path in paths {
        let copy = backup.join(files::relative(path, root));
        loader::copy_exactly(path, &copy).map_err(|source| Error::Write { path: copy, source })?;
    }
    for path in paths {
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removed.map_err(|source| Error::Write { path: path.clone(), source })?;
    }
    Ok(())
}
