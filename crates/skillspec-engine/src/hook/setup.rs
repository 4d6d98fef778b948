//! Adding the handler to clients' settings, finding it there, and taking it out.

use std::path::Path;

use skillspec_harness::hooks::{self, Edit, Handler, Installation, Support};
use skillspec_harness::settings::SettingsError;
use skillspec_harness::{Harness, Scope};
use skillspec_runtime::enforce;

use super::overflow;
use crate::{Error, Workspace, session};

/// Whose hook settings to change.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HookTarget {
    /// The clients.
    pub clients: Vec<&'static Support>,
    /// The project's settings, or the user's.
    pub scope: Scope,
    /// Work out each change, and make none.
    pub dry_run: bool,
    /// When installing, also let the agent record its progress without a permission prompt.
    pub allow_progress: bool,
    /// When installing, whether the hook is to warn at the start of a session about skills that another
    /// installer added and that no longer fit the listing. `None` keeps what was chosen before.
    pub warn_overflow: Option<bool>,
}

impl HookTarget {
    /// The settings of `clients` in `scope`.
    pub fn new(clients: Vec<&'static Support>, scope: Scope) -> Self {
        Self { clients, scope, dry_run: false, allow_progress: false, warn_overflow: None }
    }
}

impl Workspace {
    /// Puts `handler` in each client's settings, in place of any earlier one. Every change is
    /// worked out before the first is made, and `done` is called after each: once for the client's
    /// own file, and then for each other file that changes for the sake of subfolders.
    pub fn install_hook(
        &self,
        target: &HookTarget,
        handler: &Handler,
        done: impl FnMut(&Support, &Edit),
    ) -> Result<(), Error> {
        let install = |support: &Support, file: &_, receipts: Option<&_>| {
            let rules = if target.allow_progress { support.progress_rules() } else { Vec::new() };
            hooks::install_allowing(support, file, handler, &rules, receipts)
        };
        let more = |support: &_, receipts: Option<&_>| {
            hooks::install_for_subfolders(support, &self.machine, handler, receipts)
        };
        self.edit_hooks(target, install, more, done)?;
        target.warn_overflow.map_or(Ok(()), |is_on| overflow::set(self, target, is_on))
    }

    /// Takes the handler out again, calling `done` in the same way. Returns the ids of the open
    /// runs, whose ledgers now say that no hook watched them to the end.
    pub fn remove_hook(
        &self,
        target: &HookTarget,
        done: impl FnMut(&Support, &Edit),
    ) -> Result<Vec<String>, Error> {
        let more = |support: &_, receipts: Option<&_>| {
            hooks::remove_for_subfolders(support, &self.machine, receipts)
        };
        overflow::set(self, target, false)?;
        if !self.edit_hooks(target, hooks::remove, more, done)? {
            return Ok(Vec::new());
        }
        let (project, user_dir) = (&self.machine.cwd, self.machine.state_dir());
        Ok(enforce::detach(project, user_dir.as_deref(), "the hook was removed", self.now_ms()))
    }

    /// The handlers that a client has for this project, with whatever would keep them from running.
    pub fn installed_hooks(&self, client: &Support) -> Result<Vec<Installation>, Error> {
        Ok(hooks::installations(client, &self.machine, self.machine.project_root())?)
    }

    /// Whether `client` has the hook here: in its settings, or through skillspec's plugin.
    pub fn has_hook(&self, client: &Support) -> bool {
        self.installed_hooks(client).is_ok_and(|found| !found.is_empty()) || self.has_plugin(client)
    }

    /// Whether skillspec's plugin is installed in `client`.
    pub fn has_plugin(&self, client: &Support) -> bool {
        client.client.has_plugin("skillspec", &self.machine)
    }

    /// Whether the settings of `client` have a hook, and nothing keeps it from running.
    pub(super) fn has_working_hook(&self, client: Harness) -> bool {
        let found = Support::of(client).and_then(|support| self.installed_hooks(support).ok());
        found.is_some_and(|found| found.iter().any(|hook| hook.obstacles.is_empty()))
    }

    /// When `client` last sent an event from this project, in Unix milliseconds.
    pub fn last_hook_event(&self, client: Harness) -> Option<u64> {
        session::last_event(self, client)
    }

    /// Returns whether any file was changed.
    fn edit_hooks(
        &self,
        target: &HookTarget,
        plan: impl Fn(&Support, &Path, Option<&Path>) -> Result<Edit, SettingsError>,
        plan_for_subfolders: impl Fn(&Support, Option<&Path>) -> Result<Vec<Edit>, SettingsError>,
        mut done: impl FnMut(&Support, &Edit),
    ) -> Result<bool, Error> {
        let receipts = self.machine.state_dir().map(|f| f.join(enforce::STATE).join("receipts"));
        let mut edits = Vec::new();
        for support in &target.clients {
            let file = support.file(target.scope, &self.machine, self.machine.project_root());
            edits.push((
                support,
                plan(support, &file.ok_or(Error::NoUserScope)?, receipts.as_deref())?,
            ));
            if target.scope == Scope::Project {
                let more = plan_for_subfolders(support, receipts.as_deref())?;
                edits.extend(more.into_iter().filter(Edit::changes).map(|edit| (support, edit)));
            }
        }
        for (support, edit) in &edits {
            if !target.dry_run {
                edit.apply()?;
            }
            done(support, edit);
        }
        Ok(!target.dry_run && edits.iter().any(|(_, edit)| edit.changes()))
    }
}
