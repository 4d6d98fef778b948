//! Reads a prompt as weighted terms. It is plain text, with no query syntax.
//!
//! People say what they want first, so weight falls with position. Quotations, pasted code and
//! logs count for less, and a paste does not push back the request that follows it.

use rustc_hash::FxHashMap;

use super::language::Language;
use super::paste::{self, Line};
use super::term::Term;
use super::{file_names, relatives};
use skillspec_parser::text::{Analyzer, WordSet, is_unspaced};

/// Only the heaviest terms and pairs are looked up, which bounds the cost of any prompt.
const MAX_TERMS: usize = 64;
/// The position at which a term counts half, in what was written and in what was pasted.
const HALF_WEIGHT_AT: [f32; 2] = [40.0, 10.0];
const PASTED_WEIGHT: f32 = 0.4;
/// In a paste of this many lines, a term counts half of [`PASTED_WEIGHT`].
const LONG_PASTE_LINES: f32 = 20.0;
const QUOTED_WEIGHT: f32 = 0.8;
/// The weight of a sentence that gives background, when another sentence makes the request.
const BACKGROUND_WEIGHT: f32 = 0.85;
/// A word in a script without spaces gives several terms, so each counts for less.
const UNSPACED_WEIGHT: f32 = 0.8;
const ASKING: [&str; 4] = ["need", "want", "help", "please"];
/// Words that suggest a small edit, for which no skill is needed.
#[rustfmt::skip]
const SMALL_EDIT: [&str; 38] = [
    "argument", "blank", "bottom", "called", "change", "character", "comma", "comment", "delete",
    "directory", "end", "file", "folder", "function", "import", "indent", "line", "loop", "move",
    "number", "paragraph", "parameter", "print", "put", "quote", "remove", "rename", "replace",
    "sentence", "space", "spelling", "string", "swap", "top", "typo", "value", "variable", "word",
];

/// Words with which people complain about a tool, or ask to be rid of it.
static COMPLAINT: WordSet = WordSet::new(
    "broke broken bug buggy bugs crash crashed crashes crashing deactivate disable doesn fail failed \
     failing fails hang hanging hangs isn issue keeps kept problem stopped stuck uninstall why won \
     wrong",
);

/// Two terms that are next to each other in the prompt, as indexes into its terms.
pub(super) struct Pair {
    pub(super) first: usize,
    pub(super) second: usize,
    pub(super) weight: f32,
}

pub(super) struct Prompt<'a> {
    /// The heaviest first.
    pub(super) terms: Vec<Term<'a>>,
    pub(super) pairs: Vec<Pair>,
    /// The lines that the user wrote rather than pasted.
    pub(super) prose: Vec<&'a str>,
    /// The language of those lines.
    pub(super) language: Language,
}

impl<'a> Prompt<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let lines = paste::lines(text);
        let prose: Vec<&str> = lines.iter().filter(|l| !l.pasted).map(|l| l.text).collect();
        let paste = PASTED_WEIGHT / (1.0 + (lines.len() - prose.len()) as f32 / LONG_PASTE_LINES);
        let any_asks = prose.iter().flat_map(|line| sentences(line)).any(asks);
        let language = Language::of(&prose);
        let (mut analyzer, mut reader) = (Analyzer::default(), TermCollector::default());
        for Line { text, pasted } in lines {
            if pasted {
                analyzer.each(text, |term, at| reader.add(term, &text[at], paste, Origin::Pasted));
                continue;
            }
            let mut quotes = Quotes::default();
            for sentence in sentences(text) {
                let weight = if any_asks && !asks(sentence) { BACKGROUND_WEIGHT } else { 1.0 };
                let (mut read, names) = (0, file_names::find(sentence));
                analyzer.each(sentence, |term, at| {
                    quotes.pass(&sentence[read..at.start]);
                    read = at.start;
                    let name = names.get(names.partition_point(|name| name.end <= at.start));
                    let in_name = name.is_some_and(|name| name.contains(&at.start));
                    let origin = if in_name { Origin::FileName } else { Origin::Prose };
                    let written = &sentence[at];
                    if !language.is_function_word(written) {
                        reader.add(term, written, weight * quotes.weight(), origin);
                    }
                });
                quotes.pass(&sentence[read..]);
            }
        }
        let (mut terms, pairs) = reader.heaviest();
        relatives::attach(&mut terms, &mut analyzer);
        Self { terms, pairs, prose, language }
    }

    pub(super) fn complains(&self) -> bool {
        self.prose.iter().any(|line| COMPLAINT.any_in(line))
    }

    pub(super) fn small_edit_words(&self) -> usize {
        let is_listed =
            |word: &str| SMALL_EDIT.iter().any(|known| known.eq_ignore_ascii_case(word));
        let written = self.terms.iter().filter(|term| !term.pasted);
        written.filter(|term| is_listed(term.written.trim_end_matches('s'))).count()
    }
}

