//! Splits a skill's body into pages that a client passes on whole.

use crate::escape;

/// OpenCode cuts output at 2,000 lines.
const MAX_LINES: usize = 1900;
/// However little room there is, a page holds this much.
const MIN_BYTES: usize = 1000;

/// The pages of `body`, which add up to all of it. Each prints as at most `bytes`. There is always one.
pub(super) fn split(mut body: &str, bytes: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    loop {
        let (page, rest) = body.split_at(page_end(body, bytes.max(MIN_BYTES)));
        pages.push(page);
        if rest.is_empty() {
            return pages;
        }
        body = rest;
    }
}

/// A page ends after a paragraph, or else after a line or a word, if that leaves it mostly full.
fn page_end(text: &str, bytes: usize) -> usize {
    let (mut printed, mut lines) = (0, 0);
    let overflow = text.char_indices().find(|(at, c)| {
        printed += escape::terminal(&text[*at..at + c.len_utf8()]).len();
        lines += usize::from(*c == '\n');
        printed > bytes || lines > MAX_LINES
    });
    let Some((most, _)) = overflow else { return text.len() };
    let after = |mark: &str| text[..most].rfind(mark).map(|at| at + mark.len());
    ["\n\n", "\n", " "]
        .into_iter()
        .filter_map(after)
        .find(|end| *end > most / 4 * 3)
        .unwrap_or(most)
}

#[test]
fn pages_fit_and_lose_nothing() {
    let paragraphs = "One line,\nand another.\n\n".repeat(500);
    for body in [&paragraphs, &"数".repeat(5000), &"\u{1b}".repeat(5000), &"\n".repeat(5000)] {
        let pages = split(body, 4000);
        assert!(pages.len() > 2 && pages.concat() == *body);
        let fits =
            |page: &&str| escape::terminal(page).len() <= 4000 && page.lines().count() < 2000;
        assert!(pages.iter().all(fits));
    }
    assert!(split(&paragraphs, 4000).iter().all(|page| page.ends_with("another.\n\n")));
    assert_eq!(split("", 0), [""]);
}
