//! The risk score: a sum that a reader can check from the findings.

use crate::{Finding, Rule};

const WORST: u32 = 100;

/// Lowers the penalties, in order, so that no rule passes its ceiling and the total stays within
/// 100. Returns the total, `min(100, Σ min(ceiling, Σ penalties))`. Removing a finding can never
/// raise it.
pub(crate) fn cap_and_sum(findings: &mut [Finding]) -> u32 {
    let mut room: Vec<(&str, u32)> = Vec::new();
    let mut score = 0;
    for finding in findings {
        let at = room.iter().position(|(rule, _)| *rule == finding.rule).unwrap_or_else(|| {
            room.push((finding.rule, Rule::find(finding.rule).map_or(0, |rule| rule.ceiling)));
            room.len() - 1
        });
        finding.penalty = finding.penalty.min(room[at].1).min(WORST - score);
        room[at].1 -= finding.penalty;
        score += finding.penalty;
    }
    score
}
