//! The skills below the roots, and the paths whose change would change that answer.
//!
//! Each path is stamped before it is read, so a change during the scan shows at the next check.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fs, io};

use skillspec_contract::FILE_NAME as CONTRACT_FILE;
use skillspec_parser::{MAX_WALK_DEPTH, SKILL_FILE};

use super::disk::POSTINGS_SUFFIX;
use super::watch::{Stamp, Tier, Watched};
use crate::Root;

/// Where a skill keeps its settings for particular clients.
const CLIENT_FOLDER: &str = "agents";
const SKIPPED: [&str; 9] =
    [".git", ".hg", ".svn", ".skillspec", ".venv", ".tox", ".next", "__pycache__", "node_modules"];

pub(super) struct Found {
    pub(super) path: PathBuf,
    pub(super) plugin: Option<String>,
    pub(super) has_contract: bool,
    /// Of the entry file alone.
    pub(super) stamp: Stamp,
    /// Of that and the files beside it that the index depends on.
    pub(super) whole_stamp: Stamp,
}

#[derive(Default)]
pub(super) struct Scan {
    /// In the order of the roots, then by path.
    pub(super) skills: Vec<Found>,
    pub(super) watched: [Vec<Watched>; 3],
    pub(super) warnings: Vec<String>,
    /// The real paths of the folders that were entered.
    seen: HashSet<PathBuf>,
}

/// The names in a folder that matter here, sorted.
#[derive(Default, Hash)]
pub(super) struct Listing {
    entry_file: Option<String>,
    has_contract: bool,
    /// Folders, and links (marked `true`), which may lead to one.
    children: Vec<(String, bool)>,
}

impl Listing {
    pub(super) fn stamp(&self) -> Stamp {
        Stamp::mix(self)
    }
}

pub(super) fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (Ok(name), kind) = (entry.file_name().into_string(), entry.file_type()?) else {
            continue;
        };
        if name.eq_ignore_ascii_case(SKILL_FILE) && !kind.is_dir() {
            if listing.entry_file.is_none() || name == SKILL_FILE {
                listing.entry_file = Some(name);
            }
        } else if name == CONTRACT_FILE {
            listing.has_contract = true;
        } else if !kind.is_file() && !SKIPPED.contains(&&*name) && !name.ends_with(POSTINGS_SUFFIX)
        {
            listing.children.push((name, kind.is_symlink()));
        }
    }
    listing.children.sort();
    Ok(listing)
}

impl Scan {
    pub(super) fn of(roots: &[Root]) -> Self {
        let mut scan = Self::default();
        for root in roots {
            let first = scan.skills.len();
            scan.root(root);
            scan.skills[first..].sort_by(|a, b| a.path.cmp(&b.path));
        }
        scan
    }

    fn root(&mut self, root: &Root) {
        let real = root.path.canonicalize().ok();
        let mut queue = VecDeque::from([(root.path.clone(), real, 0, Tier::Shelves)]);
        while let Some((folder, real, depth, tier)) = queue.pop_front() {
            let stamp = Stamp::of(&folder);
            let Some((real, listing)) = self.enter(&folder, real) else {
                self.watch(tier, folder, stamp, Stamp::default());
                continue;
            };
            let is_skill = listing.entry_file.is_some();
            let own_tier = if is_skill && depth > 0 { Tier::Folders } else { tier };
            self.skill(&folder, &listing, root);
            if (!is_skill || root.nested || depth == 0) && depth < MAX_WALK_DEPTH {
                for (name, is_link) in &listing.children {
                    let child = folder.join(name);
                    let real =
                        if *is_link { child.canonicalize().ok() } else { Some(real.join(name)) };
                    queue.push_back((child, real, depth + 1, own_tier));
                }
            }
            self.watch(own_tier, folder, stamp, listing.stamp());
        }
    }

    /// Lists a folder, unless it is missing, not a folder, or was reached another way before.
    fn enter(&mut self, folder: &Path, real: Option<PathBuf>) -> Option<(PathBuf, Listing)> {
        let real = real.filter(|real| self.seen.insert(real.clone()))?;
        match list(folder) {
            Ok(listing) => Some((real, listing)),
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => None,
            Err(error) => {
                self.warnings.push(format!("cannot read {}: {error}", folder.display()));
                None
            }
        }
    }

    fn skill(&mut self, folder: &Path, listing: &Listing, root: &Root) {
        let Some(path) = listing.entry_file.as_ref().map(|name| folder.join(name)) else { return };
        let mut files = vec![path.clone()];
        files.extend(listing.has_contract.then(|| folder.join(CONTRACT_FILE)));
        if listing.children.iter().any(|(name, _)| name == CLIENT_FOLDER) {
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
            has_contract: listing.has_contract,
            stamp: stamps[0],
            whole_stamp: Stamp::mix(&stamps),
        });
    }

    fn watch(&mut self, tier: Tier, path: PathBuf, stamp: Stamp, listing: Stamp) {
        self.watched[tier as usize].push(Watched { path, stamp, listing });
    }
}
