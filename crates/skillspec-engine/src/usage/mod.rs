//! Recording the use of skills, and reporting on it.

pub(crate) mod misses;
mod report;

use std::sync::LazyLock;

use skillspec_discovery::Taxonomy;
use skillspec_harness::Harness;
use skillspec_index::usage::{self, Event, Filter, Kind, Source, Usage};

pub use self::report::{Group, SkillRow, Totals, UsageReport};
use crate::{Error, Workspace};

const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Which use to count.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct UsageOptions {
    /// Only the use in this project, and not all of the user's.
    pub this_project: bool,
    /// Only the use in this many last days.
    pub days: Option<u32>,
    /// Only the skills of this client.
    pub harness: Option<Harness>,
}

impl Workspace {
    /// Which skills are used, which are missed, and which only take up the listing. The usage
    /// store is first brought up to date with the clients' transcripts.
    pub fn usage(&self, options: &UsageOptions) -> Result<UsageReport, Error> {
        let filter = Filter {
            project: options.this_project.then(|| self.machine.project_root().to_owned()),
            since: options.days.map(|days| self.now_seconds() - i64::from(days) * DAY_SECONDS),
        };
        let mut usage = self.usage_history(true)?;
        self.replay_prompts(&mut usage)?;
        let used = usage.skills(&filter)?;
        Ok(UsageReport::new(&self.machine, &self.library_policy()?, options, &filter, used))
    }

    /// An event that happens now, in the agent session of this shell.
    pub(crate) fn usage_event(&self, skill: &str, kind: Kind, source: Source) -> Event {
        let session = self.machine.session().map(|(_, id)| id.to_owned());
        Event { session, ..Event::new(skill, kind, source, self.now_seconds()) }
    }

    /// Records an event. No job fails because its use could not be counted.
    pub(crate) fn record(&self, event: &Event) {
        let _ = usage::record(&self.places(), event);
    }

    /// The store, with what the clients' transcripts add. Without `persist`, nothing is written.
    pub(crate) fn usage_history(&self, persist: bool) -> Result<Usage, Error> {
        let _task = self.task("Reading transcripts", None);
        let open = if persist { Usage::open } else { Usage::preview };
        let mut usage = open(&self.places())?;
        usage.read_transcripts(&self.machine)?;
        Ok(usage)
    }
}

/// The domain of the built-in taxonomy that a skill belongs to.
pub(crate) fn domain(name: &str, description: &str) -> Option<String> {
    static TAXONOMY: LazyLock<Taxonomy> = LazyLock::new(Taxonomy::builtin);
    TAXONOMY.place(name, description).map(str::to_owned)
}
