//! The result of judging an offer.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_doctor::budget::Fit;
use skillspec_doctor::reach::Reach;
use skillspec_doctor::{Finding, Level};
use skillspec_harness::Harness;

use super::Concern;

/// What would come in, and whether it may.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Admission {
    /// The target as it was written.
    pub source: String,
    /// The commit that was judged, if the target was cloned.
    pub commit: Option<String>,
    pub harness: Harness,
    /// Every skill passed.
    pub admitted: bool,
    /// What the skills that nothing else refuses would do to the listing.
    pub budget: Fit,
    /// The library is compiled, so installing compiles it again to keep its budget.
    pub compiled: bool,
    pub plugins: Vec<Plugin>,
    pub skills: Vec<Judged>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Plugin {
    pub name: String,
    /// Relative to the target.
    pub path: String,
    /// What it touches besides what its skills do: by hooks, servers, commands and agents.
    pub reach: Reach,
}

#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Judged {
    pub name: String,
    /// Relative to the target.
    pub path: String,
    pub plugin: Option<String>,
    pub admitted: bool,
    pub standing: Standing,
    /// The audit's risk score, from 0 to 100.
    pub score: u32,
    pub level: Level,
    /// The SPDX id of its licence file; null if there is none, or the text is not a known one.
    pub licence: Option<&'static str>,
    /// Relative to the target.
    pub licence_file: Option<String>,
    /// SHA-256 over the paths, run bits and contents of its files.
    pub hash: String,
    pub reach: Reach,
    /// How it differs from the installed skill of its name.
    pub update: Option<Update>,
    pub objections: Vec<Objection>,
    /// The audit's findings.
    pub findings: Vec<Finding>,
    /// The folder of the installed skill of its name.
    pub replaces: Option<PathBuf>,
    /// Where it was installed.
    pub installed: Option<PathBuf>,
    /// Where the skill that it replaced was put.
    pub backup: Option<PathBuf>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// Where it comes from, spelled the same for every commit.
    #[serde(skip)]
    pub(super) origin: String,
}

/// How a skill relates to the installed one of its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    New,
    Unchanged,
    /// The installed one was admitted from the same source.
    Update,
    /// The installed one comes from elsewhere, or nobody knows from where.
    Namesake,
}

#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Update {
    /// The commit that the installed version was admitted at.
    pub from_commit: Option<String>,
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    /// What it touches and the installed version does not.
    pub new_reach: Reach,
}

#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Objection {
    pub concern: Concern,
    /// Whether the policy refuses the skill for it.
    pub refuses: bool,
    pub message: String,
}
