//! The ways past work that nobody asked for: another route, a skipped phase and an early finish.

use xtask::Sandbox;

use crate::repository::{DONE, FINISH, FIX, START, with_v2};
use crate::session::{Session, rows};

fn project() -> Sandbox {
    with_v2(
        r#"requirements: { tests_pass: { check: sh test.sh }, noted: { changed: NOTES.md } }
rules: [{ id: local, when: { user_says_any: [fix] }, forbid: [std.push] }]
routes:
  - id: fix
    label: Fix it
    execution_plan:
      phases:
        - { id: look, forbid: [std.commit], jumps: [{ when: no_bug, to_phase: end }] }
        - { id: note, requires: [noted], optional: true }
        - { id: mend, requires: [tests_pass] }
  - { id: explain, label: Only explain, tool_boundary: { forbid: [std.edit, std.commit] } }
  - { id: free, label: Anything }
"#,
    )
}

#[test]
fn the_agent_may_take_a_stricter_route_and_the_rules_still_hold() {
    let sandbox = project();
    let session = Session::new(&sandbox, "claude", "first");
    let gate = session.shell(START).ok().stdout;
    assert!(
        gate.contains("`skillspec progress route ID`: explain (Only explain); free (Anything)"),
        "{gate}"
    );
    assert!(session.shell("skillspec progress route nope").exits(1).stderr.contains("explain"));
    assert_eq!(
        session.before(&format!("skillspec progress route explain && {FIX}")).decision(),
        "deny"
    );
    session.all(&["skillspec progress route explain"]);
    assert_eq!(
        [FIX, "git push"].map(|line| session.before(line).decision().to_owned()),
        ["deny"; 2]
    );
    let verdict =
        session.shell("skillspec progress finish --held --proof explain=told").ok().stdout;
    assert!(verdict.contains("the agent chose the route explain instead of fix"), "{verdict}");
    assert_eq!(rows(&sandbox, "replanned")[0]["setup"]["chosen_by"], "agent");
}

#[test]
fn a_route_that_lifts_a_limit_or_drops_owed_proof_is_put_to_the_user() {
    let sandbox = project();
    let session = Session::new(&sandbox, "claude", "first");
    let gate = session.shell(&format!("{START} --route free")).ok().stdout;
    assert!(
        gate.contains("# look, step 1") && gate.contains("the route has not changed"),
        "{gate}"
    );
    let question = session.before("skillspec progress route free");
    assert_eq!(question.decision(), "ask");
    assert!(question.text().contains("`std.commit` is no longer forbidden"));
    assert_eq!(session.before("skillspec progress route $(cat choice)").decision(), "ask");
    session.all(&[DONE]);
    assert_eq!(session.before("skillspec progress route free").decision(), "pass");
    session.all(&[FIX]);
    assert!(
        session
            .before("skillspec progress route free")
            .text()
            .contains("no longer need `noted` and `tests_pass`")
    );
}

#[test]
fn a_run_can_start_on_a_chosen_route() {
    let sandbox = project();
    sandbox.shell(&format!("{START} --route nope")).exits(1);
    assert!(!sandbox.path(".skillspec/open").exists());
    assert!(sandbox.shell(&format!("{START} --route free")).ok().stdout.starts_with("# Anything"));
    let verdict = sandbox.shell("skillspec progress finish --held --proof free=done").ok().stdout;
    assert!(
        verdict
            .contains("someone at a terminal chose the route free instead of fix, so `std.commit`"),
        "{verdict}"
    );
}

#[test]
fn only_an_optional_phase_can_be_skipped_and_the_verdict_says_why() {
    let sandbox = project();
    let session = Session::fixing(&sandbox);
    let skip = "skillspec progress skip --reason 'nothing to tell'";
    assert!(session.shell(skip).exits(1).stderr.contains("no optional phase `look`"));
    assert!(session.shell(DONE).ok().stdout.contains("`skillspec progress skip --reason TEXT`"));
    session.all(&[skip, FIX]);
    let verdict = session.conclude().ok().stdout;
    assert!(
        verdict.contains("the optional phase `note` was skipped: nothing to tell"),
        "{verdict}"
    );
}

#[test]
fn an_early_finish_passes_on_the_agents_word() {
    let sandbox = project();
    let session = Session::fixing(&sandbox);
    session.all(&["skillspec progress jump no_bug", FINISH]);
    assert!(session.line("fix").starts_with("pass | claimed"));
    session.user("skillspec trace align --strict").exits(3);
}

#[test]
fn a_gate_lists_every_heading_of_the_prose_that_it_leaves_out() {
    let sandbox = crate::repository::repository();
    let sections: String =
        (1..=30).map(|n| format!("## Part {n}\n\n{}\n\n", "word ".repeat(200))).collect();
    let contract =
        sandbox.read("fix-bug/skill.spec.yml").replace("entry:\n", "entry:\n  read: SKILL.md\n");
    sandbox.write("fix-bug/SKILL.md", sections).write("fix-bug/skill.spec.yml", contract);
    let gate = sandbox.shell(START).ok().stdout;
    assert_eq!((1..=30).filter(|n| gate.contains(&format!("- Part {n} (lines"))).count(), 30);
}

#[test]
fn install_offers_the_allow_rules_and_remove_takes_them_out() {
    let sandbox = project();
    let settings = "{\n  \"permissions\": { \"allow\": [\"Bash(ls:*)\"] }\n}\n";
    sandbox.write(".claude/settings.json", settings);
    let install = "skillspec hook install --harness claude";
    assert!(sandbox.shell(install).ok().stdout.contains("--allow-progress"));
    assert!(!sandbox.read(".claude/settings.json").contains("progress done"));
    for forgets_receipt in [false, true] {
        assert!(
            !sandbox
                .shell(&format!("{install} --allow-progress"))
                .ok()
                .stdout
                .contains("--allow-progress")
        );
        let installed = sandbox.read(".claude/settings.json");
        assert!(
            installed.contains("Bash(skillspec progress done:*)")
                && installed.contains("Bash(ls:*)")
        );
        assert!(!installed.contains("progress check") && !installed.contains("progress abort"));
        if forgets_receipt {
            sandbox.shell("rm -r ~/.skillspec/hooks/receipts").ok();
        }
        sandbox.shell("skillspec hook remove --harness claude").ok();
        let left = sandbox.read(".claude/settings.json");
        assert!(
            left == settings
                || (forgets_receipt && !left.contains("skillspec") && left.contains("Bash(ls:*)")),
            "{left}"
        );
    }
}
