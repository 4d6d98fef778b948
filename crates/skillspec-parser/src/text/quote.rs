//! Quotes text for a shell.

use std::borrow::Cow;

/// Quotes `word` so that a POSIX shell reads it as one word.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or(word.into())
}
