//! What the importer found, each item with its line.

use skillspec_parser::Span;

use super::bind::Enforcement;
use super::note::ReviewNote;
use super::workflows::Scope;
use crate::model::Tool;

#[derive(Clone)]
pub(super) struct Forbid {
    pub(super) name: String,
    /// The words that it is named after.
    pub(super) subject: String,
    pub(super) description: String,
    pub(super) line: usize,
    pub(super) scope: Scope,
    /// Empty if it is only advice.
    pub(super) calls: Tool,
    pub(super) force: Enforcement,
    /// Why a binding is only proposed.
    pub(super) doubt: String,
}

impl Forbid {
    pub(super) fn is_bound(&self) -> bool {
        self.calls.is_bound() && self.force != Enforcement::Proposed
    }
}

pub(super) struct Requirement {
    pub(super) name: String,
    pub(super) description: String,
    /// A command that may prove it. Projects differ, so it is never more than a proposal.
    pub(super) check: Option<String>,
    pub(super) line: usize,
    pub(super) span: Span,
    pub(super) scope: Scope,
}

/// The names that a part of the contract forbids, or allows only with permission.
#[derive(Default)]
pub(super) struct Limits {
    pub(super) forbid: Vec<String>,
    pub(super) ask: Vec<String>,
}

#[derive(Default)]
pub(super) struct Phase {
    pub(super) id: String,
    pub(super) description: String,
    pub(super) line: usize,
    pub(super) read: Vec<String>,
    pub(super) requires: Vec<String>,
    pub(super) limits: Limits,
    /// The phases that its prose goes back to, with the line that says so.
    pub(super) jumps: Vec<(String, usize)>,
}

#[derive(Default)]
pub(super) struct Route {
    pub(super) id: String,
    pub(super) label: String,
    pub(super) line: usize,
    pub(super) read: Vec<String>,
    pub(super) limits: Limits,
    pub(super) phases: Vec<Phase>,
    /// The words that select it, if it is one of several.
    pub(super) phrase: Option<String>,
}

/// The default route of a skill with several workflows. It asks which of them to take.
pub(super) const OPEN_ROUTE: &str = "general";

#[derive(Default)]
pub(super) struct Content {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) title: String,
    pub(super) description: String,
    pub(super) description_line: usize,
    /// The prose file, from the contract's folder.
    pub(super) prose: String,
    pub(super) triggers: Vec<String>,
    pub(super) forbids: Vec<Forbid>,
    pub(super) requirements: Vec<Requirement>,
    pub(super) limits: Limits,
    pub(super) routes: Vec<Route>,
    pub(super) dependencies: Vec<(String, usize)>,
    pub(super) notes: Vec<ReviewNote>,
}

impl Content {
    /// The route that a request takes: as in a decision, the last phrase that matches wins.
    pub(super) fn route_for(&self, input: &str) -> Option<&Route> {
        let matches = |phrase: &String| crate::phrase::phrase_matches(phrase, input);
        match self.routes.as_slice() {
            [only] => Some(only),
            all => all.iter().rev().find(|route| route.phrase.as_ref().is_some_and(matches)),
        }
    }
}
