//! The files that one skill ships.

use std::fs;
use std::path::Path;

use super::visit::Visitor;
use super::{WalkProblem, WalkProblemKind};
use crate::files;

#[derive(Debug, Clone, Default)]
pub struct Bundle {
    /// Regular files, the entry file included, sorted by path.
    pub files: Vec<BundledFile>,
    /// Subfolders, spelled like the files' paths and sorted.
    pub folders: Vec<String>,
    pub problems: Vec<WalkProblem>,
}

#[derive(Debug, Clone)]
pub struct BundledFile {
    /// From the skill's folder, with `/`.
    pub path: String,
    pub bytes: u64,
    pub executable: bool,
}

impl Bundle {
    /// Lists a skill's folder. Links that leave `confine` are not followed.
    pub fn list(folder: &Path, confine: Option<&Path>) -> Self {
        let mut quick = Visitor::without_links();
        let bundle = Self::list_with(folder, &mut quick);
        if quick.missed_link { Self::list_with(folder, &mut Visitor::new(confine)) } else { bundle }
    }

    fn list_with(folder: &Path, visitor: &mut Visitor) -> Self {
        let mut bundle = Self::default();
        visitor.whole = true;
        visitor.run(folder, |here, entries| {
            let inside = here.strip_prefix(folder).unwrap_or(here);
            if here != folder {
                bundle.folders.push(files::slashed(inside));
            }
            for entry in entries {
                let path = here.join(&entry.name);
                match fs::metadata(&path) {
                    Ok(metadata) if metadata.is_file() => bundle.files.push(BundledFile {
                        path: files::slashed(&inside.join(&entry.name)),
                        bytes: metadata.len(),
                        executable: files::is_executable(&metadata),
                    }),
                    Ok(_) => {}
                    Err(error) => bundle.problems.push(WalkProblem {
                        path,
                        kind: WalkProblemKind::Unreadable(error.to_string()),
                    }),
                }
            }
            true
        });
        bundle.problems.append(&mut visitor.problems);
        bundle.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        bundle.folders.sort_unstable();
        bundle
    }

    pub fn file(&self, path: &str) -> Option<&BundledFile> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.files[at])
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.folders
            .binary_search_by(|folder| folder.as_str().cmp(path.trim_end_matches('/')))
            .is_ok()
    }
}
