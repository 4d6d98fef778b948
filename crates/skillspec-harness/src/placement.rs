//! Skills that lie in a client's folder or in a plugin, at a place that the client does not search.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_parser::SKILL_FILE;

use crate::disk::children;
use crate::plugin::{MARKETPLACE, declared_paths, is_plugin, manifest_files};
use crate::{Harness, settings};

/// Why a client does not find a skill, or the skills beside it.
#[derive(Debug, Clone, Copy)]
pub struct Misplaced {
    /// The client whose folder or plugin holds the skill.
    pub client: Harness,
    /// False if the client finds this skill, and for that reason misses others.
    pub is_skipped: bool,
    /// What is wrong, as a clause.
    pub reason: &'static str,
    /// What to do about it.
    pub help: &'static str,
}

const MOVE_UP: &str =
    "give the skill a folder of its own directly in `skills`, or link to it there";

/// What is wrong with the place of the skill in `folder`, which is an absolute path.
pub fn misplaced(folder: &Path) -> Option<Misplaced> {
    let skipped = |client, reason, help| Some(Misplaced { client, is_skipped: true, reason, help });
    let is_in = |path: &str| folder.parent().is_some_and(|parent| parent.ends_with(path));
    if is_in(".claude/skill") {
        let help = "rename the folder to `skills`";
        return skipped(Harness::Claude, "it is in `.claude/skill`, which is not read", help);
    }
    let (depth, skills) = folder.ancestors().enumerate().find(|(_, it)| it.ends_with("skills"))?;
    let top = skills.parent()?;
    if top.ends_with(".claude-plugin") {
        let help = "move `skills` up, so that it lies beside `.claude-plugin`";
        return skipped(Harness::Claude, "it is inside `.claude-plugin`", help);
    }
    if let Some(client) = owner_of(skills) {
        let is_in_a_plugin = || folder.ancestors().take(depth).any(is_plugin);
        return match depth {
            0 => skipped(client, "its `SKILL.md` lies directly in the `skills` folder", MOVE_UP),
            _ if depth <= client.client().facts().depth || is_in_a_plugin() => None,
            _ => skipped(client, "it is in a subfolder that is not searched", MOVE_UP),
        };
    }
    let declared = (depth != 1).then(|| declared_skills(top))??;
    // An author who lists skills or groups one by one leaves the others out on purpose.
    if declared.iter().any(|path| path.starts_with(skills) && path != skills) {
        return None;
    }
    match depth {
        0 => children(skills).iter().any(|it| it.join(SKILL_FILE).is_file()).then_some(Misplaced {
            client: Harness::Claude,
            is_skipped: false,
            reason: "`skills/SKILL.md` keeps the plugin's other skills from loading",
            help: "move it to a folder of its own in `skills`",
        }),
        _ => skipped(
            Harness::Claude,
            "it is in a subfolder of the plugin that is not searched",
            "name its folder under `skills` in the plugin's manifest, or move it up",
        ),
    }
}

/// The client whose own folder of skills `folder` is, among the clients that were measured.
pub fn owner_of(folder: &Path) -> Option<Harness> {
    let top = folder.parent().filter(|_| folder.ends_with("skills"))?;
    Harness::ALL.iter().copied().find(|client| {
        let facts = client.client().facts();
        facts.measured.is_some() && top.ends_with(facts.project_marker.trim_end_matches("/skills"))
    })
}

/// The paths of skills that Claude Code's manifests give for `plugin`. `None` if it is no plugin.
fn declared_skills(plugin: &Path) -> Option<Vec<PathBuf>> {
    let [own, _] = manifest_files(plugin);
    let mut manifests = Vec::from_iter(own.is_file().then(|| settings::read(&own).ok()).flatten());
    if let Some(top) = plugin.ancestors().find(|top| top.join(MARKETPLACE).is_file()) {
        let market = settings::read(&top.join(MARKETPLACE)).unwrap_or_default();
        let is_its = |entry: &&Value| declared_paths(top, &entry["source"]) == [plugin];
        manifests
            .extend(market["plugins"].as_array().into_iter().flatten().filter(is_its).cloned());
    }
    let paths = manifests.iter().flat_map(|manifest| declared_paths(plugin, &manifest["skills"]));
    (!manifests.is_empty()).then(|| paths.collect())
}
