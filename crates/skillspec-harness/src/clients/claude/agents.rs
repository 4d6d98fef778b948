//! Claude Code's subagents, each of which it describes to the model in every session.

use std::collections::HashSet;
use std::path::Path;

use skillspec_parser::Skill;
use walkdir::WalkDir;

use super::{Claude, plugins};
use crate::clients::Client;
use crate::startup::Agent;
use crate::{Root, View};

const MAX_DEPTH: usize = 5;

/// The project's agents, the user's and the plugins'. Of two with one name, the first is kept.
pub(super) fn all(view: &View) -> Vec<Agent> {
    let mut roots = Root::in_project(view, &[".claude/agents"]);
    roots.extend(Claude.config_dir(view.machine).map(|folder| Root::user(folder.join("agents"))));
    roots.extend(plugins::roots(view, "agents"));
    let (mut agents, mut files, mut names) = (Vec::new(), HashSet::new(), HashSet::new());
    for root in &roots {
        let walk = WalkDir::new(&root.path).max_depth(MAX_DEPTH).follow_links(true);
        let paths = walk.sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
        let markdown = paths.filter(|path| path.to_str().is_some_and(|path| path.ends_with(".md")));
        agents.extend(markdown.filter(|p| files.insert(p.clone())).filter_map(|p| read(root, &p)));
    }
    agents.retain(|agent| names.insert(agent.name.clone()));
    agents
}

/// Only a plugin's agent may lack a name or a description.
fn read(root: &Root, path: &Path) -> Option<Agent> {
    let file = Skill::read(path).ok()?;
    let (name, description) = match &root.plugin {
        None => (file.declared_name()?.to_owned(), file.description()?.to_owned()),
        Some(plugin) => {
            let folders = path.strip_prefix(&root.path).ok()?.parent().into_iter().flatten();
            let own = file.declared_name().or(path.file_stem()?.to_str())?;
            let parts = [plugin.as_str()].into_iter().chain(folders.filter_map(|f| f.to_str()));
            let fallback = || format!("Agent from {plugin} plugin");
            let name = parts.chain([own]).collect::<Vec<_>>().join(":");
            (name, file.description().map_or_else(fallback, str::to_owned))
        }
    };
    let tools =
        match ["tools", "disallowedTools"].map(|key| file.frontmatter().list(key).join(", ")) {
            [allowed, _] if !allowed.is_empty() => allowed,
            [_, denied] if !denied.is_empty() => format!("All tools except {denied}"),
            _ => "All tools".to_owned(),
        };
    let entry = format!("- {name}: {} (Tools: {tools})", description.trim());
    Some(Agent { name, path: path.to_owned(), plugin: root.plugin.clone(), entry })
}
