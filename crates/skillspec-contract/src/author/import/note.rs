//! An item of a draft's `review_required` list.

/// Something for a person to decide.
pub(super) struct ReviewNote {
    pub(super) line: usize,
    pub(super) text: String,
}

impl ReviewNote {
    pub(super) fn new(line: usize, text: impl Into<String>) -> Self {
        Self { line, text: text.into() }
    }
}
