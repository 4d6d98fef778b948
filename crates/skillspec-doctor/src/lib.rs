//! Audits skills: rules, score, fixes, reach and budget. Nothing that is audited is ever run.

#![warn(missing_docs)]

mod audit;
mod baseline;
mod basis;
pub mod budget;
pub mod fix;
mod folders;
#[doc(hidden)]
pub mod inspection;
mod level;
mod library;
pub mod licence;
mod location;
mod manifests;
mod options;
mod overlap;
pub mod reach;
mod repair;
mod report;
mod reporter;
mod root;
mod rule;
mod rules;
mod score;
mod settings;
mod subject;
mod text;

pub use audit::{Audit, AuditError, audit};
pub use baseline::{Baseline, BaselineError};
pub use basis::{Basis, BasisKind};
pub use level::Level;
pub use options::{Options, Shard};
pub use overlap::{lookalikes, overlapping};
pub use report::{
    ClientNote, Finding, Report, RuleCount, Severity, SkillReport, Summary, TargetReport, Tokens,
};
pub use root::Root;
pub use rule::{Group, Rule};
pub use rules::UnknownRule;
pub use settings::Settings;
