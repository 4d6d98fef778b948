//! Reads the number in a label such as `Step 2b`, `Phase II` or `步骤三`.

/// The zero of each further set of decimal digits: full-width, Arabic, Persian, Devanagari and Thai.
const ZEROS: [char; 5] = ['０', '٠', '۰', '०', '๐'];
const HAN: &str = "一二三四五六七八九";
const SPELLED: [&str; 2] =
    ["one two three four five six seven eight nine ten", "i ii iii iv v vi vii viii ix x"];

fn digit(c: char) -> Option<char> {
    let value = |zero: &char| char::from_digit(u32::from(c).checked_sub(u32::from(*zero))?, 10);
    ['0'].iter().chain(&ZEROS).find_map(value)
}

/// Whether a number in digits or in Han numerals can start with `c`.
pub(super) fn starts_number(c: char) -> bool {
    digit(c).is_some() || c == '十' || HAN.contains(c)
}

/// The number in digits that `text` starts with, such as `2`, `2b` or `3.1`, and what follows it.
pub(super) fn digits(text: &str) -> Option<(String, &str)> {
    const LONGEST: usize = 5;
    text.chars().next().and_then(digit)?;
    let is_part = |c: char| digit(c).is_some() || c.is_ascii_alphabetic() || c == '.';
    let written = text.split(|c| !is_part(c)).next()?.trim_end_matches('.');
    let number: String =
        written.chars().map(|c| digit(c).unwrap_or(c.to_ascii_lowercase())).collect();
    (number.len() <= LONGEST).then(|| (number, &text[written.len()..]))
}

/// The same for a number in any form, which includes words, Roman and Han numerals, and a capital
/// letter.
pub(super) fn any(text: &str) -> Option<(String, &str)> {
    digits(text).or_else(|| han(text)).or_else(|| {
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        let is_word = |known: &str| known.eq_ignore_ascii_case(word);
        let spelled = SPELLED.iter().find_map(|list| list.split(' ').position(is_word));
        let is_letter = word.len() == 1 && word.starts_with(|c: char| c.is_ascii_uppercase());
        let letter = is_letter.then(|| word.to_ascii_lowercase());
        Some((spelled.map(|index| (index + 1).to_string()).or(letter)?, rest))
    })
}

/// A number up to nineteen.
fn han(text: &str) -> Option<(String, &str)> {
    let (tens, text) = text.strip_prefix('十').map_or((0, text), |rest| (10, rest));
    let unit = HAN.chars().zip(1..).find_map(|(c, value)| Some((value, text.strip_prefix(c)?)));
    let (units, rest) = unit.unwrap_or((0, text));
    (tens + units > 0).then(|| ((tens + units).to_string(), rest))
}
