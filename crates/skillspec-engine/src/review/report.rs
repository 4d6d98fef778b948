//! The result of a review: each session's verdict, and the totals by rule.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_align::Status;
use skillspec_contract::author::guard::enforced;
use skillspec_harness::Harness;
use skillspec_harness::sessions::{Session, Unreadable};
use skillspec_parser::files;
use skillspec_runtime::Grade;
use skillspec_runtime::replay::{self, Finding, Verdict};

use super::contracts::{Contracts, Subject};
use super::secrets::masked;
use super::session::Graded;
use crate::Workspace;
use crate::usage::misses::Fitted;

/// Which rules were broken in past sessions, and how often.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Review {
    /// The totals.
    pub summary: Summary,
    /// The most often broken first.
    pub rules: Vec<Rule>,
    /// One for each session and each contract that held in it, oldest first.
    pub sessions: Vec<SessionReview>,
    /// How often a hidden skill was missed. Null if no installed skill is hidden.
    pub discovery: Option<Discovery>,
    /// The transcripts and contracts that could not be read, in whole or in part.
    pub problems: Vec<Problem>,
}

/// Counts of sessions. Each has the worst verdict of its contracts.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The sessions that were read.
    pub transcripts: usize,
    /// The files that could not be read at all.
    pub unreadable: usize,
    /// The sessions that kept every rule.
    pub passed: usize,
    /// Those that broke one.
    pub failed: usize,
    /// Those that skipped a requirement, or whose transcript cannot show everything.
    pub unproven: usize,
    /// Those for which no rule held.
    pub without_rules: usize,
}

/// One rule, over all the sessions in which it held or was owed.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Rule {
    /// The skill that has it; null for the project.
    pub skill: Option<String>,
    /// Its name in the contract.
    pub id: String,
    /// What sort of rule it is.
    pub kind: Kind,
    /// The author's sentence, or else what the rule does.
    pub text: String,
    /// Whether it was drafted from prose for this review.
    pub drafted: bool,
    /// The number of those sessions.
    pub sessions: usize,
    /// Those that kept it.
    pub kept: usize,
    /// Those that broke it.
    pub broken: usize,
    /// Those that owed it and are not seen to meet it. Their status is `unproven`.
    pub skipped: usize,
    /// Those whose transcript cannot show it.
    pub unknown: usize,
    /// The calls against it that were refused before they ran.
    pub stopped_calls: usize,
}

/// The sorts of rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Something that must not be done.
    Forbid,
    /// Something that needs the user's permission.
    Permission,
    /// Something that must be done.
    Requirement,
}

/// One session under one contract.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionReview {
    /// The main agent's transcript, or the database that holds it.
    pub transcript: String,
    /// The client's id for the session.
    pub session: String,
    /// The client.
    pub harness: Harness,
    /// When the session began; null if the transcript does not say.
    pub started_unix_ms: Option<i64>,
    /// The skill whose rules these are; null for the project's.
    pub skill: Option<String>,
    /// The worst status among the obligations.
    pub status: Status,
    /// The requirements that were owed, and the forbids.
    pub obligations: Vec<Obligation>,
}

/// One rule in one session.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Obligation {
    /// Its name in the contract.
    pub id: String,
    /// What sort of rule it is.
    pub kind: Kind,
    /// Whether it was kept.
    pub status: Status,
    /// For a pass: `observed`, or `claimed` if a program ran that cannot be seen into.
    pub grade: Option<Grade>,
    /// Whether it was owed, and no call is seen to meet it.
    pub skipped: bool,
    /// The evidence, or what is missing.
    pub message: Option<String>,
    /// How many calls broke it.
    pub breaches: usize,
    /// How many more were refused before they ran.
    pub stopped_calls: usize,
    /// The first five calls that broke it, or else that may have.
    pub calls: Vec<Breach>,
}

/// A call that goes against a rule.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Breach {
    /// The start of the command line, or the tool with its files. Secrets are masked.
    pub call: String,
    /// The transcript that has it, which may be a subagent's.
    pub transcript: String,
    /// The line of its result there.
    pub line: Option<usize>,
    /// When it ended.
    pub at_unix_ms: i64,
}

/// The requests that a skill fitted which its client does not list with a description.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Discovery {
    /// Their number.
    pub requests: usize,
    /// Those for which no skill was loaded.
    pub missed: usize,
    /// The same, by the skill that fitted.
    pub missed_by_skill: BTreeMap<String, usize>,
}

/// A file that could not be read, in whole or in part.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub file: String,
    /// The line at fault, if one is.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

fn shown(workspace: &Workspace, path: &Path) -> String {
    files::slashed(path.strip_prefix(&workspace.machine.cwd).unwrap_or(path))
}

impl Problem {
    pub(super) fn new(
        workspace: &Workspace,
        file: &Path,
        line: Option<usize>,
        message: String,
    ) -> Self {
        Self { file: shown(workspace, file), line, message }
    }
}

