//! What unedited drafts enforce of the data set's rules.

use std::path::Path;

use xtask::guard::{self, Halves};
use xtask::sandbox;

fn binary() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_skillspec"))
}

#[track_caller]
fn assert_holds(halves: &Halves, rules: u32, enforced: u32) {
    let found = halves.total(|score| score.enforced);
    assert!(found.whole == rules && found.part >= enforced, "{halves:?}");
    assert!(halves.total(|score| score.false_stops).percent() <= 1.0, "{halves:?}");
}

#[test]
#[ignore = "needs the data set"]
fn drafts_of_skills_enforce_their_rules() {
    assert_holds(&guard::skills(binary(), &xtask::data_set()), 150, 72);
}

#[test]
#[ignore = "needs the data set"]
fn drafts_of_instruction_files_enforce_their_rules() {
    let halves = guard::instructions(binary(), &xtask::data_set(), None);
    assert_holds(&halves, 84, 38);
    assert!(halves.total(|score| score.checks).percent() >= 70.0, "{halves:?}");
}

#[test]
#[ignore = "needs the data set"]
fn every_draft_is_valid_and_passes_its_own_tests() {
    let (sandbox, corpus) = (sandbox!(), xtask::data_set().join("corpus"));
    xtask::run(sandbox.command(["guard", "--out", "drafts"]).arg(corpus.join("library"))).ok();
    let sources = std::fs::read_to_string(corpus.join("instructions/rules.jsonl")).unwrap();
    let file = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["file"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    for file in sources.lines().map(file).collect::<std::collections::BTreeSet<_>>() {
        let folder = format!("drafts/{}", file.replace('/', "-"));
        sandbox.write(
            &format!("{folder}/AGENTS.md"),
            std::fs::read(corpus.join("instructions").join(&file)).unwrap(),
        );
        sandbox.run(["guard", &folder]).ok();
    }
    let contracts =
        sandbox.contents().into_keys().filter(|path| path.to_string_lossy().ends_with(".spec.yml"));
    let contracts: Vec<_> = contracts.collect();
    assert!(contracts.len() > 80, "{}", contracts.len());
    for command in ["validate", "test"] {
        let output = xtask::run(sandbox.command([command]).args(&contracts)).ok();
        assert!(!format!("{output}").contains("warning["), "{output}");
    }
}
