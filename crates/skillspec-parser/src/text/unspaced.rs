//! Terms for Chinese, Japanese, Korean and Thai, whose words cannot be found without a dictionary.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

/// Pronouns and particles, which separate words and carry no topic.
const BREAKS: &str = "的了我你您她它们們这這那吗嗎呢吧是把を・";
/// The pairs that are stop words.
const STOP_PAIRS: &str = "一个 一個 一下 可以 什么 什麼 怎么 怎麼 如何 请帮 請幫 して てく くだ ださ さい \
    する しま ます ませ せん です した たい この その から まで こと ため とき ない いる ある なる れる \
    され でき きる てい につ つい いて には では とし など よう うに いで すか 니다 세요 주세 해주";

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Han,
    Hiragana,
    Katakana,
    Hangul,
    SouthEastAsian,
}

fn script(c: char) -> Option<Script> {
    Some(match c {
        ..'\u{e00}' => return None,
        '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' => Script::SouthEastAsian,
        '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7af}' => Script::Hangul,
        '\u{3041}'..='\u{309f}' => Script::Hiragana,
        '\u{30a1}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Script::Katakana,
        '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' => Script::Han,
        '\u{20000}'..='\u{323af}' => Script::Han,
        _ => return None,
    })
}

/// Whether `c` is of a script whose text is split into pairs of characters instead of words.
pub fn is_unspaced(c: char) -> bool {
    script(c).is_some()
}

/// Emits each pair of neighbours of one script in `run`, which starts at byte `offset`.
/// A Han or Hangul character that stands alone is a term by itself.
pub(super) fn pairs(run: &str, offset: usize, emit: &mut impl FnMut(&str, Range<usize>)) {
    let letters = normalized(run, offset);
    let kind = |c: char| script(c).filter(|_| !BREAKS.contains(c));
    for word in letters.chunk_by(|a, b| kind(a.0) == kind(b.0)) {
        match (word, kind(word[0].0)) {
            (_, None) => {}
            ([(c, range)], Some(Script::Han | Script::Hangul)) => {
                emit(c.encode_utf8(&mut [0; 4]), range.clone());
            }
            _ => {
                for pair in word.windows(2) {
                    let term = String::from_iter([pair[0].0, pair[1].0]);
                    if !STOP_PAIRS.contains(&term) {
                        emit(&term, pair[0].1.start..pair[1].1.end);
                    }
                }
            }
        }
    }
}

/// The characters in composed, full-width form, each with the bytes that spelled it.
fn normalized(run: &str, offset: usize) -> Vec<(char, Range<usize>)> {
    let mut letters: Vec<(char, Range<usize>)> = Vec::new();
    for (at, written) in run.char_indices() {
        let range = offset + at..offset + at + written.len_utf8();
        for c in std::iter::once(written).nfkc() {
            if let Some(last) = letters.last_mut()
                && let Some(joined) = compose(last.0, c)
            {
                *last = (joined, last.1.start..range.end);
            } else {
                letters.push((c, range.clone()));
            }
        }
    }
    letters
}
