//! What an assertion looks for, in a text or among paths.

use std::path::Path;

use fancy_regex::Regex;
use skillspec_parser::files;
use skillspec_parser::glob::Glob;

/// A phrase, a regular expression, or a text that may be meant as either.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub(crate) text: String,
    is_phrase: bool,
    regex: Option<Box<Regex>>,
}

impl Pattern {
    pub(crate) fn phrase(text: &str) -> Self {
        Self { text: text.to_owned(), is_phrase: true, regex: None }
    }

    /// Eval files are written for Python and JavaScript, so look-around and back-references work.
    pub(crate) fn regex(text: &str, flags: &str) -> Result<Self, String> {
        let flags: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
        let prefix = if flags.is_empty() { flags } else { format!("(?{flags})") };
        let regex = Regex::new(&format!("{prefix}{}", text.replace("[^]", r"[\s\S]")));
        let regex =
            regex.map_err(|error| format!("`{text}` is not a regular expression: {error}"))?;
        Ok(Self { text: text.to_owned(), is_phrase: false, regex: Some(Box::new(regex)) })
    }

    pub(crate) fn either(text: &str, flags: &str) -> Self {
        Self { is_phrase: true, ..Self::regex(text, flags).unwrap_or_else(|_| Self::phrase(text)) }
    }

    /// How often it occurs in `text`. It fails if the search needs too many steps.
    pub(crate) fn count(&self, text: &str) -> Result<usize, String> {
        let as_phrase = if self.is_phrase { text.matches(&self.text).count() } else { 0 };
        let Some(regex) = self.regex.as_ref().filter(|_| as_phrase == 0) else {
            return Ok(as_phrase);
        };
        let counted = regex.find_iter(text).try_fold(0, |count, found| found.map(|_| count + 1));
        counted.map_err(|error| format!("`{}` could not be tried: {error}", self.text))
    }
}

/// A path in the workspace, which may be a glob. A name such as `[id]` also matches itself.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub(crate) text: String,
    glob: Option<Glob>,
}

impl Place {
    pub(crate) fn new(text: &str) -> Result<Self, String> {
        let text = inside(text)?;
        Ok(Self { glob: Glob::path(&text).ok(), text })
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        path == self.text || self.glob.as_ref().is_some_and(|glob| glob.matches(path))
    }

    /// Whether `path` matches, or lies in a folder that does.
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.text == "."
            || Path::new(path).starts_with(&self.text)
            || self.glob.as_ref().is_some_and(|glob| glob.covers(path))
    }
}

/// `path` in its plain form, if it is relative and stays inside its folder.
pub(crate) fn inside(path: &str) -> Result<String, String> {
    let plain = files::normalize(Path::new(path));
    match plain.components().all(|part| matches!(part, std::path::Component::Normal(_))) {
        true => Ok(files::slashed(&plain)),
        false => Err(format!("`{path}` leads out of the workspace")),
    }
}
