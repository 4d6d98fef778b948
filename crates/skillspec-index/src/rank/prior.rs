//! How common a term is in general text. A small library has too few skills to measure that.
//!
//! `common.txt` comes from the o200k vocabulary, which numbers its words by frequency.

use skillspec_parser::text::is_unspaced;

/// Sorted lines of a term and its rank in thousands, searched in place.
const COMMON: &str = include_str!("common.txt");
/// The prior counts for as much as a library of this many skills.
const PRIOR_SKILLS: f32 = 100.0;

/// The inverse document frequency of a term that `holders` of `skills` skills have, smoothed
/// towards the `expected` share.
pub(super) fn rarity(holders: usize, skills: usize, expected: f32) -> f32 {
    ((skills as f32 + PRIOR_SKILLS + 1.0) / (holders as f32 + PRIOR_SKILLS * expected)).ln()
}

/// The share of all skills that one would expect to hold `term`.
pub(super) fn expected_share(term: &str) -> f32 {
    match rank_in_thousands(term) {
        Some(rank) => (0.7 / rank).min(0.5),
        None if term.len() <= 3 && term.bytes().all(|b| b.is_ascii_digit()) => 0.3,
        None if term.starts_with(is_unspaced) => 0.01,
        None => 0.0035,
    }
}

fn rank_in_thousands(term: &str) -> Option<f32> {
    let mut rest = COMMON;
    while !rest.is_empty() {
        let before = &rest.as_bytes()[..rest.len() / 2];
        let start = before.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let (line, after) = rest[start..].split_once('\n')?;
        let (word, rank) = line.trim_end().split_once(' ')?;
        rest = match word.cmp(term) {
            std::cmp::Ordering::Equal => return rank.parse().ok(),
            std::cmp::Ordering::Less => after,
            std::cmp::Ordering::Greater => &rest[..start],
        };
    }
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use skillspec_parser::text::Analyzer;

    #[test]
    fn generated_common_words() {
        let vocabulary = tiktoken_rs::o200k_base().unwrap();
        let (mut analyzer, mut ranks) = (Analyzer::default(), BTreeMap::new());
        for rank in 1..40_000u32 {
            let Ok(token) = vocabulary.decode(&[rank]) else { continue };
            let spaced =
                token.strip_prefix(' ').filter(|word| word.chars().all(char::is_lowercase));
            let unspaced = token.chars().all(is_unspaced).then_some(token.as_str());
            analyzer.each(spaced.or(unspaced).unwrap_or_default(), |term, _| {
                ranks.entry(term.to_owned()).or_insert(rank.div_ceil(1000));
            });
        }
        let lines: String = ranks.iter().map(|(term, rank)| format!("{term} {rank}\n")).collect();
        xtask::assert_generated("crates/skillspec-index/src/rank/common.txt", &lines);
    }

    #[test]
    fn every_listed_term_is_found() {
        for (term, rank) in COMMON.lines().filter_map(|line| line.split_once(' ')) {
            assert_eq!(rank_in_thousands(term), rank.parse().ok(), "{term}");
        }
        assert!(expected_share("file") > 10.0 * expected_share("terraform"));
    }
}
