use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use skillspec_parser::nearest;

use super::prelude::*;
use crate::subject::paths::PathUse;
use crate::subject::references::{Reference, Resolution, has_extension};

pub(crate) static RULE: Rule = Rule {
    id: "reference-missing",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A link, path or command names a bundled file that does not exist.",
    explanation: "The agent follows the reference in mid-task, finds nothing, and guesses. \
        Samples, globs, placeholders, the user's own files, another skill's files and files that \
        the agent is told to make do not count. It is an error in \
        `SKILL.md` for a link, or a path behind the variable for the skill's folder; elsewhere \
        it is a warning.",
    help: "add the file, or correct or remove the reference",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: None,
    ceiling: 24,
    fixable: false,
    check: Check::Skill(check),
};

static PLACEHOLDERS: WordSet =
    WordSet::new("foo bar baz my your name filename xxx xyz x url link path");
/// Words that show a path to be a sample or part of the user's project.
static NOT_OURS: WordSet = WordSet::new(
    "example examples eg project repo repository ci would could like such exists exist",
);
/// Words that show a path to be something that the agent is to make.
static MAKING: WordSet = WordSet::new(
    "add adds append build capture create creates creating generate generates generated mkdir move \
     output outputs produce put record save saves saved start store touch write writes",
);
static READING: WordSet = WordSet::new("see read load open consult refer follow");
static USING: WordSet = WordSet::new("run execute use using");

fn check(subject: &Subject, hits: &mut Hits) {
    let missing = subject.references.iter().filter_map(|reference| match &reference.target {
        Resolution::Missing { path, certain } => Some((reference, path, *certain)),
        _ => None,
    });
    let contexts: Vec<_> = missing
        .filter(|(_, path, _)| !is_placeholder(path))
        .map(|(reference, path, certain)| (Wording::of(subject, reference), path, certain))
        .collect();
    // If any mention says that a file belongs elsewhere or is yet to be made, that holds for all
    // its mentions.
    let not_bundled: FxHashSet<_> = contexts
        .iter()
        .filter(|(context, ..)| context.says_not_bundled())
        .map(|(_, path, _)| *path)
        .collect();
    let writes_skills = LazyCell::new(|| writes_skills(subject));
    let mut reported = FxHashSet::default();
    for (context, path, certain) in &contexts {
        let Reference { document, span, form, .. } = *context.reference;
        let is_meant = match form {
            _ if *certain => true,
            PathUse::Link => context.links_to_bundled_file(subject, path),
            _ if not_bundled.contains(path) => false,
            _ if *writes_skills && !READING.any_in(context.before) => false,
            _ => context.names_bundled_file(subject, path),
        };
        if !is_meant || !reported.insert((document, path)) {
            continue;
        }
        let message = format!("{} is not in this skill", quote(path));
        let hit = hits.add(Location::Text(document, span), message).penalty(8);
        let is_deeper = subject.documents[document].depth != Some(0);
        if is_deeper || !(*certain || form == PathUse::Link) {
            hit.severity(Severity::Warning).penalty(if is_deeper { 2 } else { 6 });
        }
        if let Some(similar) = (reported.len() <= 50).then(|| similar(subject, path)).flatten() {
            hit.help(format!("did you mean {}?", quote(similar)));
        }
    }
}

/// Whether the skill is about writing skills. The paths in such a skill are often those of the
/// skills that it writes.
fn writes_skills(subject: &Subject) -> bool {
    let in_name = text::words(subject.skill.name()).any(|word| matches!(word, "skill" | "skills"));
    let body = subject.skill.body();
    let mentions = body.match_indices("SKILL.md").filter(|(at, _)| !body[..*at].ends_with('/'));
    in_name || mentions.count() >= 3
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

/// The words around a reference.
struct Wording<'a> {
    reference: &'a Reference,
    heading: &'a str,
    /// From the start of its sentence, table cell or command.
    before: &'a str,
    /// To the end of its line.
    after: &'a str,
    /// What stands above it in its code block.
    block: &'a str,
}

