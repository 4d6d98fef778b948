//! What decides whether a build fails: settings, suppression, the baseline, changed skills and shards.

use serde_json::Value;
use xtask::sandbox;

use crate::{column, doctor, faults, git, project, skill};

const BROKEN: &str = "See [the plan](references/plan.md).";

#[test]
fn findings_fail_the_run_only_on_request() {
    let sandbox = project();
    doctor(&sandbox, "skills").ok();
    doctor(&sandbox, "skills --fail-on error").exits(1);
    doctor(&sandbox, "skills --fail-on error --jsonl").exits(1);
    doctor(&sandbox, "skills/utils --fail-on error").ok();
    sandbox.write("skillspec.toml", "[doctor]\nfail_on = 'warning'");
    doctor(&sandbox, "skills/utils").exits(1);
    doctor(&sandbox, "skills/utils --fail-on never").ok();
}

#[test]
fn the_listing_budget_and_one_client_can_be_enforced() {
    let sandbox = project();
    let gate = |args: &str| doctor(&sandbox, &format!("skills --fail-on error {args}")).code;
    assert_eq!(gate("--rule listing-over-budget --listing-budget 1000"), 0);
    assert_eq!(gate("--rule listing-over-budget --listing-budget 100"), 1);
    assert_eq!(gate("--rule client-load --harness claude"), 0);
    assert_eq!(gate("--rule client-load --harness codex"), 1);
}

#[test]
fn settings_apply_by_rule_and_by_path() {
    let sandbox = sandbox!();
    for folder in ["skills/a", "skills/old/b", "vendor/c"] {
        sandbox.write(&format!("{folder}/SKILL.md"), skill("x", &format!("{BROKEN} {folder}")));
    }
    let settings = "[doctor]\nexclude = ['vendor']\n\
        rules = { name-mismatch = 'off', duplicate-name = 'info', licence-missing = 'off' }\n\
        [[doctor.overrides]]\npaths = ['skills/old/*']\nrules = { reference-missing = 'off', licence-missing = 'error' }";
    sandbox.write("skillspec.toml", format!("\u{feff}{}", settings.replace('\n', "\r\n")));
    let expected = ["a/SKILL.md reference-missing", "old/b/SKILL.md licence-missing"];
    assert_eq!(faults(&sandbox, "skills"), expected);
    assert_eq!(faults(&sandbox, "."), expected.map(|fault| format!("skills/{fault}")));

    sandbox.write("skillspec.toml", "[doctor.rules]\nname-mismach = 'off'");
    let error = doctor(&sandbox, "").exits(2).stderr;
    assert!(error.contains("skillspec.toml:2") && error.contains("`name-mismatch`?"), "{error}");
}

#[test]
fn a_comment_with_a_reason_hides_the_next_finding() {
    let sandbox = sandbox!();
    let run = |comment: &str| {
        let body = format!("{comment}\n\n{BROKEN}\n\nAnd [more](references/more.md).");
        sandbox.write("a/SKILL.md", skill("a", &body));
        let summary = &doctor(&sandbox, "--json").json()["summary"];
        ["errors", "warnings", "suppressed"].map(|key| summary[key].as_u64().unwrap())
    };
    assert_eq!(run("<!-- skillspec-ignore reference-missing: made by the build -->"), [1, 0, 1]);
    assert_eq!(
        run("<!-- skillspec-ignore-file reference-missing: made by the build -->"),
        [0, 0, 2]
    );
    assert_eq!(run("<!-- skillspec-ignore reference-missing -->"), [2, 1, 0]);
    assert_eq!(run("<!-- skillspec-ignore secret: another rule -->"), [2, 0, 0]);
}

#[test]
fn a_baseline_survives_edits_and_lets_new_findings_through() {
    let sandbox = project();
    doctor(&sandbox, "skills --write-baseline known.json").ok();
    sandbox.write("report.json", doctor(&sandbox, "skills --json").stdout);
    let moved =
        sandbox.read("skills/deploy/SKILL.md").replace("# Deploy", "# Deploy\n\nMore text.");
    sandbox.write("skills/deploy/SKILL.md", format!("{moved}\n{BROKEN}\n"));
    for baseline in ["known.json", "report.json"] {
        let new = faults(&sandbox, &format!("skills --baseline {baseline}"));
        assert_eq!(new, ["deploy/SKILL.md reference-missing"]);
    }
    sandbox.write("skillspec.toml", "[doctor]\nbaseline = 'known.json'");
    assert_eq!(faults(&sandbox, "skills/deploy"), ["SKILL.md reference-missing"]);
    assert!(
        doctor(&sandbox, "--baseline skillspec.toml").exits(2).stderr.contains("--write-baseline")
    );
}

#[test]
fn the_stored_baseline_still_opens() {
    let sandbox = project();
    sandbox.copy(&xtask::repo().join("fixtures/stored/doctor-baseline"), ".");
    assert_eq!(faults(&sandbox, "skills/utils --baseline v1.json"), ["SKILL.md description-vague"]);
}

