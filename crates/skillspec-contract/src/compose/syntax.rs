//! Advice for text that is not YAML, based on the commonest mistakes.

use skillspec_parser::yaml::Error;
use skillspec_parser::{Source, commands};

pub(super) fn help(source: &Source, error: &Error) -> String {
    let text = source.text();
    let line = source.slice(source.line_span(source.line(error.span.start)));
    let rest = text.get(error.span.start..).unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let has_line = |start: &str| text.lines().any(|line| line.starts_with(start));
    let advice = if error.over_limit {
        "nest less, and share items through `include` in place of aliases"
    } else if has_line("```") {
        "remove the Markdown fence (```) around the contract"
    } else if has_line("<<<<<<< ") {
        "resolve the merge conflict that is marked with `<<<<<<<`"
    } else if text.starts_with("---") && has_line("name:") {
        let import = commands::IMPORT_SKILL;
        return format!("this looks like a SKILL.md; `{import}` drafts a contract from one");
    } else if indent.contains('\t') {
        "indent with spaces, not tabs"
    } else if text.contains(":\u{a0}") || indent.contains('\u{a0}') {
        "replace the no-break spaces (U+00A0) after keys and in indents with plain ones"
    } else if rest.starts_with(['*', '&', '@', '`', '%']) {
        "put text that starts with this character in quotes, as in `\"*.md\"`"
    } else if rest.starts_with(':') && line.matches(": ").count() > 1 {
        "put text that has `: ` in quotes"
    } else {
        "check the indentation, and that each bracket and quote is closed"
    };
    advice.to_owned()
}
