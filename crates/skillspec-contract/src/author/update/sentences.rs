//! Finds a quoted sentence in prose, whatever its markup, line breaks and punctuation.

use skillspec_parser::{Source, Span};

/// The words of a file.
pub(in crate::author) struct Sentences<'a> {
    source: &'a Source,
    /// Each word in lower case, with a space on either side.
    words: String,
    /// The offset of each word's leading space in `words`, and the word's place in the source.
    places: Vec<(usize, Span)>,
}

pub(in crate::author) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

impl<'a> Sentences<'a> {
    pub(in crate::author) fn new(source: &'a Source) -> Self {
        let (text, mut joined, mut places) = (source.text(), String::new(), Vec::new());
        for word in words(text) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            places.push((joined.len(), Span::new(start, start + word.len())));
            joined.extend([" ", &word.to_lowercase()]);
        }
        Self { source, words: joined + " ", places }
    }

    /// The place of `quote` that is nearest to the line `near`, from its first word to its last.
    pub(in crate::author) fn find(&self, quote: &str, near: usize) -> Option<Span> {
        let wanted: Vec<_> = words(quote).map(str::to_lowercase).collect();
        let last = wanted.len().checked_sub(1)?;
        let needle = format!(" {}", wanted.join(" "));
        let whole = |(at, _): &(usize, &str)| self.words[at + needle.len()..].starts_with(' ');
        let places = self.words.match_indices(&needle).filter(whole).map(|(at, _)| {
            let first = self.places.partition_point(|(start, _)| *start < at);
            Span::new(self.places[first].1.start, self.places[first + last].1.end)
        });
        places.min_by_key(|span| self.source.line(span.start).abs_diff(near))
    }

    /// The line on which that place starts.
    pub(super) fn line_of(&self, quote: &str, near: usize) -> Option<usize> {
        self.find(quote, near).map(|span| self.source.line(span.start))
    }
}
