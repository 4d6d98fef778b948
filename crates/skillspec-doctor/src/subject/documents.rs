//! The text files of a skill or plugin.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use skillspec_harness::loader::RENDERING_FILE;
use skillspec_parser::text::SHELL_LANGUAGES;
use skillspec_parser::{Bundle, CodeBlock, Frontmatter, Heading, Outline, Skill, Source, Span};

use crate::text::{self, WordSet};

/// The most that is read of one skill's other files.
const MAX_TOTAL_BYTES: u64 = 32 << 20;

static OTHER_TEXT: WordSet = WordSet::new(
    "txt json jsonc jsonl yaml yml toml ini cfg conf env pem key html xml rb pl ps1 bat cmd go rs \
     r php lua fish sql template tmpl properties npmrc",
);
static SAMPLES: WordSet =
    WordSet::new("asset assets template templates example examples sample samples fixtures");
static TESTS: WordSet = WordSet::new("test tests eval evals");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Markdown,
    Shell,
    Python,
    JavaScript,
    Other,
}

pub(crate) struct Document<'a> {
    /// From the skill's folder.
    pub(crate) path: String,
    pub(crate) language: Language,
    /// How many references lead to it from the entry file, if any do.
    pub(crate) depth: Option<usize>,
    source: Cow<'a, Source>,
    /// The skill's own outline, which the entry file borrows so that it is not parsed twice.
    lent_outline: Option<&'a Outline>,
    outline: OnceCell<Outline>,
}

impl<'a> Document<'a> {
    /// A file whose language follows from its name, or else from its first line.
    pub(crate) fn new(path: String, source: Source) -> Self {
        let named = by_name(&path).filter(|language| *language != Language::Other);
        let language = named.or_else(|| by_first_line(source.text())).unwrap_or(Language::Other);
        let (source, outline) = (Cow::Owned(source), OnceCell::new());
        Self { path, language, depth: None, source, lent_outline: None, outline }
    }

    pub(crate) fn entry(skill: &'a Skill) -> Self {
        Self {
            path: skill.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            language: Language::Markdown,
            depth: Some(0),
            source: Cow::Borrowed(skill.source()),
            lent_outline: Some(skill.outline()),
            outline: OnceCell::new(),
        }
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn text(&self) -> &str {
        self.source.text()
    }

    /// The structure of a Markdown document, parsed on first use.
    pub(crate) fn outline(&self) -> Option<&Outline> {
        let parse = || {
            let body = Span::new(Frontmatter::parse(self.text()).span.end, self.text().len());
            Outline::parse(self.text(), body)
        };
        let outline = || self.lent_outline.unwrap_or_else(|| self.outline.get_or_init(parse));
        (self.language == Language::Markdown).then(outline)
    }

    pub(crate) fn code_block_at(&self, offset: usize) -> Option<&CodeBlock> {
        let blocks = &self.outline()?.code_blocks;
        let next = blocks.get(blocks.partition_point(|block| block.span.end <= offset));
        next.filter(|block| block.span.contains(offset))
    }

    pub(crate) fn heading_above(&self, offset: usize) -> Option<&Heading> {
        let headings = &self.outline()?.headings;
        headings[..headings.partition_point(|heading| heading.span.start <= offset)].last()
    }

    /// The code blocks that are labelled as shell commands.
    pub(crate) fn shell_blocks(&self) -> impl Iterator<Item = &CodeBlock> {
        let blocks = self.outline().into_iter().flat_map(|outline| &outline.code_blocks);
        blocks.filter(|block| SHELL_LANGUAGES.has(&block.language))
    }

    /// Whether it is a test, a generated file or material for the user's project. Such a file says
    /// nothing about the skill itself.
    pub(crate) fn is_sample(&self) -> bool {
        SAMPLES.any_in(&self.path) || is_test(&self.path) || self.path == RENDERING_FILE
    }
}

pub(crate) fn is_test(path: &str) -> bool {
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
    let name = text::file_name(path);
    folders.split('/').any(|folder| TESTS.has(folder))
        || name.starts_with("test_")
        || [".test.", "_test.", "evals."].iter().any(|mark| name.contains(mark))
}

/// Reads the bundle's text files but `skip`. Also returns the Markdown files and scripts that
/// could not be read, with the reason.
pub(crate) fn read(
    folder: &Path,
    bundle: &Bundle,
    skip: &str,
) -> (Vec<Document<'static>>, Vec<(String, String)>) {
    let named = bundle.files.iter().filter(|file| file.path != skip && file.bytes > 0);
    let mut files: Vec<_> = named.filter_map(|file| Some((file, by_name(&file.path)?))).collect();
    files.sort_by_key(|(_, language)| *language == Language::Other);
    let (mut documents, mut unread) = (Vec::new(), Vec::new());
    let mut room = MAX_TOTAL_BYTES;
    for (file, language) in files {
        let source = match room.checked_sub(file.bytes) {
            _ if file.bytes > Skill::MAX_BYTES => Err(too_large(Skill::MAX_BYTES)),
            None => Err(format!("the skill has more than {} MiB of text", MAX_TOTAL_BYTES >> 20)),
            Some(left) => {
                room = left;
                Source::read(&folder.join(&file.path), Skill::MAX_BYTES).map_err(|e| reason(&e))
            }
        };
        let path = file.path.clone();
        match source {
            Ok(source) if language == Language::Other && source.text().contains('\0') => {}
            Ok(source) => documents.push(Document::new(path, source)),
            Err(reason) if language != Language::Other => unread.push((path, reason)),
            Err(_) => {}
        }
    }
    (documents, unread)
}

/// Why a file could not be read, without its path.
pub(crate) fn reason(error: &skillspec_parser::files::ReadError) -> String {
    use skillspec_parser::files::ReadError;
    match error {
        ReadError::Io { cause, .. } => cause.to_string(),
        ReadError::NotAFile { .. } => "it is not a regular file".to_owned(),
        ReadError::TooLarge { limit, .. } => too_large(*limit),
    }
}

fn too_large(limit: u64) -> String {
    format!("it is larger than the limit of {} bytes", text::number(limit as usize))
}

pub(crate) fn by_name(path: &str) -> Option<Language> {
    match text::extension(path).to_ascii_lowercase().as_str() {
        "md" | "markdown" | "mdx" => Some(Language::Markdown),
        "sh" | "bash" | "zsh" | "ksh" | "command" => Some(Language::Shell),
        "py" => Some(Language::Python),
        "js" | "mjs" | "cjs" | "ts" | "mts" => Some(Language::JavaScript),
        other => (other.is_empty() || OTHER_TEXT.has(other)).then_some(Language::Other),
    }
}

fn by_first_line(text: &str) -> Option<Language> {
    text::words(text::line_after(text.strip_prefix("#!")?, 0)).find_map(|word| match word {
        "sh" | "bash" | "zsh" | "dash" => Some(Language::Shell),
        "python" | "python3" | "uv" => Some(Language::Python),
        "node" | "bun" | "deno" => Some(Language::JavaScript),
        _ => None,
    })
}
