//! Measures whether a skill is found, and whether it helps. Start from the engine's `Workspace::eval`.
//!
//! # Terms
//!
//! - A **case** is a prompt, with input files and **assertions** about the result.
//! - The **trigger test** asks skillspec's router which skill each prompt reaches. It calls no model.
//! - An **arm** is one way to equip the agent: no skill, its prose, or its contract.
//! - A **run** is one case in one arm, in a fresh workspace. An **experiment** is all of them.
//! - A **rule** is an obligation of the skill's contract. Rules are graded in every arm.

#![warn(missing_docs)]

mod arm;
mod benchmark;
mod cases;
mod error;
mod experiment;
mod grade;
mod outcome;
mod run;
mod stats;
mod store;
mod summary;
mod triggers;
mod workspace;

#[doc(hidden)]
pub mod suite;

#[doc(hidden)]
pub use self::cases::{Evals, siblings};
#[doc(hidden)]
pub use self::experiment::Experiment;
#[doc(hidden)]
pub use self::triggers::Baseline;
pub use self::{
    arm::Arm,
    cases::Problem,
    error::Error,
    experiment::{Plan, Settings},
    outcome::{Graded, Rule, RunResult, Verdict},
    stats::{Mean, Rate},
    summary::{ArmSummary, Comparison, Measure, RuleCounts, RuleSummary, Summary},
    triggers::{Miss, Triggers},
};
