//! What is on offer: the files of each skill, their origin and the plugin around them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillspec_doctor::reach::{self, Reach};
use skillspec_harness::loader::{self, Folder};
use skillspec_parser::{Bundle, WalkProblemKind, files};

/// A skill, a plugin or a repository of them, on the local disk.
#[derive(Debug)]
pub struct Offer<'a> {
    /// A folder, or one skill's entry file.
    pub path: &'a Path,
    /// The top of its repository: licences are looked for up to here.
    pub root: &'a Path,
    /// The target as it was written.
    pub source: &'a str,
    /// For a cloned repository, its address in a canonical spelling, and the commit.
    pub clone: Option<(&'a str, &'a str)>,
    /// Judge only the skills of these names. Empty means all.
    pub only: &'a [String],
}

impl Offer<'_> {
    pub(super) fn origin_of(&self, folder: &Path) -> String {
        self.clone.map_or_else(|| files::slashed(folder), |(address, _)| address.to_owned())
    }

    /// The name and folder of the nearest plugin at or above `folder`.
    pub(super) fn plugin_of(&self, folder: &Path) -> Option<(String, PathBuf)> {
        let mut inside = folder.ancestors().take_while(|above| above.starts_with(self.root));
        inside.find_map(|above| Some((skillspec_harness::plugin_name(above)?, above.to_owned())))
    }
}

/// The files of one skill as they would be installed.
pub(super) struct SkillFiles {
    pub(super) contents: FileHashes,
    pub(super) reach: Reach,
    /// Links that would still lead out of the installed folder.
    pub(super) outward: Vec<String>,
}

impl SkillFiles {
    /// Reads a skill as it would be installed. Installing replaces a link to a neighbouring file
    /// with that file, so a skill with such links is read from a temporary copy.
    pub(super) fn of(folder: &Path) -> Result<Self, loader::Error> {
        let own = Self::read(folder);
        if own.outward.is_empty() {
            return Ok(own);
        }
        let unwritable = |cause| loader::Error::Write { path: std::env::temp_dir(), cause };
        let stage = tempfile::tempdir().map_err(unwritable)?;
        let (copy, to) = (Folder::read(folder, &|_| false)?, stage.path().join("skill"));
        copy.write(&to, &copy.changes(&to))?;
        Ok(Self::read(&to))
    }

    pub(super) fn read(folder: &Path) -> Self {
        let Bundle { files, problems, .. } = Bundle::list(folder, Some(folder));
        let outward =
            problems.iter().filter(|problem| problem.kind == WalkProblemKind::LinkOutside);
        let outward = outward.map(|link| files::slashed(&files::relative(&link.path, folder)));
        let hashed = files.into_iter().map(|file| {
            // The audit reports a file that cannot be read; here it only differs from any other.
            let hash = files::hash_file(&folder.join(&file.path)).unwrap_or_default();
            (file.path, (hash, file.executable))
        });
        let contents = FileHashes(hashed.collect());
        Self { contents, reach: reach::of(folder), outward: outward.collect() }
    }
}

/// The hash and run bit of each file of a skill, by path.
#[derive(PartialEq, Eq)]
pub(super) struct FileHashes(BTreeMap<String, (String, bool)>);

impl FileHashes {
    pub(super) fn hash(&self) -> String {
        let line = |(path, (hash, runs)): (&String, &(String, bool))| {
            format!("{hash} {} {path}\0", if *runs { 'x' } else { '-' })
        };
        files::sha256(self.0.iter().map(line).collect::<String>().as_bytes())
    }

    /// The paths that `other` lacks.
    pub(super) fn beyond(&self, other: &Self) -> Vec<String> {
        self.0.keys().filter(|path| !other.0.contains_key(*path)).cloned().collect()
    }

    /// The paths that both have, with different contents.
    pub(super) fn changed_from(&self, old: &Self) -> Vec<String> {
        let differs = |(path, own): &(&String, _)| old.0.get(*path).is_some_and(|was| was != *own);
        self.0.iter().filter(differs).map(|(path, _)| path.clone()).collect()
    }
}
