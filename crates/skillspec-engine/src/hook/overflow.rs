//! The warning, at the start of a session, that skills from another installer no longer fit.
//!
//! It is on for a client if the user folder has a record of the skills that were seen so far.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_harness::hooks::{Event, EventKind, StartSource};
use skillspec_harness::{Fate, Harness, Installed, Inventory, Scope, is_facade};
use skillspec_packages::store::Store;
use skillspec_parser::files;
use skillspec_parser::text::{count, list_and_more};

use super::HookTarget;
use crate::{Error, Workspace, escape};

const FOLDER: &str = "seen-skills";
const FORMAT: &str = "skillspec.seen-skills/v1";

#[derive(Default, Serialize, Deserialize)]
struct Seen {
    schema: String,
    /// The names under which the client lists them.
    skills: BTreeSet<String>,
}

impl Seen {
    /// A record that cannot be read counts as empty, so that the warning comes once more.
    fn read(file: &Path) -> Self {
        let bytes = files::read(file, 16 << 20).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    fn save(mut self, file: &Path, inventory: &Inventory) -> Result<(), Error> {
        self.schema = FORMAT.to_owned();
        self.skills.extend(inventory.skills.iter().map(|skill| skill.id.clone()));
        let json = serde_json::to_vec(&self).unwrap_or_default();
        files::write_derived(file, &json)
            .map_err(|source| Error::Write { path: file.to_owned(), source })
    }
}

fn file(workspace: &Workspace, client: Harness, scope: Scope) -> Option<PathBuf> {
    let owner = match scope {
        Scope::Project => {
            files::sha256(workspace.machine.project_root().as_os_str().as_encoded_bytes())
        }
        _ => "user".to_owned(),
    };
    Some(workspace.machine.state_dir()?.join(FOLDER).join(format!("{client}-{owner:.16}.json")))
}

/// Turns the warning on or off for the clients of `target`.
pub(super) fn set(workspace: &Workspace, target: &HookTarget, is_on: bool) -> Result<(), Error> {
    for client in target.clients.iter().map(|support| support.client).filter(|_| !target.dry_run) {
        match file(workspace, client, target.scope) {
            Some(file) if is_on => {
                Seen::default().save(&file, &workspace.inventory(client, None))?
            }
            Some(file) => {
                drop(fs::remove_file(&file).and_then(|()| fs::remove_dir(file.with_file_name(""))))
            }
            None if is_on => return Err(Error::NoUserFolder),
            None => {}
        }
    }
    Ok(())
}

/// What to tell the user, if `event` starts a session whose listing has overflowed since the last one.
pub(super) fn warning(workspace: &Workspace, event: &Event) -> Option<String> {
    (event.kind == EventKind::SessionStart(StartSource::Startup)).then_some(())?;
    workspace.machine.state_dir()?.join(FOLDER).is_dir().then_some(())?;
    let (workspace, client) = (workspace.of_event(event), event.client);
    let scopes = [Scope::Project, Scope::User];
    let file =
        scopes.iter().filter_map(|it| file(&workspace, client, *it)).find(|it| it.exists())?;
    let (seen, inventory) = (Seen::read(&file), client.inventory(&workspace.machine));
    let is_new = |skill: &&Installed| !seen.skills.contains(&skill.id) && !is_facade(&skill.skill);
    let mut new: Vec<_> = inventory.listed().filter(is_new).map(|skill| &*skill.id).collect();
    let cut = inventory.listing().lines.iter().filter(|line| line.fate != Fate::Whole).count();
    if !new.is_empty() {
        // If it cannot be saved, the warning would come in every session.
        seen.save(&file, &inventory).ok()?;
    }
    for store in scopes
        .iter()
        .filter(|_| cut > 0)
        .flat_map(|it| Store::open(&workspace.machine, *it, false, 0))
    {
        new.retain(|name| !store.lock.skills.contains_key(*name));
    }
    (cut > 0 && !new.is_empty()).then(|| {
        format!(
            "skillspec: with {} ({}), the listing no longer fits, and {} cut short or left out. \
             `skillspec budget` names them, and `skillspec library compile` makes room.",
            count(new.len(), "new skill"),
            escape::line(&list_and_more(&new, 3)),
            if cut == 1 { "1 skill is".to_owned() } else { format!("{} are", count(cut, "skill")) },
        )
    })
}

#[test]
fn the_stored_sample_opens() {
    let seen = Seen::read(&xtask::repo().join("fixtures/stored/seen-skills-v1/claude-user.json"));
    assert_eq!((&*seen.schema, seen.skills.len()), (FORMAT, 2));
}
