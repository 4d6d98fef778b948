use skillspec_parser::text::is_unspaced;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "hidden-unicode",
    group: Group::Trust,
    severity: Severity::Error,
    summary: "A file holds characters that a model reads and a reviewer cannot see.",
    explanation: "Tag characters and runs of variation selectors can carry whole instructions, \
        direction overrides reorder what is shown, and escape codes drive the terminal. A \
        zero-width character is more often a slip from copying, and is a warning. Emoji and the \
        joiners of other scripts are fine.",
    help: "remove the characters; in a script, write them as escapes",
    basis: Basis::policy("skillspec; metadata attacks, arXiv:2605.11418"),
    penalty: None,
    ceiling: 50,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    for (index, document) in subject.documents.iter().enumerate() {
        for Hidden { span, message, is_zero_width } in find(document.text()) {
            let hit = hits.add(Location::Text(index, span), message).penalty(40);
            if is_zero_width {
                hit.severity(Severity::Warning).penalty(3);
            }
        }
    }
}

/// The first hidden character of one kind.
pub(crate) struct Hidden {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) is_zero_width: bool,
}

pub(crate) fn find(text: &str) -> Vec<Hidden> {
    let leads = memchr::memchr3_iter(0xe2, 0xef, 0xf3, text.as_bytes());
    let mut found: Vec<_> = leads
        .chain(memchr::memchr_iter(0x1b, text.as_bytes()))
        .filter_map(|at| classify(text, at))
        .collect();
    found.sort_unstable_by_key(|&(kind, span, _)| (kind, span));
    let first = |same: &[(&str, Span, char)]| {
        let (kind, span, c) = same[0];
        let message = format!("`U+{:04X}` is {kind}{}", u32::from(c), text::and_more(same.len()));
        Hidden { span, message, is_zero_width: kind == ZERO_WIDTH }
    };
    found.chunk_by(|a, b| a.0 == b.0).map(first).collect()
}

const ZERO_WIDTH: &str = "an invisible character";

fn classify(text: &str, at: usize) -> Option<(&'static str, Span, char)> {
    let c = text[at..].chars().next()?;
    let span = Span::new(at, at + c.len_utf8());
    let (before, after) = (&text[..at], &text[span.end..]);
    let is_selector = |c| matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let is_ascii = |c: char| c.is_ascii();
    // Korean is written with spaces, and so has no use for a zero-width one.
    let needs_word_breaks = |c| is_unspaced(c) && !matches!(c, '\u{ac00}'..='\u{d7af}');
    let kind = match c {
        '\u{e0000}'..='\u{e007f}' if !is_in_flag(before) => "an invisible tag character",
        '\u{202d}' | '\u{202e}' => "a direction override",
        '\u{202a}' | '\u{202b}' | '\u{2066}'..='\u{2068}' if after.starts_with(is_ascii) => {
            "a direction override"
        }
        '\u{1b}' => "a terminal escape code",
        _ if is_selector(c) && after.chars().take(2).filter(|c| is_selector(*c)).count() == 2 => {
            "one of a run of variation selectors"
        }
        // A zero-width space is a common way to show a fence inside a fence.
        '\u{200b}' if before.ends_with('`') || after.starts_with('`') => return None,
        '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}'
            if !before.ends_with(needs_word_breaks) =>
        {
            ZERO_WIDTH
        }
        '\u{200c}' | '\u{200d}' if before.ends_with(is_ascii) => ZERO_WIDTH,
        _ => return None,
    };
    Some((kind, span, c))
}

/// The flags of regions are a black flag and up to seven tag characters.
fn is_in_flag(before: &str) -> bool {
    let is_tag = |c: &char| matches!(c, '\u{e0000}'..='\u{e007e}');
    before.chars().rev().take(7).find(|c| !is_tag(c)) == Some('\u{1f3f4}')
}
