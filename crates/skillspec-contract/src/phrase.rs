//! Matching phrases and predicates against the user's words.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Predicate;

const RECURRENCE: &[&str] = &[
    "again",
    "recurring",
    "daily",
    "weekly",
    "monthly",
    "every morning",
    "every day",
    "every week",
    "every month",
];
const DOMAIN_OBJECT: &[&str] = &[
    "alert",
    "calendar",
    "crm",
    "customer",
    "dashboard",
    "email",
    "incident",
    "invoice",
    "issue",
    "pull request",
    "repo",
    "ticket",
];
const LONG_RUNNING: &[&str] = &[
    "build",
    "deploy",
    "monitor",
    "release",
    "server",
    "tail",
    "test",
    "watch",
    "background process",
    "tracked background",
    "in the background",
];
const INTERACTIVE: &[&str] = &["auth", "login", "mfa", "otp", "password", "prompt"];

/// Whether `phrase` occurs in `input` as whole words, in any case, with an optional plural `s`.
pub(crate) fn phrase_matches(phrase: &str, input: &str) -> bool {
    Words::new(input).has(phrase)
}

/// An input, lower-cased once for all the phrases that are tried on it.
pub(crate) struct Words(String);

impl Words {
    pub(crate) fn new(input: &str) -> Self {
        Self(input.to_lowercase())
    }

    pub(crate) fn has(&self, phrase: &str) -> bool {
        let phrase = lower(phrase.trim());
        if phrase.is_empty() || !self.0.contains(&*phrase) {
            return false;
        }
        self.has_exactly(&phrase)
            || (!phrase.ends_with('s') && self.has_exactly(&format!("{phrase}s")))
    }

    /// Occurrences are tried without overlap, and only ASCII counts as part of a word: v0
    /// contracts depend on both.
    fn has_exactly(&self, phrase: &str) -> bool {
        let bytes = self.0.as_bytes();
        let in_word =
            |byte: Option<&u8>| byte.is_some_and(|&b| b.is_ascii_alphanumeric() || b == b'_');
        self.0.match_indices(phrase).any(|(start, _)| {
            !in_word(bytes[..start].last()) && !in_word(bytes.get(start + phrase.len()))
        })
    }

    pub(crate) fn first_of<'a>(&self, phrases: &'a [impl AsRef<str>]) -> Option<&'a str> {
        phrases.iter().map(AsRef::as_ref).find(|phrase| self.has(phrase))
    }
}

fn lower(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.to_lowercase())
    }
}

/// Whether one condition of a predicate holds for an input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Outcome<'a> {
    /// The field of `when` that states the condition.
    pub condition: &'static str,
    /// Whether the condition holds.
    pub holds: bool,
    /// The first of its phrases that the input has.
    pub phrase: Option<&'a str>,
}

/// One of a predicate's four booleans, and the built-in phrases behind it.
pub(crate) struct Signal {
    pub(crate) field: &'static str,
    pub(crate) wanted: bool,
    pub(crate) phrases: &'static [&'static str],
}

impl Predicate {
    /// Whether every condition holds for `input`. A predicate without conditions never matches.
    pub fn matches(&self, input: &str) -> bool {
        self.holds(&Words::new(input))
    }

    /// Whether each condition holds for `input`, and which phrase met it.
    pub fn explain(&self, input: &str) -> Vec<Outcome<'_>> {
        self.outcomes(&Words::new(input)).collect()
    }

    pub(crate) fn holds(&self, words: &Words) -> bool {
        let mut outcomes = self.outcomes(words).peekable();
        outcomes.peek().is_some() && outcomes.all(|outcome| outcome.holds)
    }

    fn outcomes<'a>(&'a self, words: &Words) -> impl Iterator<Item = Outcome<'a>> {
        let said = self.groups().map(|(condition, phrases)| {
            let phrase = words.first_of(phrases);
            Outcome { condition, holds: phrase.is_some(), phrase }
        });
        said.chain(self.signals().map(|signal| {
            let phrase = words.first_of(signal.phrases);
            Outcome { condition: signal.field, holds: phrase.is_some() == signal.wanted, phrase }
        }))
    }

    /// The lists of which the input must have one phrase each, with the field that states them.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let any = Some(self.user_says_any.as_slice()).filter(|phrases| !phrases.is_empty());
        let all = self.user_says_all_groups.iter();
        any.map(|phrases| ("user_says_any", phrases))
            .into_iter()
            .chain(all.map(|group| ("user_says_all_groups", group.as_slice())))
    }

    pub(crate) fn signals(&self) -> impl Iterator<Item = Signal> + use<> {
        [
            ("task_recurrence_likely", self.task_recurrence_likely, RECURRENCE),
            ("domain_object_task", self.domain_object_task, DOMAIN_OBJECT),
            ("interactive_prompt_likely", self.interactive_prompt_likely, INTERACTIVE),
            ("command_likely_long_running", self.command_likely_long_running, LONG_RUNNING),
        ]
        .into_iter()
        .filter_map(|(field, wanted, phrases)| Some(Signal { field, wanted: wanted?, phrases }))
    }

    /// Whether this surely matches every input that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        // The input may have a phrase's plural, which another phrase need not match.
        let implies = |said: &String, wanted: &[String]| {
            let said = said.trim();
            let forms = [
                said.to_owned(),
                format!("{said}{}", if said.ends_with(['s', 'S']) { "" } else { "s" }),
            ];
            said.is_empty() || forms.iter().all(|form| Words::new(form).first_of(wanted).is_some())
        };
        let has_conditions = self.groups().next().is_some() || self.signals().next().is_some();
        has_conditions
            && self.signals().all(|wanted| {
                other.signals().any(|s| (s.field, s.wanted) == (wanted.field, wanted.wanted))
            })
            && self.groups().all(|(_, wanted)| {
                other.groups().any(|(_, said)| said.iter().all(|phrase| implies(phrase, wanted)))
            })
    }

    /// Inputs that match: one for each phrase, completed with a phrase of every other condition.
    pub(crate) fn examples(&self) -> Vec<String> {
        let said = self.groups().map(|(_, list)| list.iter().map(String::as_str).collect());
        let signalled = self.signals().filter(|s| s.wanted).map(|s| s.phrases.to_vec());
        let groups: Vec<Vec<&str>> = said.chain(signalled).collect();
        let longest = groups.iter().map(Vec::len).max().unwrap_or(1);
        (0..longest)
            .map(|index| {
                let picks = groups.iter().filter_map(|group| group.get(index).or(group.first()));
                picks.copied().collect::<Vec<_>>().join(" ")
            })
            .filter(|input| self.matches(input))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::phrase_matches;

    #[test]
    fn phrases_match_as_whole_words() {
        for (phrase, input, expected) in [
            ("ship", "Ships!", true),
            ("ship", "pre-ship", true),
            ("ship", "shipé", true),
            ("ship", "shipping", false),
            ("ship", "ship_it", false),
            (" SHIP ", "ship", true),
            ("pass", "passs", false),
            (".env", "a .env", true),
            (".env", "my.env", false),
            ("公開", "今公開する", true),
            ("go go", "ago go go", false),
            ("dry run", "dry  run", false),
            (" ", "a b", false),
        ] {
            assert_eq!(phrase_matches(phrase, input), expected, "{phrase:?} in {input:?}");
        }
    }
}
