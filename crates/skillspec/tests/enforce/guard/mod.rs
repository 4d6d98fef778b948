//! Guard mode: the agent runs no command of skillspec's.

mod checks;
mod cycles;
mod project;
mod real_clients;
mod skills;

use serde_json::{Value, json};
use xtask::Sandbox;

use crate::session::{Reply, Session};

const FIX: &str = "echo good > src/lib.js";
const TEST: &str = "sh test.sh";

/// A repository whose `AGENTS.spec.yml` forbids pushing, and asks for [`TEST`].
fn project() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/guarded"), "");
    sandbox.shell("git init -q -b main && git add -A && git commit -qm start").ok();
    sandbox
}

/// The repository without that contract, and with the skill `work`, whose guard has these fields.
fn with_skill(fields: &str) -> Sandbox {
    let sandbox = project();
    let head = "schema: skillspec/v2\nid: work\ntitle: Work\ndescription: Do the work.\n";
    for folder in [".claude/skills/work", ".agents/skills/work"] {
        sandbox.write(
            &format!("{folder}/SKILL.md"),
            "---\nname: work\ndescription: Do the work.\n---\nWork.\n",
        );
        sandbox.write(&format!("{folder}/skill.spec.yml"), format!("{head}{fields}"));
    }
    sandbox.shell("rm AGENTS.spec.yml; git add -A; git commit -qm skill; skillspec validate .claude/skills/work").ok();
    sandbox
}

impl<'a> Session<'a> {
    /// A Claude Code session that has started and has had a prompt.
    fn prompted(sandbox: &'a Sandbox) -> Self {
        let session = Self::new(sandbox, "claude", "first");
        assert_eq!(session.send("SessionStart", json!({ "source": "startup" })).0, Value::Null);
        assert_eq!(session.prompt("fix the bug").0, Value::Null);
        session
    }

    /// Returns what the agent is told.
    fn activate(&self, skill: &str) -> String {
        let mut call = json!({ "tool_name": "Skill", "tool_input": { "skill": skill } });
        assert_eq!(self.send("PreToolUse", call.clone()).0, Value::Null);
        call["tool_response"] = json!({ "success": true });
        self.send("PostToolUse", call).text().to_owned()
    }

    fn end_turn(&self) -> Reply {
        self.send(
            "Stop",
            json!({ "last_assistant_message": "Done. Let me know if you need more." }),
        )
    }

    /// Ends the turn, which must be allowed, and returns what the user is shown.
    #[track_caller]
    fn shown(&self) -> String {
        let reply = self.end_turn();
        assert_eq!(reply.decision(), "pass", "{reply:?}");
        reply.0["systemMessage"].as_str().unwrap_or_default().to_owned()
    }

    fn status(&self) -> Value {
        self.user("skillspec trace align --json").json()["status"].take()
    }
}
