//! The kinds of evidence that a rule can rest on.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// Why a rule exists.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Basis {
    /// The kind of evidence.
    pub kind: BasisKind,
    /// The document or measurement behind it.
    pub source: &'static str,
}

/// The kind of evidence behind a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BasisKind {
    /// A limit that a specification sets.
    Specification,
    /// Something that was measured.
    Measurement,
    /// A judgement of skillspec's own.
    Policy,
}

impl Basis {
    pub(crate) const SPECIFICATION: Self = Self::specification("agentskills.io/specification");
    pub(crate) const CLIENTS: Self = Self::measurement("real clients run against a scripted model");
    pub(crate) const POLICY: Self = Self::policy("skillspec");

    pub(crate) const fn specification(source: &'static str) -> Self {
        Self { kind: BasisKind::Specification, source }
    }

    pub(crate) const fn measurement(source: &'static str) -> Self {
        Self { kind: BasisKind::Measurement, source }
    }

    pub(crate) const fn policy(source: &'static str) -> Self {
        Self { kind: BasisKind::Policy, source }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", skillspec_contract::keyword(&self.kind), self.source)
    }
}
