//! What an audit found. Every output format is a view of this.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_harness::Harness;
use skillspec_parser::Span;

use crate::basis::Basis;
use crate::level::Level;
use crate::repair::Fix;
use crate::score::MAIN_CLIENTS;

/// The result of an audit.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// What was audited, in the order given.
    pub targets: Vec<TargetReport>,
    /// The audited skills, in the order of their paths.
    pub skills: Vec<SkillReport>,
    /// The findings about the whole collection, then each skill's with the most severe first.
    pub findings: Vec<Finding>,
    /// Totals over all skills and findings.
    pub summary: Summary,
}

/// One folder, file or repository that was audited.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TargetReport {
    /// The target as it was written.
    pub source: String,
    /// The commit that was audited, if the target was cloned.
    pub commit: Option<String>,
}

/// One skill's score, size and support by clients.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SkillReport {
    /// The index of its target.
    pub target: usize,
    /// The skill's folder, relative to the target; `.` if the target is the skill.
    pub path: String,
    /// The name that the frontmatter declares.
    pub name: Option<String>,
    /// The description that the frontmatter declares.
    pub description: Option<String>,
    /// Risk from 0 to 100: the sum of the penalties of the skill's findings.
    pub score: u32,
    /// The band that the score falls in.
    pub level: Level,
    /// What the skill costs in context.
    pub tokens: Tokens,
    /// Whether a model may choose the skill, so that it takes room in the listing.
    pub listed: bool,
    /// The `path` of the skill that this is a copy of, or a build of for another client. It then
    /// adds nothing to the listing, and the findings that both have are listed under that skill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<String>,
    /// Whether it is input for a test, or a template for skills. It then adds nothing to the listing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sample: bool,
    /// Whether each client loads it.
    pub loads: BTreeMap<&'static str, bool>,
    /// The clients that skip it, misread it or ignore some of its fields.
    pub clients: Vec<ClientNote>,
}

impl SkillReport {
    /// The declared name, else the path.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.path)
    }

    /// Whether its entry is counted in [`Summary::listing_tokens`].
    #[doc(hidden)]
    pub fn takes_room(&self) -> bool {
        self.listed && self.copy_of.is_none() && !self.sample
    }
}

/// Estimated o200k token counts.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Tokens {
    /// Of the listing entry, `- name: description`, which every session pays for.
    pub listing: usize,
    /// Of the body, which is paid for when the skill is used.
    pub body: usize,
}

/// How one client falls short with a skill.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ClientNote {
    /// The client that the note is about.
    pub client: Harness,
    /// False if the client skips the skill.
    pub loads: bool,
    /// Why the client skips the skill or, if it loads, misreads it.
    pub reason: Option<&'static str>,
    /// Fields of the frontmatter that other clients act on and this one does not.
    pub ignores: Vec<String>,
}

skillspec_parser::labelled_enum! {
    /// How serious a finding is.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    pub enum Severity {
        /// A measure of risk, or advice.
        Info = "info",
        /// Likely to go wrong.
        Warning = "warning",
        /// Broken, or against the specification.
        Error = "error",
    }

    /// The severity's name in reports, settings and JSON.
    pub const fn as_str;
}

/// One problem that a rule found.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The id of the rule.
    pub rule: &'static str,
    /// The severity after the settings are applied.
    pub severity: Severity,
    /// The index of its target.
    pub target: usize,
    /// The `path` of its skill; null if it is about the collection.
    pub skill: Option<String>,
    /// Relative to the target.
    pub file: String,
    /// From 1; null if the finding is about the file as a whole.
    pub line: Option<usize>,
    /// From 1, in characters.
    pub column: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// How to fix it.
    pub help: String,
    /// What it adds to its skill's score.
    pub penalty: u32,
    /// The evidence that the rule rests on.
    pub basis: Basis,
    /// Whether `--fix` repairs it.
    pub fixable: bool,
    /// The text to quote, unless there is none or it must not be shown.
    #[serde(skip)]
    pub excerpt: Option<Span>,
    #[serde(skip)]
    pub(crate) fix: Option<Fix>,
}

impl Finding {
    /// Its file or, if it is about a whole folder, the entry file of the first skill there. A code
    /// scanner can show a finding only on a file.
    #[doc(hidden)]
    pub fn file_to_show(&self, report: &Report, roots: &[crate::Root]) -> String {
        let is_folder = self.line.is_none() && roots[self.target].join(&self.file).is_dir();
        let mut skills = report.skills.iter().filter(|it| is_folder && it.target == self.target);
        let first = skills.find(|it| self.file == "." || it.path.starts_with(&self.file));
        first.map_or(self.file.clone(), |it| {
            crate::text::join(&it.path, skillspec_parser::SKILL_FILE)
        })
    }
}

