use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "suppression-invalid",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "A `skillspec-ignore` comment gives no reason, or names no rule.",
    explanation: "Such a comment hides nothing. The reason is there for the next reader.",
    help: "write `skillspec-ignore RULE: the reason`",
    basis: Basis::POLICY,
    penalty: Some(0),
    ceiling: 0,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    for comment in &subject.suppressions {
        let place = Location::Text(comment.document, comment.span);
        let Some(ids) = &comment.ids else {
            hits.add(place, "this suppression gives no reason");
            continue;
        };
        if let Some(unknown) = ids.iter().find_map(|id| Rule::find(id).err()) {
            let hit = hits.add(place, format!("there is no rule {}", quote(&unknown.id)));
            if let Some(id) = unknown.nearest {
                hit.help(format!("did you mean `{id}`?"));
            }
        }
    }
}
