//! The contract commands, through the binary.

mod conformance;
mod decide;
mod diff;
mod materials;
mod navigate;
mod pages;
mod scenarios;
mod validate;

use xtask::{Output, Sandbox};

const HEADER: &str = "schema: skillspec/v1\nid: a\ntitle: Title\ndescription: A contract.\n";

/// A project that holds the folders `deploy` and `deploy-hotfix`.
fn project() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/contracts"), ".");
    sandbox
}

/// Runs a command line whose words are split as a shell would.
fn run(sandbox: &Sandbox, line: &str) -> Output {
    sandbox.run(shlex::split(line).unwrap())
}

/// Changes the `deploy` contract.
fn edit(sandbox: &Sandbox, old: &str, new: &str) {
    let text = sandbox.read("deploy/skill.spec.yml");
    assert!(text.contains(old), "{old}");
    sandbox.write("deploy/skill.spec.yml", text.replace(old, new));
}

#[test]
fn every_report_fits_its_schema_and_leaves_no_file() {
    let sandbox = project();
    let files = || walkdir::WalkDir::new(sandbox.home()).into_iter().count();
    let before = files();
    for line in [
        "validate",
        "test",
        "decide deploy --input deploy",
        "explain deploy --input preview",
        "plan deploy --input deploy",
        "act deploy --input deploy --command 'git push'",
        "query deploy routes",
        "refs deploy tool:push",
        "sensemake deploy",
        "deps check deploy",
        "imports check deploy",
        "diff deploy deploy-hotfix",
        "conformance --filter header-alone",
    ] {
        let report = run(&sandbox, &format!("{line} --json")).json();
        let schema = sandbox.run(["schema", report["schema"].as_str().unwrap()]).ok().json();
        jsonschema::validate(&schema, &report).unwrap_or_else(|error| panic!("{line}: {error}"));
    }
    assert_eq!(files(), before);
}

#[test]
fn stored_samples_still_open() {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/stored"), ".");
    assert_eq!(run(&sandbox, "test contract-v0 --json").ok().json()["passed"], 1);
    assert_eq!(run(&sandbox, "conformance conformance-v1 --json").ok().json()["passed"], 2);
}

#[test]
fn a_contracts_text_cannot_drive_the_terminal() {
    let sandbox = xtask::sandbox!();
    let body = r#"
routes:
  - id: a
    label: "@"
    execution_plan:
      phases: [{ id: p, description: "@", requires: ["@"], forbid: ["@"], jumps: [{ when: "@", to_phase: p }] }]
rules: [{ id: r, when: { user_says_any: ["@", x] }, forbid: ["@"], allow: { "@": "@" }, reason: "@" }]
dependencies: { d: { kind: cli, command: "@", provision: { options: [{ id: o, label: "@" }] } } }
tests: [{ name: "@", input: "@", expect: { not_forbid: ["@"] } }]"#;
    sandbox.write("skill.spec.yml", HEADER.to_owned() + &body.replace('@', "\\e[2J"));
    sandbox.write("old.yml", HEADER.to_owned() + &body.replace('@', "\\e[3J"));
    for line in [
        "validate --github",
        "test --github",
        "test --junit",
        "explain . --input x --all",
        "plan . --input x",
        "plan . --input x --mermaid",
        "act . --input x",
        "query . rules",
        "refs . rule:r",
        "sensemake . --view summary",
        "deps check .",
        "diff old.yml .",
    ] {
        let mut command = sandbox.command(line.split(' '));
        let printed = xtask::run(command.env("CLICOLOR_FORCE", "1")).to_string();
        assert!(printed.contains("2J") && !printed.contains("\x1b[2J"), "{line}: {printed:?}");
    }
}
