//! The plugins of the clients that run JavaScript in place of hook commands. Each passes the
//! client's events to `hook run`, in the shape of Claude Code's payloads.

use serde_json::json;

use super::Handler;
use crate::Harness;

pub(super) const OPENCODE: &str = include_str!("plugins/opencode.js");
pub(super) const AMP: &str = include_str!("plugins/amp.js");

const SEND: &str = include_str!("plugins/send.js");
const IMPORT: &str = "import { send } from \"./send.js\";\n";
/// The start of the line that holds the handler's words, as a JSON list.
const COMMAND: &str = "const COMMAND = ";

/// The text of the installed file. It is a single module that exports only the plugin, because the
/// clients load every file in their folder, and OpenCode calls every export.
pub(super) fn text(source: &str, client: Harness, handler: &Handler) -> String {
    let words = json!([vec![handler.program.as_str()], handler.arguments(client)].concat());
    let line = |line: &str| {
        if line.starts_with(COMMAND) {
            format!("{COMMAND}{words};\n")
        } else {
            format!("{}\n", line.trim_start_matches("export "))
        }
    };
    source.replacen(IMPORT, &SEND.lines().map(line).collect::<String>(), 1)
}

/// The handler that a file runs, if the file is skillspec's plugin.
pub(super) fn handler(file: &[u8]) -> Option<Handler> {
    let (_, rest) = str::from_utf8(file).ok()?.split_once(COMMAND)?;
    let list = rest.split_once("];")?.0.trim_end().trim_end_matches(',');
    let words: Vec<String> = serde_json::from_str(&format!("{list}]")).ok()?;
    Handler::of_words(&words.iter().map(String::as_str).collect::<Vec<_>>())
}
