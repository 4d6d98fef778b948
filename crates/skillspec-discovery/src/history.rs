//! The record of use that decides which skills keep an entry of their own.

use rustc_hash::FxHashMap;
use skillspec_index::usage::SkillUse;

const DAY_SECONDS: i64 = 24 * 60 * 60;
/// The days after which a use counts half. A favourite skill outlasts a quiet week, and a change of
/// work still shows soon.
const HALF_LIFE_DAYS: f64 = 30.0;

/// The past use of skills, which a compile ranks them by.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// The use in all projects.
    pub everywhere: Vec<SkillUse>,
    /// The use in this project. It is in `everywhere` too, and so counts twice.
    pub here: Vec<SkillUse>,
    /// The present time, in Unix seconds.
    pub now: i64,
}

/// What the history says of one skill.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Activity {
    pub(crate) use_score: f64,
    /// The days since the latest use or miss.
    pub(crate) idle_days: Option<i64>,
}

impl Activity {
    pub(crate) fn plus(self, other: Self) -> Self {
        let idle_days = self.idle_days.into_iter().chain(other.idle_days).min();
        Self { use_score: self.use_score + other.use_score, idle_days }
    }
}

impl History {
    pub(crate) fn by_skill(&self) -> FxHashMap<&str, Activity> {
        let mut skills = FxHashMap::<&str, Activity>::default();
        for record in self.everywhere.iter().chain(&self.here) {
            let idle_days =
                record.uses.iter().chain(&record.misses).map(|&at| self.days_since(at)).min();
            let known = skills.entry(&record.skill).or_default();
            *known = known.plus(Activity { use_score: self.use_score(record), idle_days });
        }
        skills
    }

    /// Sums the uses and misses, with older ones counting less. All decay at the same rate, so the
    /// mere passing of time never reorders skills.
    fn use_score(&self, record: &SkillUse) -> f64 {
        let days = |at: i64| self.now.saturating_sub(at).max(0) as f64 / DAY_SECONDS as f64;
        let faded = |&at: &i64| (-days(at) / HALF_LIFE_DAYS).exp2();
        record.uses.iter().chain(&record.misses).map(faded).sum()
    }

    /// The whole days since `then`.
    pub(crate) fn days_since(&self, then: i64) -> i64 {
        self.now.saturating_sub(then) / DAY_SECONDS
    }
}
