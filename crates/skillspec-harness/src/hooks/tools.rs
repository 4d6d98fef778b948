//! Maps each client's tools to the actions that they perform.

use std::path::{Path, PathBuf};

use skillspec_parser::files;
use skillspec_parser::shell::{TextEdit, listed, patched_files};

use super::fields::Fields;
use super::{Action, ToolCall, command, mcp, search};
use crate::{Harness, Machine};

// Tool names, in lower case.
const SHELL: &str = "bash shell powershell run_shell_command exec_command shell_command local_shell run_in_terminal";
/// These take a command only in some of their uses.
const MAYBE_SHELL: &str = "monitor send_to_terminal write_bash write_powershell";
const READ: &str = "read read_file view view_image notebookread";
const SEARCH: &str = "grep rg grep_search search_file_content";
const LIST: &str = "glob ls list_directory list_dir";
const WRITE: &str = "write edit multiedit notebookedit write_file replace create create_file delete strreplace \
    str_replace_editor replace_string_in_file apply_patch applypatch insert_edit_into_file edit_notebook_file \
    create_directory edit_file delete_file undo_edit";
const FETCH: &str = "webfetch web_fetch fetch_webpage read_web_page";
const WEB_SEARCH: &str = "websearch web_search google_web_search";
/// To-do lists and plans, questions, skills, subagents, and waiting for commands that already run.
const HOUSEKEEPING: &str = "todowrite todoread todo_write todo_read write_todos update_todo manage_todo_list sql \
    taskcreate taskupdate taskget tasklist update_plan update_topic report_intent \
    enterplanmode exitplanmode enter_plan_mode exit_plan_mode plan_enter plan_exit \
    askuserquestion ask_user request_user_input question \
    skill activate_skill toolsearch tool_search \
    agent task spawn_agent wait_agent invoke_agent runsubagent listagents list_agents read_agent write_agent \
    sendmessage complete_task task_complete \
    taskoutput taskstop bashoutput killshell read_bash stop_bash list_bash read_powershell stop_powershell \
    list_powershell read_background_output list_background_processes get_terminal_output shell_command_status";

const PATH: &str =
    "file_path notebook_path absolute_path filePath target_file path dir_path dirPath";

/// The tool call that `payload` describes. If a shell call names its own working directory, `cwd`
/// is set to that.
pub(super) fn call(
    machine: &Machine,
    client: Harness,
    event: &str,
    payload: &Fields,
    cwd: &mut Option<PathBuf>,
) -> Result<ToolCall, String> {
    // Windsurf has an event for each kind of tool, and puts what it knows in `tool_info`.
    let info = payload.object("tool_info");
    let (raw, quoted) = input(payload);
    let nested = Fields::salvage(quoted.as_deref().or(raw).unwrap_or_default()).0;
    let (name, input) = match event {
        "beforeShellExecution" => ("Shell".to_owned(), payload),
        "beforeReadFile" => ("Read".to_owned(), payload),
        "pre_run_command" | "post_run_command" => ("Shell".to_owned(), &nested),
        "pre_read_code" | "post_read_code" => ("Read".to_owned(), &nested),
        "pre_write_code" | "post_write_code" => ("Write".to_owned(), &nested),
        _ => {
            let name = payload.text("tool_name toolName").or_else(|| info.text("mcp_tool_name"));
            (name.ok_or("it names no tool")?, &nested)
        }
    };
    let name = mcp::full_name(machine, client, &name, payload).unwrap_or(name);
    let lower = name.to_ascii_lowercase();
    let actions = if mcp::is_tool(&name) {
        mcp::actions(&name, input)
    } else {
        actions(client, &lower, input, quoted.as_deref(), cwd.as_deref())
            .ok_or_else(|| format!("the input of {name} is not as expected"))?
    };
    if let ([Action::Shell(_)], Some(folder)) =
        (&actions[..], input.text("dir_path directory workdir working_directory cwd"))
    {
        *cwd = Some(files::normalize(&cwd.take().unwrap_or_default().join(folder)));
    }
    Ok(ToolCall {
        name,
        id: payload.text("tool_use_id"),
        housekeeping: listed(HOUSEKEEPING, &lower) || lower.starts_with("collaboration"),
        input_sha256: raw.filter(|_| actions.is_empty()).map(|json| files::sha256(json.as_bytes())),
        actions,
    })
}

