//! Users' text stays text, wherever it is shown. HTML is escaped by its templates.

pub(crate) use skillspec_engine::escape::{line, terminal};
pub(crate) use skillspec_parser::text::shell_quote as shell;

/// [`line()`], cut with an ellipsis to at most `chars` characters.
pub(crate) fn short(text: &str, chars: usize) -> String {
    skillspec_parser::text::truncate(&line(text), chars, "…")
}

/// Inline Markdown, safe in a table cell.
pub(crate) fn markdown(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in line(text).chars() {
        if "\\`*_[]<>|#~&!$".contains(c) {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

/// Like [`markdown`], but it keeps a message's code spans where they are plain.
pub(crate) fn markdown_with_code(message: &str) -> String {
    let is_plain = |code: &str| {
        !code.is_empty() && code.chars().all(|c| c.is_alphanumeric() || " ._-/:$#=+*()".contains(c))
    };
    let part = |(piece, is_code): (&str, bool)| match is_code {
        true if is_plain(piece) => format!("`{piece}`"),
        true => markdown(&format!("`{piece}`")),
        false => markdown(piece),
    };
    pieces(message).map(part).collect()
}

/// The stretches of a message, each with whether it stood in backticks.
pub(crate) fn pieces(message: &str) -> impl Iterator<Item = (&str, bool)> {
    let paired = message.matches('`').count().is_multiple_of(2);
    let pieces = message.split(move |c| paired && c == '`');
    pieces.enumerate().map(|(n, piece)| (piece, n % 2 == 1))
}

#[test]
fn text_cannot_act_on_its_medium() {
    assert_eq!(terminal("a\x1b[2J\u{202e}\n"), "a\\u{1b}[2J\\u{202e}\n");
    assert_eq!(short("日本\n語です", 4), "日本 …");
    assert_eq!(markdown("a|<b>\nc"), "a\\|\\<b\\> c");
    assert_eq!(shell("a b;"), "'a b;'");
}
