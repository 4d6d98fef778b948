use serde_json::json;

use crate::{LONG_STEPS, SKILLS, add, add_long, event, in_session, installed};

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

#[test]
fn the_subagent_and_the_effort_are_reported() {
    let sandbox = installed();
    let text = "---\nname: dig\ndescription: Digs.\nagent: Explore\neffort: high\n---\nDig.\n";
    sandbox.write(&format!("{SKILLS}/dig/SKILL.md"), text);
    let said = sandbox.run(["load", "dig"]).ok().stdout;
    assert!(said.contains("\neffort: high (") && said.contains("\nagent: Explore ("), "{said}");
    let report = sandbox.run(["load", "dig", "--json"]).ok().json();
    assert_eq!([&report["agent"], &report["effort"]], ["Explore", "high"]);
}

#[test]
fn a_long_skill_comes_in_pages_that_a_client_does_not_cut() {
    let sandbox = installed();
    add_long(&sandbox);
    let load = |more: &[&str]| in_session(&sandbox, "a", &[&["load", "long"], more].concat());
    let pages = [&["v1"][..], &["--page", "2", "--", "v1"], &["--page", "3", "--", "v1"]]
        .map(|more| load(more).ok().stdout);
    assert!(pages.iter().all(|page| page.len() <= 30_000));
    assert_eq!(pages.concat().matches("Do step").count(), LONG_STEPS);
    let next =
        "[Page 1 of 3. Before you act, run `skillspec load long --page 2 -- v1` for the next.]\n";
    assert!(pages[0].ends_with(next) && !pages[2].contains("--page"));

    let again = load(&["v1"]).ok().stdout;
    assert!(again.contains("already loaded") && again.ends_with(next), "{again}");
    assert!(load(&["--page", "4"]).exits(2).stderr.contains("its last is page 3"));
    for whole in [sandbox.run(["load", "long"]), load(&["--json", "--force"])] {
        assert_eq!(whole.ok().stdout.matches("Do step").count(), LONG_STEPS);
    }
}
