//! The ways in which a compile leaves a skill reachable.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the model can find a skill.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// It has an entry of its own in the listing.
    Hot,
    /// Only its name is listed, because it needs the client's own activation.
    Named,
    /// A facade's catalogue names it, and `route` finds it.
    Warm,
    /// Only `route` finds it.
    Cold,
    /// The model cannot find it, as its author or user wants.
    Manual,
}
