//! `--changed-since`: the files that differ from a git ref, committed or not.

use std::path::{Path, PathBuf};

use crate::env::Env;
use crate::error::CliError;
use crate::target::git::Git;

/// The files below `folder` that were added, edited or deleted since its branch left `reference`.
pub(super) fn since(reference: &str, folder: &Path, env: &Env) -> Result<Vec<PathBuf>, CliError> {
    let git = Git::new(folder, env)?;
    let require = |args: &[&str]| {
        git.run(args)?.map_err(|reason| {
            let error = format!("cannot compare {} with `{reference}`: {reason}", env.show(folder));
            CliError::new(error, "--changed-since needs a target inside a git repository")
        })
    };
    let untracked = require(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let commit = format!("{reference}^{{commit}}");
    let commit =
        git.run(&["rev-parse", "--verify", "--end-of-options", &commit])?.map_err(|_| {
            let hint = "name a branch, tag or commit; in CI, fetch it first (`fetch-depth: 0`)";
            CliError::new(format!("the repository has no ref `{reference}`"), hint)
        })?;
    // A shallow checkout may lack the common ancestor.
    let base = git.run(&["merge-base", commit.trim(), "HEAD"])?.unwrap_or(commit);
    let edited =
        require(&["diff", "-z", "--name-only", "--no-renames", "--relative", base.trim(), "--"])?;
    let names = edited.split_terminator('\0').chain(untracked.split_terminator('\0'));
    Ok(names.map(|name| folder.join(name)).collect())
}
