//! Drafting guard contracts from a project's instruction files and from skills.

mod follow;
mod install;
mod plan;
mod report;
mod targets;
mod texts;

use std::path::PathBuf;
use std::time::Duration;

use rayon::prelude::*;
use skillspec_harness::{Harness, headless};

use self::plan::Plan;
pub use self::report::{
    Enforced, Enforcement, Guard, Guards, Item, Refusal, Review, Status, Unenforced, Updated,
};
use crate::{Error, Workspace};

/// How long a client may take over its answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(20 * 60);

/// What to draft guards for, and how to treat those that exist.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct GuardOptions {
    /// A skill, a folder to treat as a project, or a file of instructions. By default, the project.
    pub path: Option<PathBuf>,
    /// In place of `path`, every installed skill. Their contracts are kept in the user folder.
    pub installed: bool,
    /// The contract's file, or a folder for all of the contracts.
    pub out: Option<PathBuf>,
    /// Add the new rules of prose that has changed.
    pub update: bool,
    /// Draft a contract again, and keep a backup of it.
    pub force: bool,
    /// Write nothing.
    pub dry_run: bool,
    /// More rules for the contract of `path`, or without one, of the project's instruction files.
    pub proposals: Option<Proposals>,
}

/// Where a model's rules come from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Proposals {
    /// Its answer to [`Workspace::guard_brief`].
    Answer(String),
    /// The user's own client, which is sent that brief and has no tools.
    Client(Harness),
}

impl Workspace {
    /// Drafts a guard contract for the project's instruction files, and one for each skill. No prose
    /// changes, a contract is written only if it enforces something, and one that exists changes only
    /// as `options` say. The rules hold once [`Workspace::install_hook`] has set up a client.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// std::fs::write(workspace.machine().cwd.join("AGENTS.md"), "Never run `git stash`.\n")?;
    /// let drafted = workspace.guard(&Default::default())?;
    /// assert_eq!(drafted.guards[0].contract, "AGENTS.spec.yml");
    /// assert_eq!(drafted.guards[0].rules[0].line, Some(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn guard(&self, options: &GuardOptions) -> Result<Guards, Error> {
        let answer = match &options.proposals {
            None => None,
            Some(Proposals::Answer(text)) => Some(text.clone()),
            Some(Proposals::Client(client)) => {
                let brief = self.guard_brief(options)?;
                let _task = self.task(&format!("Asking {}", client.label()), None);
                Some(headless::ask(*client, &self.machine, &brief, ANSWER_LIMIT)?)
            }
        };
        // The files are read only now, as they may have been edited while the model worked.
        let targets = self.guard_targets(options, answer.is_some())?;
        let tick = self.task("Drafting", Some(targets.len()));
        let results = targets.par_iter().enumerate().map(|(index, target)| {
            let answer = answer.as_ref().filter(|_| index == 0);
            let mut plan =
                Plan::new(self, target, options, answer.is_some()).inspect(|_| tick())?;
            if let Some(answer) = answer {
                plan.add_proposals(answer)?;
            }
            plan.carry_out(options.dry_run)
        });
        let mut all = Guards::default();
        for result in results.collect::<Vec<_>>() {
            result.map_or_else(|error| all.errors.push(error), |guard| all.guards.push(guard));
        }
        Ok(all)
    }

    /// A task that asks a model for the rules that could not be drafted. It holds the prose, and needs
    /// no other context. Give the answer to [`Workspace::guard`] as [`Proposals::Answer`].
    pub fn guard_brief(&self, options: &GuardOptions) -> Result<String, Error> {
        let targets = self.guard_targets(options, true)?;
        Plan::new(self, &targets[0], options, true)?.brief()
    }
}