impl<'a> Wording<'a> {
    fn of(subject: &'a Subject, reference: &'a Reference) -> Self {
        let (document, span) = (&subject.documents[reference.document], reference.span);
        let text = document.text();
        let block = document.code_block_at(span.start).map(|block| {
            let start = text.floor_char_boundary(span.start.saturating_sub(2_000));
            &text[start.max(block.span.start)..span.start]
        });
        Self {
            reference,
            heading: document.heading_above(span.start).map_or("", |heading| &heading.text),
            before: match block {
                Some(_) => text::line_before(text, span.start),
                None => text::sentence_before(text, span.start),
            },
            after: text::line_after(text, span.end),
            block: block.unwrap_or_default(),
        }
    }

    fn is_sample(&self) -> bool {
        text::mentions(self.before, &["e.g", "for example", "example:", "example*", "examples*"])
    }

    fn says_not_bundled(&self) -> bool {
        let lead = self.before.trim_end_matches(['`', '*', ' ', '\n']);
        let last = lead.rsplit([' ', '\n']).next().unwrap_or_default().to_ascii_lowercase();
        let is_own = lead.to_ascii_lowercase().ends_with("this skill's");
        let has_owner = !is_own && (last.ends_with("'s") || last.ends_with("’s") || last == "its");
        let is_made = self.reference.form == PathUse::Mention
            && MAKING.any_in(self.before)
            && !READING.any_in(self.before)
            && !USING.any_in(self.before)
            && matches!(last.as_str(), "in" | "to" | "into" | "as" | "at")
            || MAKING.has(&last)
            || self.before.trim_end().ends_with('>') && !self.block.is_empty();
        let elsewhere = ["from that skill", "from the `", "in the `", "` (from ", "of the `"];
        has_owner
            || is_made
            || matches!(last.as_str(), "a" | "an" | "no")
            || text::mentions(self.after, &elsewhere)
                && text::mentions(self.after, &["skill", "(from"])
    }

    fn links_to_bundled_file(&self, subject: &Subject, path: &str) -> bool {
        // A dot folder, such as `.github`, is the project's.
        is_own_folder(subject, path)
            || has_extension(path) && !self.is_sample() && !path.starts_with('.')
    }

    fn names_bundled_file(&self, subject: &Subject, path: &str) -> bool {
        let is_own_folder = is_own_folder(subject, path);
        let is_deeper = subject.documents[self.reference.document].depth != Some(0);
        let is_theirs = |text| NOT_OURS.any_in(text);
        let has_moved = || {
            self.block.contains("git clone")
                || self.block.lines().any(|line| line.trim_start().starts_with("cd "))
                || text::mentions(self.heading, &["install"])
                    && self.reference.form == PathUse::Program
        };
        let is_used = || READING.any_in(self.before) || USING.any_in(self.before);
        match self.reference.form {
            _ if is_deeper && !is_own_folder || self.is_sample() => false,
            PathUse::Script | PathUse::Program if has_moved() => false,
            PathUse::Script | PathUse::Program => {
                is_own_folder
                    || ![self.before, self.after, self.heading, self.block]
                        .into_iter()
                        .any(is_theirs)
            }
            PathUse::Link | PathUse::Argument => false,
            PathUse::Mention if path.starts_with("reference") && is_used() => true,
            PathUse::Mention
                if is_theirs(self.before) || MAKING.any_in(self.before) && !is_used() =>
            {
                false
            }
            PathUse::Mention => {
                let is_optional = ["project", "repo", "if it exists", "if present"];
                !text::mentions(self.after, &is_optional) && (is_own_folder || is_used())
            }
        }
    }
}

fn is_own_folder(subject: &Subject, path: &str) -> bool {
    let folder = path.split_once('/').map_or("", |(folder, _)| folder);
    folder.starts_with("reference") || subject.bundle.has_folder(folder)
}

/// A bundled file of the same name in another folder, or one that is spelled nearly the same.
fn similar<'a>(subject: &'a Subject, path: &str) -> Option<&'a str> {
    let paths = || subject.bundle.files.iter().map(|file| file.path.as_str());
    let moved = paths().find(|other| text::file_name(other) == text::file_name(path));
    moved.or_else(|| nearest(path, paths())).filter(|other| *other != subject.documents[0].path)
}