/// The JSON of the call's input. Some clients send a string, which may itself be JSON, so that is
/// given too.
pub(super) fn input<'a>(payload: &Fields<'a>) -> (Option<&'a str>, Option<String>) {
    let of_mcp_tool = payload.object("tool_info").raw("mcp_tool_arguments");
    let raw = of_mcp_tool.or(payload.raw("tool_input toolArgs tool_info"));
    (raw, raw.and_then(|json| serde_json::from_str(json).ok()))
}

/// `None` when a known tool lacks the field that says what it acts on.
fn actions(
    client: Harness,
    tool: &str,
    input: &Fields,
    quoted: Option<&str>,
    cwd: Option<&Path>,
) -> Option<Vec<Action>> {
    let run = || command::action(input, command::shell_of(client, tool));
    let all = |texts: Vec<String>, action: fn(String) -> Action| {
        (!texts.is_empty()).then(|| texts.into_iter().map(action).collect())
    };
    Some(match tool {
        _ if listed(SHELL, tool) => vec![run()?],
        _ if listed(MAYBE_SHELL, tool) => run().into_iter().collect(),
        _ if listed(READ, tool) => vec![Action::Read(input.text(PATH)?)],
        "read_many_files" => all(input.texts("include paths"), Action::Read)?,
        _ if listed(SEARCH, tool) => search::actions(client, input, paths(input), cwd),
        _ if listed(LIST, tool) => paths(input).into_iter().map(Action::Read).collect(),
        "str_replace_editor" if input.text("command").as_deref() == Some("view") => {
            vec![Action::Read(input.text(PATH)?)]
        }
        "multi_replace_string_in_file" => {
            let edits = input.objects("replacements");
            all(edits.iter().map(|edit| edit.text(PATH)).collect::<Option<_>>()?, Action::Write)?
        }
        _ if listed(WRITE, tool) => match input.text(PATH) {
            Some(path) => vec![Action::Write(path)],
            None => {
                let patch =
                    input.text("command patch patchText input").or(quoted.map(str::to_owned))?;
                patched_files(&patch)
                    .into_iter()
                    .map(|path| Action::Write(path.to_owned()))
                    .collect()
            }
        },
        _ if listed(FETCH, tool) => match all(input.texts("url urls"), Action::Fetch) {
            Some(fetches) => fetches,
            None => urls(&input.text("prompt")?),
        },
        _ if listed(WEB_SEARCH, tool) => vec![Action::Fetch(String::new())],
        "skill" | "activate_skill" => {
            input.text("skill name").map(Action::Skill).into_iter().collect()
        }
        _ => Vec::new(),
    })
}

/// The files and folders that a search or a listing starts from.
fn paths(input: &Fields) -> Vec<String> {
    let mut paths = input.texts("paths");
    paths.extend(input.text(PATH));
    if paths.is_empty() { vec![".".to_owned()] } else { paths }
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

impl ToolCall {
    /// The call that a transcript records, with the edits that it spells out. `input` is JSON, and
    /// `cwd` is moved as by a hook's payload.
    pub(crate) fn recorded(
        client: Harness,
        name: &str,
        input: &str,
        cwd: &mut Option<PathBuf>,
    ) -> Option<(Self, Vec<TextEdit>)> {
        let payload =
            format!(r#"{{"tool_name":{},"tool_input":{input}}}"#, serde_json::Value::from(name));
        let call = call(&Machine::default(), client, "", &Fields::salvage(&payload).0, cwd).ok()?;
        let edits = super::text_edits(payload.as_bytes(), &call);
        Some((call, edits))
    }
}
