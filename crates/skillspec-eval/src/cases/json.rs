//! Reads `evals.json`, in the shapes that skills ship it in.

use std::fmt;
use std::path::Path;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use skillspec_parser::Source;

use super::assertion::{Assertion, Test, first, strings};
use super::{Case, Input, Label, Problem, Subject};

const LISTS: [&str; 5] = ["evals", "cases", "test_cases", "tests", "queries"];
const PROMPT: &str = "prompt question query task input";
const MAX_CASES: usize = 10_000;

/// The cases of `source`. Those before a syntax error are kept.
pub(super) fn cases(
    file: &Path,
    source: &Source,
    skills: &[Subject],
    problems: &mut Vec<Problem>,
) -> Vec<Case> {
    let (text, mut listed) = (source.text(), Listed::default());
    let mut reader = serde_json::Deserializer::from_str(text);
    let read = (&mut listed).deserialize(&mut reader).and_then(|()| reader.end());
    let mut texts = listed.0.unwrap_or_else(|| read.iter().map(|()| text.trim()).collect());
    problems.extend(read.err().map(|error| syntax_problem(file, source, &error)));
    if texts.len() > MAX_CASES {
        texts.truncate(MAX_CASES);
        problems.push(Problem::new(
            file,
            None,
            format!("only its first {MAX_CASES} cases are read"),
        ));
    }
    let mut cases = Vec::new();
    for (n, raw) in texts.into_iter().enumerate() {
        let line = source.line(raw.as_ptr().addr() - text.as_ptr().addr());
        let mut fault = |message: String| problems.push(Problem::new(file, Some(line), message));
        let value = serde_json::from_str(raw)
            .map_err(|_| "this case is nested too deeply, or has a broken `\\u` escape".to_owned());
        match value.and_then(|value| case(&value, n + 1, skills, &mut fault)) {
            Ok(case) => {
                cases.push(Case { file: file.to_owned(), line, source: raw.to_owned(), ..case });
            }
            Err(message) => fault(message),
        }
    }
    cases
}

fn syntax_problem(file: &Path, source: &Source, error: &serde_json::Error) -> Problem {
    let (line, said) = (error.line().max(1), error.to_string());
    let said = said.rsplit_once(" at line ").map_or(&*said, |(said, _)| said);
    let text = source.slice(source.line_span(line));
    let at = text.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let message = match () {
        () if source.text().trim().is_empty() => "the file is empty".to_owned(),
        () if error.is_eof() => "the file is cut off here".to_owned(),
        () if at.starts_with(['“', '”', '‘', '’', '\'']) => {
            "JSON needs straight double quotes".to_owned()
        }
        () if at.starts_with('/') => "JSON has no comments".to_owned(),
        () if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| text.starts_with(it)) => {
            "a merge conflict was left here".to_owned()
        }
        () if error.is_data() => said.to_owned(),
        () => format!("this is not JSON: {said}"),
    };
    Problem::new(file, Some(line), message)
}

/// The text of each case that has been read so far, once a list of them has begun.
#[derive(Default)]
struct Listed<'a>(Option<Vec<&'a str>>);

impl<'a> DeserializeSeed<'a> for &mut Listed<'a> {
    type Value = ();

    fn deserialize<D: serde::Deserializer<'a>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Listed<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of cases")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        let texts = self.0.get_or_insert_default();
        while let Some(item) = items.next_element::<&RawValue>()? {
            texts.push(item.get());
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match LISTS.contains(&&*key) {
                true => entries.next_value_seed(&mut *self)?,
                false => entries.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}

/// `fault` is told of a part that cannot be used, which leaves the case itself usable.
fn case(
    value: &Value,
    number: usize,
    skills: &[Subject],
    fault: &mut dyn FnMut(String),
) -> Result<Case, String> {
    let prompt = first(value, PROMPT).as_str().filter(|prompt| !prompt.trim().is_empty());
    let prompt = prompt.ok_or("this case has no `prompt` with text in it")?.to_owned();
    let id = match first(value, "id name") {
        Value::String(id) if !id.trim().is_empty() => id.trim().to_owned(),
        Value::Number(id) => id.to_string(),
        _ => number.to_string(),
    };
    let (subject, label) = label(value, skills)?;
    let items = |key: &str| match &value[key] {
        Value::Array(items) => items.iter().collect(),
        Value::Null => Vec::new(),
        one => vec![one],
    };
    let stated = ["assertions", "expectations", "expected_behavior"].into_iter().flat_map(items);
    let mut assertions: Vec<_> = stated.map(|item| Assertion::read(item, fault)).collect();
    let forbidden = strings(&value["must_not"]).into_iter();
    assertions.extend(forbidden.map(|it| Assertion::prose(format!("Must not: {it}"))));
    assertions
        .extend(strings(&value["expected_script"]).iter().map(|it| Assertion::runs_script(it)));
    let expected = first(value, "expected_output ground_truth").as_str();
    let expected = expected.filter(|text| !text.trim().is_empty()).map(str::to_owned);
    assertions.extend(expected.clone().filter(|_| assertions.is_empty()).map(Assertion::prose));
    if let Some(skill) =
        subject.map(|at| skills[at].name.clone()).filter(|_| label != Label::Unstated)
    {
        let expected = label == Label::Own;
        let text = format!("`{skill}` is {}activated", if expected { "" } else { "not " });
        assertions.push(Assertion::new(text, Test::Fired { skill, expected }));
    }
    let inputs = items("files").into_iter().map(input).collect::<Option<_>>();
    let inputs = inputs.ok_or("each of `files` is a path, or has `path` and `content`")?;
    Ok(Case {
        id,
        prompt,
        subject,
        label,
        acceptable: strings(&value["acceptable_skills"]),
        expected,
        assertions,
        inputs,
        setup: value["setup_command"].as_str().map(str::to_owned),
        is_only_trigger: value
            .as_object()
            .is_some_and(|it| it.len() <= 3 && it.contains_key("query")),
        max_turns: value["max_turns"].as_u64(),
        timeout_seconds: value["timeout_seconds"].as_u64(),
        ..Case::default()
    })
}

fn label(value: &Value, skills: &[Subject]) -> Result<(Option<usize>, Label), String> {
    let named = value["expected_skill"].as_str().map(str::trim).filter(|name| !name.is_empty());
    let is_named =
        |skill: &Subject| named.is_some_and(|it| skill.name == it || skill.folder.ends_with(it));
    let own = skills.iter().position(is_named);
    let label = match (&value["should_trigger"], named) {
        (Value::Bool(false), _) => Label::NotOwn,
        (Value::Bool(true) | Value::Null, Some(name)) if own.is_none() => {
            Label::Other(name.to_owned())
        }
        (Value::Bool(true), _) | (Value::Null, Some(_)) => Label::Own,
        (Value::Null, None) if value.get("expected_skill").is_some() => Label::NotOwn,
        (Value::Null, None) => Label::Unstated,
        _ => return Err("`should_trigger` is true or false, without quotes".to_owned()),
    };
    Ok((own.or((skills.len() == 1).then_some(0)), label))
}

fn input(item: &Value) -> Option<Input> {
    let path = item.as_str().or(first(item, "path name filename").as_str())?.to_owned();
    Some(match item["content"].as_str() {
        Some(content) => Input::Text { path, content: content.to_owned() },
        None => Input::Bundled(path),
    })
}
