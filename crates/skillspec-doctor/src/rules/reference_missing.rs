use std::cell::LazyCell;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::nearest;

use super::prelude::*;
use crate::subject::paths::PathUse;
use crate::subject::references::{Reference, Resolution, has_extension, is_outside};
use crate::subject::wording::{MAKING, NOT_OURS, READING, Wording};

pub(crate) static RULE: Rule = Rule {
    id: "reference-missing",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A link leads nowhere, or a path or command names a bundled file that does not \
        exist.",
    explanation: "The agent follows the reference in mid-task, finds nothing, and guesses. \
        Samples, globs, placeholders, the user's own files, another skill's files and files that \
        the agent is told to make or change do not count. It is an error in `SKILL.md` for a \
        link, or a path behind the variable for the skill's folder; elsewhere it is a warning. \
        Many files of one absent folder are one finding. `--fix` corrects a path that has one \
        `../` too many or too few.",
    help: "add the file, or correct or remove the reference",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: None,
    ceiling: 24,
    fixable: true,
    check: Check::Skill(check),
};

static PLACEHOLDERS: WordSet =
    WordSet::new("foo bar baz my your name filename xxx xyz x url link path");
/// From this many on, the files that a document seeks in one absent folder are one finding.
const MANY: usize = 4;

/// One mention of a missing file.
struct Mention<'a> {
    wording: Wording<'a>,
    path: &'a str,
    certain: bool,
    corrected: Option<&'a str>,
}

fn check(subject: &Subject, hits: &mut Hits) {
    let mentions = meant(subject);
    let mut in_folder: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for mention in &mentions {
        if let Some(folder) = absent_folder(subject, mention) {
            let key = (mention.wording.reference.document, folder);
            in_folder.entry(key).or_default().insert(mention.path);
        }
    }
    let causes = group_by(&mentions, |mention| {
        let document = mention.wording.reference.document;
        let folder = absent_folder(subject, mention);
        let folder = folder.filter(|folder| in_folder[&(document, *folder)].len() >= MANY);
        (document, folder.unwrap_or(mention.path))
    });
    for (count, ((document, cause), same)) in causes.into_iter().enumerate() {
        let Mention { wording, path, certain, corrected } = same[0];
        let Reference { span, form, .. } = *wording.reference;
        let fault = if is_outside(path) { "does not exist" } else { "is not in this skill" };
        let mut message = format!("{} {fault}", quote(path));
        if let Some(files) = in_folder.get(&(document, cause)).filter(|_| cause != *path) {
            message += &format!(", like {} more files of that folder", files.len() - 1);
        }
        let hit = hits.add(Location::Text(document, span), message).penalty(8);
        let is_deeper = wording.document.depth != Some(0);
        if is_deeper || !(*certain || form == PathUse::Link) {
            hit.severity(Severity::Warning).penalty(if is_deeper { 2 } else { 6 });
        }
        let similar = || (count < 50).then(|| similar(subject, path)).flatten();
        if let Some(meant) = corrected.or_else(similar) {
            hit.help(format!("did you mean {}?", quote(meant)));
        }
        let source = wording.document.source();
        let edits = same.iter().map(|mention| mention.edit()).collect::<Option<_>>();
        hit.fix(edits.and_then(|edits| Fix::replace_all(source, edits)));
    }
}

/// The mentions of missing files that the skill means to have.
fn meant<'a>(subject: &'a Subject) -> Vec<Mention<'a>> {
    let missing = subject.references.iter().filter_map(|reference| match &reference.target {
        Resolution::Missing { path, certain, corrected } if !is_placeholder(path) => {
            let (wording, corrected) = (Wording::of(subject, reference), corrected.as_deref());
            Some(Mention { wording, path, certain: *certain, corrected })
        }
        _ => None,
    });
    let mut mentions: Vec<_> = missing.collect();
    // If any mention says that a file belongs elsewhere or is yet to be made, that holds for all
    // its mentions.
    let not_bundled: FxHashSet<_> =
        mentions.iter().filter(|it| it.wording.says_not_bundled()).map(|it| it.path).collect();
    let writes_skills = LazyCell::new(|| writes_skills(subject));
    let commands = LazyCell::new(|| Commands::of(subject));
    mentions.retain(|mention| match mention.wording.reference.form {
        _ if mention.certain => true,
        PathUse::Link => mention.is_dead_link(subject),
        _ if not_bundled.contains(mention.path) => false,
        _ if *writes_skills && !READING.any_in(mention.wording.before) => false,
        _ => mention.names_bundled_file(subject) && !commands.provide(subject, mention),
    });
    mentions
}

/// The folder of the missing file, if the skill has no such folder and no repair is known.
fn absent_folder<'a>(subject: &Subject, mention: &Mention<'a>) -> Option<&'a str> {
    let (folder, _) = mention.path.rsplit_once('/')?;
    (mention.corrected.is_none() && !subject.bundle.has_folder(folder)).then_some(folder)
}

/// Whether the skill is about writing skills. The paths in such a skill are often those of the
/// skills that it writes.
fn writes_skills(subject: &Subject) -> bool {
    let in_name = text::words(subject.skill.name()).any(|word| matches!(word, "skill" | "skills"));
    let body = subject.skill.body();
    let mentions =
        memmem::find_iter(body.as_bytes(), "SKILL.md").filter(|at| !body[..*at].ends_with('/'));
    in_name || mentions.count() >= 3
}

