//! The data set's skills that an earlier importer made worse than their prose.

use xtask::{Sandbox, sandbox};

use crate::{expect, phases, start, walk};

/// A project with the skill `s` from `folder`, and what importing it printed.
fn imported(folder: &str) -> (Sandbox, String) {
    let sandbox = sandbox!();
    sandbox.copy(&xtask::data_set().join("faults/authoring").join(folder), "s");
    let said = sandbox.run(["import-skill", "s"]).ok().stdout;
    sandbox.run(["test", "s"]).ok();
    (sandbox, said)
}

#[test]
#[ignore = "needs the data set"]
fn plain_prohibitions_bind_and_a_bundled_script_is_a_check() {
    let (sandbox, _) = imported("plain");
    expect(
        &sandbox,
        "s",
        "denies: { check: ['echo > a.js', git commit, git push, git push --force, npm install x, \
         git reset --hard, git clean -fd, 'curl https://example.com'] }, \
         asks: { check: [terraform apply] }, allows: { report: ['echo > audit.md', git status] }",
    );
    let (commands, gates) = walk(&sandbox, "s");
    assert!(commands[0].contains("s/scripts/lint.sh") && gates.contains("(verified)"), "{gates}");
}

#[test]
#[ignore = "needs the data set"]
fn branches_become_jumps_and_a_conditional_rule_is_not_denied() {
    let (sandbox, _) = imported("branchy");
    expect(
        &sandbox,
        "s",
        "allows: { compare: [git rebase main], resolve: [git rebase main] }, \
         plan_jumps: ['compare:done_early->end', 'compare:skip_to_hand_over->hand_over']",
    );
    start(&sandbox, "s");
    let gate = sandbox.run(["progress", "jump", "skip_to_hand_over"]).ok().stdout;
    assert!(gate.contains("End your turn"), "{gate}");
}

#[test]
#[ignore = "needs the data set"]
fn german_steps_become_phases_and_its_rules_are_listed() {
    let (sandbox, said) = imported("datenbank-migration");
    assert_eq!(
        phases(&sandbox, "s"),
        ["schema_prufen", "migration_schreiben", "testen", "ubergabe"]
    );
    for line in [10, 11, 12, 16] {
        assert!(said.contains(&format!("line {line}: ")), "{said}");
    }
    walk(&sandbox, "s");
}

#[test]
#[ignore = "needs the data set"]
fn changed_prose_is_reported_and_merged() {
    let (sandbox, _) = imported("drift/v1");
    sandbox.copy(&xtask::data_set().join("faults/authoring/drift/v2"), "s");
    let reports = || {
        [&["validate", "s"][..], &["doctor", "s"], &["compile", "s", "--check"]].map(|command| {
            let output = sandbox.run(command.iter().copied());
            (output.stdout + &output.stderr).contains("drifted")
        })
    };
    assert_eq!(reports(), [true; 3]);
    sandbox.run(["import-skill", "s", "--update"]).ok();
    assert_eq!(reports(), [false; 3]);
    assert_eq!(phases(&sandbox, "s"), ["list", "ask", "archive", "report"]);
    assert!(sandbox.read("s/skill.spec.yml").contains("or free disk space"));
    expect(&sandbox, "s", "denies: { list: [git clean -fd] }");
}