/// A cruder split than the shared one, but the one that the weights were fitted with.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive(". ").flat_map(|part| part.split_inclusive("? "))
}

fn asks(sentence: &str) -> bool {
    let is_asking = |word: &str| ASKING.iter().any(|known| known.eq_ignore_ascii_case(word));
    sentence.trim_end().ends_with(['?', '？']) || sentence.split_whitespace().any(is_asking)
}

/// Whether a line, read so far, is inside quotation marks.
#[derive(Default)]
struct Quotes {
    inside: bool,
    previous: Option<char>,
}

impl Quotes {
    fn pass(&mut self, text: &str) {
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            let after_word = self.previous.is_some_and(|previous| !" (:".contains(previous));
            let is_apostrophe = after_word && chars.peek().is_none_or(|next| next.is_alphabetic());
            if "\"“”".contains(c) || c == '\'' && !is_apostrophe {
                self.inside = !after_word;
            }
            self.previous = Some(c);
        }
    }

    fn weight(&self) -> f32 {
        if self.inside { QUOTED_WEIGHT } else { 1.0 }
    }
}

/// Where in a prompt a word stands.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Prose,
    FileName,
    Pasted,
}

#[derive(Default)]
struct TermCollector<'a> {
    terms: Vec<Term<'a>>,
    places: FxHashMap<String, usize>,
    pairs: FxHashMap<(usize, usize), f32>,
    /// The distinct terms so far, written and pasted.
    positions: [f32; 2],
    previous: Option<(usize, f32)>,
}

impl<'a> TermCollector<'a> {
    fn add(&mut self, text: &str, written: &'a str, weight: f32, origin: Origin) {
        let (pasted, in_file_name) = (origin == Origin::Pasted, origin == Origin::FileName);
        if pasted && text.starts_with(|c: char| c.is_ascii_digit()) {
            return;
        }
        let kind = usize::from(pasted);
        let script = if text.starts_with(is_unspaced) { UNSPACED_WEIGHT } else { 1.0 };
        let weight = weight * script / (1.0 + self.positions[kind] / HALF_WEIGHT_AT[kind]);
        let place = self.places.get(text).copied().unwrap_or_else(|| {
            self.positions[kind] += 1.0;
            self.places.insert(text.to_owned(), self.terms.len());
            let (text, relatives) = (text.into(), Vec::new());
            self.terms.push(Term { text, weight, written, pasted, in_file_name, relatives });
            self.terms.len() - 1
        });
        let term = &mut self.terms[place];
        (term.weight, term.pasted) = (term.weight.max(weight), term.pasted && pasted);
        term.in_file_name &= origin != Origin::Prose;
        let previous = self.previous.replace((place, weight));
        if let Some((first, first_weight)) = previous.filter(|(first, _)| *first != place) {
            let pair = self.pairs.entry((first, place)).or_default();
            *pair = pair.max(weight.min(first_weight));
        }
    }

    fn heaviest(self) -> (Vec<Term<'a>>, Vec<Pair>) {
        let mut terms: Vec<_> = self.terms.into_iter().enumerate().collect();
        terms.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
        terms.truncate(MAX_TERMS);
        let places: FxHashMap<usize, usize> = terms.iter().map(|term| term.0).zip(0..).collect();
        let kept = |((first, second), weight)| {
            Some(Pair { first: *places.get(&first)?, second: *places.get(&second)?, weight })
        };
        let mut pairs: Vec<Pair> = self.pairs.into_iter().filter_map(kept).collect();
        let place = |pair: &Pair| (pair.first, pair.second);
        pairs.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(place(a).cmp(&place(b))));
        pairs.truncate(MAX_TERMS);
        (terms.into_iter().map(|(_, term)| term).collect(), pairs)
    }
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

    #[test]
    fn the_question_outweighs_its_background_and_quotations() {
        let prompt = Prompt::read("We don't sell 'garden tools' online. Which pricing fits?");
        let order: Vec<&str> = prompt.terms.iter().map(|term| term.written).collect();
        assert_eq!(order, ["pricing", "fits", "sell", "online", "garden", "tools"]);
    }
}
