//! What a draft holds, what it leaves to the prose, and whether a guided run is worth its calls.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::obligations::Kind;
use skillspec_parser::text::list_and_more;
use skillspec_parser::{BlockKind, Span, tokens};

use super::Importer;
use super::content::Content;
use super::note::ReviewNote;
use super::rules::overlap;
use super::words::plain;
use crate::author::draft::Action;

/// With fewer tokens than this in its steps, a workflow costs less to read at once than in gates.
const LONG_STEPS: usize = 1_000;

/// What a draft holds.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DraftSummary {
    /// The number of routes. With several workflows, this includes the one that names the others.
    pub routes: usize,
    /// The number of phases in all routes.
    pub phases: usize,
    /// The number of checks that a phase must meet.
    pub requirements: usize,
    /// The number of prohibitions, enforceable or not. Those that are not stay in the prose.
    pub forbids: usize,
    /// The forbids that name real calls, and so can be enforced.
    pub bound_forbids: usize,
    /// The number of programs that the skill's commands need.
    pub dependencies: usize,
    /// The sentences and checklist items of the prose that demand or forbid something.
    pub obligations: usize,
    /// Those of them that became a requirement or a forbid. The others are served as prose.
    pub obligations_captured: usize,
    /// The number of points that a person should settle.
    pub review_required: usize,
    /// Whether a guided run would add anything to the prose.
    pub guided_run: GuidedRun,
    /// The sentences that look like rules, in a language that the importer cannot read.
    pub unread_rules: Vec<UnreadRule>,
}

/// Whether a guided run would add anything to a skill's prose.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GuidedRun {
    /// The steps are long, or one has a requirement or a limit of its own.
    Helps,
    /// The skill has no explicit steps.
    #[default]
    NoSteps,
    /// The steps are short, and none has a requirement or a limit of its own.
    ShortSteps,
}

/// A sentence that may be a rule, and is only served as prose.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct UnreadRule {
    /// Its line in the prose.
    pub line: usize,
    /// The sentence.
    pub text: String,
}

impl Importer<'_> {
    /// Also completes the notes with what is left to the prose.
    pub(super) fn summarize(&self, content: &mut Content) -> DraftSummary {
        let required: FxHashSet<_> = content.requirements.iter().map(|it| it.line).collect();
        let is_left = |span: &Span| {
            let (line, text) = (self.line(*span), &self.text()[span.range()]);
            !required.contains(&line)
                && !content.rules_on(line).any(|it| overlap(&it.quote.text, text))
        };
        let blocks = self.skill.outline().blocks.iter();
        let boxes = blocks.filter(|b| matches!(b.kind, BlockKind::Item { checkbox: true, .. }));
        let stated = self.skill.obligations().iter();
        let prohibitions = stated.clone().filter(|it| it.hard && it.kind == Kind::Prohibition);
        let advice = prohibitions.filter(|it| is_left(&it.span)).count();
        let mut left: Vec<_> =
            stated.map(|it| it.span).chain(boxes.map(|it| it.span)).filter(is_left).collect();
        left.sort();
        left.dedup_by(|later, earlier| later.start < earlier.end);
        let unread: Vec<_> = self.unread_rules().into_iter().filter(is_left).collect();

        let quotes = content.rules.iter().map(|it| (it.rule.quote.line, &it.rule.quote.text));
        let captured = quotes.collect::<FxHashSet<_>>().len() + content.requirements.len();
        let checks =
            content.rules.iter().filter(|it| matches!(it.rule.action, Action::Check(_))).count();
        let bound_forbids = content.rules.len() - checks;
        let how = "make it a requirement or a forbid if it matters";
        content.notes.extend(self.note(&left, "a rule is served only as prose", how));
        content.notes.extend(self.note(
            &unread,
            "a rule could not be read, as it is not in English",
            how,
        ));
        content.notes.sort_by_key(|note| note.line);
        let unread_rule = |span: &Span| UnreadRule {
            line: self.line(*span),
            text: plain(&self.text()[span.range()]),
        };
        DraftSummary {
            routes: content.routes.len() + usize::from(content.routes.len() > 1),
            phases: content.routes.iter().map(|route| route.phases.len()).sum(),
            requirements: checks + content.requirements.len(),
            forbids: bound_forbids + advice,
            bound_forbids,
            dependencies: content.dependencies.len(),
            obligations: captured + left.len() + unread.len(),
            obligations_captured: captured,
            review_required: content.notes.len(),
            guided_run: self.guided_run(content),
            unread_rules: unread.iter().map(unread_rule).collect(),
        }
    }

    /// One note for all of `spans`.
    fn note(&self, spans: &[Span], what: &str, how: &str) -> Option<ReviewNote> {
        const LISTED: usize = 12;
        let mut lines: Vec<_> = spans.iter().map(|span| self.line(*span)).collect();
        lines.dedup();
        let (first, others) = lines.split_first()?;
        let listed = list_and_more(others.iter().map(usize::to_string), LISTED);
        let also = if others.is_empty() { String::new() } else { format!(" (also at {listed})") };
        Some(ReviewNote::new(*first, format!("{what}{also}; {how}")))
    }

    fn guided_run(&self, content: &Content) -> GuidedRun {
        let holds_a_step = self.steps(content).any(|(_, _, phase)| {
            !phase.requires.is_empty()
                || !phase.limits.forbid.is_empty()
                || !phase.limits.ask.is_empty()
        });
        let sizes = self.workflows.iter().filter_map(|workflow| {
            let (first, last) = workflow.steps.first().zip(workflow.steps.last())?;
            Some(tokens::estimate(&self.text()[first.span.start..last.span.end]))
        });
        match sizes.max() {
            None => GuidedRun::NoSteps,
            Some(size) if size < LONG_STEPS && !holds_a_step => GuidedRun::ShortSteps,
            Some(_) => GuidedRun::Helps,
        }
    }
}
