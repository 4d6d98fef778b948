//! Computes BM25F over the postings, keeping its parts as separate signals for the model to weigh.

use super::model::{Context, Match};
use super::prior::{expected_share, rarity};
use super::prompt::Prompt;
use super::term::Term;
use crate::Error;
use crate::store::{Field, Postings};
use skillspec_parser::text::is_unspaced;

/// BM25's `k1`. It is high because a skill repeats its subject often, so further repeats still
/// carry information.
const SATURATION: f32 = 8.0;
const DESCRIPTION_SATURATION: f32 = 1.2;
/// Added to a term's highest frequency, so that no skill dominates it by one passing mention.
const DOMINANCE_FLOOR: f32 = 3.0;

/// What an occurrence in a field counts for.
pub(super) fn field_weight(field: Field) -> f32 {
    match field {
        Field::Name => 8.0,
        Field::About => 4.0,
        Field::Lead => 1.5,
        Field::Prose => 1.0,
        Field::Code => 0.4,
    }
}

pub(super) fn saturate(frequency: f32, k1: f32) -> f32 {
    frequency * (k1 + 1.0) / (frequency + k1)
}

/// One term in one skill.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    /// Over all fields, by their weight.
    frequency: f32,
    in_description: f32,
    /// 1 if the name has the term itself, less for a related one.
    in_name: f32,
}

impl Occurrences {
    fn is_advertised(&self) -> bool {
        self.in_name + self.in_description > 0.0
    }
}

/// How every skill matches the terms of one prompt. Phrases are scored later.
pub(super) struct MatchTable<'a> {
    postings: &'a Postings,
    pub(super) context: Context,
    /// By document, not yet scaled.
    sums: Vec<Match>,
    /// For each term, as written: the skills that hold it, and what it gave them.
    gains: Vec<(&'a str, Vec<(u32, f32)>)>,
}

impl<'a> MatchTable<'a> {
    pub(super) fn of(postings: &'a Postings, prompt: &Prompt<'a>) -> Result<Self, Error> {
        let (skills, small_edit) = (postings.skills as f32, prompt.small_edit_words() as f32);
        let context =
            Context { skills, small_edit, complains: prompt.complains(), ..Context::default() };
        let sums = vec![Match::default(); postings.lengths.len()];
        let mut table = Self { postings, context, sums, gains: Vec::new() };
        let mut held = vec![Occurrences::default(); postings.lengths.len()];
        for term in &prompt.terms {
            let holders = gather(postings, term, &mut held)?;
            table.add(term, &holders, &mut held);
        }
        Ok(table)
    }

    /// Adds one term to the sums of the skills in `holders`, and resets their entries in `held`.
    fn add(&mut self, term: &Term<'a>, holders: &[usize], held: &mut [Occurrences]) {
        let expected = expected_share(&term.text);
        let (rarity, jargon) =
            (rarity(holders.len(), self.postings.skills, expected), -expected.ln());
        let highest = holders.iter().map(|doc| held[*doc].frequency).fold(0.0, f32::max);
        let advertisers = holders.iter().filter(|doc| held[**doc].is_advertised()).count();

        // Half of the pairs in a script without spaces straddle two words, and can match nothing.
        let straddles = holders.is_empty() && term.text.starts_with(is_unspaced);
        let weight = if straddles { term.weight / 2.0 } else { term.weight };
        self.context.weight += weight;
        self.context.written += if term.pasted { 0.0 } else { weight };
        self.context.rarity += weight * rarity;
        self.context.topical += weight * (advertisers as f32 + 0.2) / (holders.len() as f32 + 2.0);

        let mut gains = Vec::with_capacity(holders.len());
        for doc in holders {
            let (one, sums) = (std::mem::take(&mut held[*doc]), &mut self.sums[*doc]);
            let (strength, rare) = (weight * saturate(one.frequency, SATURATION), weight * rarity);
            sums.terms += weight;
            sums.rarity += rare;
            sums.strength += strength;
            sums.bm25f += strength * rarity;
            sums.in_file_names += if term.in_file_name { strength * rarity } else { 0.0 };
            sums.jargon += strength * jargon;
            sums.dominance += rare * one.frequency / (highest + DOMINANCE_FLOOR);
            if one.is_advertised() {
                sums.advertised += rare;
                sums.description += rare * saturate(one.in_description, DESCRIPTION_SATURATION);
                sums.in_name += if one.in_name > 0.0 { rare } else { 0.0 };
                sums.name += one.in_name;
            }
            gains.push((*doc as u32, strength * rarity));
        }
        self.gains.push((term.written, gains));
    }

    /// The documents that hold any term.
    pub(super) fn matching(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.sums).filter(|(_, sums)| sums.terms > 0.0).map(|(doc, _)| doc)
    }

    pub(super) fn found(&self, doc: u32) -> Match {
        let (sums, scale) = (&self.sums[doc as usize], self.context.scale());
        let [name_length, _, length] = self.postings.lengths[doc as usize];
        Match {
            terms: sums.terms / scale,
            rarity: sums.rarity / scale,
            strength: sums.strength / scale,
            bm25f: sums.bm25f / scale,
            in_file_names: sums.in_file_names / scale,
            jargon: sums.jargon / scale,
            description: sums.description / scale,
            advertised: sums.advertised / scale,
            in_name: sums.in_name / scale,
            dominance: sums.dominance / scale,
            phrases: 0.0,
            name: (sums.name / name_length.max(1.0)).min(1.0),
            length,
            excluded: false,
        }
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

/// Notes in `held` how each skill holds `term` or its relatives, and returns those that do.
fn gather(
    postings: &Postings,
    term: &Term<'_>,
    held: &mut [Occurrences],
) -> Result<Vec<usize>, Error> {
    let mut holders = Vec::new();
    let relatives = term.relatives.iter().map(|(text, closeness)| (text, *closeness));
    for (text, closeness) in [(&term.text, 1.0)].into_iter().chain(relatives) {
        for field in Field::ALL {
            let weight = closeness * field_weight(field);
            postings.each(field, text, |doc, frequency| {
                let one = &mut held[doc];
                if one.frequency == 0.0 {
                    holders.push(doc);
                }
                one.frequency += weight * frequency;
                match field {
                    Field::Name => one.in_name = one.in_name.max(closeness),
                    Field::About => one.in_description += closeness * frequency,
                    _ => {}
                }
            })?;
        }
    }
    Ok(holders)
}
