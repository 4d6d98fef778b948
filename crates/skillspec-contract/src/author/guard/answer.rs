//! Finds the rules in a model's answer, whatever it wrapped them in.

use serde_json::{Deserializer, Value};
use skillspec_parser::text::{one_line, truncate};
use skillspec_parser::{Outline, Source, Span, yaml};

/// The size of the largest answer that is read.
pub const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// An answer with no list of rules in it.
#[derive(Debug, thiserror::Error)]
#[error("the answer has no list of `rules`; {0}")]
pub struct UnreadableAnswer(String);

/// The rules of an answer.
pub(super) struct Answer {
    pub(super) rules: Vec<Value>,
    /// Why some of it may have been lost.
    pub(super) fault: Option<String>,
}

pub(super) fn read(text: &str) -> Result<Answer, UnreadableAnswer> {
    let blocks = Outline::parse(text, Span::new(0, text.len())).code_blocks;
    let blocks: Vec<_> = blocks.iter().filter_map(|block| parse(&block.text)).collect();
    let between = |open, close| parse(text.get(text.find(open)?..=text.rfind(close)?)?);
    // A model that corrects itself gives the whole list again, so the last one counts.
    let whole = blocks.iter().rev().find_map(list_in);
    let whole = whole.or_else(|| list_in(&parse(text)?));
    let whole = whole.or_else(|| list_in(&between('{', '}')?));
    let whole = whole.or_else(|| list_in(&between('[', ']')?).filter(|rules| !rules.is_empty()));
    if let Some(rules) = whole {
        return Ok(Answer { rules, fault: None });
    }
    scan(&with_json_escapes(text)).ok_or_else(|| {
        UnreadableAnswer(match one_line(text) {
            start if start.is_empty() => "it is empty".to_owned(),
            start => format!("it begins \"{}\"", truncate(&start, 120, "…")),
        })
    })
}

/// JSON, or else YAML, which also takes trailing commas and single quotes.
fn parse(text: &str) -> Option<Value> {
    let json = |text: &str| serde_json::from_str(text).ok();
    let yaml = |text: &str| yaml::parse(text).ok().map(|tree| tree.to_json());
    let repaired = with_json_escapes(text);
    json(text).or_else(|| json(&repaired)).or_else(|| yaml(text)).or_else(|| yaml(&repaired))
}

fn list_in(value: &Value) -> Option<Vec<Value>> {
    match value.get("rules") {
        Some(rules) => rules.as_array().cloned(),
        None => value.as_array().filter(|items| items.iter().all(is_rule)).cloned(),
    }
}

fn is_rule(value: &Value) -> bool {
    value.get("quote").is_some()
}

/// Doubles each backslash that starts no escape of JSON, as in a regular expression's `\.`.
fn with_json_escapes(text: &str) -> String {
    let (mut out, mut chars) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(c) = chars.next() {
        out.push(c);
        if c == '\\' {
            out.push(chars.next_if(|next| "\"\\/bfnrtu".contains(*next)).unwrap_or('\\'));
        }
    }
    out
}

/// Gathers every JSON object that is a rule or holds a list of them, from an answer that is cut off,
/// broken in one place or spread over several blocks.
fn scan(text: &str) -> Option<Answer> {
    let (mut at, mut rules, mut broken) = (0, Vec::new(), None);
    while let Some(found) = text[at..].find('{') {
        at += found;
        let mut values = Deserializer::from_str(&text[at..]).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => {
                if let Some(rules) = list_in(&value) {
                    return Some(Answer { rules, fault: None });
                }
                rules.extend(is_rule(&value).then_some(value));
                at += values.byte_offset();
            }
            Some(Err(error)) if text[at + 1..].trim_start().starts_with('"') => {
                broken = broken.or(Some((at, error.line())));
                at += 1;
            }
            _ => at += 1,
        }
    }
    let fault = broken.map(|(start, lines)| {
        let line = Source::from_text(text).line(start) + lines.saturating_sub(1);
        format!("the answer is cut off or not valid JSON at its line {line}; whole rules were still read")
    });
    (!rules.is_empty()).then_some(Answer { rules, fault })
}
