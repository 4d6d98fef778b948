//! Turns text into terms, with the analysis that skills and prompts both go through.
//!
//! Words are folded (case, accents, compatibility forms), stop words are dropped and the rest is
//! stemmed. Scripts that are written without spaces become overlapping pairs of characters.

use std::ops::Range;

use skillspec_parser::text;

/// A term and the bytes that it came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// The folded stem, or a pair of characters.
    pub term: String,
    /// Where the word is written in the text, in bytes.
    pub range: Range<usize>,
}

/// The terms of `text`, in order and with repeats.
pub fn terms(text: &str) -> Vec<String> {
    text::Analyzer::default().terms(text)
}

/// The [`terms`] of `text`, each with its position.
pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    Analyzer::default().each(text, |term, range| words.push(Word { term: term.into(), range }));
    words
}

/// Whether `word`, in lower case, says nothing about a topic.
pub fn is_stop_word(word: &str) -> bool {
    text::is_stop_word(word)
}

/// Finds the terms of texts. It caches stems, so bulk work should keep one for each thread.
#[derive(Default)]
pub struct Analyzer(text::Analyzer);

impl Analyzer {
    /// Calls `emit` with each term of `text` and the bytes that it came from.
    pub fn each(&mut self, text: &str, emit: impl FnMut(&str, Range<usize>)) {
        self.0.each(text, emit);
    }
}
