use super::prelude::*;
use crate::suppression::Fault;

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
        let place = Place::Text(comment.document, comment.span);
        match &comment.rules {
            Ok(_) => {}
            Err(Fault::NoReason) => {
                hits.add(place, "this suppression gives no reason");
            }
            Err(Fault::Unknown(unknown)) => {
                let hit = hits.add(place, format!("there is no rule {}", quote(&unknown.id)));
                if let Some(id) = unknown.nearest {
                    hit.help(format!("did you mean `{id}`?"));
                }
            }
        }
    }
}
