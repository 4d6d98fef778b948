//! What a library costs in a client's listing, and what one skill costs in a session.

mod client;
mod fit;
mod skill;
mod startup;

pub use client::{ClientBudget, EntryCost, SourceCost, Unlisted};
pub use fit::{Fit, fit};
pub use skill::SkillCost;
pub use startup::{AgentCost, HookCost, StartupCost};

use skillspec_parser::tokens;

/// The estimated o200k tokens of one line of a listing, with its line feed.
pub fn line_tokens(line: &str) -> usize {
    if line.is_empty() { 0 } else { tokens::estimate(&format!("{line}\n")) }
}
