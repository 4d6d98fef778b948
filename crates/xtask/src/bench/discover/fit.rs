//! Fitting the router's model: a softmax ranker, two logistic regressions and two thresholds.

use std::array::from_fn;

use super::cases::{Case, Label, Set};
use super::model::{FEATURES, Match, Model, SIGNALS, dot, probability};

/// The thresholds aim past the targets, to leave room for other libraries. These are the share of
/// negatives left silent, and the share of prompts given a directive when their skill is removed.
const SILENT_SHARE: f32 = 0.945;
const FALSE_DIRECTIVES: f32 = 0.072;
const STEPS: usize = 12;
/// The penalties on squared weights.
const RANK_RIDGE: f64 = 2.0;
const GATE_RIDGE: f64 = 0.3;

/// A case's candidates under `model`, best first, and whether each is right.
pub(super) fn ordered(case: &Case, model: &Model) -> (Vec<Match>, Vec<bool>) {
    let mut candidates = case.candidates.clone();
    let score = |(found, _): &(Match, bool)| model.score(found);
    candidates.sort_by(|a, b| score(b).total_cmp(&score(a)));
    candidates.into_iter().unzip()
}

/// Fits everything on the cases whose fold is not `held_out`. The first two sets are the corpus,
/// and the third lacks the right skills.
pub(super) fn fit(sets: &[Set], held_out: Option<u8>) -> Model {
    let usable = |case: &&Case| Some(case.fold) != held_out && !case.named;
    let corpus: Vec<&Case> = sets[..2].iter().flat_map(|set| &set.cases).filter(usable).collect();
    let zero = [0.0; FEATURES];
    let mut model = Model {
        rank: ranker(&corpus),
        wanted: zero,
        right: zero,
        hint_from: 0.0,
        directive_from: 0.0,
    };

    let weighted = |set: &Set| {
        let mut samples = Vec::new();
        let labels = [Label::Positive, Label::Negative, Label::Absent].into_iter();
        for (label, total) in labels.zip(set.weights).filter(|(_, total)| *total > 0.0) {
            let cases: Vec<_> =
                set.cases.iter().filter(usable).filter(|c| c.label == label).collect();
            let weight = total / cases.len() as f32;
            samples.extend(cases.iter().filter_map(|case| sample(case, &model, weight)));
        }
        samples
    };
    let mut samples: Vec<Sample> = sets[..2].iter().chain(&sets[3..]).flat_map(weighted).collect();
    let without_right_skill = weighted(&sets[2]);
    model.wanted = logistic(&samples, |sample| sample.label == Label::Positive);
    // The neighbour of a missing skill is a fair hint, so it counts only against a directive.
    samples.extend(without_right_skill);
    model.right = logistic(&samples, |sample| sample.right);
    model.hint_from = hint_threshold(&corpus, &model);
    let removed: Vec<&Case> = sets[2].cases.iter().filter(usable).collect();
    model.directive_from = directive_threshold(&removed, &model);
    model
}

struct Sample {
    features: [f32; FEATURES],
    label: Label,
    right: bool,
    weight: f32,
}

fn sample(case: &Case, model: &Model, weight: f32) -> Option<Sample> {
    let (matches, right) = ordered(case, model);
    let right = *right.first()?;
    Some(Sample {
        features: model.features(&case.context, &matches),
        label: case.label,
        right,
        weight,
    })
}

fn hint_threshold(corpus: &[&Case], model: &Model) -> f32 {
    let samples: Vec<Sample> = corpus.iter().filter_map(|case| sample(case, model, 1.0)).collect();
    let wanted = |sample: &Sample| probability(&model.wanted, &sample.features);
    let mut noise: Vec<f32> =
        samples.iter().filter(|s| s.label == Label::Negative).map(wanted).collect();
    noise.sort_by(|a, b| b.total_cmp(a));
    let negatives = corpus.iter().filter(|case| case.label == Label::Negative).count();
    noise[(negatives as f32 * (1.0 - SILENT_SHARE)) as usize]
}

/// The confidence that only [`FALSE_DIRECTIVES`] of the cases reach, which all lack their skill.
/// `model` has no such threshold yet.
fn directive_threshold(removed: &[&Case], model: &Model) -> f32 {
    let confidence = |case: &&Case| {
        let (matches, _) = ordered(case, model);
        let (_, directive) = model.decide(&case.context, &matches);
        directive.then(|| probability(&model.right, &model.features(&case.context, &matches)))
    };
    let mut wrong: Vec<f32> = removed.iter().filter_map(confidence).collect();
    wrong.sort_by(|a, b| b.total_cmp(a));
    wrong[(removed.len() as f32 * FALSE_DIRECTIVES) as usize]
}

