//! The clients whose hooks a project's guards need.

use skillspec_harness::hooks::{CLIENTS, Handler, Support};
use skillspec_harness::{Harness, changes, instructions};

use crate::hook::HookTarget;
use crate::{Error, Workspace};

impl Workspace {
    /// The clients to install the hook for when none is named: those that are set up here. If none is,
    /// the commonest ones, and those for which the project has an instruction file.
    pub fn clients_to_guard(&self) -> Vec<&'static Support> {
        let supported = || CLIENTS.iter().filter_map(|client| Support::of(*client));
        let present: Vec<_> =
            supported().filter(|it| it.client.is_present(&self.machine)).collect();
        let is_likely = |Support { client, .. }: &&Support| {
            Harness::DEFAULTS.contains(client)
                || instructions::addresses(self.machine.project_root(), *client)
        };
        if present.is_empty() { supported().filter(is_likely).collect() } else { present }
    }

    /// Makes `target` and `handler` keep what an earlier `hook install` turned on there: suggestions
    /// of skills, and progress without a prompt.
    #[doc(hidden)]
    pub fn keep_hook_options(
        &self,
        target: &mut HookTarget,
        handler: &mut Handler,
    ) -> Result<(), Error> {
        for client in &target.clients {
            for hook in
                self.installed_hooks(client)?.iter().filter(|hook| hook.scope == target.scope)
            {
                let settings = changes::content(&hook.file).ok().flatten();
                handler.route |= hook.handler.route;
                target.allow_progress |=
                    !client.prompts_for_progress(&hook.file, settings.as_deref());
            }
        }
        Ok(())
    }
}
