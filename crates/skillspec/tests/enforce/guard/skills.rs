//! A skill's guard, from its activation on.

use serde_json::{Value, json};

use super::{FIX, with_skill};
use crate::repository::plan;
use crate::session::Session;

const NO_PUSH: &str = "entry: { mode: guard, tool_boundary: { forbid: [std.push] } }\nroutes: [{ id: main, label: Main }]\n";
const OPENED: &str =
    "skillspec now enforces the rules of `work`; you need not run any skillspec command.";

#[test]
fn each_clients_activation_opens_the_guard_and_nothing_else_does() {
    let sandbox = with_skill(NO_PUSH);
    let read = json!({ "tool_name": "Bash", "tool_input": { "command": "cat .agents/skills/work/SKILL.md" }, "tool_response": "" });
    let tool = |name, key: &str| json!({ "tool_name": name, "tool_input": { key: "work" }, "tool_response": {} });
    let prompt = |text| json!({ "prompt": text });
    let cases = [
        ("claude", "PostToolUse", tool("Skill", "skill"), "deny"),
        ("claude", "UserPromptExpansion", json!({ "command_name": "work" }), "deny"),
        ("claude", "UserPromptExpansion", json!({ "command_name": "../skills/work" }), "pass"),
        ("claude", "PostToolUse", read.clone(), "pass"),
        ("claude", "UserPromptSubmit", prompt("use $work"), "pass"),
        ("codex", "PostToolUse", read, "deny"),
        ("codex", "UserPromptSubmit", prompt("use $work: now"), "deny"),
        ("codex", "UserPromptSubmit", prompt("use $workers"), "pass"),
        ("gemini", "AfterTool", tool("activate_skill", "name"), "deny"),
        ("opencode", "PostToolUse", tool("skill", "name"), "deny"),
        (
            "copilot",
            "UserPromptSubmit",
            prompt("<skill-context name=\"work\">Work.\nARGUMENTS: x</skill-context>"),
            "deny",
        ),
    ];
    for (number, (client, event, fields, decision)) in cases.into_iter().enumerate() {
        let session = Session::new(&sandbox, client, number.to_string().leak());
        session.send(event, fields.clone());
        assert_eq!(session.before("git push").decision(), decision, "{client}: {fields}");
    }
}

#[test]
fn denials_become_questions_at_the_users_next_prompt_until_the_skill_is_activated_again() {
    let sandbox = with_skill(NO_PUSH);
    let session = Session::prompted(&sandbox);
    assert_eq!([session.activate("work"), session.activate("work")], [OPENED, ""]);
    session.prompt("<task-notification>done</task-notification>");
    assert_eq!(session.before("git push").decision(), "deny");
    session.prompt("now push");
    assert_eq!(session.before("git push").decision(), "ask");
    session.after("git push", 0, "");
    assert_eq!(session.line("std.push"), "unproven | a call that breaks it was let through");
    assert_eq!(session.activate("work"), OPENED);
    assert_eq!(session.before("git push").decision(), "deny");
    assert_eq!(sandbox.shell("ls .skillspec/traces").stdout.lines().count(), 1);

    let codex = Session::new(&sandbox, "codex", "second");
    codex.prompt("$work");
    codex.prompt("now push");
    let reply = codex.before("git push");
    assert!(reply.decision() == "deny" && reply.text().contains("`skillspec stop`"));
}

#[test]
fn the_prompt_decides_the_route_whether_it_comes_before_the_activation_or_after() {
    let sandbox = with_skill(
        "entry: { mode: guard }
routes: [{ id: change, label: Change }, { id: review, label: Review, tool_boundary: { forbid: [std.edit] } }]
rules: [{ id: only_review, when: { user_says_any: [review] }, prefer: review }]
",
    );
    for (id, prompt, decision) in [("a", "review it", "deny"), ("b", "fix it", "pass")] {
        let session = Session::new(&sandbox, "claude", id);
        session.prompt(prompt);
        session.activate("work");
        assert_eq!(session.before(FIX).decision(), decision);
    }
    let session = Session::new(&sandbox, "claude", "c");
    session.send("UserPromptExpansion", json!({ "command_name": "work" }));
    assert_eq!(session.prompt("/work review it").text(), OPENED);
    assert_eq!(session.before(FIX).decision(), "deny");
    assert_eq!(sandbox.shell("ls .skillspec/traces").stdout.lines().count(), 3);
}

#[test]
fn a_guided_contract_is_not_a_guard() {
    let sandbox = with_skill(&NO_PUSH.replace("mode: guard, ", ""));
    let session = Session::prompted(&sandbox);
    assert_eq!(
        (session.activate("work"), session.before("git push").0),
        (String::new(), Value::Null)
    );
}

#[test]
fn files_are_verified_and_a_phase_can_wait_for_the_user() {
    let sandbox = with_skill(&format!(
        "entry: {{ mode: guard }}
requirements:
  plan: {{ exists: plan.md }}
  agreed: {{ user_turn: true }}
  thought: {{ description: Think it over. }}
tools: {{ code: {{ write: [src/**] }} }}
{}",
        plan(
            "{ id: plan, requires: [plan, agreed, thought], forbid: [code] }, { id: build, forbid: [std.push] }"
        )
    ));
    let session = Session::prompted(&sandbox);
    assert!(
        session
            .activate("work")
            .ends_with("It is in phase `plan`: `plan.md` must exist, and the user must reply.")
    );
    assert!(session.end_turn().text().contains("- `plan.md` must exist (`work` requires it)"));
    session.all(&["echo steps > plan.md"]);
    session.shown();
    assert_eq!(session.prompt("go ahead").text(), "skillspec: `work` is now in phase `build`.");
    session.all(&[FIX]);
    assert_eq!(
        session.before("git push").decision(),
        "deny",
        "a reply that the skill waited for is no new task"
    );
    assert_eq!(session.line("plan"), "pass | verified | plan.md exists");
    assert_eq!(
        session.line("thought"),
        "unproven | it has no check, file or call that a hook could see"
    );
}
