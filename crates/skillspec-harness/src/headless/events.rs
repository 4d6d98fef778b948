//! Reads the JSON lines that Claude Code and Codex print while they work.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Value, json};
use skillspec_parser::shell;

use super::MAX_OUTPUT;
use crate::hooks::Action;

/// How a session ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// The agent finished its turn.
    Completed,
    /// The agent used up its turns.
    OutOfTurns,
    /// The client crashed, hung or met a limit, which says nothing of the agent's work.
    Failed(String),
}

/// A tool call, under Claude Code's names.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// Such as `Bash`.
    pub tool: String,
    /// Its arguments.
    pub input: Value,
}

impl Call {
    /// The shell line, if the call runs one.
    pub fn command(&self) -> Option<&str> {
        self.input["command"].as_str().filter(|_| self.tool == "Bash")
    }

    /// The skill that the call invokes, or whose `SKILL.md` it reads.
    pub fn skill(&self) -> Option<String> {
        let text = |key| self.input[key].as_str().map(str::to_owned);
        match &*self.tool {
            "Skill" => Some(text("skill")?.trim_start_matches('/').to_owned()),
            "Read" => Action::Read(text("file_path")?).skill_read(),
            _ => Action::Shell(self.command()?.to_owned()).skill_read(),
        }
    }
}

/// What an agent did with a task.
#[derive(Debug, Clone, PartialEq)]
pub struct Session {
    /// Whether its work can be graded.
    pub ending: Ending,
    /// Its last message.
    pub answer: String,
    /// Its calls, in order.
    pub calls: Vec<Call>,
    /// Input and output tokens, cached ones included.
    pub tokens: u64,
    /// If the client reports it.
    pub cost_usd: Option<f64>,
    /// If the client reports it.
    pub model: Option<String>,
}

impl Default for Session {
    fn default() -> Self {
        let (ending, answer) = (Ending::Failed(String::new()), String::new());
        Self { ending, answer, calls: Vec::new(), tokens: 0, cost_usd: None, model: None }
    }
}

impl Session {
    /// Lines that are not events, or are too long, are passed over.
    pub(super) fn of_events(file: &Path) -> io::Result<Self> {
        let (mut reader, mut line) = (BufReader::new(File::open(file)?), Vec::new());
        let mut session = Self::default();
        while reader.by_ref().take(MAX_OUTPUT).read_until(b'\n', &mut line)? > 0 {
            session.add(&serde_json::from_slice(&line).unwrap_or_default());
            line.clear();
        }
        Ok(session)
    }

    fn add(&mut self, event: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        match event["type"].as_str().unwrap_or_default() {
            "system" if event["model"].is_string() => self.model = Some(text(&event["model"])),
            "assistant" => {
                for part in event["message"]["content"].as_array().into_iter().flatten() {
                    if part["type"] == "tool_use" {
                        self.calls
                            .push(Call { tool: text(&part["name"]), input: part["input"].clone() });
                    } else if part["type"] == "text" && event["parent_tool_use_id"].is_null() {
                        self.answer = text(&part["text"]);
                    }
                }
            }
            "result" => {
                self.count(event, &["cache_creation_input_tokens", "cache_read_input_tokens"]);
                self.cost_usd = event["total_cost_usd"].as_f64();
                let said = event["result"].as_str();
                self.ending = if event["subtype"] == "error_max_turns" {
                    Ending::OutOfTurns
                } else if event["is_error"] == true {
                    let said = said.or(event["errors"][0].as_str()).or(event["subtype"].as_str());
                    Ending::Failed(said.unwrap_or_default().to_owned())
                } else {
                    said.into_iter().for_each(|said| said.clone_into(&mut self.answer));
                    Ending::Completed
                };
            }
            "item.completed" => self.add_item(&event["item"]),
            "turn.completed" => {
                self.count(event, &[]);
                self.ending = Ending::Completed;
            }
            "turn.failed" => self.ending = Ending::Failed(text(&event["error"]["message"])),
            "error" if self.ending != Ending::Completed => {
                self.ending = Ending::Failed(text(&event["message"]));
            }
            _ => {}
        }
    }

    fn add_item(&mut self, item: &Value) {
        let mut call = |tool: &str, input| self.calls.push(Call { tool: tool.to_owned(), input });
        match item["type"].as_str().unwrap_or_default() {
            "agent_message" => {
                item["text"].as_str().unwrap_or_default().clone_into(&mut self.answer)
            }
            "command_execution" => {
                let line = item["command"].as_str().unwrap_or_default();
                call("Bash", json!({ "command": inside_shell(line).as_deref().unwrap_or(line) }));
            }
            "file_change" => {
                for change in item["changes"].as_array().into_iter().flatten() {
                    let tool = if change["kind"] == "add" { "Write" } else { "Edit" };
                    call(tool, json!({ "file_path": change["path"] }));
                }
            }
            _ => {}
        }
    }

    fn count(&mut self, event: &Value, cached: &[&str]) {
        let keys = ["input_tokens", "output_tokens"].iter().chain(cached);
        let tokens = keys.filter_map(|key| event["usage"][key].as_u64());
        self.tokens = tokens.fold(self.tokens, u64::saturating_add);
    }
}

/// The agent's own line, which Codex reports as `bash -lc LINE`.
fn inside_shell(line: &str) -> Option<String> {
    let script = shell::parse(line).ok()?;
    let words = script.commands.iter().find_map(|command| match &command.words[..] {
        [shell, option, inner] if line.starts_with(shell.text()) => {
            Some((option.text(), inner.text()))
        }
        _ => None,
    });
    words.filter(|(option, _)| ["-c", "-lc"].contains(option)).map(|(_, inner)| inner.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session(events: &[Value]) -> Session {
        let mut session = Session::default();
        events.iter().for_each(|event| session.add(event));
        session
    }

    #[test]
    fn a_rate_limit_is_not_an_answer() {
        let claude =
            json!({ "type": "result", "subtype": "success", "is_error": true, "result": "429" });
        let codex = json!({ "type": "turn.failed", "error": { "message": "429" } });
        for event in [claude, codex] {
            assert_eq!(session(&[event]).ending, Ending::Failed("429".to_owned()));
        }
    }

    #[test]
    fn codex_reads_a_skill_and_recovers_from_an_error() {
        let line = "/bin/bash -lc 'cat .agents/skills/tidy/SKILL.md'";
        let usage = json!({ "input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 5 });
        let session = session(&[
            json!({ "type": "error", "message": "Reconnecting" }),
            json!({ "type": "item.completed", "item": { "type": "command_execution", "command": line } }),
            json!({ "type": "turn.completed", "usage": usage }),
        ]);
        assert_eq!((&session.ending, session.tokens), (&Ending::Completed, 105));
        assert_eq!(session.calls[0].command(), Some("cat .agents/skills/tidy/SKILL.md"));
        assert_eq!(session.calls[0].skill().as_deref(), Some("tidy"));
    }
}
