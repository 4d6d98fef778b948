//! `init`, `import-skill`, `compile` and `install`, through the real binary.

mod advice;
mod compile;
mod corpus;
mod faults;
mod import;
mod init;
mod install;
mod real_clients;
mod steps;
mod update;

use xtask::{Sandbox, agent, repo, sandbox};

/// A project with the prose skill `release`.
fn with_prose() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.copy(&repo().join("fixtures/prose/release"), "release");
    sandbox
}

/// The same, drafted in place and compiled to `dist/release`.
fn compiled(target: &str) -> Sandbox {
    let sandbox = with_prose();
    sandbox.run(["import-skill", "release"]).ok();
    sandbox.run(["compile", "release", "--target", target, "--out", "dist/release"]).ok();
    sandbox
}

/// Does what each gate prints until the run passes. Returns the commands and the gates' text.
fn walk(sandbox: &Sandbox, skill: &str) -> (Vec<String>, String) {
    let first = sandbox.run(["run-loop", skill, "--input", "go", "--guide", "agent"]).ok();
    let gates = agent::follow(sandbox, first, &[], |_| {});
    assert_eq!(sandbox.run(["trace", "align", "--json"]).ok().json()["status"], "pass");
    let commands = gates.iter().filter_map(|gate| agent::commands(&gate.stdout).next());
    let commands = commands.map(|command| agent::fill(command, &[])).collect();
    (commands, gates.into_iter().map(|gate| gate.stdout).collect())
}

/// The draft of the skill `s` with this body, which must be valid and pass its own tests.
fn draft_of(body: &str) -> (Sandbox, String) {
    let sandbox = sandbox!();
    write_skill(&sandbox, body);
    sandbox.run(["import-skill", "s"]).ok();
    assert_eq!(sandbox.run(["validate", "s"]).ok().stderr, "");
    sandbox.run(["test", "s"]).ok();
    let draft = sandbox.read("s/skill.spec.yml");
    (sandbox, draft)
}

fn write_skill(sandbox: &Sandbox, body: &str) {
    let front = "---\nname: s\ndescription: Does it. Use when asked.\n---\n";
    sandbox.write("s/SKILL.md", format!("{front}{body}"));
}

/// The ids of the phases in the first route of `skill`.
fn phases(sandbox: &Sandbox, skill: &str) -> Vec<String> {
    let contract = skillspec_contract::Contract::load(&sandbox.path(skill)).unwrap();
    contract.routes[0].phases().iter().map(|phase| phase.id.to_string()).collect()
}

/// Runs the tests of `skill` with one more, which has this `expect`.
fn expect(sandbox: &Sandbox, skill: &str, expect: &str) {
    let file = format!("{skill}/skill.spec.yml");
    let draft = sandbox.read(&file);
    let test = format!("\ntests:\n  - {{ name: ours, input: go, expect: {{ {expect} }} }}\n");
    assert!(draft.contains("\ntests:\n"));
    sandbox.write(&file, draft.replace("\ntests:\n", &test)).run(["test", skill]).ok();
    sandbox.write(&file, draft);
}

/// The first gate of a run of `skill`.
fn start(sandbox: &Sandbox, skill: &str) -> String {
    sandbox.run(["run-loop", skill, "--input", "go", "--guide", "agent"]).ok().stdout
}
