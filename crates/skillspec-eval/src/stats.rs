//! Confidence intervals at 95%, and the test of a difference between two arms.

use schemars::JsonSchema;
use serde::Serialize;

const Z: f64 = 1.959_964;
/// Student's t for 1 to 10 degrees of freedom.
const T: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
/// A test draws at most about this many values in all.
const MAX_DRAWS: usize = 4_000_000;

/// A share, with its Wilson interval at 95%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Rate {
    /// How many held.
    pub count: usize,
    /// How many were graded.
    pub of: usize,
    /// `count` over `of`.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Rate {
    pub(crate) fn of(outcomes: impl Iterator<Item = bool>) -> Option<Self> {
        let (count, of) =
            outcomes.fold((0, 0), |(count, of), held| (count + usize::from(held), of + 1));
        let (n, value) = (of as f64, count as f64 / of as f64);
        let (centre, scale) = (value + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
        let half = Z * (value * (1.0 - value) / n + Z * Z / (4.0 * n * n)).sqrt();
        let [low, high] = [centre - half, centre + half].map(|end| (end / scale).clamp(0.0, 1.0));
        (of > 0).then(|| Self { count, of, value, low: low.min(value), high: high.max(value) })
    }
}

/// The mean of a figure that cannot be negative, with its t interval at 95%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Mean {
    /// The mean.
    pub mean: f64,
    /// The sample's standard deviation.
    pub stddev: f64,
    /// The smallest value.
    pub min: f64,
    /// The largest value.
    pub max: f64,
    /// Half the width of the interval. Null for a single value.
    pub margin: Option<f64>,
}

impl Mean {
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.collect();
        let (freedom, mean) = (values.len().checked_sub(1)?, mean(&values));
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let stddev = (squares / freedom.max(1) as f64).sqrt();
        // Past the table, two terms of t's expansion are right to 0.003.
        let t = |n: f64| Z + 2.372 / n + 2.823 / (n * n);
        let t = freedom
            .checked_sub(1)
            .map(|at| T.get(at).copied().unwrap_or_else(|| t(freedom as f64)));
        let margin = t.map(|t| t * stddev / (values.len() as f64).sqrt());
        let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(mean, pick));
        Some(Self { mean, stddev, min, max, margin })
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Each case has the values of two arms. Gives the mean over the cases of the first arm's mean less the
/// second's, and how often shuffling each case's values between the arms gives as large a difference.
///
/// Runs of one case are alike, so they are only ever compared with each other.
pub(crate) fn difference(cases: &[(Vec<f64>, Vec<f64>)]) -> Option<(f64, f64)> {
    let paired = cases.iter().filter(|(first, second)| !first.is_empty() && !second.is_empty());
    let mut pools: Vec<_> =
        paired.map(|(first, second)| (first.len(), [&first[..], second].concat())).collect();
    let gap = |pools: &[(usize, Vec<f64>)]| {
        let gaps = pools.iter().map(|(split, all)| mean(&all[..*split]) - mean(&all[*split..]));
        gaps.sum::<f64>() / pools.len() as f64
    };
    let values: usize = pools.iter().map(|(_, all)| all.len()).sum();
    let (rounds, seen) = (MAX_DRAWS.checked_div(values)?.clamp(1_000, 10_000), gap(&pools));
    let (mut random, mut as_large) = (fastrand::Rng::with_seed(7), 1);
    for _ in 0..rounds {
        pools.iter_mut().for_each(|(_, all)| random.shuffle(all));
        as_large += usize::from(gap(&pools).abs() >= seen.abs() * (1.0 - 1e-9) - 1e-12);
    }
    Some((seen, as_large as f64 / (rounds + 1) as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, expected: f64, within: f64) {
        assert!((found - expected).abs() < within, "{found} is not {expected}");
    }

    #[test]
    fn intervals_have_their_textbook_values() {
        let rate = Rate::of((0..10).map(|n| n < 8)).unwrap();
        assert_near(rate.low, 0.4902, 1e-3);
        assert_near(rate.high, 0.9433, 1e-3);
        assert_near(Mean::of([1.0, 2.0, 3.0].into_iter()).unwrap().margin.unwrap(), 2.484, 1e-3);
        let many = Mean::of((0..21).map(f64::from)).unwrap();
        assert_near(many.margin.unwrap() / many.stddev * 21_f64.sqrt(), 2.086, 3e-3);
        assert_eq!(Mean::of([4.0].into_iter()).unwrap().margin, None);
        assert_eq!((Rate::of([].into_iter()), Mean::of([].into_iter())), (None, None));
    }

    #[test]
    fn with_one_case_the_test_agrees_with_fishers() {
        for (runs, exact) in [(3, 2.0 / 20.0), (4, 2.0 / 70.0)] {
            let (gap, p) = difference(&[(vec![1.0; runs], vec![0.0; runs])]).unwrap();
            assert_near(gap, 1.0, 1e-9);
            assert_near(p, exact, 0.01);
        }
    }

    #[test]
    fn easy_cases_in_one_arm_make_no_difference() {
        let cases = [(vec![1.0; 9], vec![1.0]), (vec![0.0], vec![0.0; 9]), (vec![1.0; 5], vec![])];
        assert_eq!(difference(&cases), Some((0.0, 1.0)));
        assert_eq!(difference(&cases[2..]), None);
    }

    #[test]
    fn equal_arms_are_seldom_told_apart() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut arm = |level: f64| (0..3).map(|_| level + random.f64()).collect::<Vec<_>>();
        let mut experiment = || [0.0, 5.0].map(|level| (arm(level), arm(level)));
        let alarms = (0..40).filter(|_| difference(&experiment()).unwrap().1 <= 0.05).count();
        assert!(alarms <= 5, "{alarms} of 40");
    }
}
