use std::collections::BTreeMap;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "client-load",
    group: Group::Loading,
    severity: Severity::Info,
    summary: "A client skips the skill, or reads a wrong description.",
    explanation: "This says what each client makes of the file. The cause usually has a finding \
        of its own, so this one adds nothing to the score. With `--harness` only that client \
        counts: a skip is then an error, and a misreading a warning.",
    help: "remove the cause, which another finding usually points at",
    basis: Basis::CLIENTS,
    penalty: Some(0),
    ceiling: 0,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let mut outcomes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for note in subject.client_notes() {
        if let Some(reason) = note.reason {
            outcomes.entry((note.loads, reason)).or_default().push(note.client.label());
        }
    }
    for ((loads, reason), clients) in outcomes {
        let verb = if loads { "misread" } else { "skipped" };
        let message = format!("{verb} by {}: {reason}", text::series(clients));
        let hit = hits.add(Location::File(subject.documents[0].path.clone(), None), message);
        if subject.harness.is_some() {
            hit.severity(if loads { Severity::Warning } else { Severity::Error });
        }
    }
}
