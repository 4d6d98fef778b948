use skillspec_parser::ProblemKind;
use skillspec_parser::text::{FILLER, is_stop_word, is_unspaced};
use skillspec_parser::yaml::Kind;

use super::prelude::*;
use crate::library::{is_listed, listed_text};

pub(crate) static RULE: Rule = Rule {
    id: "description-vague",
    group: Group::Discovery,
    severity: Severity::Warning,
    summary: "The description gives no concrete task or occasion to route on.",
    explanation: "A model chooses a skill by matching the request to its description. One that \
        is all generic words, or only repeats the name as a title, matches nothing in \
        particular. No set phrase or language is required, and skills that only a user can \
        invoke are exempt.",
    help: "say what the skill does and when to use it, in the words that a request would \
        have",
    basis: Basis::policy("skillspec; agentskills.io/specification"),
    penalty: Some(15),
    ceiling: 15,
    fixable: false,
    check: Check::Skill(check),
};

static GENERIC: WordSet = WordSet::new(
    "advanced agent ai anything applicable appropriate assist assistance assistant assists awesome \
     basic best better capabilities claude code coding collection common comprehensive description \
     development different does everything expert functionality functions general generic good \
     great guidance guide guidelines handle handles handy help helper helpers helpful helps here \
     information kinds knowledge lots many misc miscellaneous necessary needed operations overview \
     placeholder powerful practices productivity prompt provides purpose purposes reference related \
     relevant required resources set simple some something stuff support task tasks tbd thing things \
     tips todo tool toolkit tools topics tricks useful utilities utility variety various work working \
     workflow workflows",
);
/// Too broad to route on, unless the description says what is done with them.
static MATERIAL: WordSet =
    WordSet::new("data document documents file files notes project projects");
static TASKS: WordSet = WordSet::new(
    "add analyse analyze audit build check clean commit compare convert create debug deploy design \
     draft edit explain export extract fill find fix format generate get import lint list make merge \
     migrate open optimize parse plan publish read refactor release rename resize review run scaffold \
     search send sort summarise summarize test translate update upgrade validate write",
);
static OCCASIONS: WordSet = WordSet::new("when whenever after before if during while");

fn check(subject: &Subject, hits: &mut Hits) {
    let Some((_, span)) = subject.field("description").filter(|(text, _)| text.len() < 300) else {
        return;
    };
    let is_cut =
        subject.skill.frontmatter().problems.iter().any(|p| p.kind == ProblemKind::CutByComment);
    let value = subject.skill.frontmatter().get("description").map(|field| field.value.kind());
    if is_listed(subject.skill) && !is_cut && value == Some(Kind::Text) {
        let listed = listed_text(subject.skill).to_lowercase();
        if let Some(fault) = fault(&listed, &subject.skill.name().to_lowercase()) {
            hits.at(span, format!("the description {fault}"));
        }
    }
}

fn fault(description: &str, name: &str) -> Option<&'static str> {
    const EMPTY: &str = "names no task or occasion";
    if description.contains(is_unspaced) {
        return (description.chars().filter(|c| c.is_alphanumeric()).count() < 6).then_some(EMPTY);
    }
    let placeholders = ["todo:", "[todo", "replace with ", "replace this ", "lorem ipsum"];
    if placeholders.iter().any(|start| description.starts_with(start)) {
        return Some("is a placeholder");
    }
    let words: Vec<_> = text::words(description).collect();
    let is_concrete = |word: &&&str| !is_stop_word(word) && !FILLER.has(word) && !GENERIC.has(word);
    let concrete: Vec<_> = words.iter().filter(is_concrete).collect();
    let names_task =
        words.first().is_some_and(|verb| TASKS.has(verb) || TASKS.has(verb.trim_end_matches('s')));
    let names_occasion = words.iter().any(|word| OCCASIONS.has(word));
    // A label is a description such as "PDF tools". It must have a generic English word, because
    // the lack of a known verb means nothing in another language.
    let is_label = || {
        let specific = concrete.iter().filter(|word| !MATERIAL.has(word));
        let acts = concrete.iter().any(|word| word.ends_with("ing") || TASKS.has(word));
        words.iter().any(|word| GENERIC.has(word)) && specific.count() <= 2 && !acts
    };
    match concrete.len() {
        0 => Some(EMPTY),
        _ if names_occasion => None,
        1 => Some(EMPTY),
        _ if names_task => None,
        _ if concrete.iter().all(|word| name.contains(**word)) => Some("only repeats the name"),
        _ => is_label().then_some("names a topic, but no task or occasion"),
    }
}
