//! Estimates of o200k token counts, with no tokenizer to load.
//!
//! Text is split as o200k splits it. Each piece is then covered from the left by the longest
//! words of the vocabulary, which comes close to what byte-pair merging gives in any script.

mod cache;
mod pieces;
mod vocabulary;

/// The most bytes of a token that is looked for. Only repeated characters, as in a border or an
/// indent, make longer ones.
const LONGEST_WORD: usize = 24;
/// The most bytes of a token that is looked for in such a repetition.
const LONGEST_RUN: usize = 80;

/// For a shorter text, setting up the cache would cost more than it saves.
const MIN_BYTES_TO_CACHE: usize = 1024;

/// About how many o200k tokens `text` has.
pub fn estimate(text: &str) -> usize {
    let (bytes, pieces) = (text.as_bytes(), pieces::split(text));
    if text.len() < MIN_BYTES_TO_CACHE {
        return pieces.map(|piece| count_tokens(&bytes[piece])).sum();
    }
    cache::with(|cache| pieces.map(|piece| cache.count(bytes, piece)).sum())
}

/// About where the first `count` tokens end, if the text has more than that.
pub fn offset_of(text: &str, count: usize) -> Option<usize> {
    let mut seen = 0;
    cache::with(|cache| {
        pieces::split(text).find_map(|piece| {
            seen += cache.count(text.as_bytes(), piece.clone());
            (seen > count).then_some(piece.start)
        })
    })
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
