use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name-mismatch",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "`name` differs from the name of the skill's folder.",
    explanation: "Clients disagree on which of the two a user types and a setting refers to, and \
        some cannot resolve the skill at all. An invalid name is reported as `name-invalid` \
        only.",
    help: "rename the folder or the skill, so that they agree",
    basis: Basis::SPECIFICATION,
    penalty: Some(8),
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let folder = subject.skill.folder_name();
    let differs = |name| name != folder && super::name_invalid::fault(name).is_none();
    if let Some((name, span)) = subject.field("name").filter(|(name, _)| differs(name)) {
        hits.at(
            span,
            format!("the name {} differs from the folder {}", quote(name), quote(folder)),
        );
    }
}
