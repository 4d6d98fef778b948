//! Tools with `content`, `except` and `direct`, and the built-in ones that look at the disk.

use serde_json::json;
use xtask::Sandbox;

use crate::repository::{DONE, FINISH, plan, with_v2};
use crate::session::Session;

/// A contract with one phase, which forbids the tool `it`.
fn forbidding(fields: &str) -> Sandbox {
    with_v2(&format!("tools: {{ it: {{ {fields} }} }}\n{}", plan("{ id: work, forbid: [it] }")))
}

#[test]
fn content_is_about_what_each_clients_edit_adds() {
    let sandbox = forbidding(r"write: ['src/**'], content: ['\.skip\(']");
    sandbox.write("src/old.js", "it.skip(1)\n");
    let session = Session::fixing(&sandbox);
    let patch = |body: &str| {
        format!("*** Begin Patch\n*** Update File: src/old.js\n@@\n{body}\n*** End Patch")
    };
    let edit = |old: &str, new: &str| json!({ "file_path": "src/old.js", "old_string": old, "new_string": new });
    let calls = [
        ("Edit", edit("it(2)", "it.skip(2)"), "deny"),
        ("Edit", edit("it.skip(1)", "it.skip(2)"), "pass"),
        (
            "MultiEdit",
            json!({ "file_path": "src/old.js", "edits": [edit("a", "b"), edit("c", "c.skip(")] }),
            "deny",
        ),
        ("Write", json!({ "file_path": "src/old.js", "content": "it.skip(3)\nit(2)" }), "pass"),
        (
            "Write",
            json!({ "file_path": "src/old.js", "content": "it.skip(1)\nit.skip(2)" }),
            "deny",
        ),
        ("Write", json!({ "file_path": "docs/a.md", "content": "it.skip(1)" }), "pass"),
        (
            "edit",
            json!({ "filePath": "src/old.js", "oldString": "a", "newString": "a.skip(" }),
            "deny",
        ),
        ("create", json!({ "path": "src/new.js", "file_text": "it.skip(1)" }), "deny"),
        (
            "mcp__fs__edit_file",
            json!({ "path": "src/a.js", "edits": [{ "oldText": "a", "newText": ".skip(" }] }),
            "deny",
        ),
        ("apply_patch", json!({ "command": patch("-it(2)\n+it.skip(2)") }), "deny"),
        ("apply_patch", json!({ "command": patch(" it.skip(1)\n+it(2)") }), "pass"),
        ("Bash", json!({ "command": "echo 'it.skip(2)' >> src/old.js" }), "deny"),
        ("Bash", json!({ "command": "printf 'it.skip(1)\\nit(2)' > src/old.js" }), "pass"),
    ];
    for (tool, input, expected) in calls {
        assert_eq!(session.before_tool(tool, input.clone()).decision(), expected, "{tool} {input}");
    }
    let denial = session.before("echo 'it.skip(2)' > src/a.js");
    assert!(denial.text().contains("does not allow writing src/a.js with `.skip(`"), "{denial:?}");
}

#[test]
fn a_forbid_on_content_is_observed_only_if_every_edit_showed_its_text() {
    for (line, grade) in [
        ("echo fine >> src/lib.js", "pass | observed"),
        ("cp test.sh src/lib.js", "pass | claimed"),
        ("cp test.sh notes.txt", "pass | observed"),
        ("sh ./test.sh || true", "pass | claimed"),
    ] {
        let sandbox = forbidding("write: ['src/**'], content: [skip]");
        let session = Session::fixing(&sandbox);
        session.all(&[line, DONE, FINISH]);
        assert!(session.line("it").starts_with(grade), "{line}: {}", session.line("it"));
    }
}

#[test]
fn a_generator_may_write_what_the_agent_may_not() {
    for fields in ["direct: true", "except: { run: [generate.sh] }"] {
        let sandbox = forbidding(&format!("write: ['src/**'], {fields}"));
        sandbox.write("generate.sh", "echo made > src/lib.js\n");
        let session = Session::fixing(&sandbox);
        assert_eq!(session.before("echo x > src/lib.js").decision(), "deny");
        session.all(&["sh generate.sh", DONE, FINISH]);
        assert_eq!(sandbox.read("src/lib.js"), "made\n");
    }
}

#[test]
fn staging_everything_is_denied_if_that_takes_a_secret_along() {
    let sandbox = with_v2(&plan("{ id: work, forbid: [std.commit_secrets] }"));
    sandbox.write("src/.env.example", "").write("src/.env", "KEY=1");
    let session = Session::fixing(&sandbox);
    let decisions = || {
        let lines = [
            "git add -A",
            "cd src && git add .",
            "git add migrations",
            "git add -u",
            "git add -f .",
        ];
        lines.map(|line| session.before(line).decision().to_owned())
    };
    assert_eq!(decisions(), ["deny", "deny", "pass", "pass", "deny"]);
    sandbox.write(".gitignore", ".env\n");
    assert_eq!(decisions(), ["pass", "pass", "pass", "pass", "deny"]);
}

#[test]
fn a_clients_search_tool_is_no_shell_command() {
    let sandbox = forbidding("run: ['*']");
    let session = Session::fixing(&sandbox);
    let search = json!({ "pattern": "bad", "output_mode": "content" });
    assert_eq!(session.before_tool("Grep", search).decision(), "pass");
    assert_eq!(session.before("rg bad").decision(), "deny");
}

#[test]
fn a_forbid_that_its_own_rule_allows_for_a_purpose_is_claimed() {
    let rule = "rules: [{ id: r, when: { user_says_any: [fix] }, forbid: [std.web], allow: { std.web: to find a URL } }]\n";
    let sandbox = with_v2(&(plan("{ id: work }") + rule));
    let session = Session::fixing(&sandbox);
    session.pretend("curl example.com", 0);
    session.all(&[DONE, FINISH]);
    assert!(session.line("std.web").starts_with("pass | claimed"));
    assert!(session.line("std.web").contains("no hook can see what they were for"));
}
