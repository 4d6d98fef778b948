//! Keeping users' text from acting on the terminal or the agent that it is shown to.

use std::borrow::Cow;
use std::path::Path;

use skillspec_parser::files;

/// Characters that move the cursor, recolour the screen or reorder what is shown.
fn is_active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters as `\u{1b}`. Line feeds and tabs stay.
pub fn terminal(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let spell = |c: char| if is_active(c) { c.escape_unicode().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// [`terminal`], on one line.
pub fn line(text: &str) -> Cow<'_, str> {
    match terminal(text) {
        safe if safe.contains(['\n', '\t']) => safe.replace(['\n', '\t'], " ").into(),
        safe => safe,
    }
}

/// A path as reports spell it: with `/`, and without `.` parts.
pub fn path_name(path: &Path) -> String {
    files::slashed(&files::normalize(path))
}
