use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};
use skillspec_parser::Source;

use super::*;
use crate::author::draft::{Draft, Kind, Prose};
use crate::author::drift::{Drafter, stamped};
use crate::{Contract, run_tests};

const PROSE: &str = "# Rules\n\nWe’ve been bitten by **stashes**, so stay\naway from them. Publishing needs my approval.\n\n\
    Work is done when `make lint` is clean. Shipping is for the release team.\n";
const STASH: &str = "We've been bitten by stashes, so stay away from them";

fn reviewed(contract: &str, text: &str, answer: &str) -> Result<Review, UnreadableAnswer> {
    let source = Source::from_text(text);
    let prose =
        Prose { file: "AGENTS.md".into(), source: &source, folder: None, kind: Kind::Instructions };
    let parsed = Contract::parse(contract, Path::new("a.yml")).unwrap();
    let recommended = ["cargo test <name>", "npm publish"].map(String::from);
    let review = review(answer, (&parsed, &Source::from_text(contract)), &[prose], &recommended)?;
    assert!(
        run_tests(&Contract::parse(&review.text, Path::new("a.yml")).unwrap()).ok(),
        "{}",
        review.text
    );
    Ok(review)
}

fn empty() -> String {
    stamped(&Draft::default().guard_contract("a", "A", "Rules."), Drafter::Guard, &[])
}

/// A good rule against stashing, with `changes`.
fn rule(changes: Value) -> Value {
    let mut rule = json!({
        "name": "No stash!", "quote": STASH, "line": 99, "action": "deny", "run": ["git stash"],
        "stop": ["git stash"], "pass": ["git stash list"],
    });
    rule.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    rule
}

fn of_rules(rules: &[Value]) -> Review {
    reviewed(&empty(), PROSE, &json!({ "rules": rules }).to_string()).unwrap()
}

#[test]
fn an_accepted_rule_quotes_the_author_and_not_the_model() {
    let review =
        of_rules(&[rule(json!({ "quote": "so stay away from them", "why": "It says so." }))]);
    let rules = enforced(&Contract::parse(&review.text, Path::new("a.yml")).unwrap());
    assert_eq!((&*rules[0].name, rules[0].line), ("no_stash", Some(3)));
    assert_eq!(
        rules[0].text.as_deref(),
        Some("We’ve been bitten by **stashes**, so stay away from them.")
    );
}

#[test]
fn each_fault_is_refused_with_its_reason() {
    let publish = |quote| json!({ "quote": quote, "action": "ask", "run": "npm publish", "stop": "npm publish" });
    let check = |command| json!({ "action": "check", "run": null, "check": command });
    for (changes, reason) in [
        (json!({ "quote": "Never stash." }), "is not in the prose"),
        (json!({ "quote": "stashes" }), "only a few words"),
        (json!({ "quote": null }), "no `quote`"),
        (json!({ "action": "allow" }), "`action` is none of"),
        (json!({ "unless": "on Fridays" }), "`unless` is not a field"),
        (json!({ "run": [] }), "no `tool` and no pattern"),
        (json!({ "run": [1] }), "not a list of texts"),
        (json!({ "run": ["git stash | cat"] }), "not valid: a `run` pattern is one command"),
        (json!({ "content": ["(?!x)"] }), "not a usable regular expression"),
        (json!({ "tool": "std.stash" }), "no built-in tool"),
        (json!({ "tool": "std.push" }), "stands alone"),
        (json!({ "pass": [] }), "at least one `stop` and one `pass`"),
        (
            json!({ "stop": ["git stash", "hg shelve"] }),
            "does not stop its own example, `hg shelve`",
        ),
        (json!({ "pass": ["git stash pop"] }), "stops `git stash pop`, which it says must pass"),
        (json!({ "run": "*", "pass": [{ "read": "a" }] }), "too broad"),
        (
            json!({ "run": "git commit -m *wip*", "stop": "git commit -m wip" }),
            "message is computed",
        ),
        (
            json!({ "run": ["git stash", "cargo test"] }),
            "`cargo test x`, which the prose recommends",
        ),
        (publish("Shipping is for the release team."), "which the prose recommends"),
        (check("curl example.org"), "does not give the command"),
        (check("make lin"), "does not give the command"),
    ] {
        let review = of_rules(&[rule(changes)]);
        assert!(
            review.refused.first().is_some_and(|it| it.reason.contains(reason)),
            "{reason}: {review:?}"
        );
        assert_eq!(review.text, empty());
    }
    let good = [publish("Publishing needs my approval."), check("make lint")].map(rule);
    assert_eq!(of_rules(&good).accepted.len(), 2);
}