fn is_placeholder(path: &str) -> bool {
    let stem = text::file_name(path).split('.').next().unwrap_or_default().to_ascii_lowercase();
    let mut words = text::words(&stem);
    path.contains("path/to")
        || stem.ends_with("_name")
        || text::words(path).any(|word| matches!(word, "YYYY" | "NN" | "XX"))
        || ["NNN", "XXX"].iter().any(|mark| path.contains(mark))
        || (path.rsplit_once('.').and_then(|(stem, _)| stem.strip_suffix('N')))
            .is_some_and(|head| !head.ends_with(char::is_uppercase))
        || words.next().is_some_and(|first| {
            PLACEHOLDERS.has(first) && (matches!(first, "my" | "your") || words.next().is_none())
        })
}

impl Mention<'_> {
    fn edit(&self) -> Option<(Span, String)> {
        let span = self.wording.reference.span;
        let written = self.wording.document.source().slice(span);
        let rest = written.strip_prefix("../")?;
        let climbs = |path: &str| path.matches("../").count();
        let is_fewer = climbs(self.corrected?) < climbs(written);
        Some((span, if is_fewer { rest.to_owned() } else { format!("../{written}") }))
    }

    fn is_dead_link(&self, subject: &Subject) -> bool {
        let (path, is_sample) = (self.path, self.wording.is_sample());
        match path.strip_prefix("../") {
            _ if self.corrected.is_some() => true,
            // A forge serves pages such as `../../issues`, which are no files.
            Some(rest) => !is_sample && (has_extension(path) || !is_outside(rest)),
            None if self.wording.document.depth != Some(0) => has_extension(path) && !is_sample,
            // A dot folder, such as `.github`, is the project's.
            None => {
                is_own_folder(subject, path)
                    || has_extension(path) && !is_sample && !path.starts_with('.')
            }
        }
    }

    fn names_bundled_file(&self, subject: &Subject) -> bool {
        let (path, wording) = (self.path, &self.wording);
        let Wording { reference, document, heading, before, after, block } = *wording;
        if document.source().slice(reference.span).starts_with("../") {
            // Outside a link, such a path is most often a value in the user's code or settings.
            return !wording.is_sample() && (self.corrected.is_some() || path.ends_with(".md"));
        }
        let is_own_folder = is_own_folder(subject, path);
        let is_theirs = |text| NOT_OURS.any_in(text);
        let has_moved = || {
            block.contains("git clone")
                || block.lines().any(|line| line.trim_start().starts_with("cd "))
                || text::mentions(heading, &["install"]) && reference.form == PathUse::Program
        };
        match reference.form {
            _ if document.depth != Some(0) && !is_own_folder || wording.is_sample() => false,
            PathUse::Script | PathUse::Program if has_moved() => false,
            PathUse::Script | PathUse::Program => {
                is_own_folder || ![before, after, heading, block].into_iter().any(is_theirs)
            }
            PathUse::Link | PathUse::Argument => false,
            PathUse::Mention if path.starts_with("reference") && wording.is_used() => true,
            PathUse::Mention
                if is_theirs(before) || MAKING.any_in(before) && !wording.is_used() =>
            {
                false
            }
            PathUse::Mention => {
                let is_optional = ["project", "repo", "if it exists", "if present"];
                !text::mentions(after, &is_optional) && (is_own_folder || wording.is_used())
            }
        }
    }
}

/// What the skill's own commands put in the working directory.
#[derive(Default)]
struct Commands<'a> {
    /// The folders that they make, and the places that they copy to.
    made: FxHashSet<&'a str>,
    /// For each document that clones a repository, where it first does.
    clones: FxHashMap<usize, usize>,
}

impl<'a> Commands<'a> {
    fn of(subject: &'a Subject) -> Self {
        const SEPARATORS: [char; 3] = ['&', ';', '`'];
        let mut found = Self::default();
        let reached = subject.documents.iter().enumerate().filter(|(_, it)| it.depth.is_some());
        for (index, document) in reached {
            let text = document.text();
            found.clones.extend(memmem::find(text.as_bytes(), b"git clone ").map(|at| (index, at)));
            for program in ["mkdir ", "cp ", "mv ", "ln "] {
                let starts = memmem::find_iter(text.as_bytes(), program);
                let is_first = |at: &usize| {
                    let before = text::line_before(text, *at).trim_end();
                    before.is_empty() || before.ends_with(SEPARATORS)
                };
                for at in starts.filter(is_first) {
                    let command = text::line_after(text, at).split(SEPARATORS).next();
                    let words = command.unwrap_or_default().split_whitespace().skip(1);
                    let words = words.take_while(|word| *word != "#");
                    let paths =
                        words.map(|it| it.trim_matches(['"', '/']).trim_start_matches("./"));
                    match program {
                        "mkdir " => found.made.extend(paths),
                        _ => found.made.extend(paths.last()),
                    }
                }
            }
        }
        found
    }

    fn provide(&self, subject: &Subject, mention: &Mention) -> bool {
        let (path, reference) = (mention.path, mention.wording.reference);
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let cloned = self.clones.get(&reference.document);
        self.made.contains(path)
            || folders.any(|it| self.made.contains(it) && !subject.bundle.has_folder(it))
            || cloned.is_some_and(|at| *at < reference.span.start)
                && !is_own_folder(subject, path)
                && !is_outside(path)
    }
}

fn is_own_folder(subject: &Subject, path: &str) -> bool {
    let folder = path.split_once('/').map_or("", |(folder, _)| folder);
    folder.starts_with("reference") || subject.bundle.has_folder(folder)
}

/// A bundled file of the same name in another folder, or one that is spelled nearly the same.
fn similar<'a>(subject: &'a Subject, path: &str) -> Option<&'a str> {
    let others =
        || subject.bundle.files.iter().filter(|file| file.path != subject.documents[0].path);
    let paths = || others().map(|file| file.path.as_str());
    paths().next()?;
    let moved = paths().find(|other| text::file_name(other) == text::file_name(path));
    moved.or_else(|| nearest(path, paths()))
}
