//! Codex's rows. An item holds a call together with its result.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillspec_parser::shell::TextEdit;
use skillspec_parser::text::{join, shell_quote};

use super::lines::Parser;
use super::{Activated, Call, Ending, Step};
use crate::Harness;
use crate::hooks::fields::Fields;
use crate::hooks::{Action, Outcome, ToolCall};
use crate::transcripts::{between, skill_at};

pub(super) struct Rows {
    is_subagent: bool,
    has_items: bool,
    /// Whether the model has called a tool. Only the items say what such a call did.
    has_raw_calls: bool,
}

impl Rows {
    pub(super) fn new(is_subagent: bool) -> Self {
        Self { is_subagent, has_items: false, has_raw_calls: false }
    }

    fn item(&self, item: &Fields, steps: &mut Vec<Step>) -> Option<()> {
        let has_run = item.is("status", "completed") || item.raw("exit_code").is_some();
        let ending = |exit, output| {
            if has_run { Ending::Ran(Outcome::recorded(exit, output)) } else { Ending::Refused }
        };
        let call = |name: &str, actions| ToolCall {
            name: name.to_owned(),
            actions,
            ..ToolCall::default()
        };
        let (call, edits, ending) = match item.get("type")? {
            "UserMessage" if !self.is_subagent => {
                let texts =
                    item.objects("content").into_iter().filter_map(|part| part.text("text"));
                steps.push(Step::Prompt(join(texts, "\n")));
                return None;
            }
            "CommandExecution" => {
                let line = match &item.texts("command")[..] {
                    [_, flags, script] if flags == "-c" || flags == "-lc" => script.clone(),
                    [line] => line.clone(),
                    words => join(words.iter().map(|word| shell_quote(word)), " "),
                };
                let output = item.raw("aggregated_output").unwrap_or_default();
                (
                    call("Bash", vec![Action::Shell(line)]),
                    Vec::new(),
                    ending(item.get("exit_code"), output),
                )
            }
            "FileChange" => {
                let changes: serde_json::Map<_, _> = item.get("changes")?;
                let moved = changes.values().filter_map(|change| change["move_path"].as_str());
                let paths = changes.keys().map(String::as_str).chain(moved);
                let writes = paths.map(|path| Action::Write(path.to_owned())).collect();
                (
                    call("apply_patch", writes),
                    changes.iter().map(edit).collect(),
                    ending(Some(0), ""),
                )
            }
            "McpToolCall" => {
                let name = format!("mcp__{}__{}", item.text("server")?, item.text("tool")?);
                let call =
                    Call::new(Harness::Codex, &name, item.raw("arguments").unwrap_or("{}"), None)?;
                (call.call, call.edits, ending(None, ""))
            }
            "WebSearch" => {
                let ran = Ending::Ran(Outcome::recorded(Some(0), ""));
                (call("web_search", vec![Action::Fetch(String::new())]), Vec::new(), ran)
            }
            _ => return None,
        };
        let cwd = item.text("cwd").map(|cwd| folder(&cwd));
        steps.push(Step::Call(Box::new(Call { call, edits, cwd: cwd.clone(), ending })));
        steps.extend(skill_read(item, cwd.as_deref()));
        None
    }
}

impl Parser for Rows {
    fn marks(&self) -> &'static [&'static str] {
        &["\"item_completed\"", "<skill>", "\"function_call\""]
    }

    fn row(&mut self, row: &Fields, steps: &mut Vec<Step>) {
        let payload = row.object("payload");
        self.has_raw_calls |= payload.is("type", "function_call");
        if payload.is("type", "item_completed") {
            self.has_items = true;
            self.item(&payload.object("item"), steps);
        } else if row.is("type", "response_item") && payload.is("role", "user") {
            let texts = payload.objects("content").into_iter().filter_map(|part| part.text("text"));
            steps.extend(texts.filter_map(|text| skill_named(&text)));
        }
    }

    fn finish(&mut self, steps: &mut Vec<Step>) {
        let why =
            "an older version of Codex wrote it, without the rows that say what each call did";
        steps.extend((self.has_raw_calls && !self.has_items).then(|| Step::Gap(why.to_owned())));
    }
}

/// A working directory, which may be given as a URL.
fn folder(text: &str) -> PathBuf {
    let Some(path) = text.strip_prefix("file://") else { return text.into() };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(&path).into()
}

fn edit((path, change): (&String, &Value)) -> TextEdit {
    let side = |sign| {
        let lines = change["unified_diff"].as_str().unwrap_or_default().lines();
        join(lines.filter_map(|line| line.strip_prefix(sign)), "\n")
    };
    let whole = change["content"].as_str().filter(|_| change["type"] == "add");
    TextEdit {
        path: path.clone(),
        removed: Some(side('-')),
        added: whole.map_or_else(|| side('+'), str::to_owned),
    }
}

/// The skill that the user named as `$name`.
fn skill_named(text: &str) -> Option<Step> {
    let (head, body) = text.strip_prefix("<skill>")?.split_once("</path>")?;
    Some(Step::Skill(Activated {
        name: between(head, "<name>", "</name>")?.to_owned(),
        folder: Path::new(head.split_once("<path>")?.1).parent().map(Path::to_owned),
        text: Some(body.trim_end().trim_end_matches("</skill>").trim().to_owned()),
    }))
}

/// The skill whose `SKILL.md` a command has printed.
fn skill_read(item: &Fields, cwd: Option<&Path>) -> Option<Step> {
    item.raw("parsed_cmd")
        .filter(|json| json.contains("SKILL.md") && item.get("exit_code") == Some(0))?;
    let commands = item.objects("parsed_cmd");
    let mut paths =
        commands.iter().filter(|it| it.is("type", "read")).filter_map(|it| it.text("path"));
    let (name, path) = paths.find_map(|path| Some((skill_at(&path)?, path)))?;
    let folder = cwd.unwrap_or(Path::new("")).join(path).parent().map(Path::to_owned);
    let text = item.text("aggregated_output").filter(|_| commands.len() == 1);
    Some(Step::Skill(Activated { name, folder, text }))
}