impl Discovery {
    pub(super) fn new(fitted: impl Iterator<Item = Fitted>) -> Self {
        let mut all = Self::default();
        for one in fitted {
            all.requests += 1;
            if !one.was_loaded {
                all.missed += 1;
                *all.missed_by_skill.entry(one.skill).or_default() += 1;
            }
        }
        all
    }
}

impl SessionReview {
    pub(super) fn new(
        workspace: &Workspace,
        session: &Session,
        subject: &Subject,
        first_ms: i64,
        findings: Vec<Finding>,
    ) -> Self {
        let mut obligations: Vec<_> =
            findings.into_iter().map(|one| Obligation::new(workspace, one)).collect();
        obligations.shrink_to_fit();
        Self {
            transcript: shown(workspace, &session.transcript),
            session: session.id.clone(),
            harness: session.client,
            started_unix_ms: (first_ms > 0).then_some(first_ms),
            skill: subject.skill.clone(),
            status: obligations.iter().map(|one| one.status).max().unwrap_or(Status::Pass),
            obligations,
        }
    }
}

impl Obligation {
    fn new(workspace: &Workspace, finding: Finding) -> Self {
        let (status, grade) = match finding.verdict {
            Verdict::Kept(grade) => (Status::Pass, Some(grade)),
            Verdict::Broken => (Status::Fail, None),
            Verdict::Skipped | Verdict::Unknown => (Status::Unproven, None),
        };
        let kind = match finding.kind {
            replay::Kind::Forbid => Kind::Forbid,
            replay::Kind::Permission => Kind::Permission,
            replay::Kind::Requirement => Kind::Requirement,
        };
        let calls = finding.incidents.iter().map(|it| Breach {
            call: masked(&it.call),
            transcript: shown(workspace, &it.file),
            line: it.line,
            at_unix_ms: it.at_ms,
        });
        Self {
            calls: calls.collect(),
            id: finding.id,
            kind,
            status,
            grade,
            skipped: finding.verdict == Verdict::Skipped,
            message: finding.message,
            breaches: finding.breaches,
            stopped_calls: finding.stopped,
        }
    }
}

impl Rule {
    fn new(subject: &Subject, first: &Obligation) -> Self {
        let (contract, id) = (subject.rules.contract(), &first.id);
        let described =
            contract.requirements.get(id.as_str()).and_then(|it| it.description.clone());
        let rule = enforced(contract).into_iter().find(|rule| rule.name == *id);
        let text = rule
            .as_ref()
            .and_then(|rule| rule.text.clone())
            .or(described)
            .or(rule.map(|rule| format!("{id}: {}", rule.does)));
        Self {
            skill: subject.skill.clone(),
            id: id.clone(),
            kind: first.kind,
            text: text.unwrap_or_else(|| id.clone()),
            drafted: subject.is_drafted,
            sessions: 0,
            kept: 0,
            broken: 0,
            skipped: 0,
            unknown: 0,
            stopped_calls: 0,
        }
    }

    fn add(&mut self, one: &Obligation) {
        self.sessions += 1;
        self.stopped_calls += one.stopped_calls;
        *match one.status {
            Status::Pass => &mut self.kept,
            Status::Fail => &mut self.broken,
            Status::Unproven if one.skipped => &mut self.skipped,
            Status::Unproven => &mut self.unknown,
        } += 1;
    }
}

impl Review {
    pub(super) fn new(
        workspace: &Workspace,
        graded: Vec<Graded>,
        unreadable: Vec<Unreadable>,
        contracts: Contracts,
        discovery: Option<Discovery>,
    ) -> Self {
        let mut summary = Summary {
            transcripts: graded.len(),
            unreadable: unreadable.len(),
            ..Summary::default()
        };
        let mut problems = contracts.problems.into_inner().unwrap_or_default();
        problems.extend(
            unreadable.into_iter().map(|it| Problem::new(workspace, &it.file, it.line, it.message)),
        );
        let (mut rules, mut sessions) = (BTreeMap::new(), Vec::new());
        for one in graded {
            problems.extend(one.problems);
            *match one.reviews.iter().map(|(_, review)| review.status).max() {
                None => &mut summary.without_rules,
                Some(Status::Pass) => &mut summary.passed,
                Some(Status::Unproven) => &mut summary.unproven,
                Some(Status::Fail) => &mut summary.failed,
            } += 1;
            for (subject, review) in one.reviews {
                for one in &review.obligations {
                    let key = (subject.skill.clone(), one.id.clone());
                    rules.entry(key).or_insert_with(|| Rule::new(&subject, one)).add(one);
                }
                sessions.push(review);
            }
        }
        let mut rules: Vec<_> = rules.into_values().collect();
        rules.sort_by_key(|rule| {
            std::cmp::Reverse((rule.broken, rule.skipped, rule.stopped_calls, rule.unknown))
        });
        sessions.sort_by_key(|review| review.started_unix_ms);
        problems.sort();
        problems.dedup();
        Self { summary, rules, sessions, discovery, problems }
    }
}
