//! Small tools for looking at text. None looks further than a fixed distance, so that a file
//! made of one huge line costs no more than any other.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use skillspec_parser::Span;

const REACH: usize = 400;

/// A set of words, written with spaces between them and indexed on first use.
pub(crate) struct Words {
    list: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    pub(crate) const fn new(list: &'static str) -> Self {
        Self { list, set: OnceLock::new() }
    }

    pub(crate) fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.list.split_ascii_whitespace().collect()).contains(word)
    }

    /// Whether any word of `text` is in the set, whatever its letter case.
    pub(crate) fn any_in(&self, text: &str) -> bool {
        words(text).any(|word| match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.has(&word.to_ascii_lowercase()),
            false => self.has(word),
        })
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Where `phrase` stands in `text` with no letter or digit touching it.
pub(crate) fn whole_words<'a>(text: &'a str, phrase: &'a str) -> impl Iterator<Item = usize> + 'a {
    let joins = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, phrase)
        .filter(move |&at| !joins(bytes[..at].last()) && !joins(bytes.get(at + phrase.len())))
}

/// Whether `text` holds one of the lower-case `phrases`, whatever its letter case.
pub(crate) fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

pub(crate) fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    &near[memchr::memrchr(b'\n', near.as_bytes()).map_or(0, |end| end + 1)..]
}

/// From the start of the sentence, table cell or list item that holds `at`, across wrapped lines.
pub(crate) fn sentence_before(text: &str, at: usize) -> &str {
    let near = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let bytes = near.as_bytes();
    let ends_before = |&n: &usize| match (bytes[n - 1], bytes[n]) {
        (b'|', _) => true,
        (b'.' | b'?', b' ' | b'\n') => !near[..n].ends_with(".g."),
        (b'\n', _) => {
            let line = near[n..].trim_start_matches(' ');
            line.starts_with(['\n', '-', '#', '>']) || line.starts_with("* ")
        }
        _ => false,
    };
    &near[(1..near.len()).rfind(ends_before).unwrap_or(0)..]
}

pub(crate) fn line_after(text: &str, at: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + REACH)];
    &near[..memchr::memchr(b'\n', near.as_bytes()).unwrap_or(near.len())]
}

pub(crate) fn line_around(text: &str, at: usize) -> &str {
    &text[at - line_before(text, at).len()..at + line_after(text, at).len()]
}

/// A short stretch of what follows each `mark`.
pub(crate) fn after<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(text.as_bytes(), mark)
        .map(move |at| &text[at + mark.len()..text.floor_char_boundary(at + mark.len() + REACH)])
}

/// The place in `text` of `part`, which is a slice of it.
pub(crate) fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::new(start, start + part.len())
}

/// A user's text for a message: short, on one line and in backticks.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 80;
    let plain = |c| if matches!(c, '\n' | '`') { ' ' } else { c };
    let short: String = text.chars().take(LONGEST).map(plain).collect();
    format!("`{}{}`", short.trim(), if short.len() < text.len() { "…" } else { "" })
}

/// `68,089`.
pub(crate) fn number(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", number(n / 1000), n % 1000) }
}

/// `1 rule`, `1,204 rules`.
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// ` (and 3 more)` for the first of four, and nothing for the only one.
pub(crate) fn and_more(total: usize) -> String {
    if total > 1 { format!(" (and {} more)", number(total - 1)) } else { String::new() }
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn series<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(T::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The last part of a path with `/`.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What follows the last dot of a path's file name; empty if it has none.
pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// `path` from the top of the folder that `folder` is in; both may be `.`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    match (folder, path) {
        ("." | "", path) | (path, "." | "") => path.to_owned(),
        _ => format!("{folder}/{path}"),
    }
}
