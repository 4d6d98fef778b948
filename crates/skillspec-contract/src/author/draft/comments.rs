//! Finds the rules of an instruction file that stand in its code blocks, and not in sentences.

use skillspec_parser::{CodeBlock, Span};

use super::checks;
use super::document::Document;
use super::occasions::Occasion;
use super::shown::command_lines;
use super::targets::Target;
use super::tokens::{Phrase, tokens};
use super::{Action, Finding, Rule, code};

pub(super) fn findings(document: &Document) -> Vec<Finding> {
    let mut found = Vec::new();
    if document.is_skill() {
        return found;
    }
    for heading in &document.outline.headings {
        if let Some((occasion, block)) =
            Occasion::above(&heading.text).zip(document.code_after(heading.span.end))
        {
            let commands = checks::in_block(document, block).into_iter();
            found
                .extend(commands.map(|it| {
                    checks::rule(&it, &occasion, document, document.quote(heading.span))
                }));
        }
    }
    for block in &document.outline.code_blocks {
        found.extend(commented(document, block));
    }
    found
}

/// "`make lint  # before committing`", and "`api.go  # generated, do not edit`" in a tree of files.
fn commented(document: &Document, block: &CodeBlock) -> Vec<Finding> {
    const MAX_LINE: usize = 300;
    let (source, commands) = (document.prose.source, command_lines(block));
    let first = source.line(block.content.start);
    let mut found = Vec::new();
    // The comment above the lines up to the next gap, if it says when to run them.
    let mut above: Option<(Occasion, Span)> = None;
    for (at, line) in block.text.lines().enumerate().filter(|(_, line)| line.len() <= MAX_LINE) {
        let span = source.line_span(first + at);
        let parts = line.split_once('#').or(line.trim_start().split_once("  "));
        let (subject, comment) = parts.unwrap_or((line, ""));
        let own = Occasion::above(comment)
            .filter(|_| tokens(comment).has("before"))
            .map(|occasion| (occasion, span));
        if subject.trim().is_empty() {
            above = own;
            continue;
        }
        let command =
            commands.binary_search_by_key(&at, |(at, _)| *at).ok().map(|at| &commands[at].1);
        if let Some(((occasion, span), command)) = own.as_ref().or(above.as_ref()).zip(command)
            && checks::is_check(document, command)
        {
            found.push(checks::rule(command, occasion, document, document.quote(*span)));
        } else if let Some(Target { name, calls, stops, passes, .. }) = protected(subject, comment)
        {
            let rule = Rule {
                name,
                quote: document.quote(span),
                action: Action::Deny(calls),
                stops,
                passes,
            };
            found.push(Finding { rule, doubt: None, allowed: Vec::new() });
        }
    }
    found
}

fn protected(subject: &str, comment: &str) -> Option<Target> {
    let words = tokens(comment);
    let forbids = words
        .windows(2)
        .any(|two| two[0].is("not never don't") && two[1].is("edit modify hand-edit touch"));
    let path = subject.trim_matches(|c: char| !c.is_ascii() || " |`-+".contains(c));
    let glob = code::path_glob(path, path.contains('*'))
        .filter(|_| forbids && !words.has("if unless except when"))?;
    // A tree shows only the last part of a path.
    let is_nested = !subject.starts_with(path) && !glob.starts_with("**/");
    Some(Target::write(if is_nested { format!("**/{glob}") } else { glob }, true))
}
