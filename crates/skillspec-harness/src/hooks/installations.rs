//! Finds the installed hooks, and anything that would keep a client from running them.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_parser::files;

use super::support::Format;
use super::{Handler, Obstacle, Support, claude_settings, plugin, switches, trust};
use crate::settings::{self, SettingsError};
use crate::{Harness, Machine, Scope, disk};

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

/// A handler in a settings file.
struct InstalledHandler<'a> {
    event: &'static str,
    /// Its group's index, and its own within that.
    position: (usize, usize),
    entry: &'a Value,
    /// The matcher of its group, or its own.
    matcher: &'a Value,
    handler: Handler,
}

/// The hooks that a client has for `project`: the project's own first, then the user's. Obstacles
/// are those of a session that starts in the working directory.
pub fn installations(
    support: &Support,
    machine: &Machine,
    project: &Path,
) -> Result<Vec<Installation>, SettingsError> {
    let own = support.project_hook_files(machine, project).into_iter();
    let users = support.file(Scope::User, machine, project).map(|file| (Scope::User, file));
    let mut all: Vec<Installation> = Vec::new();
    for (scope, file) in own.map(|file| (Scope::Project, file)).chain(users) {
        if all.iter().all(|known| known.file != file) {
            all.extend(installation(support, machine, project, scope, file)?);
        }
    }
    // A file that is not read here does no harm if another one is.
    let is_read_here = |found: &Installation| !found.obstacles.contains(&Obstacle::NotReadHere);
    if all.iter().any(is_read_here) {
        all.retain(is_read_here);
    }
    Ok(all)
}

fn installation(
    support: &Support,
    machine: &Machine,
    project: &Path,
    scope: Scope,
    file: PathBuf,
) -> Result<Option<Installation>, SettingsError> {
    let Some(bytes) = disk::read_if_present(&file)? else { return Ok(None) };
    let found = match support.format {
        Format::Plugin(source) => in_plugin(source, support.client, &bytes),
        _ => in_settings(support, machine, project, &file, &bytes)?,
    };
    let Some((handler, of_file)) = found else { return Ok(None) };
    let binary = locate(&handler.program, machine);
    let mut obstacles =
        Vec::from_iter(binary.is_none().then(|| Obstacle::NoBinary(handler.program.clone())));
    obstacles.extend(switches::obstacle(support, machine, project, scope));
    if trust::is_lacking(support, machine, project, scope)? {
        obstacles.push(Obstacle::ProjectUntrusted);
    }
    obstacles.extend(of_file);
    let is_users = support.file(Scope::User, machine, project).as_ref() == Some(&file);
    if !is_users && !support.project_files_here(machine, project).contains(&file) {
        obstacles.push(Obstacle::NotReadHere);
    }
    Ok(Some(Installation { client: support.client, scope, file, handler, binary, obstacles }))
}

fn in_plugin(source: &str, client: Harness, bytes: &[u8]) -> Option<(Handler, Vec<Obstacle>)> {
    let handler = plugin::handler(bytes)?;
    // git may have changed the line ends.
    let same =
        String::from_utf8_lossy(bytes).lines().eq(plugin::text(source, client, &handler).lines());
    Some((handler, Vec::from_iter((!same).then_some(Obstacle::OtherPlugin))))
}

fn in_settings(
    support: &Support,
    machine: &Machine,
    project: &Path,
    file: &Path,
    bytes: &[u8],
) -> Result<Option<(Handler, Vec<Obstacle>)>, SettingsError> {
    let value = settings::value_of(file, bytes)?;
    let found: Vec<InstalledHandler> =
        support.events.iter().filter_map(|event| find(support, &value, event)).collect();
    let Some(handler) = found.first().map(|found| found.handler.clone()) else { return Ok(None) };
    let missing =
        support.events.iter().filter(|event| found.iter().all(|found| found.event != **event));
    let mut obstacles = Vec::from_iter(names(missing.copied()).map(Obstacle::MissingEvents));

    let disabled = switches::disabled_handlers(support, machine, project);
    let limited = found.iter().filter(|found| {
        let name = found.entry["name"].as_str().or(found.entry["command"].as_str());
        disabled.iter().any(|disabled| Some(disabled.as_str()) == name)
            || found.matcher.as_str().is_some_and(|matcher| !["", "*", ".*"].contains(&matcher))
    });
    obstacles.extend(names(limited.map(|found| found.event)).map(Obstacle::Limited));
    match support.client {
        Harness::Claude => {
            obstacles.extend(claude_settings::rejection(bytes, &value).map(Obstacle::Rejected));
        }
        Harness::Codex => {
            let config = trust::user_settings(Harness::Codex, machine, "config.toml")?;
            let unapproved = found.iter().filter(|found| {
                !trust::is_approved(&config, file, found.event, found.position, found.entry)
            });
            obstacles.extend(names(unapproved.map(|found| found.event)).map(Obstacle::Unapproved));
        }
        _ => {}
    }
    Ok(Some((handler, obstacles)))
}

/// What may keep one client's `installations` from running in some sessions, though not in all.
#[doc(hidden)]
pub fn warnings(installations: &[Installation]) -> Vec<String> {
    let of_claude = installations.iter().filter(|found| found.client == Harness::Claude);
    let mut warnings: Vec<String> = of_claude
        .filter_map(|found| {
            claude_settings::warning(&found.file, &settings::read(&found.file).ok()?)
        })
        .collect();
    let one_folder =
        |found: &Installation| found.client == Harness::Gemini && found.scope == Scope::Project;
    if !installations.is_empty() && installations.iter().all(one_folder) {
        let text = "a session that starts in another folder of the project skips the hook; \
                    `--scope user` covers every folder";
        warnings.push(text.to_owned());
    }
    warnings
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
        let entries = if support.format == Format::Grouped {
            item["hooks"].as_array()?.as_slice()
        } else {
            std::slice::from_ref(item)
        };
        let found = |(at, entry)| {
            Some(InstalledHandler {
                event,
                position: (group, at),
                entry,
                matcher: &item["matcher"],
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
