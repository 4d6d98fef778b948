use rustc_hash::FxHashMap;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "reference-depth",
    group: Group::Files,
    severity: Severity::Info,
    summary: "A file is reached only through another reference.",
    explanation: "The specification asks for references one level deep. An agent often reads \
        only part of a file that `SKILL.md` points to, and misses what that file points to in \
        turn.",
    help: "link to it from `SKILL.md`",
    basis: Basis::SPECIFICATION,
    penalty: Some(2),
    ceiling: 6,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let is_deep =
        |d: &&Document| d.depth > Some(1) && d.language == Language::Markdown && !d.is_sample();
    let mut deep: FxHashMap<_, _> =
        subject.documents.iter().filter(is_deep).map(|d| (d.path.as_str(), d.depth)).collect();
    let tops = || subject.documents.iter().filter(|document| document.depth == Some(0));
    for reference in subject.references.iter().filter(|reference| reference.document > 0) {
        let Some((path, Some(depth))) =
            reference.target.bundled().and_then(|p| deep.remove_entry(p))
        else {
            continue;
        };
        if !tops().any(|top| top.text().contains(text::file_name(path))) {
            let message = format!("{} is {depth} references away from `SKILL.md`", quote(path));
            hits.add(Location::Text(reference.document, reference.span), message);
        }
    }
}
