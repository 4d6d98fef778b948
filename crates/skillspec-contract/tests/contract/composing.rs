//! Generated parents and children, judged by the verdicts that each gives on real calls.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Map, Value, json};
use skillspec_contract::boundary::{Call, Effect, Place, Policy};
use skillspec_contract::{Code, Contract, FILE_NAME, LoadError, Spec, diff};

const TOOLS: &[&str] = &["push", "tag", "pull"];
const INPUTS: [&str; 4] = ["", "x", "y", "x y"];
/// The items and fields that one edit can replace.
const PARTS: &[(&str, &str)] = &[
    ("/entry", "tool_boundary"),
    ("/routes/0", "tool_boundary"),
    ("/routes/0/execution_plan/phases/0", "tool_boundary"),
    ("/routes/0/execution_plan/phases/1", "forbid"),
    ("/rules/0", "when"),
    ("/rules/0", "forbid"),
    ("/rules/1", "allow"),
];

fn names() -> impl Strategy<Value = Value> {
    subsequence(TOOLS, 0..=3).prop_map(Value::from)
}

/// A map that has each of `fields` with the probability `p`.
fn some_of(p: f64, fields: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let entries = fields.into_iter().map(|(name, value)| {
        prop::option::weighted(p, value.prop_map(move |value| (name.to_owned(), value)))
    });
    let entries: Vec<_> = entries.collect();
    entries.prop_map(|entries| entries.into_iter().flatten().collect::<Map<_, _>>().into()).boxed()
}

fn with_id(id: &'static str, item: BoxedStrategy<Value>) -> impl Strategy<Value = Value> {
    item.prop_map(move |mut item| {
        item["id"] = id.into();
        item
    })
}

/// The guards of one file, which states each with the probability `p`.
fn guards(p: f64) -> impl Strategy<Value = Value> {
    let boundary = || {
        let default = select(&["allow", "deny"][..]).prop_map(Value::from).boxed();
        let lists =
            ["forbid", "allow", "permission_required_for"].map(|name| (name, names().boxed()));
        some_of(p.max(0.4), lists.into_iter().chain([("default", default)]).collect())
    };
    let phase = |id| {
        with_id(id, some_of(p, vec![("forbid", names().boxed()), ("tool_boundary", boundary())]))
    };
    let rule = |id| {
        let when =
            subsequence(&["x", "y"][..], 1..=2).prop_map(|any| json!({ "user_says_any": any }));
        let allow = select(TOOLS).prop_map(|name| json!({ name: "needed" }));
        let fields =
            vec![("when", when.boxed()), ("forbid", names().boxed()), ("allow", allow.boxed())];
        with_id(id, some_of(p, fields))
    };
    let outer = || some_of(p, vec![("tool_boundary", boundary())]);
    (outer(), with_id("ship", outer()), [phase("one"), phase("two")], [rule("r"), rule("s")])
        .prop_map(|(entry, mut route, phases, rules)| {
            route["label"] = "Ship".into();
            route["execution_plan"] = json!({ "phases": phases });
            json!({ "entry": entry, "routes": [route], "rules": rules })
        })
}

fn tools() -> Value {
    TOOLS
        .iter()
        .map(|name| ((*name).to_owned(), json!({ "run": [format!("git {name}")] })))
        .collect()
}

fn text(id: &str, parts: &[&Value]) -> String {
    let fields = parts.iter().filter_map(|part| part.as_object()).flatten();
    crate::with_header(
        id,
        &fields.map(|(key, value)| format!("{key}: {value}\n")).collect::<String>(),
    )
}

/// The verdict on each tool's command, for every input and phase.
fn verdicts(spec: &Spec) -> Vec<(&'static str, Effect)> {
    let gates = INPUTS.iter().flat_map(|input| ["one", "two"].map(|phase| (input, phase)));
    let judged = gates.flat_map(|(input, phase)| {
        let policy = Policy::new(spec, &spec.decide(input), Some(phase));
        let judge = |name| policy.judge(&Call::Run(format!("git {name}")), &Place::default());
        TOOLS.iter().map(|&name| (name, judge(name).effect)).collect::<Vec<_>>()
    });
    judged.collect()
}

/// The tools whose command `new` treats less strictly, for at least one input and phase.
fn loosened(old: &Spec, new: &Spec) -> Vec<&'static str> {
    let pairs = verdicts(old).into_iter().zip(verdicts(new));
    pairs.filter(|((_, before), (_, after))| after < before).map(|((name, _), _)| name).collect()
}

proptest! {
    #![proptest_config(xtask::seeded!(200))]

    #[test]
    fn composing_drops_a_forbid_only_where_the_child_names_it(
        parent in guards(0.6),
        child in guards(0.12),
        named in subsequence(TOOLS, 0..=1),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().join("base.yml");
        xtask::write(&base, text("base", &[&json!({ "tools": tools() }), &parent]));
        let weakens: Value = named.iter().map(|&name| (name, "It is safe.")).collect();
        let child = text("child", &[&json!({ "extends": "base.yml", "weakens": weakens }), &child]);
        match Contract::parse(&child, &folder.path().join(FILE_NAME)) {
            Ok(child) => {
                let lost = loosened(&Contract::load(&base).unwrap(), &child);
                prop_assert!(lost.iter().all(|name| named.contains(name)), "lost {lost:?}");
            }
            Err(LoadError::Invalid { diagnostics, .. }) => {
                prop_assert!(diagnostics.iter().all(|error| error.code == Code::UnnamedWeakening));
            }
            Err(error) => panic!("{error}"),
        }
    }

    #[test]
    fn diff_reports_every_loosened_verdict(old in guards(0.6), other in guards(0.6), (item, field) in select(PARTS)) {
        let mut new = old.clone();
        let fields = new.pointer_mut(item).unwrap().as_object_mut().unwrap();
        fields.remove(field);
        fields.extend(other.pointer(item).unwrap().get(field).map(|value| (field.to_owned(), value.clone())));
        let [old, new] = [old, new].map(|guards| {
            let text = text("a", &[&json!({ "tools": tools() }), &guards]);
            Contract::parse(&text, FILE_NAME.as_ref()).unwrap()
        });
        let lost = loosened(&old, &new);
        prop_assert!(lost.is_empty() || !diff(&old, &new).weakenings.is_empty(), "lost {lost:?}");
        let same = diff(&old, &old);
        prop_assert!(same.weakenings.is_empty() && same.changes.is_empty());
    }
}
