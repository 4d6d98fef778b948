//! Lines up the rules of a new draft with those of the contract, whatever each side calls them.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::parts::{self, Known, Path, RULES};

/// The lists that name tools and requirements.
const NAMING: [&str; 4] = ["forbid", "permission_required_for", "requires", "before"];

/// Gives each rule of `draft` the name that it has in `current`, or a free one if it is new. Rules
/// that were deleted from `current` by hand are taken out, and their quotes returned by name.
pub(super) fn align(draft: &mut Value, current: &Value, known: &Known) -> Vec<(String, Value)> {
    // The new name of each rule, or `None` for one that is taken out.
    let mut names: FxHashMap<String, Option<String>> = FxHashMap::default();
    let mut deleted = Vec::new();
    for section in RULES {
        let was_drafted = |name: &str| known.has(&Path::default().join(section).join(name).hash());
        let exists = |name: &str| RULES.iter().any(|section| current[section].get(name).is_some());
        let ours = current[section].as_object().into_iter().flatten();
        let by_effect: FxHashMap<_, _> =
            ours.filter_map(|(name, rule)| Some((parts::effect(rule)?, name))).collect();
        let mut taken = FxHashSet::default();
        let (mut unchanged, mut others) = (Vec::new(), Vec::new());
        for (name, rule) in draft[section].as_object().into_iter().flatten() {
            let effect = parts::effect(rule);
            let is_same = exists(name) && parts::effect(&current[section][name]) == effect;
            if is_same { unchanged.push(name) } else { others.push((name, effect)) }
        }
        taken.extend(unchanged.into_iter().cloned());
        for (name, effect) in others {
            let quote = &draft["quotes"][name];
            let twin = effect.as_ref().and_then(|effect| by_effect.get(effect));
            let is_old = effect.as_ref().map_or(was_drafted(name), |effect| {
                let sentence = quote["text"].as_str().map(parts::hash);
                known.has(&parts::hash(effect))
                    || (was_drafted(name) && sentence.is_some_and(|hash| known.has(&hash)))
            });
            let new_name = match twin.filter(|twin| !taken.contains(**twin)) {
                Some(twin) => Some((*twin).clone()),
                // It was edited by hand, or has no patterns to tell it by.
                None if exists(name) && (is_old || effect.is_none()) && !taken.contains(name) => {
                    Some(name.clone())
                }
                None if is_old => {
                    deleted.push((name.clone(), quote.clone()));
                    None
                }
                None => {
                    let numbered = (2..).map(|n| format!("{name}_{n}"));
                    let numbered = numbered.filter(|name| draft[section].get(name).is_none());
                    let mut free = [name.clone()].into_iter().chain(numbered);
                    free.find(|name| !exists(name) && !was_drafted(name) && !taken.contains(name))
                }
            };
            taken.extend(new_name.clone());
            names.insert(name.clone(), new_name);
        }
    }
    let renamed = |name: &str| names.get(name).cloned().unwrap_or_else(|| Some(name.to_owned()));
    for section in ["tools", "requirements", "quotes"] {
        if let Some(Value::Object(map)) = draft.get_mut(section) {
            let entries = std::mem::take(map).into_iter();
            map.extend(entries.filter_map(|(name, value)| Some((renamed(&name)?, value))));
        }
    }
    rename_in_lists(draft, &renamed);
    deleted
}

fn rename_in_lists(value: &mut Value, renamed: &dyn Fn(&str) -> Option<String>) {
    match value {
        Value::Object(map) => {
            for (field, inner) in map {
                match inner {
                    Value::Array(list) if NAMING.contains(&field.as_str()) => {
                        let names = list.iter().filter_map(|name| renamed(name.as_str()?));
                        *list = names.map(Value::from).collect();
                    }
                    _ => rename_in_lists(inner, renamed),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| rename_in_lists(item, renamed)),
        _ => {}
    }
}

/// Every name that a boundary or a phase of `contract` lists, after the name of its list.
pub(in crate::author) fn listed(contract: &Value) -> FxHashSet<(&str, &str)> {
    fn collect<'a>(value: &'a Value, field: &'a str, found: &mut FxHashSet<(&'a str, &'a str)>) {
        match value {
            _ if ["tests", "before"].contains(&field) => {}
            Value::String(name) if NAMING.contains(&field) => _ = found.insert((field, name)),
            Value::Array(items) => items.iter().for_each(|item| collect(item, field, found)),
            Value::Object(map) => map.iter().for_each(|(key, inner)| collect(inner, key, found)),
            _ => {}
        }
    }
    let mut found = FxHashSet::default();
    collect(contract, "", &mut found);
    found
}
