//! Replaces one top-level key in YAML text without changing any other line.

use std::path::Path;

use skillspec_parser::{Skill, Source, Span};

use crate::loading::{Quirk, quirks};

/// Whether a skill's frontmatter can safely be edited line by line. It must be block-style YAML
/// with a description, without anchors, that no client misreads.
pub(crate) fn is_editable(skill: &Skill) -> bool {
    use Quirk::*;
    let harmless = [FileName, ByteOrderMark, NoName, LongName, CutByComment];
    let text = skill.source().text();
    let is_plain = |region: Span| {
        let yaml = &text[region.range()];
        find(text, region, "description").is_some()
            && !yaml.contains(": &")
            && !yaml.contains("---")
    };
    quirks(skill).iter().all(|quirk| quirk.is_minor() || harmless.contains(quirk))
        && frontmatter(text).is_some_and(is_plain)
}

/// The lines of a file that hold one key and its value.
pub(super) struct Block {
    source: Source,
    /// If the key is absent, this is an empty span at the end of the YAML.
    span: Span,
}

impl Block {
    /// Finds `key` in a YAML file or in a Markdown file's frontmatter. `None` for Markdown without
    /// frontmatter.
    pub(super) fn locate(path: &Path, bytes: Vec<u8>, key: &str) -> Option<Self> {
        let source = Source::decode(bytes);
        let text = source.text();
        let is_markdown = path.extension().is_some_and(|extension| extension == "md");
        let region = if is_markdown { frontmatter(text)? } else { Span::new(0, text.len()) };
        let span = find(text, region, key).unwrap_or(Span::at(region.end));
        Some(Self { source, span })
    }

    pub(super) fn text(&self) -> &str {
        self.source.slice(self.span)
    }

    /// The file with `text` in place of these lines.
    pub(super) fn replaced(&self, text: &str) -> Vec<u8> {
        let before = &self.source.text()[..self.span.start];
        let line_feed = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
        self.source.encode(&self.source.edited(&[(self.span, format!("{line_feed}{text}"))]))
    }
}

/// The lines of `text` within `region`, each with its offset.
fn lines(text: &str, region: Span) -> impl Iterator<Item = (usize, &str)> {
    text[region.range()].split_inclusive('\n').scan(region.start, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line))
    })
}

fn frontmatter(text: &str) -> Option<Span> {
    let mut lines = lines(text, Span::new(0, text.len()));
    let (_, opening) = lines.next().filter(|(_, line)| line.trim_end() == "---")?;
    let (end, _) = lines.find(|(_, line)| line.trim_end() == "---")?;
    Some(Span::new(opening.len(), end))
}

fn find(text: &str, region: Span, key: &str) -> Option<Span> {
    let opens = |line: &str| {
        line.split_once(':')
            .is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key)
    };
    let mut lines = lines(text, region);
    let (start, first) = lines.find(|(_, line)| opens(line))?;
    let rest = lines
        .take_while(|(_, line)| line.starts_with([' ', '\t', '\n', '#']) || line.starts_with("- "));
    let last = rest.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#')).last();
    let (offset, line) = last.unwrap_or((start, first));
    Some(Span::new(start, offset + line.len()))
}
