//! Finds the patterns that could never match what their author meant.

use skillspec_parser::glob;
use skillspec_parser::shell;

use super::host;

const MAX_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PatternKind {
    Run,
    Read,
    Write,
    Fetch,
    Call,
}

impl PatternKind {
    /// In the order of [`crate::model::Tool::patterns`].
    pub(crate) const ALL: [Self; 5] = [Self::Run, Self::Read, Self::Write, Self::Fetch, Self::Call];
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct PatternError {
    message: &'static str,
    hint: String,
}

impl PatternError {
    pub(crate) fn hint(&self) -> &str {
        &self.hint
    }
}

fn fault(message: &'static str, hint: impl Into<String>) -> Result<(), PatternError> {
    Err(PatternError { message, hint: hint.into() })
}

pub(crate) fn check_pattern(kind: PatternKind, pattern: &str) -> Result<(), PatternError> {
    if pattern.trim().is_empty() {
        return fault("the pattern is empty", "write one, or remove the entry");
    }
    if pattern.len() > MAX_BYTES {
        return fault("the pattern is longer than 1,024 bytes", "split it into several patterns");
    }
    if kind == PatternKind::Run {
        return check_run(pattern);
    }
    if glob::expand_braces(pattern).is_none() {
        let most = glob::MAX_ALTERNATIVES;
        return fault(
            "the braces are unclosed or give too many choices",
            format!("close each `{{`, and keep to {most} choices"),
        );
    }
    if pattern
        .rfind('[')
        .is_some_and(|at| !pattern[at..].contains(']') && !pattern[..at].ends_with('\\'))
    {
        return fault("a `[` is not closed", r"close it, or write `\[` for the character itself");
    }
    match kind {
        PatternKind::Read | PatternKind::Write => check_path(pattern),
        PatternKind::Fetch if pattern.contains(['/', ' ', '@']) => {
            let rest = host::split_scheme(pattern).map_or(pattern, |(_, rest)| rest);
            let name = rest.split(['/', ' ']).next().unwrap_or(rest);
            fault("a `fetch` pattern is a host, not a URL", format!("write `{name}`"))
        }
        PatternKind::Call if pattern.contains([' ', '(']) => fault(
            "a `call` pattern is the name of a tool",
            "match commands with `run`, and paths with `read` or `write`",
        ),
        _ => Ok(()),
    }
}

fn check_run(pattern: &str) -> Result<(), PatternError> {
    let Some(words) = shlex::split(pattern).filter(|words| !words.is_empty()) else {
        return fault(
            "the pattern has an unclosed quote, or is only a comment",
            "write a program and its subcommands, as in `git push`",
        );
    };
    let operator = |word: &String| shell::listed("| || & && ; > >> < 2> 2>&1", word);
    if pattern.contains('\n') || words.iter().any(operator) {
        return fault(
            "a `run` pattern is one command",
            "give each command its own pattern, and match redirections with `read` or `write`",
        );
    }
    if words[0].starts_with('-') || words[0].contains('=') {
        return fault(
            "a `run` pattern starts with a program",
            "put the program first; use `*` for any program",
        );
    }
    Ok(())
}

fn check_path(pattern: &str) -> Result<(), PatternError> {
    if pattern.starts_with('!') {
        return fault(
            "a path pattern cannot be negated",
            "bind the exception to a name of its own, and `allow` it in the rule",
        );
    }
    if pattern.starts_with('$') {
        return fault(
            "variables are not expanded in a path pattern",
            "paths start at the project root; use `~/` for the home folder, or in skillspec/v2 a parameter",
        );
    }
    let misuses_stars = |glob: &str| {
        glob.split('/').any(|part| part != "**" && part.contains("**") && !part.contains('{'))
    };
    let alternatives = glob::expand_braces(pattern).unwrap_or_default();
    if misuses_stars(pattern) && alternatives.iter().any(|one| misuses_stars(one)) {
        return fault(
            "`**` stands for whole folders only",
            "write `**/*.ext` for files at any depth, or `*` within one name",
        );
    }
    Ok(())
}
