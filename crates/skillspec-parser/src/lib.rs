//! Reads Agent Skills: bytes in, a skill with spans out. Nothing here judges a skill.

pub mod fields;
pub mod files;
mod frontmatter;
#[doc(hidden)]
pub mod glob;
pub mod obligations;
mod outline;
pub mod process;
pub mod shell;
mod skill;
mod source;
mod span;
mod suggest;
pub mod tokens;
mod walk;
pub mod yaml;

// These serve the other skillspec crates, and may change in any release.
#[doc(hidden)]
pub mod cleanup;
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod git;
#[doc(hidden)]
pub mod text;

pub use frontmatter::{Field, Frontmatter, Problem, ProblemKind, Syntax};
pub use obligations::Obligation;
pub use outline::{Block, BlockKind, CodeBlock, CodeSpan, Heading, Link, Outline, slug};
pub use skill::{SKILL_FILE, Skill};
pub use source::{Encoding, Source};
pub use span::{Position, Span};
pub use suggest::nearest;
pub use walk::{
    Bundle, BundledFile, MAX_WALK_DEPTH, Walk, WalkOptions, WalkProblem, WalkProblemKind, walk,
};
