//! What a ledger's `run_started` row records about its run.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_contract::{Contract, ResourceRole, Spec};
use skillspec_parser::{SKILL_FILE, Source, commands, files, tokens};

use crate::digest::digest;
use crate::guard::Guard;
use crate::plan_additions::PlanAdditions;
use crate::{Brief, Context, Outline, Trace, evidence};

pub(crate) const SCHEMA: &str = "skillspec.run/v1";
/// The format of a guard run, and of one whose contract is v2. An older skillspec would enforce only
/// part of it.
pub(crate) const SCHEMA_V2: &str = "skillspec.run/v2";
const MAX_BYTES: u64 = 16 << 20;

/// The facts of a run that never change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The version of the run's format.
    pub schema: String,
    /// The project root when the run started.
    pub root: PathBuf,
    /// The run directory when the run started.
    pub run_dir: PathBuf,
    /// The hash of the user's request. The text itself is in the decision trace.
    pub input_sha256: String,
    /// The hash of the decision trace.
    pub trace_sha256: String,
    /// Hooks stop enforcing the run after this long without a ledger row. 0 means never.
    pub idle_minutes: u32,
    /// What a guard run is for. `None` for a guided run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) guard: Option<Guard>,
}

impl Origin {
    pub(crate) fn new(run_dir: &Path, brief: &Brief, trace: &Trace, context: &Context) -> Self {
        Self {
            schema: if brief.spec.is_v2() { SCHEMA_V2 } else { SCHEMA }.to_owned(),
            root: context.project.clone(),
            run_dir: run_dir.to_owned(),
            input_sha256: digest(brief.decision.input.as_bytes()),
            trace_sha256: trace.hash(),
            idle_minutes: context.idle_minutes,
            guard: None,
        }
    }

    pub(crate) fn with_guard(self, guard: Option<Guard>) -> Self {
        let schema = if guard.is_some() { SCHEMA_V2.to_owned() } else { self.schema };
        Self { schema, guard, ..self }
    }
}

/// The contract and the plan that a run follows. An edit to the contract, or an answer that changes
/// the route, replaces it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The contract's `id`.
    pub skill_id: String,
    /// The contract's file, then those that it extends and includes, each with its hash.
    pub sources: Vec<(PathBuf, String)>,
    /// The hash of the contract with its parts merged. The run's copy of the contract is named
    /// after it.
    pub spec_fingerprint: String,
    /// The route that was chosen instead of the one that the rules decided on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerouted: Option<String>,
    /// What the run must prove.
    pub outline: Outline,
    /// For each `changed` glob, the hash of the files that it matched when it first appeared in the
    /// run.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub baselines: BTreeMap<String, String>,
    /// The estimated tokens of the skill as plain prose, if that could be found.
    pub prose_tokens: Option<u64>,
    /// The estimated tokens of the skill's `SKILL.md` if that is a loader, and otherwise 0.
    pub loader_tokens: u64,
    /// The values of the contract's parameters.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,
    /// Who chose [`Self::rerouted`], unless the user's answer to a question did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) chosen_by: Option<Chooser>,
    #[serde(default, skip_serializing_if = "PlanAdditions::is_empty")]
    pub(crate) additions: PlanAdditions,
}

/// Who ran the command that chose a route.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Chooser {
    Agent,
    /// Someone outside any agent session that skillspec knows of.
    Terminal,
}

impl fmt::Display for Chooser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Agent { "the agent" } else { "someone at a terminal" })
    }
}

impl Setup {
    /// `earlier` is the setup that this one replaces. Its baselines are kept.
    pub(crate) fn new(
        brief: &Brief,
        spec_fingerprint: String,
        sources: Vec<(PathBuf, String)>,
        root: &Path,
        earlier: Option<&Self>,
    ) -> Self {
        let mut baselines = earlier.map(|setup| setup.baselines.clone()).unwrap_or_default();
        for glob in brief.spec.requirements.values().filter_map(|r| r.changed.as_ref()) {
            baselines.entry(glob.clone()).or_insert_with(|| evidence::hash_glob(root, glob).digest);
        }
        let (prose_tokens, loader_tokens) = prose_and_loader_tokens(&brief.spec, &brief.dir);
        Self {
            skill_id: brief.spec.id.to_string(),
            sources,
            spec_fingerprint,
            rerouted: brief.rerouted().map(str::to_owned),
            outline: Outline::new(&brief.spec, &brief.decision),
            baselines,
            prose_tokens,
            loader_tokens,
            params: brief.params.clone(),
            chosen_by: None,
            additions: PlanAdditions::new(&brief.spec, &brief.decision),
        }
    }
}

pub(crate) fn hash_of_source(path: &Path) -> Option<String> {
    files::read(path, MAX_BYTES).ok().map(|bytes| digest(&bytes))
}

/// A contract's files, by absolute path, with their hashes.
pub(crate) fn sources_of(contract: &Contract, cwd: &Path) -> Vec<(PathBuf, String)> {
    let hashed = |path: &PathBuf| {
        let path = files::normalize(&cwd.join(path));
        let hash = hash_of_source(&path).unwrap_or_default();
        (path, hash)
    };
    contract.sources().iter().map(hashed).collect()
}

/// Estimates the tokens of the skill as prose, and of its loader.
///
/// The prose is the `SKILL.md` beside the contract. If that is a loader, it is the first of these
/// that exists: the files that `entry` reads, the source material, or the files that the routes and
/// phases read.
fn prose_and_loader_tokens(spec: &Spec, dir: &Path) -> (Option<u64>, u64) {
    let text = |name: &str| Source::read(&dir.join(name), MAX_BYTES).ok().map(Source::into_text);
    let count_tokens = |text: &str| tokens::estimate(text) as u64;
    let loader = match text(SKILL_FILE) {
        Some(loader) if loader.contains(&commands::RUN_LOOP.to_string()) => count_tokens(&loader),
        Some(prose) => return (Some(count_tokens(&prose)), 0),
        None => 0,
    };
    let file_of = |reference| str::split(reference, '#').next().unwrap_or_default();
    let entry = spec.entry.iter().flat_map(|entry| entry.read.iter());
    let sources = spec.resources.values().filter(|r| r.role == ResourceRole::SourceMaterial);
    let routes = spec.routes.iter().flat_map(|route| {
        route.read.iter().chain(route.phases().iter().flat_map(|phase| phase.read.iter()))
    });
    let candidates: [indexmap::IndexSet<&str>; 3] = [
        entry.map(String::as_str).map(file_of).collect(),
        sources.map(|resource| resource.path.as_str()).collect(),
        routes.map(String::as_str).map(file_of).collect(),
    ];
    let total = |names: &indexmap::IndexSet<&str>| {
        names
            .iter()
            .filter_map(|name| text(name))
            .map(|prose| count_tokens(&prose))
            .reduce(|a, b| a + b)
    };
    (candidates.iter().find_map(total), loader)
}
