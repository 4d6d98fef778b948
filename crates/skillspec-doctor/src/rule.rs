//! What a rule is, and how it reports.

use std::borrow::Cow;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use skillspec_parser::Span;

use crate::basis::Basis;
use crate::library::Library;
pub(crate) use crate::location::{Located, Location};
use crate::repair::Fix;
use crate::report::{Finding, Severity};
use crate::subject::Subject;

/// One check of the audit, with its documentation.
#[derive(Debug)]
pub struct Rule {
    /// The name in reports, settings and suppression comments, such as `reference-missing`.
    pub id: &'static str,
    /// The heading under which it is listed.
    pub group: Group,
    /// The usual severity of its findings. The explanation says when one gets another.
    pub severity: Severity,
    /// What it finds, in one sentence.
    pub summary: &'static str,
    /// Why that matters, and exactly when it is reported.
    pub explanation: &'static str,
    /// How to fix a finding that has no more specific advice of its own.
    pub help: &'static str,
    /// The evidence that the rule rests on.
    pub basis: Basis,
    /// What a finding adds to the score; `None` if that grows with what it measures.
    pub penalty: Option<u32>,
    /// The most that the rule adds to one skill's score.
    pub ceiling: u32,
    /// Whether `--fix` repairs any of its findings.
    pub fixable: bool,
    pub(crate) check: Check,
}

/// What a rule looks at: each skill, the whole library, or both.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    Skill(fn(&Subject, &mut Hits)),
    Library(fn(&Library, &mut Hits)),
    Both(fn(&Subject, &mut Hits), fn(&Library, &mut Hits)),
}

skillspec_parser::labelled_enum! {
    /// The subject of a rule.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Group {
        /// Whether clients can read the skill at all.
        Loading = "Loading",
        /// Whether a model will choose it from the listing.
        Discovery = "Discovery",
        /// Whether the files and programs that it needs are there.
        Files = "Files and commands",
        /// Whether a model will keep to its instructions.
        FollowThrough = "Follow-through",
        /// Whether it has a valid, tested contract.
        Contract = "Contract",
        /// Whether it is safe and permitted to install.
        Trust = "Trust",
    }

    /// The group's heading in reports.
    pub const fn title;
}

impl Rule {
    pub(crate) fn finding(&self, hit: Hit, at: Located) -> Finding {
        Finding {
            rule: self.id,
            severity: hit.severity.unwrap_or(self.severity),
            target: at.target,
            skill: at.skill,
            file: at.file,
            line: at.position.map(|position| position.line),
            column: at.position.map(|position| position.column),
            message: hit.message,
            help: hit.help.unwrap_or(self.help.into()).into_owned(),
            penalty: hit.penalty.or(self.penalty).unwrap_or(0),
            basis: self.basis,
            fixable: hit.fix.is_some(),
            excerpt: at.span,
            fix: hit.fix,
        }
    }
}

/// A finding as a rule reports it. What it leaves unset comes from the [`Rule`].
pub(crate) struct Hit {
    pub(crate) place: Location,
    pub(crate) message: String,
    help: Option<Cow<'static, str>>,
    severity: Option<Severity>,
    penalty: Option<u32>,
    fix: Option<Fix>,
}

/// What one rule found.
#[derive(Default)]
pub(crate) struct Hits(pub(crate) Vec<Hit>);

impl Hits {
    pub(crate) fn add(&mut self, place: Location, message: impl Into<String>) -> &mut Hit {
        let (help, severity, penalty, fix) = Default::default();
        let message = message.into();
        self.0.push_mut(Hit { place, message, help, severity, penalty, fix })
    }

    /// A hit in `SKILL.md`.
    pub(crate) fn at(&mut self, span: Span, message: impl Into<String>) -> &mut Hit {
        self.add(Location::Text(0, span), message)
    }
}

impl Hit {
    pub(crate) fn help(&mut self, help: impl Into<Cow<'static, str>>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = Some(severity);
        self
    }

    pub(crate) fn penalty(&mut self, points: usize) -> &mut Self {
        self.penalty = Some(u32::try_from(points).unwrap_or(u32::MAX));
        self
    }

    pub(crate) fn fix(&mut self, fix: Option<Fix>) -> &mut Self {
        self.fix = fix;
        self
    }

    pub(crate) fn is_fixable(&self) -> bool {
        self.fix.is_some()
    }
}

/// Gathers the `items` that have the same cause, in the order in which each cause first appears.
pub(crate) fn group_by<T, K: Hash + Eq + Clone>(
    items: impl IntoIterator<Item = T>,
    cause: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut index) = (Vec::<(K, Vec<T>)>::new(), FxHashMap::default());
    for item in items {
        let at = *index.entry(cause(&item)).or_insert_with_key(|key: &K| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[at].1.push(item);
    }
    groups
}
