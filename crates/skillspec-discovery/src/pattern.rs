//! The wildcards that settings use for names.

use serde::Deserialize;
use skillspec_parser::glob::{self, Glob};

/// A glob for the name of a skill, program, host, path or variable. It ignores letter case, and
/// its `*` also matches `/`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct NamePattern(pub(crate) Glob);

impl TryFrom<String> for NamePattern {
    type Error = glob::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Glob::loose(text.strip_suffix("/**").unwrap_or(&text).trim_end_matches('/')).map(Self)
    }
}
