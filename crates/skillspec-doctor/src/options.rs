//! What to audit, and how.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use skillspec_harness::Harness;
use skillspec_parser::files;

use crate::{Baseline, Rule, Settings, TargetReport};

#[derive(Debug, Default)]
pub struct Options {
    pub settings: Settings,
    /// Judge loading for this client alone. It overrides the settings.
    pub harness: Option<Harness>,
    /// Treat every root as [`Root::foreign`], and follow no link out of it.
    pub confine: bool,
    pub baseline: Option<Baseline>,
    pub shard: Option<Shard>,
    /// If there are any, only these rules' findings are reported and scored.
    pub only: Vec<&'static Rule>,
}

/// One target of an audit, on the local disk.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Root {
    /// A folder, or one skill's entry file.
    pub path: PathBuf,
    /// The folder that the report's paths start from.
    pub folder: PathBuf,
    /// How the report names it.
    pub source: String,
    pub commit: Option<String>,
    /// Someone else made it: its comments cannot hide a finding about trust.
    pub foreign: bool,
    /// If set, only the skills that hold one of these absolute paths are reported.
    pub changed: Option<Vec<PathBuf>>,
}

impl Root {
    pub fn new(path: &Path) -> Self {
        let source = files::slashed(path);
        let path = files::normalize(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path).to_owned();
        Self { path, folder, source, commit: None, foreign: false, changed: None }
    }

    /// A path of the report, on disk.
    pub fn join(&self, file: &str) -> PathBuf {
        files::normalize(&self.folder.join(file))
    }

    pub(crate) fn report(&self) -> TargetReport {
        TargetReport { source: self.source.clone(), commit: self.commit.clone() }
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        files::slashed(path.strip_prefix(&self.folder).unwrap_or(path))
    }

    /// `file` from the folder `base` if it lies below it, else as the report spells it.
    pub(crate) fn anchored(&self, file: &str, base: Option<&Path>) -> String {
        let path = self.join(file);
        let inside = base.filter(|_| !self.foreign).and_then(|base| path.strip_prefix(base).ok());
        inside.map_or_else(|| file.to_owned(), files::slashed)
    }
}

/// One of several disjoint parts of an audit, written `I/N` with `I` from 1. A skill's part
/// depends only on its path, so adding skills moves none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub(crate) fn holds(self, path: &str) -> bool {
        // FNV-1a, whose low bits are weak.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = path.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        (hash ^ (hash >> 29)) % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/8"),
        }
    }
}
