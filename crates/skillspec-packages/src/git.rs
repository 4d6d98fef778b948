//! Git, under the time limit that the user has set.

use std::path::Path;
use std::time::Duration;

use skillspec_harness::Machine;
use skillspec_parser::git::{DEFAULT_LIMIT, Git};

use crate::Error;

pub(crate) fn git_in<'a>(folder: &'a Path, machine: &Machine) -> Result<Git<'a>, Error> {
    let Some(text) = machine.var("SKILLSPEC_GIT_TIMEOUT") else {
        return Ok(Git::new(folder, DEFAULT_LIMIT));
    };
    let seconds: u32 = text.parse().map_err(|_| Error::BadTimeLimit(text.to_owned()))?;
    Ok(Git::new(folder, Duration::from_secs(seconds.into())))
}
