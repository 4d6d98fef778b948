//! One commit of a repository, checked out without running anything that it holds.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use skillspec_parser::nearest;

use super::address::{Address, Place, redact};
use super::git::Git;
use super::scratch::Scratch;
use super::{Target, similar_neighbour};
use crate::env::Env;
use crate::error::CliError;
use crate::output;

/// Overrides the repository's `.gitattributes`, which could start the user's filter programs.
const ATTRIBUTES: &str = "* -filter -text -ident !eol !working-tree-encoding\n";

pub(super) fn shallow(address: &Address, env: &Env) -> Result<Target, CliError> {
    let unwritable = |error| CliError::write(&std::env::temp_dir(), error);
    let scratch = Scratch::new().map_err(unwritable)?;
    let root = scratch.path().canonicalize().map_err(unwritable)?.join(address.name());
    fs::create_dir_all(root.join(".git/info")).map_err(unwritable)?;
    fs::write(root.join(".git/info/attributes"), ATTRIBUTES).map_err(unwritable)?;

    let _spinner = output::progress(&format!("cloning {}", address.written), None);
    let remote = Remote { git: Git::new(&root, env)?, address };
    remote.require(&["init", "--quiet", "--template="])?;
    let (reference, inside) = remote.resolve()?;
    let commit = remote.check_out(&reference)?;
    cut_outward_links(&root, &root).map_err(unwritable)?;
    let path = remote.locate(&root, &inside, &reference)?;
    let source = address.written.clone();
    Ok(Target {
        path,
        root,
        source,
        repository: Some(address.repository()),
        commit: Some(commit),
        scratch: Some(scratch),
    })
}

struct Remote<'a> {
    git: Git<'a>,
    address: &'a Address,
}

impl Remote<'_> {
    fn shown(&self) -> String {
        redact(&self.address.url)
    }

    fn require(&self, args: &[&str]) -> Result<String, CliError> {
        self.git.run(args)?.map_err(|reason| {
            let reason = reason.replace(&self.address.url, &self.shown());
            CliError::new(
                format!("cannot clone the repository {}: {reason}", self.shown()),
                "check the URL; a private repository needs an ssh key or a credential helper, \
                 as git may not prompt here. For a local path, start with ./",
            )
        })
    }

    /// The ref to fetch, and the path inside it.
    fn resolve(&self) -> Result<(String, String), CliError> {
        let choices: Vec<(&str, &str)> = match &self.address.place {
            Place::Split { reference, path } if reference.is_empty() => {
                return Ok(("HEAD".to_owned(), path.clone()));
            }
            Place::Split { reference, path } => vec![(reference, path)],
            Place::Joined(rest) => {
                let cuts = rest.match_indices('/').map(|(at, _)| (&rest[..at], &rest[at + 1..]));
                cuts.chain([(rest.as_str(), "")]).collect()
            }
        };
        let listing = self.require(&["ls-remote", "--heads", "--tags", "--", &self.address.url])?;
        let names: Vec<_> = listing.lines().filter_map(|row| row.splitn(3, '/').nth(2)).collect();
        let named = choices.iter().rev().find(|(reference, _)| names.contains(reference));
        let (first, _) = choices[0];
        let (reference, path) = match named {
            Some(choice) => *choice,
            None if first == "HEAD" || is_commit(first) => choices[0],
            None => return Err(self.no_such_ref(first, nearest(first, names))),
        };
        Ok((reference.to_owned(), path.to_owned()))
    }

    fn no_such_ref(&self, reference: &str, similar: Option<&str>) -> CliError {
        let hint = match similar {
            Some(name) => format!("did you mean `{name}`?"),
            None => "name a branch, a tag or a full commit hash".to_owned(),
        };
        CliError::new(format!("{} has no ref `{reference}`", self.shown()), hint)
    }

    fn check_out(&self, reference: &str) -> Result<String, CliError> {
        let options = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"];
        let fetch = [&options[..], &["--", &self.address.url, reference]].concat();
        if is_commit(reference) {
            self.git.run(&fetch)?.map_err(|_| self.no_such_ref(reference, None))?;
        } else {
            self.require(&fetch)?;
        }
        self.require(&[
            "checkout",
            "--quiet",
            "--detach",
            "--no-recurse-submodules",
            "FETCH_HEAD",
        ])?;
        Ok(self.require(&["rev-parse", "HEAD"])?.trim().to_owned())
    }

    fn locate(&self, root: &Path, inside: &str, reference: &str) -> Result<PathBuf, CliError> {
        let inside = Path::new(inside.trim_matches('/'));
        let path: PathBuf = root.components().chain(inside.components()).collect();
        let descends = inside.components().all(|part| matches!(part, Component::Normal(_)));
        if descends && path.exists() {
            return Ok(path);
        }
        let hint = match similar_neighbour(&path).filter(|_| descends) {
            Some(name) => format!("did you mean `{name}`?"),
            None => "leave the path out to read the whole repository".to_owned(),
        };
        let (url, inside) = (self.shown(), inside.display());
        Err(CliError::new(format!("{url} has no path `{inside}` at `{reference}`"), hint))
    }
}

fn is_commit(reference: &str) -> bool {
    matches!(reference.len(), 40 | 64) && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Makes each link that leads out of the checkout dangle, so that nothing can follow it and an
/// audit still reports it.
fn cut_outward_links(folder: &Path, root: &Path) -> io::Result<()> {
    let metadata = root.join(".git");
    let is_inside = |real: PathBuf| real.starts_with(root) && !real.starts_with(&metadata);
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type()?);
        if kind.is_dir() && path != metadata {
            cut_outward_links(&path, root)?;
        } else if kind.is_symlink() && path.canonicalize().is_ok_and(|real| !is_inside(real)) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir(&path))?;
            #[cfg(unix)]
            std::os::unix::fs::symlink("(outside the repository)", &path)?;
        }
    }
    Ok(())
}
