//! Finds the prose that a `read` reference names.
//!
//! | reference | prose |
//! |---|---|
//! | `FILE` | everything after the frontmatter |
//! | `FILE#heading` | that section with its subsections, by GitHub anchor or by the heading's text |
//! | `FILE#heading/3` | the section's third numbered item; `FILE#/3` counts before any heading |
//! | `FILE#L10-L20`, `FILE#L10` | those lines |

use std::collections::hash_map::Entry;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use skillspec_parser::files::{self, Canonical, ReadError};
use skillspec_parser::git;
use skillspec_parser::{Block, BlockKind, Heading, Skill, Source, Span, slug};

/// The size of the largest file of prose that is read.
pub const MAX_BYTES: u64 = 4 << 20;

/// The lines of prose that a reference names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// The file, from the contract's folder.
    pub file: PathBuf,
    /// The heading, if the reference names one.
    pub heading: Option<String>,
    /// The first line, counted from 1.
    pub first_line: usize,
    /// The last line that is not blank.
    pub last_line: usize,
    /// The lines, without a final line feed.
    pub text: String,
}

/// Why a reference names no prose.
#[derive(Debug, thiserror::Error)]
pub enum ProseError {
    /// The file could not be read.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// The file has no such heading.
    #[error("`{file}` has no heading `{wanted}`")]
    NoHeading {
        /// The file, as the reference names it.
        file: String,
        /// What follows the `#`.
        wanted: String,
        /// The anchors of the file's headings.
        anchors: Vec<String>,
    },
    /// The section has fewer numbered items.
    #[error("`{reference}` names a numbered item, but its section has {items}")]
    NoItem {
        /// The whole reference.
        reference: String,
        /// How many numbered items the section has.
        items: usize,
    },
    /// The lines are past the end of the file, or in the wrong order.
    #[error("`{reference}` is not a range within the file's {lines} lines")]
    NoLines {
        /// The whole reference.
        reference: String,
        /// How many lines the file has.
        lines: usize,
    },
}

/// Resolves one reference from the contract's folder `dir`.
pub fn resolve(dir: &Path, reference: &str) -> Result<Section, ProseError> {
    Library::new(dir).resolve(reference)
}

/// Resolves many references, reading each file once.
pub struct Library {
    dir: PathBuf,
    files: FxHashMap<String, Skill>,
}

impl Library {
    /// A library of the files under the contract's folder `dir`.
    pub fn new(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), files: FxHashMap::default() }
    }

    /// The prose that `reference` names.
    pub fn resolve(&mut self, reference: &str) -> Result<Section, ProseError> {
        let (source, span, heading) = self.locate(reference)?;
        let text = source.slice(span).trim_end();
        let first_line = source.line(span.start + text.len() - text.trim_start().len());
        let last_line = source.line(span.start + text.len());
        let lines = Span::new(source.line_span(first_line).start, span.start + text.len());
        Ok(Section {
            file: split(reference).0.into(),
            heading: heading.map(|heading| heading.text.clone()),
            first_line,
            last_line,
            text: if text.is_empty() { String::new() } else { source.slice(lines).to_owned() },
        })
    }

    pub(crate) fn locate(
        &mut self,
        reference: &str,
    ) -> Result<(&Source, Span, Option<&Heading>), ProseError> {
        let (file, anchor) = split(reference);
        let prose = match self.files.entry(file.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let path = self.dir.join(file);
                if links_out(&self.dir, Path::new(file)) {
                    let cause = std::io::Error::other("a link leads it out of the skill");
                    return Err(ReadError::Io { path, cause }.into());
                }
                let source = Source::read(&path, MAX_BYTES)?;
                new.insert(Skill::parse(path, source))
            }
        };
        let (span, heading) = find(prose, reference, anchor)?;
        Ok((prose.source(), span, heading))
    }
}

/// Whether a link leads `file` away from the skill in `dir`, to what may be a private file.
///
/// A link may stay in the skill, go to where its contract really lies, as when each file is linked
/// from a checkout, or go to a file of the same repository that is not hidden.
fn links_out(dir: &Path, file: &Path) -> bool {
    let Ok(real) = dir.join(file).canonical() else { return false };
    let home = files::real_path(if dir == "" { Path::new(".") } else { dir });
    if real.starts_with(&home) || real == files::normalize(&home.join(file)) {
        return false;
    }
    let contract = home.join(crate::FILE_NAME).canonical().unwrap_or_default();
    let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
    let mut places = contract.parent().into_iter().chain(git::repository_of(&home));
    !places.any(|place| real.strip_prefix(place).is_ok_and(|way| !way.components().any(is_hidden)))
}

fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').map_or((reference, ""), |(file, anchor)| (file, anchor.trim()))
}

