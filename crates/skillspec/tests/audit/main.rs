//! `skillspec doctor`, as a user runs it.

mod browser;
#[cfg(unix)]
mod check;
mod data_set;
mod formats;
mod gates;
mod limits;
mod repair;
#[cfg(unix)]
mod targets;

use serde_json::Value;
use xtask::{Output, Sandbox, sandbox};

/// A project with the sample library in `skills/`.
fn project() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/library"), "skills");
    sandbox
}

fn doctor(sandbox: &Sandbox, args: &str) -> Output {
    sandbox.run(["doctor"].into_iter().chain(args.split_whitespace()))
}

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Sorts {name} packets. Use when sowing.\n---\n{body}\n")
}

/// The text at `key` of each item of a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// `file rule` for each error and warning.
fn faults(sandbox: &Sandbox, args: &str) -> Vec<String> {
    let report = doctor(sandbox, &format!("--json {args}")).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let faults = findings.filter(|finding| finding["severity"] != "info");
    faults.map(|finding| format!("{} {}", text(&finding["file"]), text(&finding["rule"]))).collect()
}

fn git(sandbox: &Sandbox, args: &str) -> String {
    xtask::run(sandbox.program("git").args(args.split(' '))).ok().stdout
}
