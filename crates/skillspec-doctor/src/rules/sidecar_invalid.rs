use skillspec_harness::{CODEX_SIDECAR, Harness};
use skillspec_parser::yaml::{self, Kind, Node};

use super::prelude::*;
use crate::library::is_listed;

pub(crate) static RULE: Rule = Rule {
    id: "sidecar-invalid",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "Codex cannot use `agents/openai.yaml`, or the file disagrees with `SKILL.md`.",
    explanation: "Codex takes a skill's display name, icons and invocation policy from this \
        file. It says nothing when the YAML is broken, a key stands in the wrong place or an \
        icon is missing. A policy that hides from Codex a skill that `SKILL.md` offers to the \
        model may be meant, and is only `info`.",
    help: "correct the file",
    basis: Basis::CLIENTS,
    penalty: Some(4),
    ceiling: 8,
    fixable: false,
    check: Check::Skill(check),
};

const IMPLICIT: &str = "allow_implicit_invocation";
const SECTIONS: [(&str, &[&str]); 2] = [
    (
        "interface",
        &[
            "display_name",
            "short_description",
            "icon_small",
            "icon_large",
            "brand_color",
            "default_prompt",
        ],
    ),
    ("policy", &[IMPLICIT]),
];

/// Whether the skill's sidecar keeps Codex from offering it to the model.
pub(super) fn is_manual_in_codex(subject: &Subject) -> bool {
    let top = subject.document(CODEX_SIDECAR).and_then(|(_, it)| yaml::parse(it.text()).ok());
    top.is_some_and(|top| implicit(&top).is_some_and(|it| it.kind() == Kind::Bool(false)))
}

fn implicit(top: &Node) -> Option<&Node> {
    top.get("policy")?.get(IMPLICIT)
}

fn check(subject: &Subject, hits: &mut Hits) {
    if !subject.is_for(Harness::Codex) {
        return;
    }
    let Some((index, document)) = subject.document(CODEX_SIDECAR) else {
        if let Some(file) = subject.bundle.file("agents/openai.yml") {
            hits.add(Location::File(file.path.clone(), None), "Codex does not read this file")
                .help("rename it to `openai.yaml`");
        }
        return;
    };
    let at = |span| Location::Text(index, span);
    let top = match yaml::parse(document.text()) {
        Ok(top) if matches!(top.kind(), Kind::Map | Kind::Null) => top,
        other => {
            match other {
                Ok(top) => hits.add(at(top.span), "the file is not a map of settings"),
                Err(error) => hits.add(at(error.span), format!("invalid YAML: {error}")),
            };
            return;
        }
    };
    for (section, keys) in SECTIONS {
        let others = top.entries().iter().filter(|(key, _)| key.text() != Some(section));
        let inside = others.clone().flat_map(|(_, value)| value.entries());
        let strays: Vec<_> = (others.chain(inside))
            .filter_map(|(key, _)| Some((key.span, key.text().filter(|it| keys.contains(it))?)))
            .collect();
        if let Some((span, key)) = strays.first() {
            let more = text::and_more(strays.len());
            hits.add(at(*span), format!("`{key}` has no effect here{more}"))
                .help(format!("move it under `{section}:`"));
        }
    }
    let icons = ["icon_small", "icon_large"].map(|key| top.get("interface")?.get(key));
    for (icon, path) in icons.into_iter().flatten().filter_map(|it| Some((it, it.text()?))) {
        let inside = path.trim_start_matches("./");
        if !inside.starts_with("..") && subject.bundle.file(inside).is_none() {
            hits.add(at(icon.span), format!("the icon {} is not in this skill", quote(path)))
                .help("add the file, or correct or remove the line");
        }
    }
    match implicit(&top).map(|value| (value.span, value.kind())) {
        Some((span, Kind::Bool(false))) if is_listed(subject.skill) => {
            let message = "this hides the skill from Codex's model, and `SKILL.md` offers it";
            hits.add(at(span), message).severity(Severity::Info).penalty(0).help(
                "remove the line, or add `disable-model-invocation: true` for the other clients",
            );
        }
        None | Some((_, Kind::Bool(_) | Kind::Null)) => {}
        Some((span, other)) => {
            hits.add(at(span), format!("`{IMPLICIT}` is {}", other.describe()))
                .help("write `true` or `false` without quotes");
        }
    }
}
