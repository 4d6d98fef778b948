//! The tools of MCP servers: their names in each client, and what they do.
//!
//! Any server can be behind a name, so the effect is inferred from the words of the tool's name
//! together with the names of its arguments.

use skillspec_parser::shell::listed;

use super::fields::Fields;
use super::{Action, command};
use crate::{Harness, Machine, settings};

// Words of a tool's name.
const RUNS: &str =
    "shell bash sh zsh powershell pwsh cmd terminal command commands process exec execute run";
const WRITES: &str = "write edit create replace insert append prepend patch apply update modify save \
    delete remove move rename copy mkdir";
const READS: &str = "read view get cat show open head tail search grep list";
const FETCHES: &str = "fetch navigate scrape crawl";
/// A server or tool with one of these words takes commands in a language of its own.
const NOT_A_SHELL: &str =
    "sql query db database redis mongo mongodb postgres mysql sqlite debugger vscode";

// Names of arguments.
const PATHS: &str = "path paths file files file_path file_paths filePath filepath filename relative_path \
    absolute_path target_file pathInProject directory dir_path";
const SOURCES: &str = "source src source_path from old_path oldPath";
const TARGETS: &str = "destination dest destination_path target to new_path newPath";
/// With one of these, a path is not on this machine.
const ELSEWHERE: &str = "owner repo repository project_id bucket host hostname url drive_id";

/// Whether `name` is that of an MCP tool, in any client's spelling.
pub(super) fn is_tool(name: &str) -> bool {
    name.starts_with("mcp_") || name.starts_with("MCP:")
}

/// The name `mcp__server__tool` of a tool that the client calls `name`, if it is an MCP tool whose
/// server can be told.
pub(super) fn full_name(
    machine: &Machine,
    client: Harness,
    name: &str,
    payload: &Fields,
) -> Option<String> {
    let context = payload.object("mcp_context tool_info");
    let named = context.text("server_name mcp_server_name").or(payload.text("mcp_server_name"));
    let bare = name.strip_prefix("MCP:");
    let (server, tool) = match named {
        Some(server) => {
            (server, context.text("tool_name").unwrap_or(bare.unwrap_or(name).to_owned()))
        }
        None => {
            let (server, tool) = match bare {
                Some(bare) => bare.split_once(':')?,
                None if client == Harness::Copilot && !is_tool(name) => in_copilot(machine, name)?,
                None => return None,
            };
            (server.to_owned(), tool.to_owned())
        }
    };
    Some(format!("mcp__{server}__{tool}"))
}

/// Splits Copilot CLI's `server-tool`. Its own tools have no hyphen, but both parts may have some,
/// and then the servers in its settings decide.
fn in_copilot<'a>(machine: &Machine, name: &'a str) -> Option<(&'a str, &'a str)> {
    let last = name.rsplit_once('-').filter(|(server, _)| server.contains('-'));
    let Some(last) = last else { return name.split_once('-') };
    let own = Harness::Copilot.config_dir(machine).map(|folder| folder.join("mcp-config.json"));
    let folders = machine.project_folders().into_iter();
    let files =
        folders.flat_map(|folder| [".mcp.json", ".github/mcp.json"].map(|file| folder.join(file)));
    let all: Vec<_> = files.chain(own).filter_map(|file| settings::read(&file).ok()).collect();
    let mut splits = name.rmatch_indices('-').map(|(at, _)| (&name[..at], &name[at + 1..]));
    let known = splits
        .find(|(server, _)| all.iter().any(|value| value["mcpServers"].get(server).is_some()));
    Some(known.unwrap_or(last))
}

/// What the MCP tool `name` does with `input`, as far as the names tell.
pub(super) fn actions(name: &str, input: &Fields) -> Vec<Action> {
    let of_tool = words(name.rsplit("__").next().unwrap_or(name));
    let has = |list| of_tool.iter().any(|word| listed(list, word));
    if has(RUNS) && input.raw("command cmd command_line commandLine").is_some() {
        let shell = if has("powershell pwsh") { "pwsh" } else { "sh" };
        let is_shell = !words(name).iter().any(|word| listed(NOT_A_SHELL, word));
        return command::action(input, shell).filter(|_| is_shell).into_iter().collect();
    }
    let all = |keys, action: fn(String) -> Action| input.texts(keys).into_iter().map(action);
    if has(FETCHES) {
        return all("url urls", Action::Fetch).collect();
    }
    if input.raw(ELSEWHERE).is_some() {
        return Vec::new();
    }
    // In `get_patch` or `read_edit_history`, the first verb is the one that counts.
    let verb = of_tool.iter().find(|word| listed(WRITES, word) || listed(READS, word));
    let moves_files = has("file files directory folder dir path") || of_tool.len() == 1;
    match verb.map(String::as_str) {
        Some("copy") if moves_files => {
            let sources = all(SOURCES, Action::Read).chain(all(PATHS, Action::Read));
            sources.chain(all(TARGETS, Action::Write)).collect()
        }
        Some("move" | "rename") if moves_files => [SOURCES, PATHS, TARGETS]
            .into_iter()
            .flat_map(|keys| all(keys, Action::Write))
            .collect(),
        Some(verb) if listed(WRITES, verb) || has("replace") => all(PATHS, Action::Write)
            .filter(|_| input.get("dryRun dry_run") != Some(true))
            .collect(),
        Some(_) => all(PATHS, Action::Read).collect(),
        None => Vec::new(),
    }
}

/// The words of a name in snake case, kebab case or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
