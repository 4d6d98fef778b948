//! The file that a word names, and `read` and `write` patterns.

use std::path::{Component, Path, PathBuf};

use skillspec_parser::shell::{Piece, Word};
use skillspec_parser::{files, glob};

use super::{Files, Match, Place, folded};

/// Stands for a computed part of a name. Only a wildcard matches it.
const COMPUTED_PART: &str = "\u{fffc}";
/// Most files that one shell glob is expanded to, and most names in a path that are told apart.
const MAX_EXPANDED: usize = 512;

/// Whether an access affects only its path, or also what lies below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Itself,
    /// Some of the files below it, as a formatter does.
    Parts,
    /// It and everything below it, as `rm -r` does.
    Tree,
}

/// An absolute path with no `.` or `..` in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct FilePath {
    path: PathBuf,
    /// The shell will expand wildcards in it.
    glob: bool,
    /// It starts in a computed folder, which is taken to be the project.
    guessed: bool,
    /// It lies on a file system that ignores case.
    ignores_case: bool,
}

impl FilePath {
    pub(super) fn working_directory(place: &Place) -> Self {
        Self {
            path: files::normalize(&place.cwd),
            glob: false,
            guessed: false,
            ignores_case: false,
        }
    }

    /// Where `word` leads from this folder.
    pub(super) fn join(&self, word: &Word, place: &Place) -> Self {
        let (mut text, mut guessed) = (String::new(), false);
        for piece in word.pieces() {
            match piece {
                Piece::Text(known) => text.push_str(known),
                Piece::Computed(_) if !text.is_empty() => text.push_str(COMPUTED_PART),
                Piece::Computed(source) => {
                    let folder = self.known_folder(piece.variable().unwrap_or(source), place);
                    guessed = folder.is_none();
                    let leads_folder = word.text()[source.len()..].starts_with('/');
                    let guess = || {
                        if leads_folder {
                            place.root.clone()
                        } else {
                            place.root.join(COMPUTED_PART)
                        }
                    };
                    text.push_str(&folder.unwrap_or_else(guess).to_string_lossy());
                }
            }
        }
        let from_home =
            text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let path = match from_home.zip(place.home.as_ref()) {
            Some((rest, home)) => home.join(rest.trim_start_matches('/')),
            None => PathBuf::from(text),
        };
        let relative = path.is_relative();
        Self {
            path: files::normalize(&self.path.join(path)),
            glob: word.is_glob() || (relative && self.glob),
            guessed: guessed || (relative && self.guessed),
            ignores_case: false,
        }
    }

    /// Like [`Self::join`], for a word that names a folder.
    pub(super) fn enter(&self, word: &Word, place: &Place) -> Self {
        let mut folder = self.join(word, place);
        if folder.guessed && folder.path == place.root.join(COMPUTED_PART) {
            folder.path.pop();
        }
        folder
    }

    fn known_folder(&self, expansion: &str, place: &Place) -> Option<PathBuf> {
        let name = expansion.trim_start_matches("${").split(":-").next().unwrap_or(expansion);
        match name {
            "PWD" | "$(pwd)" | "`pwd`" if !self.guessed => Some(self.path.clone()),
            "HOME" => place.home.clone(),
            "TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP" => Some("/tmp".into()),
            "$(git rev-parse --show-toplevel)" => Some(place.root.clone()),
            _ if name.ends_with("_PROJECT_DIR") => Some(place.root.clone()),
            _ => name.starts_with("$(mktemp").then(|| Path::new("/tmp").join(COMPUTED_PART)),
        }
    }

    /// The same path, with its wildcards taken as such even if they were quoted.
    pub(super) fn globbed(mut self) -> Self {
        self.glob = true;
        self
    }

    /// The same path, marked as a guess, so that no pattern is sure to match it.
    pub(super) fn doubtful(self) -> Self {
        Self { guessed: true, ..self }
    }

