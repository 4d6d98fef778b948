//! A plan, as it is shown.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Harness, Problem};

use crate::{Request, Tier};

/// How far a compile has to go. It stops at the first stage that fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Nothing,
    Shorten,
    Facades,
}

/// What the skills add to a listing when none is cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Size {
    pub entries: usize,
    pub chars: usize,
    /// An o200k estimate.
    pub tokens: usize,
    /// The entries that the client shortens, strips to a name or drops.
    pub cut: usize,
}

/// One client's library, before and after.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Plan {
    pub harness: Harness,
    /// With the settings filled in.
    pub request: Request,
    /// What the client's own skills leave, in characters; null if it has no known limit.
    pub room_chars: Option<usize>,
    pub stage: Stage,
    /// The listing is within the budget, and the client cuts nothing.
    pub fits: bool,
    /// The least budget, in tokens, that `after` is within.
    pub needs: usize,
    /// Without any compile.
    pub before: Size,
    pub after: Size,
    /// The most characters that a description keeps; null if none is shortened.
    pub share: Option<usize>,
    pub tiers: Vec<TierTotal>,
    pub facades: Vec<Facade>,
    pub skills: Vec<Placement>,
    /// What the client cannot do, and what that costs.
    pub notes: Vec<String>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TierTotal {
    pub tier: Tier,
    pub skills: usize,
    pub tokens_before: usize,
    /// The facades count towards the warm tier.
    pub tokens_after: usize,
}

/// A generated skill that stands for the hidden skills of one domain.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Facade {
    pub name: String,
    pub domain: String,
    pub path: PathBuf,
    pub description: String,
    pub skills: usize,
    pub body_tokens: usize,
}

/// Where one skill ends up.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Placement {
    /// As the client lists it.
    pub name: String,
    pub path: PathBuf,
    pub plugin: Option<String>,
    pub domain: String,
    pub tier: Tier,
    pub facade: Option<String>,
    /// Its shortened description, if it gets one.
    pub description: Option<String>,
}
