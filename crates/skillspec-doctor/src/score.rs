//! The risk score: a sum that a reader can check from the findings.

use rustc_hash::FxHashMap;

use crate::{Finding, Rule};

const WORST: u32 = 100;

/// Lowers the penalties, in order, so that no rule passes its ceiling and the total stays within
/// 100. Returns the total, `min(100, Σ min(ceiling, Σ penalties))`. Removing a finding can never
/// raise it.
pub(crate) fn cap_and_sum(findings: &mut [Finding]) -> u32 {
    let mut room = FxHashMap::default();
    let mut score = 0;
    for finding in findings {
        let ceiling = || Rule::find(finding.rule).map_or(0, |rule| rule.ceiling);
        let left = room.entry(finding.rule).or_insert_with(ceiling);
        finding.penalty = finding.penalty.min(*left).min(WORST - score);
        *left -= finding.penalty;
        score += finding.penalty;
    }
    score
}
