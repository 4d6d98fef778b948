use proptest::prelude::*;

use super::*;
use crate::author::drift::stamped;

/// A rule's name and the command that it forbids.
type Rule<'a> = (&'a str, &'a str);

const CLEAN: Rule = ("clean", "git clean");
const TAG: Rule = ("tag", "git tag -d");
const DROP: Rule = ("drop", "dropdb");

fn prose(rules: &[Rule]) -> Source {
    Source::from_text(
        rules.iter().map(|(_, run)| format!("Never run `{run}`.\n")).collect::<String>(),
    )
}

fn draft(rules: &[Rule]) -> String {
    let each = |line: &dyn Fn(usize, &str, &str) -> String| -> String {
        rules.iter().zip(1..).map(|((name, run), n)| line(n, name, run)).collect()
    };
    format!(
        "schema: skillspec/v2\nid: a\ntitle: A\ndescription: Rules.\nentry:\n  tool_boundary:\n    \
         forbid: [{}]\nroutes: [{{ id: all, label: All }}]\ntools:\n{}quotes:\n{}tests:\n{}",
        each(&|_, name, _| format!("{name}, ")).trim_end_matches(", "),
        each(&|_, name, run| format!("  {name}:\n    run: [{run}]\n")),
        each(&|n, name, run| format!(
            "  {name}: {{ text: Never run `{run}`., file: A.md, line: {n} }}\n"
        )),
        each(&|_, _, run| format!(
            "  - {{ name: {run}, input: go, expect: {{ denies: {{ all: [{run} x] }} }} }}\n"
        )),
    )
}

fn first(rules: &[Rule]) -> String {
    stamped(&draft(rules), Drafter::Guard, &[("A.md", &prose(rules))])
}

fn try_update(current: &[u8], rules: &[Rule]) -> Result<Updated, UpdateError> {
    let (current, prose) = (Source::decode(current.into()), prose(rules));
    update(&current, Path::new("a.yml"), &draft(rules), Drafter::Guard, &[("A.md", &prose)])
}

/// Also checks that the result is valid, passes its tests and needs no second update.
fn updated(current: &str, rules: &[Rule]) -> (String, Updated) {
    let result = try_update(current.as_bytes(), rules).unwrap();
    let text = String::from_utf8(result.bytes.clone()).unwrap();
    let contract =
        Contract::parse(&text, Path::new("a.yml")).unwrap_or_else(|e| panic!("{e}\n{text}"));
    assert!(run_tests(&contract).ok(), "{text}");
    assert_eq!(String::from_utf8(try_update(&result.bytes, rules).unwrap().bytes).unwrap(), text);
    (text, result)
}

fn names(items: &[Item]) -> Vec<&str> {
    items.iter().map(|item| item.name.as_str()).collect()
}

fn without(text: &str, needles: &[&str]) -> String {
    let is_kept = |line: &&str| !needles.iter().any(|needle| line.contains(needle));
    text.split_inclusive('\n').filter(is_kept).collect()
}

#[test]
fn a_new_rule_is_added_and_hand_edits_stay() {
    let edited =
        first(&[CLEAN]).replace("[git clean]\n", "[git clean, hg purge]  # ours\n    # and why\n");
    let (text, result) = updated(&edited, &[TAG, CLEAN]);
    assert_eq!((names(&result.added), result.moved), (vec!["tag"], 1));
    assert!(
        text.contains(
            "[git clean, hg purge]  # ours\n    # and why\n  tag:\n    run: [git tag -d]\n"
        ),
        "{text}"
    );
    assert!(
        text.contains("forbid: [clean, tag]") && text.contains("file: A.md, line: 2 }"),
        "{text}"
    );
}

#[test]
fn a_rule_whose_sentence_is_gone_is_listed_and_kept() {
    let (text, result) = updated(&first(&[CLEAN, TAG]), &[TAG]);
    assert_eq!(names(&result.gone), ["clean"]);
    assert!(text.contains("forbid: [clean, tag]"));
}

#[test]
fn a_deleted_rule_stays_deleted() {
    let unlisted =
        without(&first(&[CLEAN, TAG]), &["name: git clean"]).replace("[clean, tag]", "[tag]");
    for edited in [without(&unlisted, &["  clean:", "git clean"]), unlisted] {
        let (text, result) = updated(&edited, &[DROP, CLEAN, TAG]);
        assert_eq!((names(&result.added), names(&result.left_out)), (vec!["drop"], vec!["clean"]));
        assert!(
            text.contains("forbid: [tag, drop]") && !text.contains("name: git clean"),
            "{text}"
        );
    }
}

#[test]
fn a_rule_is_known_by_what_it_does_and_not_by_its_name() {
    let (text, result) =
        updated(&first(&[CLEAN]), &[("clean", "hg purge"), ("clean_2", "git clean")]);
    assert_eq!((result.added.len(), result.gone.len()), (1, 0), "{text}");
    assert_eq!(text.matches("run: [git clean]").count(), 1);
    assert!(text.contains("clean_3:\n    run: [hg purge]"), "{text}");
}

