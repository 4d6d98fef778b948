//! One term of a prompt.

pub(super) struct Term<'a> {
    pub(super) text: String,
    pub(super) weight: f32,
    /// As the user first wrote it.
    pub(super) written: &'a str,
    /// It stands only in pasted lines.
    pub(super) pasted: bool,
    /// Other terms that stand for it, each with its closeness.
    pub(super) relatives: Vec<(String, f32)>,
}
