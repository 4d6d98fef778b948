//! A prompt as weighted terms. Nothing in it is syntax.
//!
//! People say what they want first, so weight falls with position. Pasted code and logs count
//! for less, and do not push back the request that follows them.

use rustc_hash::FxHashMap;

use crate::store::PAIR_JOINT;
use crate::text::{Analyzer, is_unspaced};

/// Of a longer prompt, this much of the start and of the end is read.
const EDGE_BYTES: usize = 12_000;
/// Only the heaviest terms are looked up, which bounds the cost of any prompt.
const MAX_TERMS: usize = 64;
/// The position at which a term counts half.
const HALF_WEIGHT_AT: f32 = 30.0;
const PASTED_WEIGHT: f32 = 0.4;
/// A word in a script without spaces gives more than one term.
const UNSPACED_WEIGHT: f32 = 0.8;

pub(super) struct Term<'a> {
    pub(super) text: String,
    pub(super) weight: f32,
    /// As the user first wrote it.
    pub(super) written: &'a str,
}

pub(super) struct Prompt<'a> {
    pub(super) terms: Vec<Term<'a>>,
    pub(super) pairs: Vec<Term<'a>>,
    /// The lines that the user wrote rather than pasted.
    pub(super) prose: Vec<&'a str>,
}

#[derive(Default)]
struct Terms<'a>(FxHashMap<String, (f32, &'a str)>);

impl<'a> Terms<'a> {
    fn add(&mut self, term: &str, weight: f32, written: &'a str) {
        let known = self.0.entry(term.to_owned()).or_insert((weight, written));
        known.0 = known.0.max(weight);
    }

    fn heaviest(self) -> Vec<Term<'a>> {
        let terms =
            self.0.into_iter().map(|(text, (weight, written))| Term { text, weight, written });
        let mut terms: Vec<_> = terms.collect();
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight).then_with(|| a.text.cmp(&b.text)));
        terms.truncate(MAX_TERMS);
        terms
    }
}

impl<'a> Prompt<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let (mut terms, mut pairs, mut prose) = (Terms::default(), Terms::default(), Vec::new());
        let mut analyzer = Analyzer::default();
        let lines = classify(text);
        // A prompt that is all paste is all that there is to go by.
        let paste_weight = if lines.iter().all(|line| line.1) { 1.0 } else { PASTED_WEIGHT };
        let (mut positions, mut previous) = ([0.0, 0.0], (String::new(), 0.0));
        for (line, pasted) in lines {
            prose.extend((!pasted).then_some(line));
            analyzer.each(line, |term, range| {
                if pasted && term.starts_with(|c: char| c.is_ascii_digit()) {
                    return;
                }
                let position = &mut positions[usize::from(pasted)];
                let kind = if pasted { paste_weight } else { 1.0 };
                let script = if term.starts_with(is_unspaced) { UNSPACED_WEIGHT } else { 1.0 };
                let weight = kind * script / (1.0 + *position / HALF_WEIGHT_AT);
                *position += f32::from(!terms.0.contains_key(term));
                terms.add(term, weight, &line[range]);
                let (first, first_weight) = std::mem::replace(&mut previous, (term.into(), weight));
                if !first.is_empty() {
                    pairs.add(&[&first, PAIR_JOINT, term].concat(), weight.min(first_weight), "");
                }
            });
        }
        Self { terms: terms.heaviest(), pairs: pairs.heaviest(), prose }
    }
}

/// The lines that are not blank, each with whether it was pasted.
fn classify(text: &str) -> Vec<(&str, bool)> {
    let edges = match text.len().checked_sub(EDGE_BYTES).filter(|tail| *tail > EDGE_BYTES) {
        Some(tail) => {
            let start = &text[..text.floor_char_boundary(EDGE_BYTES)];
            let end = &text[text.ceil_char_boundary(tail)..];
            // Half a line of a log could pass for prose.
            [
                start.rsplit_once('\n').map_or(start, |cut| cut.0),
                end.split_once('\n').map_or(end, |cut| cut.1),
            ]
        }
        None => [text, ""],
    };
    let several_lines = text.trim().contains('\n');
    let is_fence = |line: &&str| line.trim_start().starts_with("```");
    let mut lines = Vec::new();
    for (n, edge) in edges.into_iter().enumerate() {
        // The end of a cut prompt starts inside a fence if it closes one that it did not open.
        let mut fenced = n == 1 && edge.lines().filter(is_fence).count() % 2 == 1;
        for line in edge.lines().filter(|line| !line.trim().is_empty()) {
            fenced ^= is_fence(&line);
            lines.push((line, fenced || is_fence(&line) || several_lines && !reads_as_prose(line)));
        }
    }
    lines
}

/// Whether the line is mostly plain words, and opens with no timestamp.
fn reads_as_prose(line: &str) -> bool {
    let is_word = |token: &&str| {
        let word = token.trim_matches(|c| ".,:!?\"'“”*-".contains(c));
        word.contains(is_unspaced) || word.chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let tokens = line.split_whitespace();
    let opening = tokens.clone().take(3).flat_map(str::chars).filter(char::is_ascii_digit).count();
    opening < 6 && tokens.clone().filter(is_word).count() * 5 >= tokens.count() * 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_after_a_long_log_keeps_its_weight() {
        let log: String = (0..5000)
            .map(|n| format!("2026-01-01T10:00:{n} INFO job{n} took too long\n"))
            .collect();
        let text = format!("{log}please write the postmortem");
        let prompt = Prompt::read(&text);
        assert_eq!([prompt.terms[0].written, prompt.terms[1].written], ["write", "postmortem"]);
        assert_eq!(
            (prompt.terms.len(), prompt.prose.last()),
            (MAX_TERMS, Some(&"please write the postmortem"))
        );
    }
}