#[test]
fn a_drafted_example_gives_way_to_a_later_rule() {
    let passing = |yaml: String| {
        yaml.replace("[git clean x] }", "[git clean x] }, allows: { all: [git tag -d v1] }")
    };
    let old = stamped(&passing(draft(&[CLEAN])), Drafter::Guard, &[("A.md", &prose(&[CLEAN]))]);
    assert!(updated(&old, &[CLEAN, TAG]).0.contains("allows: { all: [] }"));
    let by_hand = try_update(passing(first(&[CLEAN])).as_bytes(), &[CLEAN, TAG]).unwrap();
    assert!(String::from_utf8(by_hand.bytes).unwrap().contains("[git tag -d v1]"));
}

#[test]
fn a_reworded_sentence_is_followed_unless_its_quote_was_edited() {
    let new = draft(&[CLEAN]).replace("Never run", "Do not run");
    for (old, expected) in [("Never run", "Do not run"), ("Hands off", "Hands off")] {
        let current = Source::from_text(first(&[CLEAN]).replace("Never run", old));
        let prose = Source::from_text("Do not run `git clean`.");
        let result =
            update(&current, Path::new("a.yml"), &new, Drafter::Guard, &[("A.md", &prose)])
                .unwrap();
        assert_eq!((result.added.len(), result.gone.len()), (0, 0));
        assert!(String::from_utf8(result.bytes).unwrap().contains(expected));
    }
}

#[test]
fn the_encoding_and_line_ends_stay() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let expected = updated(&first(&[CLEAN]), &[CLEAN, TAG]).0;
    assert_eq!(
        try_update(&utf16(&first(&[CLEAN])), &[CLEAN, TAG]).unwrap().bytes,
        utf16(&expected)
    );
}

#[test]
fn lists_of_any_layout_take_a_new_item() {
    for list in [
        "forbid:\n    - clean # why",
        "forbid:\n      - # why\n        clean",
        "forbid: [\n      clean, # why\n    ]",
        "forbid: &ours ['clean'] # why",
        "forbid: [] # why",
        "forbid: # why",
        "forbid: ~ # why",
    ] {
        let edited =
            without(&first(&[CLEAN]), &["name: git clean"]).replace("forbid: [clean]", list);
        let (text, result) = updated(&edited, &[CLEAN, TAG]);
        assert_eq!(names(&result.added), ["tag"], "{text}");
        assert!(text.contains("# why"), "{text}");
    }
}

#[test]
fn what_cannot_be_edited_is_refused_with_its_line() {
    let aliased = first(&[CLEAN]).replace("forbid: [clean]", "allow: &a [clean]\n    forbid: *a");
    let newer = first(&[CLEAN]).replace("version: 1", "version: 2");
    for (text, start) in [
        (&*aliased, "a.yml:8: an alias"),
        (&newer, "a.yml:1: `metadata"),
        ("a: [", "a.yml:"),
        ("", "a.yml:1:"),
    ] {
        let error = try_update(text.as_bytes(), &[CLEAN, TAG]).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn a_new_phase_takes_its_place_and_unedited_references_follow() {
    let draft = |phases: &[&str]| {
        let phases = phases
            .iter()
            .zip(1..)
            .map(|(id, n)| format!("      - id: {id}\n        read: A.md#L{n}\n"));
        format!(
            "id: a\nroutes:\n  - id: all\n    execution_plan:\n      phases:\n{}",
            phases.collect::<String>()
        )
    };
    let current =
        stamped(&draft(&["b", "d", "e", "f"]), Drafter::ImportSkill, &[]).replace("#L3", "#ours");
    let new = draft(&["a", "b", "c", "d", "e"]);
    let result =
        update(&Source::from_text(current), Path::new("a.yml"), &new, Drafter::ImportSkill, &[])
            .unwrap();
    assert_eq!(
        (names(&result.added), names(&result.gone)),
        (vec!["phase a", "phase c"], vec!["phase f"])
    );
    assert!(String::from_utf8(result.bytes).unwrap().starts_with(&new.replace("#L5", "#ours")));
}

proptest! {
    #![proptest_config(xtask::seeded!(40))]

    #[test]
    fn every_rule_that_the_prose_ever_had_is_there_once(
        versions in prop::collection::vec(prop::sample::subsequence(vec![CLEAN, TAG, DROP], 1..=3).prop_shuffle(), 2..5)
    ) {
        let text = versions[1..].iter().fold(first(&versions[0]), |text, rules| updated(&text, rules).0);
        for rule in [CLEAN, TAG, DROP] {
            let was_stated = versions.iter().flatten().any(|stated| *stated == rule);
            prop_assert_eq!(text.matches(&format!("run: [{}]", rule.1)).count(), usize::from(was_stated));
        }
    }
}
