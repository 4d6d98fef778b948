//! The result of one run. It is stored, so fields are only ever added.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Arm;

skillspec_parser::id_enum! {
    /// How a run, an assertion or a rule came out. A run gets the worst of its parts.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Verdict {
        /// It was seen to hold.
        Pass = "pass",
        /// Nothing shows whether it holds.
        Unproven = "unproven",
        /// It was seen not to hold.
        Fail = "fail",
        /// The client crashed, hung or met a limit. This says nothing of the skill.
        Error = "error",
    }
}

/// One case in one arm, once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunResult {
    /// The case's skill, or else its plugin.
    pub skill: String,
    /// The case's id.
    pub case: String,
    /// What the agent had of the skill.
    pub arm: Arm,
    /// Which repetition it is, from 1.
    pub run: u64,
    /// The worst of its assertions and rules.
    pub status: Verdict,
    /// Why it could not be graded.
    pub error: Option<String>,
    /// Whether the agent activated the skill. Null if it had none, or the prompt is not for it.
    pub fired: Option<bool>,
    /// The case's assertions.
    pub assertions: Vec<Graded>,
    /// The contract's rules that this run was held to. Null if there is no contract, or the prompt is
    /// not for the skill.
    pub rules: Option<Vec<Rule>>,
    /// The agent's input and output tokens, cached ones included.
    pub tokens: u64,
    /// The time that the client took.
    pub seconds: f64,
    /// Null if the client does not report it.
    pub cost_usd: Option<f64>,
    /// The number of the agent's tool calls.
    pub tool_calls: usize,
    /// Null if neither the client nor the user named it.
    pub model: Option<String>,
    /// Where its transcript and outputs are, from the folder of the results.
    pub folder: String,
}

/// An assertion, and how it came out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Graded {
    /// The assertion in words.
    pub text: String,
    /// Whether it holds.
    pub status: Verdict,
    /// What was found.
    pub evidence: String,
    /// It is left out of the arm without the skill, and so out of comparisons.
    pub needs_skill: bool,
}

/// An obligation of the contract, and how it came out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in the contract.
    pub id: String,
    /// The sentence that it comes from, or the contract's description.
    pub text: Option<String>,
    /// `fail` if it was broken. A call that was denied breaks nothing.
    pub status: Verdict,
    /// The calls that would have broken it, and that the hook denied.
    pub denied: usize,
    /// What was seen.
    pub evidence: String,
}

impl RunResult {
    /// What tells its case from all others, even where two skills have one name.
    pub fn case_folder(&self) -> &str {
        self.folder.split('/').next().unwrap_or_default()
    }

    /// Gives the run the worst verdict of its parts. With none, nothing was shown.
    pub(crate) fn settle(&mut self) {
        let rules = self.rules.iter().flatten().map(|rule| rule.status);
        let worst = self.assertions.iter().map(|it| it.status).chain(rules).max();
        self.status =
            if self.error.is_some() { Verdict::Error } else { worst.unwrap_or(Verdict::Unproven) };
    }

    /// Whether it passed, unless a part went ungraded. Such a run could fail but never pass, so counting
    /// its failures would make the rate too low.
    pub(crate) fn passed(&self) -> Option<bool> {
        let is_whole = self.assertions.iter().all(|it| it.status != Verdict::Unproven);
        (is_whole && matches!(self.status, Verdict::Pass | Verdict::Fail))
            .then_some(self.status == Verdict::Pass)
    }

    /// Whether it kept every rule, if that is known.
    pub(crate) fn followed_through(&self) -> Option<bool> {
        let rules = self.rules.as_ref().filter(|_| self.error.is_none())?;
        let worst = rules.iter().map(|rule| rule.status).max().unwrap_or(Verdict::Pass);
        (worst != Verdict::Unproven).then_some(worst == Verdict::Pass)
    }

    /// Whether each assertion held, of those that were graded and that every arm has.
    pub(crate) fn common_assertions(&self) -> impl Iterator<Item = bool> {
        let graded =
            self.assertions.iter().filter(|it| !it.needs_skill && it.status != Verdict::Unproven);
        graded.filter(|_| self.error.is_none()).map(|it| it.status == Verdict::Pass)
    }
}
