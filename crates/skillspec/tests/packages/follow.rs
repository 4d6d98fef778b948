//! The compiled library, guards and the hook, as skills come and go.

use super::*;

fn wordy(sandbox: &Sandbox, folder: &str, word: &str) {
    skill(sandbox, folder, BODY);
    let long = format!(
        "Use for {}, or",
        (0..30).map(|n| format!("{word} kind {n}")).collect::<Vec<_>>().join(", ")
    );
    replace(sandbox, &format!("{folder}/SKILL.md"), "Use when", &format!("{long} when"));
}

#[test]
fn a_compile_is_no_edit_and_is_made_again() {
    let sandbox = project();
    wordy(&sandbox, "~/up/skills/sums", "ledgers");
    publish(sandbox.write("~/up/skills/sums/.SKILL.md.skillspec", "Someone else's record."));
    run(&sandbox, "add URL --scope user", 0);
    sandbox.shell("rm ~/up/skills/sums/.SKILL.md.skillspec").ok();
    sandbox.run(["library", "compile", "--budget", "60", "--apply"]).ok();
    let installed = || sandbox.read(&format!("~/{SUMS}"));
    assert!(!installed().contains("kind 29"));
    assert_eq!(states(&sandbox), "sums clean");

    wordy(&sandbox, "~/up/skills/sums", "invoices");
    publish(&sandbox);
    assert_eq!(statuses(&sandbox, "update --scope user", 0), "sums updated");
    assert!(installed().to_lowercase().contains("invoices") && !installed().contains("kind 29"));
    sandbox.run(["library", "status", "--check"]).ok();
    sandbox.run(["library", "restore"]).ok();
    assert_eq!(listing(&sandbox, "~/.claude/skills"), listing(&sandbox, "~/up/skills"));
}

#[test]
fn a_drafted_guard_is_no_edit_and_gains_the_new_rules() {
    let sandbox = project();
    replace(&sandbox, "~/up/skills/sums/SKILL.md", "First line.", "Never run `git stash`.");
    publish(&sandbox);
    run(&sandbox, "add URL", 0);
    sandbox.run(["guard", ".claude/skills/sums"]).ok();
    assert_eq!(states(&sandbox), "sums clean");
    replace(&sandbox, "~/up/skills/sums/SKILL.md", "Last line.", "Never run `git rebase`.");
    publish(&sandbox);
    run(&sandbox, "update", 0);
    let guard = sandbox.read(".claude/skills/sums/skill.spec.yml");
    assert!(guard.contains("git stash") && guard.contains("git rebase"), "{guard}");
    assert_eq!(
        run(&sandbox, "remove sums", 0)["skills"][0]["backups"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn guards_in_the_user_folder_come_and_go_with_their_skills() {
    let sandbox = project();
    skill(&sandbox, "~/.claude/skills/first", "Never run `git stash`.");
    sandbox.run(["guard", "--installed"]).ok();
    skill(&sandbox, "vendor/second", "Never run `git rebase`.");
    let guarded = || sandbox.shell("grep -rq 'git rebase' ~/.skillspec/guards").code == 0;
    run(&sandbox, "add vendor", 0);
    assert!(guarded());
    run(&sandbox, "remove second", 0);
    assert!(!guarded());
}

#[test]
fn a_session_is_told_once_that_another_installers_skills_do_not_fit() {
    let sandbox = project();
    let start = || {
        let event = serde_json::json!({
            "hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": sandbox.project(),
        });
        xtask::run_with_input(&mut sandbox.command(["hook", "run", "claude"]), event.to_string())
            .ok()
            .stdout
    };
    let fill = |prefix: &str| {
        (0..80).for_each(|n| wordy(&sandbox, &format!("~/.claude/skills/{prefix}{n}"), "maps"))
    };
    sandbox.run(["hook", "install", "--harness", "claude", "--warn-overflow"]).ok();
    skill(&sandbox, "~/.claude/skills/small", BODY);
    assert_eq!(start(), "");
    fill("a");
    let warning = start();
    assert!(warning.contains("systemMessage") && warning.contains("80 new skills"), "{warning}");
    assert_eq!(start(), "");
    run(&sandbox, "add URL", 0);
    assert_eq!(start(), "");
    sandbox.run(["hook", "remove"]).ok();
    fill("b");
    assert_eq!(start(), "");
}
