//! The search for skills.

use std::path::{Path, PathBuf};

use super::Listing;
use super::problem::{WalkProblem, WalkProblemKind};
use super::traversal::{Visit, Walker};
use crate::{Skill, skip};

/// The options of [`walk`].
#[derive(Debug, Clone, Copy, Default)]
pub struct WalkOptions {
    /// Do not follow links that leave the root, as in a repository that someone else made.
    pub confine: bool,
}

/// What a search for skills found.
#[derive(Debug, Default)]
pub struct Walk {
    /// The entry file of each skill, below the root as it was given, sorted.
    pub skills: Vec<PathBuf>,
    /// What could not be followed outside any skill, sorted by path.
    pub problems: Vec<WalkProblem>,
}

/// Finds the skills that their authors keep at or below `root`, without built copies of them.
///
/// This is [`Walker::skills`], except that it also leaves out what lies in a folder named
/// `target`, `dist`, `build`, `out` or `venv`. A client may well list those skills.
pub fn walk(root: &Path, options: &WalkOptions) -> Walk {
    let mut walker = Walker::default().confined_to(options.confine.then_some(root));
    walker.skips = skip::may_be_build_output;
    walker.skills(root)
}

impl Walker {
    /// Finds the skills at or below `root`, which may also be one skill's entry file.
    ///
    /// A skill is a folder that holds `SKILL.md` in any letter case. One inside another is not
    /// returned: it is among the files of that skill's [`Bundle`](crate::Bundle).
    pub fn skills(self, root: &Path) -> Walk {
        self.skills_showing(root, |_, _| ())
    }

    /// Like [`Walker::skills`], and shows each folder that it lists to `seen`.
    #[doc(hidden)]
    pub fn skills_showing(mut self, root: &Path, mut seen: impl FnMut(&Path, &Listing)) -> Walk {
        if root.is_file() {
            return Walk { skills: vec![root.to_owned()], problems: Vec::new() };
        }
        let mut found = Walk::default();
        self.start(root);
        while let Some(mut candidate) = self.next_candidate() {
            let visit = self.enter(&mut candidate);
            if let Visit::Folder(listing) = &visit {
                seen(&candidate.path, listing);
            }
            match visit {
                Visit::Folder(listing) => match self.entry_file(&candidate, &listing) {
                    Some(entry_file) => found.skills.push(entry_file),
                    None => {
                        let files = listing.files().map(|name| candidate.path.join(name));
                        found.problems.extend(files.filter_map(loose_skill));
                        self.descend(&candidate, &listing);
                        self.read_ahead(listing.children().count());
                    }
                },
                Visit::File => found.problems.extend(loose_skill(candidate.path)),
                other => found.problems.extend(other.problem(candidate.path)),
            }
        }
        found.skills.sort();
        found.problems.sort_by(|a, b| a.path.cmp(&b.path));
        found
    }
}

/// Reports a file that was meant as a skill but lies directly in a `skills` folder.
fn loose_skill(path: PathBuf) -> Option<WalkProblem> {
    // A documentation page has a description too, but also a `title`.
    let declares_skill =
        |skill: Skill| skill.description().is_some() && skill.frontmatter().get("title").is_none();
    let is_loose = path.parent().is_some_and(|folder| folder.ends_with("skills"))
        && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        && !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
        && Skill::read(&path).is_ok_and(declares_skill);
    is_loose.then_some(WalkProblem { path, kind: WalkProblemKind::LooseMarkdown })
}
