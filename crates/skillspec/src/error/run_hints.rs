//! What to do about each of the runtime's errors.

use skillspec_parser::nearest;
use skillspec_parser::text::list_with_ellipsis;
use skillspec_runtime::receipt::ReceiptError;
use skillspec_runtime::{Ending, Error, Refusal, Test};

use crate::error::CliError;
use crate::escape;

const START: &str = "`skillspec run-loop SPEC --input TEXT --guide agent`";
const GATE: &str = "`skillspec run-loop --resume` prints the gate";
const MOST_NAMED: usize = 12;

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::Refused(refusal) => return refusal.into(),
            Error::Write { path, cause } => {
                return Self::write(&path, cause).context("nothing was recorded");
            }
            Error::Read { .. } => "check the file's permissions".to_owned(),
            Error::NotARun(_) => "`skillspec trace list` names this project's runs; `skillspec progress abort --reason TEXT` clears an open one that was deleted".to_owned(),
            Error::Newer { .. } => "update skillspec".to_owned(),
            Error::NoOpenRun { ref others } if others.is_empty() => {
                format!("start one with {START}; `skillspec trace list` shows earlier ones")
            }
            Error::NoOpenRun { ref others } => {
                format!("take one over with `skillspec run-loop --resume RUN`: {}", list_with_ellipsis(others, MOST_NAMED))
            }
            Error::NoContract(_) => {
                "name it: `skillspec run-loop SPEC --resume RUN` or `skillspec trace align RUN --spec SPEC`".to_owned()
            }
            Error::Contract(_) => "`skillspec validate SPEC` shows what is wrong".to_owned(),
            Error::Damaged { .. } => {
                "restore the file, or end the run with `skillspec progress abort --reason TEXT`".to_owned()
            }
        };
        Self::new(error, hint)
    }
}

impl From<ReceiptError> for CliError {
    fn from(error: ReceiptError) -> Self {
        let hint = match error {
            ReceiptError::Read(error) => return error.into(),
            ReceiptError::Run(error) => return error.into(),
            ReceiptError::Unfinished(_) => {
                return Self::failed(
                    error,
                    "only a run that `skillspec progress finish` has sealed gets a receipt",
                );
            }
            ReceiptError::NoFiles => {
                "start the run inside a git repository; `skillspec trace align` says if its files could not be recorded"
            }
            ReceiptError::Newer { .. } => "update skillspec",
            ReceiptError::NoRepository(_) => "run this in a checkout of the project",
            ReceiptError::NoCommit(_) => "name a branch, tag or commit; in CI, fetch it first",
            ReceiptError::Git(_) => "check that `git status` works here",
            _ => "make it again with `skillspec trace export --out FILE`",
        };
        Self::new(error, hint)
    }
}

impl From<Refusal> for CliError {
    fn from(refusal: Refusal) -> Self {
        let hint = hint(&refusal);
        Self::failed(refusal, hint)
    }
}

fn hint(refusal: &Refusal) -> String {
    let fixed = match refusal {
        Refusal::Ended(Ending::Sealed) => {
            return format!(
                "`skillspec trace align` repeats its verdict; for more work, use {START}"
            );
        }
        Refusal::Ended(Ending::Aborted)
        | Refusal::DifferentInput
        | Refusal::DifferentContract { .. } => {
            return format!("start a new run with {START}");
        }
        Refusal::Unknown { id, known, .. } => {
            return match nearest(id, known.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None if known.is_empty() => format!("there is none at this point; {GATE}"),
                None => format!("use one of: {}", list_with_ellipsis(known, MOST_NAMED)),
            };
        }
        Refusal::OutOfOrder { current, .. } => return format!("finish `{current}` first; {GATE}"),
        Refusal::Unfinished(_) => {
            return format!("{GATE}; to give up, `skillspec progress abort --reason TEXT`");
        }
        Refusal::NotClaimable { id, test: Test::Check(declared) | Test::Command(declared) }
        | Refusal::WrongCommand { id, declared } => {
            let command = skillspec_runtime::spelled(declared);
            return format!("run `skillspec progress check {} -- {command}`", escape::shell(id));
        }
        Refusal::NotClaimable { .. } => {
            "do that, then run `skillspec progress done` without a proof for it"
        }
        Refusal::Broken(_) => {
            "it can never pass; end it with `skillspec progress abort --reason TEXT`, and start again"
        }
        Refusal::StillOpen { .. } => {
            "the gate says how to meet each; if one cannot be met, `skillspec progress block --reason TEXT`"
        }
        Refusal::NoCheck(_) => "do the work yourself, then use the command that the gate ends with",
        Refusal::NotAPair(_) => {
            "write it as --proof tests_pass='all 41 passed' or --proof report=out/report.md"
        }
        Refusal::EmptyProof(_) => "say what you did or saw, or name a file that shows it",
        Refusal::MissingFile(_) => {
            "name a file that exists; if the text is a note, start it with `note:`"
        }
        Refusal::StaleEvidence(_) => "give that proof again; the gate shows how",
        Refusal::ChoiceCount { .. } => "give the ids of the choices, as the gate lists them",
        Refusal::Reserved("guard") => {
            "the open run is a guard's, which the hook advances from your ordinary calls; `skillspec trace align` grades it"
        }
        Refusal::Incomplete { .. } | Refusal::Reserved(_) => {
            "`skillspec progress record --help` shows the forms"
        }
        Refusal::TooLong(_) => "put the text in a file, and name the file",
        Refusal::PlanChanged(_) => {
            "undo the edit, or take it on with `skillspec run-loop --resume --replan`, which keeps the proof that still applies"
        }
    };
    fixed.to_owned()
}
