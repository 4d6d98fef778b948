//! The sentences of English prose that demand or forbid something.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::{Outline, Span};

/// A sentence that tells the reader what to do, or what not to do.
#[derive(Debug, Clone, Copy)]
pub struct Obligation {
    /// The sentence.
    pub span: Span,
    /// Whether it demands or forbids.
    pub kind: Kind,
    /// "Must", "never" and "do not" are hard; "should", "avoid" and "make sure" are not.
    pub hard: bool,
    /// The words that make it an obligation, such as "must not".
    pub marker: Span,
    /// The index of its block in the outline.
    pub block: usize,
}

/// The direction of an [`Obligation`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Something is to be done, as with "must" or "always".
    Demand,
    /// Something is not to be done, as with "never" or "avoid".
    Prohibition,
}

struct Marker {
    words: &'static str,
    kind: Kind,
    hard: bool,
    /// It counts only where it opens a clause: "never push", but not "it never fails".
    imperative: bool,
}

const fn marker(words: &'static str, kind: Kind, hard: bool, imperative: bool) -> Marker {
    Marker { words, kind, hard, imperative }
}

/// The first that matches is taken, so a longer phrase comes before one that it starts with.
const MARKERS: &[Marker] = &[
    marker("must not", Kind::Prohibition, true, false),
    marker("must never", Kind::Prohibition, true, false),
    marker("mustn't", Kind::Prohibition, true, false),
    marker("must", Kind::Demand, true, false),
    marker("shall not", Kind::Prohibition, true, false),
    marker("shall", Kind::Demand, true, false),
    marker("should never", Kind::Prohibition, true, false),
    marker("should not", Kind::Prohibition, false, false),
    marker("shouldn't", Kind::Prohibition, false, false),
    marker("should", Kind::Demand, false, false),
    marker("never", Kind::Prohibition, true, true),
    marker("do not", Kind::Prohibition, true, true),
    marker("don't", Kind::Prohibition, true, true),
    marker("don’t", Kind::Prohibition, true, true),
    marker("under no circumstances", Kind::Prohibition, true, false),
    marker("avoid", Kind::Prohibition, false, true),
    marker("always", Kind::Demand, true, true),
    marker("make sure", Kind::Demand, false, true),
    marker("ensure", Kind::Demand, false, true),
];

/// A bit table of the pairs of letters that some marker starts with, indexed by their low five
/// bits. It rules out most positions without comparing any marker.
const OPENINGS: [u32; 32] = {
    let mut table = [0; 32];
    let mut n = 0;
    while n < MARKERS.len() {
        let bytes = MARKERS[n].words.as_bytes();
        table[(bytes[0] & 31) as usize] |= 1 << (bytes[1] & 31);
        n += 1;
    }
    table
};

/// Finds a fragment of every marker, so that blocks without one can be passed over. Each is listed
/// in three spellings, as a search that ignored case could not use vector instructions.
static CLUES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let clues = ["must", "sha", "shou", "neve", "not", "don", "ircu", "avoi", "lway", "sure"];
    let spellings = |clue: &str| {
        let capitals = clue.to_ascii_uppercase();
        [clue.to_owned(), format!("{}{}", &capitals[..1], &clue[1..]), capitals]
    };
    let clues = clues.into_iter().flat_map(spellings);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(clues).ok()
});

/// The obligations in the prose of `outline`, at most one for each sentence. Code, questions and
/// quoted speech do not count.
pub fn find(text: &str, outline: &Outline) -> Vec<Obligation> {
    let mut found = Vec::new();
    let clues: Option<Vec<usize>> =
        CLUES.as_ref().map(|clues| clues.find_iter(text).map(|clue| clue.start()).collect());
    let has_clue = |span: Span| {
        let next = |all: &[usize]| all.get(all.partition_point(|at| *at < span.start)).copied();
        clues.as_deref().is_none_or(|all| next(all).is_some_and(|at| at < span.end))
    };
    for (block, prose) in outline.blocks.iter().enumerate() {
        if !has_clue(prose.span) || markers(text, prose.span).next().is_none() {
            continue;
        }
        for span in sentences(text, prose.span).filter(|span| !text[span.range()].ends_with('?')) {
            let counts = |(at, marker): &(Span, &Marker)| {
                let before = &text[text
                    .floor_char_boundary(at.start.saturating_sub(400))
                    .max(span.start)..at.start];
                !outline.in_code_span(at.start)
                    && !in_quotes(before)
                    && !is_waiver(&text[at.end..span.end])
                    && (!marker.imperative || opens_clause(before))
            };
            let strongest =
                markers(text, span).filter(counts).min_by_key(|(_, marker)| !marker.hard);
            found.extend(strongest.map(|(marker, m)| Obligation {
                span,
                kind: m.kind,
                hard: m.hard,
                marker,
                block,
            }));
        }
    }
    found
}

