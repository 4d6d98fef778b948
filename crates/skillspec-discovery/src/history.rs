//! The record of use that decides which skills keep an entry of their own.

use rustc_hash::FxHashMap;
use skillspec_index::usage::SkillUse;

/// The record of use that a compile goes by.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// In every project.
    pub everywhere: Vec<SkillUse>,
    /// The part of that in this project, which so counts twice.
    pub here: Vec<SkillUse>,
    /// Unix seconds.
    pub now: i64,
}

/// What the history says of one skill.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Activity {
    pub(crate) heat: f64,
    /// The latest use or miss.
    pub(crate) last: Option<i64>,
}

impl Activity {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self { heat: self.heat + other.heat, last: self.last.max(other.last) }
    }
}

impl History {
    pub(crate) fn by_skill(&self) -> FxHashMap<&str, Activity> {
        let mut skills = FxHashMap::<&str, Activity>::default();
        for record in self.everywhere.iter().chain(&self.here) {
            let last = record.uses.iter().chain(&record.misses).copied().max();
            let known = skills.entry(&record.skill).or_default();
            *known = known.plus(Activity { heat: self.heat(record), last });
        }
        skills
    }

    /// Uses and misses, each worth half as much a month later. A miss may be the router's fault.
    fn heat(&self, record: &SkillUse) -> f64 {
        let faded = |at: &i64| (at.saturating_sub(self.now).min(0) as f64 / 2_592_000.0).exp2();
        record.uses.iter().map(faded).sum::<f64>()
            + record.misses.iter().map(faded).sum::<f64>() / 2.0
    }

    /// The whole days since `then`.
    pub(crate) fn days_since(&self, then: i64) -> i64 {
        self.now.saturating_sub(then) / (24 * 60 * 60)
    }
}
