//! What a step asks for besides its checks: the user's reply, and the boxes of a short checklist.

use skillspec_parser::obligations::sentences;
use skillspec_parser::{BlockKind, Span};

use super::Importer;
use super::content::{Content, Requirement};
use super::procedures::Step;
use super::words::{CONDITIONS, IdGenerator, Token, plain, tokens};
use super::workflows::Scope;

/// Each box costs the agent a note, so a step with more than this keeps them as prose.
const BOXES_IN_STEP: usize = 4;
/// The same for all the steps of a workflow.
const BOXES_IN_WORKFLOW: usize = 8;
/// Looking for the condition of a sentence reads its step again.
const MAX_TRIED: usize = 8;
const USER: &str = "user user's owner owner's human their them";
const CONSENT: &str = "approval confirmation go-ahead sign-off consent";
const REPLY: &str =
    "approves approve confirms confirm confirmed approved reply replies response responds answer
    answers choice decision";

impl Importer<'_> {
    pub(super) fn add_requirements(&self, content: &mut Content) {
        let mut names = IdGenerator::default();
        content.rules.iter().for_each(|placed| drop(names.claim(&placed.rule.name)));
        let boxes = |step: &Step| self.checklist(step);
        let counts = self.workflows.iter().map(|it| it.steps.iter().map(|s| boxes(s).len()).sum());
        let counts: Vec<usize> = counts.collect();
        let mut found = Vec::new();
        for (scope, step, phase) in self.steps(content) {
            let Scope::Step(workflow, index) = scope else { continue };
            let mut add = |name, span: Span, user_turn| {
                let (description, line) = (plain(&self.text()[span.range()]), self.line(span));
                found.push((workflow, index, Requirement { name, description, line, user_turn }));
            };
            for span in boxes(step).into_iter().filter(|_| counts[workflow] <= BOXES_IN_WORKFLOW) {
                if content.rules_on(self.line(span)).next().is_none() {
                    add(names.make(&self.text()[span.range()], "checklist"), span, false);
                }
            }
            if let Some(span) = self.pause(step) {
                add(names.claim(&format!("{}_reply", phase.id)), span, true);
            }
        }
        for (workflow, step, requirement) in found {
            content.routes[workflow].phases[step].requires.push(requirement.name.clone());
            content.requirements.push(requirement);
        }
    }

    /// The boxes of a step, if they are few and stand under no condition.
    fn checklist(&self, step: &Step) -> Vec<Span> {
        let blocks = self.blocks_in(step.span).filter(|block| !block.quoted);
        let boxes = blocks.filter(|b| matches!(b.kind, BlockKind::Item { checkbox: true, .. }));
        let mut spans: Vec<_> = boxes.map(|block| block.span).take(BOXES_IN_STEP + 1).collect();
        if spans.len() > BOXES_IN_STEP {
            return Vec::new();
        }
        spans.retain(|span| !span.is_empty() && !self.is_conditional(*span, step));
        spans
    }

    /// The first sentence of a step that always has the agent wait for the user.
    fn pause(&self, step: &Step) -> Option<Span> {
        let blocks = self.blocks_in(step.span).filter(|b| !b.quoted && b.kind != BlockKind::Cell);
        let spans = blocks.flat_map(|block| sentences(self.text(), block.span));
        let waits = spans.filter(|span| waits_for_user(&self.text()[span.range()]));
        waits.take(MAX_TRIED).find(|span| !self.is_conditional(*span, step))
    }

    /// Whether the text up to the end of `span` in its block, what introduces its list, or a heading
    /// within the step makes it depend on something.
    fn is_conditional(&self, span: Span, step: &Step) -> bool {
        let says_if =
            |span: Span| tokens(&self.text()[span.range()]).iter().any(|t| t.is(CONDITIONS));
        let before: Vec<_> = self.blocks_in(Span::new(step.span.start, span.start + 1)).collect();
        let Some((own, earlier)) = before.split_last() else { return false };
        let mut depth = own.depth + usize::from(own.kind == BlockKind::Paragraph && own.depth > 0);
        let lead_ins = earlier.iter().rev().filter(|block| {
            let is_outer = block.depth < depth && block.heading == own.heading;
            depth = depth.min(block.depth);
            let text = self.text()[block.span.range()].trim_end_matches(['*', '_']);
            is_outer && (block.depth > 0 || text.ends_with(':'))
        });
        let heading = own.heading.map(|index| self.sections.headings[index].span);
        let heading = heading.filter(|heading| step.span.contains(heading.start));
        let mut spans = lead_ins.map(|block| block.span).chain(heading);
        says_if(Span::new(own.span.start, span.end)) || spans.any(says_if)
    }
}

/// Whether a sentence says "wait for the user's approval" or "do not go on until the user confirms".
fn waits_for_user(sentence: &str) -> bool {
    let lower = sentence.to_ascii_lowercase();
    if !["wait", "until", "without"].iter().any(|word| lower.contains(word)) {
        return false;
    }
    let tokens = tokens(sentence);
    let is_about_user = |rest: &[Token]| {
        let clause = || rest.iter().take_while(|token| !token.is_mark(",;:—.")).take(5);
        let has = |words| clause().any(|token| token.is(words));
        let is_a_program = has("from of ci build server api") && !has(USER);
        (has(CONSENT) && !is_a_program) || has("user") || (has(USER) && has(REPLY))
    };
    (0..tokens.len()).any(|at| {
        let is_negated = tokens[..at].iter().any(|t| t.is("not don't never no without"));
        match &tokens[at..] {
            [wait, link, rest @ ..] if wait.is("wait") && link.is("for until") => {
                !is_negated && is_about_user(rest)
            }
            [verb, link, rest @ ..] if verb.is("proceed continue") && link.is("until without") => {
                is_negated && is_about_user(rest)
            }
            _ => false,
        }
    })
}

#[test]
fn waiting_for_the_user_is_told_from_other_waiting() {
    let waits = [
        "Wait for the user's approval before pushing.",
        "Show the plan and **wait for explicit confirmation**.",
        "Do not continue until the user confirms.",
    ];
    let others = [
        "Do not wait for approval.",
        "Wait for the build.",
        "Wait for confirmation from the server.",
        "Continue until the user is satisfied.",
    ];
    assert_eq!(waits.map(waits_for_user), [true; 3]);
    assert_eq!(others.map(waits_for_user), [false; 4]);
}
