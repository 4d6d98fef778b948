//! Turns what the rules found in a skill into its report, by applying the settings, suppression
//! comments, the baseline and the score.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use skillspec_harness::Harness;
use skillspec_parser::files::ReadError;

use crate::library::{Listing, SkillInfo};
use crate::rule::{Check, Hit, Hits, Location};
use crate::subject::Subject;
use crate::{
    Baseline, ClientNote, Finding, Group, Level, Options, Root, Rule, Severity, SkillReport,
    Summary, Tokens, rules, score, text,
};

/// The most findings of one rule in one skill, besides those that can be fixed.
const MAX_HITS: usize = 50;

/// A skill's findings before any is left out.
#[derive(Default)]
pub(crate) struct Examined {
    pub(crate) findings: Vec<Finding>,
    /// The path of the skill that it was made from.
    pub(crate) original: Option<String>,
    /// The findings that its original has too. They count for its score, and are not listed.
    shared: Vec<Finding>,
    suppressed: Vec<SuppressedRange>,
    body_tokens: usize,
    clients: Vec<ClientNote>,
}

/// Lines on which a comment hides the findings of one rule.
struct SuppressedRange {
    rule: &'static str,
    file: String,
    lines: RangeInclusive<usize>,
}

impl Examined {
    pub(crate) fn of(member: &SkillInfo, subject: &Subject) -> Self {
        let mut findings = Vec::new();
        for rule in Rule::all() {
            let (Check::Skill(check) | Check::Both(check, _)) = rule.check else { continue };
            let mut hits = Hits::default();
            check(subject, &mut hits);
            cap(&mut hits.0);
            for hit in hits.0 {
                let at = match &hit.place {
                    Location::Text(index, span) => {
                        let document = &subject.documents[*index];
                        let position = document.source().position(span.start);
                        member.locate(&document.path, Some((*span, position)))
                    }
                    Location::File(file, mark) => member.locate(file, *mark),
                    Location::Skill(..) | Location::Collection(..) => continue,
                };
                findings.push(rule.finding(hit, at));
            }
        }
        conceal_secrets(&mut findings);
        let (body_tokens, clients) = (subject.body_tokens, subject.clients.clone());
        let suppressed = suppressed(member, subject);
        Self { findings, suppressed, body_tokens, clients, ..Self::default() }
    }

    /// Sets apart the findings of the skill `own` that its `original` has too.
    pub(crate) fn share_with(&mut self, own: &SkillInfo, original: &SkillInfo, others: &Self) {
        fn key<'f>(finding: &'f Finding, skill: &SkillInfo) -> (&'f str, &'f str, &'f str) {
            let inside = finding.file.strip_prefix(&format!("{}/", skill.path));
            (finding.rule, inside.unwrap_or(&finding.file), &finding.message)
        }
        let others = others.findings.iter().chain(&others.shared);
        let known: FxHashSet<_> = others.map(|finding| key(finding, original)).collect();
        self.shared = self.findings.extract_if(.., |it| known.contains(&key(it, own))).collect();
    }

    /// A skill whose entry file could not be read.
    pub(crate) fn unreadable(member: &SkillInfo, error: &ReadError) -> Self {
        let mut hits = Hits::default();
        rules::unreadable::entry_file(error, &mut hits);
        let finding =
            |hit| rules::unreadable::RULE.finding(hit, member.locate(&member.entry, None));
        let reason = Some("its entry file could not be read");
        let note = |&client| ClientNote { client, loads: false, reason, ignores: Vec::new() };
        Self {
            findings: hits.0.into_iter().map(finding).collect(),
            clients: Harness::ALL.iter().map(note).collect(),
            ..Self::default()
        }
    }
}

/// Removes the excerpt of every finding on or near a line with a secret, so that no report prints
/// one.
fn conceal_secrets(findings: &mut [Finding]) {
    let secrets = findings.iter().filter(|finding| finding.rule == rules::secret::RULE.id);
    let places: Vec<_> = secrets.filter_map(|f| Some((f.file.clone(), f.line?))).collect();
    for finding in findings {
        let shows = |(file, line): &(String, usize)| {
            *file == finding.file && finding.line.is_some_and(|own| own.abs_diff(*line) < 4)
        };
        finding.excerpt = finding.excerpt.filter(|_| !places.iter().any(shows));
    }
}

/// Keeps the first [`MAX_HITS`] and all that can be fixed, and says how many were left out.
fn cap(hits: &mut Vec<Hit>) {
    let (found, mut kept) = (hits.len(), 0);
    hits.retain(|hit| {
        kept += 1;
        kept <= MAX_HITS || hit.is_fixable()
    });
    let left_out = found - hits.len();
    if let Some(last) = hits.last_mut().filter(|_| left_out > 0) {
        last.message += &format!("; {} more are not listed", text::number(left_out));
    }
}

