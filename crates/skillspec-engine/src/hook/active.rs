//! The skills that agents have loaded in a project, with the restrictions that these bring.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::Harness;

use super::agents::{self, AgentRecord};
use crate::{Workspace, session};

/// A skill is listed for this long after it was loaded, because no client reliably tells that a
/// session has ended.
const LISTED_FOR_MS: u64 = 12 * 3_600_000;

/// A skill that an agent has loaded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ActiveSkill {
    /// The skill's id, or the name by which the client activated it.
    pub skill: String,
    /// The agent's client.
    pub harness: Harness,
    /// The client's id for the session.
    pub session: String,
    /// The id of the subagent that loaded it, or null for the main agent.
    pub agent: Option<String>,
    /// When it was last loaded. Null if a compaction has since taken it out of the agent's context,
    /// and only its restrictions remain.
    pub loaded_unix_ms: Option<u64>,
    /// Those of its `disallowed-tools` that the hook denies now. They end at the user's next prompt.
    pub disallowed: Vec<String>,
}

impl Workspace {
    /// The skills that hooks have seen loaded in this project in the last 12 hours, and those that
    /// still restrict their session, oldest first.
    pub fn active_skills(&self) -> Vec<ActiveSkill> {
        let project = self.machine.project_root();
        let records = agents::all(self).filter(|record| record.project.as_deref() == Some(project));
        let mut all: Vec<ActiveSkill> =
            records.flat_map(|record| self.loaded_by(&record)).collect();
        all.sort_by(|a, b| (a.loaded_unix_ms, &a.skill).cmp(&(b.loaded_unix_ms, &b.skill)));
        all
    }

    fn loaded_by(&self, record: &AgentRecord) -> Vec<ActiveSkill> {
        let (session, agent) = (session::skills_of(self, &record.session), record.agent.as_deref());
        // The main agent's skills also restrict its subagents, and are listed only as its own.
        let restricting = session.restricting(None).filter(|_| agent.is_none());
        let mut times: BTreeMap<&str, Option<u64>> =
            restricting.map(|loaded| (loaded.skill.as_str(), None)).collect();
        for active in session.active(agent) {
            let skill = active.loaded.skill.as_str();
            if times.contains_key(skill)
                || self.now_ms().saturating_sub(active.at_ms) < LISTED_FOR_MS
            {
                times.insert(skill, Some(active.at_ms));
            }
        }
        let describe = |(skill, loaded_unix_ms): (&str, _)| {
            let latest = session.restricting(agent).filter(|loaded| loaded.skill == skill).last();
            ActiveSkill {
                skill: skill.to_owned(),
                harness: record.client,
                session: record.session.clone(),
                agent: record.agent.clone(),
                loaded_unix_ms,
                disallowed: latest.map(|loaded| loaded.disallowed.clone()).unwrap_or_default(),
            }
        };
        times.into_iter().map(describe).collect()
    }
}
