//! Estimates of o200k token counts, with no tokenizer to load.
//!
//! Text is split as o200k splits it. Each piece is then covered from the left by the longest
//! words of the vocabulary, which comes close to what byte-pair merging gives in any script.

mod memo;
mod pieces;
mod vocabulary;

/// The longest word looked for. Only rules, borders and indents make longer tokens.
const LONGEST_WORD: usize = 24;
const LONGEST_RUN: usize = 80;

/// A shorter text does not repay the making of a memo.
const WORTH_A_MEMO: usize = 1024;

pub fn estimate(text: &str) -> usize {
    let (bytes, pieces) = (text.as_bytes(), pieces::split(text));
    if text.len() < WORTH_A_MEMO {
        return pieces.map(|piece| cover(&bytes[piece])).sum();
    }
    memo::with(|memo| pieces.map(|piece| memo.count(bytes, piece)).sum())
}

/// About where the first `count` tokens end, if the text has more than that.
pub fn offset_of(text: &str, count: usize) -> Option<usize> {
    let mut seen = 0;
    memo::with(|memo| {
        pieces::split(text).find_map(|piece| {
            seen += memo.count(text.as_bytes(), piece.clone());
            (seen > count).then_some(piece.start)
        })
    })
}

#[inline(never)]
fn cover(mut piece: &[u8]) -> usize {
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
fn the_memo_changes_no_count() {
    let text = include_str!("pieces.rs").to_owned() + "a\0\0 a\0 日本語の文章 end";
    let plain: usize = pieces::split(&text).map(|piece| cover(&text.as_bytes()[piece])).sum();
    assert_eq!([estimate(&text), estimate(&text)], [plain; 2]);
}
