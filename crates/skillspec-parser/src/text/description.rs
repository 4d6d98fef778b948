//! The wording of skill descriptions: words that carry no topic, and the parts that say what a
//! skill is not for.

use super::words::WordSet;

/// Words that could describe any skill, beyond the stop words.
pub static FILLER: WordSet = WordSet::new(
    "activate agent ask asked asking asks assistant comprehensive covering covers e.g expert \
     guidance guide guides help helps i.e include includes including invoke invoked like master \
     mention mentions need needed needs proactively provide provides request requests says skill \
     supports trigger triggered triggers use used user users using want wants working works",
);

/// What follows one of these in a description's sentence is what the skill is not for.
const DISCLAIMERS: [&str; 8] = [
    "do not use",
    "don't use",
    "never use",
    "not for ",
    "not intended for",
    "do not trigger",
    "don't trigger",
    "skip when",
];

/// A sentence that opens with one of these is wholly about what the skill does not do.
const NEGATIVE_OPENINGS: [&str; 10] = [
    "do not ",
    "don't ",
    "not ",
    "never ",
    "does not ",
    "avoid ",
    "skip ",
    "see also",
    "unlike ",
    "distinct from",
];

/// Where a sentence starts to say outright what the skill is not for, or its length if it never
/// does. The index is built with this, so a change needs a new version of the catalogue.
pub fn disclaimer_start(sentence: &str) -> usize {
    let lower = sentence.to_ascii_lowercase();
    // "For X, see other-skill" hands X to another skill.
    if lower.trim_start().starts_with("for ")
        && (lower.contains(", see ") || lower.contains(", use "))
    {
        return 0;
    }
    DISCLAIMERS.iter().filter_map(|mark| lower.find(mark)).min().unwrap_or(sentence.len())
}

/// The part of a sentence that says what the skill is for. This is stricter than
/// [`disclaimer_start`]: a sentence that only hints at another skill gives nothing.
pub fn without_disclaimer(sentence: &str) -> &str {
    let lower = sentence.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let lower = lower.trim_start_matches("this skill ").trim_start_matches("it ");
    let refers = || [" see ", " use ", " prefer "].iter().any(|verb| lower.contains(verb));
    let is_negative = NEGATIVE_OPENINGS.iter().any(|opening| lower.starts_with(opening))
        || lower.starts_with("for ") && refers()
        || lower.ends_with(" instead");
    if is_negative { "" } else { &sentence[..disclaimer_start(sentence)] }
}

#[test]
fn only_what_a_skill_is_for_is_kept() {
    assert_eq!(without_disclaimer("Merge PDFs; not for scans."), "Merge PDFs; ");
    assert_eq!(without_disclaimer("Use when tests do not pass."), "Use when tests do not pass.");
    for sentence in [" For slides, see decks.", "It does not deploy.", "Use `ship` instead."] {
        assert_eq!(without_disclaimer(sentence), "", "{sentence}");
    }
}
