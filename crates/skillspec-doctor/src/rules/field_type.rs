use skillspec_parser::Field;
use skillspec_parser::fields::{self, Shape};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "field-type",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "A known field has the wrong YAML type.",
    explanation: "`argument-hint: [file]` is a list and `name: 2024` is a number, where text is \
        expected. Some clients then refuse the skill. `--fix` quotes a one-line value of a text \
        field other than the name and the description. A switch in quotes works in some \
        clients, and is only `info`.",
    help: "give the field a value of its type",
    basis: Basis::SPECIFICATION,
    penalty: Some(15),
    ceiling: 30,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let source = subject.skill.source();
    for Field { key, value, .. } in &subject.skill.frontmatter().fields {
        let Some(known) = fields::known(key) else { continue };
        if known.shape.accepts(value) {
            if known.shape == Shape::Switch && source.slice(value.span).starts_with(['"', '\'']) {
                let hit = hits.at(value.span, format!("`{key}` is in quotes, which makes it text"));
                hit.severity(Severity::Info)
                    .penalty(1)
                    .help("write `true` or `false` without quotes");
            }
            continue;
        }
        let (found, wanted) = (value.kind().describe(), known.shape.describe());
        let hit = hits.at(value.span, format!("`{key}` is {found}, and must be {wanted}"));
        let written = source.slice(value.span);
        let is_inline =
            text::line_before(subject.text(), value.span.start).trim_end().ends_with(':');
        if known.shape == Shape::Text && is_inline && !written.contains('\n') {
            let fix = Fix::quote(source, key, value.span, written);
            hit.help("put the value in quotes").fix(
                fix.filter(|_| !matches!(key.as_str(), "name" | "description" | "when_to_use")),
            );
        }
    }
}
