//! Finds the sequences of steps in a skill: numbered headings and numbered lists.

use skillspec_parser::obligations::sentences;
use skillspec_parser::text::truncate_words;
use skillspec_parser::{Block, BlockKind, Heading, Skill, Span};

use super::labels::{self, Label};
use super::words::plain;
use crate::author::language;

/// A numbered list with more items than this is a catalogue, unless they are called steps.
const MAX_UNLABELLED: usize = 20;

pub(super) struct Step {
    pub(super) title: String,
    /// The word of its label, such as `step`. Empty if it has only a number.
    pub(super) word: String,
    /// The step's number as the prose writes it, such as `2b`.
    pub(super) number: String,
    pub(super) span: Span,
    /// What follows `#` in each `read` reference.
    pub(super) anchors: Vec<String>,
}

/// How plainly the prose says that something is a procedure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// A numbered list of orders under any heading.
    Orders,
    /// A numbered list under a heading such as "Workflow".
    List,
    NumberedHeadings,
    /// "Step 1", "Phase 1".
    StepHeadings,
}

pub(super) struct Procedure {
    pub(super) certainty: Certainty,
    /// The index of the heading that it stands under.
    pub(super) parent: Option<usize>,
    /// At least two.
    pub(super) steps: Vec<Step>,
}

impl Procedure {
    pub(super) fn span(&self) -> Span {
        Span::new(self.steps[0].span.start, self.steps[self.steps.len() - 1].span.end)
    }
}

/// A skill's headings as a tree.
pub(super) struct Sections<'a> {
    pub(super) skill: &'a Skill,
    pub(super) headings: &'a [Heading],
    pub(super) parents: Vec<Option<usize>>,
    pub(super) is_english: bool,
}

impl<'a> Sections<'a> {
    pub(super) fn of(skill: &'a Skill) -> Self {
        let headings = skill.outline().headings.as_slice();
        let mut open: Vec<usize> = Vec::new();
        let mut parents = Vec::with_capacity(headings.len());
        for (index, heading) in headings.iter().enumerate() {
            open.retain(|&above| headings[above].level < heading.level);
            parents.push(open.last().copied());
            open.push(index);
        }
        let description = skill.description().unwrap_or_default();
        let is_english = language::is_english(skill.source().text(), skill.outline(), description);
        Self { skill, headings, parents, is_english }
    }

