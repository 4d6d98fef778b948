//! Chooses a skill's workflows among its procedures: one, or several that are alternatives.

use std::ops::Range;

use rustc_hash::FxHashMap;
use skillspec_parser::Span;

use super::labels::{self, Label};
use super::note::ReviewNote;
use super::procedures::{Certainty, Procedure, Sections, Step};

const MAX_WORKFLOWS: usize = 30;

pub(super) struct Workflow {
    pub(super) label: String,
    /// The section of the prose that describes it, if the skill has several workflows.
    pub(super) section: Option<Section>,
    pub(super) steps: Vec<Step>,
}

pub(super) struct Section {
    pub(super) span: Span,
    /// The anchor of its heading; `None` if the section holds only the steps.
    pub(super) anchor: Option<String>,
}

/// At least one workflow, in file order, with what a person should confirm about them.
pub(super) fn find(sections: &Sections<'_>, title: &str) -> (Vec<Workflow>, Vec<ReviewNote>) {
    let (workflows, notes) = candidates(sections, title);
    if workflows.len() <= MAX_WORKFLOWS {
        return (workflows, notes);
    }
    let text = format!(
        "the {} workflows are too many to choose among, and are served as prose",
        workflows.len()
    );
    let whole = Workflow { label: title.to_owned(), section: None, steps: Vec::new() };
    (vec![whole], notes.iter().map(|note| ReviewNote::new(note.line, &text)).collect())
}

fn candidates(sections: &Sections<'_>, title: &str) -> (Vec<Workflow>, Vec<ReviewNote>) {
    let mut procedures = sections.procedures();
    let line = |offset| sections.skill.source().line(offset);
    let alternatives = alternatives(sections);
    let home = |procedure: &Procedure| {
        let start = procedure.span().start;
        let next = alternatives.partition_point(|&a| sections.headings[a].section.end <= start);
        alternatives.get(next).is_some_and(|&a| sections.headings[a].section.contains(start))
    };
    let common = procedures.iter().filter(|p| p.certainty > Certainty::Orders && !home(p));
    let certainty = common.map(|procedure| procedure.certainty).max();
    let certainty = certainty
        .or_else(|| is_mostly_one_list(sections, &procedures).then_some(Certainty::Orders));
    let has_steps_inside =
        procedures.iter().any(|p| p.certainty == Certainty::StepHeadings && home(p));
    let common_wins = certainty == Some(Certainty::StepHeadings)
        || (certainty == Some(Certainty::NumberedHeadings) && !has_steps_inside);
    if alternatives.len() > 1 && !common_wins {
        let first = line(sections.headings[alternatives[0]].span.start);
        return (workflows_of(sections, &alternatives, procedures), vec![several(first)]);
    }
    procedures.retain(|p| Some(p.certainty) == certainty && !(alternatives.len() > 1 && home(p)));
    let is_main =
        |p: &Procedure| sections.path(p.parent).next().is_some_and(labels::names_the_procedure);
    if certainty != Some(Certainty::StepHeadings)
        && procedures.iter().filter(|p| is_main(p)).count() == 1
    {
        procedures.retain(is_main);
    }
    // Numbered points that are a small part of the skill are a recipe for one of its topics.
    let is_minor = |p: &Procedure| {
        let is_announced = is_main(p) || sections.path(p.parent).next().is_none();
        p.certainty != Certainty::StepHeadings
            && !is_announced
            && p.span().len() * 5 < sections.skill.body().len()
    };
    if matches!(&procedures[..], [only] if is_minor(only)) {
        procedures.clear();
    }
    let first = procedures.first().map(|procedure| line(procedure.span().start));
    if let (Some(first), true) = (first, procedures.len() > 1) {
        let workflows = procedures.into_iter().map(|p| own_workflow(sections, p));
        return (workflows.collect(), vec![several(first)]);
    }
    let unlabelled = first.filter(|_| certainty != Some(Certainty::StepHeadings));
    let note = |line| {
        ReviewNote::new(line, "the numbered points became phases; confirm that they are steps")
    };
    let steps = procedures.pop().map(|procedure| procedure.steps).unwrap_or_default();
    let workflow = Workflow { label: title.to_owned(), section: None, steps };
    (vec![workflow], unlabelled.map(note).into_iter().collect())
}

/// Whether the skill's only procedure makes up at least a quarter of its body, whatever its heading
/// says.
fn is_mostly_one_list(sections: &Sections<'_>, procedures: &[Procedure]) -> bool {
    let [only] = procedures else { return false };
    let is_advice = sections.path(only.parent).any(labels::announces_advice);
    !is_advice && only.span().len() * 4 >= sections.skill.body().len()
}

