//! Sample inputs, and the contracts that each of them triggers.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::load::Contract;
use crate::model::Spec;
use crate::phrase::Words;

/// The most sample inputs that are taken from one contract.
const MAX_INPUTS: usize = 500;

pub(super) struct Triggers<'a> {
    contracts: &'a [&'a Contract],
    /// Each input with the contracts that it was taken from, shortest first.
    samples: IndexMap<String, Vec<usize>>,
    /// The contracts by the longest word of each of their phrases. An input without that word
    /// cannot have the phrase.
    by_phrase: FxHashMap<String, Vec<usize>>,
    /// The contracts without keywords, by each word of their descriptions.
    by_description: FxHashMap<String, Vec<usize>>,
    descriptions: Vec<Words>,
}

impl<'a> Triggers<'a> {
    pub(super) fn of(contracts: &'a [&'a Contract]) -> Self {
        let mut triggers = Self {
            contracts,
            samples: IndexMap::new(),
            by_phrase: FxHashMap::default(),
            by_description: FxHashMap::default(),
            descriptions: contracts.iter().map(|spec| Words::new(&spec.description)).collect(),
        };
        for (index, spec) in contracts.iter().enumerate() {
            let note = |owners: &mut Vec<usize>| {
                owners.extend(Some(index).filter(|_| owners.last() != Some(&index)))
            };
            for input in sample_inputs(spec) {
                note(triggers.samples.entry(input).or_default());
            }
            let first_groups = spec.rules.iter().filter_map(|rule| rule.when.groups().next());
            for phrase in first_groups.flat_map(|(_, phrases)| phrases).chain(keywords(spec)) {
                note(triggers.by_phrase.entry(key(&phrase.to_lowercase()).to_owned()).or_default());
            }
            if keywords(spec).is_empty() {
                for word in keys_in(&spec.description.to_lowercase()) {
                    note(triggers.by_description.entry(word.to_owned()).or_default());
                }
            }
        }
        triggers.samples.sort_by_key(|input, _| input.len());
        triggers
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.samples.iter().map(|(input, sources)| (input.as_str(), sources.as_slice()))
    }

    /// The contracts that the sample `input` was taken from or triggers, in order.
    pub(super) fn fired_by(&self, input: &str, sources: &[usize]) -> Vec<usize> {
        let words = Words::new(input);
        let phrased = keys_in(input).filter_map(|word| self.by_phrase.get(word)).flatten();
        let described = self.by_description.get(key(input)).into_iter().flatten();
        let mut fired: BTreeSet<_> = sources.iter().collect();
        fired.extend(phrased.filter(|&&index| is_fired(self.contracts[index], &words)));
        fired.extend(described.filter(|&&index| self.descriptions[index].has(input)));
        fired.into_iter().copied().collect()
    }
}

fn keywords(spec: &Spec) -> &[String] {
    spec.activation.as_ref().map_or(&[], |activation| &activation.keywords)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The word under which a phrase is filed; empty if it has no ASCII word.
fn key(phrase: &str) -> &str {
    words(phrase).max_by_key(|word| word.len()).unwrap_or_default()
}

/// The keys of all the phrases that `text` could have. These are not stems: they follow the exact
/// rule by which a contract's phrases match.
fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    words(text).flat_map(|word| [Some(word), word.strip_suffix('s')]).flatten().chain([""])
}

fn sample_inputs(spec: &Spec) -> impl Iterator<Item = String> {
    let described = keywords(spec).is_empty().then_some(&spec.description);
    let stated = keywords(spec).iter().chain(described).cloned();
    let phrases = spec.rules.iter().flat_map(|rule| rule.when.examples());
    // A guard without rules treats every input alike, so those of its tests are arbitrary.
    let is_arbitrary = spec.rules.is_empty() && spec.additions().is_guard();
    let tested = spec.tests.iter().filter(move |_| !is_arbitrary).map(|test| test.input.clone());
    let all = stated.chain(phrases).chain(tested).map(|input| input.trim().to_lowercase());
    all.filter(|input| !input.is_empty()).take(MAX_INPUTS)
}

fn is_fired(spec: &Spec, words: &Words) -> bool {
    let mut phrased = spec.rules.iter().filter(|rule| rule.when.groups().next().is_some());
    words.first_of(keywords(spec)).is_some() || phrased.any(|rule| rule.when.holds(words))
}
