//! `trace export`, `trace verify`, and the verdict as Markdown.

use xtask::{Output, Sandbox};

use crate::repository::{folder, repository};
use crate::session::Session;

const EXPORT: &str = "skillspec trace export --out receipt.json";
const VERIFY: &str = "skillspec trace verify receipt.json";
const COMMIT: &str = "git add -A && git commit -qm work";

/// A repository whose last commit holds an honest run's work and its receipt.
fn with_receipt() -> Sandbox {
    let sandbox = repository();
    let session = Session::in_green(&sandbox);
    session.before("git push");
    session.conclude().ok();
    sandbox.shell(&format!("{EXPORT} && {COMMIT}")).ok();
    sandbox
}

/// Runs `line` in a clone with one commit and no history, as a reviewer with another home would.
fn in_clone(sandbox: &Sandbox, line: &str) -> Output {
    let other = xtask::sandbox!();
    other.shell(&format!(
        "git clone -q --depth=1 'file://{}' . && {line}",
        sandbox.project().display()
    ))
}

#[test]
fn a_receipt_passes_in_a_shallow_clone_of_the_commit_that_holds_its_files() {
    let sandbox = with_receipt();
    let verdict = in_clone(&sandbox, &format!("{VERIFY} --spec fix-bug --strict")).ok().stdout;
    assert!(verdict.contains("holds the files that the run ended on"), "{verdict}");
    sandbox.shell(&format!("{VERIFY} --commit HEAD~1")).exits(1);
}

#[test]
fn a_later_edit_fails_the_receipt_and_is_named() {
    let sandbox = with_receipt();
    sandbox.shell(&format!("echo bad > src/lib.js && {COMMIT}")).ok();
    assert!(sandbox.shell(VERIFY).exits(1).stdout.contains("ended on, in src/lib.js\n"));
    assert!(in_clone(&sandbox, VERIFY).exits(1).stdout.contains("does not hold the files"));
}

#[test]
fn receipts_do_not_count_among_the_files_but_a_file_that_mentions_one_does() {
    let sandbox = with_receipt();
    let second = Session::fixing(&sandbox);
    second.minutes.set(1);
    second.all(&["echo more >> test/new.js", "skillspec progress done"]);
    second.conclude().ok();
    sandbox.shell(&format!("{EXPORT} && cp receipt.json copy.txt && {COMMIT} && {VERIFY}")).ok();
    sandbox.write("src/data.json", r#"{"schema": "skillspec.receipt/v1"}"#);
    sandbox.shell(&format!("{COMMIT} && {VERIFY}")).exits(1);
}

#[test]
fn an_edited_receipt_another_contract_or_a_worse_verdict_does_not_pass() {
    let sandbox = with_receipt();
    let receipt = sandbox.read("receipt.json");
    sandbox.write("forged.json", receipt.replace("call_denied", "call_observed"));
    sandbox.shell("skillspec trace verify forged.json").exits(1);

    let stricter = sandbox.read("fix-bug/skill.spec.yml").replace("sh test.sh", "sh all.sh");
    sandbox.write("~/stricter/skill.spec.yml", stricter);
    sandbox.shell(&format!("{VERIFY} --spec ../stricter")).exits(1);

    // A receipt holds no logs, so only the verdict at export can tell that one was lost.
    sandbox.shell(&format!("rm .skillspec/traces/*/checks/* && {EXPORT} && {VERIFY}")).exits(3);
}

#[test]
fn a_receipt_saved_on_windows_reads_the_same() {
    let sandbox = with_receipt();
    let text = sandbox.read("receipt.json").replace('\n', "\r\n");
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    sandbox.write("receipt.json", utf16.collect::<Vec<_>>());
    sandbox.shell(VERIFY).ok();
    sandbox.write("receipt.json", format!("\u{feff}{text}"));
    sandbox.shell(&format!("{COMMIT} && {VERIFY}")).ok();
}

#[test]
fn what_cannot_be_exported_or_verified_says_why() {
    let sandbox = folder();
    let session = Session::in_green(&sandbox);
    assert!(sandbox.shell(EXPORT).exits(1).stderr.contains("has not finished"));
    session.conclude().ok();
    assert!(sandbox.shell(EXPORT).exits(2).stderr.contains("inside a git repository"));

    let sandbox = with_receipt();
    let receipt = sandbox.read("receipt.json");
    let error = |text: &str| {
        sandbox.write("bad.json", text).shell("skillspec trace verify bad.json").exits(2).stderr
    };
    assert!(error(&receipt[..200]).contains("this is not a receipt"));
    assert!(error(&receipt.replace("receipt/v1", "receipt/v9")).contains("hint: update skillspec"));
    assert!(error(&receipt.replace("\"execution.jsonl\"", "\"../out\"")).contains("leads out of"));
    assert!(
        sandbox
            .shell(&format!("{VERIFY} --commit nope"))
            .exits(2)
            .stderr
            .contains("no commit `nope`")
    );
}

#[test]
fn the_stored_receipt_opens() {
    let sandbox = repository();
    let stored = xtask::repo().join("fixtures/stored/receipt/v1.json");
    let line = format!("skillspec trace verify '{}' --json", stored.display());
    let report = sandbox.shell(&line).exits(1).json();
    assert_eq!(report["changed_files"], serde_json::json!(["src/lib.js", "test/new.js"]));
    let checks = report["checks"].as_array().unwrap().iter();
    let failed: Vec<_> =
        checks.filter(|one| one["status"] != "pass").map(|one| &one["id"]).collect();
    assert_eq!(failed, ["commit_files"], "this repository still has the bug");
}

#[test]
fn the_verdict_as_markdown() {
    let sandbox = with_receipt();
    insta::assert_snapshot!(sandbox.shell("skillspec trace align --markdown").ok().stdout);
}

#[test]
fn the_action_requires_a_receipt_for_the_pull_requests_own_commit() {
    let sandbox = with_receipt();
    let head = sandbox.shell("git rev-parse HEAD").ok().stdout;
    // The checkout of a pull request is its merge with the base branch.
    sandbox.shell(&format!("git branch pull && echo x > other.txt && {COMMIT}")).ok();
    let script = xtask::repo().join(".github/actions/skillspec/receipt.sh");
    let action = |commit: &str| {
        let inputs =
            format!("RECEIPT=receipt.json SPEC=fix-bug STRICT=true COMMIT={}", commit.trim());
        in_clone(&sandbox, &format!("{inputs} bash '{}'", script.display()))
    };
    assert!(action(&head).ok().stdout.starts_with("## skillspec: pass"));
    action("HEAD").exits(1);
}
