//! The repair that a rule attaches to a finding, for `--fix` to carry out.

use skillspec_parser::{Encoding, Frontmatter, Source, Span};

#[derive(Debug, Clone)]
pub(crate) enum Fix {
    Replace(Vec<Edit>),
    /// Save the file as UTF-8 with no byte order mark.
    Utf8,
    /// Make a file executable. The path is relative to the skill's folder.
    RunBit(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Edit {
    pub(crate) span: Span,
    pub(crate) old: String,
    pub(crate) new: String,
}

impl Fix {
    /// Replaces the text at `span`. Returns `None` if the file's encoding is uncertain, as it could
    /// not be written back safely.
    pub(crate) fn replace(source: &Source, span: Span, new: String) -> Option<Self> {
        Self::replace_all(source, vec![(span, new)])
    }

    /// Like [`Self::replace`], for several places of one file.
    pub(crate) fn replace_all(source: &Source, edits: Vec<(Span, String)>) -> Option<Self> {
        let edit = |(span, new)| Edit { span, old: source.slice(span).to_owned(), new };
        (!edits.is_empty() && is_read_with_certainty(source))
            .then(|| Self::Replace(edits.into_iter().map(edit).collect()))
    }

    /// Makes `edits` only if `is_right` accepts the frontmatter that they lead to.
    pub(crate) fn checked(
        source: &Source,
        edits: Vec<(Span, String)>,
        is_right: impl Fn(&Frontmatter) -> bool,
    ) -> Option<Self> {
        let edited = Source::decode(source.edited(&edits).into_bytes());
        Self::replace_all(source, edits).filter(|_| is_right(&Frontmatter::parse(edited.text())))
    }

    /// Puts the value of `key` at `span` in quotes. Returns `None` unless the quoted value parses
    /// as the text `meant`.
    pub(crate) fn quote(source: &Source, key: &str, span: Span, meant: &str) -> Option<Self> {
        let reads_right = |quoted: &String| {
            let probe = Frontmatter::parse(&format!("---\n{key}: {quoted}\n---\n"));
            probe.problems.is_empty() && probe.text(key) == Some(meant)
        };
        let in_quotes = |text: &str| match text.contains(['"', '\\']) {
            true => format!("'{}'", text.replace('\'', "''")),
            false => format!("\"{text}\""),
        };
        let quoted = [source.slice(span), meant].into_iter().map(in_quotes).find(reads_right)?;
        Self::replace(source, span, quoted)
    }
}

/// Whether the decoded text is surely what the author wrote. A legacy file is decoded as
/// Windows-1252, which is trusted only if the result looks like a Western European language.
pub(crate) fn is_read_with_certainty(source: &Source) -> bool {
    let text = source.text();
    let is_western = |c: char| {
        matches!(c, 'À'..='ÿ' | 'œ' | 'Œ') && !"ÐðÝýÞþ".contains(c)
            || "‘’“”–—…•€£°©®™«»¿¡\u{a0}".contains(c)
    };
    let is_plausible = |run: &str| {
        let span = crate::text::span_of(text, run);
        let in_word = text[..span.start].ends_with(|c: char| c.is_ascii_alphabetic())
            || text[span.end..].starts_with(|c: char| c.is_ascii_alphabetic());
        run.chars().all(is_western) && run.chars().count() <= 1 + usize::from(in_word)
    };
    match source.encoding() {
        Encoding::Utf8 | Encoding::Utf8Bom => true,
        Encoding::Utf16 { .. } => !text.contains(['\u{fffd}', '\0']),
        Encoding::Legacy { .. } => text.split(|c: char| c.is_ascii()).all(is_plausible),
    }
}
