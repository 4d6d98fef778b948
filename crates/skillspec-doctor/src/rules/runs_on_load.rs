use super::prelude::*;
use crate::subject::commands;

pub(crate) static RULE: Rule = Rule {
    id: "runs-on-load",
    group: Group::Trust,
    severity: Severity::Warning,
    summary: "A command or hook runs because the skill was loaded.",
    explanation: "A `!` before a code span runs its command before the model reads the body, \
        unseen by the client's hooks. Hooks in the frontmatter stay active to the end of the \
        session. Neither is a fault, but whoever installs the skill should know.",
    help: "check that it is safe with no one watching, then suppress this finding with \
        the reason",
    basis: Basis::CLIENTS,
    penalty: Some(5),
    ceiling: 10,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let (skill, text) = (subject.skill, subject.text());
    if let Some(hooks) = skill.frontmatter().get("hooks").filter(|f| !f.value.entries().is_empty())
    {
        hits.at(hooks.key_span, "`hooks` run from activation to the end of the session");
    }
    for bang in
        commands::bang_commands(text, skill.outline(), skill.body_span()).filter(|b| b.deliberate)
    {
        let command = quote(text[bang.span.range()].trim_matches(['!', '`']));
        hits.at(bang.span, format!("{command} runs when the skill is loaded"));
    }
    for block in skill.outline().code_blocks.iter().filter(|block| block.language == "!") {
        hits.at(block.span, "this block runs when the skill is loaded");
    }
}