#[test]
fn only_changed_skills_are_reported_yet_all_are_compared() {
    let sandbox = project();
    assert!(doctor(&sandbox, "--changed-since main").exits(2).stderr.contains("git repository"));
    for step in ["init -qb main", "add .", "commit -qm one", "switch -qc work"] {
        git(&sandbox, step);
    }
    doctor(&sandbox, "skills --changed-since main --fail-on info").ok();
    git(&sandbox, "rm -q skills/release-notes/references/template.md");
    git(&sandbox, "commit -qm two");
    sandbox.write("skills/né w/SKILL.md", skill("deploy", ""));
    let report = doctor(&sandbox, "skills --changed-since main --json").ok().json();
    assert_eq!(column(&report["skills"], "path"), ["né w", "release-notes"]);
    assert!(column(&report["findings"], "rule").contains(&"duplicate-name"));
    assert!(doctor(&sandbox, "--changed-since mian").exits(2).stderr.contains("no ref `mian`"));
}

#[test]
fn streamed_shards_add_up_to_the_whole_audit() {
    let sandbox = project();
    let whole = doctor(&sandbox, "skills --json --listing-budget 9").json();
    let (mut skills, mut findings) = (Vec::new(), Vec::new());
    for part in 1..=3 {
        let lines =
            doctor(&sandbox, &format!("skills --jsonl --listing-budget 9 --shard {part}/3")).ok();
        let lines: Vec<Value> = lines.stdout.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(lines.last().unwrap()["summary"]["skills"], lines.len() - 1);
        assert!(lines.len() - 1 < 8, "one shard holds every skill");
        skills.extend(lines.iter().filter_map(|line| line.get("skill").cloned()));
        findings.extend(lines.iter().flat_map(|line| line["findings"].as_array().unwrap().clone()));
    }
    let sorted = |list: &[Value]| {
        list.iter().map(Value::to_string).collect::<std::collections::BTreeSet<_>>()
    };
    for (parts, key) in [(skills, "skills"), (findings, "findings")] {
        let whole = whole[key].as_array().unwrap();
        assert_eq!((sorted(&parts), parts.len()), (sorted(whole), whole.len()));
    }
    assert!(doctor(&sandbox, "--shard 0/3").exits(2).stderr.contains("such as 2/8"));
}

#[test]
fn a_compiled_skill_is_stale_once_its_contract_changes() {
    let sandbox = sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/contracts/deploy"), "source");
    sandbox.run(["compile", "source", "--target", "claude", "--out", "deploy"]).ok();
    assert_eq!(faults(&sandbox, "deploy"), [""; 0]);
    let edited = sandbox.read("deploy/skill.spec.yml").replace("Say what", "Show what");
    sandbox.write("deploy/skill.spec.yml", edited);
    assert_eq!(faults(&sandbox, "deploy"), ["SKILL.md stale-loader"]);
}

#[test]
fn a_baseline_follows_a_moved_skill_and_not_one_that_has_grown() {
    let sandbox = xtask::sandbox!();
    let write = |folder: &str, name: &str, lines: usize| {
        let body = "A line.\n".repeat(lines);
        let about = format!("Totals the {} ledger. Use when asked for figures.", &name[..1]);
        sandbox.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {about}\n---\n[a](gone.md)\n{body}"),
        );
    };
    let new_rules = || {
        let report = sandbox.run(["doctor", "--baseline", "known.json", "--json"]).json();
        let faults =
            report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "info");
        faults.map(|it| it["rule"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let remove = |folder: &str| std::fs::remove_dir_all(sandbox.path(folder)).unwrap();
    write("skills/sums", "sums", 600);
    sandbox.run(["doctor", "--write-baseline", "known.json"]).ok();
    remove("skills");
    write("finance/sums-new", "sums-new", 650);
    assert_eq!(new_rules(), [""; 0]);
    write("finance/sums-new", "sums-new", 3_000);
    assert!(new_rules().contains(&"body-too-long".to_owned()));
    remove("finance");
    write("skills/other", "other", 1);
    assert_eq!(new_rules(), ["reference-missing"]);
}

#[test]
fn markdown_fits_a_comment_and_sarif_what_a_scanner_keeps() {
    let sandbox = xtask::sandbox!();
    let links: String = (0..40).map(|n| format!("[a](gone-{n}.md)\n")).collect();
    for n in 0..130 {
        sandbox.write(
            &format!("s{n}/SKILL.md"),
            format!("---\nname: s{n}\ndescription: Use for w{n}.\n---\n{links}"),
        );
    }
    let page = sandbox.run(["doctor", "--markdown"]).stdout;
    assert!(page.len() < 65_536 && page.contains("gone-0.md") && page.ends_with("all of it.\n"));
    assert!(sandbox.run(["doctor", "--markdown", "--all"]).stdout.len() > 65_536);
    assert_eq!(
        sandbox.run(["doctor", "--sarif"]).json()["runs"][0]["results"].as_array().unwrap().len(),
        5_000
    );
}
