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
    /// Since the latest use or miss.
    pub(crate) idle_days: Option<u32>,
}

impl Activity {
    pub(crate) fn plus(self, other: Self) -> Self {
        let idle_days = self.idle_days.into_iter().chain(other.idle_days).min();
        Self { heat: self.heat + other.heat, idle_days }
    }
}

impl History {
    pub(crate) fn by_skill(&self) -> FxHashMap<&str, Activity> {
        let mut skills = FxHashMap::<&str, Activity>::default();
        for record in self.everywhere.iter().chain(&self.here) {
            let idle_days = record.idle_days(self.now);
            let known = skills.entry(&record.skill).or_default();
            *known = known.plus(Activity { heat: record.heat(self.now), idle_days });
        }
        skills
    }

    /// The whole days since `then`.
    pub(crate) fn days_since(&self, then: i64) -> i64 {
        self.now.saturating_sub(then) / (24 * 60 * 60)
    }
}
