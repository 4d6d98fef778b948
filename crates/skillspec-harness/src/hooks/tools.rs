//! Maps each client's tools to the actions that they perform.

use std::path::PathBuf;

use skillspec_parser::files;
use skillspec_parser::shell::{listed, patched_files};

use super::fields::Fields;
use super::{Action, ToolCall};

// Tool names, in lower case.
const SHELL: &str = "bash shell powershell run_shell_command exec_command shell_command local_shell run_in_terminal";
const READ: &str = "read read_file view view_image notebookread";
const SEARCH: &str = "grep rg grep_search search_file_content";
const LIST: &str = "glob ls list_directory list_dir";
const WRITE: &str = "write edit multiedit notebookedit write_file replace create create_file delete strreplace \
    str_replace_editor replace_string_in_file apply_patch applypatch";
const WEB_SEARCH: &str = "websearch web_search google_web_search";
const HOUSEKEEPING: &str = "agent task skill activate_skill toolsearch tool_search askuserquestion ask_user \
    request_user_input todowrite write_todos update_todo update_plan report_intent taskcreate taskupdate taskget \
    tasklist taskoutput taskstop bashoutput killshell enterplanmode exitplanmode spawn_agent wait_agent";

const PATH: &str = "file_path notebook_path absolute_path filePath target_file path dir_path";

/// The tool call that `payload` describes. If a shell call names its own working directory, `cwd`
/// is set to that.
pub(super) fn call(
    event: &str,
    payload: &Fields,
    cwd: &mut Option<PathBuf>,
) -> Result<ToolCall, String> {
    let (name, raw) = (payload.text("tool_name toolName"), payload.raw("tool_input toolArgs"));
    // Some clients send the input as a string, which may itself be JSON.
    let quoted: Option<String> = raw.and_then(|json| serde_json::from_str(json).ok());
    let nested = Fields::salvage(quoted.as_deref().or(raw).unwrap_or_default()).0;
    let (name, input) = match event {
        "beforeShellExecution" => ("Shell".to_owned(), payload),
        "beforeReadFile" => ("Read".to_owned(), payload),
        _ => (name.ok_or("it names no tool")?, &nested),
    };
    let lower = name.to_ascii_lowercase();
    let actions = actions(&lower, input, quoted.as_deref())
        .ok_or_else(|| format!("the input of {name} is not as expected"))?;
    if let (true, Some(folder)) =
        (listed(SHELL, &lower), input.text("dir_path directory workdir working_directory cwd"))
    {
        *cwd = Some(files::normalize(&cwd.take().unwrap_or_default().join(folder)));
    }
    Ok(ToolCall {
        name: mcp_name(&name, payload).unwrap_or(name),
        id: payload.text("tool_use_id"),
        housekeeping: listed(HOUSEKEEPING, &lower) || lower.starts_with("collaboration"),
        input_sha256: raw.filter(|_| actions.is_empty()).map(|json| files::sha256(json.as_bytes())),
        actions,
    })
}

/// `None` when a known tool lacks the field that says what it acts on.
fn actions(tool: &str, input: &Fields, quoted: Option<&str>) -> Option<Vec<Action>> {
    let folder = || input.text(PATH).unwrap_or_else(|| ".".to_owned());
    Some(match tool {
        _ if listed(SHELL, tool) => vec![Action::Shell(command(input)?)],
        "monitor" => command(input).map(Action::Shell).into_iter().collect(),
        _ if listed(READ, tool) => vec![Action::Read(input.text(PATH)?)],
        "read_many_files" => {
            input.get::<Vec<String>>("include paths")?.into_iter().map(Action::Read).collect()
        }
        _ if listed(SEARCH, tool) => match input.text("glob include include_pattern") {
            Some(glob) => vec![
                Action::Read(folder()),
                Action::Read(format!("{}/{}", folder(), glob.replace("**/", ""))),
            ],
            None => vec![Action::Read(folder())],
        },
        _ if listed(LIST, tool) => vec![Action::Read(folder())],
        "str_replace_editor" if input.text("command").as_deref() == Some("view") => {
            vec![Action::Read(input.text(PATH)?)]
        }
        _ if listed(WRITE, tool) => match input.text(PATH) {
            Some(path) => vec![Action::Write(path)],
            None => {
                let patch = input.text("command patch input").or(quoted.map(str::to_owned))?;
                patched_files(&patch)
                    .into_iter()
                    .map(|path| Action::Write(path.to_owned()))
                    .collect()
            }
        },
        "webfetch" | "web_fetch" => match input.text("url") {
            Some(url) => vec![Action::Fetch(url)],
            None => urls(&input.text("prompt")?),
        },
        _ if listed(WEB_SEARCH, tool) => vec![Action::Fetch(String::new())],
        "skill" | "activate_skill" => {
            input.text("skill name").map(Action::Skill).into_iter().collect()
        }
        _ => Vec::new(),
    })
}

fn command(input: &Fields) -> Option<String> {
    input.get("command cmd").or_else(|| {
        let quote = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
        Some(input.get::<Vec<String>>("command")?.iter().map(quote).collect::<Vec<_>>().join(" "))
    })
}

/// Gemini CLI's fetch tool takes a prompt with the addresses in it.
fn urls(prompt: &str) -> Vec<Action> {
    let found = prompt.split_whitespace().filter_map(|word| {
        let lower = word.to_ascii_lowercase();
        let start = ["http://", "https://"].iter().filter_map(|scheme| lower.find(scheme)).min()?;
        let url = word[start..].trim_end_matches(['.', ',', ';', ')', '>', '"', '\'']);
        Some(Action::Fetch(url.to_owned()))
    });
    let found: Vec<Action> = found.collect();
    if found.is_empty() { vec![Action::Fetch(String::new())] } else { found }
}

fn mcp_name(name: &str, payload: &Fields) -> Option<String> {
    let context = payload.object("mcp_context");
    let (server, tool) =
        context.text("server_name").zip(context.text("tool_name")).or_else(|| {
            let (server, tool) = name.strip_prefix("MCP:")?.split_once(':')?;
            Some((server.to_owned(), tool.to_owned()))
        })?;
    Some(format!("mcp__{server}__{tool}"))
}
