//! The three tools. Their descriptions are in every request to the model, so they are short.

use std::sync::PoisonError;

use rmcp::ErrorData;
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use skillspec_engine::Error;
use skillspec_engine::load::{LoadOptions, find_skill};
use skillspec_index::listing::shorten;
use skillspec_index::{Band, Entry, Index, resources};
use skillspec_parser::Source;
use skillspec_parser::text::list_with_ellipsis;

use super::Server;
use crate::discover::{load, route};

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
    /// Of a long skill, from 1.
    page: Option<usize>,
    /// Give it again.
    #[serde(default)]
    force: bool,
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
    tool: fn(&mut Index, T, &Server) -> Reply,
) -> Reply {
    let input = serde_json::from_value(input.into()).map_err(text)?;
    tool(&mut server.index().map_err(text)?, input, server)
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn search(index: &mut Index, input: Search, _: &Server) -> Reply {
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
    find_skill(index, name).map_err(|error| match error {
        Error::AmbiguousSkill { ids, .. } => {
            format!("Different skills are named {name}; use one of: {}.", ids.join(", "))
        }
        Error::UnknownSkill { nearest: Some(id), .. } => {
            format!("No available skill is named {name}. Did you mean {id}?")
        }
        Error::UnknownSkill { .. } | Error::ManualOnly(_) => {
            format!("No available skill is named {name}. Call search_skills.")
        }
        error => text(error),
    })
}

fn load(index: &mut Index, input: Load, server: &Server) -> Reply {
    let entry = find(index, &input.name)?;
    let files = match &resources::bundled(&entry)[..] {
        [] => String::new(),
        some => {
            format!("\nFiles for read_skill_file: {}\n", list_with_ellipsis(some, MAX_LISTED_FILES))
        }
    };
    let mut options = LoadOptions::default();
    (options.arguments, options.force, options.page) = (input.arguments, input.force, input.page);
    let limit = server.env.machine().output_limit().unwrap_or(load::PAGE_BYTES);
    options.page_bytes = Some(limit.saturating_sub(files.len()));
    let mut connection = server.connection.lock().unwrap_or_else(PoisonError::into_inner);
    let skill = server.env.load_for(&mut connection, &entry, &options).map_err(text)?;
    let next = format!("repeat this call with page {}", skill.page + 1);
    let reply = load::text(&skill, "repeat this call with force", &next);
    Ok(if skill.body.is_some() && skill.page == skill.pages { reply + &files } else { reply })
}

fn read_file(index: &mut Index, input: ReadFile, _: &Server) -> Reply {
    let entry = find(index, &input.name)?;
    let source = Source::decode(resources::read(&entry, &input.path).map_err(text)?);
    if source.text().contains('\0') {
        let uri = resources::uri(&entry, &input.path);
        return Err(format!("{} is not text; it is the resource {uri}", input.path));
    }
    Ok(source.into_text())
}
