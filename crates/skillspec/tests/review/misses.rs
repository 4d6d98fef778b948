//! Discovery misses, from prompts alone.

use serde_json::json;
use xtask::transcript::Transcript;

use crate::review;

#[test]
fn a_request_that_a_hidden_skill_fitted_is_a_miss_unless_a_skill_was_loaded() {
    const REQUEST: &str = "fill in the form fields of this PDF and flatten it";
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/routing"), "~/.claude/skills");
    let session = |id| Transcript::new(id, &sandbox.project());
    session("missed").prompt(REQUEST).shell("ls", 0).prompt("thanks").save(&sandbox.home());
    session("loaded").prompt(REQUEST).shell("skillspec load pdf-forms", 0).save(&sandbox.home());
    session("other").prompt(REQUEST).skill("incident-review", "Review.").save(&sandbox.home());
    let usage = || sandbox.run(["library", "usage", "--json"]).ok().json()["summary"].take();
    assert_eq!(
        (review(&sandbox)["discovery"]["requests"].take(), usage()["miss_rate"].take()),
        (json!(0), json!(null))
    );

    sandbox.write(
        "~/.claude/settings.json",
        json!({ "skillOverrides": { "pdf-forms": "name-only" } }).to_string(),
    );
    assert_eq!(
        review(&sandbox)["discovery"],
        json!({ "requests": 2, "missed": 1, "missed_by_skill": { "pdf-forms": 1 } })
    );
    assert_eq!([usage()["miss_rate"].take(), usage()["miss_rate"].take()], [0.5, 0.5]);
    assert!(
        !String::from_utf8_lossy(
            &std::fs::read(sandbox.path("~/.skillspec/usage.sqlite")).unwrap()
        )
        .contains("flatten")
    );
}
