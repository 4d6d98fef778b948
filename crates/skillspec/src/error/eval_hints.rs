//! What to do about each error of `eval`.

use skillspec_eval::Error;

use super::{CliError, WRITE_HINT, did_you_mean};

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::Read(error) => return error.into(),
            Error::Index(error) => return error.into(),
            Error::UnknownCase { ref nearest, .. } => {
                let hint = did_you_mean(nearest.as_deref(), "name a case as ID, SKILL or SKILL/ID");
                return Self::new(error, hint);
            }
            Error::NotATarget(_) => {
                "name a skill's folder, a folder of skills, or a skill's evals.json"
            }
            Error::NoCases(_) => {
                r#"write evals/evals.json in the skill: {"evals": [{"prompt": "…"}]}; or try `skillspec eval --suite`"#
            }
            Error::Baseline { .. } | Error::NoBaseline(_) => {
                "record one with `--write-baseline FILE`"
            }
            Error::NoCost(_) => "cap it with `--max-tokens` instead",
            Error::Busy(_) => "wait for it to end, or pass `--fresh` or another `--out`",
            Error::Client(_) => {
                "install the client and sign in, or leave out `--with` for the trigger test alone"
            }
            Error::NoProgram => "put `skillspec` on PATH",
            _ => WRITE_HINT,
        };
        Self::new(error, hint)
    }
}
