//! YAML frontmatter. If the block is not valid, each field is read on its own, so that one
//! fault costs at most one field.

use super::{Field, Frontmatter, Problem, ProblemKind, fences, lines};
use crate::Span;
use crate::yaml::{self, Kind, Node, Style, Value};

/// Recovery gives every field its own alias budget, so it stops after this many.
const MAX_RECOVERED_FIELDS: usize = 100;

pub(super) fn read(text: &str, found: &mut Frontmatter) {
    match parse(text, found.content) {
        Ok(root) => accept(text, root, found),
        Err(error) if error.over_limit => {
            found.report(ProblemKind::OverLimit, error.span, error.message)
        }
        Err(error) => {
            let known = found.problems.len();
            for entry in entries(text, found.content).into_iter().take(MAX_RECOVERED_FIELDS) {
                recover(text, entry, found);
            }
            if found.problems[known..].iter().all(|p| p.kind == ProblemKind::CutByComment) {
                found.report(ProblemKind::Invalid, error.span, error.message);
            }
        }
    }
}

/// Errors are kept inside `span`, though the parser notices some only at its end.
fn parse(text: &str, span: Span) -> Result<Node, yaml::Error> {
    let last = span.start + text[span.range()].trim_end().len();
    yaml::parse_at(&text[span.range()], span.start)
        .map_err(|error| yaml::Error { span: Span::at(error.span.start.min(last)), ..error })
}

fn accept(text: &str, root: Node, found: &mut Frontmatter) {
    for key in root.repeated_keys() {
        let message = format!("the key `{}` is repeated", key.text().unwrap_or_default());
        found.report(ProblemKind::RepeatedKey, key.span, message);
    }
    let kind = root.kind();
    let Value::Map(entries) = root.value else {
        if kind != Kind::Null {
            let message = format!("expected `key: value` fields, found {}", kind.describe());
            found.report(ProblemKind::Invalid, root.span, message);
        }
        return;
    };
    for (key, value) in entries {
        let name = key.text().unwrap_or(&text[key.span.range()]).to_owned();
        if let Some(lost) = comment_after(text, &value).filter(|_| name == "description") {
            found.report(
                ProblemKind::CutByComment,
                lost,
                "` #` starts a comment and cuts the description",
            );
        }
        found.fields.push(Field { key: name, key_span: key.span, value });
    }
}

fn comment_after(text: &str, value: &Node) -> Option<Span> {
    let Value::Scalar(_, Style::Plain) = value.value else { return None };
    let rest = text[value.span.end..].split('\n').next()?.trim_end();
    let comment = rest.trim_start();
    let end = value.span.end + rest.len();
    (comment.starts_with('#') && comment.len() > 1).then(|| Span::new(end - comment.len(), end))
}

/// Each top-level field with the lines that continue it.
fn entries(text: &str, content: Span) -> Vec<Span> {
    let mut entries: Vec<Span> = Vec::new();
    for (place, line) in lines(text, content) {
        match entries.last_mut() {
            _ if line.trim().is_empty() || line.starts_with('#') => {}
            Some(entry) if fences::separator(line) != Some(':') => entry.end = place.end,
            _ => entries.push(place),
        }
    }
    entries
}

/// Reads one field of a block that is not valid YAML. A value that is still invalid is kept as the
/// text that it most likely stands for, and reported.
fn recover(text: &str, entry: Span, found: &mut Frontmatter) {
    let error = match parse(text, entry) {
        Ok(root) if root.kind() == Kind::Map => return accept(text, root, found),
        Ok(root) => yaml::Error {
            span: root.span,
            message: "expected a space after `:`".into(),
            over_limit: false,
        },
        Err(error) => error,
    };
    let mut problem = Problem::new(ProblemKind::Invalid, error.span, error.message);
    let source = &text[entry.range()];
    let Some((key, rest)) = source.split_once(':').filter(|_| fences::separator(source).is_some())
    else {
        return found.problems.push(problem);
    };
    let (key, raw) = (key.trim_end(), rest.trim());
    let start = entry.end - rest.trim_start().len();
    let span = Span::new(start, start + raw.len());
    if raw
        .strip_prefix('*')
        .is_some_and(|anchor| text[found.content.range()].contains(&format!("&{anchor}")))
    {
        return; // An alias whose anchor is in another field.
    }
    let is_prose = matches!(key, "name" | "description" | "when_to_use");
    if !is_prose && rest.trim_start_matches(' ').starts_with('\n') {
        return found.problems.push(problem); // A broken list or map cannot be read as text.
    }
    let mut meant = raw;
    if let Some(quote) = raw.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        match raw[1..].strip_suffix(quote) {
            Some(inner) => meant = inner,
            None if !raw[1..].contains(quote) => {
                meant = &raw[1..];
                problem = Problem::new(
                    ProblemKind::UnterminatedQuote,
                    span,
                    format!("the quote that opens `{key}` is never closed"),
                );
            }
            None => {}
        }
    }
    let header = raw
        .split_once('\n')
        .filter(|(header, _)| header.starts_with(['|', '>']) && header.trim().len() <= 3);
    if let Some((_, block)) = header {
        meant = block;
    } else if problem.kind == ProblemKind::Invalid && rest.starts_with([' ', '\t', '\n']) {
        let continuation = text[entry.start..problem.offset].contains('\n');
        problem.kind = ProblemKind::UnquotedValue { continuation };
        problem.message =
            format!("the value of `{key}` is not valid YAML as written: {}", problem.message);
        problem.span = span;
    }
    let folded =
        meant.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    found.fields.push(Field {
        key: key.trim_matches(['"', '\'']).to_owned(),
        key_span: Span::new(entry.start, entry.start + key.len()),
        value: Node { span, value: Value::Scalar(folded, Style::Quoted) },
    });
    found.problems.push(problem);
}
