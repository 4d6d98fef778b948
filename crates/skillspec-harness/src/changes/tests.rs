use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Makes the changes, lets `user` edit the result, and takes the changes back.
fn round_trip(
    before: Option<&[u8]>,
    changes: Vec<Change>,
    user: impl Fn(Vec<u8>) -> Vec<u8>,
) -> (String, Option<Vec<u8>>) {
    let path = changes[0].path.clone();
    let owner = Owner { harness: Harness::Claude, project: None };
    let (record, after) =
        Record::make(&path, before, changes.into_iter().map(|c| (owner.clone(), c.edit)).collect())
            .unwrap();
    assert!(record.stands(&path, &after));
    let mut manifest = Manifest::default();
    manifest.files.insert(path.clone(), vec![record]);
    let stored = Manifest::parse(&path, &serde_json::to_vec(&manifest).unwrap()).unwrap();
    (String::from_utf8_lossy(&after).into_owned(), stored.undo(&path, Some(&user(after))).unwrap())
}

fn replacing(from: &'static str, to: &'static str) -> impl Fn(Vec<u8>) -> Vec<u8> {
    move |bytes| String::from_utf8(bytes).unwrap().replacen(from, to, 1).into()
}

fn block(key: &str, text: &str) -> Change {
    Change { path: "SKILL.md".into(), edit: Edit::Block { key: key.into(), text: text.into() } }
}

#[test]
fn a_block_is_replaced_whole_and_later_edits_survive() {
    let before = "---\r\nname: a\r\ndescription: >\r\n  one\r\n\r\n  two\r\n\r\n# note\r\nk: v\r\n---\r\ndescription: body\r\n";
    let changes = vec![block("description", "description: x\n"), block("flag", "flag: true\n")];
    let (after, undone) = round_trip(Some(before.as_bytes()), changes, replacing("body", "mine"));
    assert_eq!(
        after,
        "---\r\nname: a\r\ndescription: x\r\n\r\n# note\r\nk: v\r\nflag: true\r\n---\r\ndescription: body\r\n"
    );
    assert_eq!(undone.unwrap(), before.replace("body", "mine").as_bytes());
}

#[test]
fn a_value_that_the_user_changed_stays() {
    let changes =
        ["a", "b"].map(|key| Change::entry("s.json".into(), &["overrides"], key, json!("hidden")));
    let (_, undone) = round_trip(None, changes.into(), replacing("hidden", "on"));
    assert_eq!(
        serde_json::from_slice::<Value>(&undone.unwrap()).unwrap(),
        json!({"overrides": {"a": "on"}})
    );
}

#[test]
fn an_item_that_was_there_before_stays() {
    let changes = ["a", "b"].map(|item| Change::item("s.json".into(), &["allow"], json!(item)));
    let (_, undone) =
        round_trip(Some(br#"{"allow": ["a"], "n": 1}"#), changes.into(), replacing("1", "2"));
    assert_eq!(
        serde_json::from_slice::<Value>(&undone.unwrap()).unwrap(),
        json!({"allow": ["a"], "n": 2})
    );
}

#[test]
fn shorthand_is_spelled_out_and_put_back() {
    let change = Change::entry("s.json".into(), &["permission", "skill"], "a", json!("deny"))
        .under_wildcard();
    let (after, undone) =
        round_trip(Some(br#"{"permission": "ask", "n": 1}"#), vec![change], replacing("1", "2"));
    assert_eq!(
        serde_json::from_str::<Value>(&after).unwrap()["permission"],
        json!({"*": "ask", "skill": {"a": "deny"}})
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&undone.unwrap()).unwrap(),
        json!({"permission": "ask", "n": 2})
    );
}

#[test]
fn many_entries_follow_the_layout_of_their_table() {
    let mut change = Change::entry("s.json".into(), &["t"], "b", json!(2));
    assert!(
        change.edit.absorb(Change::entry("s.json".into(), &["t"], "c\"", json!(3)).edit).is_none()
    );
    let (after, _) = round_trip(
        Some(b"{\r\n\t\"t\": {\r\n\t\t\"a\": 1 // mine\r\n\t}\r\n}"),
        vec![change],
        |same| same,
    );
    assert_eq!(
        after,
        "{\r\n\t\"t\": {\r\n\t\t\"a\": 1, // mine\r\n\t\t\"b\": 2,\r\n\t\t\"c\\\"\": 3\r\n\t}\r\n}"
    );
}

#[test]
fn many_entries_and_items_join_a_file_of_one_line() {
    let (path, names) = (PathBuf::from("s.json"), ["b", "c"]);
    let entries = names.map(|name| (name.to_owned(), json!(2))).into_iter().collect();
    let edits = [
        Edit::Entries { keys: vec!["t".into()], entries, wildcard: false },
        Edit::Items { keys: vec!["l".into()], items: names.map(Value::from).into() },
    ];
    let changes = edits.map(|edit| Change { path: path.clone(), edit });
    let (after, undone) =
        round_trip(Some(br#"{"l": ["a"], "n": 1}"#), changes.into(), replacing("1", "3"));
    assert_eq!(after, r#"{"l": ["a", "b", "c"], "n": 1, "t": {"b": 2, "c": 2}}"#);
    assert_eq!(String::from_utf8(undone.unwrap()).unwrap(), r#"{"l": ["a"], "n": 3}"#);
}

#[test]
fn a_newer_manifest_is_refused_by_name() {
    let error = Manifest::parse(Path::new("m.json"), br#"{"schema": "skillspec.manifest/v2"}"#)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "m.json: this version reads `skillspec.manifest/v1`, not `skillspec.manifest/v2`"
    );
}

proptest! {
    #![proptest_config(xtask::seeded!(200))]

    #[test]
    fn any_untouched_file_comes_back_exactly(before in prop::collection::vec(any::<u8>(), 0..60), key in "[a-c]") {
        let change = Change { path: "a.yaml".into(), ..block(&key, "k: é\n") };
        prop_assert_eq!(round_trip(Some(&before), vec![change], |same| same).1, Some(before));
    }
}
