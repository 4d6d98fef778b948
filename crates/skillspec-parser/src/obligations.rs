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

/// The longest word, or run of white space, that is passed over on the way to a marker's start.
const MAX_GAP: usize = 80;

/// The obligations in the prose of `outline`, at most one for each sentence. Code, questions and
/// quoted speech do not count.
pub fn find(text: &str, outline: &Outline) -> Vec<Obligation> {
    let mut found = Vec::new();
    let places = marker_places(text);
    let has_marker = |span: Span| {
        places.get(places.partition_point(|at| *at < span.start)).is_some_and(|at| *at < span.end)
    };
    for (block, prose) in outline.blocks.iter().enumerate().filter(|(_, it)| has_marker(it.span)) {
        let may_oblige = |span: &Span| has_marker(*span) && !text[span.range()].ends_with('?');
        for span in sentences(text, prose.span).filter(may_oblige) {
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
                markers(text, span, &places).filter(counts).min_by_key(|(_, marker)| !marker.hard);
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

/// Where in `text` a marker starts, in order.
fn marker_places(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let back = |at: usize, is_passed: fn(&u8) -> bool| {
        at - bytes[..at].iter().rev().take(MAX_GAP).take_while(|byte| is_passed(byte)).count()
    };
    let mut places = Vec::new();
    for clue in CLUES.iter().flat_map(|clues| clues.find_iter(text)) {
        // A clue is in one of the first three words of its marker.
        let mut at = back(clue.start(), u8::is_ascii_alphabetic);
        for _ in 0..3 {
            places.extend(marker_at(bytes, at).map(|_| at));
            at = back(back(at, u8::is_ascii_whitespace), u8::is_ascii_alphabetic);
        }
    }
    places.sort_unstable();
    places.dedup();
    places
}

/// The markers within `span`, of which `places` has the starts.
fn markers(
    text: &str,
    span: Span,
    places: &[usize],
) -> impl Iterator<Item = (Span, &'static Marker)> {
    let bytes = &text.as_bytes()[span.range()];
    let places = places[places.partition_point(|at| *at < span.start)..].iter();
    places.take_while(move |at| **at < span.end).filter_map(move |&at| {
        let (end, marker) = marker_at(bytes, at - span.start)?;
        Some((Span::new(at, span.start + end), marker))
    })
}

/// The marker that starts at `at`, and its end.
fn marker_at(bytes: &[u8], at: usize) -> Option<(usize, &'static Marker)> {
    let joins = |byte: Option<&u8>| {
        byte.is_some_and(|b| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'/'))
    };
    let [first, second] = *bytes[at..].first_chunk()?;
    if OPENINGS[usize::from(first & 31)] >> (second & 31) & 1 == 0 || joins(bytes[..at].last()) {
        return None;
    }
    MARKERS.iter().find_map(|marker| {
        Some((phrase_end(bytes, at, marker.words).filter(|&end| !joins(bytes.get(end)))?, marker))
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
    const MARKS: u128 = 1 << b'`' | 1 << b'\n' | 1 << b'.' | 1 << b'!' | 1 << b'?';
    static IS_MARK: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128 {
            table[byte] = MARKS >> byte & 1 == 1;
            byte += 1;
        }
        table
    };
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| IS_MARK[usize::from(*byte)]) {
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
