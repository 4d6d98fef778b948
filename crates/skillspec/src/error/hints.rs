//! What to do about each error of the engine and of the libraries below it.

use skillspec_discovery::StateError;
use skillspec_discovery::admit::{AdmitError, RegisterError};
use skillspec_engine::Error;
use skillspec_harness::changes::ChangeError;
use skillspec_harness::loader::{self, PROSE_FILE};
use skillspec_harness::settings::SettingsError;
use skillspec_parser::files::ReadError;
use skillspec_parser::git::GitError;
use skillspec_parser::nearest;
use skillspec_parser::text::{join, shell_quote};
use skillspec_runtime::enforce::ApprovalError;

use super::{CliError, WRITE_HINT, did_you_mean};

const PATH_HINT: &str = "check the path and its permissions";

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        match error {
            Error::Read(error)
            | Error::Source(skillspec_packages::Error::Read(error))
            | Error::ClientSettings(SettingsError::Read(error))
            | Error::Register(RegisterError::Read(error)) => error.into(),
            Error::SkillFolder(error)
            | Error::Admit(AdmitError::Copy(error))
            | Error::Source(skillspec_packages::Error::Folder(error)) => error.into(),
            Error::Index(error) => error.into(),
            Error::Eval(error) => error.into(),
            Error::Run(error) => error.into(),
            Error::Receipt(error) => error.into(),
            Error::Row { source, .. } => (*source).into(),
            error => {
                let hint = engine_hint(&error);
                if is_refusal(&error) { Self::failed(error, hint) } else { Self::new(error, hint) }
            }
        }
    }
}

/// Whether the command ran and said no, which is exit code 1.
fn is_refusal(error: &Error) -> bool {
    match error {
        Error::Approval(error) => !matches!(error, ApprovalError::Write { .. }),
        Error::ManualOnly(_)
        | Error::WrongPhase(_)
        | Error::OwnApproval(_)
        | Error::OverBudget { .. }
        | Error::Exists(_)
        | Error::DraftExists(_)
        | Error::NotCompiledFromThis(_) => true,
        _ => false,
    }
}

