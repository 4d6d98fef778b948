//! Rewrites a prohibition into the one form that `bind` understands.

use super::patterns::{is_bare_path, is_known_program};
use super::words::among;

/// Phrases that only say that the rule holds while the skill runs.
const WHOLE_RUN: [&str; 8] = [
    "in this skill",
    "from this skill",
    "in this workflow",
    "during this workflow",
    "in this repository",
    "in this repo",
    "in this project",
    "at any time",
];
/// Phrases that limit a rule to the step that states it.
const THIS_STEP: [&str; 8] = [
    "in this step",
    "during this step",
    "in this phase",
    "during this phase",
    "at this stage",
    "at this point",
    "just yet",
    "yet",
];
const SUBCOMMANDS: &str = "push commit reset rebase checkout clean stash add merge pull tag init
    config install uninstall publish update upgrade test apply destroy delete prune system";

/// Removes phrases such as "in this step", which the forbid's position in the contract already
/// expresses. Also returns whether one limited the rule to its own step.
pub(super) fn without_scope(sentence: &str, in_step: bool) -> (String, bool) {
    let mut text = sentence.to_owned();
    let mut strike = |phrase: &str| {
        let lower = text.to_ascii_lowercase();
        let stands_alone = |at: &usize| {
            let (before, after) = (&lower[..*at], &lower[at + phrase.len()..]);
            let joins = |c: char| c.is_alphanumeric() || matches!(c, '\'' | '-');
            !before.ends_with(joins)
                && !after.starts_with(joins)
                && before.matches('`').count() % 2 == 0
        };
        let found = lower.match_indices(phrase).map(|(at, _)| at).find(stands_alone);
        found.map(|at| text.replace_range(at..at + phrase.len(), "")).is_some()
    };
    for phrase in WHOLE_RUN {
        strike(phrase);
    }
    let later_steps = ["until step", "until phase"]
        .iter()
        .flat_map(|lead| (2..10).map(move |n| format!("{lead} {n}")));
    let mut phrases = THIS_STEP.iter().map(|&phrase| phrase.to_owned()).chain(later_steps);
    let is_local = in_step && phrases.any(|phrase| strike(&phrase));
    (text, is_local)
}

/// Rewrites "Running `x` is forbidden" and "No `x`" as "Never run `x`" and "Never use `x`".
pub(super) fn as_order(sentence: &str) -> Option<String> {
    const VERDICTS: [&str; 4] =
        [" is forbidden", " is prohibited", " is not allowed", " is never allowed"];
    const VERBS: [(&str, &str); 6] = [
        ("No `", "use"),
        ("`", "use"),
        ("Running `", "run"),
        ("Using `", "use"),
        ("Editing `", "edit"),
        ("Modifying `", "edit"),
    ];
    let (opening, verb) = VERBS.iter().find(|(opening, _)| sentence.starts_with(opening))?;
    let (code, after) = sentence[opening.len()..].split_once('`')?;
    let rest = match *opening {
        "No `" => Some(after).filter(|after| matches!(*after, "" | "." | "!")),
        _ => VERDICTS.iter().find_map(|verdict| after.strip_prefix(verdict)),
    };
    Some(format!("Never {verb} `{code}`{}", rest?))
}

/// The sentence with backticks around the commands and paths that it names without them.
pub(super) fn with_code_marked(sentence: &str) -> String {
    let words: Vec<_> = sentence.split_whitespace().collect();
    let mut out: Vec<String> = Vec::with_capacity(words.len());
    let (mut at, mut in_code) = (0, false);
    while let Some(word) = words.get(at) {
        let after_verb = at > 0 && among(&words[at - 1].to_lowercase(), "run execute use");
        let length =
            if in_code || word.contains('`') { 0 } else { code_length(&words[at..], after_verb) };
        in_code ^= word.matches('`').count() % 2 == 1;
        let text = words[at..at + length.max(1)].join(" ");
        let code = core(&text);
        out.push(if length == 0 {
            text.clone()
        } else {
            text.replacen(code, &format!("`{code}`"), 1)
        });
        at += length.max(1);
    }
    out.join(" ")
}

/// Words without the punctuation of the sentence around them.
fn core(words: &str) -> &str {
    words.trim_start_matches('(').trim_end_matches(['.', ',', ';', ':', ')', '!'])
}

/// How many of the first words are a command or a path.
fn code_length(words: &[&str], after_verb: bool) -> usize {
    let first = core(words[0]);
    if first == "--no-verify" || is_bare_path(first) {
        return 1;
    }
    let goes_on = |two: &&[&str]| {
        let next = core(two[1]);
        let is_option = next.starts_with('-') && next.contains(char::is_alphabetic);
        core(two[0]) == two[0]
            && !two[1].starts_with('(')
            && (is_option || among(next, SUBCOMMANDS))
    };
    let is_command = after_verb && is_known_program(first);
    if is_command { 1 + words.windows(2).take_while(goes_on).count() } else { 0 }
}