pub(crate) fn find<'a>(
    prose: &'a Skill,
    reference: &str,
    anchor: &str,
) -> Result<(Span, Option<&'a Heading>), ProseError> {
    if anchor.is_empty() {
        return Ok((prose.body_span(), None));
    }
    if let Some((first, last)) = line_range(anchor) {
        let (source, reference) = (prose.source(), reference.to_owned());
        let lines = source.text().lines().count();
        if first == 0 || first > last || last > lines {
            return Err(ProseError::NoLines { reference, lines });
        }
        return Ok((Span::new(source.line_span(first).start, source.line_span(last).end), None));
    }
    let headings = &prose.outline().headings;
    let by_anchor = |name: &str| headings.iter().find(|heading| heading.slug == name);
    let exact = |name: &str| {
        by_anchor(name).or_else(|| headings.iter().find(|heading| heading.text == name))
    };
    let loose = |name: &str| exact(name).or_else(|| by_anchor(&slug(name.trim_start_matches('#'))));
    let item =
        anchor.rsplit_once('/').and_then(|(name, number)| Some((name, number.parse().ok()?)));
    let (name, number) = match item {
        Some((name, number)) if exact(anchor).is_none() => (name, Some(number)),
        _ => (anchor, None),
    };
    let heading = loose(name).filter(|_| !name.is_empty());
    let section = match heading {
        Some(heading) => heading.section,
        None if name.is_empty() => {
            let body = prose.body_span();
            Span::new(body.start, headings.first().map_or(body.end, |first| first.span.start))
        }
        None => {
            let anchors = headings.iter().map(|heading| heading.slug.clone()).collect();
            return Err(ProseError::NoHeading {
                file: split(reference).0.to_owned(),
                wanted: name.to_owned(),
                anchors,
            });
        }
    };
    let span = number.map_or(Ok(section), |number| numbered_item(prose, section, number));
    Ok((
        span.map_err(|items| ProseError::NoItem { reference: reference.to_owned(), items })?,
        heading,
    ))
}

fn line_range(anchor: &str) -> Option<(usize, usize)> {
    let range = anchor.strip_prefix('L')?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    Some((first.parse().ok()?, last.trim_start_matches('L').parse().ok()?))
}

/// The `number`th top-level numbered item of `section`, or how many there are.
///
/// Authors often leave a step's code or notes unindented, so an item runs on to the next number.
/// The last one of a list ends at the first prose outside it.
fn numbered_item(prose: &Skill, section: Span, number: usize) -> Result<Span, usize> {
    let (source, outline) = (prose.source(), prose.outline());
    let numbered = |block: &Block| match block.kind {
        BlockKind::Item { number, .. } if block.depth == 1 && !block.quoted => number,
        _ => None,
    };
    let line_start = |offset| source.line_span(source.line(offset)).start;
    let blocks = outline.blocks.iter().filter(|block| section.contains(block.span.start));
    let items: Vec<_> = blocks.clone().filter(|block| numbered(block).is_some()).collect();
    let item = number.checked_sub(1).and_then(|index| items.get(index)).ok_or(items.len())?;
    let start = item.span.start;
    let is_outside = |block: &&Block| {
        block.span.start > start
            && (block.depth == 0
                || (block.depth == 1 && matches!(block.kind, BlockKind::Item { .. })))
    };
    let next = items.get(number).copied().filter(|next| numbered(next) > numbered(item));
    let next = next.or_else(|| blocks.clone().find(is_outside)).map(|block| block.span.start);
    let heading = outline.headings.iter().map(|heading| heading.span.start).find(|&at| at > start);
    let end = next.into_iter().chain(heading).min().map_or(section.end, line_start);
    Ok(Span::new(line_start(start), end.max(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROSE: &str = "---\nname: a\n---\n\n1. Open\n\n# Run it\n\n1. Build\n\n```\n# no heading\n```\n\n2. Test\n   - twice\n\nAfter.\n\n## Notes\n\nOne.\n\n# Notes\n\nTwo.\n";

    fn lines(reference: &str) -> Result<(usize, usize, String), String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.md"), PROSE.replace('\n', "\r\n")).unwrap();
        let section = resolve(folder.path(), reference).map_err(|error| error.to_string())?;
        Ok((section.first_line, section.last_line, section.text))
    }

    #[test]
    fn every_form_of_reference_gives_its_lines() {
        for (reference, first, last) in [
            ("a.md", 5, 26),
            ("a.md#run-it", 7, 22),
            ("a.md#Run it", 7, 22),
            ("a.md#notes", 20, 22),
            ("a.md#notes-1", 24, 26),
            ("a.md#/1", 5, 5),
            ("a.md#run-it/1", 9, 13),
            ("a.md#run-it/2", 15, 16),
            ("a.md#L9-L11", 9, 11),
            ("a.md#L26", 26, 26),
        ] {
            let expected = PROSE.lines().collect::<Vec<_>>()[first - 1..last].join("\n");
            assert_eq!(lines(reference), Ok((first, last, expected)), "{reference}");
        }
    }

    #[test]
    fn a_reference_to_nothing_says_what_is_there() {
        assert_eq!(lines("a.md#no heading").unwrap_err(), "`a.md` has no heading `no heading`");
        assert!(lines("a.md#run-it/3").unwrap_err().ends_with("its section has 2"));
        assert!(lines("a.md#L20-L27").unwrap_err().ends_with("26 lines"));
    }
}
