//! What guard mode needs from outside the runtime: the contracts of installed skills, the project's
//! parameters, and verdicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillspec_align::{Against, Report, Status, align};
use skillspec_contract::{Contract, FILE_NAME, MAX_BYTES};
use skillspec_harness::hooks::{self, Event, EventKind};
use skillspec_harness::{Harness, Installed, Machine};
use skillspec_parser::text::count;
use skillspec_parser::{SKILL_FILE, Source};
use skillspec_runtime::enforce::{Host, Trial};
use skillspec_runtime::{Context, Record, Run};

use crate::{Workspace, escape};

pub(crate) struct HookHost<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) event: &'a Event,
    pub(crate) restriction: Option<String>,
}

impl Host for HookHost<'_> {
    fn restriction(&self) -> Option<&str> {
        self.restriction.as_deref()
    }

    fn activated_guards(&self) -> Vec<(PathBuf, PathBuf)> {
        let mut names = self.event.activated_skills();
        if let EventKind::AfterCall(call, outcome) = &self.event.kind {
            names.extend(
                super::skills::loads(call).filter(|_| outcome.exit().is_none_or(|code| code == 0)),
            );
        }
        if names.is_empty() {
            return Vec::new();
        }
        let machine = self.workspace.of_event(self.event).machine;
        let folders = skill_folders(self.event.client, &names, &machine).into_iter();
        if let Some(trial) = self.trial() {
            let tried = folders.filter(|folder| folder.file_name() == trial.skill.file_name());
            return tried.map(|_| (trial.skill.clone(), trial.contract.clone())).collect();
        }
        folders.filter_map(|folder| Some((folder.clone(), guard_of(&folder, &machine)?))).collect()
    }

    fn has_routed_guards(&self) -> bool {
        let machine = self.workspace.of_event(self.event).machine;
        let roots = self.event.client.roots(&machine).into_iter().map(|root| root.path);
        let roots = roots.chain(machine.state_dir().map(|user| user.join(hooks::INSTALLED_GUARDS)));
        let folders = roots.flat_map(std::fs::read_dir).flatten().flatten();
        let mut contracts =
            folders.flat_map(|folder| Source::read(&folder.path().join(FILE_NAME), MAX_BYTES));
        // Loading each contract would take too long. These words are in any that has rules.
        contracts.any(|source| {
            let has = |word| source.text().contains(word);
            has("guard") && ["when:", "\"when\"", "extends:", "include:"].into_iter().any(has)
        })
    }

    fn trial(&self) -> Option<Trial> {
        Trial::of(&self.workspace.machine)
    }

    fn params(&self, root: &Path) -> Result<BTreeMap<String, String>, String> {
        self.workspace.params_at(root).map_err(|error| error.to_string())
    }

    fn verdict(&self, run: &Run) -> Option<String> {
        let mut context = Context::new(run.root(), self.workspace.now_ms());
        context.user_dir = self.workspace.machine.state_dir();
        let report =
            align(&Record::read(run.dir(), None, &context).ok()?, Against::Snapshot, false).ok()?;
        let is_eventful = report.status != Status::Pass
            || run.state().has_changes()
            || !report.denied_calls.is_empty();
        is_eventful.then(|| verdict_line(run, &report))
    }
}

/// The folders of the installed skills that the client knows by `names`.
pub(crate) fn skill_folders(client: Harness, names: &[String], machine: &Machine) -> Vec<PathBuf> {
    let roots = client.roots(machine);
    // Most skills lie in a folder of their own name, which spares reading all the others.
    let inventory = std::cell::LazyCell::new(|| client.inventory(machine));
    let find = |name: &String| {
        let (plugin, own) =
            name.split_once(':').map_or((None, &**name), |(plugin, own)| (Some(plugin), own));
        let roots = roots
            .iter()
            .filter(|root| root.plugin.as_deref() == plugin && !own.contains(['/', '\\']));
        let is_named = |skill: &&Installed| {
            !skill.command
                && [&*skill.id, skill.skill.name(), &skill.declared_id(), &skill.folder_id()]
                    .contains(&&**name)
        };
        (roots.map(|root| root.path.join(own)).find(|folder| folder.join(SKILL_FILE).is_file()))
            .or_else(|| Some(inventory.skills.iter().find(is_named)?.folder().to_owned()))
    };
    names.iter().filter_map(find).collect()
}

/// The file of a skill's guard contract: the skill's own, or else the one that `guard --installed` wrote.
fn guard_of(folder: &Path, machine: &Machine) -> Option<PathBuf> {
    let own = folder.join(FILE_NAME);
    let is_guard = match Contract::load(&own) {
        Ok(contract) => contract.additions().is_guard(),
        // The hook then tells the user that it cannot be enforced.
        Err(_) => {
            Source::read(&own, MAX_BYTES).is_ok_and(|source| source.text().contains("mode: guard"))
        }
    };
    let installed = || Some(hooks::installed_guard_path(&machine.state_dir()?, folder));
    is_guard.then_some(own).or_else(|| installed().filter(|file| file.is_file()))
}

fn verdict_line(run: &Run, report: &Report) -> String {
    let failed_checks = report.checks.iter().filter(|check| check.status != Status::Pass);
    // A message that quotes the command or file needs no id to be understood.
    let lacking = report.lacking().map(|one| match one.message.contains('`') {
        true => (one.status, one.message.clone()),
        false => (one.status, format!("`{}`: {}", one.id, one.message)),
    });
    let mut faults: Vec<_> =
        failed_checks.map(|check| (check.status, check.message.clone())).chain(lacking).collect();
    faults.sort_by_key(|(status, _)| std::cmp::Reverse(*status));
    let mut parts = vec![match faults.first() {
        Some((_, first)) => {
            escape::line(&skillspec_parser::text::truncate(first, 160, "…")).to_string()
        }
        None => report.tally(),
    }];
    parts.extend((faults.len() > 1).then(|| format!("and {} more", faults.len() - 1)));
    let denied = report.denied_calls.len();
    parts.extend((denied > 0).then(|| format!("{} denied", count(denied, "call"))));
    let name = run.guard_name();
    format!("skillspec: {} for {} ({})", report.status, escape::line(&name), parts.join("; "))
}
