//! Decisions on generated contracts, compared with a naive implementation of the format's rules.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use skillspec_contract::{Contract, Predicate, Route, Rule, Spec};

const WORDS: &[&str] = &["ship", "Ships", "go", "go go", "pass", ".env", "É", "公開", "daily", " "];
const GAPS: &[&str] = &[" ", " ", "", "_", "-", "s", "é", "\n"];
const ROUTES: &[&str] = &["a", "b", "c"];

fn phrases() -> impl Strategy<Value = Vec<String>> {
    vec(select(WORDS).prop_map(str::to_owned), 0..3)
}

fn input() -> impl Strategy<Value = String> {
    vec((select(WORDS), select(GAPS)), 0..6)
        .prop_map(|parts| parts.into_iter().flat_map(|(word, gap)| [word, gap]).collect())
}

fn rule() -> impl Strategy<Value = Rule> {
    let when = (phrases(), vec(phrases(), 0..2), prop::option::weighted(0.2, any::<bool>()));
    let routes = (prop::option::of(select(ROUTES)), vec(select(ROUTES), 0..2));
    (when, routes, vec(select(&["x", "y", "z"][..]), 0..3)).prop_map(
        |((any, groups, recurs), (prefer, order), forbid)| Rule {
            when: Predicate {
                user_says_any: any,
                user_says_all_groups: groups,
                task_recurrence_likely: recurs,
                ..Predicate::default()
            },
            prefer: prefer.map(Into::into),
            route_order: order.into_iter().map(Into::into).collect(),
            forbid: forbid.into_iter().map(Into::into).collect(),
            ..Rule::default()
        },
    )
}

fn spec() -> impl Strategy<Value = Spec> {
    (vec(prop::option::of(0..3_i64), 3), vec(rule(), 0..6)).prop_map(|(ranks, rules)| {
        let routes = ROUTES.iter().zip(ranks);
        let rules = rules.into_iter().enumerate();
        Spec {
            routes: routes
                .map(|(&id, rank)| Route { id: id.into(), rank, ..Route::default() })
                .collect(),
            rules: rules.map(|(n, rule)| Rule { id: format!("r{n}").into(), ..rule }).collect(),
            ..crate::contract("generated", "").spec().clone()
        }
    })
}

fn occurs(phrase: &str, input: &str) -> bool {
    let input: Vec<char> = input.to_lowercase().chars().collect();
    let in_word = |at: usize| input.get(at).is_some_and(|c| c.is_ascii_alphanumeric() || *c == '_');
    let scan = |phrase: &str| {
        let phrase: Vec<char> = phrase.chars().collect();
        let mut at = 0;
        while at < input.len() {
            if !input[at..].starts_with(&phrase) {
                at += 1;
            } else if in_word(at.wrapping_sub(1)) || in_word(at + phrase.len()) {
                at += phrase.len();
            } else {
                return true;
            }
        }
        false
    };
    let phrase = phrase.trim().to_lowercase();
    !phrase.is_empty() && (scan(&phrase) || (!phrase.ends_with('s') && scan(&format!("{phrase}s"))))
}

fn holds(when: &Predicate, input: &str) -> bool {
    let any = |phrases: &Vec<String>| phrases.iter().any(|phrase| occurs(phrase, input));
    let mut conditions: Vec<_> = when.user_says_all_groups.iter().map(any).collect();
    conditions.extend(Some(&when.user_says_any).filter(|phrases| !phrases.is_empty()).map(any));
    conditions.extend(when.task_recurrence_likely.map(|wanted| occurs("daily", input) == wanted));
    !conditions.is_empty() && !conditions.contains(&false)
}

proptest! {
    #![proptest_config(xtask::seeded!(400))]

    #[test]
    fn a_decision_matches_the_naive_implementation(spec in spec(), input in input()) {
        let mut ranked = spec.routes.clone();
        ranked.sort_by_key(|route| route.rank.unwrap_or(i64::MAX));
        let mut order: Vec<_> = ranked.into_iter().map(|route| route.id).collect();
        let (mut preferred, mut forbid, mut matched) = (None, Vec::new(), Vec::new());
        for rule in spec.rules.iter().filter(|rule| holds(&rule.when, &input)) {
            preferred = rule.prefer.clone().or(preferred);
            if !rule.route_order.is_empty() {
                order.clone_from(&rule.route_order);
            }
            for name in &rule.forbid {
                if !forbid.contains(name) {
                    forbid.push(name.clone());
                }
            }
            matched.push(rule);
        }
        let decision = spec.decide(&input);
        prop_assert_eq!(decision.rules(&spec), matched);
        prop_assert_eq!(decision.route, preferred.or(order.first().cloned()));
        prop_assert_eq!(decision.route_order, order);
        prop_assert_eq!(decision.forbid, forbid);
    }

    #[test]
    fn a_decision_is_the_same_after_other_inputs_and_a_reload(
        spec in spec(),
        input in input(),
        other in input(),
    ) {
        let first = spec.decide(&input);
        spec.decide(&other);
        prop_assert_eq!(&spec.decide(&input), &first);
        let reloaded = Contract::parse(&spec.to_yaml(), "skill.spec.yml".as_ref()).unwrap();
        prop_assert_eq!(&reloaded.decide(&input), &first);
    }
}
