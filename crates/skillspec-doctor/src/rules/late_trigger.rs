use super::prelude::*;
use crate::library::is_listed;

pub(crate) static RULE: Rule = Rule {
    id: "late-trigger",
    group: Group::Discovery,
    severity: Severity::Info,
    summary: "A long description says when to use the skill only near its end.",
    explanation: "When the listing is over budget, some clients shorten every description from \
        the end. Reported when the first words such as \"use when\" come after 300 characters, \
        in the second half.",
    help: "say when to use the skill in the first or second sentence",
    basis: Basis::measurement(
        "real clients under a full listing; position effects, arXiv:2307.03172",
    ),
    penalty: Some(3),
    ceiling: 3,
    fixable: false,
    check: Check::Skill(check),
};

const EARLY: usize = 300;
const CUES: [&str; 9] = [
    "when ",
    "whenever ",
    "trigger",
    "use for",
    "use this",
    "use it",
    "use to",
    "use after",
    "use before",
];

fn check(subject: &Subject, hits: &mut Hits) {
    let long = subject.field("description").filter(|(text, _)| text.len() > EARLY);
    let Some((description, span)) = long.filter(|_| is_listed(subject.skill)) else { return };
    let lower = description.to_ascii_lowercase();
    let Some(at) = CUES.iter().filter_map(|cue| lower.find(cue)).min() else { return };
    let before = description[..at].chars().count();
    if before > EARLY && 2 * at > description.len() {
        let cue = &description[at..description.floor_char_boundary(at + 20)];
        let message = format!("the first trigger comes after {}", text::count(before, "character"));
        hits.at(subject.span_within(span, cue), message);
    }
}
