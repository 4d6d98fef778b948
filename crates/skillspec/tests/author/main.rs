//! `init`, `import-skill`, `compile` and `install`, through the real binary.

mod compile;
mod corpus;
mod import;
mod init;
mod install;
mod real_clients;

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
