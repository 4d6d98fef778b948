//! `init`, `import-skill`, `compile` and `install`, through the real binary.

mod compile;
mod corpus;
mod import;
mod init;
mod install;
mod rig;

use xtask::{Sandbox, repo, sandbox};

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

/// The command on the last `$` line of a gate, with a note in each blank.
fn advance(gate: &str) -> Option<String> {
    let line = gate.lines().rev().find_map(|line| line.strip_prefix("  $ "))?;
    Some(line.replace("<note or file>", "done as the step says"))
}

/// Does what each gate prints until the run ends. Gives each command, and all that was served.
fn walk(sandbox: &Sandbox, skill: &str) -> (Vec<String>, String) {
    let mut gate =
        sandbox.run(["run-loop", skill, "--input", "go", "--guide", "agent"]).ok().stdout;
    let (mut commands, mut served) = (Vec::new(), gate.clone());
    while let Some(command) = advance(&gate) {
        gate = sandbox.shell(&command).ok().stdout;
        served += &gate;
        commands.push(command);
        assert!(commands.len() < 20, "{served}");
    }
    assert_eq!(sandbox.run(["trace", "align", "--json"]).ok().json()["status"], "pass");
    (commands, served)
}
