//! One term of a prompt.

/// A term with its weight in the prompt.
pub(super) struct Term<'a> {
    pub(super) text: String,
    pub(super) weight: f32,
    /// As the user first wrote it.
    pub(super) written: &'a str,
    /// Whether it occurs only in pasted lines.
    pub(super) pasted: bool,
    /// Whether it occurs only in file names, paths and identifiers.
    pub(super) in_file_name: bool,
    /// Synonyms and related terms, each with what an occurrence of it counts for.
    pub(super) relatives: Vec<(String, f32)>,
}
