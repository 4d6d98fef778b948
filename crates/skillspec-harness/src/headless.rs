//! The user's own client without a terminal: one question to its model, with no tools and no session,
//! or a whole [`Task`].

mod events;
mod task;

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use skillspec_parser::Source;
use skillspec_parser::cleanup::{self, TempFolder};
use skillspec_parser::text::{one_line, truncate};

pub use self::events::{Call, Ending, Session};
pub use self::task::{Task, brings_commands, named_skills, reports_cost};
use crate::{Harness, Machine};

/// The clients that can be asked.
pub const CLIENTS: &[Harness] = &[Harness::Claude, Harness::Codex];

const MAX_OUTPUT: u64 = 16 << 20;

#[rustfmt::skip]
const CLAUDE: &[&str] = &[
    "-p", "--output-format", "json", "--no-session-persistence",
    "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
    // The user's settings may hold the way to sign in, so only their hooks are left out.
    "--settings", r#"{"disableAllHooks":true}"#,
];

/// Codex has no switch for all of its tools. It still lists `exec`, which fails without its host.
#[rustfmt::skip]
const CODEX: &[&str] = &[
    "exec", "--json", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config",
    "--sandbox", "read-only", "-c", r#"approval_policy="never""#, "-c", r#"web_search="disabled""#,
    "-c", "agents.enabled=false", "-c", "skills.include_instructions=false",
    "--disable", "shell_tool", "--disable", "code_mode_host", "--disable", "view_image",
    "--disable", "image_generation", "--disable", "apps", "--disable", "plugins", "--disable", "hooks",
    "-",
];

/// Why a client gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum AskError {
    #[error("{} cannot be asked without its tools", .0.label())]
    Unsupported(Harness),
    #[error("there is no `{}` on PATH", .0.id())]
    NotInstalled(Harness),
    #[error("cannot run {}", client.label())]
    NotStarted { client: Harness, source: io::Error },
    #[error("{} did not answer within {} s", client.label(), limit.as_secs())]
    TimedOut { client: Harness, limit: Duration },
    #[error("{} gave no answer: {said}", client.label())]
    Failed { client: Harness, said: String },
}

/// The client's program, from `PATH`.
pub fn program(client: Harness, machine: &Machine) -> Result<PathBuf, AskError> {
    CLIENTS.contains(&client).then_some(()).ok_or(AskError::Unsupported(client))?;
    which::which_in(client.id(), machine.var("PATH"), &machine.cwd)
        .map_err(|_| AskError::NotInstalled(client))
}

/// Sends `prompt` through `client`, which runs in an empty folder, and returns the model's answer.
pub fn ask(
    client: Harness,
    machine: &Machine,
    prompt: &str,
    limit: Duration,
) -> Result<String, AskError> {
    let args = match client {
        Harness::Claude => CLAUDE,
        Harness::Codex => CODEX,
        _ => return Err(AskError::Unsupported(client)),
    };
    let mut command = Command::new(program(client, machine)?);
    command.args(args).env_clear().envs(&machine.vars);
    // Claude Code would otherwise attach each file that the prose mentions as `@path`.
    command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    let output =
        run(command, prompt, limit).map_err(|source| AskError::NotStarted { client, source })?;
    let [stdout, stderr] = output.ok_or(AskError::TimedOut { client, limit })?;
    answer_in(&stdout).map_err(|said| {
        let last_line =
            |text: &str| text.lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned);
        let said = said.or_else(|| last_line(&stderr)).or_else(|| last_line(&stdout));
        let said = said.unwrap_or_else(|| "it printed nothing".to_owned());
        AskError::Failed { client, said: truncate(&one_line(&said), 300, "…") }
    })
}

/// What `command` prints to its two streams, or `None` if it was stopped at `limit`. They are files,
/// so that neither side can wait for the other.
fn run(mut command: Command, input: &str, limit: Duration) -> io::Result<Option<[String; 2]>> {
    let folder = TempFolder::new()?;
    let [stdin, stdout, stderr, cwd] =
        ["in", "out", "err", "empty"].map(|it| folder.path().join(it));
    fs::write(&stdin, input)?;
    fs::create_dir(&cwd)?;
    command.stdin(File::open(stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    if cleanup::run_to_end(command.current_dir(cwd), limit)?.is_none() {
        return Ok(None);
    }
    let read =
        |file| Source::read(file, MAX_OUTPUT).map(Source::into_text).map_err(io::Error::other);
    Ok(Some([read(&stdout)?, read(&stderr)?]))
}

/// The last answer among a client's events, or else the last error that they report.
fn answer_in(stdout: &str) -> Result<String, Option<String>> {
    let lines = || stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let events: Vec<Value> = match serde_json::from_str(stdout) {
        // With `verbose` in its settings, Claude Code prints all events as one list.
        Ok(Value::Array(events)) => events,
        Ok(event) => vec![event],
        Err(_) => lines(),
    };
    let mut outcome = Err(None);
    for event in &events {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        outcome = match event["type"].as_str().unwrap_or_default() {
            "result" if event["is_error"] == true => {
                Err(text(&event["result"]).or(text(&event["subtype"])))
            }
            "result" => text(&event["result"]).ok_or(None),
            "item.completed" if event["item"]["type"] == "agent_message" => {
                text(&event["item"]["text"]).ok_or(None)
            }
            "turn.failed" => Err(text(&event["error"]["message"])),
            "error" if outcome.is_err() => Err(text(&event["message"])),
            _ => continue,
        };
    }
    outcome
}

#[cfg(unix)]
#[test]
fn a_client_that_hangs_is_stopped() {
    let mut command = Command::new("sleep");
    command.arg("600");
    assert_eq!(run(command, "", Duration::from_millis(10)).unwrap(), None);
}
