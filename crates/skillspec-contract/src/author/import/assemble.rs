//! Makes a route of each workflow, and a phase of each step.

use rustc_hash::FxHashSet;

use super::Importer;
use super::content::{Content, OPEN_ROUTE, Phase, Route};
use super::note::ReviewNote;
use super::procedures::Step;
use super::words::{FILLER, IdGenerator, Token, among, mentions, tokens};
use super::workflows::Workflow;
use crate::v2::END;

/// Words of a workflow's heading that no user would say to choose it.
const GENERIC: &str = "workflow workflows mode process steps instructions pipeline recommended";

impl Importer<'_> {
    pub(super) fn add_routes(&self, content: &mut Content) {
        let mut names = IdGenerator::default();
        names.claim(OPEN_ROUTE);
        let mut phrases = FxHashSet::default();
        for workflow in &self.workflows {
            let mut route = self.route(workflow, &content.prose);
            if workflow.section.is_some() {
                let name = own_name(&workflow.label);
                route.id = names.make(name, "workflow");
                let mut candidates = phrase(name).into_iter().chain([route.id.clone()]);
                route.phrase = candidates.find(|it| phrases.insert(it.clone()));
            }
            content.routes.push(route);
        }
        content.notes.extend(self.against_skipping());
    }

    /// A note on the first sentence that wants every step to be taken.
    fn against_skipping(&self) -> Option<ReviewNote> {
        let insists = |text: &str| {
            mentions(text, "step steps phase phases")
                && (mentions(text, "skip")
                    || (mentions(text, "each every all") && mentions(text, "complete")))
        };
        let mut firm = self.skill.obligations().iter().filter(|it| it.hard);
        let found = firm.find(|it| insists(&self.text()[it.span.range()]))?;
        let text = "every phase can be skipped; delete `optional` from those that must not be";
        let has_steps = self.workflows.iter().any(|workflow| !workflow.steps.is_empty());
        has_steps.then(|| ReviewNote::new(self.line(found.span), text))
    }

    fn route(&self, workflow: &Workflow, prose: &str) -> Route {
        let reference = |anchor: &String| format!("{prose}#{anchor}");
        let mut names = IdGenerator::default();
        names.claim(END);
        let phase = |(step, n): (&Step, usize)| Phase {
            id: names.make(&step.title, &format!("step_{n}")),
            description: step.title.clone(),
            line: self.line(step.span),
            read: step.anchors.iter().map(reference).collect(),
            ..Phase::default()
        };
        let mut phases: Vec<_> = workflow.steps.iter().zip(1..).map(phase).collect();
        self.add_jumps(&workflow.steps, &mut phases);
        let (start, read) = match &workflow.section {
            Some(section) => (section.span, section.anchor.as_ref().map(reference)),
            None => (self.opening(), Some(prose.to_owned())),
        };
        Route {
            id: "main".to_owned(),
            label: workflow.label.clone(),
            line: self.line(start),
            read: read.filter(|_| phases.is_empty()).into_iter().collect(),
            phases,
            ..Route::default()
        }
    }
}

/// A workflow's heading without a lead such as "Workflow:" or "Task 2:".
fn own_name(label: &str) -> &str {
    let is_count = |word: &Token| matches!(word, Token::Word(n) if n.parse::<u32>().is_ok());
    let is_lead = |lead: &str| {
        tokens(lead).iter().all(|w| w.is(GENERIC) || w.is("task example") || is_count(w))
    };
    label.split_once(':').filter(|(lead, _)| is_lead(lead)).map_or(label, |(_, name)| name.trim())
}

/// The words of a workflow's heading that a user might say.
fn phrase(label: &str) -> Option<String> {
    let lower = label.to_lowercase();
    let name = lower.split(['(', ':', '—', '–']).next().unwrap_or_default();
    let mut words: Vec<_> = name.split_whitespace().collect();
    while words.last().is_some_and(|word| among(word, GENERIC) || among(word, FILLER)) {
        words.pop();
    }
    let phrase = words.join(" ");
    let phrase = phrase.trim_matches(|c: char| !c.is_alphanumeric());
    let is_telling = phrase.len() > 3 && !among(phrase, "core main basic common typical standard");
    is_telling.then(|| phrase.to_owned())
}
