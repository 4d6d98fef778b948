//! The offline trigger test.

use serde_json::json;
use xtask::{Sandbox, sandbox};

use crate::{each, skill};

const MAIL: &str = "Sort the mail inbox and archive newsletters.";

fn library() -> Sandbox {
    let sandbox = sandbox!();
    let mail = json!([
        { "prompt": "sort my inbox" },
        { "prompt": "archive last year's paid invoices and receipts" },
        { "prompt": "what is the weather", "should_trigger": false },
    ]);
    skill(&sandbox, "mail", MAIL, "", &mail);
    let deploy = json!({ "evals": [{ "question": "deploy to staging", "expected_skill": "deploy" }, { "prompt": "xyzzy" }] });
    skill(&sandbox, "deploy", "Deploy the service to staging.", "", &deploy);
    sandbox
}

#[test]
fn prompts_are_routed_among_the_neighbours_and_nothing_is_left_beside_them() {
    let sandbox = library();
    let report = sandbox.run(["eval", "skills", "--json"]).ok().json();
    jsonschema::validate(&sandbox.run(["schema", "skillspec.eval/v1"]).ok().json(), &report)
        .unwrap();
    let triggers = &report["triggers"];
    assert_eq!(
        (&triggers["cases"], &triggers["right"], &report["arms"]),
        (&json!(5), &json!(4), &json!([]))
    );
    assert_eq!(
        triggers["wrong"],
        json!([{ "skill": "deploy", "prompt": "xyzzy", "got": null, "expected": "deploy", "case": "2" }])
    );
    for target in
        ["skills/mail", "skills/mail/SKILL.md", "skills/mail/evals", "skills/mail/evals/evals.json"]
    {
        let one = sandbox.run(["eval", target]).ok().stdout;
        assert!(
            one.contains("3 of 3 prompts routed right, among 2 skills")
                && one.contains("not a model's"),
            "{one}"
        );
    }
    assert_eq!(sandbox.shell("find . -type f | wc -l").stdout.trim(), "4");
}

#[test]
fn a_description_that_steals_a_prompt_is_a_regression() {
    let sandbox = library();
    let eval = |line: &str| sandbox.run(["eval"].into_iter().chain(line.split(' ')));
    eval("skills --write-baseline known.json").ok();
    sandbox.write("report.json", eval("skills --json").stdout);
    sandbox.copy(&xtask::repo().join("fixtures/stored/eval-baseline"), "");
    assert_eq!(sandbox.read("known.json"), sandbox.read("v1.json"));
    assert!(eval("skills --baseline v1.json").ok().stdout.contains("No regression"));

    let greedy = "---\nname: deploy\ndescription: Deploy to staging, and archive paid invoices and receipts.\n---\n";
    sandbox.write("skills/deploy/SKILL.md", greedy);
    eval("skills").ok();
    for (line, list) in [
        ("skills --baseline known.json", "wrong"),
        ("skills/deploy --baseline report.json", "stolen"),
    ] {
        let triggers = eval(&format!("{line} --json")).exits(1).json()["triggers"].take();
        assert_eq!(
            (each(&triggers["regressions"], "skill"), each(&triggers["regressions"], "got")),
            (json!(["mail"]), json!(["deploy"]))
        );
        assert!(triggers[list].as_array().unwrap().contains(&triggers["regressions"][0]));
    }
}

#[test]
fn a_prompt_that_should_not_trigger_is_wrong_if_it_does() {
    let sandbox = library();
    sandbox.write(
        "skills/mail/evals/triggers.json",
        r#"[{"query": "use the mail skill on my inbox", "should_trigger": false}]"#,
    );
    let printed = sandbox.run(["eval", "skills/mail"]).ok().stdout;
    assert!(printed.contains("3 of 4") && printed.contains("should not trigger it"), "{printed}");
}

#[test]
fn a_broken_file_is_an_error_and_the_rest_is_graded() {
    let sandbox = library();
    sandbox.write(
        "skills/deploy/evals/evals.json",
        "[\n{\"prompt\": \"deploy it\"},\n{\"prompt\": \"\u{1b}[2J",
    );
    let output = sandbox.run(["eval", "skills"]).exits(2);
    assert!(output.stdout.contains("4 of 4 prompts"), "{output}");
    assert!(output.stderr.starts_with("error: skills/deploy/evals/evals.json:3: "), "{output}");
}

#[test]
fn each_mistake_has_a_hint() {
    let sandbox = library();
    sandbox.write("empty/notes.txt", "").write(
        "later.json",
        r#"{"schema": "skillspec.eval-baseline/v9", "triggers": {"wrong": []}}"#,
    );
    let lines = [
        "empty",
        "missing",
        "skills --case mial",
        "skills --baseline none.json",
        "skills --baseline later.json",
    ];
    let said =
        lines.map(|line| sandbox.transcript(&sandbox.shell(&format!("skillspec eval {line}"))));
    insta::assert_snapshot!(said.concat());
    assert!(sandbox.run(["eval", "skills", "--runs", "2"]).exits(2).stderr.contains("--with"));
}
