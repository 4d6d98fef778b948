use serde_json::json;

use crate::{SKILLS, add, event, in_session, installed};

#[test]
fn a_skill_is_printed_with_its_variables_filled_and_nothing_run() {
    let sandbox = installed();
    let text = "---\nname: ship\ndescription: Ships.\nallowed-tools: Read, Bash(git *)\n\
                disallowed-tools: [Write]\nmodel: small\ncontext: fork\n---\n\
                Ship $0 to $1 ($ARGUMENTS) from ${CLAUDE_SKILL_DIR} in ${CLAUDE_SESSION_ID}.\n\
                State: !`touch ran`\n";
    sandbox.write(&format!("{SKILLS}/ship/SKILL.md"), text);
    let output = in_session(&sandbox, "s1", &["load", "ship", "1.4", "$(touch ran)"]);
    insta::assert_snapshot!(sandbox.transcript(&output));
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_second_load_is_one_line_until_compaction() {
    let sandbox = installed();
    let lines = |id, more: &[&str]| {
        in_session(&sandbox, id, &[&["load", "pdf-forms"], more].concat())
            .ok()
            .stdout
            .lines()
            .count()
    };
    let whole = lines("a", &[]);
    assert_eq!([lines("a", &[]), lines("a", &["--force"]), lines("b", &[])], [1, whole, whole]);
    assert!(
        in_session(&sandbox, "a", &["load", "pdf-forms", "w2.pdf"]).stdout.ends_with("w2.pdf\n")
    );
    event(&sandbox, "a", "SessionStart", json!({"source": "compact"}));
    assert_eq!([lines("a", &[]), lines("a", &[]), lines("b", &[])], [whole, 1, 1]);

    // Without hooks, the compaction is found in the client's transcript.
    let row = json!({"type": "system", "subtype": "compact_boundary", "timestamp": "2099-01-01T00:00:00Z"});
    sandbox.write("~/.claude/projects/p/b.jsonl", format!("{row}\n"));
    assert_eq!(lines("b", &[]), whole);
    add(&sandbox, "pdf-forms", "Was rewritten.");
    assert!(lines("a", &[]) > 1);
}

#[test]
fn outside_a_session_every_load_is_whole() {
    let sandbox = installed();
    let [first, second] = [(); 2].map(|()| sandbox.run(["load", "pdf-forms"]).ok().stdout);
    assert!(first == second && first.starts_with("[Skill activated: pdf-forms]\n"));
}

#[test]
fn the_stored_session_log_is_understood() {
    let sandbox = installed();
    in_session(&sandbox, "a", &["load", "pdf-forms"]).ok();
    let log = std::fs::read_dir(sandbox.path("~/.skillspec/sessions")).unwrap().next().unwrap();
    let sample = xtask::repo().join("fixtures/stored/loaded-skills/v1.jsonl");
    std::fs::copy(sample, log.unwrap().path()).unwrap();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "kubectl get pods"}});
    assert!(event(&sandbox, "a", "PreToolUse", call).contains("incident-review disallows"));
}

#[test]
fn what_cannot_be_loaded_says_why() {
    let sandbox = installed();
    let outputs =
        ["pdf-form", "nothing-like-it", "rotate-keys"].map(|name| sandbox.run(["load", name]));
    insta::assert_snapshot!(outputs.map(|output| output.to_string()).concat());
}
