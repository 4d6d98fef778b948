//! From the evidence of the postings to an order and a band. Plain arithmetic, which the
//! benchmark compiles too, so that it fits and scores exactly what ships.

/// The ways in which a skill can match a prompt. `signals.rs` defines them.
pub(crate) const SIGNALS: usize = 7;
/// What the two confidence models see, and a constant.
pub(crate) const FEATURES: usize = 10;
/// How many of the best skills compete for the confidence.
pub(crate) const RIVALS: usize = 10;
/// The most skills in a hint.
pub(crate) const SHORTLIST: usize = 3;
/// A skill with a smaller share is not worth a place in a hint.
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

/// What is known apart from any one skill.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Context {
    pub(crate) skills: f32,
    /// The prompt's terms, each counted by its weight.
    pub(crate) weight: f32,
    /// The same, each multiplied by its rarity.
    pub(crate) rarity: f32,
}

/// How one skill matches.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Match {
    pub(crate) signals: [f32; SIGNALS],
    /// The terms in its body. A skill that says little can match little.
    pub(crate) length: f32,
}

pub(crate) fn dot<const N: usize>(weights: &[f32; N], values: &[f32; N]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

pub(crate) fn probability(weights: &[f32; FEATURES], features: &[f32; FEATURES]) -> f32 {
    1.0 / (1.0 + (-dot(weights, features)).exp())
}

impl Model {
    /// Each match's share among the rivals. `matches` is in order, best first.
    pub(crate) fn shares(&self, matches: &[Match]) -> Vec<f32> {
        let scores = matches.iter().map(|found| dot(&self.rank, &found.signals));
        let best = scores.clone().next().unwrap_or(0.0);
        let odds: Vec<f32> = scores.map(|score| (score - best).exp()).collect();
        let total: f32 = odds.iter().take(RIVALS).sum();
        odds.into_iter().map(|odds| odds / total).collect()
    }

    /// `matches` is in order, best first, and not empty.
    pub(crate) fn features(&self, context: &Context, matches: &[Match]) -> [f32; FEATURES] {
        let (best, shares) = (&matches[0], self.shares(matches));
        let score = dot(&self.rank, &best.signals).max(0.0);
        let scale = (context.weight + 1.0).sqrt();
        let [_, rare_strength, _, terms, ..] = best.signals;
        [
            1.0,
            score.min(30.0),
            score.ln_1p(),
            (shares[0] / (1.001 - shares[0])).ln(),
            shares.iter().take(SHORTLIST).sum(),
            terms * scale / context.weight.max(0.1),
            rare_strength * scale / (context.rarity + 1.0),
            context.weight.ln_1p(),
            context.skills.clamp(3.0, 20_000.0).ln(),
            best.length.clamp(10.0, 1000.0).ln(),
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
        // However good the best is, a rival that is nearly as good makes it a choice.
        if probability(&self.right, &features) >= self.directive_from && shares[0] > 0.6 {
            return (1, true);
        }
        (shares.iter().take(SHORTLIST).filter(|share| **share >= LEAST_SHARE).count(), false)
    }
}
