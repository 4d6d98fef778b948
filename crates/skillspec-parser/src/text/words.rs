//! Splits text into words, and looks them up in fixed lists.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// A set of words, written with spaces between them and indexed on first use.
pub struct WordSet {
    list: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl WordSet {
    /// `list` holds the words, separated by white space.
    pub const fn new(list: &'static str) -> Self {
        Self { list, set: OnceLock::new() }
    }

    /// Whether `word` is in the set, exactly as written.
    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.list.split_ascii_whitespace().collect()).contains(word)
    }

    /// Whether any word of `text` is in the set, whatever its letter case.
    pub fn any_in(&self, text: &str) -> bool {
        words(text).any(|word| match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.has(&word.to_ascii_lowercase()),
            false => self.has(word),
        })
    }
}

/// The runs of letters and digits in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
