//! `skillspec trace review`.
#![cfg(unix)]

mod bad_input;
mod misses;
mod real_clients;
mod reports;
mod verdicts;

use serde_json::Value;
use xtask::Sandbox;
use xtask::transcript::Transcript;

/// A project whose contract forbids pushing, and asks for `sh test.sh` before a commit and at the end.
fn project() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/guarded"), "").write(".git/HEAD", "");
    sandbox
}

/// A session in the sandbox's project that has had a prompt.
fn session(sandbox: &Sandbox, id: &str) -> Transcript {
    let mut transcript = Transcript::new(id, &sandbox.project());
    transcript.prompt("fix the bug");
    transcript
}

fn review(sandbox: &Sandbox) -> Value {
    sandbox.run(["trace", "review", "--json"]).json()
}

/// Each obligation of a graded session, as `ID STATUS`.
fn statuses(session: &Value) -> String {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let all = session["obligations"].as_array().unwrap().iter();
    all.map(|one| format!("{} {}", word(&one["id"]), word(&one["status"])))
        .collect::<Vec<_>>()
        .join(", ")
}
