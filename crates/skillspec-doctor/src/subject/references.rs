//! Where the paths in a skill's Markdown lead.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::Path;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use skillspec_parser::{Bundle, Link, Skill, Span, files};

use super::paths::{self, PathUse};
use super::{Document, Language};
use crate::folders::Folder;
use crate::text::{self, WordSet};

/// Folders that skills keep their own files in.
static OWN_FOLDERS: WordSet =
    WordSet::new("references reference scripts assets templates resources");
/// How many words of a line are tried as the name of a neighbouring skill.
const MAX_NEIGHBOURS: usize = 6;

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
    /// Nothing is at this path, which starts from the skill's folder and may leave it. It is
    /// `certain` that the skill's own file is meant if the path starts with the variable for that
    /// folder. `corrected` is the path as written with one `../` fewer or more, if that exists.
    Missing { path: String, certain: bool, corrected: Option<String> },
    /// A path above the skill's folder. It `travels` with the skill if both are parts of one plugin,
    /// or of the project that the skill is installed in.
    Outside { path: String, travels: bool },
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
    is_link: bool,
    bundle: &Bundle,
    above: &Folder,
    documents: &mut [Document],
    prose: Option<&str>,
) -> Vec<Reference> {
    let (lower_case, repository, is_folder_a_link) = Default::default();
    let real = is_link.then(|| files::real_path(skill.path()));
    let linked_folder = real.as_deref().and_then(Path::parent);
    let resolver =
        Resolver { skill, bundle, above, lower_case, repository, is_folder_a_link, linked_folder };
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
                // A change log names files that have since moved or gone.
                let is_history = text::file_name(&document.path).starts_with("CHANGELOG");
                if document.language == Language::Markdown && !document.is_sample() && !is_history {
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
    /// The folder that holds the skill's own.
    above: &'a Folder,
    is_folder_a_link: OnceCell<bool>,
    lower_case: OnceCell<FxHashMap<String, &'a str>>,
    repository: OnceCell<Option<&'a Path>>,
    /// If the entry file is a link, the folder of the file behind it.
    linked_folder: Option<&'a Path>,
}

impl Resolver<'_> {
    fn read(&self, document: &Document, index: usize, references: &mut Vec<Reference>) {
        let Some(outline) = document.outline() else { return };
        let (text, first) = (document.text(), references.len());
        let base = document.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let mut add = |written: &str, span: Span, form| {
            let target = self.resolve(written, base, form);
            let target = target.filter(|target| !self.is_elsewhere(target, text, span, form));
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
        paths::scan(
            document,
            outline,
            |word| self.may_name_a_file(word),
            |span, form| add(&text[span.range()], span, form),
        );
        references[first..].sort_by_key(|reference| reference.span);
    }

    /// Rules out, at little cost, most of the words that only look like paths, such as `and/or`.
    fn may_name_a_file(&self, word: &str) -> bool {
        let is_alone = self.bundle.files.len() == 1;
        match word.split_once('/') {
            Some((first, _)) => !is_alone || word.contains('.') || is_own_folder_variable(first),
            None => !is_alone,
        }
    }

    fn resolve(&self, written: &str, base: &str, form: PathUse) -> Option<Resolution> {
        let (path, certain) = match written.split_once('/') {
            Some((first, rest)) if is_own_folder_variable(first) => (rest, true),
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
        let missing = |path| {
            let corrected = self.with_other_depth(written, base);
            Some(Resolution::Missing { path, certain, corrected })
        };
        let is_sure = form == PathUse::Link || certain;
        if is_outside(&path) {
            // Any other relative path may be one of the user's project.
            let names_skill_file =
                || path.split('/').any(|part| matches!(part, "SKILL.md" | "references"));
            return match (is_sure || has_extension(&path)).then(|| self.exists(&path))? {
                true => Some(Resolution::Outside { travels: self.travels(&path), path }),
                false if is_sure || names_skill_file() => missing(path),
                false => None,
            };
        }
        let folder = path.split_once('/').map_or("", |(folder, _)| folder);
        let could_be_own = OWN_FOLDERS.has(folder) || self.bundle.has_folder(folder);
        match self.through_own_name(written) {
            None if is_sure => missing(path),
            None if could_be_own && has_extension(&path) && !self.is_in_repository(&path) => {
                missing(path)
            }
            other => other,
        }
    }

    /// `written` with one `../` fewer or one more, if exactly one of the two leads somewhere.
    fn with_other_depth(&self, written: &str, base: &str) -> Option<String> {
        let leads_somewhere = |written: &String| match self.normalize(base, written) {
            Some(path) if is_outside(&path) => self.exists(&path),
            Some(path) => self.bundle.file(&path).is_some(),
            None => false,
        };
        let fewer = written.strip_prefix("../")?.to_owned();
        let mut found = [fewer, format!("../{written}")].into_iter().filter(leads_somewhere);
        found.next().filter(|_| found.next().is_none())
    }

    /// Whether a file that seems to be missing is where the text means it to be: beside the file
    /// that a linked `SKILL.md` stands for, or in a neighbouring skill that its sentence names.
    fn is_elsewhere(&self, target: &Resolution, text: &str, span: Span, form: PathUse) -> bool {
        let Resolution::Missing { path, certain: false, .. } = target else { return false };
        let has_it =
            |name: &str| self.has_neighbour(name) && self.exists(&format!("../{name}/{path}"));
        let is_in_neighbour = || {
            let around =
                [text::line_around(text, span.start), text::sentence_before(text, span.start)];
            let words =
                around.iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '-'));
            words.filter(|word| word.contains('-')).take(MAX_NEIGHBOURS).any(has_it)
        };
        self.linked_folder.is_some_and(|folder| folder.join(path).exists())
            || form != PathUse::Link && is_in_neighbour()
    }

    /// Whether a folder of this name may lie beside the skill's. A linked one has two places.
    fn has_neighbour(&self, name: &str) -> bool {
        self.above.has(name)
            || *self.is_folder_a_link.get_or_init(|| self.skill.folder().is_symlink())
    }

    /// The root of the repository that holds the skill.
    fn repository(&self) -> Option<&Path> {
        let folder = self.skill.folder();
        let find =
            || folder.join(".git").exists().then_some(folder).or_else(|| self.above.repository());
        *self.repository.get_or_init(find)
    }

    /// `path` relative to the skill's folder, if it is written in the folder `base`. Returns `None`
    /// for an absolute path, a glob or a placeholder.
    fn normalize(&self, base: &str, path: &str) -> Option<String> {
        if path.starts_with(['/', '~']) || has_placeholder(path) || path.contains("...") {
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
            || place.contains("skills/") && !has_placeholder(place);
        let is_sample = place.contains("path/to") || place.contains("...");
        // A project's own skill may name its files from the project's root.
        let is_home = place.starts_with('.') && self.skill.folder().ends_with(place);
        let is_fragile = is_fixed && !is_sample && !is_home;
        let target = if is_fragile { Resolution::ThroughFixedPath } else { Resolution::Found };
        Some(target(inside.to_owned()))
    }

    /// Whether anything is at `path`. Above a linked folder, a `..` may be read in two ways.
    fn exists(&self, path: &str) -> bool {
        let file = self.skill.folder().join(path);
        file.exists() || files::normalize(&file).exists()
    }

    fn travels(&self, path: &str) -> bool {
        let folder = self.skill.folder();
        let file = files::normalize(&folder.join(path));
        let mut above = folder.ancestors().filter(|above| file.starts_with(above));
        // Clients keep a project's skills in hidden folders, such as `.claude/skills`.
        let is_installed_in = |project: &Path| {
            files::slashed(&files::relative(folder, project)).starts_with('.')
                && self.repository() == Some(project)
        };
        above.any(|top| skillspec_harness::is_plugin(top) || is_installed_in(top))
    }

    /// Whether `path` exists in the repository around the skill, whose files the skill may well
    /// name.
    fn is_in_repository(&self, path: &str) -> bool {
        !path.starts_with("reference")
            && self.repository().is_some_and(|top| top.join(path).exists())
    }
}

/// Recognises a link or a script in one person's home folder, which no other machine has.
fn in_a_home(path: &str, form: PathUse) -> Option<Resolution> {
    let user = ["/Users/", "/home/"].iter().find_map(|homes| path.strip_prefix(homes))?;
    let is_sample = has_placeholder(path) || user.starts_with("user") || user.starts_with("you");
    let is_used = matches!(form, PathUse::Link | PathUse::Script) && has_extension(path);
    (is_used && !is_sample).then(|| Resolution::Outside { path: path.to_owned(), travels: false })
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

fn has_placeholder(path: &str) -> bool {
    path.bytes().any(|byte| matches!(byte, b'<' | b'>' | b'{' | b'}' | b'*' | b'$' | b'['))
}

pub(crate) fn has_extension(path: &str) -> bool {
    let extension = text::extension(path);
    (1..=8).contains(&extension.len()) && extension.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// Whether a path from the skill's folder leaves it.
pub(crate) fn is_outside(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}
