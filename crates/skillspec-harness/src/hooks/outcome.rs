//! Works out how a tool call ended. Each client reports that differently, and none reports it in
//! full.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use skillspec_parser::files;

use super::fields::Fields;
use super::{Action, ToolCall};
use crate::Harness;

/// How many bytes at the end of a transcript are searched: first a few, and then enough for a row
/// with long output.
const TAILS: [u64; 2] = [32 << 10, 4 << 20];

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
            Harness::Codex if shell => match (payload.text("transcript_path"), call.id.clone()) {
                (Some(file), Some(call)) => CallStatus::InTranscript { file: file.into(), call },
                _ => CallStatus::Unknown,
            },
            _ if !shell
                && (response.raw("error").is_some() || response.get("isError") == Some(true)) =>
            {
                CallStatus::Failed
            }
            _ if !shell => CallStatus::Exit(0),
            Harness::Claude => claude(&response),
            Harness::Gemini => gemini(&response),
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

    /// The exit status, where it can be known. This may read the client's transcript.
    pub fn exit(&self) -> Option<i32> {
        match &self.status {
            CallStatus::Exit(code) => Some(*code),
            CallStatus::Answered => Some(1),
            CallStatus::InTranscript { file, call } => {
                TAILS.iter().find_map(|&tail| in_transcript(file, call, tail))
            }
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
    let content = response.text("llmContent").unwrap_or_default();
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

fn in_transcript(path: &Path, call: &str, tail: u64) -> Option<i32> {
    let length = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(tail))).ok()?;
    file.take(tail).read_to_end(&mut bytes).ok()?;
    let rows = bytes
        .rsplit(|byte| *byte == b'\n')
        .filter(|row| memchr::memmem::find(row, call.as_bytes()).is_some());
    rows.filter_map(|row| str::from_utf8(row).ok()).find_map(|row| {
        let item = Fields::salvage(row).0.object("payload").object("item");
        item.get("exit_code").filter(|_| item.text("id").as_deref() == Some(call))
    })
}
