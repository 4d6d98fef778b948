//! `eval`, through the real binary.

#[cfg(unix)]
mod arms;
#[cfg(unix)]
mod fake;
#[cfg(unix)]
mod limits;
mod real_clients;
#[cfg(unix)]
mod suite;
mod triggers;

use serde_json::Value;
use xtask::Sandbox;

/// Writes `skills/NAME` with these evals.
fn skill(sandbox: &Sandbox, name: &str, description: &str, body: &str, evals: &Value) {
    let text = format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n");
    sandbox.write(&format!("skills/{name}/SKILL.md"), text);
    sandbox.write(&format!("skills/{name}/evals/evals.json"), format!("{evals:#}"));
}

/// The value under `key` in each item of `list`.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// For each arm, the runs that passed, failed, were unproven and ended in an error.
fn counts(report: &Value) -> Vec<[u64; 4]> {
    let of = |arm: &Value| {
        ["passed", "failed", "unproven", "errors"].map(|key| arm[key].as_u64().unwrap())
    };
    report["arms"].as_array().unwrap().iter().map(of).collect()
}

const PASS: [u64; 4] = [1, 0, 0, 0];
const FAIL: [u64; 4] = [0, 1, 0, 0];
const ERROR: [u64; 4] = [0, 0, 0, 1];
