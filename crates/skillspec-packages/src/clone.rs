//! One commit of a repository, checked out without running anything that it holds.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use skillspec_harness::Machine;
use skillspec_parser::files::Canonical;
use skillspec_parser::git::Git;
use skillspec_parser::nearest;

use crate::Error;
use crate::address::{Address, RefAndPath, redact};
use crate::error::similar_neighbour;
use crate::git::git_in;

/// Overrides the repository's `.gitattributes`, which could start the user's filter programs.
const ATTRIBUTES: &str = "* -filter -text -ident !eol !working-tree-encoding\n";

/// What a clone holds.
pub(crate) struct Checkout {
    /// The folder or file that the address names.
    pub(crate) path: PathBuf,
    /// The ref that was asked for, unless it is the default branch.
    pub(crate) reference: Option<String>,
    pub(crate) commit: String,
}

/// Clones into the new folder `root`.
pub(crate) fn shallow(
    address: &Address,
    root: &Path,
    machine: &Machine,
) -> Result<Checkout, Error> {
    fs::create_dir_all(root.join(".git/info")).map_err(Error::TempFolder)?;
    fs::write(root.join(".git/info/attributes"), ATTRIBUTES).map_err(Error::TempFolder)?;
    let remote = Remote { git: git_in(root, machine)?, address };
    let refs = remote.refs()?;
    // A repository can fetch only from one with the same kind of hash, whatever the user's default is.
    let format = if refs.find('\t') == Some(64) { "sha256" } else { "sha1" };
    remote.require(&["init", "--quiet", "--template=", &format!("--object-format={format}")])?;
    let (reference, inside) = remote.resolve(&refs)?;
    let commit = remote.check_out(&reference)?;
    cut_outward_links(root, root).map_err(Error::TempFolder)?;
    let path = remote.locate(root, &inside, reference.clone())?;
    Ok(Checkout { path, reference: Some(reference).filter(|name| name != "HEAD"), commit })
}

struct Remote<'a> {
    git: Git<'a>,
    address: &'a Address,
}

impl Remote<'_> {
    fn shown(&self) -> String {
        redact(&self.address.url)
    }

    fn require(&self, args: &[&str]) -> Result<String, Error> {
        self.git.run(args)?.map_err(|reason| {
            let reason = reason.replace(&self.address.url, &self.shown());
            Error::CloneFailed { url: self.shown(), reason }
        })
    }

    /// The remote's refs, as `git ls-remote` prints them. A forge may have a ref for each pull request,
    /// so those are listed only if one could be meant.
    fn refs(&self) -> Result<String, Error> {
        let (RefAndPath::Split { reference: asked, .. } | RefAndPath::Joined(asked)) =
            &self.address.inside;
        let kinds: &[&str] = if asked.starts_with("refs/") { &[] } else { &["--heads", "--tags"] };
        self.require(&[&["ls-remote"], kinds, &["--", &self.address.url]].concat())
    }

    /// The ref to fetch, and the path inside it.
    fn resolve(&self, refs: &str) -> Result<(String, String), Error> {
        let choices: Vec<(&str, &str)> = match &self.address.inside {
            RefAndPath::Split { reference, path } if reference.is_empty() => {
                return Ok(("HEAD".to_owned(), path.clone()));
            }
            RefAndPath::Split { reference, path } => vec![(reference, path)],
            RefAndPath::Joined(rest) => {
                let cuts = rest.match_indices('/').map(|(at, _)| (&rest[..at], &rest[at + 1..]));
                cuts.chain([(rest.as_str(), "")]).collect()
            }
        };
        let full = refs.lines().filter_map(|row| Some(row.split_once('\t')?.1));
        let short = |name| {
            ["refs/heads/", "refs/tags/"].iter().find_map(|kind| str::strip_prefix(name, kind))
        };
        let names: Vec<_> = full.clone().filter_map(short).chain(full).collect();
        let named = choices.iter().rev().find(|(reference, _)| names.contains(reference));
        let (first, _) = choices[0];
        let (reference, path) = match named {
            Some(choice) => *choice,
            None if first == "HEAD" || is_commit(first) => choices[0],
            None => return Err(self.no_such_ref(first, nearest(first, names))),
        };
        Ok((reference.to_owned(), path.to_owned()))
    }

    fn no_such_ref(&self, reference: &str, similar: Option<&str>) -> Error {
        let (reference, nearest) = (reference.to_owned(), similar.map(str::to_owned));
        Error::NoRemoteRef { repository: self.shown(), reference, nearest }
    }

    fn check_out(&self, reference: &str) -> Result<String, Error> {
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

    fn locate(&self, root: &Path, inside: &str, reference: String) -> Result<PathBuf, Error> {
        let inside = Path::new(inside.trim_matches('/'));
        let path: PathBuf = root.components().chain(inside.components()).collect();
        let descends = inside.components().all(|part| matches!(part, Component::Normal(_)));
        if descends && path.exists() {
            return Ok(path);
        }
        let nearest = similar_neighbour(&path).filter(|_| descends);
        Err(Error::NoPath { url: self.shown(), path: inside.to_owned(), reference, nearest })
    }
}

pub(crate) fn is_commit(reference: &str) -> bool {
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
        } else if kind.is_symlink() && path.canonical().is_ok_and(|real| !is_inside(real)) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir(&path))?;
            #[cfg(unix)]
            std::os::unix::fs::symlink("/(outside the repository)", &path)?;
        }
    }
    Ok(())
}
