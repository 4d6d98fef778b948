//! The submodules that lie inside a source's skills.

use std::path::{Path, PathBuf};

use skillspec_harness::Machine;
use skillspec_parser::SKILL_FILE;

use crate::address::Address;
use crate::git::git_in;
use crate::{Error, Source, clone};

/// How deep submodules may lie in each other.
const MAX_DEPTH: usize = 4;

impl Source {
    /// Checks out the submodules that lie in a skill, and returns the folder of each that is still
    /// empty, with the reason. In the user's own folder it changes nothing.
    pub fn bring_submodules(&self, machine: &Machine) -> Result<Vec<(PathBuf, String)>, Error> {
        let mut left_out = Vec::new();
        self.bring_below(&self.root, self.address.as_ref(), 0, machine, &mut left_out)?;
        Ok(left_out)
    }

    fn bring_below(
        &self,
        repository: &Path,
        parent: Option<&Address>,
        depth: usize,
        machine: &Machine,
        left_out: &mut Vec<(PathBuf, String)>,
    ) -> Result<(), Error> {
        for (folder, commit, url) in listed(repository, machine)? {
            let mut above = folder.ancestors().skip(1).take_while(|it| it.starts_with(&self.root));
            let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            if !is_empty || !above.any(|it| it.join(SKILL_FILE).is_file()) {
                continue;
            }
            let address = parent.map(|parent| address_of(&url, &commit, parent));
            let reason = match address {
                None => "it is not checked out; `git submodule update --init` does that".to_owned(),
                Some(None) => "its URL is not one that this source may name".to_owned(),
                Some(Some(_)) if depth == MAX_DEPTH => "it lies in too many others".to_owned(),
                Some(Some(address)) => match clone::shallow(&address, &folder, machine) {
                    Ok(_) => {
                        self.bring_below(&folder, Some(&address), depth + 1, machine, left_out)?;
                        continue;
                    }
                    Err(error) => error.to_string(),
                },
            };
            left_out.push((folder, reason));
        }
        Ok(())
    }
}

/// The folder, commit and URL of each submodule of `repository`.
fn listed(repository: &Path, machine: &Machine) -> Result<Vec<(PathBuf, String, String)>, Error> {
    if !repository.join(".gitmodules").is_file() || !repository.join(".git").exists() {
        return Ok(Vec::new());
    }
    let git = git_in(repository, machine)?;
    let settings =
        git.run(&["config", "-z", "--no-includes", "--file", ".gitmodules", "--list"])?;
    let settings = settings.unwrap_or_default();
    let settings: Vec<_> = settings.split('\0').filter_map(|row| row.split_once('\n')).collect();
    let url_of = |path: &str| {
        let name = settings
            .iter()
            .find_map(|(key, it)| key.strip_suffix(".path").filter(|_| *it == path))?;
        settings.iter().find(|(key, _)| key.strip_suffix(".url") == Some(name)).map(|(_, url)| *url)
    };
    let index = git.run(&["ls-files", "-z", "--stage"])?.unwrap_or_default();
    let links = index.split('\0').filter_map(|row| row.strip_prefix("160000 ")?.split_once('\t'));
    let submodule = |(head, path): (&str, &str)| {
        let commit = head.split(' ').next().unwrap_or_default().to_owned();
        (repository.join(path), commit, url_of(path).unwrap_or_default().to_owned())
    };
    Ok(links.map(submodule).collect())
}

/// Only a repository on this disk may name another on this disk.
fn address_of(url: &str, commit: &str, parent: &Address) -> Option<Address> {
    let url = if url.starts_with('.') {
        let mut parts: Vec<_> = parent.url.split_inclusive(['/', ':']).collect();
        let mut rest = url.trim_start_matches("./");
        while let Some(below) = rest.strip_prefix("../") {
            parts.pop();
            rest = below;
        }
        let base = parts.concat();
        format!("{base}{}{rest}", if base.ends_with(['/', ':']) { "" } else { "/" })
    } else if url.starts_with('/') {
        format!("file://{url}")
    } else {
        url.to_owned()
    };
    let is_local = |url: &str| url.starts_with("file:");
    Address::of(&url, commit)
        .filter(|it| url.contains(':') && (!is_local(&it.url) || is_local(&parent.url)))
}

#[test]
fn a_url_is_taken_from_the_parents_and_stays_off_this_disk() {
    let url = |url, parent| address_of(url, "", &Address::of(parent, "").unwrap()).map(|it| it.url);
    assert_eq!(
        url("../lib.git", "https://example.com/a/b").unwrap(),
        "https://example.com/a/lib.git"
    );
    assert_eq!(url("../../c/lib", "git@example.com:a/b").unwrap(), "git@example.com:c/lib");
    assert_eq!(url("/srv/lib", "file:///srv/up").unwrap(), "file:///srv/lib");
    for refused in ["/srv/lib", "file:///srv/lib", "ext::sh -c id", "a/b", ""] {
        assert_eq!(url(refused, "https://example.com/a/b"), None, "{refused}");
    }
}
