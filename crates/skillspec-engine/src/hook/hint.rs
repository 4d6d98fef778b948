//! What the prompt hook tells the agent about skills.

use skillspec_index::listing::shorten;
use skillspec_index::{Answer, Entry};
use skillspec_parser::commands::{LOAD, ROUTE};
use skillspec_parser::text::shell_quote;

use crate::escape;

const DIRECTIVE_CHARS: usize = 140;
const CHOICE_CHARS: usize = 70;

/// Tells the agent to load one skill.
pub(super) fn directive(skill: &Entry) -> String {
    let (id, about) = (id(skill), about(skill, DIRECTIVE_CHARS));
    format!("This request needs the skill {id} ({about}). Run `{LOAD} {id}` and follow it.")
}

/// Lets the agent choose among the offered skills that it does not have yet, and asks it to
/// translate a prompt that the router could not read. `None` if there is nothing to say.
pub(super) fn choice(answer: &Answer, has: impl Fn(&Entry) -> bool) -> Option<String> {
    let skills = answer.offered().iter().map(|found| &found.entry).filter(|skill| !has(skill));
    let list: Vec<_> =
        skills.map(|one| format!("{} ({})", id(one), about(one, CHOICE_CHARS))).collect();
    let list = list.join("; ");
    let search = format!("`{ROUTE} --query '<the request in English>'`");
    let fits = format!("Skills that may fit: {list}.\nIf one does, run `{LOAD} NAME`; otherwise");
    match (list.is_empty(), answer.retry_in_english()) {
        (false, false) => Some(format!("{fits} ignore this.")),
        (false, true) => Some(format!("{fits} search with {search}.")),
        (true, true) => Some(format!(
            "Skills are found by English words. If this is a specialised task, first run {search}."
        )),
        (true, false) => None,
    }
}

fn id(skill: &Entry) -> String {
    shell_quote(&escape::line(&skill.id)).into_owned()
}

fn about(skill: &Entry, chars: usize) -> String {
    escape::line(&shorten(&skill.description, chars)).into_owned()
}
