//! Compares an offered skill with the installed one of its name.

use std::path::Path;

use rustc_hash::FxHashMap;
use skillspec_contract::author::drift::{Drafter, Record};
use skillspec_contract::{Contract, FILE_NAME, diff};
use skillspec_harness::Installed;
use skillspec_harness::loader::{Action, Digests, FileChange};
use skillspec_parser::files;

use super::judge::{listed, names_in};
use super::offer::SkillFiles;
use super::{Concern, Gate, Judged, Standing, Update};

/// The installed skills outside plugins, by each of their names in lower case.
pub(super) struct Namesakes<'a>(FxHashMap<String, &'a Installed>);

impl<'a> Namesakes<'a> {
    /// Of two skills with one name, the one whose source is known counts.
    pub(super) fn of(gate: &Gate<'a>) -> Self {
        let mut skills: Vec<_> =
            gate.inventory.skills.iter().filter(|it| it.plugin.is_none()).collect();
        skills.sort_by_cached_key(|skill| gate.register.of(skill.folder()).is_none());
        let named = skills.into_iter().rev().flat_map(|it| [(&*it.id, it), (it.skill.name(), it)]);
        Self(named.map(|(name, skill)| (name.to_lowercase(), skill)).collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&'a Installed> {
        self.0.get(&name.to_lowercase()).copied()
    }
}

impl Gate<'_> {
    pub(super) fn check_namesake(
        &self,
        skill: &mut Judged,
        offered: &SkillFiles,
        other: &Installed,
    ) {
        let (policy, place, folder) = (self.policy, other.path.display(), other.folder());
        let known = self.register.of(folder);
        let installed = (!other.command).then(|| SkillFiles::read(folder, folder).ok()).flatten();
        let Some(mut installed) = installed else {
            skill.standing = Standing::Namesake;
            let kind = if other.command { "the command " } else { "" };
            return policy.object(skill, Concern::Name, format!("{kind}{place} has its name"));
        };
        // If that fails, the compile's changes count as the user's, and are backed up like them.
        let _ = installed.folder.undo_compile(folder, &self.register.compiles);
        let old = Digests::of(&installed.folder);
        let changes = old.changes_in(&offered.folder);
        skill.replaces = Some(folder.to_owned());
        if changes.is_empty() {
            skill.standing = Standing::Unchanged;
            return;
        }
        skill.standing = Standing::Update;
        match known {
            // `add` and `update` keep track of these themselves, and merge the user's edits.
            Some(_) if policy.for_packages => {}
            None if policy.for_packages => {
                skill.standing = Standing::Namesake;
                return policy.object(skill, Concern::Name, format!("{place} has the same name"));
            }
            Some(known) if known.hash == skill.hash => {
                let edited = changes.iter().filter(|change| change.action != Action::Create);
                let edited: Vec<_> = edited.map(|change| files::slashed(&change.path)).collect();
                // A copy that has only lost files is installed again.
                if let Some(names) = listed(edited.iter().map(String::as_str).collect()) {
                    skill.standing = Standing::Unchanged;
                    let message =
                        format!("the installed copy is kept, with its own changes to {names}");
                    return policy.object(skill, Concern::Edited, message);
                }
            }
            Some(known) if known.origin == skill.origin => {
                if known.hash != old.hash() {
                    let message = "the installed copy has local edits, which go to the backup; \
                        `skillspec update --scope user` would merge them";
                    policy.object(skill, Concern::Edited, message.to_owned());
                }
            }
            _ => {
                skill.standing = Standing::Namesake;
                let from = known.map_or("an unknown source", |known| &known.origin);
                policy.object(skill, Concern::Name, format!("{place}, from {from}, has its name"));
            }
        }
        let new_reach = skill.reach.beyond(&installed.inspection.reach);
        if let Some(names) = listed(names_in(&new_reach)) {
            policy.object(skill, Concern::NewReach, format!("it newly touches {names}"));
        }
        for loss in weakenings(&installed, folder, &skill.folder) {
            policy.object(skill, Concern::Weakened, loss);
        }
        let with = |action| {
            let paths = changes.iter().filter(|change: &&FileChange| change.action == action);
            paths.map(|change| files::slashed(&change.path)).collect()
        };
        skill.update = Some(Update {
            from_commit: known.and_then(|known| known.commit.clone()),
            added: with(Action::Create),
            changed: with(Action::Update),
            removed: with(Action::Remove),
            new_reach,
        });
    }
}

/// The safeguards of the contract in the folder `old` that the one in `new` lacks.
fn weakenings(installed: &SkillFiles, old: &Path, new: &Path) -> Vec<String> {
    let Ok(before) = Contract::load(&old.join(FILE_NAME)) else { return Vec::new() };
    let file = new.join(FILE_NAME);
    if let Ok(after) = Contract::load(&file) {
        let losses = diff(&before, &after).weakenings.into_iter();
        return losses.map(|loss| format!("its contract is weaker: {}", loss.message)).collect();
    }
    let record = installed.text(FILE_NAME).and_then(|it| Record::in_text(it.text()).ok().flatten());
    match record {
        _ if file.exists() => {
            vec!["its contract is no longer valid, so nothing enforces it".to_owned()]
        }
        // The user may have drafted this guard for a skill that never had a contract.
        Some(record) if record.by == Drafter::Guard => Vec::new(),
        _ => vec!["it no longer has a contract".to_owned()],
    }
}
