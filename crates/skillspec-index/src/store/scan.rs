//! Finds the skills below the roots, and the paths to watch for a change in that answer.
//!
//! Each path is stamped before it is read, so a change during the scan shows at the next check.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use skillspec_contract::FILE_NAME as CONTRACT_FILE;
use skillspec_parser::walker::{Listing, Visit, Walker};

use super::watch::{Stamp, Tier, Watched, can_hold_skills};
use crate::Root;

/// Where a skill keeps its settings for particular clients.
const CLIENT_FOLDER: &str = "agents";

/// A skill that the scan found and has not read.
pub(super) struct Found {
    pub(super) path: PathBuf,
    pub(super) plugin: Option<String>,
    pub(super) has_contract: bool,
    /// The stamp of the entry file alone.
    pub(super) stamp: Stamp,
    /// The stamp of the entry file together with the files beside it that the index depends on.
    pub(super) whole_stamp: Stamp,
}

#[derive(Default)]
pub(super) struct Scan {
    /// In the order of the roots, then by path.
    pub(super) skills: Vec<Found>,
    /// The paths to watch, for each [`Tier`].
    pub(super) watched: [Vec<Watched>; 3],
    pub(super) warnings: Vec<String>,
}

/// The name of the plugin that `folder` is, if it lies directly in a skills folder of Claude Code.
fn plugin_name(root: &Root, folder: &Path, listing: &Listing) -> Option<String> {
    let is_plugin = listing.children().any(|(name, _)| name == ".claude-plugin")
        && root.path.ends_with(".claude/skills")
        && folder.parent() == Some(&root.path)
        && folder.join(".claude-plugin/plugin.json").is_file();
    is_plugin.then(|| skillspec_harness::plugin_name(folder))?
}

impl Scan {
    pub(super) fn of(roots: &[Root]) -> Self {
        let (mut scan, mut walker) = (Self::default(), Walker::default().breadth_first());
        for root in roots {
            let first = scan.skills.len();
            scan.add_root(root, &mut walker);
            scan.skills[first..].sort_by(|a, b| a.path.cmp(&b.path));
        }
        scan
    }

    fn add_root(&mut self, root: &Root, walker: &mut Walker) {
        // The skills that were searched for nested ones, and the folders inside them.
        let mut in_skills = HashSet::new();
        let (first, mut plugins) = (self.skills.len(), Vec::new());
        walker.start(&root.path);
        while let Some(mut folder) = walker.next_candidate() {
            let is_root = folder.depth == 0;
            if !is_root && !folder.path.file_name().is_some_and(can_hold_skills) {
                continue;
            }
            let mut in_skill = folder.path.parent().is_some_and(|above| in_skills.contains(above));
            let (stamp, mut names) = (Stamp::of(&folder.path), Stamp::default());
            match walker.enter(&mut folder) {
                Visit::Folder(listing) => {
                    // A stray entry file in a root must not hide the skills below it.
                    in_skill |= self.add_skill(&folder.path, &listing, root) && !is_root;
                    let plugin = plugin_name(root, &folder.path, &listing);
                    if !in_skill || root.nested || plugin.is_some() {
                        walker.descend(&folder, &listing);
                        in_skills
                            .extend((in_skill && plugin.is_none()).then(|| folder.path.clone()));
                    }
                    plugins.extend(plugin.map(|name| (folder.path.clone(), name)));
                    names = Stamp::of_listing(&listing);
                }
                Visit::Unreadable(error) if folder.path.is_dir() => {
                    self.warnings.push(format!("cannot read {}: {error}", folder.path.display()));
                }
                _ => {}
            }
            let tier = if in_skill { Tier::SkillFolders } else { Tier::Containers };
            self.watch(tier, folder.path, stamp, names);
        }
        for (folder, name) in plugins {
            let is_inside =
                |it: &&mut Found| it.path.starts_with(&folder) && it.path.parent() != Some(&folder);
            for skill in self.skills[first..].iter_mut().filter(is_inside) {
                skill.plugin = Some(name.clone());
            }
        }
    }

    /// Adds the skill in `folder`. Returns whether there is one.
    fn add_skill(&mut self, folder: &Path, listing: &Listing, root: &Root) -> bool {
        let Some(&(entry_file, _)) = listing.entry_files().first() else { return false };
        let (path, has_contract) = (folder.join(entry_file), listing.has_file(CONTRACT_FILE));
        let mut files = vec![path.clone()];
        files.extend(has_contract.then(|| folder.join(CONTRACT_FILE)));
        if listing.children().any(|(name, _)| name == CLIENT_FOLDER) {
            let clients = folder.join(CLIENT_FOLDER);
            let inside = fs::read_dir(&clients).into_iter().flatten().flatten();
            let mut inside: Vec<_> = inside.map(|entry| entry.path()).collect();
            inside.retain(|file| file.extension().is_some_and(|e| e == "yaml"));
            inside.sort();
            files.extend(std::iter::once(clients).chain(inside));
        }
        let stamps: Vec<Stamp> = files.iter().map(|file| Stamp::of(file)).collect();
        for (file, stamp) in files.into_iter().zip(&stamps) {
            self.watch(Tier::Files, file, *stamp, Stamp::default());
        }
        self.skills.push(Found {
            path,
            plugin: root.plugin.clone(),
            has_contract,
            stamp: stamps[0],
            whole_stamp: Stamp::mix(&stamps),
        });
        true
    }

    fn watch(&mut self, tier: Tier, path: PathBuf, stamp: Stamp, listing: Stamp) {
        self.watched[tier as usize].push(Watched { path, stamp, listing });
    }
}