fn markers(text: &str, span: Span) -> impl Iterator<Item = (Span, &'static Marker)> {
    let bytes = &text.as_bytes()[span.range()];
    let joins = |byte: Option<&u8>| {
        byte.is_some_and(|b| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'/'))
    };
    let openings = bytes
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| OPENINGS[usize::from(pair[0] & 31)] >> (pair[1] & 31) & 1 == 1);
    openings.filter(move |(at, _)| !joins(bytes[..*at].last())).filter_map(move |(at, _)| {
        MARKERS.iter().find_map(|marker| {
            let end = phrase_end(bytes, at, marker.words).filter(|&end| !joins(bytes.get(end)))?;
            Some((Span::new(at, end).shifted(span.start), marker))
        })
    })
}

/// Matches `phrase` in any letter case, also across a wrapped line.
fn phrase_end(bytes: &[u8], start: usize, phrase: &str) -> Option<usize> {
    phrase.bytes().try_fold(start, |at, wanted| {
        let length = match wanted {
            b' ' => bytes[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count(),
            _ => usize::from(bytes.get(at)?.to_ascii_lowercase() == wanted),
        };
        (length > 0).then_some(at + length)
    })
}

/// Whether the words after a marker release the reader from something, as in "do not need to".
fn is_waiver(after: &str) -> bool {
    [" need ", " have to ", " worry", " hesitate"].iter().any(|words| after.starts_with(words))
}

fn in_quotes(before: &str) -> bool {
    before.matches('"').count() % 2 == 1 || before.rfind('“') > before.rfind('”')
}

fn opens_clause(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\n', '*', '_']);
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let leads = ["and", "but", "so", "then", "please", "also", "just"];
    // After a code span the marker describes it: "`foo` never fails".
    (word.is_empty() && !before.ends_with('`'))
        || leads.iter().any(|lead| word.eq_ignore_ascii_case(lead))
}

/// The sentences of a block of prose. A line that starts with bold text starts one too.
pub fn sentences(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let mut start = span.start;
    std::iter::from_fn(move || {
        let rest = text.get(start..span.end)?.trim_start_matches([' ', '\n', '\t', '>']);
        let begin = span.end - rest.len();
        start = begin + sentence_length(rest);
        (!rest.is_empty()).then(|| Span::new(begin, start))
    })
}

fn sentence_length(text: &str) -> usize {
    let mut in_code = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'`' => in_code = !in_code,
            b'\n'
                if text[at + 1..].starts_with("**")
                    && !text[..at].ends_with(char::is_lowercase) =>
            {
                return at;
            }
            b'.' | b'!' | b'?' if !in_code => {
                let rest = text[at + 1..].trim_start_matches(['*', '_', ')', '"']);
                let abbreviated =
                    ["e.g", "i.e", " vs", " cf"].iter().any(|short| text[..at].ends_with(short));
                if rest.starts_with([' ', '\n']) && !abbreviated {
                    return text.len() - rest.len();
                }
            }
            _ => {}
        }
    }
    text.len()
}

#[test]
fn every_marker_has_a_clue() {
    for Marker { words, .. } in MARKERS {
        let capitalised = words[..1].to_uppercase() + &words[1..];
        for text in [words.to_string(), capitalised, words.to_uppercase()].map(|w| w + " push.") {
            let outline = Outline::parse(&text, Span::new(0, text.len()));
            assert_eq!(find(&text, &outline).len(), 1, "{text}");
        }
    }
}
