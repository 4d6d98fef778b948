use std::collections::BTreeMap;

use super::prelude::*;
use crate::score::{MAIN_CLIENTS, SKIPPED};

pub(crate) static RULE: Rule = Rule {
    id: "client-load",
    group: Group::Loading,
    severity: Severity::Info,
    summary: "A client skips the skill, or reads a wrong description.",
    explanation: "This says what each client makes of the file, and the cause usually has a \
        finding of its own. A skip by Claude Code or Codex adds 60 to the score, which makes the \
        skill `critical`. With `--harness` only that client counts: a skip is then an error and \
        adds 60, and a misreading is a warning.",
    help: "remove the cause, which another finding usually points at",
    basis: Basis::CLIENTS,
    penalty: None,
    ceiling: SKIPPED,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let mut outcomes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for note in subject.client_notes() {
        if let Some(reason) = note.reason {
            outcomes.entry((note.loads, reason)).or_default().push(note.client);
        }
    }
    for ((loads, reason), clients) in outcomes {
        let verb = if loads { "misread" } else { "skipped" };
        let message =
            format!("{verb} by {}: {reason}", text::series(clients.iter().map(|it| it.label())));
        let hit = hits.add(Location::File(subject.documents[0].path.clone(), None), message);
        let matters =
            subject.harness.is_some() || clients.iter().any(|it| MAIN_CLIENTS.contains(it));
        if !loads && matters {
            hit.penalty(SKIPPED as usize);
        }
        if subject.harness.is_some() {
            hit.severity(if loads { Severity::Warning } else { Severity::Error });
        }
    }
}
