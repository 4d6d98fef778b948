//! What is on offer: the files of each skill, their origin and the plugin around them.

use std::path::{Path, PathBuf};

use skillspec_doctor::inspection::Inspection;
use skillspec_harness::loader::{self, Folder};
use skillspec_parser::{Skill, Source, files};

/// A skill, a plugin or a repository of them, on the local disk.
#[derive(Debug)]
pub struct Offer<'a> {
    /// A folder, or one skill's entry file.
    pub path: &'a Path,
    /// The top of its repository: licences are looked for up to here, and links are followed no
    /// further.
    pub root: &'a Path,
    /// The target as it was written.
    pub source: &'a str,
    /// For a cloned repository, its address in a canonical spelling, and the commit.
    pub clone: Option<(&'a str, &'a str)>,
    /// Judge only the skills of these paths or names. Empty means all.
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

/// The files of one skill as they would be installed, and what they show.
pub(super) struct SkillFiles {
    pub(super) folder: Folder,
    pub(super) inspection: Inspection,
}

impl SkillFiles {
    /// Reads the skill in `folder`, and follows its links no further than `source`.
    pub(super) fn read(folder: &Path, source: &Path) -> Result<Self, loader::Error> {
        let folder = Folder::of_skill(folder, source)?;
        Ok(Self { inspection: Inspection::of(&folder), folder })
    }

    /// The text of one of the files.
    pub(super) fn text(&self, path: &str) -> Option<Source> {
        Some(Source::decode(self.folder.get(path)?.bytes(Skill::MAX_BYTES).ok()?))
    }
}