    /// The text of a heading and of those above it, nearest first, without the title.
    pub(super) fn path(&self, heading: Option<usize>) -> impl Iterator<Item = &'a str> {
        let chain = std::iter::successors(heading, |&index| self.parents[index]);
        chain.filter(|&index| !self.is_title(index)).map(|index| self.headings[index].text.as_str())
    }

    pub(super) fn is_title(&self, index: usize) -> bool {
        index == 0 && self.headings[0].level == 1
    }

    /// The anchor by which a `read` reference names a section.
    pub(super) fn anchor(&self, index: usize) -> String {
        let heading = &self.headings[index];
        if heading.slug.is_empty() { self.lines(heading.section) } else { heading.slug.clone() }
    }

    /// The anchor for the lines of `span`.
    pub(super) fn lines(&self, span: Span) -> String {
        let source = self.skill.source();
        let end = span.start + source.slice(span).trim_end().len();
        format!("L{}-L{}", source.line(span.start), source.line(end))
    }

    /// The anchor by which a `read` reference names a list item. Its number is preferred to a line
    /// range if both name the same lines, because a number survives edits to the prose above it.
    fn item_anchor(&self, parent: Option<usize>, number: usize, span: Span) -> String {
        // Each look-up scans the skill's blocks.
        const MAX_BLOCKS: usize = 4_000;
        let lines = self.lines(span);
        let anchor = format!("{}/{number}", parent.map_or("", |index| &self.headings[index].slug));
        let is_same = self.skill.outline().blocks.len() <= MAX_BLOCKS
            && crate::prose::find(self.skill, &anchor, &anchor)
                .is_ok_and(|(found, _)| self.lines(found) == lines);
        if is_same { anchor } else { lines }
    }

    /// Every procedure, in file order.
    pub(super) fn procedures(&self) -> Vec<Procedure> {
        let mut found = self.numbered_headings(Label::is_step);
        found.extend(self.numbered_headings(|label| label.word.is_empty()));
        if !self.is_english {
            found.extend(self.numbered_headings(Label::is_unknown));
        }
        let blocks = &self.skill.outline().blocks;
        for section in blocks.chunk_by(|a, b| a.heading == b.heading) {
            found.extend(self.numbered_list(section));
        }
        found.retain(|procedure| !self.path(procedure.parent).any(labels::announces_example));
        found.sort_by_key(|procedure| procedure.span().start);
        found
    }

    fn numbered_headings(&self, wanted: impl Fn(&Label) -> bool) -> Vec<Procedure> {
        let mut numbered: Vec<(usize, Label)> = Vec::new();
        for (index, heading) in self.headings.iter().enumerate() {
            let last = numbered.last().map(|(last, _)| self.headings[*last].section);
            if !last.is_some_and(|section| section.contains(heading.span.start)) {
                numbered
                    .extend(Label::parse_any(&heading.text).filter(&wanted).map(|l| (index, l)));
            }
        }
        let runs = numbered.chunk_by(|(_, a), (_, b)| b.follows(a)).filter(|run| run.len() > 1);
        runs.filter_map(|run| self.headed_procedure(run)).collect()
    }

    fn headed_procedure(&self, run: &[(usize, Label)]) -> Option<Procedure> {
        let parent = self.parents[run[0].0];
        let above = self.path(parent).next().unwrap_or_default();
        let titles = || run.iter().map(|(_, label)| label.title.as_str());
        let may_be_steps = match self.is_english {
            true => labels::are_orders(titles(), 60),
            false => ["0", "1"].contains(&run[0].1.number.as_str()),
        };
        let certainty = match run[0].1.is_step() {
            true => Certainty::StepHeadings,
            false if run.len() > MAX_UNLABELLED || labels::are_tips(titles()) => return None,
            false if labels::announces_procedure(above) => Certainty::NumberedHeadings,
            false if may_be_steps && !self.is_about_advice(parent) => Certainty::NumberedHeadings,
            false => return None,
        };
        let nexts = run.iter().skip(1).map(|(index, _)| *index).chain([0]);
        let steps = run.iter().zip(nexts).map(|((at, label), next)| self.step(*at, label, next));
        Some(Procedure { certainty, parent, steps: steps.collect() })
    }

    /// Whether `heading`, which may be the skill's title, introduces tips or the like.
    pub(super) fn is_about_advice(&self, heading: Option<usize>) -> bool {
        heading.is_some_and(|index| labels::announces_advice(&self.headings[index].text))
    }

    /// The step under the heading `index`. It includes the unnumbered sections of the same level
    /// that follow it, up to the heading `next`.
    fn step(&self, index: usize, label: &Label, next: usize) -> Step {
        let mut span = self.headings[index].section;
        let mut anchors = vec![self.anchor(index)];
        for beside in index + 1..next {
            let heading = &self.headings[beside];
            if heading.span.start == span.end && heading.level == self.headings[index].level {
                span.end = heading.section.end;
                anchors.push(self.anchor(beside));
            }
        }
        let Label { title, word, number } = label.clone();
        Step { title, word, number, span, anchors }
    }

    /// The first numbered list among the blocks of one section, if it is a procedure.
    fn numbered_list(&self, blocks: &[Block]) -> Option<Procedure> {
        let (text, parent) = (self.skill.source().text(), blocks[0].heading);
        let next_heading = self.headings.get(parent.map_or(0, |index| index + 1));
        let section_end = next_heading.map_or(text.len(), |heading| heading.span.start);
        let (word, items) = self.numbered_items(blocks);
        let (last, _) = items.last().filter(|_| items.len() > 1)?;
        let after = blocks.iter().find(|b| b.span.start > last.span.start && b.depth == 0);
        let after = after.filter(|_| last.depth > 0);
        let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
        let starts: Vec<_> = items.iter().map(|(item, _)| line_start(item.span.start)).collect();
        let end = after.map_or(section_end, |block| line_start(block.span.start));
        let ends = starts.iter().skip(1).copied().chain([end]);
        let spans = starts.iter().zip(ends).map(|(&start, end)| Span::new(start, end));
        let step = |(((_, title), span), n): ((&(&Block, String), Span), usize)| Step {
            title: title.clone(),
            word: word.clone(),
            number: n.to_string(),
            span,
            anchors: vec![self.item_anchor(parent, n, span)],
        };
        let steps: Vec<_> = items.iter().zip(spans).zip(1..).map(step).collect();
        let before = blocks.iter().take_while(|block| block.span.start < starts[0]).last();
        let lead_in = before.map_or("", |block| &text[block.span.range()]);
        Some(Procedure { certainty: self.list_certainty(parent, lead_in, &steps)?, parent, steps })
    }

    /// Items numbered from 1, or else paragraphs that open with "Step 1", each with its title. They
    /// follow the word of their labels.
    fn numbered_items<'b>(&self, blocks: &'b [Block]) -> (String, Vec<(&'b Block, String)>) {
        let text = self.skill.source().text();
        let opening = |block: &Block| {
            let first = sentences(text, block.span).next().unwrap_or(block.span);
            title_of(&text[first.range()])
        };
        let mut word = String::new();
        let labelled = |block: &'b Block| {
            let line = text[block.span.range()].lines().next()?;
            let label = Label::parse(&plain(line)).filter(|l| l.is_step() && block.depth == 0)?;
            word = label.word;
            Some((block, label.number.parse().ok()?, title_of(&label.title)))
        };
        let listed = |block: &'b Block| match block.kind {
            BlockKind::Item { number: Some(n), .. } if block.depth == 1 && !block.quoted => {
                Some((block, n, opening(block)))
            }
            _ => None,
        };
        let mut items: Vec<(_, u64, _)> = blocks.iter().filter_map(labelled).collect();
        if items.len() < 2 {
            (word, items) = (String::new(), blocks.iter().filter_map(listed).collect());
        }
        let in_order = items.into_iter().zip(1..).take_while(|((_, n, _), wanted)| n == wanted);
        (word, in_order.map(|((block, _, title), _)| (block, title)).collect())
    }

    fn list_certainty(
        &self,
        parent: Option<usize>,
        lead_in: &str,
        steps: &[Step],
    ) -> Option<Certainty> {
        let heading = self.path(parent).next();
        let titles = || steps.iter().map(|step| step.title.as_str());
        let orders = |percent| self.is_english && labels::are_orders(titles(), percent);
        let is_labelled = !steps[0].word.is_empty();
        if !is_labelled && (steps.len() > MAX_UNLABELLED || labels::are_tips(titles())) {
            return None;
        }
        let last_words = lead_in.rsplit(". ").next().unwrap_or_default();
        if !is_labelled && labels::announces_choices(last_words) {
            return None;
        }
        let is_plain = !self.is_about_advice(parent) && !labels::announces_advice(last_words);
        let announced = match heading {
            Some(heading) => labels::announces_procedure(heading),
            None => labels::announces_procedure(last_words) || (is_plain && orders(60)),
        };
        let is_aside = self.path(parent).skip(1).any(labels::announces_advice);
        let is_certain = is_labelled && heading.is_none();
        match is_certain || (announced && !is_aside && (orders(25) || !self.is_english)) {
            true => Some(Certainty::List),
            false => (is_labelled || (is_plain && orders(60))).then_some(Certainty::Orders),
        }
    }
}

/// The bold words that open an item, or else its start.
fn title_of(markdown: &str) -> String {
    let bold = markdown.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    let title = plain(bold.map_or(markdown, |(words, _)| words));
    truncate_words(title.trim_end_matches([':', '.', ' ']), 72)
}
