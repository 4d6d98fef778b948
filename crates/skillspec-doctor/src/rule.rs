//! What a rule is, and how it reports.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::{Position, Span, nearest};

use crate::fix::Fix;
use crate::library::Library;
use crate::subject::Subject;
use crate::{Finding, Severity, rules};

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub group: Group,
    /// The usual one. The explanation says when a finding gets another.
    pub severity: Severity,
    pub summary: &'static str,
    pub explanation: &'static str,
    /// How to fix it, where a finding has nothing more exact to say.
    pub help: &'static str,
    pub basis: Basis,
    /// What a finding adds to the score; `None` if that grows with what it measures.
    pub penalty: Option<u32>,
    /// The most that the rule adds to one skill's score.
    pub ceiling: u32,
    /// Whether `--fix` repairs any of its findings.
    pub fixable: bool,
    pub(crate) check: Check,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    Skill(fn(&Subject, &mut Hits)),
    Library(fn(&Library, &mut Hits)),
    Both(fn(&Subject, &mut Hits), fn(&Library, &mut Hits)),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Group {
    Loading,
    Discovery,
    Files,
    FollowThrough,
    Contract,
    Trust,
}

impl Group {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Loading => "Loading",
            Self::Discovery => "Discovery",
            Self::Files => "Files and commands",
            Self::FollowThrough => "Follow-through",
            Self::Contract => "Contract",
            Self::Trust => "Trust",
        }
    }
}

/// Why a rule exists.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Basis {
    pub kind: BasisKind,
    pub source: &'static str,
}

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
        let kind = match self.kind {
            BasisKind::Specification => "specification",
            BasisKind::Measurement => "measurement",
            BasisKind::Policy => "policy",
        };
        write!(f, "{kind} ({})", self.source)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no rule `{id}`")]
pub struct UnknownRule {
    pub id: String,
    pub nearest: Option<&'static str>,
}

impl Rule {
    /// Every rule, group by group.
    pub fn all() -> &'static [&'static Self] {
        rules::ALL
    }

    pub fn find(id: &str) -> Result<&'static Self, UnknownRule> {
        rules::ALL.iter().copied().find(|rule| rule.id == id).ok_or_else(|| UnknownRule {
            id: id.to_owned(),
            nearest: nearest(id, rules::ALL.iter().map(|rule| rule.id)),
        })
    }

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

/// A [`Place`] as a report spells it.
pub(crate) struct Located {
    pub(crate) target: usize,
    pub(crate) skill: Option<String>,
    pub(crate) file: String,
    pub(crate) position: Option<Position>,
    pub(crate) span: Option<Span>,
}

/// A span and where it starts, for when its file's text is no longer at hand.
pub(crate) type Mark = (Span, Position);

pub(crate) enum Place {
    /// In one of the subject's documents, by index.
    Text(usize, Span),
    /// A path from the subject's folder.
    File(String, Option<Mark>),
    /// In a file of one of the library's skills, by index.
    Member(usize, String, Option<Mark>),
    /// A path from a target, by index, that belongs to no skill.
    Collection(usize, String),
}

pub(crate) struct Hit {
    pub(crate) place: Place,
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
    pub(crate) fn add(&mut self, place: Place, message: impl Into<String>) -> &mut Hit {
        let (help, severity, penalty, fix) = Default::default();
        let message = message.into();
        self.0.push_mut(Hit { place, message, help, severity, penalty, fix })
    }

    /// A hit in `SKILL.md`.
    pub(crate) fn at(&mut self, span: Span, message: impl Into<String>) -> &mut Hit {
        self.add(Place::Text(0, span), message)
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
