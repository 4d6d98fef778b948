use xtask::{assert_generated, repo, sandbox};

use crate::walk;

#[test]
fn a_new_skill_works_as_it_is() {
    for (name, target) in [("fix-typos", "claude"), ("2fa", "codex"), ("no", "markdown")] {
        let sandbox = sandbox!();
        sandbox.run(["init", name, "--target", target]).ok();
        assert_eq!(sandbox.run(["validate", name]).ok().stderr, "");
        sandbox.run(["test", name]).ok();
        sandbox.run(["compile", name, "--check"]).ok();
        sandbox.run(["doctor", name, "--fail-on", "warning"]).ok();
        assert_eq!(walk(&sandbox, name).0.len(), 4);
    }
}

#[test]
fn a_bad_or_taken_name_is_refused() {
    let sandbox = sandbox!();
    for name in ["My Skill", "a--b", "..", "é"] {
        sandbox.run(["init", name]).exits(2);
    }
    sandbox.write("taken/notes.md", "mine").run(["init", "taken"]).exits(1);
    assert!(!sandbox.path("taken/SKILL.md").exists());
}

#[test]
fn generated_review_skill_passes_its_own_checks() {
    const SKILL: &str = "fixtures/skills/review-draft";
    let sandbox = sandbox!();
    sandbox.copy(&repo().join(SKILL), "review-draft");
    sandbox.run(["compile", "review-draft", "--target", "claude", "--out", "review-draft"]).ok();
    for file in ["SKILL.md", "SKILL.contract.md"] {
        assert_generated(
            &format!("{SKILL}/{file}"),
            &sandbox.read(&format!("review-draft/{file}")),
        );
    }
    sandbox.run(["test", "review-draft"]).ok();
    sandbox.run(["doctor", "review-draft", "--fail-on", "warning"]).ok();
    assert_eq!(walk(&sandbox, "review-draft").0.len(), 7);
}
