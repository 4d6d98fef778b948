//! Users' text stays text, wherever it is shown. HTML is escaped by its templates.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Characters that move the cursor, recolour the screen or reorder what is shown.
fn is_active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters as `\u{1b}`. Line feeds and tabs stay.
pub(crate) fn terminal(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let spell = |c: char| if is_active(c) { c.escape_unicode().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// [`terminal`], on one line.
pub(crate) fn line(text: &str) -> Cow<'_, str> {
    match terminal(text) {
        safe if safe.contains(['\n', '\t']) => safe.replace(['\n', '\t'], " ").into(),
        safe => safe,
    }
}

/// [`line`], cut with an ellipsis or padded to exactly `width` columns.
pub(crate) fn cell(text: &str, width: usize) -> String {
    let mut text = line(text).into_owned();
    if text.width() > width {
        let mut room = width.saturating_sub(1);
        let fits =
            |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some();
        text = text.chars().take_while(fits).chain(['…']).collect();
    }
    let padding = width.saturating_sub(text.width());
    text + &" ".repeat(padding)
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

/// One word of a POSIX shell line.
pub(crate) fn shell(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or(word.into())
}

#[test]
fn text_cannot_act_on_its_medium() {
    assert_eq!(terminal("a\x1b[2J\u{202e}\n"), "a\\u{1b}[2J\\u{202e}\n");
    assert_eq!(cell("日本語です", 6), "日本… ");
    assert_eq!(markdown("a|<b>\nc"), "a\\|\\<b\\> c");
    assert_eq!(shell("a b;"), "'a b;'");
}
