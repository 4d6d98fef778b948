//! Words that a skill may use in place of the prompt's.
//!
//! Each line of `relatives.txt` lists names for one thing (`=`) or words of one topic (`~`).

use rustc_hash::FxHashSet;

use super::term::Term;
use skillspec_parser::text::Analyzer;

const TABLE: &str = include_str!("relatives.txt");
/// What an occurrence counts for, where one of the term itself counts 1.
const SYNONYM: f32 = 0.8;
const RELATED: f32 = 0.3;

/// Gives each written term its relatives, other than those that the prompt has itself.
pub(super) fn attach(terms: &mut [Term<'_>], analyzer: &mut Analyzer) {
    // A stem has the same first letters as its word, so most of the table can be skipped without
    // stemming it.
    let start = |word: &str| word.bytes().take(3).fold(0, |all, byte| all << 8 | u32::from(byte));
    let starts: FxHashSet<u32> = terms.iter().map(|term| start(&term.text)).collect();
    let may_apply = |word: &str| [start(word), start(word) >> 8].iter().any(|s| starts.contains(s));
    for (mark, words) in TABLE.lines().filter_map(|line| line.split_once(' ')) {
        let is_asked = |stem: &String| terms.iter().any(|term| term.text == *stem);
        let mut likely = words.split(' ').filter(|word| may_apply(word));
        if !likely.any(|word| analyzer.terms(word).iter().any(is_asked)) {
            continue;
        }
        let group = analyzer.terms(words);
        let absent = |word: &&String| terms.iter().all(|term| term.text != **word);
        let absent: Vec<&String> = group.iter().filter(absent).collect();
        let closeness = if mark == "=" { SYNONYM } else { RELATED };
        for term in terms.iter_mut().filter(|term| !term.pasted && group.contains(&term.text)) {
            for relative in &absent {
                if term.relatives.iter().all(|(known, _)| known != *relative) {
                    term.relatives.push(((*relative).clone(), closeness));
                }
            }
        }
    }
}

#[test]
fn every_word_of_the_table_has_a_relative() {
    let has_one = |word: &&str| matches!(&super::Prompt::read(word).terms[..], [one] if !one.relatives.is_empty());
    let words = TABLE.lines().flat_map(|line| line.split(' ').skip(1));
    assert_eq!(words.filter(|word| !has_one(word)).collect::<Vec<_>>(), [""; 0]);
}
