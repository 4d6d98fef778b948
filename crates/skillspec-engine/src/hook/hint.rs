//! What the prompt hook tells the agent about skills.

use skillspec_index::Entry;
use skillspec_index::listing::shorten;
use skillspec_parser::commands::LOAD;
use skillspec_parser::text::shell_quote;

use crate::escape;

const DIRECTIVE_CHARS: usize = 140;
const CHOICE_CHARS: usize = 70;

/// Tells the agent to load one skill.
pub(super) fn directive(skill: &Entry) -> String {
    let (id, about) = (id(skill), about(skill, DIRECTIVE_CHARS));
    format!("This request needs the skill {id} ({about}). Run `{LOAD} {id}` and follow it.")
}

/// Lets the agent choose among a few skills, or none.
pub(super) fn choice<'a>(skills: impl Iterator<Item = &'a Entry>) -> String {
    let list: Vec<_> =
        skills.map(|one| format!("{} ({})", id(one), about(one, CHOICE_CHARS))).collect();
    let list = list.join("; ");
    format!("Skills that may fit: {list}.\nIf one does, run `{LOAD} NAME`; otherwise ignore this.")
}

fn id(skill: &Entry) -> String {
    shell_quote(&escape::line(&skill.id)).into_owned()
}

fn about(skill: &Entry, chars: usize) -> String {
    escape::line(&shorten(&skill.description, chars)).into_owned()
}
