//! Diagnostics as the workflow commands that make GitHub Actions annotate a line.

use crate::snippet::{Diagnostic, Severity};
use crate::{escape, output};

/// Prints one annotation. Its `file` must lead from the root of the checkout.
pub(crate) fn annotate(diagnostic: &Diagnostic<'_>) {
    output::raw(command(diagnostic) + "\n");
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
