//! Splits a sentence of Markdown into words, and makes identifiers from them.

use rustc_hash::FxHashMap;
use skillspec_parser::text::{fold, one_line};

pub(super) use crate::author::words::among;
use crate::author::words::code_span;

/// Words that make a sentence hold only in some cases.
pub(super) const CONDITIONS: &str = "if when whenever unless otherwise except optional optionally";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token {
    /// In lower case. Hyphens and apostrophes inside it stay.
    Word(String),
    /// Text between backticks.
    Code,
    Mark(char),
}

impl Token {
    /// Whether this is one of the space-separated `words`.
    pub(super) fn is(&self, words: &str) -> bool {
        matches!(self, Self::Word(word) if among(word, words))
    }

    pub(super) fn is_mark(&self, marks: &str) -> bool {
        matches!(self, Self::Mark(mark) if marks.contains(*mark))
    }
}

/// Whether `text` holds any of the space-separated `words`.
pub(super) fn mentions(text: &str, words: &str) -> bool {
    tokens(text).iter().any(|token| token.is(words))
}

/// Whether the first word of `text` is one of `words`.
pub(super) fn opens_with(text: &str, words: &str) -> bool {
    tokens(text).iter().find(|t| !matches!(t, Token::Mark(_))).is_some_and(|t| t.is(words))
}

/// The words, code spans and punctuation of `text`. Emphasis marks and symbols such as emoji are
/// left out.
pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut out = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some((_, after)) = code_span(rest) {
            out.push(Token::Code);
            length = rest.len() - after.len();
        } else if first.is_alphanumeric() {
            let inner = |c: char| c.is_alphanumeric() || matches!(c, '-' | '\'' | '’');
            let word = rest.split(|c| !inner(c)).next().unwrap_or(rest);
            let word = word.split("--").next().unwrap_or(word).trim_end_matches(['-', '\'', '’']);
            out.push(Token::Word(word.to_lowercase().replace('’', "'")));
            length = word.len();
        } else if ".,;:!?()/|\"“”-–—".contains(first) {
            out.push(Token::Mark(first));
        }
        rest = &rest[length..];
    }
    out
}

/// One line without bold marks or link targets. Code spans stay as they are.
pub(super) fn plain(markdown: &str) -> String {
    let mut out = String::with_capacity(markdown.len());
    let mut rest = markdown;
    while let Some(first) = rest.chars().next() {
        if let Some((_, after)) = code_span(rest) {
            out.push_str(&rest[..rest.len() - after.len()]);
            rest = after;
        } else if let Some(after) = rest.strip_prefix("**") {
            rest = after;
        } else if let Some((label, after)) = link(rest) {
            out.push_str(label);
            rest = after;
        } else if first == '\n' {
            out.push(' ');
            rest = rest.trim_start_matches(['\n', ' ', '\t', '>']);
        } else {
            out.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    one_line(&out)
}

fn link(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?;
    let (label, after) = inside.split_at(inside.find(['[', ']'])?);
    let target = after.strip_prefix("](")?;
    Some((label, target[target.find([')', '[', '\n'])?..].strip_prefix(')')?))
}

/// Words that are left out of identifiers. This is shorter than the shared stop list, because a
/// name needs its negations and particles: `no_secrets`, `clean_up`.
pub(super) const FILLER: &str = "a an the this that these those it its is are was be been has have
    of to in on at by for from with into and or as any all each every your you their them do does
    should must will can if when";

/// Hands out identifiers, each once.
#[derive(Default)]
pub(super) struct IdGenerator(FxHashMap<String, usize>);

impl IdGenerator {
    /// A new identifier from the first three words of `text` that are not filler.
    pub(super) fn make(&mut self, text: &str, fallback: &str) -> String {
        let lower = text.to_lowercase().replace(['\'', '’'], "");
        let words = lower
            .split(|c: char| !c.is_alphanumeric())
            .map(fold)
            .filter(|word| word.is_ascii() && (1..20).contains(&word.len()) && !among(word, FILLER))
            .skip_while(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let base = words.take(3).collect::<Vec<_>>().join("_");
        self.claim(if base.is_empty() { fallback } else { &base })
    }

    /// `base`, with a number after it if it is taken.
    pub(super) fn claim(&mut self, base: &str) -> String {
        let mut name = base.to_owned();
        while self.0.contains_key(&name) {
            let uses = self.0.entry(base.to_owned()).or_default();
            *uses += 1;
            name = format!("{base}_{uses}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_identifiers_and_never_repeat() {
        let mut names = IdGenerator::default();
        let made = ["Run the tests", "Run tests", "run_tests_2", "3 公開", "2. Don't ship"];
        let made = made.map(|text| names.make(text, "step"));
        assert_eq!(made, ["run_tests", "run_tests_2", "run_tests_2_2", "step", "dont_ship"]);
    }

    #[test]
    fn plain_text_keeps_code_and_drops_markup() {
        assert_eq!(plain("**Never** edit\n> `a/**` ([why](x.md))"), "Never edit `a/**` (why)");
    }
}
