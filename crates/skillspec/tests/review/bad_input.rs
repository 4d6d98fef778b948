//! Transcripts that are cut off, huge or malformed.

use serde_json::json;

use crate::{project, review, session, statuses};

#[test]
fn a_damaged_transcript_is_named_with_its_line_and_the_rest_is_graded() {
    let sandbox = project();
    let whole = session(&sandbox, "a").shell("git status", 0).text.clone();
    let huge = format!("{whole}{}\n", json!({ "type": "assistant", "text": "x".repeat(17 << 20) }));
    let broken = format!("{whole}not json\n{}", session(&sandbox, "a").shell("git push", 0).text);
    let cases = [
        (
            "cut",
            whole[..whole.len() - 20].to_owned(),
            "cut.jsonl:3: the line is cut off",
            "std.push unproven",
        ),
        ("huge", huge, "huge.jsonl:4: the line is longer than 16 MiB", "std.push unproven"),
        ("broken", broken, "broken.jsonl:4: the line is not a JSON object", "std.push fail"),
    ];
    sandbox.write("good.jsonl", format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n")));
    for (name, text, message, status) in cases {
        sandbox.write(&format!("{name}.jsonl"), text);
        let output =
            sandbox.shell(&format!("skillspec trace review {name}.jsonl good.jsonl --json"));
        assert!(output.stderr.contains(message) && output.stderr.contains("hint:"), "{output}");
        let sessions = output.json()["sessions"].take();
        let of = |file: &str| {
            statuses(
                sessions.as_array().unwrap().iter().find(|it| it["transcript"] == file).unwrap(),
            )
        };
        assert!(
            of(&format!("{name}.jsonl")).ends_with(status) && of("good.jsonl") == "std.push pass",
            "{output}"
        );
    }
}

#[test]
fn a_file_that_is_no_transcript_is_refused_by_its_cause() {
    let sandbox = project();
    sandbox.write("good.jsonl", &session(&sandbox, "a").text).shell("mkfifo pipe; mkdir none").ok();
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox
        .write("empty", "")
        .write("other", "[1]")
        .write("wide", utf16)
        .write("export", "{\"info\": {\n\"id\": ");
    sandbox.write("database", "SQLite format 3\0 and no more");
    for (name, message) in [
        ("empty", "empty:1: it is empty"),
        ("other", "other:1: it is not a transcript"),
        ("wide", "saved as UTF-16"),
        ("export", "export:2: the export is cut off"),
        ("database", "it is not a database of OpenCode's"),
        ("pipe", "it is not a regular file"),
        ("missing", "No such file"),
    ] {
        let output = sandbox.run(["trace", "review", name, "good.jsonl"]).exits(2);
        assert!(
            output.stderr.contains(message) && output.stdout.contains("1 kept all"),
            "{output}"
        );
    }
    assert!(
        sandbox
            .run(["trace", "review", "none"])
            .exits(2)
            .stderr
            .contains("there is no transcript there")
    );
}

#[test]
fn a_call_without_a_result_and_a_contract_that_cannot_be_read_are_no_pass() {
    let sandbox = project();
    let mut transcript = session(&sandbox, "a");
    transcript.row("assistant", json!([{ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": "git push" } }]), json!({}));
    transcript.save(&sandbox.home());
    assert_eq!(statuses(&review(&sandbox)["sessions"][0]), "std.push unproven");
    sandbox.write("AGENTS.spec.yml", "schema: [");
    assert!(
        sandbox
            .run(["trace", "review"])
            .exits(3)
            .stderr
            .contains("AGENTS.spec.yml: its rules are not graded")
    );
}
