use serde_json::json;

use super::*;

fn foreign_lock(sandbox: &Sandbox, file: &str) {
    let entry = json!({ "source": "team/up", "sourceType": "git", "sourceUrl": url(sandbox), "skillPath": "skills/sums/SKILL.md" });
    sandbox.write(file, json!({ "version": 1, "skills": { "sums": entry } }).to_string());
}

#[test]
fn an_older_edited_copy_is_pinned_at_the_commit_that_it_came_from() {
    let sandbox = project();
    let first = sandbox.shell("git -C ~/up rev-parse HEAD").stdout;
    // The other installer keeps one copy, and links each client's entry to it.
    sandbox.copy(&sandbox.path("~/up/skills"), ".agents/skills");
    sandbox
        .shell("mkdir -p .claude/skills && ln -s ../../.agents/skills/sums .claude/skills/")
        .ok();
    foreign_lock(&sandbox, "skills-lock.json");
    replace(&sandbox, SUMS, "First line.", "Ours.");
    replace(&sandbox, "~/up/skills/sums/SKILL.md", "Last line.", "Newer.");
    publish(&sandbox);
    assert_eq!(
        each(&run(&sandbox, "list", 0), "source"),
        format!("sums {0}, sums {0}", url(&sandbox))
    );

    run(&sandbox, "sync", 0);
    assert_eq!(each(&run(&sandbox, "list", 0), "commit"), format!("sums {}", first.trim()));
    assert_eq!(statuses(&sandbox, "update", 0), "sums updated");
    assert!(sandbox.read(SUMS).contains("Ours.") && sandbox.read(SUMS).contains("Newer."));
    assert!(sandbox.path(".claude/skills/sums").is_symlink());

    run(&sandbox, "remove sums --force", 0);
    assert_eq!((statuses(&sandbox, "sync", 0), states(&sandbox)), (String::new(), String::new()));
}

#[test]
fn a_clone_with_only_the_other_lock_gets_its_skills() {
    let sandbox = project();
    foreign_lock(&sandbox, "skills-lock.json");
    assert_eq!(statuses(&sandbox, "sync", 0), "sums adopted");
    assert_eq!(states(&sandbox), "sums clean");
}

#[test]
fn the_users_lock_and_what_admit_installed_are_adopted_by_add() {
    let sandbox = project();
    ["admitted", "new"]
        .iter()
        .for_each(|name| skill(&sandbox, &format!("~/up/skills/{name}"), BODY));
    let commit = publish(&sandbox);
    run(&sandbox, "admit URL#:skills --skill admitted --install", 0);
    sandbox.copy(&sandbox.path("~/up/skills/sums"), "~/.agents/skills/sums");
    foreign_lock(&sandbox, "~/.agents/.skill-lock.json");
    replace(&sandbox, "~/up/skills/admitted/SKILL.md", "First", "Newer");
    publish(&sandbox);
    let report = run(&sandbox, "add URL --skill new --scope user --harness claude", 0);
    assert_eq!(each(&report, "status"), "admitted adopted, new added, sums adopted");
    assert_eq!(report["skills"][0]["commit"], commit);
    assert_eq!(states(&sandbox), "admitted clean, new clean, sums clean");
}

#[test]
fn a_damaged_lock_of_another_installer_stops_nothing() {
    let sandbox = project();
    sandbox.write("skills-lock.json", "{\n  oops");
    for command in ["add URL", "list"] {
        let report = run(&sandbox, command, 0);
        assert!(
            report["warnings"][0].as_str().unwrap().contains("skills-lock.json:2:3"),
            "{report}"
        );
    }
}
