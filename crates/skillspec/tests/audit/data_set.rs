//! The data set: the cases from bug reports, and the corpus.

use xtask::{audit, sandbox};

#[cfg(unix)]
#[test]
#[ignore = "needs the data set"]
fn every_case_is_right() {
    let shared = xtask::data_set();
    for (set, count) in [("cases", 61), ("repository-cases", 13)] {
        let mut cases = audit::cases_in(&sandbox!(), &shared, set);
        assert_eq!(cases.len(), count);
        cases.retain(|(_, wrong)| !wrong.is_empty());
        assert!(cases.is_empty(), "{cases:#?}");
    }
}

#[test]
#[ignore = "needs the data set"]
fn scores_spread_over_the_corpus_and_known_faults_are_counted() {
    let shared = xtask::data_set();
    let sandbox = sandbox!();
    audit::write_whole_corpus(&shared, &sandbox.path("corpus"));
    let report = crate::doctor(&sandbox, "corpus --json").ok().json();
    let (critical, hundred) = audit::worst_shares(&report);
    assert_eq!(report["summary"]["skills"], 889);
    assert!(critical > 0.0 && critical <= 10.0 && hundred <= 2.0, "{critical}, {hundred}");
    let found = |rule: &str| report["summary"]["rules"][rule]["findings"].as_u64().unwrap_or(0);
    // The counts come from the corpus's own description. One of its 8 mismatched names is invalid.
    let counted =
        ["yaml-invalid", "name-mismatch", "name-invalid", "description-too-long", "duplicate-name"];
    assert_eq!(counted.map(found), [0, 7, 1, 1, 36]);
}
