//! Every output format shows the same findings, and escapes the text that comes from a skill.

use serde_json::{Value, json};
use xtask::sandbox;

use crate::{column, doctor, project, skill};

fn assert_valid(schema: &Value, document: &Value) {
    let validator = jsonschema::validator_for(schema).unwrap();
    let errors: Vec<_> = validator.iter_errors(document).map(|error| error.to_string()).collect();
    assert!(errors.is_empty(), "{errors:#?}");
}

#[cfg(unix)]
#[test]
fn a_library_gets_an_overview_and_a_skill_gets_snippets() {
    let sandbox = project();
    insta::assert_snapshot!("library", doctor(&sandbox, "skills"));
    insta::assert_snapshot!("skill", doctor(&sandbox, "skills/deploy"));
    insta::assert_snapshot!("markdown", doctor(&sandbox, "skills --markdown --rule yaml-invalid"));
}

#[test]
fn a_clean_skill_scores_nothing() {
    let sandbox = project();
    let report = doctor(&sandbox, "skills/commit-message/SKILL.md --json").ok().json();
    assert_eq!((&report["findings"], &report["skills"][0]["score"]), (&json!([]), &json!(0)));
    assert_eq!(report["skills"][0]["path"], ".");
}

#[test]
fn json_has_the_promised_keys_and_fits_its_schema() {
    let sandbox = project();
    let report = doctor(&sandbox, "skills/expense-report --json").ok().json();
    insta::assert_snapshot!("json", format!("{report:#}"));
    let mut lines = doctor(&sandbox, "skills --jsonl").ok().stdout;
    lines += &doctor(&sandbox, "skills --json").ok().json().to_string();
    let rules = doctor(&sandbox, "--explain --json").ok().json();
    let documents: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    for same in [&documents[..], &[rules]].concat().chunk_by(|a, b| a["schema"] == b["schema"]) {
        let schema = sandbox.run(["schema", same[0]["schema"].as_str().unwrap()]).ok().json();
        same.iter().for_each(|document| assert_valid(&schema, document));
    }
}

#[test]
fn sarif_fits_the_standard_and_places_every_finding() {
    let sandbox = project();
    sandbox.write("skills/né w/SKILL.md", "No frontmatter.");
    let log = doctor(&sandbox, "skills --sarif --listing-budget 1").ok().json();
    let schema = xtask::repo().join("fixtures/sarif/sarif-schema-2.1.0.json");
    // The pattern for `language` has a stray bracket, which a strict validator refuses.
    let schema = std::fs::read_to_string(schema).unwrap().replace("{2}]?$", "{2}$");
    assert_valid(&schema.parse().unwrap(), &log);

    let report = doctor(&sandbox, "skills --json --listing-budget 1").ok().json();
    let results = &log["runs"][0]["results"];
    assert_eq!(column(results, "ruleId"), column(&report["findings"], "rule"));
    let missing = results.as_array().unwrap().iter().find(|r| r["ruleId"] == "frontmatter-missing");
    let place = &missing.unwrap()["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "skills/n%C3%A9%20w/SKILL.md");
    assert_eq!(place["region"]["startLine"], 1);
}

#[test]
fn annotations_name_files_from_the_working_directory() {
    let output = doctor(&project(), "skills/utils --github").ok().stdout;
    let notes: Vec<_> =
        output.lines().filter_map(|line| line.strip_prefix("::")?.split("::").next()).collect();
    assert_eq!(
        notes,
        [
            "warning file=skills/utils/SKILL.md,line=2,col=7,title=name-mismatch",
            "warning file=skills/utils/SKILL.md,line=3,col=14,title=description-vague",
        ]
    );
}

#[test]
fn text_from_a_skill_cannot_act_on_a_report() {
    let sandbox = project();
    let name = "\"<img src=x>|[a](b)\\e[2J\"";
    sandbox
        .write("skills/odd/SKILL.md", skill(name, "Go\x1b[2J.").replace(&format!("{name} "), ""));
    for args in ["skills", "skills --all", "skills/odd", "skills --markdown", "skills --html"] {
        let output = doctor(&sandbox, args).ok().stdout;
        assert!(output.contains("odd") && !output.contains('\x1b'), "{args}: {output}");
    }
    assert!(doctor(&sandbox, "skills --markdown").stdout.contains(r"\<img src=x\>\|\[a\](b)"));
    assert!(!doctor(&sandbox, "skills/odd --html").stdout.contains("<img"));
}

#[test]
fn no_report_quotes_a_secret() {
    let sandbox = sandbox!();
    let value = "q7Rw2Lm9Xc4Vb8Nz1Kj5Hg3Fd6Sa0Pt7YuIe";
    let body = format!("See [this](references/gone.md), and use ghp_{value}.");
    sandbox.write("leak/SKILL.md", skill("leak", &body));
    for form in ["", "--json", "--markdown", "--html", "--sarif", "--github"] {
        let output = doctor(&sandbox, form).ok().stdout;
        assert!(output.contains("GitHub token") && !output.contains(value), "{form}: {output}");
    }
}

#[test]
fn a_rule_is_explained_and_a_slip_is_corrected() {
    let sandbox = sandbox!();
    insta::assert_snapshot!("explain", doctor(&sandbox, "--explain reference-case"));
    let slip = doctor(&sandbox, "--explain reference-cas").exits(2);
    assert!(slip.stderr.contains("did you mean `reference-case`?"), "{slip}");
}

#[test]
fn generated_rules_page_is_fresh() {
    xtask::assert_generated(
        "docs/reference/rules.md",
        &doctor(&sandbox!(), "--explain --markdown").ok().stdout,
    );
}
