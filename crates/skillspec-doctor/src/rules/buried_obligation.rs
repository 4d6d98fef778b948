use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::text::Analyzer;
use skillspec_parser::{BlockKind, Obligation, obligations};

use super::prelude::*;
use crate::subject::wording::Wording;

pub(crate) static RULE: Rule = Rule {
    id: "buried-obligation",
    group: Group::FollowThrough,
    severity: Severity::Warning,
    summary: "A hard rule first appears past 8,000 bytes, or only in a file that the \
        agent is not told to read.",
    explanation: "A client may cut a long skill off, an agent may read only its start, and \
        optional files are skipped. A rule counts if it is stressed (`MUST`, **never**, \"you \
        must\") or is the skill's first, and nothing earlier says much the same. A rule in the \
        section of one numbered step belongs there. A file counts if `SKILL.md` calls it \
        optional, or names it only in sentences that give no order to read or use it. The \
        finding is a warning for a stressed rule about the user's consent or about secrets, and \
        otherwise `info`.",
    help: "state the rule near the top of `SKILL.md`",
    basis: Basis::measurement("position effects, arXiv:2307.03172; clients that cut long skills"),
    penalty: None,
    ceiling: 16,
    fixable: false,
    check: Check::Skill(check),
};

const EARLY_BYTES: usize = 8_000;
/// The usual labels of material that a reader may skip.
const OPTIONAL: [&str; 3] = ["optional", "further reading", "see also"];
static STEPS: WordSet = WordSet::new("step phase stage");
/// What a rule is about if missing it does harm that cannot be undone.
static GRAVE: WordSet = WordSet::new(
    "approval permission consent confirmation credentials secret secrets password passwords",
);

fn check(subject: &Subject, hits: &mut Hits) {
    let text = subject.text();
    let rules: Vec<_> = subject.hard_rules().collect();
    let (early, late) = rules.split_at(rules.partition_point(|rule| rule.span.start < EARLY_BYTES));
    let stated = LazyCell::new(|| vocabulary(text, early));
    let counts =
        |rule: &Obligation| is_stressed(text, rule) || early.is_empty() && is_order(text, rule);
    let is_buried = |rule: &Obligation| {
        counts(rule) && !is_in_a_step(&subject.documents[0], rule) && is_new(text, rule, &stated)
    };
    let buried: Vec<_> = late.iter().filter(|rule| is_buried(rule)).collect();
    let weight = |rule: &Obligation| (!is_grave(text, rule), !is_stressed(text, rule));
    if let Some(first) = buried.iter().min_by_key(|rule| weight(rule)) {
        let (at, more) = (text::number(first.span.start), text::and_more(buried.len()));
        let message = format!("this rule first appears {at} bytes into the file{more}");
        let hit = hits.at(first.span, message).penalty(8);
        if !is_grave(text, first) {
            hit.severity(Severity::Info).penalty(if is_stressed(text, first) { 4 } else { 2 });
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
            let message = "this rule is only in a file that the agent is not told to read";
            let hit = hits.add(Location::Text(index, rule.span), message).penalty(8);
            if !is_grave(text, rule) {
                hit.severity(Severity::Info).penalty(2);
            }
        }
    }
}

/// The Markdown documents that the entry file mentions, and never tells the agent to read.
fn optional_reading<'a>(subject: &'a Subject) -> impl Iterator<Item = (usize, &'a Document<'a>)> {
    let mut optional: FxHashMap<&str, bool> = FxHashMap::default();
    for reference in subject.references.iter().take_while(|reference| reference.document == 0) {
        let Some(path) = reference.target.bundled().filter(|it| it.ends_with(".md")) else {
            continue;
        };
        let so_far = optional.entry(path).or_insert(true);
        *so_far = *so_far && is_optional(&Wording::of(subject, reference));
    }
    let others = subject.documents.iter().enumerate().skip(1);
    others.filter(move |(_, d)| optional.get(d.path.as_str()) == Some(&true) && !d.is_sample())
}

fn is_optional(wording: &Wording) -> bool {
    let Wording { before, after, heading, block, .. } = *wording;
    let blocks = wording.document.outline().map_or(&[][..], |outline| &outline.blocks);
    let at = blocks.partition_point(|block| block.span.end <= wording.reference.span.start);
    // A list or table of files is an index, from which the agent picks what a task needs.
    let is_statement = block.is_empty()
        && blocks.get(at).is_some_and(|block| block.kind == BlockKind::Paragraph)
        && text::words(before).any(|word| matches!(word, "is" | "are" | "can" | "may"))
        && !wording.is_used();
    is_statement || [before, after, heading].iter().any(|part| text::mentions(part, &OPTIONAL))
}

/// Whether the rule stands under a heading such as "Step 4" or "4. Pack".
fn is_in_a_step(entry: &Document, rule: &Obligation) -> bool {
    let Some(heading) = entry.heading_above(rule.span.start) else { return false };
    let mut words = text::words(&heading.text).skip_while(|it| STEPS.any_in(it));
    words.next().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_grave(text: &str, rule: &Obligation) -> bool {
    is_stressed(text, rule) && GRAVE.any_in(&text[rule.span.range()])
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
