//! The ways out of a step other than to the next: back, ahead, and to an early finish.

use rustc_hash::FxHashMap;
use skillspec_parser::obligations::sentences;

use super::Importer;
use super::content::{Jump, Phase};
use super::labels::Label;
use super::procedures::Step;
use super::words::{CONDITIONS, Token, plain, tokens};
use crate::v2::END;

const MOVES: &str = "back return repeat restart loop skip go jump proceed continue move";
/// After such a stop the run has failed or waits, and has not finished early.
const SETBACKS: &str = "fail fails failed failure failing error errors cannot can't unable missing
    unreachable unavailable invalid ask wait";
/// A longer sentence is not repeated beside its jump.
const MAX_REASON: usize = 200;

impl Importer<'_> {
    pub(super) fn add_jumps(&self, steps: &[Step], phases: &mut [Phase]) {
        let numbered = steps.iter().enumerate().map(|(index, step)| (step.number.as_str(), index));
        let by_number: FxHashMap<_, _> = numbered.collect();
        for (at, step) in steps.iter().enumerate() {
            for span in
                self.blocks_in(step.span).flat_map(|block| sentences(self.text(), block.span))
            {
                let sentence = &self.text()[span.range()];
                let numbers = match self.sections.is_english {
                    true => steps_moved_to(sentence),
                    false => Label::mentioned(sentence, &step.word),
                };
                let targets = numbers.iter().filter_map(|number| by_number.get(number.as_str()));
                let labelled = targets.filter(|to| ![at, at + 1].contains(*to)).map(|&to| {
                    let (id, verb) =
                        (phases[to].id.clone(), if to < at { "redo" } else { "skip_to" });
                    (format!("{verb}_{id}"), id)
                });
                let ends = at + 1 < steps.len() && finishes_early(sentence);
                let ending = ends.then(|| ("done_early".to_owned(), END.to_owned()));
                for (when, to) in labelled.chain(ending).collect::<Vec<_>>() {
                    let reason = Some(plain(sentence)).filter(|text| text.len() <= MAX_REASON);
                    match phases[at].jumps.iter_mut().find(|jump| jump.to == to) {
                        // With several occasions, one sentence would tell only a part.
                        Some(known) => known.reason = None,
                        None => {
                            phases[at].jumps.push(Jump { when, to, reason, line: self.line(span) })
                        }
                    }
                }
            }
        }
    }
}

/// The numbers in phrases such as "go back to step 2" and "skip directly to phase 4".
fn steps_moved_to(sentence: &str) -> Vec<String> {
    if !sentence.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let tokens = tokens(sentence);
    let number = |at: usize| {
        let [link, word, Token::Word(number), rest @ ..] = &tokens[at..] else { return None };
        let before = &tokens[at.saturating_sub(2)..at];
        let moves =
            link.is("repeat redo") || (link.is("to from") && before.iter().any(|t| t.is(MOVES)));
        let is_negated = tokens[at.saturating_sub(3)..at].iter().any(|t| t.is("not never don't"));
        let number = match rest {
            [dot, Token::Word(part), ..] if dot.is_mark(".") => format!("{number}.{part}"),
            _ => number.clone(),
        };
        (moves && !is_negated && word.is("step steps phase stage")).then_some(number)
    };
    (0..tokens.len()).filter_map(number).collect()
}

/// Whether a sentence reads like "If there is nothing to do, say so and stop".
fn finishes_early(sentence: &str) -> bool {
    if !["top", "TOP", "done", "finish"].iter().any(|word| sentence.contains(word)) {
        return false;
    }
    let tokens = tokens(sentence);
    let stops = (1..tokens.len()).any(|at| {
        let before = &tokens[at - 1];
        let ends_clause = match &tokens[at + 1..] {
            [link, verb, ..] if link.is("and") => verb.is("tell inform report say explain let"),
            [next, ..] => next.is_mark(".;!—–-(") || next.is("here there"),
            [] => true,
        };
        let is_order =
            tokens[at].is("stop finish") && (before.is("and then") || before.is_mark(",;:—–-"));
        ends_clause && (is_order || (tokens[at].is("done") && before.is("are you're")))
    });
    let has = |words| tokens.iter().any(|token| token.is(words));
    stops && has(CONDITIONS) && !has(SETBACKS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_order_to_move_is_a_jump() {
        let text = "Go back to Step 2, skip straight to **phase 3.5** or repeat step 1";
        assert_eq!(steps_moved_to(text), ["2", "3.5", "1"]);
        assert_eq!(steps_moved_to("Use the list from step 2, and do not skip to step 4."), [""; 0]);
    }

    #[test]
    fn a_stop_after_a_failure_is_no_early_finish() {
        assert!(finishes_early("If there is nothing new, tell the user and stop."));
        assert!(finishes_early("When no file has changed, you are done."));
        let others = [
            "If the tests fail, stop.",
            "If unsure, stop and ask.",
            "If it runs, stop the server.",
            "Report, then stop.",
            "If it is slow, stop and refactor.",
        ];
        assert_eq!(others.map(finishes_early), [false; 5]);
    }
}
