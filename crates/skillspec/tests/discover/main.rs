//! `index`, `route`, `load`, `catalog`, `mcp`, the prompt hook and `library usage`.

mod catalog;
mod hook;
mod index;
mod load;
#[cfg(unix)]
mod mcp;
mod real_clients;
mod route;
mod usage;

use serde_json::{Value, json};
use xtask::{Output, Sandbox};

const SKILLS: &str = "~/.claude/skills";
const PDF_REQUEST: &str = "fill in the fields of this PDF form";

/// A home with the routing fixtures installed.
fn installed() -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/routing"), SKILLS);
    sandbox
}

fn skill(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {}\n---\n{body}\n", json!(description))
}

fn add(sandbox: &Sandbox, name: &str, description: &str) {
    sandbox.write(&format!("{SKILLS}/{name}/SKILL.md"), skill(name, description, description));
}

const LONG_STEPS: usize = 900;

/// Adds the skill `long`, of about 70 kB.
fn add_long(sandbox: &Sandbox) {
    let step = |n| {
        format!("Do step {n}, and then check with care that the step before it still holds.\n\n")
    };
    let body: String = (0..LONG_STEPS).map(step).collect();
    sandbox.write(&format!("{SKILLS}/long/SKILL.md"), skill("long", "Takes many steps.", &body));
}

fn route(sandbox: &Sandbox, query: &str) -> Value {
    sandbox.run(["route", "--json", "--query", query]).ok().json()
}

/// The id of the skill in the directive, if there is one.
fn selected(sandbox: &Sandbox, query: &str) -> Value {
    route(sandbox, query)["selected"]["id"].take()
}

/// A command in the shell of the Claude Code session `id`.
fn in_session(sandbox: &Sandbox, id: &str, args: &[&str]) -> Output {
    xtask::run(sandbox.command(args).env("CLAUDE_CODE_SESSION_ID", id))
}

/// What `hook run claude --route` answers to an event of the session `id`.
fn event(sandbox: &Sandbox, id: &str, name: &str, mut payload: Value) -> String {
    payload["session_id"] = id.into();
    payload["hook_event_name"] = name.into();
    payload["cwd"] = json!(sandbox.project());
    let mut command = sandbox.command(["hook", "run", "claude", "--route"]);
    xtask::run_with_input(&mut command, payload.to_string()).ok().stdout
}

/// The context that the hook adds to a prompt.
fn prompt(sandbox: &Sandbox, id: &str, text: &str) -> String {
    let answer = event(sandbox, id, "UserPromptSubmit", json!({ "prompt": text }));
    if answer.is_empty() {
        return answer;
    }
    let answer: Value = serde_json::from_str(&answer).unwrap();
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}
