//! Audits skills: rules, score, fixes, reach and budget. Nothing that is audited is ever run.

mod audit;
mod baseline;
pub mod budget;
pub mod fix;
mod library;
pub mod licence;
mod options;
mod overlap;
pub mod reach;
mod report;
mod rule;
mod rules;
mod score;
mod settings;
mod subject;
mod suppression;
mod text;
mod verdict;

pub use audit::{Audit, AuditError, audit};
pub use baseline::{Baseline, BaselineError};
pub use options::{Options, Root, Shard};
pub use overlap::lookalikes;
pub use report::{
    ClientNote, Finding, Report, RuleCount, Severity, SkillReport, Summary, TargetReport, Tokens,
};
pub use rule::{Basis, BasisKind, Group, Rule, UnknownRule};
pub use score::Level;
pub use settings::Settings;
