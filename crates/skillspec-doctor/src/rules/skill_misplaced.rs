use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "skill-misplaced",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "The skill lies where its client or plugin does not look.",
    explanation: "Claude Code reads only the folders directly in `.claude/skills` or in a \
        plugin's `skills`, and a `SKILL.md` directly in a plugin's `skills` hides the skills \
        beside it. Nothing tells the user. A plugin whose manifest lists its skills one by one \
        may leave some out.",
    help: "move the skill to a folder that the client searches",
    basis: Basis::CLIENTS,
    penalty: Some(10),
    ceiling: 10,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let Some(place) = subject.misplaced.filter(|it| subject.is_for(it.client)) else { return };
    let message = match place.is_skipped {
        true => format!("{} does not find this skill: {}", place.client.label(), place.reason),
        false => format!("in {}, {}", place.client.label(), place.reason),
    };
    hits.add(Location::File(subject.documents[0].path.clone(), None), message).help(place.help);
}
