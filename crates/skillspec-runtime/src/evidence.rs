//! Evidence on disk: files that are named as proof, and the files that a glob matches.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use sha2::{Digest, Sha256};
use skillspec_parser::files;
use walkdir::WalkDir;

use crate::Evidence;

/// How recorded evidence compares with what is on disk now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// Unchanged, or not a file.
    Intact,
    Changed,
    Missing,
    /// A file that cannot be compared here: the run was copied without it, or v0 never hashed it.
    Unchecked,
}

/// The hash of a regular file of any size.
pub(crate) fn hash_file(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(finish(hasher)),
            read => hasher.update(&buffer[..read]),
        }
    }
}

pub(crate) fn finish(hasher: Sha256) -> String {
    format!("sha256:{}", files::hex(&hasher.finalize()))
}

/// Where a check's log is kept. The name is the log's own hash, so an edit shows.
pub(crate) fn log_name(hash: &str) -> String {
    format!("checks/{}.log", hash.trim_start_matches("sha256:").get(..24).unwrap_or_default())
}

/// Reads what the agent gave as proof: a file if there is one or if the text can only mean
/// one, else a note. `file:` and `note:` settle it.
pub(crate) fn interpret(text: &str, bases: [&Path; 2]) -> Evidence {
    let text = text.trim();
    match text.split_once(':') {
        Some((kind @ (Evidence::FILE | Evidence::NOTE), rest)) if !rest.starts_with("//") => {
            Evidence::new(kind, rest.trim())
        }
        _ if looks_like_a_path(text) && !bases.iter().any(|base| base.join(text).is_dir()) => {
            Evidence::new(Evidence::FILE, text)
        }
        _ if bases.iter().any(|base| base.join(text).is_file()) => {
            Evidence::new(Evidence::FILE, text)
        }
        _ => Evidence::new(Evidence::NOTE, text),
    }
}

fn looks_like_a_path(text: &str) -> bool {
    let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
    let has_extension = extension.is_some_and(|extension| {
        extension.len() <= 5
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    let rooted = ["/", "./", "../"].iter().any(|start| text.starts_with(start));
    (has_extension || rooted) && !text.contains(|c: char| c.is_whitespace() || ":@=".contains(c))
}

/// What a glob matches under the project root.
pub(crate) struct Survey {
    pub(crate) count: usize,
    /// A hash of the names and contents.
    pub(crate) digest: String,
}

pub(crate) fn survey(root: &Path, glob: &str) -> Survey {
    let (mut hasher, found) = (Sha256::new(), matches(root, glob));
    let mut count = 0;
    for path in found.iter().flat_map(|found| walk(found, usize::MAX)) {
        if let Ok(hash) = hash_file(&path) {
            let name = files::slashed(path.strip_prefix(root).unwrap_or(&path));
            hasher.update(format!("{name}\0{hash}\n"));
            count += 1;
        }
    }
    Survey { count, digest: finish(hasher) }
}

/// The files and folders that a glob names, without those inside a folder that it names.
pub(crate) fn matches(root: &Path, glob: &str) -> Vec<PathBuf> {
    let parts: Vec<&str> = glob.split('/').collect();
    let literal = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{'])).count();
    let (whole, rest) = (root.join(glob), parts[literal..].join("/"));
    if whole.exists() {
        return vec![whole];
    }
    let Ok(pattern) = GlobBuilder::new(&rest).literal_separator(true).build() else {
        return Vec::new();
    };
    let (base, pattern) = (root.join(parts[..literal].join("/")), pattern.compile_matcher());
    let depth = if rest.contains("**") { usize::MAX } else { parts.len() - literal };
    let mut found: Vec<PathBuf> = Vec::new();
    for path in walk(&base, depth).skip(1) {
        let covered = found.last().is_some_and(|folder| path.starts_with(folder));
        if !covered && path.strip_prefix(&base).is_ok_and(|inside| pattern.is_match(inside)) {
            found.push(path);
        }
    }
    found
}

/// Sorted, and blind to git's files and our own, which change without anyone's work.
fn walk(from: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(from).max_depth(depth).sort_by_file_name().into_iter();
    let wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || ![".git", ".skillspec"].iter().any(|name| entry.file_name() == *name)
    };
    entries.filter_entry(wanted).filter_map(|entry| Some(entry.ok()?.into_path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_are_told_from_files() {
        let folder = tempfile::tempdir().unwrap();
        xtask::write(&folder.path().join("my notes"), "x");
        let kind = |text| interpret(text, [folder.path(); 2]).kind;
        for text in ["my notes", "gone.txt", "out/report.json", "./gone", "file:gone"] {
            assert_eq!(kind(text), "file", "{text}");
        }
        for text in
            ["v1.4.0", "origin/main", "see gone.txt", "https://a.example/b.html", "note:a.js"]
        {
            assert_eq!(kind(text), "note", "{text}");
        }
    }

    #[test]
    fn a_survey_sees_contents_and_names_but_not_git() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| xtask::write(&folder.path().join(name), text);
        let look = |glob| survey(folder.path(), glob);
        write("src/a.rs", "a");
        write("src/deep/b.rs", "b");
        let counts =
            ["src", "src/**", "src/*.rs", "**/*.rs", "*.rs", "gone", "["].map(|g| look(g).count);
        assert_eq!(counts, [2, 2, 1, 2, 0, 0, 0]);
        let before = look("**").digest;
        write(".git/index", "x");
        write("src/a.rs", "a");
        assert_eq!(look("**").digest, before);
        write("src/a.rs", "A");
        assert_ne!(look("**").digest, before);
    }
}
