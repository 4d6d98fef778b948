//! The folders that a skill can be installed to.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Harness, Machine, Scope};

/// A folder of skills that one client reads.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Destination {
    /// The value of `--target` that names it.
    pub target: String,
    /// The same as `target`.
    pub id: String,
    /// A description for people.
    pub label: String,
    /// The client that reads it.
    pub harness: Harness,
    /// Whether it belongs to the project or to the user.
    pub scope: Scope,
    /// The folder of skills. It need not exist.
    pub path: PathBuf,
    /// Whether the client is set up for this user or project.
    pub detected: bool,
}

impl Destination {
    /// Where `harness` gets its skills of `scope`. `None` if that needs a home folder and there
    /// is none.
    pub fn of(harness: Harness, scope: Scope, machine: &Machine) -> Option<Self> {
        let (path, word) = match scope {
            Scope::Project => (harness.project_root(machine.project_root()), "project"),
            Scope::User | Scope::Plugin => (harness.user_root(machine)?, "user"),
        };
        let (id, label) = (format!("{harness}-{word}"), format!("{}, {word}", harness.label()));
        let detected = harness.is_present(machine);
        Some(Self { target: id.clone(), id, label, harness, scope, path, detected })
    }

    /// Every destination, those of `skillspec/v0` first.
    pub fn all(machine: &Machine) -> Vec<Self> {
        let pairs = Harness::ALL.iter().flat_map(|&h| [(h, Scope::Project), (h, Scope::User)]);
        let own = pairs.filter_map(|(harness, scope)| Self::of(harness, scope, machine));
        Self::of_v0(machine).into_iter().chain(own).collect()
    }

    /// One destination for each client that is set up here. Without a scope, those of
    /// `skillspec/v0` are used for the clients that they cover. `None` as for [`Self::of`].
    pub fn detected(scope: Option<Scope>, machine: &Machine) -> Option<Vec<Self>> {
        let mut found = if scope.is_none() { Self::of_v0(machine) } else { Vec::new() };
        found.retain(|destination| destination.detected);
        for &harness in Harness::ALL.iter().filter(|harness| harness.is_present(machine)) {
            if found.iter().all(|destination| destination.harness != harness) {
                found.push(Self::of(harness, scope.unwrap_or(Scope::Project), machine)?);
            }
        }
        Some(found)
    }

    /// The three destinations of `skillspec/v0`, under its names.
    fn of_v0(machine: &Machine) -> Vec<Self> {
        let new = |id: &str, label: &str, harness, scope, folder: PathBuf| Self {
            target: id.to_owned(),
            id: id.to_owned(),
            label: label.to_owned(),
            harness,
            scope,
            detected: folder.is_dir(),
            path: folder.join("skills"),
        };
        let mut above = machine.cwd.ancestors().map(|folder| folder.join(".claude"));
        let local = above.find(|folder| folder.is_dir());
        let local = local.unwrap_or_else(|| machine.project_root().join(".claude"));
        let for_codex = |id, label, folder: Option<_>| {
            Some(new(id, label, Harness::Codex, Scope::User, folder?))
        };
        let all = [
            for_codex("agents", "Shared agents folder, user", machine.in_home(".agents")),
            for_codex("codex", "Codex's own folder, user", Harness::Codex.config_dir(machine)),
            Some(new(
                "claude-local",
                "Nearest .claude folder",
                Harness::Claude,
                Scope::Project,
                local,
            )),
        ];
        all.into_iter().flatten().collect()
    }
}
