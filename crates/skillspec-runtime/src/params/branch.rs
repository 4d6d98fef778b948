//! Asks git for a repository's default branch.

use std::path::Path;

use crate::tree::git;

/// The usual names, most likely first.
const USUAL: [&str; 4] = ["main", "master", "trunk", "develop"];

/// The branch that `origin` names as its own, or else the first usual name that exists, or else the
/// only branch.
pub(super) fn default_branch(root: &Path) -> Option<String> {
    let format = "--format=%(refname) %(symref)";
    let listed =
        git::run(root, &["for-each-ref", format, "refs/remotes/origin", "refs/heads"]).ok()?;
    let named = listed
        .lines()
        .find_map(|line| line.strip_prefix("refs/remotes/origin/HEAD refs/remotes/origin/"));
    let under = |prefix: &str| -> Vec<&str> {
        listed.lines().filter_map(|line| line.trim().strip_prefix(prefix)).collect()
    };
    let (remote, local) = (under("refs/remotes/origin/"), under("refs/heads/"));
    let usual = |branches: &[&str]| USUAL.into_iter().find(|name| branches.contains(name));
    let only = (local.len() == 1).then(|| local[0]);
    named.or(usual(&remote)).or(usual(&local)).or(only).map(str::to_owned)
}
