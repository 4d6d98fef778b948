//! Finds the prohibitions in a skill's prose, and turns them into forbids.

use skillspec_parser::obligations::{Kind, sentences};
use skillspec_parser::text::truncate_words;
use skillspec_parser::{Block, BlockKind, Span};

use super::Importer;
use super::bind::{Binding, Enforcement, bindings};
use super::content::Forbid;
use super::wording::as_order;
use super::words::{Token, mentions, opens_with, plain, tokens};
use super::workflows::Scope;
use crate::model::Tool;

const CONDITIONS: &str = "if when whenever while otherwise unless once after before for on";
/// Headings over text that is not addressed to the agent that is doing the task.
const ASIDES: &str = "rationalizations example examples template templates";
/// What stands between a negation and the thing that it forbids.
const NEGATION_WORDS: [&str; 8] =
    ["do not", "don't", "don’t", "must not", "mustn't", "should not", "never", "avoid"];

/// Anything longer is not read for commands, and stays advice.
const MAX_SENTENCE: usize = 1_000;

/// A sentence that forbids something.
pub(super) struct Prohibition {
    pub(super) span: Span,
    block: usize,
    /// With the negation of its list's lead-in, if it has none of its own.
    text: String,
    hard: bool,
}

impl Importer<'_> {
    /// Collects the prohibitions that the parser finds, the calls that are said to be forbidden,
    /// and the items of lists under "Never:".
    pub(super) fn prohibitions(&self) -> Vec<Prohibition> {
        let (text, blocks) = (self.text(), &self.skill.outline().blocks);
        let stated = self.skill.obligations().iter().filter(|o| o.kind == Kind::Prohibition);
        let mut found: Vec<_> = stated
            .map(|o| (o, plain(&text[o.span.range()])))
            .filter(|(_, text)| !heads_forbidden_list(text))
            .map(|(o, text)| Prohibition { span: o.span, block: o.block, text, hard: o.hard })
            .collect();
        for (index, block) in blocks.iter().enumerate() {
            let has_code = text[block.span.range()].contains('`');
            for span in sentences(text, block.span).filter(|_| has_code) {
                let text = plain(&text[span.range()]);
                let is_about_calls = as_order(&text)
                    .is_some_and(|order| !bindings(&order, false, &self.commands).is_empty());
                found.extend(is_about_calls.then_some(Prohibition {
                    span,
                    block: index,
                    text,
                    hard: true,
                }));
            }
            let first = sentences(text, block.span).next();
            if let Some(span) = first.filter(|_| self.is_forbidden_item(index)) {
                let text = format!("Never: {}", plain(&text[span.range()]));
                found.push(Prohibition { span, block: index, text, hard: true });
            }
        }
        found.sort_by_key(|prohibition| prohibition.span);
        found.dedup_by_key(|prohibition| prohibition.span);
        found.retain(|prohibition| !self.is_aside(&blocks[prohibition.block]));
        found
    }

    fn is_forbidden_item(&self, index: usize) -> bool {
        let block = &self.skill.outline().blocks[index];
        matches!(block.kind, BlockKind::Item { .. })
            && self.lead_in(index).is_some_and(heads_forbidden_list)
            && !opens_with(&self.text()[block.span.range()], "no not")
    }

    /// Whether a block gives the agent no instruction: a table cell, an example, or the list of
    /// requests that the skill is not for.
    pub(super) fn is_aside(&self, block: &Block) -> bool {
        let is_about_activation = |heading: &str| {
            let lower = heading.to_lowercase();
            lower.contains("when") && lower.contains("use")
        };
        let mut path = self.sections.path(block.heading);
        let aside = |heading| mentions(heading, ASIDES) || is_about_activation(heading);
        let in_step = matches!(Scope::of(block.span.start, &self.workflows), Scope::Step(..));
        block.kind == BlockKind::Cell || (!in_step && path.any(aside))
    }

    /// One forbid for each binding of a prohibition, or else one that is advice.
    pub(super) fn forbids(&self, prohibition: &Prohibition) -> Vec<Forbid> {
        let scope = Scope::of(prohibition.span.start, &self.workflows);
        let advice = Forbid {
            subject: subject(&prohibition.text).to_owned(),
            description: self.describe(prohibition),
            line: self.line(prohibition.span),
            scope,
            calls: Tool::default(),
            force: Enforcement::Forbid,
            doubt: String::new(),
            name: String::new(),
        };
        let (sentence, in_step) = (
            as_order(&prohibition.text)
                .unwrap_or_else(|| prohibition.text.replacen("Never: ", "Never ", 1)),
            matches!(scope, Scope::Step(..)),
        );
        let is_sentence = sentence.len() <= MAX_SENTENCE;
        let bound =
            if is_sentence { bindings(&sentence, in_step, &self.commands) } else { Vec::new() };
        if bound.is_empty() {
            let is_about_activation = prohibition.text.to_lowercase().contains("use this skill");
            return (prohibition.hard && !is_about_activation)
                .then_some(advice)
                .into_iter()
                .collect();
        }
        let with = |binding: Binding| {
            let doubt = self.doubt(prohibition, &binding, scope);
            let force = if doubt.is_some() { Enforcement::Proposed } else { binding.force };
            let (calls, subject, doubt) =
                (binding.calls, binding.subject, doubt.unwrap_or_default());
            Forbid { calls, subject, force, doubt, ..advice.clone() }
        };
        bound.into_iter().map(with).collect()
    }

    /// The sentence, after the condition that it stands under.
    fn describe(&self, prohibition: &Prohibition) -> String {
        let condition = self.condition(prohibition).map(|text| {
            let clause = text.split_inclusive([',', ':']).next().unwrap_or_default();
            format!("({}) ", truncate_words(clause.trim_end_matches([',', ':', '.']), 80))
        });
        condition.unwrap_or_default() + &truncate_words(&prohibition.text, 240)
    }

    /// An earlier sentence, a lead-in or a heading that says when the prohibition applies.
    fn condition(&self, prohibition: &Prohibition) -> Option<String> {
        let block = &self.skill.outline().blocks[prohibition.block];
        let window = self.text().ceil_char_boundary(prohibition.span.start.saturating_sub(1000));
        let before = Span::new(block.span.start.max(window), prohibition.span.start);
        let earlier = sentences(self.text(), before).map(|span| &self.text()[span.range()]);
        let earlier = earlier.filter(|text| opens_with(text, "if when otherwise")).last();
        let above = self.lead_in(prohibition.block).into_iter();
        let mut above = above.chain(self.sections.path(block.heading).take(1));
        earlier.or_else(|| above.find(|text| opens_with(text, CONDITIONS))).map(plain)
    }

    /// Why a person should review a binding before it is enforced, if there is a reason.
    fn doubt(&self, prohibition: &Prohibition, binding: &Binding, scope: Scope) -> Option<String> {
        let block = self.skill.outline().blocks[prohibition.block].span;
        let next = sentences(self.text(), Span::new(prohibition.span.end, block.end)).next();
        let makes_exception = next.is_some_and(|next| {
            let next = &self.text()[next.range()];
            opens_with(next, "only except unless")
                || (mentions(next, "exception") && !mentions(next, "no without"))
        });
        if binding.force == Enforcement::Proposed
            || makes_exception
            || self.condition(prohibition).is_some()
        {
            return Some("may hold only in some cases".to_owned());
        }
        let within = scope.span(&self.workflows);
        let run = binding.calls.run.iter().filter(|_| binding.force == Enforcement::Forbid);
        let line = run.filter_map(|pattern| self.commands.first_match(pattern, within)).min()?;
        Some(format!("would stop the command on line {line}"))
    }
}

/// Whether `text` introduces a list of prohibitions, as "Never:", "Don'ts" and "What not to do" do.
fn heads_forbidden_list(text: &str) -> bool {
    let words = tokens(text).into_iter().filter_map(|token| match token {
        Token::Word(word) => Some(word),
        _ => None,
    });
    let words = words.take(6).collect::<Vec<_>>().join(" ");
    let words = words.trim_start_matches("you ").trim_end_matches(" do");
    ["never", "do not", "don't", "don'ts", "must not", "must never", "what not to"].contains(&words)
}

/// What follows the first negation.
fn subject(sentence: &str) -> &str {
    let lower = sentence.to_ascii_lowercase();
    let ends = NEGATION_WORDS.iter().filter_map(|word| Some(lower.find(word)? + word.len()));
    let after = ends.min().map_or(sentence, |end| &sentence[end..]);
    let after = after.trim_start_matches([':', ' ']);
    after.split(['—', ';', ':', '(']).next().unwrap_or(after)
}
