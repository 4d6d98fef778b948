//! Product families: many skills whose names start with the same word.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Fewer skills than this can share a first word by chance.
const FEWEST_MEMBERS: usize = 8;

/// The skills of one product.
pub(super) struct Family {
    /// The words that all their names start with.
    pub(super) name: String,
    pub(super) members: Vec<usize>,
}

impl Family {
    /// The domain that most of its members are in, and the earliest one if there is a tie.
    pub(super) fn domain(&self, domains: &[Option<usize>]) -> Option<usize> {
        let mut votes = BTreeMap::<usize, usize>::new();
        self.members
            .iter()
            .flat_map(|&at| domains[at])
            .for_each(|domain| *votes.entry(domain).or_default() += 1);
        votes
            .into_iter()
            .max_by_key(|&(domain, votes)| (votes, Reverse(domain)))
            .map(|(domain, _)| domain)
    }
}

/// The families among skills with these names.
pub(super) fn find<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Family> {
    let words = |name: &str| -> Vec<String> {
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect()
    };
    let names: Vec<Vec<String>> = names.map(words).collect();
    let mut by_first_word = BTreeMap::<&str, Vec<usize>>::new();
    for (at, words) in names.iter().enumerate() {
        // A number in front of a name orders the skills, and names no product.
        if let Some(first) = words.first().filter(|word| word.contains(char::is_alphabetic)) {
            by_first_word.entry(first).or_default().push(at);
        }
    }
    let family = |members: Vec<usize>| {
        let is_shared = |(n, word): &(usize, &String)| {
            members.iter().all(|&at| names[at].get(*n) == Some(word))
        };
        let shared = names[members[0]].iter().enumerate().take_while(is_shared);
        Family {
            name: shared.map(|(_, word)| word.as_str()).collect::<Vec<_>>().join(" "),
            members,
        }
    };
    by_first_word
        .into_values()
        .filter(|members| members.len() >= FEWEST_MEMBERS)
        .map(family)
        .collect()
}
