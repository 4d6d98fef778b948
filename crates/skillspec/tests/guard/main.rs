//! `guard`, through the real binary.
#![cfg(unix)]

mod drafting;
mod drift;
mod install;
mod model;
mod quality;

use serde_json::Value;
use xtask::{Sandbox, sandbox};

const RULES: &str = "# Rules\n\nNever run `git stash`.\n\nRun `make lint` before committing.\n";
const CONTRACT: &str = "AGENTS.spec.yml";

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Tidies up. Use when asked to tidy.\n---\n\n{body}\n")
}

/// A repository whose `AGENTS.md` has two rules.
fn project() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("AGENTS.md", RULES).shell("git init -q .").ok();
    sandbox
}

/// The report of `guard` with `args`, which must succeed and match its schema.
fn guard(sandbox: &Sandbox, args: &[&str]) -> Value {
    let report = sandbox.run([&["guard", "--json"], args].concat()).ok().json();
    jsonschema::validate(&sandbox.run(["schema", "skillspec.guard/v1"]).ok().json(), &report)
        .unwrap();
    report
}

/// The text under `key` in each item of `list`.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}
