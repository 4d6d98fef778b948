//! A project with one small contract, and a run of it.

use std::ops::Deref;
use std::path::PathBuf;

use serde_json::Value;
use xtask::{Output, Sandbox, sandbox};

pub(crate) const SPEC: &str = "ship/skill.spec.yml";
pub(crate) const CONTRACT: &str = r"
schema: skillspec/v1
id: ship
title: Ship it
description: Build, check and ship.
tools:
  force_push: { run: [git push --force] }
  publish: { run: [npm publish] }
requirements:
  notes: { description: Write the notes. }
  built: { exists: out/app }
  tests: { description: The tests pass., check: sh test.sh }
  approved: { description: The user agrees. }
routes:
  - id: release
    label: Release
    execution_plan:
      phases:
        - { id: build, description: Build it., requires: [notes, built] }
        - id: verify
          description: Test it.
          requires: [tests]
          jumps: [{ when: broken, to_phase: build }]
        - id: publish
          description: Send it out.
          requires: [approved]
          tool_boundary: { permission_required_for: [publish] }
rules:
  - id: shipping
    when: { user_says_any: [ship] }
    forbid: [force_push]
    elicit: [channel]
    after_success: [announce]
elicitations:
  channel:
    question: Which channel?
    choices: [{ id: stable, label: Stable }, { id: beta, label: For testers }]
closures:
  announce: Tell the user.
";

/// The `progress` commands of a run that passes.
pub(crate) const GOOD: [&str; 6] = [
    "answer channel stable",
    "done --proof notes=notes.md",
    "check tests -- sh test.sh",
    "done",
    "done --proof approved=yes",
    "finish --proof announce=told --held",
];

pub(crate) struct Project {
    sandbox: Sandbox,
    /// The run directory, from the project.
    pub(crate) run: String,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Project {
    pub(crate) fn with(contract: &str) -> Self {
        let sandbox = sandbox!();
        sandbox.write(SPEC, contract).write("test.sh", "echo tested\n");
        sandbox.write("notes.md", "notes\n").write("out/app", "app\n");
        Self { sandbox, run: String::new() }
    }

    /// A run of [`CONTRACT`] after the first `steps` of [`GOOD`].
    pub(crate) fn after(steps: usize) -> Self {
        let mut project = Self::with(CONTRACT);
        project.start("ship it");
        for line in &GOOD[..steps] {
            project.progress(line).ok();
        }
        project
    }

    /// Starts a run, and returns its first gate.
    pub(crate) fn start(&mut self, input: &str) -> Output {
        let gate = self.sandbox.run(["run-loop", SPEC, "--input", input, "--guide", "agent"]).ok();
        let runs = std::fs::read_dir(self.path(".skillspec/traces")).unwrap();
        let newest = runs.map(|entry| entry.unwrap().file_name()).max().unwrap();
        self.run = format!(".skillspec/traces/{}", newest.display());
        gate
    }

    /// Runs the binary with the words of `line`, in which `RUN` stands for the run directory.
    pub(crate) fn call(&self, line: &str) -> Output {
        self.sandbox.run(shlex::split(&line.replace("RUN", &self.run)).unwrap())
    }

    pub(crate) fn progress(&self, line: &str) -> Output {
        self.call(&format!("progress {line}"))
    }

    /// Takes the steps of [`GOOD`] from `step` on, which must end in `pass`.
    pub(crate) fn finish_from(&self, step: usize) -> Output {
        let (finish, steps) = GOOD[step..].split_last().unwrap();
        for line in steps {
            self.progress(line).ok();
        }
        self.progress(finish).ok()
    }

    pub(crate) fn gate(&self) -> Value {
        self.progress("show --run RUN --json").ok().json()["current_gate"].take()
    }

    pub(crate) fn report(&self) -> Value {
        self.call("trace align RUN --json").json()
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.path(&format!("{}/{name}", self.run))
    }

    pub(crate) fn ledger(&self) -> String {
        self.read(&format!("{}/execution.jsonl", self.run))
    }

    pub(crate) fn set_ledger(&self, text: impl AsRef<[u8]>) {
        xtask::write(&self.file("execution.jsonl"), text);
    }

    pub(crate) fn edit_contract(&self, from: &str, to: &str) {
        let text = self.read(SPEC);
        assert!(text.contains(from), "{from}");
        self.write(SPEC, text.replacen(from, to, 1));
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

/// An obligation of a report, by its id.
#[track_caller]
pub(crate) fn obligation<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["obligations"].as_array().unwrap().iter().find(|item| item["id"] == id).unwrap()
}
