//! Finds the contracts below a folder.

use std::path::{Path, PathBuf};

use skillspec_parser::files::ReadError;
use skillspec_parser::walker::{Visit, Walker};

use crate::contract_file::FILE_NAME;

/// Every `skill.spec.yml` at or below the folder `root`, in name order, and an error for each
/// folder that cannot be listed. It looks wherever a [`Walker`] does, and inside skills too.
pub fn find_contracts(root: &Path) -> Vec<Result<PathBuf, ReadError>> {
    if root.is_file() && root.ends_with(FILE_NAME) {
        return vec![Ok(root.to_owned())];
    }
    let (mut walker, mut found) = (Walker::default(), Vec::new());
    walker.start(root);
    while let Some(mut candidate) = walker.next_candidate() {
        match walker.enter(&mut candidate) {
            Visit::Folder(listing) => {
                if listing.has_file(FILE_NAME) {
                    // The name may be a link to nothing.
                    let file = candidate.path.join(FILE_NAME);
                    found.push((file.metadata().err(), file));
                }
                walker.descend(&candidate, &listing);
            }
            Visit::Unreadable(error) if candidate.path.is_dir() => {
                found.push((Some(error), candidate.path));
            }
            _ => {}
        }
    }
    found.sort_by(|(_, a), (_, b)| a.cmp(b));
    let outcome = |(error, path)| match error {
        Some(cause) => Err(ReadError::Io { path, cause }),
        None => Ok(path),
    };
    found.into_iter().map(outcome).collect()
}
