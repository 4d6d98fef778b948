//! The figures of an experiment, by arm and by rule.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::stats::{self, Mean, Rate};
use crate::{Arm, RunResult, Verdict};

/// A difference that chance gives more often than this is noise.
const SIGNIFICANCE: f64 = 0.05;

/// What the runs showed. Errors count in no rate and no mean.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// Each arm's figures. Empty if no client was run.
    pub arms: Vec<ArmSummary>,
    /// Each arm against the one before it.
    pub comparisons: Vec<Comparison>,
    /// Each rule that some run was held to.
    pub rules: Vec<RuleSummary>,
    /// Every run, by case and arm.
    pub runs: Vec<RunResult>,
    /// The number of planned runs that were not started.
    pub not_run: usize,
    /// The cap that was reached: `time`, `cost` or `tokens`.
    pub cap: Option<&'static str>,
}

/// The figures of one arm.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ArmSummary {
    /// The arm.
    pub name: Arm,
    /// The sum of the next four.
    pub runs: usize,
    /// The runs in which every assertion and rule held.
    pub passed: usize,
    /// The runs in which one did not.
    pub failed: usize,
    /// The runs in which none failed, and one could not be graded.
    pub unproven: usize,
    /// The runs whose client crashed, hung or met a limit.
    pub errors: usize,
    /// The tokens of all its runs.
    pub tokens: u64,
    /// The cost of all its runs, if the client reports it.
    pub cost_usd: Option<f64>,
    /// The runs that passed, of those that passed or failed and had all their assertions graded.
    pub pass_rate: Option<Rate>,
    /// The assertions that held, of those that were graded and that every arm has.
    pub assertions: Option<Rate>,
    /// The runs that broke no rule, of those for which that is known.
    pub follow_through: Option<Rate>,
    /// The runs that activated the skill, of those that should have.
    pub fired: Option<Rate>,
    /// The rules that were broken, summed over the runs.
    pub rules_broken: usize,
    /// The calls that would have broken a rule, and that the hook denied.
    pub calls_denied: usize,
    /// The tokens of one run.
    pub tokens_per_run: Option<Mean>,
    /// The time of one run.
    pub seconds_per_run: Option<Mean>,
}

/// What two arms are compared on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// Whether a run passed, leaving out whether the skill fired.
    PassRate,
    /// The share of a run's assertions that held.
    Assertions,
    /// Whether a run broke no rule.
    FollowThrough,
    /// A run's tokens.
    Tokens,
    /// A run's time.
    Seconds,
}

/// One arm against another, on the cases that both have runs of.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The arm that has more of the skill.
    pub arm: Arm,
    /// The other.
    pub against: Arm,
    /// What is compared.
    pub measure: Measure,
    /// `arm` less `against`, as a mean over the cases.
    pub difference: f64,
    /// How often chance gives as large a difference, by a permutation test within each case.
    pub p_value: f64,
    /// Whether `p_value` is over 0.05.
    pub within_noise: bool,
}

/// How one rule fared.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleSummary {
    /// The skill whose contract has it.
    pub skill: String,
    /// Its name there.
    pub id: String,
    /// The sentence that it comes from, or the contract's description.
    pub text: Option<String>,
    /// In the order of the report's arms.
    pub arms: Vec<RuleCounts>,
}

/// How one rule fared in one arm.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleCounts {
    /// The arm.
    pub name: Arm,
    /// The runs that were held to it.
    pub runs: usize,
    /// Those that broke it.
    pub broken: usize,
    /// Those that tried to, and were denied.
    pub denied: usize,
}

impl Summary {
    pub(crate) fn of(
        runs: Vec<RunResult>,
        arms: &[Arm],
        planned: usize,
        cap: Option<&'static str>,
    ) -> Self {
        let measures = [
            Measure::PassRate,
            Measure::Assertions,
            Measure::FollowThrough,
            Measure::Tokens,
            Measure::Seconds,
        ];
        let pairs =
            arms.windows(2).flat_map(|pair| measures.map(|measure| (pair[1], pair[0], measure)));
        Self {
            arms: arms.iter().map(|arm| ArmSummary::of(*arm, &runs)).collect(),
            comparisons: pairs
                .filter_map(|(arm, against, measure)| compare(&runs, arm, against, measure))
                .collect(),
            rules: by_rule(&runs, arms),
            not_run: planned - runs.len(),
            cap,
            runs,
        }
    }

