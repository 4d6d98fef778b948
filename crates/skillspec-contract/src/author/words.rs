//! What the importer and the drafter both need to split a sentence into words.

/// Whether `word` is in a list of words that white space separates.
pub(super) fn among(word: &str, list: &str) -> bool {
    skillspec_parser::shell::listed(list, word)
}

/// The code span that `text` starts with, and what follows it.
pub(super) fn code_span(text: &str) -> Option<(&str, &str)> {
    let inside = text.trim_start_matches('`');
    let fence = &text[..text.len() - inside.len()];
    if fence.is_empty() { None } else { inside.split_once(fence) }
}
