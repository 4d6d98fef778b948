//! Wildcard patterns.
//!
//! A [`Glob`] is compiled once and suits a pattern that is matched against many paths. The free
//! functions match without compiling. Hooks use those, because compiling a single glob takes
//! longer than the rest of a hook call.

use std::path::Path;

pub use globset::Error;
use globset::{GlobBuilder, GlobMatcher};

/// A compiled pattern with `*`, `**`, `?`, `[a-z]` and `{a,b}`.
///
/// It deserializes as a [`Glob::path`], ignoring a leading `./` and a trailing `/`.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Glob(GlobMatcher);

impl Glob {
    /// A pattern for paths: only `**` matches across a `/`.
    pub fn path(pattern: &str) -> Result<Self, Error> {
        Ok(Self(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher()))
    }

    /// A pattern that ignores letter case, and whose `*` also matches `/`.
    pub fn loose(pattern: &str) -> Result<Self, Error> {
        Ok(Self(GlobBuilder::new(pattern).case_insensitive(true).build()?.compile_matcher()))
    }

    /// Whether the whole of `path` matches.
    pub fn matches(&self, path: impl AsRef<Path>) -> bool {
        self.0.is_match(path)
    }

    /// Whether `path`, written with `/`, matches or lies in a folder that matches.
    pub fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|part| self.matches(part))
    }
}

impl TryFrom<String> for Glob {
    type Error = Error;

    fn try_from(pattern: String) -> Result<Self, Error> {
        Self::path(pattern.trim_start_matches("./").trim_end_matches('/'))
    }
}

/// The most patterns that [`expand_braces`] makes from one.
pub const MAX_ALTERNATIVES: usize = 256;

/// Whether `text` matches a pattern whose only special character is `*`, which stands for any text.
pub fn matches_stars(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle.split('*').try_fold(inner, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}

/// Whether one name matches a pattern with `*`, `?`, `[a-z]`, `[!a-z]` and `\` escapes.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern, name);
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, retry) = (rest, Some((rest, name)));
            continue;
        }
        let Some(c) = name.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = match_element(pattern, c) {
            (pattern, name) = (rest, &name[c.len_utf8()..]);
            continue;
        }
        let Some((after_star, from)) = retry else { return false };
        (pattern, name) = (after_star, &from[from.chars().next().map_or(0, char::len_utf8)..]);
        retry = Some((pattern, name));
    }
}

/// The rest of `pattern` if its first element matches `c`.
fn match_element(pattern: &str, c: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let matched = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == c,
        '[' => match match_class(chars.as_str(), c) {
            Some((matched, rest)) => return matched.then_some(rest),
            None => c == '[',
        },
        literal => literal == c,
    };
    matched.then_some(chars.as_str())
}

/// Whether `c` is in the character class, and the pattern after its `]`. `None` if it is unclosed.
fn match_class(after_bracket: &str, c: char) -> Option<(bool, &str)> {
    let body = after_bracket.strip_prefix(['!', '^']).unwrap_or(after_bracket);
    let (end, _) = body.char_indices().skip(1).find(|(_, c)| *c == ']')?;
    let members: Vec<char> = body[..end].chars().collect();
    let (mut rest, mut found) = (&members[..], false);
    while let [low, more @ ..] = rest {
        let (high, more) =
            if let ['-', high, more @ ..] = more { (high, more) } else { (low, more) };
        found |= (*low..=*high).contains(&c);
        rest = more;
    }
    Some((found == (body.len() == after_bracket.len()), &body[end + 1..]))
}

/// Whether [`matches_name`] finds no special character in `pattern`.
pub fn is_literal(pattern: &str) -> bool {
    !pattern.contains(['*', '?', '[', '\\'])
}

/// Expands `*.{pem,key}` to `*.pem` and `*.key`. Returns `None` if a brace is unclosed or there
/// would be more than [`MAX_ALTERNATIVES`].
pub fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let Some(open) = pattern.rfind('{') else {
            done.push(pattern);
            continue;
        };
        let (choices, tail) = pattern[open + 1..].split_once('}')?;
        pending
            .extend(choices.split(',').map(|choice| format!("{}{choice}{tail}", &pattern[..open])));
        if done.len() + pending.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_path_pattern_stops_at_a_slash_and_covers_what_is_in_a_folder() {
        let drafts = Glob::try_from("./drafts/*/".to_owned()).unwrap();
        assert!(drafts.matches("drafts/a") && !drafts.matches("drafts/a/SKILL.md"));
        assert!(drafts.covers("drafts/a/SKILL.md") && !drafts.covers("Drafts/a"));
        assert!(Glob::loose("*.PEM").unwrap().matches("keys/a.pem"));
        assert!(Glob::path("[a").is_err());
    }

    proptest! {
        #![proptest_config(xtask::seeded!(600))]

        #[test]
        fn direct_matching_agrees_with_globset(
            pattern in r"(a|b|\*a|\?|\[ab\]|\[!a\]|\[a-c\]){0,4}\*?",
            name in "[abc]{0,6}",
        ) {
            let expected = Glob::path(&pattern).unwrap().matches(&name);
            prop_assert_eq!(matches_name(&pattern, &name), expected);
            if !pattern.contains(['?', '[']) {
                prop_assert_eq!(matches_stars(&pattern, &name), expected);
            }
        }
    }
}
