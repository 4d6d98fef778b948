//! Splits a sentence of Markdown into words, code and punctuation.

use std::borrow::Cow;

use super::code;

pub(super) use crate::author::words::among;
use crate::author::words::code_span;

/// Pairs of words that are read as one.
const COMPOUNDS: [(&str, &str, &str); 17] = [
    ("force", "push", "force-push"),
    ("force", "pushes", "force-pushes"),
    ("force", "pushing", "force-pushing"),
    ("pull", "request", "pr"),
    ("pull", "requests", "prs"),
    ("merge", "request", "pr"),
    ("merge", "requests", "prs"),
    ("lock", "file", "lockfile"),
    ("lock", "files", "lockfiles"),
    ("hard", "code", "hardcode"),
    ("hand", "edit", "hand-edit"),
    ("read", "only", "read-only"),
    ("off", "limits", "off-limits"),
    ("such", "as", "like"),
    ("go", "ahead", "go-ahead"),
    ("report", "only", "report-only"),
    ("analysis", "only", "analysis-only"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Code,
    Mark,
}

#[derive(Debug, Clone)]
pub(super) struct Token<'a> {
    class: Class,
    /// A word is in lower case, and code has no backticks. Every dash is `—`.
    pub(super) text: Cow<'a, str>,
    /// Its offset in the sentence.
    pub(super) at: usize,
}

impl<'a> Token<'a> {
    /// A word that the sentence only implies.
    pub(super) fn implied(word: &'a str) -> Self {
        Self { class: Class::Word, text: word.into(), at: 0 }
    }

    /// Code that stands elsewhere than in the sentence.
    pub(super) fn implied_code(code: impl Into<Cow<'a, str>>) -> Self {
        Self { class: Class::Code, text: code.into(), at: 0 }
    }

    /// Whether this is one of the space-separated `words`.
    pub(super) fn is(&self, words: &str) -> bool {
        self.class == Class::Word && among(&self.text, words)
    }

    pub(super) fn is_mark(&self, marks: &str) -> bool {
        self.class == Class::Mark && marks.contains(&*self.text)
    }

    pub(super) fn is_punctuation(&self) -> bool {
        self.class == Class::Mark
    }

    pub(super) fn word(&self) -> Option<&str> {
        (self.class == Class::Word).then_some(&self.text)
    }

    pub(super) fn code(&self) -> Option<&str> {
        (self.class == Class::Code).then_some(&self.text)
    }
}

/// Questions about a run of tokens.
pub(super) trait Phrase<'a> {
    fn tokens(&self) -> &[Token<'a>];

    fn has(&self, words: &str) -> bool {
        self.find(words).is_some()
    }

    fn find(&self, words: &str) -> Option<usize> {
        self.tokens().iter().position(|token| token.is(words))
    }

    /// Whether the first token that is not punctuation is one of `words`.
    fn opens(&self, words: &str) -> bool {
        self.tokens().iter().find(|it| !it.is_punctuation()).is_some_and(|it| it.is(words))
    }

    /// Whether each of its words is in one of the `lists`.
    fn only(&self, lists: &[&str]) -> bool {
        let mut words = self.tokens().iter().filter_map(Token::word);
        words.all(|word| lists.iter().any(|list| among(word, list)))
    }

    fn codes(&self) -> Vec<String> {
        self.tokens().iter().filter_map(Token::code).map(str::to_owned).collect()
    }

    /// What follows any of `words` at its start.
    fn skip(&self, words: &str) -> &[Token<'a>] {
        let all = self.tokens();
        &all[all.iter().take_while(|token| token.is(words)).count()..]
    }

    /// The index of the first token outside brackets that `wanted` holds for, or else its length.
    fn until(&self, wanted: impl Fn(&Token) -> bool) -> usize {
        let mut depth = 0usize;
        let found = self.tokens().iter().position(|token| {
            let is_wanted = depth == 0 && wanted(token);
            depth += usize::from(token.is_mark("("));
            depth = depth.saturating_sub(usize::from(token.is_mark(")")));
            is_wanted
        });
        found.unwrap_or(self.tokens().len())
    }

    /// Its tokens outside brackets, and those inside.
    fn split_brackets(&self) -> (Vec<Token<'a>>, Vec<Token<'a>>) {
        let mut depth = 0usize;
        self.tokens().iter().cloned().partition(|token| {
            depth += usize::from(token.is_mark("("));
            let is_outside = depth == 0;
            depth = depth.saturating_sub(usize::from(token.is_mark(")")));
            is_outside
        })
    }
}

impl<'a> Phrase<'a> for [Token<'a>] {
    fn tokens(&self) -> &[Token<'a>] {
        self
    }
}

/// The tokens of `text`. Emphasis, emoji and the targets of links are left out. Commands, options
/// and paths count as code even without backticks.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut out: Vec<Token> = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let starts_word = !text[..at].ends_with(|c: char| c.is_alphanumeric() || "`/)".contains(c));
        let bare = if starts_word { code::unmarked_length(rest) } else { 0 };
        let (class, found, length) = if let Some((code, after)) = code_span(rest) {
            let length = rest.len() - after.len();
            (Some(Class::Code), code.trim().into(), length)
        } else if bare > 0 {
            (Some(Class::Code), rest[..bare].into(), bare)
        } else if first.is_alphanumeric() {
            let word = word_at(rest);
            (Some(Class::Word), lower(word), word.len())
        } else if rest.starts_with("](") {
            (None, "".into(), rest.find(')').map_or(1, |end| end + 1))
        } else if "-–—→".contains(first) {
            (Some(Class::Mark), "—".into(), first.len_utf8())
        } else {
            let class = ".,;:!?()/\"“”".contains(first).then_some(Class::Mark);
            (class, rest[..first.len_utf8()].into(), first.len_utf8())
        };
        if let Some(class) = class {
            push(&mut out, Token { class, text: found, at });
        }
        at += length;
    }
    out
}

fn push<'a>(out: &mut Vec<Token<'a>>, token: Token<'a>) {
    if let Some((last, second)) = out.last_mut().zip(token.word())
        && let Some((.., one)) =
            COMPOUNDS.iter().find(|pair| pair.1 == second && last.word() == Some(pair.0))
    {
        return last.text = (*one).into();
    }
    out.push(token);
}

fn word_at(text: &str) -> &str {
    if let Some(short) = text.get(..4).filter(|it| matches!(*it, "e.g." | "i.e." | "E.g." | "etc."))
    {
        return short;
    }
    let inner = |c: char| c.is_alphanumeric() || matches!(c, '-' | '\'' | '’');
    let word = text.split(|c| !inner(c)).next().unwrap_or(text);
    word.split("--").next().unwrap_or(word).trim_end_matches(['-', '\'', '’'])
}

fn lower(word: &str) -> Cow<'_, str> {
    match word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        true => word.into(),
        false => word.to_lowercase().replace('’', "'").into(),
    }
}
