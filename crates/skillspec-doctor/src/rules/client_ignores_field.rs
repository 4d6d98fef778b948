use skillspec_harness::Harness;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "client-ignores-field",
    group: Group::Loading,
    severity: Severity::Info,
    summary: "A field changes how the skill runs in one client, and another ignores it.",
    explanation: "A skill with `disable-model-invocation` is still offered to the model by a \
        client that ignores the field, and one with `model` or `effort` runs on whatever the \
        session uses. With `--harness` only that client counts, and the finding is a warning. \
        The JSON report lists every ignored field, also those that change little.",
    help: "do not rely on the field there; use that client's own control, such as Codex's \
        `agents/openai.yaml`, or say it in the body",
    basis: Basis::CLIENTS,
    penalty: Some(0),
    ceiling: 0,
    fixable: false,
    check: Check::Skill(check),
};

static CHANGES_BEHAVIOUR: WordSet =
    WordSet::new("model effort disable-model-invocation context hooks disallowed-tools paths");

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();
    let matters = |key: &str| CHANGES_BEHAVIOUR.has(key) && frontmatter.flag(key) != Some(false);
    for field in frontmatter.fields.iter().filter(|field| matters(&field.key)) {
        let ignoring = subject.client_notes().filter(|note| note.ignores.contains(&field.key));
        let has_own_control = |client| {
            (client, &*field.key) == (Harness::Codex, "disable-model-invocation")
                && super::sidecar_invalid::is_manual_in_codex(subject)
        };
        let ignoring = ignoring.filter(|note| !has_own_control(note.client));
        let clients = text::series(ignoring.map(|note| note.client.label()));
        if !clients.is_empty() {
            let hit = hits.at(field.key_span, format!("`{}` is ignored by {clients}", field.key));
            if subject.harness.is_some() {
                hit.severity(Severity::Warning);
            }
        }
    }
}
