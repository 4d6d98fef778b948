//! What the importer found, each item with its line.

use rustc_hash::FxHashSet;

use super::note::ReviewNote;
use super::workflows::Scope;
use crate::author::draft::{PHASE, Rule};

/// A rule of the drafter, and the part of a run in which it holds.
pub(super) struct Placed {
    pub(super) rule: Rule,
    pub(super) scope: Scope,
}

/// A requirement that no command can show to be met.
pub(super) struct Requirement {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) line: usize,
    /// Whether it takes a reply from the user, and not a note.
    pub(super) user_turn: bool,
}

pub(super) struct Jump {
    pub(super) when: String,
    pub(super) to: String,
    /// The author's sentence.
    pub(super) reason: Option<String>,
    pub(super) line: usize,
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
    pub(super) jumps: Vec<Jump>,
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

impl Route {
    /// The phase of `step`, or else the last. A route without steps gets one to hold its checks.
    pub(super) fn phase_or_last(&mut self, step: Option<usize>) -> &mut Phase {
        if self.phases.is_empty() {
            let (id, description) = (PHASE.to_owned(), self.label.clone());
            self.phases.push(Phase { id, description, line: self.line, ..Phase::default() });
        }
        let last = self.phases.len() - 1;
        &mut self.phases[step.unwrap_or(last)]
    }
}

/// The default route of a skill with several workflows. From there the agent takes one of them.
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
    /// In the order of their lines.
    pub(super) rules: Vec<Placed>,
    /// The names of those that were drafted from one step alone.
    pub(super) of_one_step: FxHashSet<String>,
    pub(super) requirements: Vec<Requirement>,
    pub(super) limits: Limits,
    pub(super) routes: Vec<Route>,
    pub(super) dependencies: Vec<(String, usize)>,
    pub(super) notes: Vec<ReviewNote>,
}

impl Content {
    /// The rules whose sentence starts on `line`.
    pub(super) fn rules_on(&self, line: usize) -> impl Iterator<Item = &Rule> {
        let first = self.rules.partition_point(|it| (it.rule.quote.line as usize) < line);
        let rules = self.rules[first..].iter().map(|placed| &placed.rule);
        rules.take_while(move |rule| rule.quote.line as usize == line)
    }

    /// The route that a request takes: as in a decision, the last phrase that matches wins.
    pub(super) fn route_for(&self, input: &str) -> Option<&Route> {
        let matches = |phrase: &String| crate::phrase::phrase_matches(phrase, input);
        match self.routes.as_slice() {
            [only] => Some(only),
            all => all.iter().rev().find(|route| route.phrase.as_ref().is_some_and(matches)),
        }
    }
}
