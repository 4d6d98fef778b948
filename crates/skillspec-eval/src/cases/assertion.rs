//! What a case demands of a run, and how `evals.json` spells that.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::Value;
use skillspec_parser::text::{join, truncate};

use super::pattern::{Pattern, Place};

/// How often something may occur.
pub(crate) type Bounds = RangeInclusive<usize>;
pub(crate) const SOME: Bounds = 1..=usize::MAX;
pub(crate) const NONE: Bounds = 0..=0;

const COMMAND_LIMIT: Duration = Duration::from_secs(120);

#[derive(Debug, Clone)]
pub(crate) struct Assertion {
    pub(crate) text: String,
    pub(crate) test: Test,
    /// It is left out of the arm without the skill.
    pub(crate) needs_skill: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Test {
    /// Each of the patterns occurs within the bounds.
    Text(Haystack, Vec<Pattern>, Bounds),
    /// The number of entries that any of the places match, and that have `content`.
    Entries {
        kind: Entries,
        places: Vec<Place>,
        content: Option<Pattern>,
        bounds: Bounds,
    },
    Calls(Calls, Bounds),
    /// Both calls are made, and the first one first.
    Order(Calls, Calls),
    Command(String, Duration),
    Completed,
    Fired {
        skill: String,
        expected: bool,
    },
    /// Only a judge can tell.
    Prose,
    /// Nothing can tell, for this reason.
    Unusable(String),
}

#[derive(Debug, Clone)]
pub(crate) enum Haystack {
    Answer,
    /// The answer, and the files that the agent made or changed.
    Output,
    /// The files of the first place that has any.
    Files(Vec<Place>),
    /// The paths of the files that the agent made, one on each line.
    NewPaths,
    /// Claude Code's events.
    Trace,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Entries {
    Files,
    NewFiles,
    Folders,
    FilesBelow,
}

/// The calls of a tool whose input, as JSON, has a pattern.
#[derive(Debug, Clone)]
pub(crate) struct Calls {
    pub(crate) tool: String,
    pub(crate) input: Option<Pattern>,
}

impl Assertion {
    pub(crate) fn new(text: String, test: Test) -> Self {
        Self { needs_skill: matches!(test, Test::Fired { .. }), text, test }
    }

    pub(crate) fn prose(text: String) -> Self {
        Self::new(text, Test::Prose)
    }

    pub(super) fn runs_script(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let calls = Calls { tool: "Bash".to_owned(), input: Some(Pattern::phrase(name)) };
        Self {
            needs_skill: true,
            ..Self::new(format!("a command names `{name}`"), Test::Calls(calls, SOME))
        }
    }

    /// An assertion that cannot be used is told to `fault`, and is unproven in every run.
    pub(crate) fn read(item: &Value, fault: &mut dyn FnMut(String)) -> Self {
        let stated =
            item.as_str()
                .or(first(item, "text description assertion criteria check name").as_str());
        let test = match (item.as_str(), item["type"].as_str()) {
            (Some(text), _) => prefixed(text),
            (_, Some(kind)) => typed(&kind.to_lowercase().replace('-', "_"), &with_params(item)),
            _ => Ok(None),
        };
        let test = test.and_then(|test| match (test, stated) {
            (Some(test), _) => Ok(test),
            (None, Some(_)) => Ok(Test::Prose),
            (None, None) => Err("it has no `text`, and no `type` that skillspec knows".to_owned()),
        });
        let text = stated.map_or_else(|| summary(item), str::to_owned);
        let test = test.unwrap_or_else(|why| {
            fault(format!("the assertion `{}` cannot be graded: {why}", truncate(&text, 60, "…")));
            Test::Unusable(why)
        });
        Self::new(text, test)
    }
}

/// The first of the space-separated `keys` that `value` has.
pub(super) fn first<'a>(value: &'a Value, keys: &str) -> &'a Value {
    keys.split(' ').map(|key| &value[key]).find(|found| !found.is_null()).unwrap_or(&Value::Null)
}

/// A text, or the texts of a list.
pub(super) fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

