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

pub(super) fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let piece = start..(start < text.len()).then(|| piece_end(text, start))?;
        start = piece.end;
        Some(piece)
    })
}

#[inline]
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
    let end = skip_lower(text, skip(text, start, UPPER));
    end + match text.as_bytes()[end..] {
        [b'\'', b's' | b't' | b'm' | b'd', ..] => 2,
        [b'\'', b'r' | b'v', b'e', ..] | [b'\'', b'l', b'l', ..] => 3,
        _ => 0,
    }
}

/// Takes ASCII letters eight at a time: a loop over each would end on an unpredictable branch.
#[inline(always)]
fn skip_lower(text: &str, mut at: usize) -> usize {
    const EACH: u64 = u64::MAX / 255;
    while let Some(&window) = text.as_bytes()[at..].first_chunk() {
        let window = u64::from_le_bytes(window);
        let low = window & (EACH * 0x7f);
        let from_a = low + EACH * u64::from(128 - b'a');
        let past_z = low + EACH * u64::from(127 - b'z');
        let others = (!from_a | past_z | window) & (EACH * 0x80);
        at += others.trailing_zeros() as usize / 8;
        if others != 0 {
            break;
        }
    }
    skip(text, at, LOWER)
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
