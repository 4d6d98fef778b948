//! The result of judging an offer.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_doctor::budget::Fit;
use skillspec_doctor::reach::Reach;
use skillspec_doctor::{Finding, Level};
use skillspec_harness::Harness;
use skillspec_harness::loader::Folder;

use super::{Concern, Signature};

/// The decision on each offered skill, with the reasons.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Admission {
    /// The target as it was written.
    pub source: String,
    /// The commit that was judged, if the target was cloned.
    pub commit: Option<String>,
    /// The client whose library the skills would join.
    pub harness: Harness,
    /// Whether every skill passed.
    pub admitted: bool,
    /// What the skills that pass every other check would do to the listing.
    pub budget: Fit,
    /// The library is compiled, so installing compiles it again to keep its budget.
    pub compiled: bool,
    /// The plugins that the offered skills belong to.
    pub plugins: Vec<Plugin>,
    /// The offered skills, in the order of their paths.
    pub skills: Vec<Judged>,
}

/// A plugin in the target.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Plugin {
    /// The name in its manifest.
    pub name: String,
    /// Relative to the target.
    pub path: String,
    /// What it touches besides what its skills do: by hooks, servers, commands and agents.
    pub reach: Reach,
}

/// The decision on one offered skill.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Judged {
    /// The skill's name, which is also that of the folder it would be installed in.
    pub name: String,
    /// Relative to the target.
    pub path: String,
    /// The name of the plugin that it is offered in.
    pub plugin: Option<String>,
    /// Whether no objection refuses it.
    pub admitted: bool,
    /// How it relates to the installed skill of its name.
    pub standing: Standing,
    /// The audit's risk score, from 0 to 100.
    pub score: u32,
    /// The band that the score falls in.
    pub level: Level,
    /// The SPDX id of its licence file; null if there is none, or the text is not a known one.
    pub licence: Option<&'static str>,
    /// Relative to the target.
    pub licence_file: Option<String>,
    /// SHA-256 over the paths, run bits and contents of its files.
    pub hash: String,
    /// What its `skill.oms.sig` shows, if it has one.
    pub signature: Option<Signature>,
    /// The programs, hosts, paths and variables that it names.
    pub reach: Reach,
    /// How it differs from the installed skill of its name.
    pub update: Option<Update>,
    /// Everything that speaks against it, whether or not that refuses it.
    pub objections: Vec<Objection>,
    /// The audit's findings.
    pub findings: Vec<Finding>,
    /// The folder of the installed skill of its name.
    pub replaces: Option<PathBuf>,
    /// Where it was installed.
    pub installed: Option<PathBuf>,
    /// Where the skill that it replaced was put.
    pub backup: Option<PathBuf>,
    /// Its folder in the target, on disk.
    #[serde(skip)]
    pub folder: PathBuf,
    /// Its files, as they were judged and are to be installed.
    #[doc(hidden)]
    #[serde(skip)]
    pub files: Folder,
    /// Where it comes from, spelled the same for every commit.
    #[serde(skip)]
    pub(super) origin: String,
}

/// How a skill relates to the installed one of its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// No installed skill has its name.
    New,
    /// The installed one has the same files.
    Unchanged,
    /// The installed one was admitted from the same source.
    Update,
    /// The installed one comes from elsewhere, or nobody knows from where.
    Namesake,
}

/// How an offered skill differs from the installed one of its name.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Update {
    /// The commit that the installed version was admitted at.
    pub from_commit: Option<String>,
    /// The files that only the offered version has.
    pub added: Vec<String>,
    /// The files whose content or executable bit differs.
    pub changed: Vec<String>,
    /// The files that only the installed version has.
    pub removed: Vec<String>,
    /// What it touches and the installed version does not.
    pub new_reach: Reach,
}

/// One reason not to install a skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Objection {
    /// Its kind, which the policy can refuse or accept.
    pub concern: Concern,
    /// Whether the policy refuses the skill for it.
    pub refuses: bool,
    /// The facts, in words.
    pub message: String,
    /// Whether accepting its concern is what decides if it refuses the skill.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_grave: bool,
}

impl Objection {
    /// One that refuses a skill unless its concern is accepted.
    #[doc(hidden)]
    pub fn new(concern: Concern, refuses: bool, message: String) -> Self {
        Self { concern, refuses, message, is_grave: true }
    }
}
