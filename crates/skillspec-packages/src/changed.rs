//! The files that differ from a git ref, committed or not.

use std::path::{Path, PathBuf};

use skillspec_harness::Machine;

use crate::Error;
use crate::git::git_in;

/// The files below `folder` that were added, edited or deleted since its branch left `reference`.
pub fn changed_since(
    reference: &str,
    folder: &Path,
    machine: &Machine,
) -> Result<Vec<PathBuf>, Error> {
    let git = git_in(folder, machine)?;
    let require = |args: &[&str]| {
        git.run(args)?.map_err(|reason| {
            let (folder, reference) = (folder.to_owned(), reference.to_owned());
            Error::NotComparable { folder, reference, reason }
        })
    };
    let untracked = require(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let commit = format!("{reference}^{{commit}}");
    let commit = git.run(&["rev-parse", "--verify", "--end-of-options", &commit])?;
    let commit = commit.map_err(|_| Error::NoLocalRef(reference.to_owned()))?;
    // A shallow checkout may lack the common ancestor.
    let base = git.run(&["merge-base", commit.trim(), "HEAD"])?.unwrap_or(commit);
    let edited =
        require(&["diff", "-z", "--name-only", "--no-renames", "--relative", base.trim(), "--"])?;
    let names = edited.split_terminator('\0').chain(untracked.split_terminator('\0'));
    Ok(names.map(|name| folder.join(name)).collect())
}
