//! Chooses each skill's domain from its keyword scores and from its similarity to the skills that
//! clearly belong to each domain.

use rayon::prelude::*;
use skillspec_parser::text::Lexicon;

/// The least that places a skill by keywords: one hint in its name, or one keyword anywhere.
pub(super) const MIN_KEYWORD_SCORE: f32 = 2.0;
/// A skill is an example of its domain if it scores this much, and `CLEAR_MARGIN` times the
/// runner-up.
const CLEAR_SCORE: f32 = 6.0;
const CLEAR_MARGIN: f32 = 1.5;
/// What a cosine of 1 is worth in keyword points.
const RESEMBLANCE: f32 = 45.0;
/// Below this total a skill is left unplaced.
const MIN_TOTAL: f32 = 4.0;

pub(super) fn best(scores: &[f32]) -> Option<usize> {
    (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
}

fn clear(scores: &[f32]) -> Option<usize> {
    let top = best(scores)?;
    let rivalled = scores
        .iter()
        .enumerate()
        .any(|(at, score)| at != top && score * CLEAR_MARGIN > scores[top]);
    (scores[top] >= CLEAR_SCORE && !rivalled).then_some(top)
}

/// `scores` holds each skill's keyword score in each domain, in the lexicon's order of skills.
pub(super) fn place(scores: &[Vec<f32>], lexicon: &Lexicon) -> Vec<Option<usize>> {
    let domains = scores.first().map_or(0, Vec::len);
    let vectors = lexicon.vectors(|with| (1.0 + scores.len() as f32 / with).ln());
    let examples: Vec<Option<usize>> = scores.iter().map(|scores| clear(scores)).collect();
    let mut centroids = vec![vec![0.0_f32; lexicon.terms()]; domains];
    for (vector, domain) in
        vectors.iter().zip(&examples).filter_map(|(vector, domain)| Some((vector, (*domain)?)))
    {
        vector.iter().for_each(|&(term, weight)| centroids[domain][term] += weight);
    }
    let squares: Vec<f32> = centroids.iter().map(|sum| sum.iter().map(|x| x * x).sum()).collect();
    let settle = |(skill, scores): (usize, &Vec<f32>)| {
        // An example is compared with its domain without itself, so that one misleading keyword
        // cannot keep it there.
        let cosine = |at: usize| {
            let dot: f32 = vectors[skill].iter().map(|&(term, x)| x * centroids[at][term]).sum();
            let own = f32::from(examples[skill] == Some(at));
            (dot - own).max(0.0) / (squares[at] - own * (2.0 * dot - 1.0)).max(1.0).sqrt()
        };
        let totals: Vec<f32> =
            (0..domains).map(|at| scores[at] + RESEMBLANCE * cosine(at)).collect();
        best(&totals).filter(|&at| totals[at] >= MIN_TOTAL || scores[at] >= MIN_KEYWORD_SCORE)
    };
    scores.par_iter().enumerate().map(settle).collect()
}
