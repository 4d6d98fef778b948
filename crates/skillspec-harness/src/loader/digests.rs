//! The hash of each file of a skill, and how a folder differs from such a list.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use skillspec_parser::{files, skip};

use super::{Action, Content, Error, FileChange, Folder};
use crate::changes::{self, ChangeError, Manifest};

const EXECUTABLE: &str = " executable";
const LINK: &str = "link to ";
/// A larger file is not taken for text whose line ends a checkout may have changed.
const MAX_TEXT_BYTES: u64 = 8 << 20;

/// What one file holds. It is stored as `SHA256`, `SHA256 executable` or `link to TARGET`.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Digest {
    File { sha256: String, executable: bool },
    Link(String),
}

impl Digest {
    pub fn of(content: &Content) -> Self {
        match content {
            Content::Link(target) => Self::Link(files::slashed(target)),
            Content::Bytes(bytes) => Self::File { sha256: files::sha256(bytes), executable: false },
            Content::Copy(path) => Self::File {
                // The audit reports a file that cannot be read; here it only differs from any other.
                sha256: files::hash_file(path).unwrap_or_default(),
                executable: cfg!(unix) && path.metadata().is_ok_and(|it| files::is_executable(&it)),
            },
        }
    }

    /// Whether `content` is this file. A checkout on another system may have given it CRLF line ends
    /// or a run bit, and those do not count.
    pub fn matches(&self, content: &Content) -> bool {
        match (self, content) {
            (Self::Link(target), Content::Link(found)) => *target == files::slashed(found),
            (Self::Link(_), _) | (_, Content::Link(_)) => false,
            (Self::File { sha256, executable }, _) => {
                let can_run =
                    |path: &Path| path.metadata().is_ok_and(|it| files::is_executable(&it));
                let (found, runs) = match content {
                    Content::Copy(path) => {
                        (files::hash_file(path).ok(), !executable || can_run(path))
                    }
                    _ => (content.bytes(u64::MAX).ok().map(|bytes| files::sha256(&bytes)), true),
                };
                let with_lf = || {
                    let text = String::from_utf8(content.bytes(MAX_TEXT_BYTES).ok()?).ok()?;
                    Some(files::sha256(text.replace("\r\n", "\n").as_bytes()))
                };
                runs && (found.as_ref() == Some(sha256) || with_lf().as_ref() == Some(sha256))
            }
        }
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        match digest {
            Digest::File { sha256, executable: false } => sha256,
            Digest::File { sha256, executable: true } => sha256 + EXECUTABLE,
            Digest::Link(target) => format!("{LINK}{target}"),
        }
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if let Some(target) = text.strip_prefix(LINK) {
            return Ok(Self::Link(target.to_owned()));
        }
        let sha256 = text.strip_suffix(EXECUTABLE).unwrap_or(&text);
        if sha256.len() != 64 || !sha256.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err("expected a SHA-256 of 64 hex digits");
        }
        Ok(Self::File {
            executable: sha256.len() < text.len(),
            sha256: sha256.to_ascii_lowercase(),
        })
    }
}

/// The digest of each file of a skill, by its path with `/`.
#[doc(hidden)]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests(pub BTreeMap<String, Digest>);

impl Digests {
    pub fn of(folder: &Folder) -> Self {
        Self(folder.files().map(|(path, file)| (files::slashed(path), Digest::of(file))).collect())
    }

    /// One SHA-256 over the paths, run bits and contents.
    pub fn hash(&self) -> String {
        let line = |(path, digest): (&String, &Digest)| match digest {
            Digest::File { sha256, executable } => {
                format!("{sha256} {} {path}\0", if *executable { 'x' } else { '-' })
            }
            Digest::Link(target) => format!("{target} l {path}\0"),
        };
        files::sha256(self.0.iter().map(line).collect::<String>().as_bytes())
    }

    /// What has been done to these files to arrive at `folder`, in the order of the paths.
    pub fn changes_in(&self, folder: &Folder) -> Vec<FileChange> {
        let mut changes = Vec::new();
        for (path, content) in folder.files() {
            let action = match self.0.get(&files::slashed(path)) {
                Some(digest) if digest.matches(content) => continue,
                Some(_) => Action::Update,
                None => Action::Create,
            };
            changes.push(FileChange { path: path.to_owned(), action });
        }
        let gone = self.0.keys().filter(|path| folder.get(path).is_none());
        changes.extend(gone.map(|path| FileChange { path: path.into(), action: Action::Remove }));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes
    }
}

impl Folder {
    /// Lists the installed skill at `root`, without the dependencies that were installed into it
    /// later. `pinned` says which came with it.
    #[doc(hidden)]
    pub fn of_installed(root: &Path, pinned: &Digests) -> Result<Self, Error> {
        let real = files::real_path(root);
        let came_later = |folder: &Path| {
            let inside = folder.strip_prefix(&real).unwrap_or(folder);
            skip::is_never_entered(folder.file_name().unwrap_or_default())
                && !pinned.0.keys().any(|path| Path::new(path).starts_with(inside))
        };
        Self::read_within(root, Some(&real), &came_later)
    }

    /// Takes out what `library compile` has changed in the installed skill at `root`, whose files
    /// these are. The user's own edits stay.
    #[doc(hidden)]
    pub fn undo_compile(&mut self, root: &Path, manifest: &Manifest) -> Result<(), ChangeError> {
        for (path, authored) in changes::as_authored(manifest, root)? {
            match authored {
                Some(bytes) => self.insert(path, Content::Bytes(bytes)),
                None => drop(self.remove(path)),
            }
        }
        Ok(())
    }
}

#[test]
fn a_digest_survives_storage_and_a_windows_checkout() {
    let digest = Digest::of(&Content::Bytes(b"a\nb\n".into()));
    assert!(digest.matches(&Content::Bytes(b"a\r\nb\r\n".into())));
    assert!(!digest.matches(&Content::Bytes(b"a\nc\n".into())));
    let runs = Digest::File { sha256: files::sha256(b""), executable: true };
    for digest in [digest, runs, Digest::Link("a b".into())] {
        assert_eq!(Digest::try_from(String::from(digest.clone())), Ok(digest));
    }
    assert!(Digest::try_from("abc".to_owned()).is_err());
}