    /// Where `source` lands when it is copied into this folder.
    pub(super) fn receiving(&self, source: &FilePath) -> Option<Self> {
        Some(Self {
            path: self.path.join(source.path.file_name()?),
            glob: self.glob || source.glob,
            ..*self
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_guessed(&self) -> bool {
        self.guessed
    }

    /// `/dev/null`, `/dev/stdout` and the like.
    pub(super) fn is_stream(&self) -> bool {
        let streams =
            ["null", "zero", "stdin", "stdout", "stderr", "tty", "fd", "random", "urandom"];
        self.path
            .strip_prefix("/dev")
            .is_ok_and(|rest| streams.iter().any(|name| rest.starts_with(name)))
    }

    /// This and the other paths that it stands for on the disk, through wildcards and links.
    pub(super) fn on_disk(mut self, extent: Extent, place: &Place) -> Vec<FilePath> {
        self.ignores_case = place.files.is_some_and(|disk| disk.ignores_case(&self.path));
        let Some(disk) = place.files.filter(|_| !self.guessed) else { return vec![self] };
        let mut paths = if self.glob { expand(&self.path, disk) } else { vec![self.path.clone()] };
        // Removing a link leaves its target alone.
        let follow = |path: &PathBuf| match (extent, path.parent(), path.file_name()) {
            (Extent::Tree, Some(folder), Some(name)) => disk.resolve(folder).join(name),
            _ => disk.resolve(path),
        };
        let linked: Vec<PathBuf> = paths
            .iter()
            .map(|path| (path, follow(path)))
            .filter(|(a, b)| *a != b)
            .map(|(_, b)| b)
            .collect();
        if !linked.is_empty() {
            let real_root = disk.resolve(&place.root);
            let in_root = |path: PathBuf| {
                path.strip_prefix(&real_root).map_or(path.clone(), |rest| place.root.join(rest))
            };
            paths.extend(linked.into_iter().map(in_root));
        }
        paths.retain(|path| *path != self.path);
        let others = paths.into_iter().map(|path| Self {
            ignores_case: disk.ignores_case(&path),
            path,
            glob: false,
            guessed: false,
        });
        std::iter::once(self).chain(others).collect()
    }

    pub(super) fn describe(&self, place: &Place) -> String {
        files::slashed(self.path.strip_prefix(&place.root).unwrap_or(&self.path))
            .replace(COMPUTED_PART, "…")
    }

    /// Whether an access of this `extent` touches a file that `pattern` names.
    pub(super) fn touches(&self, extent: Extent, pattern: &Pattern) -> Match {
        let names = names(&self.path);
        let found = Match::best(pattern.0.iter().map(|segments| {
            if matches_segments(segments, &names, self.glob, self.ignores_case) {
                return Match::Yes;
            }
            let leads_there = names.len() < segments.len()
                && segments.iter().zip(&names).all(|(segment, name)| {
                    !matches!(segment, Segment::Any)
                        && segment.takes(name, self.glob, self.ignores_case)
                });
            match extent {
                Extent::Tree if leads_there => Match::Yes,
                Extent::Parts if leads_there => Match::Maybe,
                _ => Match::No,
            }
        }));
        if self.guessed { found.min(Match::Maybe) } else { found }
    }

    /// Whether `pattern` names this path whatever it expands to.
    pub(super) fn lies_within(&self, pattern: &Pattern) -> bool {
        !self.guessed && pattern.names(&self.path, self.ignores_case)
    }
}

fn names(path: &Path) -> Vec<&str> {
    let named = path.components().filter(|part| !matches!(part, Component::RootDir));
    named.filter_map(|part| part.as_os_str().to_str()).take(MAX_EXPANDED).collect()
}

fn shell_glob(glob: &str, name: &str) -> bool {
    (glob.starts_with('.') || !name.starts_with('.')) && glob::matches_name(glob, name)
}

fn expand(glob: &Path, disk: &dyn Files) -> Vec<PathBuf> {
    glob.components().fold(vec![PathBuf::new()], |folders, part| {
        let Some(glob) = part.as_os_str().to_str().filter(|name| !glob::is_literal(name)) else {
            return folders.into_iter().map(|folder| folder.join(part)).collect();
        };
        let inside = |folder: PathBuf| {
            disk.list(&folder)
                .into_iter()
                .filter(|name| shell_glob(glob, name))
                .map(move |name| folder.join(name))
        };
        folders.into_iter().flat_map(inside).take(MAX_EXPANDED).collect()
    })
}

#[derive(Debug, Clone)]
enum Segment {
    Name(String),
    Glob(String),
    /// `**`: any number of names, or none.
    Any,
}

impl Segment {
    fn takes(&self, name: &str, name_is_glob: bool, ignores_case: bool) -> bool {
        let name = folded(name, ignores_case);
        match self {
            Segment::Name(wanted) => {
                let wanted = folded(wanted, ignores_case);
                wanted == name || (name_is_glob && shell_glob(&name, &wanted))
            }
            Segment::Glob(glob) => glob::matches_name(&folded(glob, ignores_case), &name),
            Segment::Any => true,
        }
    }
}

/// A path pattern made absolute, with one list of segments for each choice of its braces.
#[derive(Debug, Clone)]
pub(super) struct Pattern(Vec<Vec<Segment>>);

impl Pattern {
    pub(super) fn new(pattern: &str, place: &Place) -> Self {
        Self(
            glob::expand_braces(pattern)
                .unwrap_or_default()
                .iter()
                .filter_map(|one| segments(one, place))
                .collect(),
        )
    }

    /// Whether it names the file at `path`.
    pub(super) fn names(&self, path: &Path, ignores_case: bool) -> bool {
        let names = names(path);
        self.0.iter().any(|segments| matches_segments(segments, &names, false, ignores_case))
    }

    /// Whether it could name something below `folder`.
    pub(super) fn leads_through(&self, folder: &Path, ignores_case: bool) -> bool {
        let names = names(folder);
        self.0.iter().any(|segments| {
            let fixed = segments.iter().take_while(|segment| !matches!(segment, Segment::Any));
            (names.len() < segments.len() || fixed.clone().count() < segments.len())
                && fixed.zip(&names).all(|(segment, name)| segment.takes(name, false, ignores_case))
        })
    }

    /// Each choice of its braces, up to the first wildcard.
    pub(super) fn starts(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().map(|segments| {
            let names = segments.iter().map_while(|segment| match segment {
                Segment::Name(name) => Some(name.as_str()),
                Segment::Glob(_) | Segment::Any => None,
            });
            // On Windows the first name is a drive, which needs the separator after it.
            let path = names.collect::<Vec<_>>().join("/");
            PathBuf::from(if cfg!(windows) {
                path.replacen(':', ":/", 1)
            } else {
                format!("/{path}")
            })
        })
    }

    /// A file, or a folder and all that is in it.
    pub(super) fn exactly(path: &Path) -> Self {
        let segments = names(path).into_iter().map(|name| Segment::Name(name.to_owned()));
        Self(vec![segments.chain([Segment::Any]).collect()])
    }
}

fn segments(pattern: &str, place: &Place) -> Option<Vec<Segment>> {
    let (start, rest) = match pattern.strip_prefix("~/").or((pattern == "~").then_some("")) {
        Some(rest) => (place.home.as_deref()?, rest),
        None if pattern.starts_with('/') => (Path::new(""), pattern),
        None => (place.root.as_path(), pattern),
    };
    let mut segments: Vec<Segment> =
        names(start).into_iter().map(|name| Segment::Name(name.to_owned())).collect();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(segments.pop()),
            "**" => segments.push(Segment::Any),
            _ if glob::is_literal(part) => segments.push(Segment::Name(part.to_owned())),
            _ => segments.push(Segment::Glob(part.to_owned())),
        }
    }
    // Naming a folder names what is in it.
    if pattern.ends_with('/') || matches!(segments.last(), Some(Segment::Name(_)) | None) {
        segments.push(Segment::Any);
    }
    Some(segments)
}

fn matches_segments(segments: &[Segment], names: &[&str], glob: bool, ignores_case: bool) -> bool {
    // `reached[n]`: the segments so far can take exactly the first `n` names.
    let mut reached = vec![false; names.len() + 1];
    reached[0] = true;
    for segment in segments {
        let Some(first) = reached.iter().position(|&yes| yes) else { return false };
        if matches!(segment, Segment::Any) {
            reached[first..].fill(true);
            continue;
        }
        for n in (first..names.len()).rev() {
            reached[n + 1] = reached[n] && segment.takes(names[n], glob, ignores_case);
        }
        reached[first] = false;
    }
    reached[names.len()]
}
