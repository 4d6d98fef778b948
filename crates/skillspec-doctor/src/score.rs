//! The risk score: a sum that a reader can check from the findings.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Finding, Rule};

const WORST: u32 = 100;

/// A band of scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// 0 to 14.
    Low,
    /// 15 to 34.
    Moderate,
    /// 35 to 59.
    High,
    /// 60 to 100.
    Critical,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Low, Self::Moderate, Self::High, Self::Critical];

    pub const fn of(score: u32) -> Self {
        match score {
            0..15 => Self::Low,
            15..35 => Self::Moderate,
            35..60 => Self::High,
            _ => Self::Critical,
        }
    }

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Moderate => "moderate",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

/// Clips the penalties, in order, to each rule's ceiling and to 100 in all, and returns their
/// sum. That is `min(100, Σ min(ceiling, Σ penalties))`, which no removal can raise.
pub(crate) fn settle(findings: &mut [Finding]) -> u32 {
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
