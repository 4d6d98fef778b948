//! Finding skills and their files on disk.

mod bundle;
mod visit;

use std::path::{Path, PathBuf};

pub use bundle::{Bundle, BundledFile};
use visit::{Entry, Visitor};

use crate::{SKILL_FILE, Skill};

/// The deepest folder that is entered, counted from the root.
pub const MAX_WALK_DEPTH: usize = 32;

#[derive(Debug, Clone, Copy, Default)]
pub struct WalkOptions {
    /// Do not follow links that leave the root, as in a repository that someone else made.
    pub confine: bool,
}

#[derive(Debug, Default)]
pub struct Walk {
    /// The entry file of each skill, below the root as it was given, sorted.
    pub skills: Vec<PathBuf>,
    pub problems: Vec<WalkProblem>,
}

#[derive(Debug, Clone)]
pub struct WalkProblem {
    pub path: PathBuf,
    pub kind: WalkProblemKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WalkProblemKind {
    DanglingLink,
    LinkCycle,
    /// Not followed, because the walk is confined.
    LinkOutside,
    /// A Markdown file with a skill's frontmatter, directly in a `skills` folder.
    LooseMarkdown,
    TooDeep,
    Unreadable(String),
}

/// Finds the skills at or below `root`, which may also be one skill's entry file.
///
/// A skill is a folder that holds `SKILL.md` in any letter case; one below another is that
/// skill's resource. Links are followed, and each real folder counts once, under its real
/// path if that is below the root.
pub fn walk(root: &Path, options: &WalkOptions) -> Walk {
    if root.is_file() {
        return Walk { skills: vec![root.to_owned()], problems: Vec::new() };
    }
    let (mut skills, mut loose) = (Vec::new(), Vec::new());
    let mut visitor = Visitor::new(options.confine.then_some(root));
    visitor.run(root, |folder, files| {
        if let Some(entry) = entry_file(files) {
            skills.push(folder.join(&entry.name));
            return false;
        }
        if folder.ends_with("skills") {
            loose.extend(
                files.iter().map(|file| folder.join(&file.name)).filter(|p| is_loose_skill(p)),
            );
        }
        true
    });
    skills.sort();
    let mut problems = visitor.problems;
    problems.extend(
        loose.into_iter().map(|path| WalkProblem { path, kind: WalkProblemKind::LooseMarkdown }),
    );
    Walk { skills, problems }
}

fn entry_file(files: &[Entry]) -> Option<&Entry> {
    let entries = files.iter().filter(|file| file.name.eq_ignore_ascii_case(SKILL_FILE));
    entries.min_by_key(|file| file.name != SKILL_FILE)
}

fn is_loose_skill(path: &Path) -> bool {
    let declares = |skill: Skill| {
        // A documentation page has a `title` and a description.
        skill.description().is_some() && skill.frontmatter().get("title").is_none()
    };
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        && !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
        && Skill::read(path).is_ok_and(declares)
}
