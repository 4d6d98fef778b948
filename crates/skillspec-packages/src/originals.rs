//! The text files of skills that came from a folder, kept in the user folder by their SHA-256.
//!
//! A three-way merge needs the version that was edited. A repository has it at the pinned commit, but
//! a folder keeps no history.

use std::path::{Path, PathBuf};

use skillspec_harness::loader::Folder;
use skillspec_parser::files;

use crate::merge::{MAX_TEXT_BYTES, text_of};

fn path(user_dir: &Path, sha256: &str) -> PathBuf {
    user_dir.join("originals").join(sha256)
}

/// Keeps the text files of `folder`. If that fails, a later merge only has more conflicts.
pub fn keep(user_dir: &Path, folder: &Folder) {
    for bytes in folder.files().filter_map(|(_, content)| text_of(content)) {
        let file = path(user_dir, &files::sha256(&bytes));
        if !file.exists() {
            let _ = files::write_derived(&file, &bytes);
        }
    }
}

/// The kept file with this hash.
pub fn find(user_dir: &Path, sha256: &str) -> Option<Vec<u8>> {
    verified(&path(user_dir, sha256), sha256)
}

/// The bytes of `file`, if they have this hash.
pub fn verified(file: &Path, sha256: &str) -> Option<Vec<u8>> {
    files::read(file, MAX_TEXT_BYTES).ok().filter(|bytes| files::sha256(bytes) == sha256)
}
