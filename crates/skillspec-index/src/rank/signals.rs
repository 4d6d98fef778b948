//! BM25F over the postings, kept apart as the signals that the model weighs.

use super::model::{Context, Match, SIGNALS};
use super::prior::{expected_share, rarity};
use super::prompt::{Prompt, Term};
use crate::Error;
use crate::store::{Field, Postings};
use crate::text::is_unspaced;

/// What an occurrence in each field counts for: overall, and in the name and description alone.
const FIELDS: [(Field, f32, f32); 5] = [
    (Field::Name, 10.0, 3.0),
    (Field::About, 4.0, 1.0),
    (Field::Lead, 1.5, 0.0),
    (Field::Prose, 1.0, 0.0),
    (Field::Code, 0.5, 0.0),
];
/// BM25's `k1`. A skill repeats its subject, so repeats go on counting for long.
const SATURATION: f32 = 6.0;
const HEAD_SATURATION: f32 = 1.2;
const EXPECTED_PAIR_SHARE: f32 = 0.002;

/// The signals, each a sum over the prompt's terms by their weight.
#[derive(Clone, Copy)]
enum Signal {
    /// Saturated frequency.
    Strength,
    /// That times rarity: BM25F itself.
    RareStrength,
    /// The rarity of the terms that are there at all.
    Rarity,
    /// Their number.
    Terms,
    /// BM25F over the name and description.
    Head,
    /// BM25 over pairs of neighbouring terms.
    Pairs,
    /// The share of the name's terms that the prompt has. Not a weighted sum.
    NameCovered,
}

fn saturate(frequency: f32, k1: f32) -> f32 {
    frequency * (k1 + 1.0) / (frequency + k1)
}

/// How every skill matches one prompt.
pub(super) struct Tally<'a> {
    postings: &'a Postings,
    pub(super) context: Context,
    sums: Vec<[f32; SIGNALS]>,
    /// For each term, as written: the skills that hold it, and what it gave them.
    gains: Vec<(&'a str, Vec<(u32, f32)>)>,
}

impl<'a> Tally<'a> {
    pub(super) fn of(postings: &'a Postings, prompt: &Prompt<'a>) -> Result<Self, Error> {
        let context = Context { skills: postings.skills as f32, ..Context::default() };
        let sums = vec![[0.0; SIGNALS]; postings.lengths.len()];
        let mut tally = Self { postings, context, sums, gains: Vec::new() };
        let mut frequencies = vec![[0.0; 2]; postings.lengths.len()];
        prompt.terms.iter().try_for_each(|term| tally.add_term(term, &mut frequencies))?;
        prompt.pairs.iter().try_for_each(|pair| tally.add_pair(pair))?;
        Ok(tally)
    }

    /// `frequencies` is scratch space, and is left as zeros.
    fn add_term(&mut self, term: &Term<'a>, frequencies: &mut [[f32; 2]]) -> Result<(), Error> {
        let mut holders = Vec::new();
        for (field, overall, in_head) in FIELDS {
            self.postings.each(field, &term.text, |doc, frequency| {
                let [all, head] = &mut frequencies[doc];
                if *all == 0.0 {
                    holders.push((doc as u32, 0.0));
                }
                *all += overall * frequency;
                *head += in_head * frequency;
                if field == Field::Name {
                    self.sums[doc][Signal::NameCovered as usize] +=
                        1.0 / self.postings.lengths[doc][0];
                }
            })?;
        }
        let rarity = rarity(holders.len(), self.postings.skills, expected_share(&term.text));
        // Half of the pairs in a script without spaces straddle two words, and can match nothing.
        let straddles = holders.is_empty() && term.text.starts_with(is_unspaced);
        let counted = if straddles { term.weight / 2.0 } else { term.weight };
        self.context.weight += counted;
        self.context.rarity += counted * rarity;
        for (doc, gain) in &mut holders {
            let [all, head] = std::mem::take(&mut frequencies[*doc as usize]);
            let strength = term.weight * saturate(all, SATURATION);
            *gain = strength * rarity;
            let sums = &mut self.sums[*doc as usize];
            sums[Signal::Strength as usize] += strength;
            sums[Signal::RareStrength as usize] += *gain;
            sums[Signal::Rarity as usize] += term.weight * rarity;
            sums[Signal::Terms as usize] += term.weight;
            sums[Signal::Head as usize] += term.weight * rarity * saturate(head, HEAD_SATURATION);
        }
        self.gains.push((term.written, holders));
        Ok(())
    }

    fn add_pair(&mut self, pair: &Term<'_>) -> Result<(), Error> {
        let mut holders = Vec::new();
        self.postings.each(Field::Pairs, &pair.text, |doc, count| holders.push((doc, count)))?;
        let weight = pair.weight * rarity(holders.len(), self.postings.skills, EXPECTED_PAIR_SHARE);
        for (doc, count) in holders {
            self.sums[doc][Signal::Pairs as usize] += weight * saturate(2.0 * count, SATURATION);
        }
        Ok(())
    }

    /// The documents that hold any term.
    pub(super) fn matching(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.sums).filter(|(_, sums)| sums[Signal::Terms as usize] > 0.0).map(|(d, _)| d)
    }

    /// A document's signals, scaled so that long and short prompts compare.
    pub(super) fn found(&self, doc: u32) -> Match {
        let (sums, scale) = (self.sums[doc as usize], (self.context.weight + 1.0).sqrt());
        let mut signals = sums.map(|sum| sum / scale);
        signals[Signal::NameCovered as usize] = sums[Signal::NameCovered as usize];
        Match { signals, length: self.postings.lengths[doc as usize][2] }
    }

    /// For each of `docs`, the prompt's words that it holds, the most telling first.
    pub(super) fn words(&self, docs: &[u32]) -> Vec<Vec<String>> {
        let mut places = vec![u32::MAX; self.sums.len()];
        (0..).zip(docs).for_each(|(place, doc)| places[*doc as usize] = place);
        let mut words = vec![Vec::new(); docs.len()];
        for (written, holders) in &self.gains {
            for (doc, gain) in holders {
                if let Some(words) = words.get_mut(places[*doc as usize] as usize) {
                    words.push((*gain, *written));
                }
            }
        }
        let ordered = |mut words: Vec<(f32, &str)>| {
            words.sort_by(|a, b| b.0.total_cmp(&a.0));
            words.into_iter().map(|(_, word)| word.to_owned()).collect()
        };
        words.into_iter().map(ordered).collect()
    }
}