/// Maximises the softmax share of the right candidates.
fn ranker(cases: &[&Case]) -> [f32; SIGNALS] {
    let answerable = || cases.iter().filter(|case| case.candidates.iter().any(|(_, right)| *right));
    newton(RANK_RIDGE, |weights, step| {
        for case in answerable() {
            let scores = case.candidates.iter().map(|(found, _)| dot(weights, &found.signals()));
            let best = scores.clone().fold(f32::MIN, f32::max);
            let odds: Vec<f64> = scores.map(|score| f64::from(score - best).exp()).collect();
            let each = || case.candidates.iter().zip(&odds);
            let (all, right) = (
                odds.iter().sum::<f64>(),
                each().filter(|(c, _)| c.1).map(|(_, o)| o).sum::<f64>(),
            );
            let mean: [f32; SIGNALS] =
                from_fn(|n| each().map(|(c, odds)| (odds / all) as f32 * c.0.signals()[n]).sum());
            for ((found, is_right), odds) in each() {
                let target = if *is_right { odds / right } else { 0.0 };
                step.add(
                    &from_fn(|n| found.signals()[n] - mean[n]),
                    odds / all - target,
                    odds / all,
                );
            }
        }
    })
}

fn logistic(samples: &[Sample], is_yes: fn(&Sample) -> bool) -> [f32; FEATURES] {
    newton(GATE_RIDGE, |weights, step| {
        for sample in samples {
            let (p, weight) =
                (f64::from(probability(weights, &sample.features)), f64::from(sample.weight));
            step.add(
                &sample.features,
                weight * (p - f64::from(is_yes(sample))),
                weight * p * (1.0 - p),
            );
        }
    })
}

/// The gradient and the curvature of a loss.
struct Step<const N: usize> {
    gradient: [f64; N],
    hessian: [[f64; N]; N],
}

impl<const N: usize> Step<N> {
    fn add(&mut self, values: &[f32; N], slope: f64, curvature: f64) {
        let values = values.map(f64::from);
        for (n, value) in values.iter().enumerate() {
            self.gradient[n] += slope * value;
            self.hessian[n]
                .iter_mut()
                .zip(&values)
                .for_each(|(cell, other)| *cell += curvature * value * other);
        }
    }

    /// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
    fn solve(mut self) -> [f64; N] {
        for pivot in 0..N {
            let (row, value) = (self.hessian[pivot], self.gradient[pivot]);
            for other in (0..N).filter(|other| *other != pivot) {
                let factor = self.hessian[other][pivot] / row[pivot];
                self.hessian[other].iter_mut().zip(row).for_each(|(cell, by)| *cell -= factor * by);
                self.gradient[other] -= factor * value;
            }
        }
        from_fn(|n| self.gradient[n] / self.hessian[n][n])
    }
}

/// Newton's method from zero, with short first steps to keep it from overshooting.
fn newton<const N: usize>(ridge: f64, loss: impl Fn(&[f32; N], &mut Step<N>)) -> [f32; N] {
    let mut weights = [0.0; N];
    for round in 0..STEPS {
        let mut step = Step {
            gradient: weights.map(|weight| ridge * f64::from(weight)),
            hessian: from_fn(|row| from_fn(|column| if row == column { ridge } else { 0.0 })),
        };
        loss(&weights, &mut step);
        let length = if round < 3 { 0.5 } else { 1.0 };
        weights
            .iter_mut()
            .zip(step.solve())
            .for_each(|(weight, by)| *weight -= (length * by) as f32);
    }
    weights
}

/// The model as the router's source file.
pub(super) fn source(model: &Model) -> String {
    let Model { rank, wanted, right, hint_from, directive_from } = model;
    format!(
        "//! Written by `SKILLSPEC_BLESS=1 cargo xtask bench discover`, which fits it.\n\n\
         use super::model::Model;\n\n\
         #[rustfmt::skip]\n\
         #[allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\
         pub(super) const MODEL: Model = Model {{\n    rank: {rank:.3?},\n    wanted: {wanted:.3?},\n    \
         right: {right:.3?},\n    hint_from: {hint_from:.3},\n    directive_from: {directive_from:.3},\n}};\n"
    )
}
