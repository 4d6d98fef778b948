//! A contract together with its decision for one run, and the copy of the contract that the run
//! keeps.

use std::path::{Path, PathBuf};

use skillspec_contract::boundary::Policy;
use skillspec_contract::v2::params::{SKILL_DIR, Syntax, Values, expand, resolve};
use skillspec_contract::v2::{self, Quote};
use skillspec_contract::{Basis, Decision, Phase, Route, Spec};
use skillspec_parser::files;

use crate::Error;
use crate::digest::digest;
use crate::setup::Chooser;

const FOLDER: &str = "contracts";
const MAX_BYTES: u64 = 256 << 20;

/// A contract, and what it decided for a run's request.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Brief {
    /// The contract, with everything that it extends or includes merged in, and with the values of
    /// its parameters put in.
    pub spec: Spec,
    /// The decision for the request. Its route is the current one, which the user's answer to a
    /// question may have changed.
    pub decision: Decision,
    /// The skill's folder. Paths in the contract are relative to it.
    pub dir: PathBuf,
    /// The contract without the values, if that differs from `spec`.
    written: Option<Box<Spec>>,
    pub(crate) params: Values,
}

impl Brief {
    /// Decides `input`. `rerouted` is a route that an answer chose instead of the decided one; it
    /// is ignored if the contract no longer has that route.
    pub fn new(spec: Spec, dir: PathBuf, input: &str, rerouted: Option<&str>) -> Self {
        Self::with_params(spec, dir, input, rerouted, Values::new())
    }

    /// Like [`Self::new`], with these values for the contract's parameters.
    #[doc(hidden)]
    pub fn with_params(
        written: Spec,
        dir: PathBuf,
        input: &str,
        rerouted: Option<&str>,
        params: Values,
    ) -> Self {
        let (spec, written) = match written.is_v2() || !params.is_empty() {
            true => (resolve(&written, &params), Some(Box::new(written))),
            false => (written, None),
        };
        let mut decision = spec.decide(input);
        if let Some(route) = rerouted.and_then(|id| spec.route(id)) {
            decision.reroute(&spec, &route.id);
        }
        Self { spec, decision, dir, written, params }
    }

    /// The contract as it was written, without the values of its parameters.
    #[doc(hidden)]
    pub fn written(&self) -> &Spec {
        self.written.as_deref().unwrap_or(&self.spec)
    }

    /// The same contract and request on another route.
    pub(crate) fn on_route(&self, route: &str) -> Self {
        let (spec, dir, input) = (self.written().clone(), self.dir.clone(), &self.decision.input);
        Self::with_params(spec, dir, input, Some(route), self.params.clone())
    }

    /// Says in the decision who chose its route, if that was not the user's answer.
    pub(crate) fn chosen_by(mut self, chooser: Option<Chooser>) -> Self {
        if let (Some(chooser), Some(selection)) = (chooser, &mut self.decision.route_selection) {
            selection.reason = Some(format!("{chooser} chose it"));
        }
        self
    }

    /// The policy for tool calls in `phase`.
    pub(crate) fn policy(&self, phase: Option<&str>) -> Policy {
        Policy::new(&self.spec, &self.decision, phase)
    }

    /// Text from one of the skill's files, with the run's parameters and the skill's folder put in.
    pub(crate) fn expand(&self, prose: &str) -> String {
        let mut values = self.params.clone();
        values.insert(SKILL_DIR.to_owned(), files::slashed(&self.dir));
        expand(prose, Syntax::Text, &values)
    }

    /// The current route, unless the decision chose none.
    pub fn route(&self) -> Option<&Route> {
        self.spec.route(self.decision.route.as_ref()?)
    }

    pub(crate) fn phase(&self, id: Option<&str>) -> Option<&Phase> {
        self.decision.phase(id?)
    }

    /// The current route's id, if it was chosen in place of the one that the rules decided on.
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
        let bytes = serde_json::json!(spec).to_string().into_bytes();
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

    /// One of the stored contract's quotes. This is much quicker than reading all of it.
    pub(crate) fn quote(run_dir: &Path, fingerprint: &str, name: &str) -> Option<Quote> {
        v2::stored_quote(&files::read(&Self::path(run_dir, fingerprint), MAX_BYTES).ok()?, name)
    }

    /// The stored contract with this fingerprint. `None` if the file is missing or was edited.
    pub(crate) fn read(run_dir: &Path, fingerprint: &str) -> Option<Spec> {
        let bytes = files::read(&Self::path(run_dir, fingerprint), MAX_BYTES).ok()?;
        (digest(&bytes) == fingerprint).then(|| serde_json::from_slice(&bytes).ok())?
    }
}
