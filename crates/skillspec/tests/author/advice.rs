//! What `import-skill` leaves to the prose, and what it says about that.

use xtask::{Sandbox, sandbox};

use crate::{draft_of, start, write_skill};

const STEPS: &str =
    "## Step 1: Read\n\nRead the page.\n\n## Step 2: Write\n\nWrite the answer.\n\n";

fn tips(form: fn(usize) -> String) -> String {
    (1..=90).map(form).collect()
}

fn import(sandbox: &Sandbox) -> String {
    sandbox.run(["import-skill", "s", "--force"]).ok().stdout
}

#[test]
fn a_list_of_tips_takes_no_notes() {
    let boxes = tips(|n| format!("- [ ] Ensure that heading {n} is short\n"));
    let orders = tips(|n| format!("- Make sure that table {n} fits. You MUST keep it tidy.\n"));
    for body in
        [format!("## Checklist\n\n{boxes}"), format!("{STEPS}{boxes}"), format!("{STEPS}{orders}")]
    {
        let (_, draft) = draft_of(&body);
        assert!(!draft.contains("requires"), "{draft}");
    }
}

#[test]
fn rules_after_the_steps_are_served_whole_before_the_first() {
    let rules =
        "## House style\n\nIn a legal text:\n\n- Do not shorten a name. The court reads it.\n";
    let background = "Some history of the format. ".repeat(40);
    let (sandbox, draft) = draft_of(&format!("{STEPS}## Background\n\n{background}\n\n{rules}"));
    let gate = start(&sandbox, "s");
    assert!(gate.contains(rules) && !gate.contains(&background), "{gate}");
    assert!(!draft.contains("shorten") && !gate.contains("(advice"), "{draft}");
}

#[test]
fn a_skill_that_gates_would_not_help_is_sent_to_guard() {
    let sandbox = sandbox!();
    for (body, verdict) in [("Never run `git stash`.\n", "no_steps"), (STEPS, "short_steps")] {
        write_skill(&sandbox, body);
        let said = import(&sandbox);
        assert!(said.contains("would not help") && said.contains("skillspec guard s"), "{said}");
        let report = sandbox.run(["import-skill", "s", "--force", "--json"]).ok().json();
        assert_eq!(report["drafts"][0]["guided_run"], verdict);
        crate::walk(&sandbox, "s");
    }
    write_skill(&sandbox, &format!("{STEPS}Wait for the user's approval.\n"));
    assert!(!import(&sandbox).contains("guard"));
}

#[test]
fn rules_in_another_language_are_listed_as_unread() {
    let sandbox = sandbox!();
    write_skill(
        &sandbox,
        "Ce projet gère les factures des clients.\n\nNe supprime jamais une facture.\n",
    );
    let said = import(&sandbox);
    assert!(said.contains("1 rule could not be read"), "{said}");
    assert!(said.contains("line 7: Ne supprime jamais une facture."), "{said}");
}

#[test]
fn a_loader_lowers_the_score_only_if_it_enforces_something() {
    let advice = tips(|n| format!("- You must never rush paragraph {n}.\n"));
    let scores = |body: &str| {
        let sandbox = sandbox!();
        write_skill(
            &sandbox,
            &format!("{body}A seat costs $5.\n\n```sh\npandoc a.md\n```\n\n{advice}"),
        );
        let score = || sandbox.run(["doctor", "s", "--json"]).json()["skills"][0]["score"].as_u64();
        let before = score().unwrap();
        import(&sandbox);
        sandbox.run(["compile", "s", "--target", "claude", "--out", "s"]).ok();
        (before, score().unwrap())
    };
    for body in ["", STEPS] {
        let (before, after) = scores(body);
        assert!(before > 30 && after == before, "{before} became {after}");
    }
    let (before, after) = scores(&format!("Never run `git stash`.\n\n{STEPS}"));
    assert!(after < before, "{before} became {after}");
}

#[test]
fn a_quote_follows_its_prose_into_the_compiled_skill() {
    let (sandbox, _) = draft_of("Never run `git stash`.\n");
    sandbox.run(["compile", "s", "--target", "codex", "--out", "out"]).ok();
    assert!(sandbox.read("out/skill.spec.yml").contains("file: SKILL.prose.md\n    line: 5"));
    sandbox.run(["compile", "out", "--check"]).ok();
}
