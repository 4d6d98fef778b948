//! Diagnostics as the workflow commands that make GitHub Actions annotate a line.

use std::path::Path;

use skillspec_parser::{files, git};

use crate::snippet::{Diagnostic, Severity};
use crate::{escape, output};

/// Prints one annotation.
pub(crate) fn annotate(diagnostic: &Diagnostic<'_>) {
    let file = from_repository(diagnostic.file);
    output::raw(command(&Diagnostic { file: &file, ..*diagnostic }) + "\n");
}

/// `file` from the top of the checkout, which is how GitHub finds it. That is the repository of the
/// working directory if it holds the file, and otherwise the file's own.
pub(crate) fn from_repository(file: &str) -> String {
    let cwd = std::env::current_dir().unwrap_or_default();
    let path = files::normalize(&cwd.join(file));
    let mut tops = [&cwd, &path].into_iter().filter_map(|it| git::repository_of(it));
    let inside = tops.find_map(|top| path.strip_prefix(top).ok());
    inside
        .filter(|_| path.parent().is_some_and(Path::exists))
        .map_or_else(|| file.to_owned(), files::slashed)
}

fn command(diagnostic: &Diagnostic<'_>) -> String {
    let data = |text: &str| escape::terminal(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let at = diagnostic.start.map(|at| format!(",line={},col={}", at.line, at.column));
    let help = diagnostic.help.map(|help| format!("\nhelp: {help}"));
    format!(
        "::{level} file={}{},title={}::{}",
        property(diagnostic.file),
        at.unwrap_or_default(),
        property(diagnostic.code),
        data(&format!("{}{}", diagnostic.message, help.unwrap_or_default()))
    )
}

#[test]
fn text_cannot_start_another_command() {
    let diagnostic = Diagnostic {
        severity: Severity::Warning,
        code: "a:b",
        message: "100%\n::error::no\r",
        help: Some("fix it"),
        file: "x,y.yml",
        start: Some(skillspec_parser::Position { line: 2, column: 3 }),
    };
    assert_eq!(
        command(&diagnostic),
        "::warning file=x%2Cy.yml,line=2,col=3,title=a%3Ab::100%25%0A::error::no\\u{d}%0Ahelp: fix it"
    );
}
