use super::prelude::*;
use crate::subject::paths::PathUse;
use crate::subject::references::{Resolution, has_extension};

pub(crate) static RULE: Rule = Rule {
    id: "reference-case",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A reference resolves only when letter case is ignored.",
    explanation: "It works on the author's macOS or Windows machine, and fails on Linux, where \
        most containers and CI jobs run.",
    help: "spell it as the file is spelled",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: Some(8),
    ceiling: 16,
    fixable: true,
    check: Check::Skill(check),
};

/// Bare names that mean a file of the user's project, whatever the skill holds.
static COMMON: WordSet = WordSet::new("skill readme changelog contributing agents license todo");

fn check(subject: &Subject, hits: &mut Hits) {
    for reference in &subject.references {
        let Resolution::OtherCase(real) = &reference.target else { continue };
        let source = subject.documents[reference.document].source();
        let written = source.slice(reference.span);
        let stem = written.split('.').next().unwrap_or_default().to_ascii_lowercase();
        if reference.form != PathUse::Link && (COMMON.has(&stem) || !has_extension(real)) {
            continue;
        }
        let fix = respell(written, real).and_then(|new| Fix::replace(source, reference.span, new));
        let message = format!("{} differs in letter case from {}", quote(written), quote(real));
        hits.add(Location::Text(reference.document, reference.span), message).fix(fix);
    }
}

/// `written` with its last parts spelled as in `real`.
fn respell(written: &str, real: &str) -> Option<String> {
    let mut parts: Vec<_> = written.split('/').collect();
    let named = parts.iter_mut().rev().skip_while(|part| part.is_empty());
    for (part, real) in named.zip(real.rsplit('/')) {
        if part.to_lowercase() == real.to_lowercase() {
            *part = real;
        } else if !matches!(*part, "." | "..") {
            return None;
        }
    }
    Some(parts.join("/")).filter(|new| new != written)
}
