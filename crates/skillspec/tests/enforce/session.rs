//! A stand-in for an agent client: it sends the events of each call, and runs the call between them.

use std::cell::Cell;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use xtask::{Output, Sandbox};

pub(crate) const START: &str = "skillspec run-loop ship --input 'ship it' --guide agent";

/// A project that holds the contract `ship`.
pub(crate) fn project() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/ship"), "ship").write(".git/HEAD", "");
    sandbox
}

/// The folder of the project's first run.
pub(crate) fn run_dir(sandbox: &Sandbox) -> PathBuf {
    let runs = std::fs::read_dir(sandbox.path(".skillspec/traces")).unwrap();
    runs.map(|entry| entry.unwrap().path()).min().unwrap()
}

pub(crate) fn ledger(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(run_dir(sandbox).join("execution.jsonl")).unwrap()
}

pub(crate) fn rows(sandbox: &Sandbox, event: &str) -> Vec<Value> {
    let all = ledger(sandbox);
    let rows = all.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["event"] == event).collect()
}

/// The grade of the obligation about `name` in a report of `trace align`.
pub(crate) fn grade<'a>(report: &'a Value, name: &str) -> &'a Value {
    let about =
        |found: &&Value| found["id"].as_str().unwrap().rsplit(['/', ':']).next() == Some(name);
    let found = report["obligations"].as_array().unwrap().iter().find(about);
    &found.unwrap_or_else(|| panic!("no {name} in {report:#}"))["grade"]
}

/// What the handler printed; null for nothing.
#[derive(Debug)]
pub(crate) struct Reply(pub(crate) Value);

impl Reply {
    /// `deny`, `ask`, `block`, or `pass` if there is no decision.
    pub(crate) fn decision(&self) -> &str {
        self.find(&["/hookSpecificOutput/permissionDecision", "/decision", "/permission"])
            .unwrap_or("pass")
    }

    /// The reason, or the added context.
    pub(crate) fn text(&self) -> &str {
        let places = [
            "/hookSpecificOutput/permissionDecisionReason",
            "/hookSpecificOutput/additionalContext",
            "/reason",
        ];
        self.find(&places).unwrap_or_default()
    }

    fn find(&self, pointers: &[&str]) -> Option<&str> {
        pointers.iter().find_map(|pointer| self.0.pointer(pointer)?.as_str())
    }
}

pub(crate) struct Session<'a> {
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) client: &'static str,
    pub(crate) id: &'static str,
    pub(crate) mode: &'static str,
    /// Minutes since the test began.
    pub(crate) minutes: Cell<u64>,
    calls: Cell<u32>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, client: &'static str, id: &'static str) -> Self {
        Self { sandbox, client, id, mode: "enforce", minutes: Cell::new(0), calls: Cell::new(0) }
    }

    /// A session that has begun a run of `ship`.
    pub(crate) fn started(sandbox: &'a Sandbox, client: &'static str) -> Self {
        let session = Self::new(sandbox, client, "first");
        session.shell(START).ok();
        session
    }

    fn timed(&self, mut command: Command) -> Command {
        command
            .env("SKILLSPEC_NOW_MS", (1_800_000_000_000 + self.minutes.get() * 60_000).to_string());
        command
    }

    /// Runs a line in the user's own terminal.
    pub(crate) fn user(&self, line: &str) -> Output {
        xtask::run(self.timed(self.sandbox.program("sh")).args(["-c", line]))
    }

    pub(crate) fn send_bytes(&self, payload: impl AsRef<[u8]>) -> Reply {
        let mut handler =
            self.timed(self.sandbox.command(["hook", "run", self.client, "--mode", self.mode]));
        let output = xtask::run_with_input(&mut handler, payload).ok();
        assert_eq!(output.stderr, "");
        Reply(if output.stdout.is_empty() { Value::Null } else { output.json() })
    }

    pub(crate) fn send(&self, event: &str, fields: Value) -> Reply {
        let mut payload = json!({ "session_id": self.id, "cwd": self.sandbox.project(), "hook_event_name": event });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.send_bytes(payload.to_string())
    }

    fn call(&self, tool: &str, input: Value) -> Value {
        let id = (self.client != "gemini").then(|| format!("call-{}", self.calls.get()));
        json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id })
    }

    fn shell_call(&self, line: &str) -> Value {
        self.call(
            if self.client == "gemini" { "run_shell_command" } else { "Bash" },
            json!({ "command": line }),
        )
    }

    fn announce(&self, call: impl FnOnce() -> Value) -> Reply {
        self.calls.set(self.calls.get() + 1);
        self.send(if self.client == "gemini" { "BeforeTool" } else { "PreToolUse" }, call())
    }

    pub(crate) fn before_tool(&self, tool: &str, input: Value) -> Reply {
        self.announce(|| self.call(tool, input))
    }

    /// Sends the event that comes before a shell command, and does not run the command.
    pub(crate) fn before(&self, line: &str) -> Reply {
        self.announce(|| self.shell_call(line))
    }

    /// Sends the event that says a shell command has ended with `code`.
    pub(crate) fn after(&self, line: &str, code: i32, output: &str) -> Reply {
        let mut call = self.shell_call(line);
        let (event, key, result) = match (self.client, code) {
            ("claude", 0) => {
                ("PostToolUse", "tool_response", json!({ "stdout": output, "interrupted": false }))
            }
            ("claude", _) => {
                ("PostToolUseFailure", "error", json!(format!("Exit code {code}\n{output}")))
            }
            ("gemini", _) => {
                let content = format!("Output: {output}\nExit Code: {code}\nProcess Group PGID: 7");
                ("AfterTool", "tool_response", json!({ "llmContent": content }))
            }
            _ => ("PostToolUse", "tool_response", json!(output)),
        };
        call[key] = result;
        self.send(event, call)
    }

    /// Sends both events of a command that the hook allows, and does not run the command.
    #[track_caller]
    pub(crate) fn pretend(&self, line: &str, code: i32) {
        assert_eq!(self.before(line).0, Value::Null);
        self.after(line, code, "");
    }

    /// Runs a command that the hook allows in the session's shell, with both events.
    #[track_caller]
    pub(crate) fn shell(&self, line: &str) -> Output {
        assert_eq!(self.before(line).0, Value::Null);
        let output = self.unannounced(line);
        self.after(line, output.code, &output.stdout);
        output
    }

    /// Like [`Self::shell`], and returns what the hook adds to the command's result.
    #[track_caller]
    pub(crate) fn told(&self, line: &str) -> String {
        assert_eq!(self.before(line).0, Value::Null);
        let output = self.unannounced(line);
        self.after(line, output.code, &output.stdout).text().to_owned()
    }

    pub(crate) fn prompt(&self, text: &str) -> Reply {
        self.send("UserPromptSubmit", json!({ "prompt": text }))
    }

    /// Runs a line in the session's shell with no event.
    pub(crate) fn unannounced(&self, line: &str) -> Output {
        match self.client {
            "claude" => self.user(&format!("export CLAUDE_CODE_SESSION_ID={}; {line}", self.id)),
            "codex" => self.user(&format!("export CODEX_SESSION_ID={}; {line}", self.id)),
            _ => self.user(line),
        }
    }

    /// Advances the run from the phase `verify` to `publish`.
    pub(crate) fn advance(&self) {
        self.pretend("git diff", 0);
        self.shell("skillspec progress done").ok();
    }

    pub(crate) fn report(&self) -> Value {
        self.user(&format!("skillspec trace align {} --json", run_dir(self.sandbox).display()))
            .json()
    }
}
