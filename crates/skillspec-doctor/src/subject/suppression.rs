//! Comments that hide a finding: `<!-- skillspec-ignore RULE: reason -->`.

use std::ops::RangeInclusive;

use memchr::memmem;
use skillspec_parser::Span;

use super::Document;
use crate::text;

const KEYWORD: &str = "skillspec-ignore";

/// One such comment.
pub(crate) struct Suppression {
    /// The index of the document that holds it.
    pub(crate) document: usize,
    pub(crate) span: Span,
    /// The lines on which it hides findings.
    pub(crate) lines: RangeInclusive<usize>,
    /// The rule ids as written, or `None` if the comment gives no reason.
    pub(crate) ids: Option<Vec<String>>,
}

pub(crate) fn find(documents: &[Document]) -> Vec<Suppression> {
    let finder = memmem::Finder::new(KEYWORD);
    let mut comments = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let places = finder.find_iter(document.text().as_bytes());
        comments.extend(places.filter_map(|at| read(document, index, at)));
    }
    comments
}

fn read(document: &Document, index: usize, at: usize) -> Option<Suppression> {
    let text = document.text();
    let opener = text::line_before(text, at).trim_end();
    let is_comment = ["<!--", "#", "//"].iter().any(|mark| opener.ends_with(mark));
    if !is_comment || document.outline().is_some_and(|outline| outline.in_code_span(at)) {
        return None;
    }
    let whole = text::line_after(text, at).split("-->").next()?.trim_end();
    let span = Span::new(at, at + whole.len());
    let (rest, lines) = match whole[KEYWORD.len()..].strip_prefix("-file") {
        Some(rest) => (rest, 0..=usize::MAX),
        None => (&whole[KEYWORD.len()..], scope(document, span)),
    };
    let justified = rest.split_once(':').filter(|(_, reason)| !reason.trim().is_empty());
    let ids = justified.map(|(ids, _)| ids.split(',').map(|id| id.trim().to_owned()).collect());
    Some(Suppression { document: index, span, lines, ids })
}

/// The comment's line and, if it stands alone, the next line with text or the code block that
/// starts there.
fn scope(document: &Document, comment: Span) -> RangeInclusive<usize> {
    let (source, text) = (document.source(), document.text());
    let line = source.line(comment.start);
    if text::line_before(text, comment.start).contains(char::is_alphanumeric) {
        return line..=line;
    }
    let next = text.len() - text[source.line_span(line).end..].trim_start().len();
    let opens = document.code_block_at(next).filter(|block| !block.span.contains(comment.start));
    line..=source.line(opens.map_or(next, |block| block.span.end - 1))
}