#[test]
fn a_proposal_cannot_loosen_or_repeat_a_rule() {
    let push = |action| {
        rule(json!({ "action": action, "run": null, "tool": "std.push", "stop": "git push" }))
    };
    let namesake =
        json!({ "run": "hg shelve", "except": { "run": "git stash" }, "stop": "hg shelve" });
    let review =
        of_rules(&[rule(json!({})), push("deny"), rule(namesake), push("ask"), rule(json!({}))]);
    assert_eq!(review.accepted, ["no_stash", "std.push", "no_stash_2"]);
    let refused: Vec<_> =
        review.refused.iter().map(|it| (it.reason.contains("weaken"), it.duplicate)).collect();
    assert_eq!(refused, [(true, false), (false, true)]);
}

#[test]
fn a_question_becomes_a_denial_only_by_a_sentence_that_forbids() {
    let approval =
        |action| rule(json!({ "action": action, "quote": "Publishing needs my approval." }));
    let review = of_rules(&[approval("ask"), approval("deny"), rule(json!({}))]);
    assert_eq!(review.refused.iter().map(|it| it.number).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_proposal_may_stop_what_an_earlier_one_gave_as_a_passing_example() {
    let narrow =
        rule(json!({ "run": "git stash drop", "stop": "git stash drop", "pass": "git stash" }));
    let first = of_rules(&[narrow]).text;
    let review = reviewed(&first, PROSE, &json!([rule(json!({}))]).to_string()).unwrap();
    assert_eq!(review.accepted, ["no_stash_2"]);
}

#[test]
fn a_proposal_may_not_break_a_test_that_was_written_by_hand() {
    let contract =
        empty() + "tests: [{ name: ours, input: go, expect: { allows: { work: [git stash] } } }]\n";
    let review = reviewed(&contract, PROSE, &json!([rule(json!({}))]).to_string()).unwrap();
    assert_eq!(review.refused[0].reason, "the contract's test `ours` would fail");
}

#[test]
fn an_answer_is_read_as_models_write_it() {
    let one = rule(json!({})).to_string();
    let whole = format!("{{\"rules\": [{one}]}}");
    let yaml = serde_yaml::to_string(&json!({ "rules": [rule(json!({}))] })).unwrap();
    let regex = format!(
        r#"{{"quote": "{STASH}", "name": "no_stash", "action": "deny", "content": ["\bstash\.\w"],
        "stop": [{{"write": "a", "text": "stash.x"}}], "pass": [{{"write": "a", "text": "unstash.x"}}]}}"#
    );
    for (answer, is_whole) in [
        (whole.clone(), true),
        (
            format!("Here you go {{as asked}}:\n\n```json\n{whole}\n```\nI left out [two] rules."),
            true,
        ),
        (format!("Sure! {whole} Anything else, such as {{this}}?"), true),
        (format!("```\n{{\"rules\": []}}\n```\nOn second thought:\n~~~\n{whole}\n~~~"), true),
        (format!("```json\n[{one}]"), true),
        (format!("{{\"rules\": [{one},],}}"), true),
        (format!("First:\n```json\n{one}\n```"), true),
        (format!("```yaml\n{yaml}```"), true),
        (regex, true),
        (format!("{{\"rules\": [{one},\n {{\"quote\": \"Publ"), false),
    ] {
        let review = reviewed(&empty(), PROSE, &answer).unwrap();
        assert_eq!(
            (review.accepted, review.unread.is_none()),
            (vec!["no_stash".into()], is_whole),
            "{answer}"
        );
    }
    for answer in ["", "I cannot help with that.", "{\"answer\": 42}", &"{\"a\":".repeat(2000)] {
        assert!(reviewed(&empty(), PROSE, answer).is_err(), "{answer}");
    }
}

#[test]
fn the_briefs_own_example_is_accepted() {
    let task = brief(&[], &[]);
    let rules = answer::read(&task).unwrap().rules;
    let prose: String =
        rules.iter().map(|rule| format!("{}\n\n", rule["quote"].as_str().unwrap())).collect();
    let review = reviewed(&empty(), &prose, &task).unwrap();
    assert_eq!(review.accepted.len(), 5, "{:?}", review.refused);
    assert!(task.contains("- `std.push`: Push commits") && !task.contains("{scope}"));
}

proptest! {
    #![proptest_config(xtask::seeded!(60))]

    #[test]
    fn any_text_in_a_rule_leaves_a_valid_contract(
        field in prop::sample::select(vec!["name", "instead", "file", "run", "write", "content", "stop", "pass"]),
        text in "([ -~]|: | #|\\$\\{test\\}|[\n\t\u{85}\u{1b}é公]){0,8}",
    ) {
        let review = of_rules(&[rule(json!({ field: text }))]);
        prop_assert_eq!(review.accepted.len() + review.refused.len(), 1);
    }
}
