//! The risk score: a sum that a reader can check from the findings.

use rustc_hash::FxHashMap;
use skillspec_harness::Harness;

use crate::{Finding, Group, Rule};

const WORST: u32 = 100;
/// The most that a skill's length and prose add together. It is less than [`SKIPPED`], so a skill
/// that does not load outranks any that only runs long.
const PROSE_CEILING: u32 = 40;
/// The penalty of a skill that one of [`MAIN_CLIENTS`] skips. It is the lowest `critical` score.
pub(crate) const SKIPPED: u32 = 60;
pub(crate) const MAIN_CLIENTS: [Harness; 2] = [Harness::Claude, Harness::Codex];

/// Lowers the penalties, in order, so that no rule passes its ceiling, the rules about prose stay
/// within theirs, and the total stays within 100. Returns the total. Removing a finding can never
/// raise it.
pub(crate) fn cap_and_sum<'a>(findings: impl Iterator<Item = &'a mut Finding>) -> u32 {
    let mut room = FxHashMap::default();
    let (mut score, mut prose) = (0, 0);
    for finding in findings {
        let (left, is_prose) = room.entry(finding.rule).or_insert_with(|| {
            Rule::find(finding.rule).map_or((0, false), |rule| (rule.ceiling, is_about_prose(rule)))
        });
        finding.penalty = finding.penalty.min(*left).min(WORST - score);
        if *is_prose {
            finding.penalty = finding.penalty.min(PROSE_CEILING - prose);
            prose += finding.penalty;
        }
        *left -= finding.penalty;
        score += finding.penalty;
    }
    score
}

fn is_about_prose(rule: &Rule) -> bool {
    rule.group == Group::FollowThrough || matches!(rule.id, "no-contract" | "no-evidence")
}
