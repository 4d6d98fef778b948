use rustc_hash::FxHashSet;
use skillspec_parser::nearest;

use super::prelude::*;
use crate::subject::paths::Form;
use crate::subject::references::{Reference, Target, has_extension};

pub(crate) static RULE: Rule = Rule {
    id: "reference-missing",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A link, path or command names a bundled file that does not exist.",
    explanation: "The agent follows the reference in mid-task, finds nothing, and guesses. \
        Samples, globs, placeholders and the user's own files do not count. It is an error in \
        `SKILL.md` for a link, or a path behind the variable for the skill's folder; elsewhere \
        it is a warning.",
    help: "add the file, or correct or remove the reference",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: None,
    ceiling: 24,
    fixable: false,
    check: Check::Skill(check),
};

static PLACEHOLDERS: Words =
    Words::new("foo bar baz my your name filename xxx xyz x url link path");
/// Words that show a path to be a sample, an output or part of the user's project.
static NOT_OURS: Words = Words::new(
    "example examples eg create creates creating write writes save saves saved add adds output outputs \
     generates generated project repo repository ci would could like such mkdir touch exists exist",
);
static READING: Words = Words::new("see read load open consult refer follow run execute use using");

fn check(subject: &Subject, hits: &mut Hits) {
    let mut reported = FxHashSet::default();
    for reference in &subject.references {
        let Target::Missing { path, certain } = &reference.target else { continue };
        let is_meant = *certain || is_meant(subject, reference, path);
        if !is_meant || is_placeholder(path) || !reported.insert((reference.document, path)) {
            continue;
        }
        let place = Place::Text(reference.document, reference.span);
        let hit = hits.add(place, format!("{} is not in this skill", quote(path))).penalty(8);
        if reference.document > 0 || !(*certain || reference.form == Form::Link) {
            hit.severity(Severity::Warning).penalty(if reference.document > 0 { 2 } else { 6 });
        }
        if let Some(similar) = (reported.len() <= 50).then(|| similar(subject, path)).flatten() {
            hit.help(format!("did you mean {}?", quote(similar)));
        }
    }
}

fn is_placeholder(path: &str) -> bool {
    let stem = text::file_name(path).split('.').next().unwrap_or_default().to_ascii_lowercase();
    let mut words = text::words(&stem);
    path.contains("path/to")
        || stem.ends_with("_name")
        || path.contains("YYYY")
        || words.next().is_some_and(|first| {
            PLACEHOLDERS.has(first) && (matches!(first, "my" | "your") || words.next().is_none())
        })
}

fn is_meant(subject: &Subject, reference: &Reference, path: &str) -> bool {
    let document = &subject.documents[reference.document];
    let before = text::line_before(document.text(), reference.span.start);
    let folder = path.split_once('/').map_or("", |(folder, _)| folder);
    let is_own_folder = folder.starts_with("reference") || subject.bundle.has_folder(folder);
    let heading = document.heading_above(reference.span.start).map_or("", |heading| &heading.text);
    let is_sample =
        || text::mentions(before, &["e.g", "for example", "example:", "example*", "examples*"]);
    match reference.form {
        Form::Link => has_extension(path) && (is_own_folder || !is_sample()) || is_own_folder,
        _ if reference.document > 0 && !is_own_folder => false,
        _ if is_sample() => false,
        Form::Script => is_own_folder || !NOT_OURS.any_in(before) && !NOT_OURS.any_in(heading),
        Form::Program => is_own_folder,
        Form::Argument => false,
        Form::Mention if folder.starts_with("reference") && READING.any_in(before) => true,
        Form::Mention if NOT_OURS.any_in(before) => false,
        Form::Mention => {
            let after = text::line_after(document.text(), reference.span.end);
            let is_theirs =
                text::mentions(after, &["project", "repo", "if it exists", "if present"]);
            !is_theirs && (is_own_folder || READING.any_in(before))
        }
    }
}

/// A bundled file of the same name in another folder, or one that is spelled nearly the same.
fn similar<'a>(subject: &'a Subject, path: &str) -> Option<&'a str> {
    let paths = || subject.bundle.files.iter().map(|file| file.path.as_str());
    let moved = paths().find(|other| text::file_name(other) == text::file_name(path));
    moved.or_else(|| nearest(path, paths())).filter(|other| *other != subject.documents[0].path)
}
