//! The contract as one run sees it, and its snapshot in the run directory.

use std::path::{Path, PathBuf};

use skillspec_contract::{Basis, Decision, Phase, Route, Spec};
use skillspec_parser::files;

use crate::Error;
use crate::digest::digest;

const FOLDER: &str = "contracts";
const MAX_BYTES: u64 = 256 << 20;

/// A contract, and its decision on a run's input.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Brief {
    pub spec: Spec,
    /// Its route is the one in force, which an answer may have changed.
    pub decision: Decision,
    /// The skill's folder, which the contract's paths start from.
    pub dir: PathBuf,
}

impl Brief {
    /// A rerouting to a route that the contract no longer has is dropped.
    pub fn new(spec: Spec, dir: PathBuf, input: &str, rerouted: Option<&str>) -> Self {
        let mut decision = spec.decide(input);
        if let Some(route) = rerouted.and_then(|id| spec.route(id)) {
            decision.reroute(&spec, &route.id);
        }
        Self { spec, decision, dir }
    }

    pub fn route(&self) -> Option<&Route> {
        self.spec.route(self.decision.route.as_ref()?)
    }

    pub(crate) fn phase(&self, id: Option<&str>) -> Option<&Phase> {
        self.decision.phase(id?)
    }

    pub(crate) fn rerouted(&self) -> Option<&str> {
        let selection = self.decision.route_selection.as_ref()?;
        (selection.basis == Basis::ElicitationChoice).then_some(selection.route.as_str())
    }
}

/// A composed contract as JSON, so that steps parse no YAML and a copied run is complete.
pub(crate) struct Snapshot {
    bytes: Vec<u8>,
    pub(crate) fingerprint: String,
}

impl Snapshot {
    pub(crate) fn of(spec: &Spec) -> Self {
        let bytes = spec.to_json().to_string().into_bytes();
        Self { fingerprint: digest(&bytes), bytes }
    }

    fn path(run_dir: &Path, fingerprint: &str) -> PathBuf {
        let hex = fingerprint.rsplit(':').next().unwrap_or_default();
        let short: String = hex.chars().filter(char::is_ascii_hexdigit).take(16).collect();
        run_dir.join(FOLDER).join(short + ".json")
    }

    pub(crate) fn write(&self, run_dir: &Path) -> Result<(), Error> {
        let path = Self::path(run_dir, &self.fingerprint);
        files::write_derived(&path, &self.bytes).map_err(Error::writing(&path))
    }

    pub(crate) fn is_kept(run_dir: &Path, fingerprint: &str) -> bool {
        Self::path(run_dir, fingerprint).is_file()
    }

    /// The contract with this fingerprint, unless its snapshot is lost or edited.
    pub(crate) fn read(run_dir: &Path, fingerprint: &str) -> Option<Spec> {
        let bytes = files::read(&Self::path(run_dir, fingerprint), MAX_BYTES).ok()?;
        (digest(&bytes) == fingerprint).then(|| serde_json::from_slice(&bytes).ok())?
    }
}
