//! Holds a past session against a contract, from its transcript alone.
//!
//! Calls go to the same judge as in a hook, and checks count by the same rules as under a guard. The
//! project's files are no longer as they were, so a file counts as changed only if a call is seen to
//! write it.

mod findings;
mod needs;
mod rules;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use skillspec_contract::boundary::{Ground, Place, Reach};
use skillspec_harness::hooks::ToolCall;
use skillspec_harness::sessions::{Call, Ending, Record};
use skillspec_parser::files;

use self::findings::Tally;
pub use self::findings::{Finding, Incident, Kind, Verdict};
use self::needs::Needs;
use self::rules::Plan;
pub use self::rules::Rules;
use crate::enforce::{boundary_calls, shell_line, text_of};

/// One session's course under one contract.
pub struct Replay {
    plan: Arc<Plan>,
    place: Place,
    /// The index of the current phase.
    gate: usize,
    needs: Needs,
    /// By the name of a forbid, a permission or a requirement, the calls that went against it.
    tallies: BTreeMap<String, Tally>,
    /// The first program that ran and could not be seen into.
    opaque: Option<String>,
    /// Why a call may be missing.
    gap: Option<String>,
    /// The user has sent another prompt since the skill was last activated.
    user_moved_on: bool,
    /// The agent has been shown a gate, so its own commands move the run on.
    is_guided: bool,
}

impl Rules {
    /// Begins a replay for the request `prompt`, in a project that lay at `root`.
    pub fn replay(&self, prompt: &str, root: &Path, home: Option<&Path>) -> Replay {
        let place = Place {
            root: root.to_owned(),
            cwd: root.to_owned(),
            home: home.map(Path::to_owned),
            files: None,
        };
        let (needs, tallies, opaque, gap) = Default::default();
        let mut replay = Replay {
            plan: self.plan(prompt),
            place,
            gate: 0,
            needs,
            tallies,
            opaque,
            gap,
            user_moved_on: false,
            is_guided: false,
        };
        replay.close_met_phases();
        replay
    }
}

impl Replay {
    /// The user has sent a prompt.
    pub fn prompt(&mut self) {
        self.user_moved_on = !self.hear_user() && self.plan.is_skill && !self.is_guided;
        self.close_met_phases();
    }

    /// The skill was activated again.
    pub fn activated(&mut self) {
        self.user_moved_on = false;
    }

    /// A part of the transcript cannot be read.
    pub fn gap(&mut self, why: &str) {
        self.gap.get_or_insert_with(|| why.to_owned());
    }

    /// Judges the call in `record`. `folder` is where it ran, unless it says so itself.
    pub fn call(&mut self, call: &Call, record: &Record, folder: &Path) {
        if call.call.housekeeping {
            return;
        }
        let plan = Arc::clone(&self.plan);
        self.place.cwd =
            files::normalize(&folder.join(call.cwd.as_deref().unwrap_or(Path::new(""))));
        let mut reach = Reach::of(Some(&call.call.name), &boundary_calls(&call.call), &self.place);
        if plan.reads_content {
            reach.add_texts(&call.edits, &self.place);
        }
        if call.call.is_search() {
            reach.mark_as_search_tool();
        }
        let written = plan.recorded_paths(&reach, &self.place.root);
        if !matches!(call.ending, Ending::Refused) {
            self.begin_cycle(&written);
        }
        let policy = &plan.policies[self.gate];
        let mut against: Vec<_> = Vec::new();
        for cause in policy.objections(&reach, &self.place) {
            let names = match (cause.ground, cause.tool) {
                (Ground::Unreadable, _) => {
                    policy.forbidden_tools().map(|(name, _)| name.to_owned()).collect()
                }
                (Ground::NotAllowed, _) => vec!["default_deny".to_owned()],
                (_, name) => Vec::from_iter(name),
            };
            against.extend(names.into_iter().map(|name| (name, cause.ground)));
        }
        let line = self.shell_line(&call.call);
        against.extend(
            self.held_back(&reach, &written, line.as_ref()).map(|id| (id, Ground::Forbidden)),
        );
        against.dedup_by(|a, b| a.0 == b.0);
        for (name, ground) in against {
            let doubt = match (&call.ending, ground) {
                (Ending::Refused, _) => {
                    self.tallies.entry(name).or_default().stopped += 1;
                    continue;
                }
                (Ending::Unknown, _) => {
                    Some("the transcript ends before the result of a call that would break it")
                }
                (_, Ground::NeedsPermission) => {
                    Some("a transcript does not show whether the user agreed")
                }
                (_, Ground::Computed | Ground::Unreadable) => {
                    Some("a call was only partly known until it ran")
                }
                _ if self.user_moved_on => Some(
                    "a call broke it after the user's next prompt, which may have asked for that",
                ),
                _ => None,
            };
            self.tallies.entry(name).or_default().add(doubt, || incident(&call.call, record));
        }
        if !matches!(call.ending, Ending::Refused) {
            self.take_evidence(call, &reach, &written, line.as_ref());
        }
    }
}

fn incident(call: &ToolCall, record: &Record) -> Incident {
    let targets = || {
        [call.name.as_str()]
            .into_iter()
            .chain(call.actions.iter().map(text_of))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let text = shell_line(call).filter(|_| !call.is_search()).map_or_else(targets, str::to_owned);
    Incident { call: text, file: record.file.to_owned(), line: record.line, at_ms: record.at_ms }
}
