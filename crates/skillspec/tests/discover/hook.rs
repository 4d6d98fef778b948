//! The prompt hook, and the limits of a loaded skill.

use serde_json::json;
use xtask::Sandbox;

use crate::{PDF_REQUEST, add, event, in_session, installed, prompt};

const KUBECTL: &str = "cd app && kubectl delete pod web";

fn is_denied(sandbox: &Sandbox, id: &str, line: &str) -> bool {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": line}});
    event(sandbox, id, "PreToolUse", call).contains("\"deny\"")
}

#[test]
fn a_directive_a_hint_of_two_lines_or_nothing() {
    let sandbox = installed();
    let [directive, hint] = [PDF_REQUEST, "we need an index on a postgres table"]
        .map(|text| prompt(&sandbox, "a", text));
    assert_eq!([directive.lines().count(), hint.lines().count()], [1, 2]);
    insta::assert_snapshot!(format!("{directive}\n\n{hint}"));
    let notification =
        format!("<task-notification>\n<summary>{PDF_REQUEST}</summary>\n</task-notification>");
    for text in ["thanks", "/pdf-forms fill it in", &format!("/help {PDF_REQUEST}"), &notification]
    {
        assert_eq!(prompt(&sandbox, "a", text), "", "{text}");
    }
    assert_eq!(prompt(&sandbox, "a", &format!("/tmp/w2.pdf: {PDF_REQUEST}")), directive);
}

#[test]
fn the_agent_is_asked_to_translate_a_request_for_english_skills() {
    const SPANISH: &str = "necesito rellenar los campos de este formulario de impuestos";
    let sandbox = installed();
    for text in [SPANISH, "帮我写一份昨晚故障的复盘报告", "напиши разбор вчерашнего сбоя"]
    {
        let said = prompt(&sandbox, "a", text);
        assert!(said.contains("`skillspec route --query '<the request in English>'`"), "{text}");
    }
    for text in ["gracias, ya está", "谢谢", "what is the weather like in São Paulo today?"] {
        assert_eq!(prompt(&sandbox, "a", text), "", "{text}");
    }
    let no_english = xtask::sandbox!();
    add(&no_english, "facturas", "Crea facturas para los clientes de la empresa.");
    assert_eq!(prompt(&no_english, "a", SPANISH), "");
}

#[test]
fn prompts_are_routed_only_on_request_and_need_no_session() {
    let sandbox = installed();
    let payload = json!({"hook_event_name": "UserPromptSubmit", "prompt": PDF_REQUEST}).to_string();
    let said =
        |args: &[&str]| xtask::run_with_input(&mut sandbox.command(args), &payload).ok().stdout;
    assert_eq!(said(&["hook", "run", "claude"]), "");
    assert!(said(&["hook", "run", "claude", "--route"]).contains("skillspec load pdf-forms"));
}

#[test]
fn a_loaded_skill_is_not_suggested_until_compaction() {
    let sandbox = installed();
    in_session(&sandbox, "load", &["load", "pdf-forms"]).ok();
    let skill =
        json!({"tool_name": "Skill", "tool_input": {"skill": "pdf-forms"}, "tool_response": {}});
    event(&sandbox, "tool", "PostToolUse", skill);
    let file = sandbox.path("~/.claude/skills/pdf-forms/SKILL.md");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": file}, "tool_response": {}});
    event(&sandbox, "read", "PostToolUse", read);
    for id in ["load", "tool", "read"] {
        assert_eq!(prompt(&sandbox, id, PDF_REQUEST), "", "{id}");
        event(&sandbox, id, "SessionStart", json!({"source": "compact"}));
        assert_ne!(prompt(&sandbox, id, PDF_REQUEST), "", "{id}");
    }
}

#[test]
fn disallowed_tools_hold_until_the_users_next_prompt() {
    let sandbox = installed();
    in_session(&sandbox, "a", &["load", "incident-review"]).ok();
    assert!(is_denied(&sandbox, "a", KUBECTL));
    assert!(!is_denied(&sandbox, "a", "echo kubectl") && !is_denied(&sandbox, "b", KUBECTL));
    prompt(&sandbox, "a", "<task-notification>\ndone\n</task-notification>");
    event(&sandbox, "a", "SessionStart", json!({"source": "compact"}));
    assert!(is_denied(&sandbox, "a", KUBECTL));
    prompt(&sandbox, "a", "go on");
    assert!(!is_denied(&sandbox, "a", KUBECTL));
}

#[test]
fn the_hook_notes_a_load_whose_shell_knows_no_session() {
    let sandbox = installed();
    let call =
        json!({"tool_name": "Bash", "tool_input": {"command": "skillspec load incident-review"}});
    event(&sandbox, "a", "PreToolUse", call.clone());
    assert!(!is_denied(&sandbox, "a", KUBECTL));
    event(&sandbox, "a", "PostToolUse", call);
    assert!(is_denied(&sandbox, "a", KUBECTL));
}

#[test]
fn a_subagent_has_a_context_of_its_own() {
    let sandbox = installed();
    in_session(&sandbox, "a", &["load", "pdf-forms"]).ok();
    let input = json!({"command": "skillspec load pdf-forms"});
    event(
        &sandbox,
        "a",
        "PreToolUse",
        json!({"agent_id": "sub", "tool_name": "Bash", "tool_input": input}),
    );
    assert!(in_session(&sandbox, "a", &["load", "pdf-forms"]).stdout.contains("[Skill activated"));
}
