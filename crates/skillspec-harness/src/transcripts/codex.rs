//! Codex: `sessions/YYYY/MM/DD/rollout-<time>-<thread>.jsonl`.

use serde_json::Value;

use super::{Cursor, TranscriptFormat, between, remember, skill_at};
use crate::Harness;

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    harness: Harness::Codex,
    folder: "sessions",
    marks: &["SKILL.md", "\"session_meta\"", "\"turn_context\""],
    skills,
    compaction_mark: "\"compacted\"",
    is_compaction: |row| row["type"] == "compacted",
};

fn skills(row: &Value, cursor: &mut Cursor) -> Vec<String> {
    let payload = &row["payload"];
    let list = |value| Value::as_array(value).into_iter().flatten();
    match row["type"].as_str() {
        Some("session_meta" | "turn_context") => {
            remember(&mut cursor.session, &payload["id"]);
            remember(&mut cursor.session, &payload["session_id"]);
            remember(&mut cursor.folder, &payload["cwd"]);
            remember(&mut cursor.model, &payload["base_instructions"]["provenance"]["model"]);
            remember(&mut cursor.model, &payload["model"]);
            Vec::new()
        }
        Some("event_msg") if payload["item"]["status"] != "failed" => {
            list(&payload["item"]["parsed_cmd"])
                .filter(|command| command["type"] == "read")
                .filter_map(|command| skill_at(command["path"].as_str()?))
                .collect()
        }
        Some("response_item") if payload["role"] == "user" => list(&payload["content"])
            .filter_map(|block| block["text"].as_str()?.strip_prefix("<skill>"))
            .filter_map(|text| Some(between(text, "<name>", "</name>")?.to_owned()))
            .collect(),
        _ => Vec::new(),
    }
}
