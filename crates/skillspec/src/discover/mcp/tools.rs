//! The three tools. Their descriptions are in every request to the model, so they are short.

use rmcp::ErrorData;
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use skillspec_index::listing::shorten;
use skillspec_index::usage::{self, Kind};
use skillspec_index::{Band, Entry, Index, resources};
use skillspec_parser::{Skill, Source, nearest};

use super::Server;
use crate::discover::{load, route};
use crate::env::Env;

const MAX_LISTED_FILES: usize = 40;

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// The user's request, in their words.
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct Load {
    /// A name from search_skills.
    name: String,
    /// Arguments for the skill, if it takes any.
    #[serde(default)]
    arguments: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// The skill's name.
    name: String,
    /// From the skill's folder, such as references/api.md.
    path: String,
}

pub(super) fn all() -> Vec<Tool> {
    let tools = [
        ("search_skills", "Find the skill for a task.", schema_for_type::<Search>()),
        ("load_skill", "Get a skill's instructions.", schema_for_type::<Load>()),
        ("read_skill_file", "Read a text file of a skill.", schema_for_type::<ReadFile>()),
    ];
    let harmless = ToolAnnotations::new().read_only(true).open_world(false);
    let tool =
        |(name, about, input)| Tool::new(name, about, input).with_annotations(harmless.clone());
    tools.into_iter().map(tool).collect()
}

/// A failure is the tool's result and not the protocol's, so that the model can put it right.
pub(super) fn call(
    server: &Server,
    name: &str,
    input: JsonObject,
) -> Result<CallToolResult, ErrorData> {
    let result = match name {
        "search_skills" => run(server, input, search),
        "load_skill" => run(server, input, load),
        "read_skill_file" => run(server, input, read_file),
        _ => return Err(ErrorData::invalid_params(format!("there is no tool `{name}`"), None)),
    };
    Ok(match result {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
    })
}

type Reply = Result<String, String>;

fn run<T: DeserializeOwned>(
    server: &Server,
    input: JsonObject,
    tool: fn(&mut Index, T, &Env) -> Reply,
) -> Reply {
    let input = serde_json::from_value(input.into()).map_err(text)?;
    server.with_index(|index| Ok(tool(index, input, &server.env))).map_err(text)?
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn search(index: &mut Index, input: Search, _: &Env) -> Reply {
    let answer = index.route(&input.query, 3).map_err(text)?;
    let styled = route::text(&answer, |_| "load_skill".to_owned());
    let mut reply = anstream::adapter::strip_str(&styled).to_string();
    // The model asked, so it may as well judge the weak matches.
    if answer.band == Band::Silence && !answer.candidates.is_empty() {
        reply.push_str("The nearest, all weak matches:\n");
        for Entry { id, description, .. } in answer.candidates.iter().map(|found| &found.entry) {
            reply.push_str(&format!("- {id}: {}\n", shorten(description, 100)));
        }
    }
    Ok(reply)
}

/// Unlike the command, this takes no path: a client gets the indexed skills and nothing else.
fn find(index: &mut Index, name: &str) -> Result<Entry, String> {
    let mut found = index.find(name).map_err(text)?;
    found.retain(|entry| entry.routable);
    if found.len() > 1 {
        let ids: Vec<&str> = found.iter().map(|entry| entry.id.as_str()).collect();
        return Err(format!("Different skills are named {name}; use one of: {}.", ids.join(", ")));
    }
    found.pop().ok_or_else(|| {
        let entries = index.entries().unwrap_or_default();
        let ids = entries.iter().filter(|entry| entry.routable).map(|entry| entry.id.as_str());
        let advice = nearest(name, ids)
            .map_or("Call search_skills.".into(), |id| format!("Did you mean {id}?"));
        format!("No available skill is named {name}. {advice}")
    })
}

/// Always gives the whole skill: a server cannot see the client compact or clear its context.
fn load(index: &mut Index, input: Load, env: &Env) -> Reply {
    let entry = find(index, &input.name)?;
    let skill = Skill::read(&entry.path).map_err(text)?;
    let event = crate::usage::event(env, &entry.listed_name(), Kind::Loaded, usage::Source::Load);
    crate::usage::record_use(env, &entry, event);
    let mut reply = load::Report::new(&entry, &skill, &input.arguments, env).text();
    let files = resources::bundled(&entry);
    if !files.is_empty() {
        let more = if files.len() > MAX_LISTED_FILES { ", …" } else { "" };
        let listed = files[..files.len().min(MAX_LISTED_FILES)].join(", ");
        reply.push_str(&format!("\nFiles for read_skill_file: {listed}{more}\n"));
    }
    Ok(reply)
}

fn read_file(index: &mut Index, input: ReadFile, _: &Env) -> Reply {
    let entry = find(index, &input.name)?;
    let source = Source::decode(resources::read(&entry, &input.path).map_err(text)?);
    if source.text().contains('\0') {
        let uri = resources::uri(&entry, &input.path);
        return Err(format!("{} is not text; it is the resource {uri}", input.path));
    }
    Ok(source.into_text())
}
