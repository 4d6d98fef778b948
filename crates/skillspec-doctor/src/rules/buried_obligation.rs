use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::text::Analyzer;
use skillspec_parser::{Obligation, obligations};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "buried-obligation",
    group: Group::FollowThrough,
    severity: Severity::Warning,
    summary: "A hard rule first appears past 8,000 bytes, or only in a file offered as \
        optional reading.",
    explanation: "A client may cut a long skill off, an agent may read only its start, and \
        optional files are skipped. A rule counts if it is stressed (`MUST`, **never**, \"you \
        must\") or is the skill's first, and nothing earlier says much the same. One that is \
        not stressed is only `info`.",
    help: "state the rule near the top of `SKILL.md`",
    basis: Basis::measurement("position effects, arXiv:2307.03172; clients that cut long skills"),
    penalty: None,
    ceiling: 16,
    fixable: false,
    check: Check::Skill(check),
};

const EARLY_BYTES: usize = 8_000;
const OPTIONAL: [&str; 18] = [
    "feel free",
    "you may",
    "not required",
    "additional reading",
    "extra reading",
    "more background",
    "optional",
    "curious",
    "interested",
    "if you want",
    "if you like",
    "if you wish",
    "if you have time",
    "for background",
    "background reading",
    "further reading",
    "see also",
    "learn more",
];

fn check(subject: &Subject, hits: &mut Hits) {
    let text = subject.text();
    let rules: Vec<_> = subject.hard_rules().collect();
    let (early, late) = rules.split_at(rules.partition_point(|rule| rule.span.start < EARLY_BYTES));
    let stated = LazyCell::new(|| vocabulary(text, early));
    let counts =
        |rule: &Obligation| is_stressed(text, rule) || early.is_empty() && is_order(text, rule);
    let buried: Vec<_> =
        late.iter().filter(|rule| counts(rule) && is_new(text, rule, &stated)).collect();
    if let Some(first) = buried.iter().min_by_key(|rule| !is_stressed(text, rule)) {
        let (at, more) = (text::number(first.span.start), text::and_more(buried.len()));
        let message = format!("this rule first appears {at} bytes into the file{more}");
        let hit = hits.at(first.span, message).penalty(8);
        if !is_stressed(text, first) {
            hit.severity(Severity::Info).penalty(2);
        }
    }
    let stated = LazyCell::new(|| vocabulary(text, &rules));
    for (index, document) in optional_reading(subject) {
        let (text, Some(outline)) = (document.text(), document.outline()) else { continue };
        let found = obligations::find(text, outline);
        let only_here = |rule: &&Obligation| {
            rule.hard && is_stressed(text, rule) && is_new(text, rule, &stated)
        };
        if let Some(rule) = found.iter().find(only_here) {
            let message = "this rule is only in a file that `SKILL.md` offers as optional reading";
            hits.add(Location::Text(index, rule.span), message).penalty(8);
        }
    }
}

/// The documents that the entry file mentions, and only ever as optional.
fn optional_reading<'a>(subject: &'a Subject) -> impl Iterator<Item = (usize, &'a Document<'a>)> {
    let entry = &subject.documents[0];
    let mut optional: FxHashMap<&str, bool> = FxHashMap::default();
    for reference in subject.references.iter().filter(|reference| reference.document == 0) {
        let Some(path) = reference.target.bundled() else { continue };
        let heading = entry.heading_above(reference.span.start).map_or("", |heading| &heading.text);
        let before = text::sentence_before(entry.text(), reference.span.start);
        let after = text::line_after(entry.text(), reference.span.end);
        *optional.entry(path).or_insert(true) &= text::mentions(before, &OPTIONAL)
            || text::mentions(heading, &OPTIONAL)
            || text::mentions(
                after,
                &["(optional)", "if you are curious", "if you want", "optional reading"],
            );
    }
    let others = subject.documents.iter().enumerate().skip(1);
    others.filter(move |(_, d)| optional.get(d.path.as_str()) == Some(&true) && !d.is_sample())
}

fn is_stressed(text: &str, rule: &Obligation) -> bool {
    let (before, marker) = (&text[rule.span.start..rule.marker.start], &text[rule.marker.range()]);
    let is_shouted = marker.split(' ').any(|word| !word.contains(char::is_lowercase));
    let after = &text[rule.marker.end..];
    // A list such as "MUST, ALWAYS or NEVER" discusses the words, and gives no rule.
    if after.starts_with([',', '/']) {
        return false;
    }
    let is_bold = before.ends_with("**") && after.starts_with("**");
    is_shouted
        || is_bold
        || before.to_ascii_lowercase().ends_with("you ") && marker.starts_with("must")
        || before.contains("IMPORTANT")
        || before.contains("CRITICAL")
}

/// "Never push" and "you must ask" are orders; "the key must be unique" may be a plain fact.
fn is_order(text: &str, rule: &Obligation) -> bool {
    let before = &text[rule.span.start..rule.marker.start];
    let in_table = text::line_before(text, rule.span.start).starts_with('|');
    !in_table && (!before.contains(char::is_alphanumeric) || before.ends_with("you "))
}

/// The terms of all the `rules`.
fn vocabulary(text: &str, rules: &[&Obligation]) -> FxHashSet<String> {
    let mut analyzer = Analyzer::default();
    rules.iter().flat_map(|rule| analyzer.terms(&text[rule.span.range()])).collect()
}

/// Whether fewer than half of the rule's terms are among those already `stated`.
fn is_new(text: &str, rule: &Obligation, stated: &FxHashSet<String>) -> bool {
    let terms = Analyzer::default().terms(&text[rule.span.range()]);
    2 * terms.iter().filter(|term| stated.contains(*term)).count() < terms.len()
}
