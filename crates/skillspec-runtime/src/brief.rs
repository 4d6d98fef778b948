//! A contract together with its decision for one run, and the copy of the contract that the run
//! keeps.

use std::path::{Path, PathBuf};

use skillspec_contract::{Basis, Decision, Phase, Route, Spec};
use skillspec_parser::files;

use crate::Error;
use crate::digest::digest;

const FOLDER: &str = "contracts";
const MAX_BYTES: u64 = 256 << 20;

/// A contract, and what it decided for a run's request.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Brief {
    /// The contract, with everything that it extends or includes merged in.
    pub spec: Spec,
    /// The decision for the request. Its route is the current one, which the user's answer to a
    /// question may have changed.
    pub decision: Decision,
    /// The skill's folder. Paths in the contract are relative to it.
    pub dir: PathBuf,
}

impl Brief {
    /// Decides `input`. `rerouted` is a route that an answer chose instead of the decided one; it
    /// is ignored if the contract no longer has that route.
    pub fn new(spec: Spec, dir: PathBuf, input: &str, rerouted: Option<&str>) -> Self {
        let mut decision = spec.decide(input);
        if let Some(route) = rerouted.and_then(|id| spec.route(id)) {
            decision.reroute(&spec, &route.id);
        }
        Self { spec, decision, dir }
    }

    /// The current route, unless the decision chose none.
    pub fn route(&self) -> Option<&Route> {
        self.spec.route(self.decision.route.as_ref()?)
    }

    pub(crate) fn phase(&self, id: Option<&str>) -> Option<&Phase> {
        self.decision.phase(id?)
    }

    /// The current route's id, if an answer chose it rather than the rules.
    pub(crate) fn rerouted(&self) -> Option<&str> {
        let selection = self.decision.route_selection.as_ref()?;
        (selection.basis == Basis::ElicitationChoice).then_some(selection.route.as_str())
    }
}

/// A contract as JSON, stored in the run directory under its hash. With it, later commands need not
/// parse YAML, and a run that is copied elsewhere can still be graded.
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

    /// The stored contract with this fingerprint. `None` if the file is missing or was edited.
    pub(crate) fn read(run_dir: &Path, fingerprint: &str) -> Option<Spec> {
        let bytes = files::read(&Self::path(run_dir, fingerprint), MAX_BYTES).ok()?;
        (digest(&bytes) == fingerprint).then(|| serde_json::from_slice(&bytes).ok())?
    }
}
