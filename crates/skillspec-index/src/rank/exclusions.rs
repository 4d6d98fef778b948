//! Checks a prompt against what a description says that its skill is not for.

use super::prior::expected_share;
use super::prompt::Prompt;
use skillspec_parser::text::{Analyzer, FILLER, sentences, without_disclaimer};

/// Further ways to begin an exclusion in the middle of a sentence.
const MARKS: [&str; 12] = [
    "not for:",
    "not suitable",
    "not meant",
    "not designed",
    "not when",
    "but not ",
    "does not ",
    "doesn't ",
    ", not ",
    "(not ",
    "except ",
    "excluding ",
];
/// Words of the exclusion's own wording, which are no part of what is excluded.
const WORDING: &str = "apply avoid cover designed except excluding handle intended meant prefer see \
    skip suitable task";
const SEPARATORS: [&str; 4] = [" or ", " and ", " nor ", " - "];

/// Whether the prompt asks for something that `description` excludes. That is so if, of one listed
/// item, the prompt has the words that the skill does not also claim: more than half of them, with
/// rare words counting for more.
pub(super) fn applies(name: &str, description: &str, prompt: &Prompt<'_>) -> bool {
    let description = description.to_lowercase();
    let parts: Vec<(&str, &str)> = sentences(&description).map(split).collect();
    if parts.iter().all(|(_, excluded)| excluded.is_empty()) {
        return false;
    }
    let mut analyzer = Analyzer::default();
    let claims = parts.iter().map(|(claim, _)| *claim).chain([name]);
    let claimed: Vec<String> = claims.flat_map(|claim| analyzer.terms(claim)).collect();
    let excluded = parts.iter().map(|(_, excluded)| *excluded).collect::<Vec<_>>().join(",");
    let list = SEPARATORS.iter().fold(excluded, |list, separator| list.replace(separator, ","));
    list.split([',', ';', ':', '(', ')', '/', '—']).any(|item| {
        let (mut words, mut asked) = (0.0, 0.0);
        analyzer.each(item, |term, at| {
            let word = &item[at];
            let is_wording = FILLER.has(word) || WORDING.split(' ').any(|known| known == word);
            if !is_wording && !claimed.iter().any(|claim| claim == term) {
                let weight = -expected_share(term).ln();
                let is_asked = prompt.terms.iter().any(|one| !one.pasted && one.text == term);
                words += weight;
                asked += if is_asked { weight } else { 0.0 };
            }
        });
        asked * 2.0 > words
    })
}

/// A sentence in lower case, as what it claims and what it excludes.
fn split(sentence: &str) -> (&str, &str) {
    let claim = without_disclaimer(sentence);
    // After "use when", a negation describes the user's problem: "when the build does not start".
    let before_condition = &claim[..claim.find("when ").map_or(claim.len(), |at| at + 5)];
    let start = |mark: &&str| {
        if mark.starts_with("does") { before_condition.find(mark) } else { claim.find(mark) }
    };
    sentence.split_at(MARKS.iter().filter_map(start).min().unwrap_or(claim.len()))
}

#[test]
fn only_the_excluded_items_apply() {
    let applies = |ending: &str, prompt| {
        applies("chat", &format!("Posts messages to Discord{ending}"), &Prompt::read(prompt))
    };
    for ending in [
        ". NOT for Slack, Telegram or email.",
        ". NOT for: email; Slack messages",
        ", but not to Slack.",
        ". Not for Slack groups.",
        ". Does not handle Slack.",
        ". For Slack, use slack-post instead.",
    ] {
        assert!(applies(ending, "send a Slack message to the team"), "{ending}");
        assert!(!applies(ending, "use Discord to send a message to the team"), "{ending}");
    }
    assert!(!applies(". Use when a webhook does not fire.", "the Discord webhook won't fire"));
    assert!(!applies(". Not for team planning boards.", "message the team"));
}