fn engine_hint(error: &Error) -> String {
    let fixed = match error {
        Error::Source(error) => return source_hint(error),
        Error::UnknownTable { table, known, .. } => {
            let tables = format!("settings go under one of: {}", known.join(", "));
            return did_you_mean(nearest(table, known.iter().copied()), &tables);
        }
        Error::UnknownSkill { nearest, .. } => {
            return did_you_mean(
                nearest.as_deref(),
                "`skillspec route --query TEXT` finds the skill for a request",
            );
        }
        Error::AmbiguousSkill { ids, .. } => {
            return format!("load one of: {}", join(ids.iter().map(|id| shell_quote(id)), ", "));
        }
        Error::OverBudget { needs, .. } => {
            return format!(
                "pass `--budget {needs}` or more, pin fewer skills, or see the plan's notes"
            );
        }
        Error::UnknownDestination { nearest, .. } => {
            return did_you_mean(nearest.as_deref(), "`skillspec install targets` lists them");
        }
        Error::NotPinned { nearest, .. } => {
            return did_you_mean(
                nearest.as_deref(),
                "`skillspec list` shows the pinned skills; the user's own need `--scope user`",
            );
        }
        Error::NoLock(_) => {
            "`skillspec add SOURCE` makes one, and `skillspec sync` adopts another installer's"
        }
        Error::Admit(AdmitError::UnknownSkill { nearest, .. }) => {
            return did_you_mean(
                nearest.as_deref(),
                "`skillspec admit SOURCE --all` shows the names",
            );
        }
        Error::Write { .. }
        | Error::Approval(ApprovalError::Write { .. })
        | Error::ClientSettings(SettingsError::Write { .. })
        | Error::Register(RegisterError::Write { .. }) => WRITE_HINT,
        Error::NoUserFolder | Error::Library(StateError::NoHome) => {
            "set HOME, or set SKILLSPEC_HOME to a folder for skillspec's state"
        }
        Error::NoUserScope => "set HOME, or use `--harness H --scope project`",
        Error::InvalidSetting { .. } => "correct that line, or remove it to get the default",
        Error::UninstallInHome => {
            "for your own settings, run `skillspec hook remove --scope user` and `skillspec library restore`"
        }
        Error::NotLocal(_) => "clone it yourself first; --diff shows the repairs of any target",
        Error::NotASkill(_) => "name a folder or a SKILL.md; unpack an archive first",
        Error::Baseline(_) => "record one with `skillspec doctor --write-baseline FILE`",
        Error::NotAFolder(_) => "name a folder that holds skills, at any depth",
        Error::NoSuchPage { .. } => "leave out --page; the end of each page names the next",
        Error::ManualOnly(_) => "only the user can start it, from the client's own prompt",
        Error::WrongPhase(_) => {
            "leave out --phase; `skillspec act SPEC --input TEXT --phase ID` describes any phase"
        }
        Error::OwnApproval(_) => "the user runs this command in a terminal of their own",
        Error::Approval(_) => {
            "a code lasts an hour; have the agent repeat the call to get a new one"
        }
        Error::ClientSettings(_) => "correct the file, which was left as it is, and try again",
        Error::UnreadableClientSettings(_) => {
            "correct that file; without it, the plan would pass over your own choices"
        }
        Error::Exists(_) => {
            "pass `--force` to replace it and keep a backup, or `--name` to install beside it"
        }
        Error::NoRules(_) => {
            "`skillspec guard PATH --dry-run` says why none of its sentences binds"
        }
        Error::LoaderWithoutProse(_) => "edit the skill.spec.yml beside it",
        Error::NotText { .. } => "remove it, or save the file as plain text",
        Error::NothingToImport(_) => {
            "write the skill in Markdown first, or start one with `skillspec init NAME`"
        }
        Error::DraftTooLarge(_) => "split the skill into smaller ones",
        Error::DraftExists(_) => {
            "pass `--update` to add to it, `--force` to replace it, or `--out` to draft somewhere else"
        }
        Error::Update(_) => "correct that line, or pass `--force` to draft again and keep a backup",
        Error::Contract(_) => {
            "`skillspec validate` shows every error; `--force` drafts it again and keeps a backup"
        }
        Error::NothingToGuard(_) | Error::SeveralContracts(_) => {
            "name one skill, or one file of instructions"
        }
        Error::HomeIsNoProject => {
            "run this in a project, or run `skillspec guard --installed` for the installed skills"
        }
        Error::TakesNoProposals { .. } => {
            "`--update` follows changed prose, `--force` drafts again, and `--out` drafts somewhere else"
        }
        Error::Answer(_) => {
            "have the model answer in the format that `skillspec guard --brief` asks for"
        }
        Error::Ask(_) => {
            "check that the client starts and is signed in, or use `--brief` and `--proposals` with any model"
        }
        Error::DraftOverProse => "give `--out` a .yml file or a folder",
        Error::NotCompiledFromThis(_) => {
            "choose another `--out`, or pass `--force` to overwrite it"
        }
        Error::Library(error) => library_hint(error),
        Error::Admit(AdmitError::Empty(_)) => "a skill is a folder with a SKILL.md; check the path",
        Error::Register(RegisterError::Format { .. }) => "upgrade skillspec",
        Error::Register(_) => {
            "correct that line, or move the file away to forget where skills came from"
        }
        _ => PATH_HINT,
    };
    fixed.to_owned()
}

