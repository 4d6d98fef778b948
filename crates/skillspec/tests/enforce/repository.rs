//! A git repository with a bug, and an agent session that fixes it.

use serde_json::Value;
use xtask::{Output, Sandbox};

use crate::session::Session;

pub(crate) const START: &str = "skillspec run-loop fix-bug --input 'fix it' --guide agent";
pub(crate) const ADD_TEST: &str = "mkdir -p test && echo new > test/new.js";
pub(crate) const FIX: &str = "echo good > src/lib.js";
pub(crate) const CHECK: &str = "skillspec progress check tests_pass -- sh test.sh";
pub(crate) const DONE: &str = "skillspec progress done";
pub(crate) const FINISH: &str = "skillspec progress finish --held";

/// The project's files, outside git.
pub(crate) fn folder() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/fix-bug"), "fix-bug");
    sandbox.write("src/lib.js", "bad\n").write("migrations/1.sql", "create\n");
    sandbox.write("test.sh", "grep -q good src/lib.js\n").write(".gitignore", "cache/\n");
    sandbox
}

pub(crate) fn repository() -> Sandbox {
    let sandbox = folder();
    sandbox.shell("git init -q -b main && git add -A && git commit -qm start").ok();
    sandbox
}

/// The repository, with a v2 contract that has these fields in place of `fix-bug`'s own.
pub(crate) fn with_v2(fields: &str) -> Sandbox {
    let sandbox = repository();
    let head = "schema: skillspec/v2\nid: fix-bug\ntitle: Fix\ndescription: Fix a bug.\n";
    sandbox.write("fix-bug/skill.spec.yml", format!("{head}{fields}"));
    sandbox.shell("git commit -qam contract && skillspec validate fix-bug").ok();
    sandbox
}

/// The `routes` of a contract with one route that has these `phases`.
pub(crate) fn plan(phases: &str) -> String {
    format!("routes: [{{ id: fix, label: Fix, execution_plan: {{ phases: [{phases}] }} }}]\n")
}

impl<'a> Session<'a> {
    /// A session that has begun a run of `fix-bug`.
    pub(crate) fn fixing(sandbox: &'a Sandbox) -> Self {
        let session = Self::new(sandbox, "claude", "first");
        session.all(&[START]);
        session
    }

    /// One that has also added a test and fixed the bug, and has yet to run the check.
    pub(crate) fn in_green(sandbox: &'a Sandbox) -> Self {
        let session = Self::fixing(sandbox);
        session.all(&[ADD_TEST, DONE, FIX]);
        session
    }

    #[track_caller]
    pub(crate) fn all(&self, lines: &[&str]) {
        for line in lines {
            self.shell(line).ok();
        }
    }

    /// Runs the check, closes the phase, and finishes with whatever verdict.
    pub(crate) fn conclude(&self) -> Output {
        self.all(&[CHECK, DONE]);
        self.shell(FINISH)
    }

    /// The status, grade and message of the obligation `id`.
    pub(crate) fn line(&self, id: &str) -> String {
        let report = self.report();
        let found = report["obligations"].as_array().unwrap().iter().find(|one| one["id"] == id);
        let parts = ["status", "grade", "message"].map(|key| &found.unwrap()[key]);
        parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" | ")
    }
}
