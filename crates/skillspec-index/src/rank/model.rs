//! Turns the measurements of each match into a score and a band. The benchmark compiles this file
//! too, so that it fits and scores exactly the code that ships.

use serde::{Deserialize, Serialize};

/// The values that [`Match::signals`] gives the ranker.
pub(crate) const SIGNALS: usize = 7;
/// The values that [`Model::features`] gives the two confidence models.
pub(crate) const FEATURES: usize = 18;
/// How many of the best skills are searched for phrases, and compete for the confidence.
pub(crate) const RIVALS: usize = 16;
/// The most skills in a hint.
pub(crate) const SHORTLIST: usize = 3;
/// The least share of the probability that a skill needs to be named in a hint.
const LEAST_SHARE: f32 = 0.004;

#[derive(Debug, Clone)]
pub(crate) struct Model {
    /// A skill's score is the sum of its signals under these weights.
    pub(crate) rank: [f32; SIGNALS],
    /// Logistic model: does the library hold a skill that this prompt wants?
    pub(crate) wanted: [f32; FEATURES],
    /// Logistic model: is the best skill the right one?
    pub(crate) right: [f32; FEATURES],
    /// The probabilities from which a hint and a directive are given.
    pub(crate) hint_from: f32,
    pub(crate) directive_from: f32,
}

/// The measurements of the prompt and the library that do not depend on any one skill.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Context {
    pub(crate) skills: f32,
    /// The prompt's terms, each counted by its weight.
    pub(crate) weight: f32,
    /// The part of that which the user wrote and did not paste.
    pub(crate) written: f32,
    /// The sum over the terms of weight times rarity.
    pub(crate) rarity: f32,
    /// The sum over the terms of weight times the share of the skills with the term that have it in
    /// their name or description.
    pub(crate) topical: f32,
    /// The number of words like "rename" and "typo", which ask for a small edit.
    pub(crate) small_edit: f32,
    /// Whether it has a word like "broken" or "uninstall".
    pub(crate) complains: bool,
}

impl Context {
    /// Sums over the terms are divided by this, so that long and short prompts compare.
    pub(crate) fn scale(&self) -> f32 {
        (self.weight + 1.0).sqrt()
    }
}

/// How one skill matches. All but the last three are scaled sums over the prompt's terms.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Match {
    /// The terms that it holds.
    pub(crate) terms: f32,
    /// Their rarity in the library.
    pub(crate) rarity: f32,
    /// Their saturated frequency over all fields.
    pub(crate) strength: f32,
    /// Strength times rarity, which is BM25F.
    pub(crate) bm25f: f32,
    /// The part of that which comes from the words of file names, paths and identifiers.
    pub(crate) in_file_names: f32,
    /// Strength times rarity in text at large.
    pub(crate) jargon: f32,
    /// BM25 over the description alone.
    pub(crate) description: f32,
    /// The rarity of the terms in its name or description.
    pub(crate) advertised: f32,
    /// The part of that which comes from the terms in its name.
    pub(crate) in_name: f32,
    /// Rarity times its frequency as a share of the highest in any skill.
    pub(crate) dominance: f32,
    /// Neighbours in the prompt that stand close together in it too.
    pub(crate) phrases: f32,
    /// The share of its name's terms that the prompt has.
    pub(crate) name: f32,
    /// The number of terms in its body. A short skill has fewer chances to match.
    pub(crate) length: f32,
    /// Whether its description says that it is not for something in the prompt.
    pub(crate) excluded: bool,
}

impl Match {
    pub(crate) fn signals(&self) -> [f32; SIGNALS] {
        let Self { terms, rarity, strength, description, dominance, phrases, name, .. } = *self;
        [terms, rarity, strength, description, dominance, phrases, name]
    }

    /// Whether the words may match for the wrong reason, which the agent can judge better.
    fn is_doubtful(&self, context: &Context) -> bool {
        let only_by_name = self.name > 0.75 && self.in_name > 0.6 * self.advertised;
        let is_complaint_about_it = context.complains && only_by_name;
        self.excluded || is_complaint_about_it || self.in_file_names > self.bm25f / 2.0
    }
}

pub(crate) fn dot<const N: usize>(weights: &[f32; N], values: &[f32; N]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

pub(crate) fn probability(weights: &[f32; FEATURES], features: &[f32; FEATURES]) -> f32 {
    1.0 / (1.0 + (-dot(weights, features)).exp())
}

impl Model {
    pub(crate) fn score(&self, found: &Match) -> f32 {
        dot(&self.rank, &found.signals())
    }

    /// Each match's share of the probability, by a softmax over the scores. `matches` is in order,
    /// best first.
    pub(crate) fn shares(&self, matches: &[Match]) -> Vec<f32> {
        let scores = matches.iter().map(|found| self.score(found));
        let best = scores.clone().next().unwrap_or(0.0);
        let odds: Vec<f32> = scores.map(|score| (score - best).exp()).collect();
        let total: f32 = odds.iter().take(RIVALS).sum();
        odds.into_iter().map(|odds| odds / total).collect()
    }

    /// The inputs of the two confidence models. `matches` is in order, best first, and not empty.
    pub(crate) fn features(&self, context: &Context, matches: &[Match]) -> [f32; FEATURES] {
        let (best, shares) = (&matches[0], self.shares(matches));
        let score = self.score(best).max(0.0);
        let of_prompt = |sum: f32| sum * context.scale() / (context.rarity + 1.0);
        let size = context.skills.clamp(3.0, 10_000.0).ln();
        [
            1.0,
            score.min(30.0),
            score.ln_1p(),
            (shares[0] / (1.001 - shares[0])).ln(),
            shares.iter().take(SHORTLIST).sum(),
            of_prompt(best.bm25f),
            of_prompt(best.advertised),
            best.jargon.min(100.0) / 10.0,
            best.phrases.ln_1p(),
            best.dominance / (best.rarity + 0.1),
            best.name,
            best.length.clamp(10.0, 1000.0).ln(),
            1.0 / (context.written + 1.0),
            context.written.ln_1p(),
            context.topical / (context.weight + 1.0),
            context.small_edit.ln_1p(),
            size,
            size * size / 10.0,
        ]
    }

    /// How many of `matches` to offer, and whether as a directive.
    pub(crate) fn decide(&self, context: &Context, matches: &[Match]) -> (usize, bool) {
        if matches.is_empty() {
            return (0, false);
        }
        let features = self.features(context, matches);
        if probability(&self.wanted, &features) < self.hint_from {
            return (0, false);
        }
        let shares = self.shares(matches);
        // A directive also needs a clear lead. If another skill is nearly as good, both are offered
        // as a hint.
        let is_clear = shares[0] > 0.6 && !matches[0].is_doubtful(context);
        if is_clear && probability(&self.right, &features) >= self.directive_from {
            return (1, true);
        }
        (shares.iter().take(SHORTLIST).filter(|share| **share >= LEAST_SHARE).count(), false)
    }
}
