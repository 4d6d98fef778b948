//! Estimates of o200k token counts, with no tokenizer to load.
//!
//! Text is split as o200k splits it. Each piece is then covered from the left by the longest
//! words of the vocabulary, which comes close to what byte-pair merging gives in any script.

mod cache;
mod pieces;
mod segments;
mod vocabulary;

use std::ops::Range;

/// The most bytes of a token that is looked for. Only repeated characters, as in a border or an
/// indent, make longer ones.
const LONGEST_WORD: usize = 24;
/// The most bytes of a token that is looked for in such a repetition.
const LONGEST_RUN: usize = 80;

/// About how many o200k tokens `text` has.
pub fn estimate(text: &str) -> usize {
    const BATCH: usize = 64;
    let count_all = |segments: &[Range<usize>]| -> usize {
        segments.iter().map(|segment| count_segment(text, segment.clone())).sum()
    };
    // The segments that the cache does not know are set aside, and counted a batch at a time.
    let (mut count, mut unknown, mut waiting) = (0, [const { 0..0 }; BATCH], 0);
    segments::each(text.as_bytes(), |segment| {
        let known = cache::peek(text.as_bytes(), segment.clone());
        unknown[waiting % BATCH] = segment;
        (count, waiting) = (count + known, waiting + usize::from(known == 0));
        if waiting == BATCH {
            (count, waiting) = (count + count_all(&unknown), 0);
        }
    });
    count + count_all(&unknown[..waiting])
}

/// About where the first `count` tokens end, if the text has more than that.
pub fn offset_of(text: &str, count: usize) -> Option<usize> {
    let mut seen = 0;
    pieces::split(text).find_map(|piece| {
        seen += count_piece(text, piece.clone());
        (seen > count).then_some(piece.start)
    })
}

#[inline(never)]
fn count_segment(text: &str, segment: Range<usize>) -> usize {
    let (start, part) = (segment.start, &text[segment.clone()]);
    let count = |piece: Range<usize>| match piece.len() == part.len() {
        true => count_tokens(part.as_bytes()),
        false => count_piece(text, start + piece.start..start + piece.end),
    };
    cache::get(text.as_bytes(), segment, || pieces::split(part).map(count).sum())
}

fn count_piece(text: &str, piece: Range<usize>) -> usize {
    cache::get(text.as_bytes(), piece.clone(), || count_tokens(&text.as_bytes()[piece]))
}

/// Counts a piece by taking the longest token that it starts with, again and again.
#[inline(never)]
fn count_tokens(mut piece: &[u8]) -> usize {
    let mut tokens = 0;
    while piece.len() > 1 {
        let is_run = piece.len() > LONGEST_WORD && piece[1..7] == piece[7..13];
        let longest = piece.len().min(if is_run { LONGEST_RUN } else { LONGEST_WORD });
        let word = (2..=longest).rev().find(|&len| vocabulary::contains(&piece[..len]));
        piece = &piece[word.unwrap_or(1)..];
        tokens += 1;
    }
    tokens + piece.len()
}

#[test]
fn the_cache_changes_no_count() {
    let text = include_str!("pieces.rs").to_owned() + "a\0\0 a\0 日本語の文章 end";
    let plain: usize =
        pieces::split(&text).map(|piece| count_tokens(&text.as_bytes()[piece])).sum();
    assert_eq!([estimate(&text), estimate(&text)], [plain; 2]);
}
