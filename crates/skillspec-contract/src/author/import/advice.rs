//! The rules that no hook can enforce. They stay in the prose, whole and in their context.
//!
//! A step's own rules come with its gate. A gate only lists the other sections, so those that hold
//! rules are put under the route's `read`, which the agent is given before its first step.

use skillspec_parser::obligations::{Kind, sentences};
use skillspec_parser::{BlockKind, Span};

use super::Importer;
use super::content::Content;
use super::words::mentions;
use super::workflows::Scope;
use crate::author::language;

/// A first gate quotes this many bytes from the top of the prose in any case.
const ALWAYS_QUOTED: usize = 900;
/// Headings over rules that need not say "must" or "never".
const RULE_HEADINGS: &str = "rules constraints guardrails boundaries safety restrictions important
    critical gotchas warnings prerequisites preconditions don'ts never principles guidelines tips
    practices pitfalls mistakes anti-patterns flags rationalizations requirements checklist output
    format style tone";
/// Headings over text that is looked up when it is needed, or was needed to choose the skill.
const LOOKED_UP: &str = "example examples troubleshooting references resources related";

impl Importer<'_> {
    /// Has each route read the sections with rules. The drafter found some on the lines `unenforced`.
    pub(super) fn add_advice(&self, content: &mut Content, unenforced: Vec<usize>) {
        let mut edges = Vec::new();
        for workflow in &self.workflows {
            let steps = workflow.steps.iter().map(|step| step.span);
            let spans = workflow.section.iter().map(|section| section.span).chain(steps);
            edges.extend(spans.flat_map(|span| [span.start, span.end]));
        }
        edges.sort_unstable();
        if edges.is_empty() {
            return;
        }
        let enforced = content.rules.iter().map(|placed| placed.rule.quote.line as usize);
        let (mut parts, mut covered) = (Vec::new(), 0);
        for offset in self.rule_offsets(enforced.chain(unenforced)) {
            if offset >= covered {
                let (span, heading) = self.around(offset, &edges);
                covered = span.end;
                if span.end > self.opening().start + ALWAYS_QUOTED {
                    let anchor = heading
                        .map_or_else(|| self.sections.lines(span), |it| self.sections.anchor(it));
                    parts.push((
                        Scope::of(offset, &self.workflows),
                        format!("{}#{anchor}", content.prose),
                    ));
                }
            }
        }
        for (index, route) in content.routes.iter_mut().enumerate() {
            // A workflow without steps reads all of its own section.
            let has_steps = !self.workflows[index].steps.is_empty();
            let applies = |scope| {
                scope == Scope::Everywhere || (has_steps && scope == Scope::Workflow(index))
            };
            let read = parts.iter().filter(|(scope, _)| applies(*scope));
            route.read.extend(read.map(|(_, reference)| reference.clone()));
        }
    }

    /// The offsets of the rules outside the steps, in order. `lines` are known to have some.
    fn rule_offsets(&self, lines: impl Iterator<Item = usize>) -> Vec<usize> {
        let (source, headings) = (self.skill.source(), self.sections.headings);
        let (mut over_rules, mut looked_up) = (Vec::<bool>::new(), Vec::<bool>::new());
        for (index, (heading, parent)) in headings.iter().zip(&self.sections.parents).enumerate() {
            let says = |words| !self.sections.is_title(index) && mentions(&heading.text, words);
            over_rules.push(says(RULE_HEADINGS) || parent.is_some_and(|it| over_rules[it]));
            let is_aside = says(LOOKED_UP) || (says("when") && says("use"));
            looked_up.push(is_aside || parent.is_some_and(|it| looked_up[it]));
        }
        let firm =
            self.skill.obligations().iter().filter(|it| it.hard || it.kind == Kind::Prohibition);
        // The text that introduces a workflow's steps stands under the heading before them.
        let firsts = self.workflows.iter().filter_map(|workflow| workflow.steps.first());
        let before = |at| headings.partition_point(|it| it.span.start < at).checked_sub(1);
        for index in firsts.filter_map(|step| {
            before(step.span.start).filter(|&it| headings[it].section.contains(step.span.start))
        }) {
            over_rules[index] = true;
        }
        let blocks = self.skill.outline().blocks.iter().filter(|block| {
            // In another language, any section may hold rules.
            !self.sections.is_english
                || block.heading.is_some_and(|index| over_rules[index])
                || matches!(block.kind, BlockKind::Item { checkbox: true, .. })
        });
        let starts = firm.map(|it| it.span.start).chain(blocks.map(|block| block.span.start));
        let mut offsets: Vec<_> =
            starts.chain(lines.map(|line| source.line_span(line).start)).collect();
        offsets.sort_unstable();
        offsets.retain(|&offset| {
            let heading = headings.partition_point(|h| h.span.start <= offset).checked_sub(1);
            offset >= self.opening().start
                && !matches!(Scope::of(offset, &self.workflows), Scope::Step(..))
                && !heading.is_some_and(|index| looked_up[index] && !over_rules[index])
        });
        offsets
    }

    /// The largest section around `offset` that holds no step and no workflow, with its heading.
    /// Without one, the text under the nearest heading up to the `edges` of those on either side.
    fn around(&self, offset: usize, edges: &[usize]) -> (Span, Option<usize>) {
        let headings = self.sections.headings;
        let next = edges.partition_point(|&at| at <= offset);
        let from = next.checked_sub(1).map_or(self.opening().start, |index| edges[index]);
        let to = edges.get(next).copied().unwrap_or(self.text().len());
        let below = headings.partition_point(|heading| heading.span.start <= offset);
        let chain =
            std::iter::successors(below.checked_sub(1), |&index| self.sections.parents[index]);
        let fits = |index: &usize| {
            let section = headings[*index].section;
            from <= section.start && section.end <= to
        };
        match chain.take_while(fits).last() {
            Some(index) => (headings[index].section, Some(index)),
            None => {
                let start = below.checked_sub(1).map_or(from, |index| headings[index].span.start);
                let end = headings.get(below).map_or(to, |heading| heading.span.start);
                (Span::new(start.max(from), end.min(to)), None)
            }
        }
    }

    /// The sentences that look like rules in a language that the drafter cannot read: those with a
    /// word such as "never" in a known language, and those outside the steps that are items of a
    /// list and name a command or a path.
    pub(super) fn unread_rules(&self) -> Vec<Span> {
        let blocks = self.skill.outline().blocks.iter().filter(|_| !self.sections.is_english);
        let found = blocks.flat_map(|block| {
            let is_listed = matches!(block.kind, BlockKind::Item { .. })
                && !matches!(Scope::of(block.span.start, &self.workflows), Scope::Step(..));
            sentences(self.text(), block.span).filter(move |span| {
                language::looks_like_rule(&self.text()[span.range()], is_listed)
            })
        });
        found.collect()
    }
}
