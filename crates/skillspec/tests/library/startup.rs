//! What session-start hooks and subagents add, as `budget` reports it.

use crate::*;

const KIT: &str = "~/.claude/plugins/cache/market/kit/1.0.0";
const START: &str = "\"${CLAUDE_PLUGIN_ROOT}/hooks/run\" start";

fn on_start(matcher: &str, command: &str) -> Value {
    json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]})
}

/// A plugin with two agents and a hook that prints a guide, and the user's own hooks.
fn home_with_hooks() -> Sandbox {
    let home = claude(0);
    install_kit(&home, "1.0.0", 1);
    let hooks = json!({"hooks": {"SessionStart": [on_start("startup|clear", START)]}});
    home.write(&format!("{KIT}/hooks/hooks.json"), hooks.to_string())
        .write(&format!("{KIT}/hooks/run"), "#!/bin/sh\nexec sh \"$(dirname \"$0\")/$1\"\n")
        .write(&format!("{KIT}/hooks/start"), "# See README.md\ncat \"${ROOT}/guide.md\"\n")
        .write(&format!("{KIT}/README.md"), "Not printed.")
        .write(&format!("{KIT}/guide.md"), "one two three four\n".repeat(100))
        .write(&format!("{KIT}/agents/a.md"), skill("reviewer", "Reviews.", "tools: Read, Grep\n"))
        .write(&format!("{KIT}/agents/deep/bare.md"), "Body");
    let own = [on_start("", "touch ran; git log"), on_start("compact", "echo later")];
    home.write(".claude/settings.json", json!({"hooks": {"SessionStart": own}}).to_string());
    home
}

#[test]
fn hooks_and_agents_are_counted_from_their_files_and_nothing_is_run() {
    let home = home_with_hooks();
    let before = home.contents();
    insta::assert_snapshot!(home.transcript(&run(&home, "budget")));
    assert!(home.contents() == before);
    let startup = report(&home, "budget")["startup"].take();
    let names: Vec<&Value> = items(&startup["agents"]).map(|agent| &agent["name"]).collect();
    assert_eq!(names, ["kit:reviewer", "kit:deep:bare"]);
    assert_eq!(startup["hooks"][0]["tokens"], Value::Null);
    assert_eq!(startup["hooks"][1]["tokens"], tokens(&home.read(&format!("{KIT}/guide.md"))));
}

#[test]
fn a_past_session_shows_what_a_hook_really_printed() {
    let home = home_with_hooks();
    let row = |command: &str, content: &str, stdout: Value| {
        let ran = json!({
            "type": "hook_success", "hookName": "SessionStart:startup",
            "command": command, "content": content, "stdout": stdout.to_string(),
        });
        format!("{}\n", json!({"type": "attachment", "attachment": ran}))
    };
    let answer = json!({"hookSpecificOutput": {"additionalContext": "one two three"}});
    let rows = [row("touch ran; git log", "one two", Value::Null), row(START, "", answer)];
    home.write("~/.claude/projects/-p/s.jsonl", rows.concat() + "{\"cut");
    let startup = report(&home, "budget")["startup"].take();
    let seen = items(&startup["hooks"]).map(|hook| json!([hook["tokens"], hook["basis"]]));
    assert_eq!(Value::from_iter(seen), json!([[2, "transcript"], [3, "transcript"]]));
}

#[test]
fn other_clients_hooks_are_found_and_skillspecs_own_is_left_out() {
    for (client, file) in [("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")] {
        let home = xtask::sandbox!();
        let hooks = json!({"hooks": {"SessionStart": [on_start("", "echo 'one two'")]}});
        home.write(file, hooks.to_string());
        run(&home, &format!("hook install --harness {client}")).ok();
        let startup = report(&home, &format!("budget --harness {client}"))["startup"].take();
        assert_eq!((items(&startup["hooks"]).count(), &startup["tokens"]), (1, &json!(2)));
    }
}
