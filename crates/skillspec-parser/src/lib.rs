//! Reads Agent Skills: bytes in, a skill with spans out. Nothing here judges a skill.

#![warn(missing_docs)]

mod enums;
pub mod fields;
pub mod files;
mod frontmatter;
pub mod obligations;
mod outline;
pub mod process;
pub mod shell;
mod skill;
mod source;
mod span;
mod suggest;
pub mod tokens;
pub mod walker;
pub mod yaml;

// These serve the other skillspec crates, and may change in any release.
#[doc(hidden)]
pub mod cleanup;
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod git;
#[doc(hidden)]
pub mod glob;
#[doc(hidden)]
pub mod signed;
#[doc(hidden)]
pub mod skip;
#[doc(hidden)]
pub mod text;

pub use frontmatter::{Field, Frontmatter, Problem, ProblemKind, Syntax};
pub use obligations::Obligation;
pub use outline::{Block, BlockKind, CodeBlock, CodeSpan, Heading, Link, Outline, slug};
pub use skill::{SKILL_FILE, Skill};
pub use source::{Encoding, Source};
pub use span::{Position, Span};
pub use suggest::nearest;
pub use walker::bundle::{Bundle, BundledFile};
pub use walker::problem::{MAX_WALK_DEPTH, WalkProblem, WalkProblemKind};
pub use walker::skills::{Walk, WalkOptions, walk};
