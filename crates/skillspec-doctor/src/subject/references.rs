//! Where the paths in a skill's Markdown lead.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::Path;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use skillspec_parser::{Bundle, Link, Skill, Span, files, git};

use super::paths::{self, PathUse};
use super::{Document, Language};
use crate::text::{self, WordSet};

/// Folders that skills keep their own files in.
static OWN_FOLDERS: WordSet =
    WordSet::new("references reference scripts assets templates resources");
const PLACEHOLDER: [char; 7] = ['<', '>', '{', '}', '*', '$', '['];

pub(crate) struct Reference {
    pub(crate) document: usize,
    pub(crate) span: Span,
    pub(crate) form: PathUse,
    pub(crate) target: Resolution,
}

/// What a path in a document refers to.
pub(crate) enum Resolution {
    /// A bundled file or folder, by its path.
    Found(String),
    /// A bundled file whose path is written in another letter case.
    OtherCase(String),
    /// A bundled file that is named through the folder where its author keeps the skill.
    ThroughFixedPath(String),
    /// Nothing is at this path of the skill. It is `certain` that the skill's own file is meant
    /// if the path starts with the variable for the skill's folder.
    Missing { path: String, certain: bool },
    /// A path above the skill's folder, which may still be a file of the skill's plugin.
    Outside { path: String, in_plugin: bool },
}

impl Resolution {
    pub(crate) fn bundled(&self) -> Option<&str> {
        match self {
            Self::Found(path) | Self::OtherCase(path) | Self::ThroughFixedPath(path) => Some(path),
            Self::Missing { .. } | Self::Outside { .. } => None,
        }
    }
}

/// Follows the references from the entry file, and sets each document's depth. `prose` is the
/// file that holds the instructions if the entry file is only a loader.
pub(crate) fn trace(
    skill: &Skill,
    bundle: &Bundle,
    documents: &mut [Document],
    prose: Option<&str>,
) -> Vec<Reference> {
    let resolver =
        Resolver { skill, bundle, lower_case: OnceCell::new(), repository: OnceCell::new() };
    let by_path: FxHashMap<String, usize> =
        documents.iter().enumerate().skip(1).map(|(n, d)| (d.path.clone(), n)).collect();
    let mut queue = VecDeque::from([0]);
    if let Some(&index) = prose.and_then(|path| by_path.get(path)) {
        documents[index].depth = Some(0);
        queue.push_back(index);
    }
    let mut references = Vec::new();
    while let Some(index) = queue.pop_front() {
        let known = references.len();
        resolver.read(&documents[index], index, &mut references);
        let depth = documents[index].depth.map(|depth| depth + 1);
        for &next in references[known..].iter().filter_map(|r| by_path.get(r.target.bundled()?)) {
            let document = &mut documents[next];
            if document.depth.is_none() {
                document.depth = depth;
                if document.language == Language::Markdown && !document.is_sample() {
                    queue.push_back(next);
                }
            }
        }
    }
    references
}

struct Resolver<'a> {
    skill: &'a Skill,
    bundle: &'a Bundle,
    lower_case: OnceCell<FxHashMap<String, &'a str>>,
    repository: OnceCell<Option<&'a Path>>,
}