fn several(line: usize) -> ReviewNote {
    let text = "the workflows became routes; confirm that they are alternatives, and give each \
                rule the words that users would say";
    ReviewNote::new(line, text)
}

/// The headings of sections that are each a way to use the skill. None is inside another.
fn alternatives(sections: &Sections<'_>) -> Vec<usize> {
    let mut found: Vec<usize> = Vec::new();
    for (index, heading) in sections.headings.iter().enumerate() {
        let parent = sections.parents[index];
        let above = sections.path(parent).next();
        let counts = |label: Label| {
            // Options and scenarios further down are choices within one topic.
            let is_minor = matches!(label.word.as_str(), "option" | "scenario" | "path");
            label.is_alternative()
                && !(is_minor && above.is_some_and(|a| !labels::announces_procedure(a)))
        };
        let is_one = match Label::parse(&heading.text) {
            Some(label) if label.is_step() => false,
            Some(label) if !label.word.is_empty() => counts(label),
            _ => above.is_some_and(labels::announces_alternatives),
        };
        let in_step =
            sections.path(parent).any(|text| Label::parse(text).is_some_and(|l| l.is_step()));
        let last = found.last().map(|&last| sections.headings[last].section);
        if is_one && !in_step && !last.is_some_and(|section| section.contains(heading.span.start)) {
            found.push(index);
        }
    }
    // "Mode 1" may stand twice, in a summary and in full.
    let label =
        |index: usize| Label::parse(&sections.headings[index].text).filter(Label::is_alternative);
    let key = |index: usize| label(index).map(|label| (label.word, label.number));
    let mut by_size = found.clone();
    by_size.sort_by_key(|&index| sections.headings[index].section.len());
    let fullest: FxHashMap<_, _> = by_size.into_iter().filter_map(|i| Some((key(i)?, i))).collect();
    found.retain(|&index| key(index).is_none_or(|key| fullest[&key] == index));
    found
}

fn workflows_of(
    sections: &Sections<'_>,
    alternatives: &[usize],
    all: Vec<Procedure>,
) -> Vec<Workflow> {
    let mut procedures = all.into_iter().peekable();
    let workflow = |&index: &usize| {
        let heading = &sections.headings[index];
        let span = heading.section;
        let up_to_end = std::iter::from_fn(|| procedures.next_if(|p| p.span().start < span.end));
        let inside =
            up_to_end.filter(|p| span.contains(p.span().start) && p.span().end <= span.end);
        let own = inside.filter(|p| p.certainty > Certainty::Orders || p.parent == Some(index));
        let best = own.min_by_key(|procedure| std::cmp::Reverse(procedure.certainty));
        Workflow {
            label: Label::parse(&heading.text).map_or_else(|| heading.text.clone(), |l| l.title),
            section: Some(Section { span, anchor: Some(sections.anchor(index)) }),
            steps: best.map(|procedure| procedure.steps).unwrap_or_default(),
        }
    };
    alternatives.iter().map(workflow).collect()
}

fn own_workflow(sections: &Sections<'_>, procedure: Procedure) -> Workflow {
    let label = sections.path(procedure.parent).next().unwrap_or(&procedure.steps[0].title);
    Workflow {
        label: label.to_owned(),
        section: Some(Section { span: procedure.span(), anchor: None }),
        steps: procedure.steps,
    }
}

/// The part of a skill that an offset belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Everywhere,
    Workflow(usize),
    Step(usize, usize),
}

impl Scope {
    pub(super) fn of(offset: usize, workflows: &[Workflow]) -> Self {
        let ends_before = |w: &Workflow| w.section.as_ref().is_some_and(|s| s.span.end <= offset);
        let index = workflows.partition_point(ends_before);
        let Some(workflow) = workflows.get(index) else { return Self::Everywhere };
        let step = workflow.steps.partition_point(|step| step.span.end <= offset);
        if workflow.steps.get(step).is_some_and(|step| step.span.contains(offset)) {
            Self::Step(index, step)
        } else if workflow.section.as_ref().is_some_and(|s| s.span.contains(offset)) {
            Self::Workflow(index)
        } else {
            Self::Everywhere
        }
    }

    /// The indexes of the workflows that it is a part of.
    pub(super) fn workflows(self, all: &[Workflow]) -> Range<usize> {
        match self {
            Self::Everywhere => 0..all.len(),
            Self::Workflow(index) | Self::Step(index, _) => index..index + 1,
        }
    }
}
