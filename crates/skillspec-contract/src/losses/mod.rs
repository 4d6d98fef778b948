//! Every way in which one contract is less safe than another. Composition demands a reason for
//! each, and `diff` fails on any.

mod additions;
mod bindings;
mod routing;
mod rules;
mod scopes;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Spec;
pub(crate) use bindings::uncovered;
pub(crate) use routing::{probes, reroutes};

/// One safeguard that the old contract has and the new one lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Loss {
    /// The sort of safeguard.
    pub kind: LossKind,
    /// The name by which `weakens` accepts the loss.
    pub name: String,
    /// What is lost, and where.
    pub message: String,
    /// The keys and ids that lead to the text most likely to have caused it.
    #[serde(skip)]
    pub(crate) path: Vec<String>,
}

/// A sort of safeguard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LossKind {
    /// Something forbidden no longer is.
    Forbid,
    /// Something need no longer be proven, or is proven another way.
    Requirement,
    /// The user is no longer asked.
    Permission,
    /// More is allowed.
    Allow,
    /// An input now takes a route with fewer safeguards.
    Route,
}

impl Loss {
    fn new(kind: LossKind, name: &str, message: String, path: &[&str]) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            message,
            path: path.iter().map(|&step| step.to_owned()).collect(),
        }
    }
}

/// What `new` has lost, apart from inputs that it routes elsewhere: see [`reroutes`].
pub(crate) fn losses(old: &Spec, new: &Spec) -> Vec<Loss> {
    let mut lost = scopes::losses(old, new);
    lost.extend(rules::losses(old, new));
    lost.extend(bindings::losses(old, new));
    lost.extend(additions::losses(old, new));
    lost
}
