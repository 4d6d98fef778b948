//! The contract beside a skill, checked and tested.

use std::path::Path;

use skillspec_contract::{
    BoundaryDefault, Contract, Diagnostic, Evidence, FILE_NAME, LoadError, TestReport,
};
use skillspec_harness::loader::{self, Stale};
use skillspec_parser::{Bundle, Skill, files};

use crate::location::PlacedSpan;

/// The result of validating and testing a skill's contract.
#[derive(Default)]
pub(crate) struct CheckedContract {
    /// `None` if the contract has errors.
    pub(crate) contract: Option<Contract>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Why it could not be checked at all.
    pub(crate) failure: Option<String>,
    pub(crate) tests: Option<TestReport>,
    pub(crate) stale: Option<Stale>,
    /// The file with the skill's instructions, if `SKILL.md` is a compiled loader.
    pub(crate) prose_file: Option<&'static str>,
}

impl CheckedContract {
    /// Whether it is valid, holds something that steers a run, and passes tests of its own.
    pub(crate) fn is_proven(&self) -> bool {
        let passes = self.tests.as_ref().is_some_and(|tests| tests.ok() && tests.passed() > 0);
        passes && self.contract.as_ref().is_some_and(steers) && !self.enforces_nothing()
    }

    /// Whether it stops no call and verifies nothing. That is not asked of a v0 or v1 contract
    /// beside its prose, for which steering has always been enough.
    pub(crate) fn enforces_nothing(&self) -> bool {
        let is_asked = |contract: &&Contract| contract.is_v2() || self.prose_file.is_some();
        self.contract.as_ref().filter(is_asked).is_some_and(|contract| !enforces(contract))
    }

    /// The prose behind a loader, if the contract enforces nothing or serves it all at once.
    pub(crate) fn served_prose(&self) -> Option<&'static str> {
        let has_phases = |c: &Contract| c.routes.iter().any(|route| !route.phases().is_empty());
        let is_served = self.enforces_nothing() || !self.contract.as_ref().is_some_and(has_phases);
        self.prose_file.filter(|_| is_served)
    }
}

/// Whether a hook stops some call for the contract, or a requirement takes more than a claim.
fn enforces(contract: &Contract) -> bool {
    let phases = || contract.routes.iter().flat_map(|route| route.phases());
    let boundaries = || {
        (contract.entry.iter().map(|entry| &entry.tool_boundary))
            .chain(contract.routes.iter().map(|route| &route.tool_boundary))
            .chain(phases().map(|phase| &phase.tool_boundary))
            .flatten()
    };
    let mut limited = boundaries()
        .flat_map(|boundary| boundary.forbid.iter().chain(&boundary.permission_required_for))
        .chain(phases().flat_map(|phase| &phase.forbid))
        .chain(contract.rules.iter().flat_map(|rule| &rule.forbid));
    let additions = contract.additions();
    limited.any(|name| contract.binds(name))
        || boundaries().any(|boundary| boundary.default == Some(BoundaryDefault::Deny))
        || contract.requirements.iter().any(|(id, requirement)| {
            requirement.evidence() != Evidence::Claim || additions.requirement(id).user_turn
        })
}

/// Whether the contract has a rule, a phase or a tool boundary. Routes with only a label add
/// nothing to the prose.
pub(crate) fn steers(contract: &Contract) -> bool {
    let has_boundary = contract.entry.as_ref().is_some_and(|entry| entry.tool_boundary.is_some());
    has_boundary
        || !contract.rules.is_empty()
        || contract.routes.iter().any(|route| !route.phases().is_empty())
}

pub(crate) fn read(skill: &Skill, bundle: &Bundle, foreign: bool) -> Option<CheckedContract> {
    bundle.file(FILE_NAME)?;
    let mut reading = CheckedContract::default();
    match skillspec_contract::check(&skill.folder().join(FILE_NAME)) {
        Ok(checked) => {
            reading.tests = checked.contract.as_ref().map(skillspec_contract::run_tests);
            (reading.contract, reading.diagnostics) = (checked.contract, checked.diagnostics);
        }
        Err(LoadError::Invalid { diagnostics, .. }) => reading.diagnostics = diagnostics,
        Err(error) => reading.failure = Some(error.to_string()),
    }
    // The `extends` of an untrusted contract can name any file, whose text the diagnostics would
    // then quote.
    let is_elsewhere = |d: &Diagnostic| !files::normalize(&d.file).starts_with(skill.folder());
    if foreign && reading.diagnostics.iter().any(is_elsewhere) {
        reading.diagnostics.retain(|diagnostic| !is_elsewhere(diagnostic));
        let failure = "it builds on a file outside the skill that is not a valid contract";
        reading.failure = reading.contract.is_none().then(|| failure.to_owned());
    }
    if loader::is_loader(skill.source().text()) {
        reading.prose_file = Some(loader::PROSE_FILE);
        reading.stale = reading.contract.as_ref().and_then(|c| loader::stale_loader(skill, c));
    }
    Some(reading)
}

/// The contract of a skill that is not itself reported on.
pub(crate) fn valid(folder: &Path) -> Option<Contract> {
    let file = folder.join(FILE_NAME);
    file.is_file().then(|| Contract::load(&file).ok()).flatten()
}

/// Where a diagnostic is, from the skill's folder.
pub(crate) fn locate(diagnostic: &Diagnostic, folder: &Path) -> (String, PlacedSpan) {
    let file = files::slashed(&files::relative(&diagnostic.file, folder));
    let position = diagnostic.source.position(diagnostic.span.start);
    (file, (diagnostic.span, position))
}
