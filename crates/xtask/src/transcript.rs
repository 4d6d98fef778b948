//! Writes made-up transcripts in Claude Code's format.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The rows of one agent.
pub struct Transcript {
    /// The file's content so far.
    pub text: String,
    /// The day of December 2026 that the next rows have.
    pub day: u32,
    /// The second of that day. Each row adds one.
    pub second: u32,
    /// The id of the subagent, if it is one.
    pub agent: Option<&'static str>,
    session: String,
    cwd: PathBuf,
}

impl Transcript {
    /// A session that works in `cwd`.
    pub fn new(session: &str, cwd: &Path) -> Self {
        Self {
            text: String::new(),
            day: 1,
            second: 0,
            agent: None,
            session: session.to_owned(),
            cwd: cwd.to_owned(),
        }
    }

    /// Adds a row of the type `kind`, with `more` fields.
    pub fn row(&mut self, kind: &str, content: Value, mut more: Value) -> &mut Self {
        self.second += 1;
        let (day, second) = (self.day, self.second % 86_400);
        let time = format!(
            "2026-12-{day:02}T{:02}:{:02}:{:02}Z",
            second / 3600,
            second / 60 % 60,
            second % 60
        );
        let mut row = json!({
            "isSidechain": self.agent.is_some(), "agentId": self.agent, "type": kind,
            "message": { "role": kind, "content": content }, "timestamp": time, "cwd": self.cwd, "sessionId": self.session,
        });
        row.as_object_mut()
            .into_iter()
            .zip(more.as_object_mut())
            .for_each(|(row, more)| row.append(more));
        let _ = writeln!(self.text, "{row}");
        self
    }

    /// Adds a prompt of the user's.
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.row("user", text.into(), Value::Null)
    }

    /// Adds a call and its result.
    pub fn call(&mut self, tool: &str, input: Value, result: &str, is_error: bool) -> &mut Self {
        let id = format!("call-{}", self.second);
        self.row(
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
            Value::Null,
        );
        let block = json!([{ "tool_use_id": id, "type": "tool_result", "content": result, "is_error": is_error }]);
        self.row(
            "user",
            block,
            json!({ "toolUseResult": { "stdout": result, "interrupted": false } }),
        )
    }

    /// Adds a shell command that exits with `code`.
    pub fn shell(&mut self, line: &str, code: i32) -> &mut Self {
        let result = if code == 0 { String::new() } else { format!("Exit code {code}\n") };
        self.call("Bash", json!({ "command": line }), &result, code != 0)
    }

    /// Adds an edit of the file at `path`.
    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.call(
            "Edit",
            json!({ "file_path": self.cwd.join(path), "old_string": "a", "new_string": "b" }),
            "",
            false,
        )
    }

    /// Adds the activation of the project's skill `name`, whose text is `body`.
    pub fn skill(&mut self, name: &str, body: &str) -> &mut Self {
        let text = format!(
            "Base directory for this skill: {}/.claude/skills/{name}\n\n{body}",
            self.cwd.display()
        );
        self.call("Skill", json!({ "skill": name }), "", false);
        self.row("user", json!([{ "type": "text", "text": text }]), json!({ "isMeta": true }))
    }

    /// Writes the file to where Claude Code keeps it under `home`, and returns its path.
    pub fn save(&self, home: &Path) -> PathBuf {
        let name = self.agent.map_or(String::new(), |agent| format!("/subagents/agent-{agent}"));
        let file = home.join(format!(".claude/projects/project/{}{name}.jsonl", self.session));
        crate::write(&file, &self.text);
        file
    }
}
