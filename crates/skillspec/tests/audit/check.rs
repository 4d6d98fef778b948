//! `skillspec check`.

use serde_json::json;
use xtask::{Sandbox, sandbox};

/// A repository with one of everything that skillspec generates.
fn repository() -> Sandbox {
    let sandbox = sandbox!();
    let skill = |name: &str, about: &str, body: &str| {
        format!("---\nname: {name}\ndescription: {about}\n---\n\n{body}\n")
    };
    sandbox.write("AGENTS.md", "Never run `git stash`.\n");
    let steps = "# Sums\n\nNever run `git push`.\n\n1. Read the ledger.\n2. Total each column.";
    sandbox.write(
        "skills/sums/SKILL.md",
        skill("sums", "Totals a ledger. Use when asked for monthly figures.", steps),
    );
    sandbox.write(
        "skills/maps/SKILL.md",
        skill("maps", "Draws a map. Use when asked about geography.", steps),
    );
    sandbox.write(
        "skills/sums/evals/evals.json",
        json!([{ "prompt": "total this ledger" }]).to_string(),
    );
    sandbox.write(
        "~/up/theirs/SKILL.md",
        skill("theirs", "Sorts mail. Use for an inbox.", "[Dead](gone.md)"),
    );
    sandbox
        .copy(&xtask::repo().join("conformance"), "all-cases")
        .shell("mkdir conformance && mv all-cases/strict.yml conformance && rm -r all-cases")
        .ok();
    let steps = [
        "git init -q",
        "skillspec init skills/typos",
        "skillspec import-skill skills/maps",
        "skillspec compile skills/maps --target codex --out .agents/skills/maps",
        "skillspec guard",
        "skillspec install skill skills/typos --harness claude",
        "skillspec add ../up --harness claude",
    ];
    sandbox.shell(&steps.join(" && ")).ok();
    sandbox
}

#[test]
fn what_skillspec_generates_passes_with_no_warning() {
    let sandbox = repository();
    let before = sandbox.shell("git add -A && git write-tree").stdout;
    insta::assert_snapshot!(
        sandbox.shell("cd skills && skillspec check --fail-on warning").ok().stdout
    );
    assert_eq!(sandbox.shell("git add -A && git write-tree").stdout, before);
    sandbox.shell("git rm -rqf --cached .").ok();
    sandbox.run(["library", "compile", "--harness", "claude", "--budget", "60", "--apply"]).ok();
    sandbox.run(["check", "--fail-on", "warning"]).ok();
}

#[test]
fn each_kind_of_fault_fails_its_own_check_alone() {
    let sandbox = repository();
    sandbox.shell("git add -A && git commit -qm c").ok();
    let edit =
        |pattern: &str, file: &str| format!("sed -i.bak '{pattern}' {file} && rm {file}.bak");
    for (change, expected) in [
        ("mkdir skills/new && echo Text > skills/new/SKILL.md".to_owned(), "audit"),
        ("echo 'rutes: []' >> AGENTS.spec.yml".to_owned(), "contracts"),
        (
            edit(
                "s/denies:/allows:/;/^ *allows:$/{x;s/^/./;/^\\.\\.$/{x;s/allows/denies/;x;};x;}",
                "AGENTS.spec.yml",
            ),
            "tests",
        ),
        ("echo More. >> .agents/skills/maps/SKILL.md".to_owned(), "loaders copies"),
        ("echo More. > skills/typos/notes.txt".to_owned(), "copies"),
        ("echo 'Never run `git gc`.' >> AGENTS.md".to_owned(), "guards"),
        ("echo '[{' > skills/sums/evals/evals.json".to_owned(), "triggers"),
        ("rm -r .claude/skills/theirs".to_owned(), "lock"),
        (edit("s/error: duplicate-id/error: orphan/", "conformance/strict.yml"), "conformance"),
    ] {
        sandbox.shell(&format!("git checkout -q . && git clean -qfd && {change}")).ok();
        let report = sandbox.run(["check", "--json"]).exits(1).json();
        let failed =
            report["checks"].as_array().unwrap().iter().filter(|it| it["status"] == "failed");
        assert_eq!(
            failed.map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>().join(" "),
            expected,
            "{report:#}"
        );
        sandbox.run(["check", "--skip", &expected.replace(' ', ",")]).ok();
    }
}

#[test]
fn ignored_copies_may_be_absent_and_a_trigger_miss_fails_against_a_baseline() {
    let sandbox = repository();
    sandbox.write(".gitignore", ".claude/skills/*/\n").shell("rm -r .claude").ok();
    sandbox.run(["eval", "--write-baseline", "misses.json"]).ok();
    sandbox.write("skills/sums/evals/evals.json", json!([{ "prompt": "draw a map" }]).to_string());
    assert_eq!(
        sandbox.run(["check", "--json"]).ok().json()["findings"][0]["rule"],
        "trigger-missed"
    );
    sandbox
        .write("skillspec.toml", "[check]\ntrigger_baseline = 'misses.json'\n")
        .run(["check"])
        .exits(1);
}

#[test]
fn nothing_to_check_is_no_pass() {
    let sandbox = sandbox!();
    for gate in [
        &["check"][..],
        &["doctor", "--fail-on", "error"],
        &["doctor", "--fail-on", "error", "--jsonl"],
    ] {
        sandbox.run(gate).exits(2);
    }
    sandbox.run(["check", "--if-present"]).ok();
}

#[test]
fn scanners_get_a_line_of_a_file_from_the_top_of_the_repository() {
    let sandbox = sandbox!();
    sandbox
        .copy(&xtask::repo().join("fixtures/library"), "a/skills")
        .shell("git init -q && mkdir a/b")
        .ok();
    for command in ["check ..", "doctor ../skills --listing-budget 5"] {
        let log = sandbox.shell(&format!("cd a/b && skillspec {command} --sarif")).json();
        let results = log["runs"][0]["results"].as_array().unwrap();
        let prints: std::collections::HashSet<_> =
            results.iter().map(|it| it["partialFingerprints"].to_string()).collect();
        assert!(results.len() > 3 && prints.len() == results.len());
        for place in results.iter().map(|it| &it["locations"][0]["physicalLocation"]) {
            let is_file =
                sandbox.path(place["artifactLocation"]["uri"].as_str().unwrap()).is_file();
            assert!(is_file && place["region"]["startLine"].as_u64() > Some(0), "{place}");
        }
        let annotations = sandbox.shell(&format!("cd a/b && skillspec {command} --github")).stdout;
        assert!(annotations.contains("::error file=a/skills/"), "{annotations}");
    }
}
