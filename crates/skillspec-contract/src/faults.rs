//! Collects faults across the files of one contract.
//!
//! Each file gets its own range in one space of offsets. So the trees of several files can be
//! merged, and a span still says which file it came from.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use skillspec_parser::{Source, Span, nearest, text};

use crate::diagnostic::{Code, Diagnostic, Severity};

/// The most diagnostics of one severity. It bounds the cost of a file that is wrong throughout.
const MAX_FAULTS: usize = 1000;
/// The most names that are compared in search of "did you mean", over a whole contract.
const MAX_COMPARISONS: usize = 200_000;
/// The most names that a help text lists.
const MAX_LISTED: usize = 8;

/// One file of a contract.
pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    /// This file's folder, relative to the root contract's.
    pub(crate) folder: PathBuf,
    pub(crate) source: Arc<Source>,
    pub(crate) start: usize,
    pub(crate) is_v0: bool,
    pub(crate) is_v2: bool,
}

#[derive(Default)]
pub(crate) struct SourceFiles(pub(crate) Vec<SourceFile>);

impl SourceFiles {
    /// Whether the contract that the files make up is v2.
    pub(crate) fn is_v2(&self) -> bool {
        self.0.iter().any(|file| file.is_v2)
    }

    /// The offset at which the next file would start.
    pub(crate) fn end(&self) -> usize {
        self.0.last().map_or(0, |file| file.start + file.source.text().len() + 1)
    }

    pub(crate) fn of(&self, span: Span) -> &SourceFile {
        &self.0[self.0.partition_point(|file| file.start <= span.start) - 1]
    }

    pub(crate) fn diagnostic(
        &self,
        code: Code,
        span: Span,
        message: String,
        help: String,
    ) -> Diagnostic {
        let file = self.of(span);
        let span = Span::new(span.start - file.start, span.end - file.start);
        let position = file.source.position(span.start);
        Diagnostic {
            severity: code.severity(),
            code,
            message,
            help,
            file: file.path.clone(),
            span,
            line: position.line,
            column: position.column,
            source: Arc::clone(&file.source),
        }
    }
}

#[derive(Default)]
pub(crate) struct Faults {
    found: Vec<(Span, Code, String, String)>,
    errors: usize,
    warnings: usize,
    comparisons: usize,
    /// Values that could not be read. The model holds placeholders for them, which are not judged.
    unread: FxHashSet<Span>,
}

impl Faults {
    pub(crate) fn add(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        let count = match code.severity() {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        *count += 1;
        if *count <= MAX_FAULTS {
            self.found.push((span, code, message.into(), help.into()));
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        let unlisted = other.errors.saturating_sub(MAX_FAULTS);
        for (span, code, message, help) in other.found {
            self.add(code, span, message, help);
        }
        self.errors += unlisted;
        self.unread.extend(other.unread);
    }

    pub(crate) fn mark_unread(&mut self, span: Span) {
        self.unread.insert(span);
    }

    pub(crate) fn is_unread(&self, span: Span) -> bool {
        self.unread.contains(&span)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The name that `word` is probably a misspelling of.
    pub(crate) fn nearest<'a>(
        &mut self,
        word: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let allowed = MAX_COMPARISONS - self.comparisons;
        nearest(word, names.into_iter().take(allowed).inspect(|_| self.comparisons += 1))
    }

    /// Help for a `word` that is none of `names`: the nearest one, else `otherwise` and the names.
    pub(crate) fn suggest<'a>(
        &mut self,
        word: &str,
        names: impl Iterator<Item = &'a str> + Clone,
        otherwise: &str,
    ) -> String {
        match self.nearest(word, names.clone()) {
            Some(name) => format!("did you mean `{name}`?"),
            None if names.clone().next().is_none() => otherwise.to_owned(),
            None => format!("{otherwise}, or use one of {}", listed(names)),
        }
    }

    /// The diagnostics in file order. An alias can repeat a fault, which is reported once.
    pub(crate) fn finish(mut self, files: &SourceFiles) -> Vec<Diagnostic> {
        self.found.sort();
        self.found.dedup();
        if self.errors > MAX_FAULTS {
            let message = format!("{} more errors are not shown", self.errors - MAX_FAULTS);
            let help = "fix the errors above, then validate again".to_owned();
            self.found.push((Span::at(0), Code::OverLimit, message, help));
        }
        let placed = self.found.into_iter();
        placed
            .map(|(span, code, message, help)| files.diagnostic(code, span, message, help))
            .collect()
    }
}

/// The first few names in backticks, separated by commas.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = names.into_iter().take(MAX_LISTED + 1).map(|name| format!("`{}`", name.as_ref()));
    text::list_with_ellipsis(quoted, MAX_LISTED)
}
