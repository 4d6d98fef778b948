//! Turns text into terms, so that different forms of one word compare as equal.
//!
//! Words are folded (case, accents, compatibility forms), stop words are dropped and the rest is
//! stemmed. Scripts that are written without spaces become overlapping pairs of characters.
//!
//! The index stores these terms and the router's weights were fitted on them. After a change here,
//! raise the catalogue's version and fit the weights again.

use std::ops::Range;

use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::spelling;
use super::stop::is_stop_word;
use super::unspaced::{self, is_unspaced};

/// Anything longer is a hash or encoded data.
const MAX_WORD_BYTES: usize = 64;

/// Finds the terms of texts. It caches stems, so bulk work should keep one for each thread.
#[derive(Default)]
pub struct Analyzer {
    /// From a word as written to its term, which is empty for a stop word.
    known: FxHashMap<Box<str>, Box<str>>,
}

impl Analyzer {
    /// Calls `emit` with each term of `text` and the bytes that it came from.
    pub fn each(&mut self, text: &str, mut emit: impl FnMut(&str, Range<usize>)) {
        let mut at = 0;
        while let Some(skipped) = text[at..].find(char::is_alphanumeric) {
            let start = at + skipped;
            let rest = &text[start..];
            if rest.starts_with(is_unspaced) {
                at = start + prefix_length(rest, is_unspaced);
                unspaced::pairs(&text[start..at], start, &mut emit);
                continue;
            }
            at = start + word_length(rest);
            let word = &text[start..at];
            if word.len() > MAX_WORD_BYTES {
                continue;
            }
            let term = match self.known.get(word) {
                Some(term) => term,
                None => &*self.known.entry(word.into()).or_insert(term_of(word)),
            };
            if !term.is_empty() {
                emit(term, start..at);
            }
        }
    }

    /// The terms of `text`, in order and with repeats.
    pub fn terms(&mut self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.each(text, |term, _| terms.push(term.to_owned()));
        terms
    }
}

/// The stem of a word, or nothing for a stop word.
fn term_of(word: &str) -> Box<str> {
    let folded = fold(word);
    if is_stop_word(&folded) {
        return Box::default();
    }
    let plain = spelling::american(spelling::singular(word, folded));
    Stemmer::new(Algorithm::English).stem(&plain).into()
}

/// The length of the longest prefix whose characters all pass `belongs`.
fn prefix_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// The length of the word at the start of `text`. `C++` and `F#` keep their signs.
fn word_length(text: &str) -> usize {
    let length = prefix_length(text, |c| {
        c.is_ascii_alphanumeric()
            || !c.is_ascii() && !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c))
    });
    let sign = ["++", "#"].into_iter().find(|sign| length == 1 && text[1..].starts_with(sign));
    length + sign.filter(|_| text.starts_with(char::is_alphabetic)).map_or(0, str::len)
}

/// Lower case, without accents, and with ligatures and full-width forms spelled plainly.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{300}'..='\u{36f}' | ' ' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<String> {
        Analyzer::default().terms(text)
    }

    #[test]
    fn words_are_folded_and_stemmed() {
        assert_eq!(terms("Deploying the PDFs to Go"), ["deploy", "pdf", "go"]);
        assert_eq!(terms("PRs GPUs sdks scss"), ["pr", "gpu", "sdk", "scss"]);
        assert_eq!(terms("optimising colours analyse"), terms("optimize color analyzed"));
        assert_eq!(terms("C++, C# and R: don't"), ["c++", "c#", "r"]);
        assert_eq!(terms("Résumé STRAßE ｐｄｆ"), terms("resume strasse pdf"));
        assert_eq!(terms("re\u{301}sume\u{301}"), terms("résumé"));
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        assert_eq!(terms("我的数据库PDF"), ["数据", "据库", "pdf"]);
        assert_eq!(terms("請求書を作成してください"), ["請求", "求書", "作成"]);
        assert_eq!(terms("ﾃﾞｰﾀ"), terms("データ"));
        assert_eq!(terms(&"배포".nfd().collect::<String>()), ["배포"]);
    }

    proptest::proptest! {
        #![proptest_config(xtask::seeded!(256))]

        #[test]
        fn every_term_is_one_word_with_a_place_in_the_text(text in "(\\PC|[ぁ-ヿ一-丯ｦ-ﾟ+# ]){0,40}") {
            Analyzer::default().each(&text, |term, range| {
                assert!(text.get(range).is_some_and(|source| !source.is_empty()));
                assert!(!term.is_empty() && !term.contains(' '));
            });
        }
    }
}
