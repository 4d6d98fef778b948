//! A diagnostic as a compiler shows it.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
pub(crate) use skillspec_doctor::Severity;
use skillspec_parser::{Position, Source, Span};

use crate::escape;

/// A longer span is cut, so that a finding about a whole section does not print the section.
const MAX_LINES: usize = 3;
/// Lines with more bytes than this are not quoted: drawing one costs time for every character.
const MAX_QUOTED: usize = 4096;

/// What the terminal, SARIF and CI annotations show of a finding or a contract error.
#[derive(Clone, Copy)]
pub(crate) struct Diagnostic<'a> {
    pub(crate) severity: Severity,
    pub(crate) code: &'a str,
    pub(crate) message: &'a str,
    pub(crate) help: Option<&'a str>,
    pub(crate) file: &'a str,
    pub(crate) start: Option<Position>,
}

impl<'a> Diagnostic<'a> {
    /// An error without help, at a line and column of `file`.
    pub(crate) fn error(code: &'a str, message: &'a str, file: &'a str, at: Position) -> Self {
        Self { severity: Severity::Error, code, message, help: None, file, start: Some(at) }
    }

    /// Renders with styles, for `outln!` or `notice!`, quoting `excerpt` if there is one.
    pub(crate) fn render(&self, excerpt: Option<(&Source, Span)>) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let file = escape::line(self.file);
        let title = level.primary_title(escape::terminal(self.message)).id(self.code);
        let mut group = Group::with_title(title);
        let excerpt = excerpt.filter(|&(source, span)| lines_of(source, span).len() <= MAX_QUOTED);
        group = match (excerpt, self.start) {
            (Some((source, span)), _) => group.element(quote(source, span).path(file)),
            (None, Some(at)) => {
                group.element(Origin::path(file).line(at.line).char_column(at.column))
            }
            (None, None) => group.element(Origin::path(file)),
        };
        if let Some(help) = self.help {
            group = group.element(Level::HELP.message(escape::terminal(help)));
        }
        Renderer::styled().render(&[group])
    }
}

/// The whole lines that are shown for `span`.
fn lines_of(source: &Source, span: Span) -> Span {
    let first = source.line(span.start);
    let last = source.line(span.end.saturating_sub(1).max(span.start)).min(first + MAX_LINES - 1);
    Span::new(source.line_span(first).start, source.line_span(last).end)
}

fn quote(source: &Source, span: Span) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
    let text = source.text();
    let start = text.floor_char_boundary(span.start);
    let lines = lines_of(source, span);
    let end = text.floor_char_boundary(span.end.clamp(start, lines.end));
    let [before, marked, after] =
        [lines.start..start, start..end, end..lines.end].map(|part| escape::terminal(&text[part]));
    let marked_range = before.len()..before.len() + marked.len();
    Snippet::source(format!("{before}{marked}{after}"))
        .line_start(source.line(start))
        .annotation(AnnotationKind::Primary.span(marked_range))
}
