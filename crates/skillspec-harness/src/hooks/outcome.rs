//! Works out how a tool call ended. Each client reports that differently, and none reports it in
//! full.

use std::path::PathBuf;

use serde_json::Value;
use skillspec_parser::files;

use super::fields::Fields;
use super::{Action, ToolCall, mcp, transcript};
use crate::Harness;

/// The result of a tool call, as far as the client reveals it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outcome {
    status: CallStatus,
    output: String,
    /// It came in the client's separate event for failures.
    pub(super) failure_event: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
enum CallStatus {
    #[default]
    Unknown,
    Exit(i32),
    /// Exit status 1 from a program for which that is a normal result, such as `grep` or `diff`.
    Answered,
    /// The tool reported an error, and no exit status.
    Failed,
    /// The status must be looked up in the client's transcript, under the call's id.
    InTranscript {
        file: PathBuf,
        call: String,
    },
}

impl Outcome {
    pub(super) fn read(client: Harness, call: &ToolCall, payload: &Fields, failed: bool) -> Self {
        const RESPONSE: &str = "tool_response tool_output tool_result toolResult";
        let response = payload.object(RESPONSE);
        let shell = matches!(call.actions[..], [Action::Shell(_)]);
        let status = match client {
            _ if failed => {
                let error = payload.text("error error_message").unwrap_or_default();
                number_after(&error, "Exit code ").map_or(CallStatus::Failed, CallStatus::Exit)
            }
            _ if (!shell || mcp::is_tool(&call.name))
                && (response.raw("error").is_some() || response.get("isError") == Some(true)) =>
            {
                CallStatus::Failed
            }
            _ if !shell => CallStatus::Exit(0),
            // Each server has its own way to tell how a command ended.
            _ if mcp::is_tool(&call.name) => CallStatus::Unknown,
            Harness::Codex => match (payload.text("transcript_path"), call.id.clone()) {
                (Some(file), Some(call)) => CallStatus::InTranscript { file: file.into(), call },
                _ => CallStatus::Unknown,
            },
            Harness::Claude => claude(&response),
            Harness::Gemini => gemini(&response),
            Harness::Copilot => copilot(&response).map_or(CallStatus::Unknown, CallStatus::Exit),
            Harness::OpenCode | Harness::Amp => {
                response.get("exit").map_or(CallStatus::Unknown, CallStatus::Exit)
            }
            _ => {
                let output = payload.text("tool_output").unwrap_or_default();
                Fields::salvage(&output)
                    .0
                    .get("exitCode")
                    .map_or(CallStatus::Unknown, CallStatus::Exit)
            }
        };
        let output = payload.raw(RESPONSE).or(payload.raw("error")).unwrap_or_default().to_owned();
        Self { status, output, failure_event: failed }
    }

    /// The result of a call that a transcript records. `output` is JSON.
    pub(crate) fn recorded(exit: Option<i32>, output: &str) -> Self {
        let status = exit.map_or(CallStatus::Unknown, CallStatus::Exit);
        Self { status, output: output.to_owned(), failure_event: false }
    }

    /// The same for a shell command in Gemini CLI, which gives the status in the `output` of `response`.
    pub(crate) fn recorded_by_gemini(response: &Fields) -> Self {
        Self {
            status: gemini(response),
            ..Self::recorded(None, response.raw("output").unwrap_or_default())
        }
    }

    /// The exit status, where it can be known. This may read the client's transcript.
    pub fn exit(&self) -> Option<i32> {
        match &self.status {
            CallStatus::Exit(code) => Some(*code),
            CallStatus::Answered => Some(1),
            CallStatus::InTranscript { file, call } => transcript::codex_exit(file, call),
            CallStatus::Unknown | CallStatus::Failed => None,
        }
    }

    /// Whether the client counts the call a success although its status is not 0.
    pub fn is_completed(&self) -> bool {
        self.status == CallStatus::Answered
    }

    /// Whether the tool itself failed, so that the call may have done nothing.
    pub fn is_tool_error(&self) -> bool {
        self.status == CallStatus::Failed
    }

    /// The texts of the result, each on lines of its own. The client may have cut them short.
    #[doc(hidden)]
    pub fn text(&self) -> String {
        let mut left: Vec<Value> = serde_json::from_str(&self.output).into_iter().collect();
        let mut texts = Vec::new();
        while let Some(value) = left.pop() {
            match value {
                Value::String(text) => texts.push(text),
                Value::Array(items) => left.extend(items.into_iter().rev()),
                Value::Object(fields) => left.extend(fields.into_values().rev()),
                _ => {}
            }
        }
        texts.join("\n")
    }

    /// The SHA-256 of the result as the client reported it.
    pub fn output_sha256(&self) -> Option<String> {
        (!self.output.is_empty()).then(|| files::sha256(self.output.as_bytes()))
    }
}

fn number_after(text: &str, label: &str) -> Option<i32> {
    text.strip_prefix(label)?.split_whitespace().next()?.parse().ok()
}

/// Claude Code's success event also covers a command that is still running, and exit status 1 from
/// `grep`, `diff` and `test`.
fn claude(response: &Fields) -> CallStatus {
    if response.raw("backgroundTaskId timedOutAfterMs").is_some()
        || response.get("interrupted") != Some(false)
    {
        CallStatus::Unknown
    } else if response.raw("exitMeaning returnCodeInterpretation").is_some() {
        CallStatus::Answered
    } else {
        CallStatus::Exit(0)
    }
}

/// Gemini CLI prints a status other than 0 on the line between the output and the process group's
/// id.
fn gemini(response: &Fields) -> CallStatus {
    let content = response.text("llmContent output").unwrap_or_default();
    let Some((before, _)) = content.rsplit_once("\nProcess Group PGID:") else {
        return CallStatus::Unknown;
    };
    let last = before.lines().next_back().unwrap_or_default();
    let no_status = ["Signal:", "Error:", "Background PIDs:"];
    match number_after(last, "Exit Code: ") {
        Some(code) => CallStatus::Exit(code),
        None if no_status.iter().any(|label| last.starts_with(label)) => CallStatus::Unknown,
        None => CallStatus::Exit(0),
    }
}

/// Copilot CLI ends the result of a finished command with a line such as
/// `<shellId: 1 completed with exit code 3>`.
fn copilot(response: &Fields) -> Option<i32> {
    let text = response.text("text_result_for_llm textResultForLlm")?;
    let (_, note) = text.trim_end().strip_suffix('>')?.rsplit_once('<')?;
    note.rsplit_once(" with exit code ")?.1.parse().ok()
}
