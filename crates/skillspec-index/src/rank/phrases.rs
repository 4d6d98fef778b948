//! Scores the pairs of adjacent prompt terms that are also close together in a skill.
//!
//! Positions cost more to read than frequencies, so only the best few skills are searched.

use super::model::RIVALS;
use super::prompt::Prompt;
use super::signals::{field_weight, saturate};
use crate::Error;
use crate::store::{Field, Postings};

/// Where the second term may stand from the first, and what that counts for.
const OFFSETS: [(i32, f32); 6] = [(1, 1.0), (-1, 0.5), (2, 0.5), (-2, 0.3), (3, 0.3), (-3, 0.3)];
const SATURATION: f32 = 6.0;

/// BM25 over the prompt's pairs, for each of `docs`, which must be sorted. A pair's rarity is
/// measured among those documents only.
pub(super) fn score(
    postings: &Postings,
    prompt: &Prompt<'_>,
    docs: &[u32],
) -> Result<Vec<f32>, Error> {
    let mut scores = vec![0.0; docs.len()];
    if prompt.pairs.is_empty() {
        return Ok(scores);
    }
    let mut counts = vec![scores.clone(); prompt.pairs.len()];
    for field in [Field::Name, Field::About, Field::Lead, Field::Prose] {
        let positions = prompt.terms.iter().map(|term| postings.positions(field, &term.text, docs));
        let positions = positions.collect::<Result<Vec<_>, _>>()?;
        for (pair, counts) in prompt.pairs.iter().zip(&mut counts) {
            for (n, count) in counts.iter_mut().enumerate() {
                let worth = if field == Field::Prose {
                    postings.length_factor(field, docs[n] as usize)
                } else {
                    1.0
                };
                let near = nearness(&positions[pair.first][n], &positions[pair.second][n]);
                *count += field_weight(field) * worth * near;
            }
        }
    }
    for (pair, counts) in prompt.pairs.iter().zip(counts) {
        let holders = counts.iter().filter(|count| **count > 0.0).count();
        let rarity = ((RIVALS as f32 + 2.0) / (holders as f32 + 0.5)).ln();
        for (score, count) in scores.iter_mut().zip(counts) {
            *score += pair.weight * rarity * saturate(count, SATURATION);
        }
    }
    Ok(scores)
}

fn nearness(first: &[u32], second: &[u32]) -> f32 {
    if second.is_empty() {
        return 0.0;
    }
    let holds = |at: Option<u32>| at.is_some_and(|at| second.binary_search(&at).is_ok());
    let closest = |at: &u32| OFFSETS.iter().find(|(by, _)| holds(at.checked_add_signed(*by)));
    first.iter().filter_map(closest).map(|(_, worth)| worth).sum()
}
