//! Finds the skills that were made from another: copies, compiled loaders, and builds for other clients.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use skillspec_harness::{CODEX_SIDECAR, Harness, is_plugin};
use skillspec_parser::{Bundle, Skill, Source, files};

use crate::library::{Relation, SkillInfo};
use crate::rule::group_by;
use crate::{Root, text};

/// How many different skills of its name a skill is compared with, besides those that equal it.
const MAX_COMPARED: usize = 8;

/// One of several skills with the same name.
struct Namesake<'a> {
    index: usize,
    info: &'a SkillInfo,
    hash: u64,
    /// The hashes of its lines.
    lines: FxHashSet<u64>,
    /// The folder above it that is named for a client, such as `.claude` or `codex`.
    client: Option<&'a str>,
    plugin: Option<PathBuf>,
    is_link: bool,
}

/// Sets the `original` and `plugin` of the skills that share a name.
pub(super) fn relate(members: &mut [SkillInfo], roots: &[Root]) {
    let named = (0..members.len())
        .filter(|index| members[*index].name.is_some() && !members[*index].is_offered);
    let mut groups = group_by(named, |index| members[*index].name.as_ref().map(|it| &*it.0));
    groups.retain(|(_, same)| same.len() > 1);
    let of_group = |(_, same): (_, Vec<usize>)| {
        let read = |index: usize| Namesake::read(index, &members[index], roots);
        relate_group(same.into_par_iter().filter_map(read).collect())
    };
    let found: Vec<_> = groups.into_par_iter().flat_map_iter(of_group).collect();
    for (index, original, plugin) in found {
        (members[index].original, members[index].plugin) = (original, plugin);
    }
}

type Related = (usize, Option<(usize, Relation)>, Option<PathBuf>);

fn relate_group(mut group: Vec<Namesake>) -> Vec<Related> {
    // The skill that its author edits comes first.
    group.sort_by_key(|it| {
        let plugin_depth = it.plugin.as_ref().map(|plugin| plugin.components().count());
        let depth = it.info.path.matches('/').count();
        (it.info.is_loader, it.is_link, it.client.is_some(), plugin_depth, depth)
    });
    let (mut originals, mut by_hash) = (Vec::<&Namesake>::new(), FxHashMap::default());
    let mut related = Vec::new();
    for skill in &group {
        let equal = by_hash.get(&skill.hash).copied();
        let mut candidates = equal.into_iter().chain(originals.iter().copied().take(MAX_COMPARED));
        let original = candidates.find_map(|it| Some((it.index, skill.relation_to(it)?)));
        if original.is_none() {
            originals.push(skill);
        }
        by_hash.entry(skill.hash).or_insert(skill);
        related.push((skill.index, original, skill.plugin.clone()));
    }
    related
}

impl<'a> Namesake<'a> {
    fn read(index: usize, info: &'a SkillInfo, roots: &[Root]) -> Option<Self> {
        let entry = info.folder.join(&info.entry);
        let source = Source::read(&entry, Skill::MAX_BYTES).ok()?;
        let lines = source.text().lines().filter(|line| !line.trim().is_empty());
        let is_client = |name: &&str| {
            *name == ".agents" || Harness::ALL.iter().any(|client| client.is_meant_by(name))
        };
        let names =
            info.folder.ancestors().skip(1).take(3).filter_map(|it| it.file_name()?.to_str());
        let inside = |folder: &&Path| folder.starts_with(&roots[info.target].folder);
        let has_manifest =
            |folder: &&Path| is_plugin(folder) || folder.join("plugin.json").exists();
        Some(Self {
            index,
            info,
            hash: FxBuildHasher.hash_one(source.text()),
            lines: lines.map(|line| FxBuildHasher.hash_one(line)).collect(),
            client: names.into_iter().find(is_client),
            plugin: info.folder.ancestors().take_while(inside).find(has_manifest).map(Into::into),
            is_link: entry.is_symlink(),
        })
    }

    fn relation_to(&self, original: &Self) -> Option<Relation> {
        let is_same = self.hash == original.hash;
        let is_plugin_copy = self.client == original.client
            && !self.is_link
            && self.plugin.as_ref().is_some_and(|own| {
                original.plugin.as_ref().is_none_or(|other| own != other && own.starts_with(other))
            });
        match () {
            () if is_same && is_plugin_copy => {
                Some(self.first_difference(original).map_or(Relation::Copy, Relation::Drifted))
            }
            () if is_same => Some(Relation::Copy),
            () if self.is_compiled_from(original) => Some(Relation::Build),
            () if self.client.is_some() && original.client.is_some() => {
                (self.client != original.client).then_some(Relation::Build)
            }
            () if !self.resembles(original) => None,
            () if is_plugin_copy => Some(Relation::Drifted(self.info.entry.clone())),
            () => (self.client != original.client).then_some(Relation::Build),
        }
    }

    fn is_compiled_from(&self, source: &Self) -> bool {
        let [own, other] = [self, source].map(|it| Some(&it.info.contract.as_ref()?.spec().id));
        self.info.is_loader && !source.info.is_loader && own.is_some() && own == other
    }

    fn resembles(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.info.description.as_ref().map(|it| &it.0));
        let shared = self.lines.intersection(&other.lines).count();
        own.is_some() && own == others || 3 * shared >= 2 * self.lines.len().max(other.lines.len())
    }

    /// The first bundled file that only one of the two has, or that differs. Hidden files, tests
    /// and a client's settings are often left out of a plugin, and do not count.
    fn first_difference(&self, other: &Self) -> Option<String> {
        let folders = [self, other].map(|it| &*it.info.folder);
        let bundles = folders.map(|folder| Bundle::list(folder, Some(folder)));
        let counts = |path: &&String| {
            !text::file_name(path).starts_with('.')
                && !crate::subject::documents::is_test(path)
                && *path != CODEX_SIDECAR
        };
        let differs = |path: &&String| match bundles.each_ref().map(|it| it.file(path)) {
            [Some(own), Some(other)] if own.bytes == other.bytes => {
                let [own, other] = folders.map(|it| files::hash_file(&it.join(path)).ok());
                own != other
            }
            _ => true,
        };
        let paths = bundles.iter().flat_map(|bundle| &bundle.files).map(|file| &file.path);
        paths.filter(counts).find(differs).cloned()
    }
}
