//! The ways in which a compile leaves a skill reachable.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the model comes to a skill.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// By an entry of its own.
    Hot,
    /// By its name in the listing, because it needs the client's own activation.
    Named,
    /// By a facade's catalogue, or `route`.
    Warm,
    /// By `route`.
    Cold,
    /// Not at all, as its author or user wants.
    Manual,
}