    /// Whether every planned run has a grade. If not, the same call again resumes the experiment.
    pub fn is_whole(&self) -> bool {
        self.not_run == 0 && self.arms.iter().all(|arm| arm.errors == 0)
    }
}

impl ArmSummary {
    fn of(name: Arm, all: &[RunResult]) -> Self {
        let runs = all.iter().filter(|run| run.arm == name);
        let graded = runs.clone().filter(|run| run.error.is_none());
        let with = |status| runs.clone().filter(|run| run.status == status).count();
        let rules = graded.clone().flat_map(|run| run.rules.iter().flatten());
        Self {
            name,
            runs: runs.clone().count(),
            passed: with(Verdict::Pass),
            failed: with(Verdict::Fail),
            unproven: with(Verdict::Unproven),
            errors: with(Verdict::Error),
            tokens: runs.clone().map(|run| run.tokens).fold(0, u64::saturating_add),
            cost_usd: runs.clone().filter_map(|run| run.cost_usd).reduce(|sum, cost| sum + cost),
            pass_rate: Rate::of(graded.clone().filter_map(RunResult::passed)),
            assertions: Rate::of(graded.clone().flat_map(RunResult::common_assertions)),
            follow_through: Rate::of(graded.clone().filter_map(RunResult::followed_through)),
            fired: Rate::of(graded.clone().filter_map(|run| run.fired)),
            rules_broken: rules.clone().filter(|rule| rule.status == Verdict::Fail).count(),
            calls_denied: rules.map(|rule| rule.denied).sum(),
            tokens_per_run: Mean::of(graded.clone().map(|run| run.tokens as f64)),
            seconds_per_run: Mean::of(graded.map(|run| run.seconds)),
        }
    }
}

impl Measure {
    fn of(self, run: &RunResult) -> Option<f64> {
        match self {
            Self::PassRate => {
                let mut common = run.clone();
                common.assertions.retain(|assertion| !assertion.needs_skill);
                common.settle();
                common.passed().map(f64::from)
            }
            Self::Assertions => Rate::of(run.common_assertions()).map(|rate| rate.value),
            Self::FollowThrough => run.followed_through().map(f64::from),
            Self::Tokens => Some(run.tokens as f64),
            Self::Seconds => Some(run.seconds),
        }
    }
}

fn compare(runs: &[RunResult], arm: Arm, against: Arm, measure: Measure) -> Option<Comparison> {
    let mut cases = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for run in runs.iter().filter(|run| run.error.is_none() && [arm, against].contains(&run.arm)) {
        let (first, second) = cases.entry(run.case_folder()).or_default();
        if run.arm == arm { first } else { second }.extend(measure.of(run));
    }
    let (difference, p_value) = stats::difference(&cases.into_values().collect::<Vec<_>>())?;
    Some(Comparison {
        arm,
        against,
        measure,
        difference,
        p_value,
        within_noise: p_value > SIGNIFICANCE,
    })
}

/// The most often broken first.
fn by_rule(runs: &[RunResult], arms: &[Arm]) -> Vec<RuleSummary> {
    let mut rules = BTreeMap::new();
    for run in runs.iter().filter(|run| run.error.is_none()) {
        for rule in run.rules.iter().flatten() {
            let summary = rules.entry((&run.skill, &rule.id)).or_insert_with(|| RuleSummary {
                skill: run.skill.clone(),
                id: rule.id.clone(),
                text: rule.text.clone(),
                arms: arms
                    .iter()
                    .map(|&name| RuleCounts { name, runs: 0, broken: 0, denied: 0 })
                    .collect(),
            });
            for counts in summary.arms.iter_mut().filter(|counts| counts.name == run.arm) {
                counts.runs += 1;
                counts.broken += usize::from(rule.status == Verdict::Fail);
                counts.denied += usize::from(rule.denied > 0);
            }
        }
    }
    let mut rules: Vec<_> = rules.into_values().collect();
    rules.sort_by_key(|rule| {
        std::cmp::Reverse(rule.arms.iter().map(|arm| arm.broken).sum::<usize>())
    });
    rules
}
