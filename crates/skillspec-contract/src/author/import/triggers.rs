//! The phrases by which a description says when its skill applies.

use skillspec_parser::text::{sentences, without_disclaimer};

use super::words::{FILLER, among};

const MAX_TRIGGERS: usize = 12;
const MAX_WORDS: usize = 8;
/// The words that introduce a list of occasions for using a skill.
const CUES: [&str; 9] = [
    "when ",
    "whenever ",
    "use for ",
    "use it for ",
    "use this skill for ",
    "use to ",
    "triggers on ",
    "trigger on ",
    "triggers: ",
];
/// Words about the user that come before the request itself, as in "the user asks to".
const LEAD_IN: &str = "the a an user users someone you they is are also or and asks ask asked wants
    want needs need mentions mention says say requests request to for about help with when
    explicitly";

/// Words that open a remark about an occasion, and not a new occasion.
const ASIDES: &str = "whether including even especially such e.g. i.e. etc etc. not but which";
/// Words from which the rest of a long phrase can be dropped. `into` and `through` are not among
/// them, as "turn a plan" means little without its "into tasks".
const CONNECTIVES: &str = "to for with that which in on from by using across or and";

/// Quoted phrases first, then the occasions listed after "use when", in lower case.
pub(super) fn triggers(description: &str) -> Vec<String> {
    let text =
        description.to_lowercase().replace(['“', '”'], "\"").replace(char::is_whitespace, " ");
    let (mut quoted, mut listed) = (Vec::new(), Vec::new());
    for sentence in sentences(&text) {
        let (phrases, outside) = split_quotes(sentence);
        if without_disclaimer(&outside) == outside {
            quoted.extend(phrases);
            listed.extend(occasions(&outside));
        }
    }
    let mut found: Vec<String> = Vec::new();
    for phrase in quoted.into_iter().chain(listed) {
        let fits = phrase.len() > 2 && phrase.split(' ').count() <= MAX_WORDS;
        if fits && !among(&phrase, FILLER) && !found.contains(&phrase) && found.len() < MAX_TRIGGERS
        {
            found.push(phrase);
        }
    }
    found
}

/// The quoted phrases, and the sentence with a comma in the place of each.
fn split_quotes(sentence: &str) -> (Vec<String>, String) {
    let (mut phrases, mut outside) = (Vec::new(), String::new());
    let mut rest = sentence;
    while let Some(open) = rest.find(['"', '\'']) {
        let (before, quote, after) = (&rest[..open], &rest[open..=open], &rest[open + 1..]);
        outside.push_str(before);
        let closes = |(at, _): &(usize, &str)| !after[at + 1..].starts_with(char::is_alphanumeric);
        let close = after.match_indices(quote).take(4).find(closes);
        match close.filter(|_| !before.ends_with(char::is_alphanumeric)) {
            Some((end, _)) => {
                phrases.push(tidy(&after[..end]));
                outside.push(',');
                rest = &after[end + 1..];
            }
            None => {
                outside.push_str(quote);
                rest = after;
            }
        }
    }
    (phrases, outside + rest)
}

fn occasions(sentence: &str) -> Vec<String> {
    let cue = CUES.iter().filter_map(|cue| Some(sentence.find(cue)? + cue.len())).min();
    let list = cue.map_or("", |end| &sentence[end..]);
    let list = list.split(['(', '—', '–']).next().unwrap_or(list).replace(", or ", ",");
    let request = |part: &str| {
        let words: Vec<_> =
            part.split_whitespace().skip_while(|word| among(word, LEAD_IN)).collect();
        let is_aside = words.first().is_some_and(|word| among(word, ASIDES));
        if is_aside { String::new() } else { tidy(without_disclaimer(&head(&words))) }
    };
    list.split([',', ';', ':']).map(request).collect()
}

/// Cuts a long phrase at its first connective, so that "building servers to integrate…" becomes
/// "building servers".
fn head(words: &[&str]) -> String {
    let joint = words.iter().skip(2).position(|word| among(word, CONNECTIVES)).map(|at| at + 2);
    tidy(&words[..joint.filter(|_| words.len() > MAX_WORDS).unwrap_or(words.len())].join(" "))
}

/// The triggers for a description that names no occasion: its opening words, and the skill's name.
pub(super) fn subject(name: &str, description: &str) -> Vec<String> {
    let lower = description.to_lowercase();
    let opening = lower.split(['.', ',', ':', ';', '(', '—', '\n']).next().unwrap_or_default();
    let opening = head(&opening.split_whitespace().collect::<Vec<_>>());
    let mut phrases = vec![opening, tidy(&name.to_lowercase().replace(['-', '_'], " "))];
    phrases.retain(|phrase| phrase.len() > 2 && phrase.split(' ').count() <= MAX_WORDS);
    phrases.dedup();
    phrases
}

fn tidy(phrase: &str) -> String {
    phrase.replace('`', "").trim().trim_end_matches(['.', ',', '?', '!', '…', ' ']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_occasions_are_found() {
        let description = "Ships crates. Use when the user asks to cut a release, tag a version, \
            or says \"ship it,\" or 'what's unreleased'. Do not use for \"deploy\".";
        let expected = ["ship it", "what's unreleased", "cut a release", "tag a version"];
        assert_eq!(triggers(description), expected);
        assert_eq!(triggers(&description.replace(' ', "\u{a0}")), expected);
        assert_eq!(triggers("The team's notes on users' data."), [""; 0]);
    }
}
