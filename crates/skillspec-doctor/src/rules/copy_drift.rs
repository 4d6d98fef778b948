use super::prelude::*;
use crate::library::Relation;

pub(crate) static RULE: Rule = Rule {
    id: "copy-drift",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "A plugin's copy of a skill differs from the skill that it was copied from.",
    explanation: "Users of the plugin then get another version than the one that is being \
        edited. A skill in a plugin counts as a copy if one outside that plugin has its name, \
        and its description or most of its lines.",
    help: "copy the skill again, or make the plugin's folder a link to it",
    basis: Basis::POLICY,
    penalty: Some(5),
    ceiling: 5,
    fixable: false,
    check: Check::Library(check),
};

fn check(library: &Library, hits: &mut Hits) {
    for (index, member) in library.members.iter().enumerate() {
        if let Some((original, Relation::Drifted(file))) = &member.original {
            let (file, original) = (quote(file), quote(&library.label(*original)));
            hits.add(library.place(index, None), format!("{file} differs from that of {original}"));
        }
    }
}
