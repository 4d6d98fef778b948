//! The paths that a Markdown document writes, found in one pass over its prose and commands.

use skillspec_parser::text::SHELL_LANGUAGES;
use skillspec_parser::{Outline, Span};

use super::documents::Document;
use crate::text::{self, WordSet};

const LONGEST: usize = 300;

static INTERPRETERS: WordSet = WordSet::new(
    "sh bash zsh source . python python3 py node bun deno tsx ts-node ruby perl pwsh Rscript run",
);

/// Whether each byte can be part of a path, a glob or a placeholder.
static IS_PART: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'.' | b'_' | b'-' | b'/' | b'~' | b'$' | b'{' | b'}')
            || matches!(byte, b'<' | b'>' | b'*' | b'@' | b'%' | b'+');
        byte += 1;
    }
    table
};

/// How a document uses a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PathUse {
    /// The target of a Markdown link.
    Link,
    /// The program of a command.
    Program,
    /// The script that an interpreter is given.
    Script,
    /// Any other word of a command block.
    Argument,
    /// In prose or a code span.
    Mention,
}

/// Calls `found` with the place and form of each word that has a `/` or an inner `.`, and
/// `is_wanted`.
pub(crate) fn scan(
    document: &Document,
    outline: &Outline,
    is_wanted: impl Fn(&str) -> bool,
    mut found: impl FnMut(Span, PathUse),
) {
    let text = document.text();
    let mut links = outline.links.iter().peekable();
    let mut codes = outline.code_spans.iter().peekable();
    for block in &outline.blocks {
        candidates(text, block.span, &is_wanted, |span| {
            while links.next_if(|link| link.span.end <= span.start).is_some() {}
            while codes.next_if(|code| code.span.end <= span.start).is_some() {}
            if links.peek().is_some_and(|link| link.span.contains(span.start)) {
                return;
            }
            let code = codes.peek().filter(|code| code.span.contains(span.start));
            found(span, code.map_or(PathUse::Mention, |code| in_code_span(text, span, code.span)));
        });
    }
    for block in &outline.code_blocks {
        let labelled = SHELL_LANGUAGES.has(&block.language);
        if labelled || block.language.is_empty() {
            candidates(text, block.content, &is_wanted, |span| {
                in_block(text, span, labelled).into_iter().for_each(|form| found(span, form));
            });
        }
    }
}

fn candidates(
    text: &str,
    within: Span,
    is_wanted: impl Fn(&str) -> bool,
    mut found: impl FnMut(Span),
) {
    let bytes = &text.as_bytes()[..within.end];
    let is_part = |byte: &&u8| IS_PART[usize::from(**byte)];
    let mut at = within.start;
    while let Some(next) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'.', b'/', rest)) {
        let mark = at + next;
        if !bytes.get(mark + 1).is_some_and(|byte| is_part(&byte)) {
            at = mark + 1;
            continue;
        }
        let start = mark - bytes[at..mark].iter().rev().take_while(is_part).count();
        at = mark + bytes[mark..].iter().take_while(is_part).count();
        let whole = &text[start..at];
        let word = whole.trim_start_matches(['*', '@']).trim_end_matches(['*', '.', '-', '_']);
        // A letter outside ASCII may have cut the word short.
        let is_cut =
            text[at..].starts_with(char::is_alphanumeric) && text::extension(word).is_empty();
        if (3..LONGEST).contains(&word.len())
            && !word.starts_with("//")
            && !is_cut
            && is_wanted(word)
        {
            found(text::span_of(text, word));
        }
    }
}

/// What stands between the start of a command and `at`, without prompt or assignments.
fn leading_words(before: &str) -> impl DoubleEndedIterator<Item = &str> {
    let command = before.rsplit(['|', ';', '&', '(', '`']).next().unwrap_or(before);
    let is_noise = |word: &&str| {
        matches!(*word, "$" | "sudo" | "\"" | "'")
            || word.contains('=') && !word.ends_with(['=', '"'])
    };
    command.split_whitespace().filter(move |word| !is_noise(word))
}

/// Whether the separator that ends `before` starts no command: it opens the arguments of a function
/// or the items of an array, or it stands inside quotes.
fn is_data(before: &str) -> bool {
    let Some(at) = before.rfind(['|', ';', '&', '(']) else { return false };
    let (head, opens) = (&before[..at], before[at..].starts_with('('));
    let is_quoted = ['"', '\''].iter().any(|quote| head.matches(*quote).count() % 2 == 1);
    match opens {
        true => head.ends_with(|c: char| c.is_alphanumeric() || "_=".contains(c)),
        false => is_quoted && !head.contains("$("),
    }
}

fn command_form(before: &str) -> Option<PathUse> {
    match leading_words(before).rfind(|word| !word.starts_with('-')) {
        None if leading_words(before).next().is_none() && !is_data(before) => {
            Some(PathUse::Program)
        }
        Some(word) if INTERPRETERS.has(word) => Some(PathUse::Script),
        _ => None,
    }
}

fn in_code_span(text: &str, span: Span, code: Span) -> PathUse {
    let from = text.floor_char_boundary(span.start.saturating_sub(LONGEST)).max(code.start);
    let is_alone = text[span.end..code.end.max(span.end)].trim_start_matches('"').starts_with('`');
    let is_run = || text::line_before(text, code.start).to_ascii_lowercase().ends_with("run ");
    match command_form(&text[from..span.start]) {
        Some(PathUse::Program) if is_alone && !is_run() => PathUse::Mention,
        form => form.unwrap_or(PathUse::Mention),
    }
}

/// How a code block uses the path at `span`. A block without a language may be a file tree, a
/// sample or output, so there only an unmistakable command counts.
fn in_block(text: &str, span: Span, labelled: bool) -> Option<PathUse> {
    let before = text::line_before(text, span.start);
    if before.contains('#') {
        return None;
    }
    let continues = text[..span.start - before.len()].ends_with("\\\n");
    let form = command_form(before).filter(|form| !continues || *form == PathUse::Script);
    let is_plain = match form {
        Some(PathUse::Script) => {
            leading_words(before).count() <= 2 && !before.trim_start().starts_with('-')
        }
        Some(PathUse::Program) => text[span.range()].starts_with(['.', '$']),
        _ => false,
    };
    (labelled || is_plain).then(|| form.unwrap_or(PathUse::Argument))
}