fn suppressed(member: &SkillInfo, subject: &Subject) -> Vec<SuppressedRange> {
    let mut suppressed = Vec::new();
    let may_hide = |rule: &Rule| !subject.foreign || rule.group != Group::Trust;
    for comment in &subject.suppressions {
        let named = comment.ids.iter().flatten().map(|id| Rule::find(id));
        // One unknown id makes the whole comment invalid.
        let Ok(rules) = named.collect::<Result<Vec<_>, _>>() else { continue };
        for rule in rules.iter().filter(|rule| may_hide(rule)) {
            let file = text::join(&member.path, &subject.documents[comment.document].path);
            suppressed.push(SuppressedRange { rule: rule.id, file, lines: comment.lines.clone() });
        }
    }
    suppressed
}

/// Decides what is reported, and keeps the totals.
pub(crate) struct Reporter<'a> {
    roots: &'a [Root],
    options: &'a Options,
    baseline: Option<Baseline>,
    summary: Summary,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(roots: &'a [Root], options: &'a Options) -> Self {
        let levels = Level::ALL.map(|level| (level, 0)).into();
        let summary = Summary { levels, ..Summary::default() };
        Self { roots, options, baseline: options.baseline.clone(), summary }
    }

    pub(crate) fn collection(&mut self, findings: &mut Vec<Finding>) {
        self.filter_and_sort(findings, None, &[]);
        findings.iter_mut().for_each(|finding| finding.penalty = 0);
        self.summary.add(None, findings);
    }

    pub(crate) fn skill(
        &mut self,
        member: SkillInfo,
        draft: Examined,
    ) -> (SkillReport, Vec<Finding>) {
        let Examined { mut findings, original, mut shared, suppressed, body_tokens, clients } =
            draft;
        let sample = member.is_sample();
        if sample {
            let is_trust = |id| Rule::find(id).is_ok_and(|rule| rule.group == Group::Trust);
            for finding in findings.iter_mut().filter(|finding| !is_trust(finding.rule)) {
                (finding.severity, finding.penalty) = (Severity::Info, 0);
                (finding.fixable, finding.fix) = (false, None);
            }
        }
        self.filter_and_sort(&mut findings, Some(&member), &suppressed);
        shared.retain(|finding| self.severity(finding).is_some());
        let score = score::cap_and_sum(findings.iter_mut().chain(&mut shared));
        let loads = |client| !clients.iter().any(|note| note.client == client && !note.loads);
        let skill = SkillReport {
            target: member.target,
            path: member.path,
            name: member.name.map(|(name, _)| name),
            description: member.description.map(|(description, _)| description),
            score,
            level: Level::of(score),
            tokens: Tokens { listing: member.listing.tokens, body: body_tokens },
            listed: member.listed,
            copy_of: original,
            sample,
            loads: Harness::ALL.iter().map(|&client| (client.id(), loads(client))).collect(),
            clients,
        };
        self.summary.add(Some(&skill), &findings);
        (skill, findings)
    }

    pub(crate) fn summary(self, listing: Listing) -> Summary {
        let listing_budget =
            self.options.settings.listing_budget.unwrap_or(listing.default_budget());
        Summary { listing_tokens: listing.tokens, listing_budget, ..self.summary }
    }

    /// The finding's severity under the settings, or `None` if its rule is not wanted.
    fn severity(&self, finding: &Finding) -> Option<Severity> {
        let only = &self.options.only;
        let is_wanted = only.is_empty() || only.iter().any(|rule| rule.id == finding.rule);
        self.options.settings.severity(&self.roots[finding.target], finding).filter(|_| is_wanted)
    }

    fn filter_and_sort(
        &mut self,
        findings: &mut Vec<Finding>,
        skill: Option<&SkillInfo>,
        suppressed: &[SuppressedRange],
    ) {
        findings.retain_mut(|finding| {
            let root = &self.roots[finding.target];
            let Some(severity) = self.severity(finding) else { return false };
            finding.severity = severity;
            let suppresses = |range: &SuppressedRange| {
                (range.rule, &range.file) == (finding.rule, &finding.file)
                    && range.lines.contains(&finding.line.unwrap_or(0))
            };
            if !root.is_offer && suppressed.iter().any(suppresses) {
                self.summary.suppressed += 1;
                return false;
            }
            let known =
                self.baseline.as_mut().is_some_and(|known| known.consume(root, finding, skill));
            self.summary.baselined += usize::from(known);
            !known
        });
        findings.sort_by(|a, b| order(a).cmp(&order(b)));
    }
}

fn order(finding: &Finding) -> impl Ord {
    (Reverse(finding.severity), finding.target, &finding.file, finding.line, finding.column)
}
