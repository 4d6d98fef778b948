//! Diagnostics as a SARIF 2.1.0 log.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use skillspec_parser::{Position, files};

use crate::snippet::{Diagnostic, Severity};
use crate::{github, output};

/// GitHub keeps no more results than this of one run.
const MAX_RESULTS: usize = 5_000;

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
    let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
    if diagnostics.len() > MAX_RESULTS {
        let [all, kept] = [diagnostics.len(), MAX_RESULTS].map(output::number);
        output::warn(&format!(
            "of {all} results, the log has the {kept} most severe; --json has all"
        ));
        diagnostics.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity));
        diagnostics.truncate(MAX_RESULTS);
    }
    let mut seen = HashMap::new();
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
            "results": diagnostics.iter().map(|it| result(it, &mut seen)).collect::<Value>(),
        }],
    })
}

/// `seen` counts the results so far by their fingerprint.
fn result(diagnostic: &Diagnostic<'_>, seen: &mut HashMap<String, usize>) -> Value {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let text = match diagnostic.help {
        Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
        None => diagnostic.message.to_owned(),
    };
    let file = github::from_repository(diagnostic.file);
    let at = diagnostic.start.unwrap_or(Position { line: 1, column: 1 });
    let location = json!({
        "artifactLocation": { "uri": utf8_percent_encode(&file, ENCODED).to_string() },
        "region": { "startLine": at.line, "startColumn": at.column },
    });
    // As in a baseline, lines and figures are left out, so that an edit elsewhere makes no new alert.
    let quoted = diagnostic.message.split('`').nth(1).unwrap_or_default();
    let hash = files::sha256([diagnostic.code, &file, quoted].join("\0").as_bytes());
    let number = seen.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
    json!({
        "ruleId": diagnostic.code,
        "level": level,
        // Square brackets make links in a SARIF message.
        "message": { "text": text.replace('[', "\\[").replace(']', "\\]") },
        "locations": [{ "physicalLocation": location }],
        "partialFingerprints": { "primaryLocationLineHash": format!("{hash:.16}:{number}") },
    })
}
