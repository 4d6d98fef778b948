//! The text that a client's file tool takes out of a file and puts in.

use skillspec_parser::shell::{TextEdit, patch_edits};

use super::fields::Fields;
use super::{Action, ToolCall};

// Names of arguments, in all clients and common MCP servers.
const OLD: &str = "old_string old_str oldString oldText old_text";
const NEW: &str = "new_string new_str newString newText new_text new_source insert_text";
const WHOLE: &str = "content contents file_text";
const PATH: &str = "file_path filePath path";

/// The edits that `payload` spells out for `call`, which was parsed from it. A file that the call
/// writes has none if its text cannot be told.
#[doc(hidden)]
pub fn text_edits(payload: &[u8], call: &ToolCall) -> Vec<TextEdit> {
    let Some(Action::Write(path)) = call.actions.first() else { return Vec::new() };
    let payload = String::from_utf8_lossy(payload);
    let fields = Fields::salvage(payload.trim_start_matches('\u{feff}')).0;
    let (raw, quoted) = super::tools::input(&fields);
    let input = Fields::salvage(quoted.as_deref().or(raw).unwrap_or_default()).0;
    let listed = input.objects("edits replacements");
    let edits: Vec<_> = listed.iter().chain([&input]).filter_map(|one| edit(one, path)).collect();
    match input.text("command patch patchText input").or(quoted.clone()) {
        Some(patch) if edits.is_empty() => patch_edits(&patch),
        _ => edits,
    }
}

fn edit(fields: &Fields, path: &str) -> Option<TextEdit> {
    let path = fields.text(PATH).unwrap_or_else(|| path.to_owned());
    match fields.get(NEW) {
        Some(added) => {
            Some(TextEdit { path, removed: Some(fields.get(OLD).unwrap_or_default()), added })
        }
        None => Some(TextEdit { path, removed: None, added: fields.get(WHOLE)? }),
    }
}