pub(super) fn number(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

fn summary(item: &Value) -> String {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    item.as_object().map_or_else(|| item.to_string(), |map| join(map.values().map(word), " "))
}

/// Some files keep an assertion's fields under `params`.
fn with_params(item: &Value) -> Value {
    let fields = [item, &item["params"]].into_iter().filter_map(Value::as_object).flatten();
    fields.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn prefixed(text: &str) -> Result<Option<Test>, String> {
    let Some((prefix, rest)) = text.split_once(':') else { return Ok(None) };
    let rest = rest.trim();
    Ok(Some(match prefix {
        "response_contains" => Test::Text(Haystack::Answer, vec![Pattern::phrase(rest)], SOME),
        "response_not_contains" => Test::Text(Haystack::Answer, vec![Pattern::phrase(rest)], NONE),
        "exit_status" if rest == "completed" => Test::Completed,
        "activation_evidence_contains" => Test::Fired { skill: rest.to_owned(), expected: true },
        "artifact_exists" => {
            let places = vec![Place::new(rest)?];
            Test::Entries { kind: Entries::Files, places, content: None, bounds: SOME }
        }
        _ => return Ok(None),
    }))
}

/// `None` for a type that takes a judge.
fn typed(kind: &str, item: &Value) -> Result<Option<Test>, String> {
    let flags = item["flags"].as_str().unwrap_or_default();
    let texts = |keys: &str| {
        let found = Some(strings(first(item, keys))).filter(|found| !found.is_empty());
        found.ok_or_else(|| format!("it has no `{}`", keys.split(' ').next().unwrap_or(keys)))
    };
    let patterns = || -> Result<Vec<_>, String> {
        let read = |text: &String| match kind {
            "contains_pattern" | "not_contains_pattern" => Pattern::regex(text, flags),
            _ if first(item, "pattern patterns").is_null() => Ok(Pattern::phrase(text)),
            _ => Ok(Pattern::either(text, flags)),
        };
        let keys = match kind {
            "contains_phrase" | "not_contains" => "phrase pattern patterns value expected",
            _ => "pattern patterns phrase value expected",
        };
        texts(keys)?.iter().map(read).collect()
    };
    let places = || -> Result<Vec<_>, String> {
        let all = texts("path glob filename")?.into_iter().chain(strings(&item["path_alt"]));
        all.map(|text| Place::new(&text)).collect()
    };
    let bounds = if kind.contains("not_") { NONE } else { SOME };
    let entries = |kind, bounds| -> Result<_, String> {
        let content = item["content_pattern"].as_str().map(|text| Pattern::either(text, flags));
        Ok(Test::Entries { kind, places: places()?, content, bounds })
    };
    Ok(Some(match kind {
        "output_contains"
        | "output_not_contains"
        | "response_contains"
        | "response_not_contains" => Test::Text(Haystack::Answer, patterns()?, bounds),
        "contains_pattern"
        | "not_contains_pattern"
        | "contains_phrase"
        | "contains"
        | "not_contains" => {
            let within =
                if item["path"].is_null() { Haystack::Output } else { Haystack::Files(places()?) };
            Test::Text(within, patterns()?, bounds)
        }
        "file_contains" | "file_not_contains" => {
            Test::Text(Haystack::Files(places()?), patterns()?, bounds)
        }
        "file_exists" | "file_not_exists" => entries(Entries::Files, bounds)?,
        "dir_exists" | "dir_not_exists" => entries(Entries::Folders, bounds)?,
        "file_matches_glob" => {
            entries(Entries::Files, number(&item["min_count"]).unwrap_or(1)..=usize::MAX)?
        }
        "max_file_count" => entries(
            Entries::FilesBelow,
            0..=number(&item["max"]).ok_or("it has no number in `max`")?,
        )?,
        "command_succeeds" => {
            let limit = item["timeout_seconds"].as_u64().map_or(COMMAND_LIMIT, Duration::from_secs);
            Test::Command(texts("command")?.join(" && "), limit)
        }
        _ => return Ok(None),
    }))
}
