//! Checking a contract's dependencies and imports.

use serde_json::json;

use crate::{HEADER, run};

const DEPENDENCIES: &str = "\
dependencies:
  itself: { kind: cli, command: skillspec init made }
  token: { kind: env, env: SITE_TOKEN }
  data: { kind: file, path: skill.spec.yml }
  tracker: { kind: service }
  converter:
    kind: cli
    command: no-such-converter
    permission: { required: true, reason: It reads every document. }
    provision:
      options: [{ id: local, label: Install it here, command: touch made, safety: local_write }]
commands:
  upload: { template: up, requires: { dependencies: [token] } }
";

#[test]
fn missing_dependencies_come_with_their_options_and_nothing_is_run_or_revealed() {
    let sandbox = xtask::sandbox!();
    sandbox.write("skill.spec.yml", format!("{HEADER}{DEPENDENCIES}"));
    let with_token =
        |line: &str| xtask::run(sandbox.command(line.split(' ')).env("SITE_TOKEN", "hunter2"));
    let output = with_token("deps check .").exits(1);
    let report = output.json();
    let statuses = report["dependencies"].as_array().unwrap().iter().map(|found| &found["status"]);
    assert_eq!(
        statuses.collect::<Vec<_>>(),
        ["missing", "present", "present", "present", "deferred"]
    );
    insta::assert_snapshot!(output.stderr, @r"
    missing: converter: `no-such-converter` is not on PATH
      needs the user's permission: It reads every document.
      option: Install it here (local_write): touch made
    ");
    assert!(!output.to_string().contains("hunter2") && !sandbox.path("made").exists());

    with_token("deps check . --command upload").ok();
    run(&sandbox, "deps check . --command upload").exits(1);
}

#[test]
fn imports_are_ordered_and_a_lost_section_fails() {
    let sandbox = xtask::sandbox!();
    let imports = "\
imports:
  a: { path: notes.md, role: policy, load: always, requires: { imports: [b] } }
  b: { path: notes.md, role: policy, section: Basics }";
    sandbox.write("skill.spec.yml", format!("{HEADER}{imports}")).write("notes.md", "# Basics");
    assert_eq!(
        run(&sandbox, "imports check SKILL.md").ok().json()["load_order"],
        json!(["b", "a"])
    );

    sandbox.write("notes.md", "# Basic");
    let output = run(&sandbox, "imports check .").exits(1);
    assert_eq!(output.json()["ok"], false);
    assert!(output.stderr.contains("did you mean `Basic`?"));
}
