//! The pieces that o200k never merges across: words, short numbers, punctuation and spacing.

use std::ops::Range;

// Character classes, as bits. Letters without case are both upper and lower.
const UPPER: u8 = 1;
const LOWER: u8 = 2;
const DIGIT: u8 = 4;
const SPACE: u8 = 8;
const NEWLINE: u8 = 16;
const SYMBOL: u8 = 32;
const LETTER: u8 = UPPER | LOWER;

const ASCII: [u8; 128] = {
    let mut classes = [SYMBOL; 128];
    let mut byte = 0;
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b'A'..=b'Z' => UPPER,
            b'a'..=b'z' => LOWER,
            b'0'..=b'9' => DIGIT,
            b' ' | b'\t' | 0x0b | 0x0c => SPACE,
            b'\n' | b'\r' => NEWLINE,
            _ => SYMBOL,
        };
        byte += 1;
    }
    classes
};

/// The pieces of a text, in order.
pub(super) struct Pieces<'a> {
    text: &'a str,
    start: usize,
}

pub(super) fn split(text: &str) -> Pieces<'_> {
    Pieces { text, start: 0 }
}

impl Iterator for Pieces<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self { text, start } = *self;
        self.start = match plain_word_end(text.as_bytes(), start) {
            Some(end) => end,
            None if start < text.len() => piece_end(text, start),
            None => return None,
        };
        Some(start..self.start)
    }
}

/// The end of the piece at `start` if it has the commonest form: one ASCII character, then a few
/// lower-case letters.
#[inline(always)]
fn plain_word_end(bytes: &[u8], start: usize) -> Option<usize> {
    let [first, rest @ ..] = *bytes.get(start..)?.first_chunk::<17>()?;
    let (windows, _) = rest.as_chunks();
    let letters = match small_letters(windows[0]) {
        0 => return None,
        8 => 8 + small_letters(windows[1]),
        few => few,
    };
    let ends = rest.get(letters).is_some_and(|&next| next < 128 && next != b'\'');
    let leads = ASCII.get(usize::from(first)).is_some_and(|class| class & (DIGIT | NEWLINE) == 0);
    (ends && leads).then_some(start + 1 + letters)
}

/// How many of the first bytes of `window` are `a` to `z`. All eight are tested at once, because a
/// loop would end on a branch that the processor cannot predict.
#[inline(always)]
fn small_letters(window: [u8; 8]) -> usize {
    const EACH: u64 = u64::MAX / 255;
    let window = u64::from_le_bytes(window);
    let low = window & (EACH * 0x7f);
    let from_a = low + EACH * u64::from(128 - b'a');
    let past_z = low + EACH * u64::from(127 - b'z');
    ((!from_a | past_z | window) & (EACH * 0x80)).trailing_zeros() as usize / 8
}

fn piece_end(text: &str, start: usize) -> usize {
    let (first, second_at) = class_at(text, start);
    if first & LETTER != 0 {
        return word_end(text, start);
    }
    let second = class_at(text, second_at).0;
    if first == DIGIT {
        let step =
            |at| Some(class_at(text, at)).filter(|(c, _)| *c == DIGIT).map_or(at, |(_, next)| next);
        step(step(second_at))
    } else if first != NEWLINE && second & LETTER != 0 {
        word_end(text, second_at)
    } else if first == SYMBOL || (second == SYMBOL && text.as_bytes()[start] == b' ') {
        let end = skip(text, second_at, SYMBOL);
        end + text.as_bytes()[end..]
            .iter()
            .take_while(|b| matches!(b, b'\n' | b'\r' | b'/'))
            .count()
    } else {
        let end = skip(text, second_at, SPACE | NEWLINE);
        match text.as_bytes()[start..end].iter().rposition(|b| matches!(b, b'\n' | b'\r')) {
            Some(newline) => start + newline + 1,
            None if end == text.len() => end,
            // The last space goes with what follows.
            None => text.floor_char_boundary(end - 1).max(second_at),
        }
    }
}

#[inline(always)]
fn word_end(text: &str, start: usize) -> usize {
    let end = skip(text, skip(text, start, UPPER), LOWER);
    end + match text.as_bytes()[end..] {
        [b'\'', b's' | b't' | b'm' | b'd', ..] => 2,
        [b'\'', b'r' | b'v', b'e', ..] | [b'\'', b'l', b'l', ..] => 3,
        _ => 0,
    }
}

#[inline]
fn skip(text: &str, mut at: usize, classes: u8) -> usize {
    loop {
        match class_at(text, at) {
            (class, next) if class & classes != 0 => at = next,
            _ => return at,
        }
    }
}

/// The class of the character at `at` (0 at the end) and where the next one starts.
#[inline(always)]
fn class_at(text: &str, at: usize) -> (u8, usize) {
    match text.as_bytes().get(at) {
        Some(&byte) if byte < 128 => (ASCII[usize::from(byte)], at + 1),
        _ => wide_class_at(text, at),
    }
}

fn wide_class_at(text: &str, at: usize) -> (u8, usize) {
    let Some(c) = text[at..].chars().next() else { return (0, at) };
    let class = match c {
        // Dashes, quotes, arrows and the lines of diagrams are common, and slow to look up.
        '\u{2010}'..='\u{2027}' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2775}' => SYMBOL,
        _ if c.is_uppercase() => UPPER,
        _ if c.is_lowercase() => LOWER,
        _ if c.is_numeric() => DIGIT,
        _ if c.is_whitespace() => SPACE,
        // Combining marks, and the signs of the Indic scripts and Thai, belong to their word.
        '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{970}'..='\u{eff}' => LETTER,
        _ if c.is_alphabetic() => LETTER,
        _ => SYMBOL,
    };
    (class, at + c.len_utf8())
}

#[test]
fn the_short_cut_ends_a_piece_where_the_full_rules_do() {
    let text =
        include_str!("pieces.rs").to_owned() + "it's naïve\nsoft 3rd incomprehensibilities, étés x";
    for (start, _) in text.char_indices() {
        let quick = plain_word_end(text.as_bytes(), start);
        assert!(quick.is_none_or(|end| end == piece_end(&text, start)), "at {start}");
    }
}