fn source_hint(error: &skillspec_packages::Error) -> String {
    use skillspec_packages::Error;
    let (nearest, otherwise) = match error {
        Error::NotFound { nearest, .. } => {
            (nearest, "name a folder, a SKILL.md, a git URL or owner/repo")
        }
        Error::NoRemoteRef { nearest, .. } => {
            (nearest, "name a branch, a tag or a full commit hash")
        }
        Error::NoPath { nearest, .. } => {
            (nearest, "leave the path out to read the whole repository")
        }
        Error::CloneFailed { .. } => (
            &None,
            "check the URL; a private repository needs an ssh key or a credential helper, \
             as git may not prompt here. For a local path, start with ./",
        ),
        Error::NoLocalRef(_) => {
            (&None, "name a branch, tag or commit; in CI, fetch it first (`fetch-depth: 0`)")
        }
        Error::NotComparable { .. } => {
            (&None, "--changed-since needs a target inside a git repository")
        }
        Error::InvalidLock { .. } => (&None, "correct that line, or take the file back from git"),
        Error::ConflictInLock { .. } => {
            (&None, "keep both sides' skills, delete the markers, and run `skillspec sync`")
        }
        Error::NewerLock { .. } => (&None, "upgrade skillspec"),
        Error::NoHome => {
            (&None, "set HOME, or set SKILLSPEC_HOME to a folder for skillspec's state")
        }
        Error::HomeIsNoProject => (&None, "run this in a project, or pass `--scope user`"),
        Error::OutsideProject(_) => {
            (&None, "make it a real folder; for the user's own skills, pass `--scope user`")
        }
        Error::BadTimeLimit(_) => (&None, "give a number of seconds"),
        Error::Git(GitError::TimedOut(_)) => {
            (&None, "check the connection, or set SKILLSPEC_GIT_TIMEOUT to more seconds")
        }
        Error::Git(_) => {
            (&None, "install git and put it on PATH; a local folder can be read without it")
        }
        _ => (&None, WRITE_HINT),
    };
    did_you_mean(nearest.as_deref(), otherwise)
}

fn library_hint(error: &StateError) -> &'static str {
    match error {
        StateError::Change(ChangeError::Manifest { .. }) => {
            "update skillspec if the file is newer. Else move it away: the manifest and the \
             `.NAME.skillspec` beside each changed file stand in for each other"
        }
        StateError::Change(ChangeError::Exists(_)) => "move that file away, and run it again",
        StateError::Change(ChangeError::Read(_)) => "check the file's permissions",
        StateError::Change(_) => "correct that file, and run the command again",
        StateError::Raced(_) => "nothing was changed; run the command again",
        _ => "check that the folder is writable and the disk has room, and run it again",
    }
}

impl From<ReadError> for CliError {
    fn from(error: ReadError) -> Self {
        let hint = match &error {
            ReadError::TooLarge { .. } => "split the file, or check that it is the one you meant",
            ReadError::NotAFile { .. } => "name a file, not a folder, pipe or device",
            _ if error.is_not_found() => "check the path; it is relative to the working directory",
            ReadError::Io { .. } => "check the file's permissions",
        };
        Self::new(error, hint)
    }
}

impl From<skillspec_index::Error> for CliError {
    fn from(error: skillspec_index::Error) -> Self {
        use skillspec_index::Error;
        let hint = match &error {
            Error::NoIndex { .. } | Error::NotAnIndex { .. } => {
                "build it with `skillspec index --roots DIR --out PATH`, or leave out --index"
            }
            Error::Newer { .. } => "update skillspec, or move that file away to start afresh",
            Error::Write { .. } => WRITE_HINT,
            _ => "run `skillspec index --force`; if that does not help, move usage.sqlite away",
        };
        Self::new(error, hint)
    }
}

impl From<loader::Error> for CliError {
    fn from(error: loader::Error) -> Self {
        use loader::Error;
        let hint = match error {
            Error::Read(error) => return error.into(),
            Error::Write { path, cause } => return Self::write(&path, cause),
            Error::TooLarge(_) => "give the skill a folder of its own".to_owned(),
            Error::TwoOriginals(_) => format!(
                "keep the text that the contract should read as {PROSE_FILE}, and move SKILL.md away"
            ),
            Error::ReadsLoader(_) => {
                format!("put the skill's prose in {PROSE_FILE}, and name that file instead")
            }
            Error::OutOfReach(_) => "move the file into the skill's folder".to_owned(),
            Error::Signed(_) => {
                format!("work on a copy without its {}", skillspec_parser::signed::SIGNATURE_FILE)
            }
            Error::BadName(_) => {
                "choose one with `--name`: lower-case letters, digits and hyphens".to_owned()
            }
            _ => "name another folder".to_owned(),
        };
        Self::new(error, hint)
    }
}
