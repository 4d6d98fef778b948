//! The corpus, compiled into 2,000 tokens.

use std::collections::BTreeMap;

use crate::*;

#[test]
#[ignore = "needs the data set"]
fn the_corpus_spreads_over_small_facades_that_name_every_skill() {
    let shared = xtask::data_set();
    let home = xtask::sandbox!();
    xtask::write_library(&shared, &home.path("~/.gemini/skills"), 889);
    let plan = report(&home, "library compile --budget 2000 --apply");
    let mut domains = BTreeMap::<&str, usize>::new();
    for skill in items(&plan["skills"]) {
        *domains.entry(skill["domain"].as_str().unwrap()).or_default() += 1;
    }
    assert!(domains["other"] <= 88 && domains.values().all(|n| *n <= 133), "{domains:?}");
    assert_eq!(in_tier(&plan, "cold"), [""; 0]);
    for facade in items(&plan["facades"]) {
        let text = std::fs::read_to_string(facade["path"].as_str().unwrap()).unwrap();
        assert!(tokens(text.split_once("\n---\n").unwrap().1) < 1_500, "{facade}");
        assert!(tokens(facade["description"].as_str().unwrap()) <= 32, "{facade}");
        let members = items(&plan["skills"]).filter(|skill| skill["facade"] == facade["name"]);
        members.for_each(|skill| assert!(text.contains(skill["name"].as_str().unwrap())));
    }
}
