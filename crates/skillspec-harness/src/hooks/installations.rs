//! Finds the installed hooks, and anything that would keep a client from running them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillspec_parser::files;

use super::{Handler, Support};
use crate::settings::{self, SettingsError};
use crate::{Harness, Machine, Scope};

/// skillspec's hook, as found in one settings file.
#[derive(Debug)]
pub struct Installation {
    /// The client whose settings these are.
    pub client: Harness,
    /// Whether the file is the project's or the user's.
    pub scope: Scope,
    /// The settings file.
    pub file: PathBuf,
    /// The command that the file runs.
    pub handler: Handler,
    /// The file that the handler's program resolves to.
    pub binary: Option<PathBuf>,
    /// The reasons why the client would not run the hook for every event. Empty if it works.
    pub obstacles: Vec<Obstacle>,
}

/// A reason why an installed hook does not work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// The program is not on the `PATH`, or is not executable.
    #[error("the program `{0}` is not found")]
    NoBinary(String),
    /// The settings have no entry for these events, which are separated by commas.
    #[error("there is no handler for {0}")]
    MissingEvents(String),
    /// This settings file disables all hooks.
    #[error("{} turns hooks off", .0.display())]
    SwitchedOff(PathBuf),
    /// Codex ignores a project's hooks until the user trusts the project.
    #[error("the project is not trusted")]
    ProjectUntrusted,
    /// Codex has no approval from the user for the current hooks of these events.
    #[error("the hooks for {0} are not approved in their present form")]
    Unapproved(String),
}

/// A handler in a settings file.
struct InstalledHandler<'a> {
    event: &'static str,
    /// Its group's index, and its own within that.
    position: (usize, usize),
    entry: &'a Value,
    handler: Handler,
}

/// The hooks that a client has for `project`: the project's own first, then the user's.
pub fn installations(
    support: &Support,
    machine: &Machine,
    project: &Path,
) -> Result<Vec<Installation>, SettingsError> {
    let mut all: Vec<Installation> = Vec::new();
    for scope in [Scope::Project, Scope::User] {
        let file = support
            .file(scope, machine, project)
            .filter(|file| all.iter().all(|known| known.file != *file));
        let Some(file) = file.filter(|file| file.exists()) else { continue };
        let value = settings::read(&file)?;
        let found: Vec<InstalledHandler> =
            support.events.iter().filter_map(|event| find(support, &value, event)).collect();
        let Some(handler) = found.first().map(|found| found.handler.clone()) else { continue };
        let binary = locate(&handler.program, machine);
        let missing =
            support.events.iter().filter(|event| found.iter().all(|found| found.event != **event));
        let mut obstacles =
            Vec::from_iter(binary.is_none().then(|| Obstacle::NoBinary(handler.program.clone())));
        obstacles.extend(names(missing.copied()).map(Obstacle::MissingEvents));
        obstacles.extend(switched_off(support, machine, project).map(Obstacle::SwitchedOff));
        if support.client == Harness::Codex {
            let config = Harness::Codex
                .config_dir(machine)
                .map(|folder| settings::read(&folder.join("config.toml")));
            let config = config.transpose()?.unwrap_or_default();
            let level = project
                .ancestors()
                .find_map(|folder| config["projects"][folder.to_str()?]["trust_level"].as_str());
            obstacles.extend(
                (scope == Scope::Project && level != Some("trusted"))
                    .then_some(Obstacle::ProjectUntrusted),
            );
            let unapproved = found.iter().filter(|found| !is_approved(&config, &file, found));
            obstacles.extend(names(unapproved.map(|found| found.event)).map(Obstacle::Unapproved));
        }
        all.push(Installation { client: support.client, scope, file, handler, binary, obstacles });
    }
    Ok(all)
}

fn names<'a>(events: impl Iterator<Item = &'a str>) -> Option<String> {
    Some(events.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
}

fn find<'a>(
    support: &Support,
    settings: &'a Value,
    event: &'static str,
) -> Option<InstalledHandler<'a>> {
    settings["hooks"][event].as_array()?.iter().enumerate().find_map(|(group, item)| {
        let entries = if support.grouped {
            item["hooks"].as_array()?.as_slice()
        } else {
            std::slice::from_ref(item)
        };
        let found = |(at, entry)| {
            Some(InstalledHandler {
                event,
                position: (group, at),
                entry,
                handler: Handler::of(entry)?,
            })
        };
        entries.iter().enumerate().find_map(found)
    })
}

fn locate(program: &str, machine: &Machine) -> Option<PathBuf> {
    let runs = |file: &PathBuf| {
        file.metadata().is_ok_and(|found| found.is_file() && files::is_executable(&found))
    };
    if Path::new(program).components().count() > 1 {
        return Some(machine.cwd.join(program)).filter(runs);
    }
    let name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(machine.var("PATH").or(machine.var("Path"))?)
        .map(|folder| folder.join(&name))
        .find(runs)
}

/// The settings file that disables hooks, unless one with higher precedence enables them.
fn switched_off(support: &Support, machine: &Machine, project: &Path) -> Option<PathBuf> {
    let (file, on) = support.all_files(machine, project).into_iter().rev().find_map(|file| {
        let value = settings::read(&file).ok()?;
        let claude = value["disableAllHooks"].as_bool().map(|off| !off);
        let codex = value["features"]["hooks"].as_bool();
        let gemini = value["hooksConfig"]["enabled"].as_bool();
        Some((file, claude.or(codex).or(gemini)?))
    })?;
    (!on).then_some(file)
}

/// Whether the user has approved a hook in Codex. For each approved hook, Codex stores the hash of
/// its definition with sorted keys.
fn is_approved(config: &Value, file: &Path, found: &InstalledHandler) -> bool {
    let mut event = String::new();
    for letter in found.event.chars() {
        if letter.is_uppercase() && !event.is_empty() {
            event.push('_');
        }
        event.extend(letter.to_lowercase());
    }
    let mut handler = json!({ "async": false, "timeout": 600 });
    for (key, value) in found.entry.as_object().into_iter().flatten() {
        handler[key] = value.clone();
    }
    let mut identity = json!({ "event_name": event, "hooks": [handler] });
    identity.sort_all_objects();
    let (group, at) = found.position;
    let state = &config["hooks"]["state"][format!("{}:{event}:{group}:{at}", file.display())];
    state["enabled"] != false
        && state["trusted_hash"]
            == format!("sha256:{}", files::sha256(identity.to_string().as_bytes()))
}
