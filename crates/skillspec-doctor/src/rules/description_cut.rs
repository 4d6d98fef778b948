use super::prelude::*;
use crate::library::{is_listed, listed_text};

pub(crate) static RULE: Rule = Rule {
    id: "description-cut",
    group: Group::Discovery,
    severity: Severity::Warning,
    summary: "The description and `when_to_use` together pass the 1,536 characters that a \
        listing keeps.",
    explanation: "The client that reads `when_to_use` appends it to the description and cuts the \
        entry there, so the last triggers are never seen.",
    help: "shorten the two, and put the most important triggers first",
    basis: Basis::CLIENTS,
    penalty: Some(8),
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

const KEPT: usize = 1536;

fn check(subject: &Subject, hits: &mut Hits) {
    let last = subject.field("when_to_use").or_else(|| subject.field("description"));
    let Some((_, span)) = last.filter(|_| is_listed(subject.skill)) else { return };
    let listed = listed_text(subject.skill);
    // A description that is too long by itself has its own finding.
    let is_too_long = || {
        let longest = super::description_too_long::LONGEST;
        subject.field("description").is_some_and(|(text, _)| text.chars().count() > longest)
    };
    if let Some((at, _)) = listed.char_indices().nth(KEPT).filter(|_| !is_too_long()) {
        let lost = text::count(listed[at..].chars().count(), "character");
        hits.at(span, format!("the listing keeps 1,536 characters, and drops the last {lost}"));
    }
}
