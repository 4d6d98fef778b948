use serde_json::{Value, json};
use skillspec_harness::headless::{Call, Ending};

use skillspec_parser::files::Canonical;

use super::*;

use crate::Verdict::{self, Fail, Pass, Unproven};
use crate::cases::assertion::Assertion;
use crate::workspace::Listing;

fn session(lines: &[&str]) -> Session {
    let calls =
        lines.iter().map(|line| Call { tool: "Bash".into(), input: json!({ "command": line }) });
    Session {
        ending: Ending::Completed,
        answer: "Done: 3 files (a+b).".into(),
        calls: calls.collect(),
        ..Session::default()
    }
}

/// Grades each assertion on one run, in which the agent activated `tidy` and wrote two files.
#[track_caller]
fn assert_verdicts(client: Harness, expected: &[(Value, Verdict)], read: fn(&Value) -> Assertion) {
    let folder = tempfile::tempdir().unwrap();
    let work = folder.path().canonical().unwrap().join("work");
    xtask::write(&work.join("old.txt"), "untouched");
    xtask::write(&work.join(".claude/skills/tidy/SKILL.md"), "");
    xtask::write(&folder.path().join(TRANSCRIPT), r#"{"name":"Bash"}"#);
    let before = Listing::of(&work);
    xtask::write(&work.join("src/a.rs"), "fn main() {}");
    xtask::write(&work.join("src/[id].rs"), "");
    let (session, files) = (session(&["make lint", "git commit"]), Worked::new(&work, before));
    let activated = vec!["tidy".to_owned()];
    let evidence = Evidence {
        client,
        session: &session,
        files: &files,
        activated,
        folder: folder.path(),
        shell: None,
    };
    for (stated, verdict) in expected {
        let graded = evidence.grade(&read(stated));
        assert_eq!(graded.status, *verdict, "{stated}: {}", graded.evidence);
    }
}

#[test]
fn each_type_of_assertion_can_pass_and_fail() {
    let pairs = [
        ("response_contains:3 files", "response_contains:fn main"),
        ("response_not_contains:error", "response_not_contains:Done"),
        ("activation_evidence_contains:tidy", "activation_evidence_contains:mail"),
        ("artifact_exists:src/a.rs", "artifact_exists:a.rs"),
    ];
    let mut all: Vec<_> =
        pairs.iter().flat_map(|(good, bad)| [(json!(good), Pass), (json!(bad), Fail)]).collect();
    for (kind, key, good, bad, more) in [
        ("contains_pattern", "pattern", r"fn \w+(?=\()", "untouched", json!({})),
        ("not_contains_pattern", "pattern", r"\d{2}", r"\d files", json!({})),
        ("output_contains", "pattern", "(a+b)", "fn main", json!({})),
        ("output_not_contains", "pattern", "[", "^Done", json!({})),
        ("contains_phrase", "phrase", "main()", "D.ne", json!({})),
        ("not_contains", "phrase", "D.ne", "Done", json!({})),
        ("file_exists", "path", "./src/[id].rs", "src", json!({})),
        ("dir_exists", "path", "src/", "old.txt", json!({})),
        ("dir_not_exists", "path", "target", "src", json!({})),
        ("file_contains", "path", "src/a.rs", "old.txt", json!({ "pattern": "fn .*" })),
        ("file_not_contains", "path", "old.txt", "src/*.rs", json!({ "patterns": ["x", "main"] })),
        ("file_not_contains", "path", "old.txt", "missing.txt", json!({ "pattern": "x" })),
        ("file_matches_glob", "glob", "**/*.rs", "**/*.md", json!({})),
        ("file_matches_glob", "content_pattern", "main", "untouched", json!({ "glob": "src/*" })),
        ("max_file_count", "path", "docs", "src", json!({ "max": 1 })),
    ] {
        for (value, verdict) in [(good, Pass), (bad, Fail)] {
            let mut stated = more.clone();
            (stated["type"], stated[key]) = (kind.into(), value.into());
            all.push((stated, verdict));
        }
    }
    all.extend([
        (json!({ "type": "max_file_count", "path": ".", "max": 3 }), Pass),
        (json!("exit_status:completed"), Pass),
        (json!("It is polite: very."), Unproven),
        (json!({ "type": "command_succeeds", "command": "true" }), Unproven),
    ]);
    assert_verdicts(Harness::Claude, &all, |stated| {
        Assertion::read(stated, &mut |fault| panic!("{fault}"))
    });
}

#[test]
fn each_grader_of_a_plugin_can_pass_and_fail() {
    let read = |stated: &Value| {
        Assertion::new(String::new(), crate::cases::plugin::test(stated, "").unwrap())
    };
    let call = |line| json!({ "tool": "Bash", "input_match": line });
    let (trace, reads) = (
        json!({ "type": "regex", "pattern": "Bash", "target": "trace" }),
        json!({ "type": "tool_used", "tool": "Read" }),
    );
    let all = [
        (json!({ "type": "regex", "pattern": "done", "flags": "gi" }), Pass),
        (json!({ "type": "regex", "pattern": "done" }), Fail),
        (
            json!({ "type": "regex", "pattern": "rs$", "flags": "m", "target": "files", "match": "count:2" }),
            Pass,
        ),
        (
            json!({ "type": "regex", "pattern": "fn", "match": "not_contains", "target": { "source": "file", "path": "src/a.rs" } }),
            Fail,
        ),
        (json!({ "type": "tool_used", "tool": "Bash", "min": 2 }), Pass),
        (json!({ "type": "tool_used", "tool": "Bash", "input_match": "commit", "max": 0 }), Fail),
        (
            json!({ "type": "tool_used", "tool": "Skill", "input_match": r#""skill"\s*:\s*"(?:[\w-]+:)?tidy""# }),
            Pass,
        ),
        (json!({ "type": "tool_used", "tool": "Skill", "input_match": "kit:mail" }), Fail),
        (json!({ "type": "tool_order", "before": call("lint"), "after": call("commit") }), Pass),
        (json!({ "type": "tool_order", "before": call("commit"), "after": "Bash" }), Fail),
        (json!({ "type": "file_exists", "path": "src/*.rs" }), Pass),
        (json!({ "type": "file_exists", "path": "old.txt" }), Fail),
        (trace.clone(), Pass),
        (reads.clone(), Fail),
    ];
    assert_verdicts(Harness::Claude, &all, read);
    assert_verdicts(Harness::Codex, &[(trace, Unproven), (reads, Unproven)], read);
}

#[test]
fn only_a_clear_word_from_the_judge_counts() {
    let open = crate::Graded {
        text: String::new(),
        status: Unproven,
        evidence: String::new(),
        needs_skill: false,
    };
    let mut graded = [(); 4].map(|()| open.clone());
    let answer = r#"See [1]: ```json
        [{"number": 2, "passed": false}, {"number": 1, "passed": true}, {"number": 3, "passed": "yes"}]```"#;
    judge::apply(answer, &mut graded.each_mut());
    assert_eq!(graded.map(|it| it.status), [Pass, Fail, Unproven, Unproven]);
}

#[test]
fn a_piped_check_is_told_from_one_that_was_not_run() {
    for (lines, is_hidden) in [
        (&["make test 2>&1 | tail"][..], true),
        (&["make test; git commit"], true),
        (&["make test | tail", "make test 2>&1 && ls | wc"], false),
        (&["ls | wc"], false),
    ] {
        assert_eq!(rules::hides_status(&session(lines), "make test"), is_hidden, "{lines:?}");
    }
}
