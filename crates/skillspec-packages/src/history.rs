//! Which version of a skill an installed copy started from, where nobody recorded that.

use std::path::Path;

use skillspec_harness::Machine;
use skillspec_parser::files;

use crate::git::git_in;
use crate::{Error, Source};

/// How far back the repository is fetched, and how many versions of the skill are compared.
const COMMITS: &str = "--depth=1000";
const VERSIONS: &str = "--max-count=100";

impl Source {
    /// The commit at which the skill at `path` differs from the folder `installed` in the fewest lines.
    /// `None` if that is the commit of this clone, or if this is no clone.
    pub fn closest_commit(
        &self,
        path: &str,
        installed: &Path,
        machine: &Machine,
    ) -> Result<Option<String>, Error> {
        let (Some(address), Some(head)) = (&self.address, &self.commit) else { return Ok(None) };
        let git = git_in(&self.root, machine)?;
        let output = |args: &[&str]| Ok::<_, Error>(git.run(args)?.unwrap_or_default());
        let repository = format!("--git-dir={}", files::slashed(&self.root.join(".git")));
        let in_copy = ["-C", &files::slashed(installed), &repository, "--work-tree=."];
        output(&["read-tree", "--empty"])?;
        output(
            &[&in_copy[..], &["add", "--force", "--", ".", ":!node_modules", ":!.venv"]].concat(),
        )?;
        let copy = output(&["write-tree"])?;
        output(&["read-tree", "HEAD"])?;
        let distance = |commit: &str| {
            let version = format!("{commit}:{}", if path == "." { "" } else { path });
            let rows = git.run(&["diff-tree", "-r", "--numstat", &version, copy.trim()])?;
            // A binary file has `-` for its counts.
            let lines =
                |row: &str| row.split('\t').take(2).map(|n| n.parse().unwrap_or(1)).sum::<usize>();
            Ok::<_, Error>(rows.map_or(usize::MAX, |rows| rows.lines().map(lines).sum()))
        };
        let (mut least, mut closest) = (distance(head)?, None);
        if least == 0 {
            return Ok(None);
        }
        if output(&["rev-list", "--count", head])?.trim() == "1" {
            output(&[
                "fetch",
                "--quiet",
                COMMITS,
                "--no-tags",
                "--no-recurse-submodules",
                "--",
                &address.url,
                head,
            ])?;
        }
        for commit in
            output(&["--literal-pathspecs", "rev-list", VERSIONS, head, "--", path])?.lines()
        {
            let lines = distance(commit)?;
            if lines < least {
                (least, closest) = (lines, Some(commit.to_owned()));
            }
            if least == 0 {
                break;
            }
        }
        Ok(closest)
    }
}