impl Resolver<'_> {
    fn read(&self, document: &Document, index: usize, references: &mut Vec<Reference>) {
        let Some(outline) = document.outline() else { return };
        let (text, first) = (document.text(), references.len());
        let base = document.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let mut add = |written: &str, span, form| {
            let target = self.resolve(written, base, form);
            references.extend(target.map(|target| Reference {
                document: index,
                span,
                form,
                target,
            }));
        };
        for (path, span) in outline.links.iter().filter_map(|link| local_path(text, link)) {
            add(&percent_decode_str(path).decode_utf8_lossy(), span, PathUse::Link);
        }
        paths::scan(document, outline, |span, form| add(&text[span.range()], span, form));
        references[first..].sort_by_key(|reference| reference.span);
    }

    fn resolve(&self, written: &str, base: &str, form: PathUse) -> Option<Resolution> {
        let (path, certain) = match written.split_once('/') {
            Some((first, rest)) if is_own_folder_variable(first) => (rest, true),
            // Most words with a dot are not paths, and a skill of one file has no other file to
            // name.
            None if form != PathUse::Link && self.bundle.files.len() == 1 => return None,
            _ => (written, false),
        };
        let Some(from_top) = self.normalize("", path) else {
            return self.through_own_name(path).or_else(|| in_a_home(path, form));
        };
        let from_here = self.normalize(base, path).filter(|_| !certain && !base.is_empty());
        if let Some(target) = from_here.iter().chain([&from_top]).find_map(|path| self.find(path)) {
            return Some(target);
        }
        let path = match from_here {
            Some(path) if form == PathUse::Link || written.starts_with("../") => path,
            _ => from_top,
        };
        if path == ".." || path.starts_with("../") {
            let is_meant = form == PathUse::Link || certain || self.is_beside(&path);
            return is_meant
                .then(|| Resolution::Outside { in_plugin: self.is_in_plugin(&path), path });
        }
        let folder = path.split_once('/').map_or("", |(folder, _)| folder);
        let could_be_own = OWN_FOLDERS.has(folder) || self.bundle.has_folder(folder);
        match self.through_own_name(written) {
            None if form == PathUse::Link || certain => Some(Resolution::Missing { path, certain }),
            None if could_be_own && has_extension(&path) && !self.is_in_repository(&path) => {
                Some(Resolution::Missing { path, certain })
            }
            other => other,
        }
    }

    /// `path` relative to the skill's folder, if it is written in the folder `base`. Returns `None`
    /// for an absolute path, a glob or a placeholder.
    fn normalize(&self, base: &str, path: &str) -> Option<String> {
        if path.starts_with(['/', '~']) || path.contains(PLACEHOLDER) || path.contains("...") {
            return None;
        }
        if base.is_empty() && !path.contains("./") && !path.ends_with(['/', '.']) {
            return Some(path.to_owned());
        }
        Some(files::slashed(&files::normalize(&Path::new(base).join(path))))
    }

    fn find(&self, path: &str) -> Option<Resolution> {
        if path == "." || self.bundle.file(path).is_some() || self.bundle.has_folder(path) {
            return Some(Resolution::Found(path.to_owned()));
        }
        let lower_case = self.lower_case.get_or_init(|| {
            let paths = self.bundle.files.iter().map(|file| &file.path).chain(&self.bundle.folders);
            paths.map(|path| (path.to_lowercase(), path.as_str())).collect()
        });
        lower_case.get(&path.to_lowercase()).map(|real| Resolution::OtherCase((*real).to_owned()))
    }

    /// Resolves a path such as `~/skills/NAME/scripts/run.sh`, where `NAME` is this skill's name.
    fn through_own_name(&self, written: &str) -> Option<Resolution> {
        let names = [self.skill.folder_name(), self.skill.name()];
        let mut cuts =
            written.match_indices('/').map(|(at, _)| (&written[..at], &written[at + 1..]));
        let (place, inside) = cuts.find(|(place, inside)| {
            names.contains(&text::file_name(place)) && self.bundle.file(inside).is_some()
        })?;
        let is_fixed = place.starts_with(['/', '~'])
            || place.starts_with('$') && place.contains("HOME")
            || place.contains("skills/") && !place.contains(PLACEHOLDER);
        let is_sample = place.contains("path/to") || place.contains("...");
        let target =
            if is_fixed && !is_sample { Resolution::ThroughFixedPath } else { Resolution::Found };
        Some(target(inside.to_owned()))
    }

    /// Whether a path outside the skill names a file of a neighbouring skill, and not one of the
    /// user's project.
    fn is_beside(&self, path: &str) -> bool {
        let names_skill_file =
            path.split('/').any(|part| matches!(part, "SKILL.md" | "references"));
        has_extension(path) && (names_skill_file || self.skill.folder().join(path).is_file())
    }

    fn is_in_plugin(&self, path: &str) -> bool {
        let file = files::normalize(&self.skill.folder().join(path));
        let mut above = self.skill.folder().ancestors().filter(|above| file.starts_with(above));
        file.exists() && above.any(skillspec_harness::is_plugin)
    }

    /// Whether `path` exists in the repository around the skill, whose files the skill may well
    /// name.
    fn is_in_repository(&self, path: &str) -> bool {
        let find = || git::repository_of(self.skill.folder());
        !path.starts_with("reference")
            && self.repository.get_or_init(find).is_some_and(|top| top.join(path).exists())
    }
}

/// Recognises a link or a script in one person's home folder, which no other machine has.
fn in_a_home(path: &str, form: PathUse) -> Option<Resolution> {
    let user = ["/Users/", "/home/"].iter().find_map(|homes| path.strip_prefix(homes))?;
    let is_sample =
        path.contains(PLACEHOLDER) || user.starts_with("user") || user.starts_with("you");
    let is_used = matches!(form, PathUse::Link | PathUse::Script) && has_extension(path);
    (is_used && !is_sample).then(|| Resolution::Outside { path: path.to_owned(), in_plugin: false })
}

/// The path of a link to a local file, and where it is written.
fn local_path<'a>(text: &str, link: &'a Link) -> Option<(&'a str, Span)> {
    let path = link.target.split(['#', '?']).next().filter(|path| !path.is_empty())?;
    if path.contains(':') || path.starts_with("www.") || path.len() > 1024 {
        return None;
    }
    let written = text[link.span.range()].rsplit_once("](").map(|(_, written)| written);
    let place = written.and_then(|written| Some(&written[written.find(path)?..][..path.len()]));
    Some((path, place.map_or(link.span, |place| text::span_of(text, place))))
}

/// `${…SKILL_DIR}` and `{baseDir}`, which clients replace with the skill's folder.
fn is_own_folder_variable(word: &str) -> bool {
    word.starts_with(['$', '{'])
        && (word.trim_end_matches('}').ends_with("SKILL_DIR") || word.contains("{baseDir}"))
}

pub(crate) fn has_extension(path: &str) -> bool {
    let extension = text::extension(path);
    (1..=8).contains(&extension.len()) && extension.starts_with(|c: char| c.is_ascii_alphabetic())
}
