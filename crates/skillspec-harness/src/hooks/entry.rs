//! The entries of a client's settings that run the hook.
//!
//! Each has shell code for the case that the binary is missing or crashes. Calls are then blocked
//! while a run is open, and allowed otherwise, so that a colleague without skillspec can still work
//! in a repository that has these settings.

use serde_json::{Value, json};

use super::payload::is_before_call;
use super::support::Format;
use super::{Handler, Support};
use crate::Harness;

const TIMEOUT_SECONDS: u32 = 30;

const WAY_OUT: &str =
    "skillspec failed during a run. The user can lift it in the project root: rm .skillspec/open/*";

impl Support {
    /// The `hooks` of a settings file that has no others.
    pub(crate) fn only_hooks(&self, handler: &Handler) -> Value {
        self.events.iter().map(|event| (*event, json!([self.entry(event, handler)]))).collect()
    }

    /// What goes in the list of `event`.
    pub(super) fn entry(&self, event: &str, handler: &Handler) -> Value {
        let (client, before_call) = (self.client, is_before_call(event));
        let guards = before_call && !handler.observe;
        let posix = || self.posix_line(handler, before_call);
        let command = match client {
            _ if !cfg!(windows) => posix(),
            Harness::Gemini => handler.powershell_command(client),
            _ => handler.command(client),
        };
        let mut entry = match client {
            Harness::Gemini => {
                json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000 })
            }
            Harness::Cursor => json!({ "command": command, "timeout": TIMEOUT_SECONDS }),
            Harness::Copilot => json!({
                "type": "command",
                "bash": posix(),
                "powershell": powershell_line(&handler.powershell_command(client), guards),
                "timeoutSec": TIMEOUT_SECONDS,
            }),
            Harness::Windsurf => json!({ "command": command, "show_output": guards }),
            _ => json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS }),
        };
        if guards && !cfg!(windows) && matches!(client, Harness::Claude | Harness::Codex) {
            entry["onFailure"] = "block".into();
        }
        if self.format == Format::Grouped { json!({ "hooks": [entry] }) } else { entry }
    }

    /// The line has no shell variables of its own, because Gemini CLI expands those in its settings.
    fn posix_line(&self, handler: &Handler, before_call: bool) -> String {
        let command = handler.command(self.client);
        // Cursor, which also runs Claude Code's hooks, needs JSON to let a call pass.
        let needs_json = before_call && matches!(self.client, Harness::Cursor | Harness::Claude);
        if !before_call || handler.observe {
            return format!("{command} || {}", if needs_json { "echo '{}'" } else { "true" });
        }
        let pass = if needs_json { "{ echo '{}'; exit 0; }" } else { "exit 0" };
        let first = match self.client {
            Harness::Claude => "cd \"${CLAUDE_PROJECT_DIR:-.}\"; ",
            _ if self.denies_by_exit_code() => "[ $? = 2 ] && exit 2; ",
            _ => "",
        };
        format!(
            "{command} || {{ {first}until ls .skillspec/open 2>/dev/null | grep -q .; \
             do [ ! . -ef .. ] && cd -P .. || {pass}; done; echo '{WAY_OUT}' >&2; exit 2; }}"
        )
    }
}

fn powershell_line(command: &str, guards: bool) -> String {
    let attempt = format!("try {{ {command}; if ($LASTEXITCODE -eq 0) {{ exit 0 }} }} catch {{}}");
    if !guards {
        return format!("{attempt}; exit 0");
    }
    format!(
        "{attempt}; for ($d = $PWD.Path; $d; $d = [IO.Path]::GetDirectoryName($d)) {{ \
         if (Get-ChildItem -LiteralPath (Join-Path $d '.skillspec/open') -ErrorAction Ignore) {{ \
         [Console]::Error.WriteLine('{WAY_OUT}'); exit 2 }} }}; exit 0"
    )
}
