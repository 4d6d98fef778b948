//! Where the frontmatter starts and ends, also when its fences are not quite right.

use super::{Frontmatter, ProblemKind, Syntax, lines};
use crate::Span;

pub(super) fn locate(text: &str) -> Frontmatter {
    let mut found = Frontmatter::default();
    let start = skip_preamble(text);
    let mut rest = lines(text, Span::new(start, text.len()));
    let first_line = Span::new(0, text.find('\n').unwrap_or(text.len()));
    let after = |line: Span| (line.end + 1).min(text.len());
    let opening = rest.next().filter(|(_, line)| matches!(line.trim_end(), "---" | "+++"));
    // Anywhere but at the very start, dashes are a horizontal rule unless a field follows.
    let opening = opening
        .filter(|(line, _)| start == 0 || separator(text[line.end..].trim_start()).is_some());
    let Some((opening, fence)) = opening else {
        found.report(ProblemKind::NoFrontmatter, first_line, "the file does not start with `---`");
        return found;
    };
    if start > first_line.end {
        found.report(ProblemKind::NotAtStart, first_line, "the opening `---` is not on line 1");
    } else if start > 0 || fence.len() > 3 {
        found.report(ProblemKind::PaddedFence, first_line, "line 1 has spaces around `---`");
    }
    let content = after(opening);
    let (end, body) = match rest.find(|(_, line)| line.trim_end() == &fence[..3]) {
        Some((closing, _)) => (closing.start, after(closing)),
        None => {
            let message = format!("no `{}` line closes the frontmatter", &fence[..3]);
            found.report(ProblemKind::Unclosed, opening, message);
            let mut rest = lines(text, Span::new(content, text.len()));
            let prose =
                rest.find(|(_, line)| !line.starts_with([' ', '-']) && separator(line).is_none());
            let end = prose.map_or(text.len(), |(line, _)| line.start);
            (end, end)
        }
    };
    found.span = Span::new(start, body);
    found.content = Span::new(content, end);
    let is_toml = fence.starts_with('+')
        || lines(text, found.content).find_map(|(_, line)| separator(line)) == Some('=');
    found.syntax = Some(if is_toml { Syntax::Toml } else { Syntax::Yaml });
    found
}

/// The offset after any leading white space and HTML comments.
fn skip_preamble(text: &str) -> usize {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|rest| rest.split_once("-->")) {
        rest = after.trim_start();
    }
    text.len() - rest.len()
}

/// The `:` or `=` after the key, if `line` starts like a field.
pub(super) fn separator(line: &str) -> Option<char> {
    let rest = line.trim_start_matches(|c: char| c.is_alphanumeric() || "-_.\"'".contains(c));
    let next = rest.trim_start_matches(' ').chars().next();
    next.filter(|c| rest.len() < line.len() && !line.starts_with('-') && matches!(c, ':' | '='))
}
