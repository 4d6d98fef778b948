//! Why a job could not be done.

use std::io;
use std::path::PathBuf;

use skillspec_discovery::StateError;
use skillspec_discovery::admit::{AdmitError, RegisterError};
use skillspec_doctor::{AuditError, BaselineError};
use skillspec_harness::settings::SettingsError;
use skillspec_harness::{Harness, loader};
use skillspec_parser::files::ReadError;
use skillspec_parser::text::number;
use skillspec_runtime::enforce::ApprovalError;

/// Why a job could not be done. The messages state facts; what to do about them is left to the
/// program that shows them. `nearest` is a similar name that does exist.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error("there is no home folder")]
    NoUserFolder,
    #[error("there is no home folder")]
    NoUserScope,
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{place}: {message}")]
    InvalidSetting { place: String, message: String },
    #[error("{place}: unknown table `{table}`")]
    UnknownTable { place: String, table: String, known: &'static [&'static str] },

    #[error("{0} is a URL")]
    NotLocal(String),
    #[error("`{0}` is not a skill, and is in none")]
    NotASkill(String),

    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("no skill is named `{name}`")]
    UnknownSkill { name: String, nearest: Option<String> },
    #[error("{} different skills are named `{name}`", ids.len())]
    AmbiguousSkill { name: String, ids: Vec<String> },
    #[error("`{0}` is manual-only or turned off")]
    ManualOnly(String),
    #[error("`{id}` has no page {page}: its last is page {pages}")]
    NoSuchPage { id: String, page: usize, pages: usize },

    #[error("{0} has no rule that a transcript could be held to")]
    NoRules(String),
    #[error("a run serves only its current gate, which is not `{0}`")]
    WrongPhase(String),
    #[error("the row of line {line} was not recorded")]
    Row { line: usize, source: Box<skillspec_runtime::Error> },
    #[error("this is the shell of a {} session, and an agent cannot approve its own call", .0.label())]
    OwnApproval(Harness),

    #[error("{0}")]
    UnreadableClientSettings(String),
    #[error("the smallest listing for {} needs {} tokens, and the budget is {}; nothing was changed",
        client.label(), number(*needs), number(*budget))]
    OverBudget { client: Harness, needs: usize, budget: usize },

    #[error("{0} is a compiled loader with no prose")]
    LoaderWithoutProse(String),
    #[error("{file}:{line}: a NUL byte is not text")]
    NotText { file: String, line: usize },
    #[error("{0} has no text to import")]
    NothingToImport(String),
    #[error("the draft of {0} would pass the limit of {limit} MiB", limit = skillspec_contract::MAX_BYTES >> 20)]
    DraftTooLarge(String),
    #[error("{0} exists already")]
    DraftExists(String),
    #[error("the draft would take the place of the skill's own prose")]
    DraftOverProse,
    #[error("{0} exists, and was not compiled from this skill")]
    NotCompiledFromThis(String),

    #[error("there is no instruction file and no skill in {0}")]
    NothingToGuard(String),
    #[error("the home folder is not a project")]
    HomeIsNoProject,
    /// There is no project to take skillspec off.
    #[error("this is the home folder, not a project")]
    UninstallInHome,
    #[error("that would be {0} contracts, and this works on one")]
    SeveralContracts(usize),
    #[error("{contract} takes no proposals: {reason}")]
    TakesNoProposals { contract: String, reason: String },

    #[error("there is no target `{id}`")]
    UnknownDestination { id: String, nearest: Option<String> },
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    #[error("the lock has no skill `{name}`")]
    NotPinned { name: String, nearest: Option<String> },
    #[error("there is no {}", .0.display())]
    NoLock(PathBuf),

    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Source(#[from] skillspec_packages::Error),
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Baseline(#[from] BaselineError),
    #[error(transparent)]
    Index(#[from] skillspec_index::Error),
    #[error(transparent)]
    Run(#[from] skillspec_runtime::Error),
    #[error(transparent)]
    Receipt(#[from] skillspec_runtime::receipt::ReceiptError),
    #[error(transparent)]
    Approval(#[from] ApprovalError),
    #[error(transparent)]
    ClientSettings(#[from] SettingsError),
    #[error(transparent)]
    Library(#[from] StateError),
    #[error(transparent)]
    Admit(#[from] AdmitError),
    #[error(transparent)]
    Register(#[from] RegisterError),
    #[error(transparent)]
    Contract(#[from] skillspec_contract::LoadError),
    #[error(transparent)]
    Answer(#[from] skillspec_contract::author::guard::UnreadableAnswer),
    #[error(transparent)]
    Ask(#[from] skillspec_harness::headless::AskError),
    #[error(transparent)]
    Update(#[from] skillspec_contract::author::update::UpdateError),
    #[error(transparent)]
    SkillFolder(#[from] loader::Error),
    #[error(transparent)]
    Eval(#[from] skillspec_eval::Error),
}
