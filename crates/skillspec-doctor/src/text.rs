//! Helpers that look at the text around an offset. None looks further than a fixed distance, so a
//! file made of one huge line costs no more than any other.

use skillspec_parser::Span;
pub(crate) use skillspec_parser::text::{WordSet, and_more, count, number, series, words};

const MAX_DISTANCE: usize = 400;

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

/// The part of the line before `at`.
pub(crate) fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.floor_char_boundary(at.saturating_sub(MAX_DISTANCE))..at];
    &near[memchr::memrchr(b'\n', near.as_bytes()).map_or(0, |end| end + 1)..]
}

/// From the start of the sentence, table cell or list item that holds `at`, across wrapped lines.
pub(crate) fn sentence_before(text: &str, at: usize) -> &str {
    let near = &text[text.floor_char_boundary(at.saturating_sub(MAX_DISTANCE))..at];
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

/// The rest of the line from `at`.
pub(crate) fn line_after(text: &str, at: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + MAX_DISTANCE)];
    &near[..memchr::memchr(b'\n', near.as_bytes()).unwrap_or(near.len())]
}

/// The line that holds `at`.
pub(crate) fn line_around(text: &str, at: usize) -> &str {
    &text[at - line_before(text, at).len()..at + line_after(text, at).len()]
}

/// A short stretch of what follows each `mark`.
pub(crate) fn after<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(text.as_bytes(), mark).map(move |at| {
        &text[at + mark.len()..text.floor_char_boundary(at + mark.len() + MAX_DISTANCE)]
    })
}

/// The place in `text` of `part`, which is a slice of it.
pub(crate) fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::new(start, start + part.len())
}

/// A user's text for a message: short, on one line and in backticks. Baselines identify a finding
/// by this text, so the way it is cut must not change.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 80;
    let plain = |c| if matches!(c, '\n' | '`') { ' ' } else { c };
    let short: String = text.chars().take(LONGEST).map(plain).collect();
    format!("`{}{}`", short.trim(), if short.len() < text.len() { "…" } else { "" })
}

/// The last part of a path with `/`.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What follows the last dot of a path's file name; empty if it has none.
pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Joins two relative paths with `/`. Either may be `.`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    match (folder, path) {
        ("." | "", path) | (path, "." | "") => path.to_owned(),
        _ => format!("{folder}/{path}"),
    }
}
