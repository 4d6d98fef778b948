//! Where a rule found something.

use skillspec_parser::{Position, Span};

/// A [`Location`] resolved to the target, file and position that a report shows.
pub(crate) struct Located {
    pub(crate) target: usize,
    pub(crate) skill: Option<String>,
    pub(crate) file: String,
    pub(crate) position: Option<Position>,
    pub(crate) span: Option<Span>,
}

/// A span with its line and column, for use after the file's text has been dropped.
pub(crate) type PlacedSpan = (Span, Position);

/// Where a rule found something.
pub(crate) enum Location {
    /// In one of the subject's documents, by index.
    Text(usize, Span),
    /// A path from the subject's folder.
    File(String, Option<PlacedSpan>),
    /// In a file of one of the library's skills, by index.
    Skill(usize, String, Option<PlacedSpan>),
    /// A path from a target, by index, that belongs to no skill.
    Collection(usize, String, Option<PlacedSpan>),
}
