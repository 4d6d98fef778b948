//! SHA-256 hashes in the form that a run's files store them: `sha256:` and lower-case hex.

use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};
use skillspec_parser::files;

pub(crate) fn digest(bytes: &[u8]) -> String {
    finish_digest(Sha256::new_with_prefix(bytes))
}

pub(crate) fn digest_file(path: &Path) -> io::Result<String> {
    Ok(format!("sha256:{}", files::hash_file(path)?))
}

pub(crate) fn finish_digest(hasher: Sha256) -> String {
    format!("sha256:{}", files::hex(&hasher.finalize()))
}
