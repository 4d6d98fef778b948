//! Claude Code: `projects/<folder>/<session>.jsonl`.

use serde_json::Value;

use super::{Cursor, TranscriptFormat, between, remember};
use crate::Harness;

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    harness: Harness::Claude,
    folder: "projects",
    marks: &["\"Skill\"", "<command-name>", "\"attributionSkill\""],
    skills,
    compaction_mark: "compact_boundary",
    is_compaction: |row| row["type"] == "system" && row["subtype"] == "compact_boundary",
};

fn skills(row: &Value, cursor: &mut Cursor) -> Vec<String> {
    remember(&mut cursor.session, &row["sessionId"]);
    remember(&mut cursor.folder, &row["cwd"]);
    let content = &row["message"]["content"];
    let names: Vec<&str> = match row["type"].as_str() {
        Some("assistant") => {
            remember(&mut cursor.model, &row["message"]["model"]);
            let blocks = content.as_array().into_iter().flatten();
            let calls = blocks.filter(|b| b["type"] == "tool_use" && b["name"] == "Skill");
            let called = calls.filter_map(|call| call["input"]["skill"].as_str());
            called.chain(row["attributionSkill"].as_str()).collect()
        }
        // A skill's row opens with `<command-message>`; those of `/clear` and its like do not.
        Some("user") => content
            .as_str()
            .filter(|text| text.starts_with("<command-message>"))
            .and_then(|text| between(text, "<command-name>", "</command-name>"))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    names.into_iter().map(|name| name.trim_start_matches('/').to_owned()).collect()
}
