//! The rules that only make sense within a step: "do not push yet", and "it must pass".
//!
//! The drafter knows no steps. So it is given such a step alone, with each of these sentences
//! reworded as it would be if the step were the whole task.

use skillspec_parser::obligations::sentences;
use skillspec_parser::{Source, Span};

use super::Importer;
use super::content::{Content, Placed};
use super::procedures::Step;
use super::rules::overlap;
use super::words::{CONDITIONS, Token, plain, tokens};
use crate::author::draft::{Action, Rule};

/// Phrases that limit a rule to the step that states it.
const THIS_STEP: [&str; 10] = [
    "in this step",
    "during this step",
    "at this step",
    "in this phase",
    "during this phase",
    "in this stage",
    "at this stage",
    "at this point",
    "just yet",
    "yet",
];
/// Only so many steps are drafted alone, and so many sentences of each.
const MOST: usize = 50;

/// A change to a sentence of a step.
struct Rewording {
    sentence: Span,
    /// The part that is replaced.
    part: Span,
    /// Whether the sentence asks for a check, and does not forbid.
    is_check: bool,
}

impl Rewording {
    fn replacement(&self) -> &'static str {
        if self.is_check { " before finishing" } else { "" }
    }
}

impl Importer<'_> {
    pub(super) fn rules_of_steps(&self, content: &Content) -> Vec<Placed> {
        let steps = self
            .steps(content)
            .map(|(scope, step, phase)| (scope, step, phase, self.rewordings(step)));
        let mut found = Vec::new();
        for (scope, step, phase, rewordings) in steps.filter(|it| !it.3.is_empty()).take(MOST) {
            for mut rule in self.rules_of(step, &rewordings, &content.prose) {
                if !rule.is_built_in() {
                    rule.name = format!("{}_in_{}", rule.name, phase.id);
                }
                // The rules of the whole skill may stop these.
                rule.passes.clear();
                found.push(Placed { rule, scope });
            }
        }
        found
    }

    fn rewordings(&self, step: &Step) -> Vec<Rewording> {
        let spans = self.blocks_in(step.span).flat_map(|block| sentences(self.text(), block.span));
        let rewording = |sentence: Span| {
            let text = self.text()[sentence.range()].trim_end_matches(['.', '!', '*', '_']);
            let (part, is_check) = match step_phrase(text) {
                Some(phrase) => (phrase, false),
                None => (must_pass(text).then(|| Span::at(text.len()))?, true),
            };
            Some(Rewording { sentence, part: part.shifted(sentence.start), is_check })
        };
        spans.filter_map(rewording).take(MOST).collect()
    }

    /// The rules that the reworded sentences make, each quoted as the author wrote it.
    fn rules_of(&self, step: &Step, rewordings: &[Rewording], file: &str) -> Vec<Rule> {
        let reworded = |span: Span, rewordings: &[Rewording]| {
            let mut text = self.text()[span.range()].to_owned();
            for it in rewordings.iter().rev() {
                text.replace_range(
                    it.part.start - span.start..it.part.end - span.start,
                    it.replacement(),
                );
            }
            text
        };
        let rules = self.drafted(&Source::from_text(reworded(step.span, rewordings)), file).rules;
        let quoted = |mut rule: Rule| {
            let line = self.line(step.span) - 1 + rule.quote.line as usize;
            let origin = rewordings.iter().find(|it| {
                self.line(it.sentence) == line
                    && it.is_check == matches!(rule.action, Action::Check(_))
                    && overlap(&reworded(it.sentence, std::slice::from_ref(it)), &rule.quote.text)
            })?;
            rule.quote.text = plain(&self.text()[origin.sentence.range()]);
            rule.quote.line = line as u32;
            Some(rule)
        };
        rules.into_iter().filter_map(quoted).collect()
    }
}

/// The phrase that opens or ends `sentence` and limits it to its step, with what joins it on.
fn step_phrase(sentence: &str) -> Option<Span> {
    let is = |part: Option<&str>, text: &str| part.is_some_and(|it| it.eq_ignore_ascii_case(text));
    THIS_STEP.iter().find_map(|phrase| {
        let start = sentence.len().checked_sub(phrase.len() + 1)?;
        let opens = !phrase.ends_with("yet")
            && is(sentence.get(..phrase.len()), phrase)
            && sentence[phrase.len()..].starts_with(", ");
        match is(sentence.get(start..).and_then(|it| it.strip_prefix(' ')), phrase) {
            true => Some(Span::new(start, sentence.len())),
            false => opens.then(|| Span::new(0, phrase.len() + 2)),
        }
    })
}

/// Whether `sentence` names one command, and says without a condition that it has to succeed.
fn must_pass(sentence: &str) -> bool {
    if sentence.matches('`').count() != 2 {
        return false;
    }
    let tokens = tokens(sentence);
    let has = |words| tokens.iter().any(|token: &Token| token.is(words));
    let succeeds =
        has("pass passes succeed succeeds") || (has("exit exits") && has("0 zero cleanly"));
    succeeds
        && has("must verify confirm ensure sure")
        && !has(CONDITIONS)
        && !has("or before after")
}
