//! Reads Agent Skills: bytes in, a skill with spans out. Nothing here judges a skill.

pub mod files;
pub mod shell;
mod source;
mod span;
mod suggest;
pub mod yaml;

pub use source::{Encoding, Source};
pub use span::{Position, Span};
pub use suggest::nearest;
