//! Detects a loader that is out of date.

use std::fmt;

use skillspec_contract::Contract;
use skillspec_parser::Skill;

use super::Target;
use super::original::Original;
use super::stamp::{hash, read};

/// A loader that no longer matches the contract beside it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stale {
    /// The line of the stamp in `SKILL.md`.
    pub line: usize,
    /// What the loader was compiled for.
    pub target: Target,
}

impl fmt::Display for Stale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target.id();
        write!(f, "the contract or this loader has changed since it was compiled for {target}")
    }
}

/// Checks a loader against its contract. `None` if it is up to date, or if `skill` is not a loader.
pub fn stale_loader(skill: &Skill, contract: &Contract) -> Option<Stale> {
    let (line, target, stamped) = read(skill.source().text())?;
    let original = Original::find(contract).ok().flatten();
    let fresh = hash(contract, original.as_ref().map(|original| &original.skill), skill.body());
    (fresh != stamped).then_some(Stale { line, target })
}
