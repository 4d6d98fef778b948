//! What a walk could not follow.

use std::path::PathBuf;

/// The deepest folder that is entered, counted from the root.
pub const MAX_WALK_DEPTH: usize = 32;

/// Something that a walk met and that may hide a skill or a file. The walk goes on past it.
#[derive(Debug, Clone)]
pub struct WalkProblem {
    /// The link, file or folder, below the root as it was given.
    pub path: PathBuf,
    /// What is wrong with it.
    pub kind: WalkProblemKind,
}

/// Why a walk left something out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WalkProblemKind {
    /// A link whose target does not exist.
    DanglingLink,
    /// A link to itself, or to a folder that holds it.
    LinkCycle,
    /// A link that leaves the folder to which the walk is confined.
    LinkOutside,
    /// A Markdown file with a skill's frontmatter, directly in a `skills` folder.
    LooseMarkdown,
    /// A folder more than [`MAX_WALK_DEPTH`] levels below the root.
    TooDeep,
    /// The system refused to read it, with this message.
    Unreadable(String),
}
