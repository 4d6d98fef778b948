//! One `SKILL.md`, read as far as it can be.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::files::{self, ReadError};
use crate::obligations::{self, Obligation};
use crate::{Frontmatter, Outline, Source, Span, tokens};

/// The name of a skill's entry file.
pub const SKILL_FILE: &str = "SKILL.md";

/// A skill's entry file, parsed. A file with faults still gives a `Skill`, with whatever could be
/// understood.
#[derive(Debug, Clone)]
pub struct Skill {
    path: PathBuf,
    folder_name: String,
    source: Source,
    frontmatter: Frontmatter,
    outline: OnceLock<Outline>,
    obligations: OnceLock<Vec<Obligation>>,
    body_tokens: OnceLock<usize>,
}

impl Skill {
    /// The largest entry file that is read.
    pub const MAX_BYTES: u64 = 2 << 20;

    /// Reads and parses an entry file. It fails only if the file cannot be read; faults in its text
    /// are listed in [`Frontmatter::problems`].
    pub fn read(entry_file: &Path) -> Result<Self, ReadError> {
        Ok(Self::parse(entry_file.to_owned(), Source::read(entry_file, Self::MAX_BYTES)?))
    }

    /// Parses `source` as if it were the file at `path`, which need not exist.
    pub fn parse(path: PathBuf, source: Source) -> Self {
        let absolute = files::normalize(&std::path::absolute(&path).unwrap_or_default());
        let folder_name = absolute.parent().and_then(Path::file_name).unwrap_or_default();
        Self {
            folder_name: folder_name.to_string_lossy().into_owned(),
            frontmatter: Frontmatter::parse(source.text()),
            path,
            source,
            outline: OnceLock::new(),
            obligations: OnceLock::new(),
            body_tokens: OnceLock::new(),
        }
    }

    /// The entry file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds the entry file, or `.` if its path names none.
    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The name of that folder, even if the path gives it only as `.` or `..`.
    pub fn folder_name(&self) -> &str {
        &self.folder_name
    }

    /// The decoded text of the whole entry file.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The fields at the top of the file. It is empty if the file has none.
    pub fn frontmatter(&self) -> &Frontmatter {
        &self.frontmatter
    }

    /// The `name` field, trimmed, unless it is missing or blank.
    pub fn declared_name(&self) -> Option<&str> {
        self.frontmatter.text("name")
    }

    /// The declared name, else the folder's.
    pub fn name(&self) -> &str {
        self.declared_name().unwrap_or(&self.folder_name)
    }

    /// The `description` field, trimmed, unless it is missing or blank.
    pub fn description(&self) -> Option<&str> {
        self.frontmatter.text("description")
    }

    /// Everything after the frontmatter.
    pub fn body_span(&self) -> Span {
        Span::new(self.frontmatter.span.end, self.source.text().len())
    }

    /// The Markdown after the frontmatter.
    pub fn body(&self) -> &str {
        self.source.slice(self.body_span())
    }

    /// The [estimated](tokens::estimate) tokens of the body, counted on first use.
    pub fn body_tokens(&self) -> usize {
        *self.body_tokens.get_or_init(|| tokens::estimate(self.body()))
    }

    /// The body's structure, parsed on first use.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::parse(self.source.text(), self.body_span()))
    }

    /// The body's sentences that demand or forbid something, found on first use.
    pub fn obligations(&self) -> &[Obligation] {
        self.obligations.get_or_init(|| obligations::find(self.source.text(), self.outline()))
    }
}
