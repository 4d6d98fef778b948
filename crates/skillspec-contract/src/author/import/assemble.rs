//! Gives names to what was found, and puts each item on its route and phase.

use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::Span;

use super::Importer;
use super::bind::Enforcement;
use super::content::{Content, Forbid, OPEN_ROUTE, Phase, Requirement, Route};
use super::note::ReviewNote;
use super::procedures::Step;
use super::words::{FILLER, IdGenerator, Token, among, tokens};
use super::workflows::{Scope, Workflow};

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
                route.phrase = phrase(name).filter(|p| phrases.insert(p.clone()));
            }
            content.routes.push(route);
        }
    }

    fn route(&self, workflow: &Workflow, prose: &str) -> Route {
        let reference = |anchor: &String| format!("{prose}#{anchor}");
        let mut names = IdGenerator::default();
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

    /// Adds a jump for each phrase such as "go back to step 2" or "return to phase 1".
    fn add_jumps(&self, steps: &[Step], phases: &mut [Phase]) {
        let blocks = &self.skill.outline().blocks;
        let mut earlier: FxHashMap<&str, String> = FxHashMap::default();
        for (step, phase) in steps.iter().zip(phases) {
            let first = blocks.partition_point(|block| block.span.start < step.span.start);
            for block in blocks[first..].iter().take_while(|b| step.span.contains(b.span.start)) {
                for words in tokens(&self.text()[block.span.range()]).windows(4) {
                    let [verb, to, word, Token::Word(number)] = words else { continue };
                    let goes_back = verb.is("back return repeat restart") && to.is("to from");
                    let target =
                        earlier.get(&**number).filter(|_| goes_back && word.is("step phase"));
                    if let Some(id) =
                        target.filter(|id| phase.jumps.iter().all(|(to, _)| to != *id))
                    {
                        phase.jumps.push((id.clone(), self.line(block.span)));
                    }
                }
            }
            earlier.insert(&step.number, phase.id.clone());
        }
    }

    pub(super) fn add_requirements(&self, content: &mut Content, all: Vec<Requirement>) {
        let mut names = IdGenerator::default();
        for mut requirement in all {
            let subject = requirement.description.split(": `").next().unwrap_or_default();
            requirement.name = names.make(subject, "requirement");
            let routes = match requirement.scope {
                Scope::Everywhere => 0..self.workflows.len(),
                Scope::Workflow(index) | Scope::Step(index, _) => index..index + 1,
            };
            for index in routes {
                let phase = self.phase_for(requirement.span, index, &mut content.routes[index]);
                phase.requires.push(requirement.name.clone());
            }
            if let Some(check) = &requirement.check {
                let name = &requirement.name;
                let text =
                    format!("if `{check}` proves {name} in every project, uncomment its check");
                content.notes.push(ReviewNote::new(requirement.line, text));
            }
            content.requirements.push(requirement);
        }
    }

    /// The phase for a requirement at `span`. One outside the steps goes to the last phase, or to
    /// the first if it is a prerequisite. A route with no steps gets a phase to hold it.
    fn phase_for<'r>(&self, span: Span, index: usize, route: &'r mut Route) -> &'r mut Phase {
        if route.phases.is_empty() {
            let (description, read) = (route.label.clone(), std::mem::take(&mut route.read));
            let (id, line) = ("work".to_owned(), route.line);
            route.phases.push(Phase { id, description, line, read, ..Phase::default() });
        }
        let heading = self.sections.headings.partition_point(|h| h.span.start <= span.start);
        let above = self.sections.path(heading.checked_sub(1)).next().unwrap_or_default();
        let precedes =
            self.workflows[index].steps.first().is_some_and(|s| span.end <= s.span.start);
        let at = match Scope::of(span.start, &self.workflows) {
            Scope::Step(_, step) => step,
            _ if precedes && super::words::mentions(above, "prerequisites before") => 0,
            _ => route.phases.len() - 1,
        };
        &mut route.phases[at]
    }
}

pub(super) fn add_forbids(content: &mut Content, all: Vec<Forbid>) {
    let mut names = IdGenerator::default();
    let mut seen = FxHashSet::default();
    for mut forbid in all {
        let advice = if forbid.is_bound() { String::new() } else { forbid.description.clone() };
        if !seen.insert((forbid.scope, Vec::from_iter(forbid.calls.lines()), advice)) {
            continue;
        }
        forbid.name = names.make(&forbid.subject, "prohibition");
        let limits = match forbid.scope {
            Scope::Everywhere => &mut content.limits,
            Scope::Workflow(index) => &mut content.routes[index].limits,
            Scope::Step(index, step) => &mut content.routes[index].phases[step].limits,
        };
        let list =
            if forbid.force == Enforcement::Ask { &mut limits.ask } else { &mut limits.forbid };
        list.push(forbid.name.clone());
        if forbid.force == Enforcement::Proposed {
            let text =
                format!("{} {}; to enforce it, uncomment its patterns", forbid.name, forbid.doubt);
            content.notes.push(ReviewNote::new(forbid.line, text));
        }
        content.forbids.push(forbid);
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
