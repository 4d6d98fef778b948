//! Cuts a text at places where one piece is sure to end, without a branch for each character.
//!
//! Most segments are one piece, and the rest are a few. A segment by itself splits into the same
//! pieces as it does within the text, so its count can be cached.

use std::ops::Range;

const STEP: usize = 64;

/// Calls `each` with the segments of `text`, in order.
#[inline(always)]
pub(super) fn each(text: &[u8], mut each: impl FnMut(Range<usize>)) {
    let (mut start, mut base) = (0, 1);
    while let Some(window) = text.get(base - 1..).and_then(<[u8]>::first_chunk) {
        let mut cuts = cuts(window);
        while cuts != 0 {
            let end = base + cuts.trailing_zeros() as usize;
            each(start..end);
            (start, cuts) = (end, cuts & (cuts - 1));
        }
        base += STEP;
    }
    each(start..text.len());
}

/// One bit for each inner byte of `window`, which is set if a piece starts there.
#[inline(always)]
fn cuts(window: &[u8; STEP + 2]) -> u64 {
    let is_word = |byte: u8| ((byte | 32).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10);
    let is_visible = |byte: u8| byte.wrapping_sub(b'!') < 94;
    // This has only `&` and `|`, so that the compiler can use vector instructions.
    let flags: [u8; STEP] = std::array::from_fn(|at| {
        let (before, byte, after) = (window[at], window[at + 1], window[at + 2]);
        let ends_word = is_word(before) & !is_word(byte) & (byte < 128) & (byte != b'\'');
        let leads = (byte == b' ') & is_visible(after);
        let starts_line = (before == b'\n') & is_visible(byte) & (byte != b'/');
        u8::from(ends_word | leads | starts_line)
    });
    let pack =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | pack(eight))
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(xtask::seeded!(512))]

    #[test]
    fn segments_have_the_pieces_of_the_whole(text in "(it's|'ll|[aZ19 \n\t\r/*'é日\u{a0}—]|  ){0,300}") {
        let mut pieces = Vec::new();
        each(text.as_bytes(), |segment| {
            let segment = &text[segment];
            pieces.extend(super::pieces::split(segment).map(|piece| &segment[piece]));
        });
        assert_eq!(pieces, super::pieces::split(&text).map(|it| &text[it]).collect::<Vec<_>>());
    }
}
