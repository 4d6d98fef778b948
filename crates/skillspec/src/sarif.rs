//! Diagnostics as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::snippet::{Diagnostic, Severity};

/// What is percent-encoded in a path.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a code scanner shows about a rule.
pub(crate) struct Rule<'a> {
    pub(crate) id: &'a str,
    pub(crate) summary: &'a str,
    pub(crate) explanation: &'a str,
}

pub(crate) fn log<'a>(
    rules: impl IntoIterator<Item = Rule<'a>>,
    diagnostics: impl IntoIterator<Item = Diagnostic<'a>>,
) -> Value {
    let rules = rules.into_iter().map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": { "text": rule.summary },
            "fullDescription": { "text": rule.explanation },
            "help": { "text": rule.explanation },
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "skillspec",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.into_iter().map(|d| result(&d)).collect::<Value>(),
        }],
    })
}

fn result(diagnostic: &Diagnostic<'_>) -> Value {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let text = match diagnostic.help {
        Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
        None => diagnostic.message.to_owned(),
    };
    let mut location = json!({ "artifactLocation": { "uri": utf8_percent_encode(diagnostic.file, ENCODED).to_string() } });
    if let Some(at) = diagnostic.start {
        location["region"] = json!({ "startLine": at.line, "startColumn": at.column });
    }
    json!({
        "ruleId": diagnostic.code,
        "level": level,
        // Square brackets make links in a SARIF message.
        "message": { "text": text.replace('[', "\\[").replace(']', "\\]") },
        "locations": [{ "physicalLocation": location }],
    })
}
