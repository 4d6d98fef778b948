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
    /// The listing fits as it is.
    Nothing,
    /// Long descriptions are shortened.
    Shorten,
    /// Skills are hidden behind one generated skill for each domain.
    Facades,
}

/// What the skills add to a listing when none is cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Size {
    /// The number of entries, facades included.
    pub entries: usize,
    /// Their length in characters.
    pub chars: usize,
    /// An o200k estimate.
    pub tokens: usize,
    /// The entries that the client shortens, strips to a name or drops.
    pub cut: usize,
}

/// One client's library, before and after a compile.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Plan {
    /// The client.
    pub harness: Harness,
    /// The options of the compile, with the settings filled in.
    pub request: Request,
    /// What the client's own skills leave, in characters; null if it has no known limit.
    pub room_chars: Option<usize>,
    /// How far the compile goes.
    pub stage: Stage,
    /// The listing is within the budget, and the client cuts nothing.
    pub fits: bool,
    /// The least budget, in tokens, that `after` is within.
    pub needs: usize,
    /// The listing without any compile.
    pub before: Size,
    /// The listing with this plan applied.
    pub after: Size,
    /// The most characters that a description keeps; null if none is shortened.
    pub share: Option<usize>,
    /// The totals of each tier that is in use.
    pub tiers: Vec<TierTotal>,
    /// The skills that the compile generates.
    pub facades: Vec<Facade>,
    /// Where each listed skill ends up.
    pub skills: Vec<Placement>,
    /// What the client cannot do, and what that costs.
    pub notes: Vec<String>,
    /// What went wrong in reading the client's skills and settings.
    pub problems: Vec<Problem>,
}

/// The skills of one tier, and what they cost in the listing.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TierTotal {
    /// The tier that these totals are for.
    pub tier: Tier,
    /// The number of skills in it.
    pub skills: usize,
    /// The estimated tokens of their entries without any compile.
    pub tokens_before: usize,
    /// The same with the plan applied. The facades count towards the warm tier.
    pub tokens_after: usize,
}

/// A generated skill that stands for the hidden skills of one domain.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Facade {
    /// The name under which the client lists it.
    pub name: String,
    /// The domain, or `other` for the skills that no other facade takes.
    pub domain: String,
    /// The `SKILL.md` that is generated.
    pub path: PathBuf,
    /// Its text in the listing.
    pub description: String,
    /// The number of hidden skills behind it.
    pub skills: usize,
    /// The estimated tokens that opening it costs.
    pub body_tokens: usize,
}

/// Where one skill ends up.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Placement {
    /// The name under which the client lists it.
    pub name: String,
    /// Its entry file.
    pub path: PathBuf,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// The domain that it was placed in, or `other`.
    pub domain: String,
    /// How the model can find it.
    pub tier: Tier,
    /// The name of the facade that it is hidden behind.
    pub facade: Option<String>,
    /// Its shortened description, if it gets one.
    pub description: Option<String>,
}