/// The totals of an audit.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The number of skills reported on.
    pub skills: usize,
    /// How many of them are copies or builds of another.
    pub copies: usize,
    /// The number of findings that are errors.
    pub errors: usize,
    /// The number of findings that are warnings.
    pub warnings: usize,
    /// The number of findings that are only information.
    pub infos: usize,
    /// Findings that `--fix` repairs.
    pub fixable: usize,
    /// Findings left out because of a comment in the skill.
    pub suppressed: usize,
    /// Findings left out because the baseline has them.
    pub baselined: usize,
    /// Skills at each level. Samples are left out, and so are copies with no finding of their own.
    pub levels: BTreeMap<Level, usize>,
    /// How many of those skills each client skips.
    pub skipped: BTreeMap<&'static str, usize>,
    /// Estimated o200k tokens of the entries of the listed skills.
    pub listing_tokens: usize,
    /// The listing budget in tokens: the one that was set, or else 8,000 characters converted at
    /// this listing's own rate.
    pub listing_budget: usize,
    /// The totals of each rule that found something, by id.
    pub rules: BTreeMap<&'static str, RuleCount>,
}

/// How often one rule found something.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleCount {
    /// The highest among its findings.
    pub severity: Severity,
    /// The number of its findings.
    pub findings: usize,
    /// The number of skills with at least one of them.
    pub skills: usize,
}

impl Summary {
    /// Whether any finding is at least as severe as `threshold`.
    pub fn reaches(&self, threshold: Severity) -> bool {
        self.rules.values().any(|count| count.severity >= threshold)
    }

    /// Counts a skill with its findings, or the findings about the collection.
    pub(crate) fn add(&mut self, skill: Option<&SkillReport>, findings: &[Finding]) {
        if let Some(skill) = skill {
            self.skills += 1;
            self.copies += usize::from(skill.copy_of.is_some());
            let counts = !skill.sample && (skill.copy_of.is_none() || !findings.is_empty());
            *self.levels.entry(skill.level).or_default() += usize::from(counts);
            for (client, loads) in &skill.loads {
                *self.skipped.entry(client).or_default() += usize::from(counts && !loads);
            }
        }
        let mut counted = Vec::new();
        for Finding { rule, severity, fixable, .. } in findings {
            *match severity {
                Severity::Error => &mut self.errors,
                Severity::Warning => &mut self.warnings,
                Severity::Info => &mut self.infos,
            } += 1;
            self.fixable += usize::from(*fixable);
            let none = RuleCount { severity: *severity, findings: 0, skills: 0 };
            let count = self.rules.entry(rule).or_insert(none);
            count.severity = count.severity.max(*severity);
            count.findings += 1;
            if skill.is_some() && !counted.contains(&rule) {
                counted.push(rule);
                count.skills += 1;
            }
        }
    }
}

impl Report {
    /// The findings that belong to no skill.
    pub fn collection_findings(&self) -> &[Finding] {
        &self.findings[..self.findings.partition_point(|finding| finding.skill.is_none())]
    }

    /// Each skill with its findings. The critical skills that Claude Code or Codex skips come
    /// first, and then the highest score. Copies come last.
    pub fn ranked(&self) -> Vec<(&SkillReport, &[Finding])> {
        let mut rest = &self.findings[self.collection_findings().len()..];
        let mut ranked = Vec::with_capacity(self.skills.len());
        for skill in &self.skills {
            let is_its =
                |f: &&Finding| f.target == skill.target && f.skill.as_ref() == Some(&skill.path);
            let (own, later) = rest.split_at(rest.iter().take_while(is_its).count());
            ranked.push((skill, own));
            rest = later;
        }
        let is_skipped = |skill: &SkillReport| {
            skill.level == Level::Critical
                && MAIN_CLIENTS.iter().any(|client| skill.loads.get(client.id()) == Some(&false))
        };
        ranked.sort_by_key(|(skill, _)| {
            (skill.copy_of.is_some(), std::cmp::Reverse((is_skipped(skill), skill.score)))
        });
        ranked
    }

    /// The rules that fired: the most severe first, then the commonest.
    pub fn commonest(&self) -> Vec<(&'static str, RuleCount)> {
        let mut rules: Vec<_> = self.summary.rules.iter().map(|(id, n)| (*id, *n)).collect();
        rules.sort_by_key(|(_, n)| std::cmp::Reverse((n.severity, n.skills, n.findings)));
        rules
    }
}
