//! The names for ranges of the risk score.

use schemars::JsonSchema;
use serde::Serialize;

skillspec_parser::labelled_enum! {
    /// A band of scores.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    pub enum Level {
        /// 0 to 14.
        Low = "low",
        /// 15 to 34.
        Moderate = "moderate",
        /// 35 to 59.
        High = "high",
        /// 60 to 100.
        Critical = "critical",
    }

    /// The level's name in reports and JSON.
    pub const fn as_str;
}

impl Level {
    /// Every level, from the lowest risk to the highest.
    pub const ALL: [Self; 4] = [Self::Low, Self::Moderate, Self::High, Self::Critical];

    /// The level that a risk score falls in.
    pub const fn of(score: u32) -> Self {
        match score {
            0..15 => Self::Low,
            15..35 => Self::Moderate,
            35..60 => Self::High,
            _ => Self::Critical,
        }
    }
}
