use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::subject::paths::PathUse;
use crate::subject::references::{Reference, Resolution, has_extension};
use crate::subject::wording::Wording;

pub(crate) static RULE: Rule = Rule {
    id: "reference-case",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A reference resolves only when letter case is ignored.",
    explanation: "It works on the author's macOS or Windows machine, and fails on Linux, where \
        most containers and CI jobs run. A name outside a link does not count if the agent \
        writes that file. A bare name counts only if the agent is told to read it, and the skill \
        never spells it as the bundled file is spelled.",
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
    let written = |it: &Reference| subject.documents[it.document].source().slice(it.span);
    let others = subject.references.iter().filter_map(|reference| match &reference.target {
        Resolution::OtherCase(real) => Some((reference, real.as_str())),
        _ => None,
    });
    let outputs: FxHashSet<_> = (others.clone())
        .filter(|(it, _)| it.form != PathUse::Link && Wording::of(subject, it).is_written())
        .map(|(it, _)| written(it))
        .collect();
    let spelled_right = LazyCell::new(|| {
        let found = subject.references.iter().filter_map(|it| match &it.target {
            Resolution::Found(path) => Some(text::file_name(path)),
            _ => None,
        });
        found.collect::<FxHashSet<_>>()
    });
    let may_be_bundled = |(reference, real): &(&Reference, &str)| {
        let stem = written(reference).split('.').next().unwrap_or_default().to_ascii_lowercase();
        reference.form == PathUse::Link
            || has_extension(real) && !COMMON.has(&stem) && !outputs.contains(written(reference))
    };
    let groups = group_by(others.filter(may_be_bundled), |(it, _)| (it.document, written(it)));
    for ((document, written), mut same) in groups {
        let real = same[0].1;
        let is_named = |it: &Reference| matches!(it.form, PathUse::Mention | PathUse::Argument);
        let is_read = !spelled_right.contains(text::file_name(real))
            && same.iter().any(|(it, _)| is_named(it) && Wording::of(subject, it).is_used());
        same.retain(|(it, _)| !is_named(it) || written.contains('/') || is_read);
        let Some((first, _)) = same.first() else { continue };
        let fix = respell(written, real).and_then(|new| {
            let edits = same.iter().map(|(it, _)| (it.span, new.clone())).collect();
            Fix::replace_all(subject.documents[document].source(), edits)
        });
        let (written, real, more) = (quote(written), quote(real), text::and_more(same.len()));
        let message = format!("{written} differs in letter case from {real}{more}");
        hits.add(Location::Text(document, first.span), message).fix(fix);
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
