//! The block of fields at the top of a `SKILL.md`: what was understood, and what was wrong.

mod fences;
mod toml;
mod yaml;

use crate::Span;
use crate::yaml::Node;

/// The frontmatter of a file, with every field that could be read even if others are broken.
#[derive(Debug, Clone, Default)]
pub struct Frontmatter {
    /// `None` if the file has no frontmatter.
    pub syntax: Option<Syntax>,
    /// From the opening fence to the start of the body.
    pub span: Span,
    /// Between the fences.
    pub content: Span,
    /// The top-level fields in file order, repeated keys included.
    pub fields: Vec<Field>,
    /// What a strict reader would reject or misread.
    pub problems: Vec<Problem>,
}

/// The language that the frontmatter is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// YAML between `---` lines, as the specification requires.
    Yaml,
    /// TOML, recognised by `+++` lines or by `=` after the first key.
    Toml,
}

/// One top-level key and its value.
#[derive(Debug, Clone)]
pub struct Field {
    /// The key without any quotes.
    pub key: String,
    /// Where the key is written.
    pub key_span: Span,
    /// The value. For one that is not valid YAML, the text that its author most likely meant.
    pub value: Node,
}

/// A fault in the frontmatter.
#[derive(Debug, Clone)]
pub struct Problem {
    /// Which fault it is.
    pub kind: ProblemKind,
    /// The text at fault. It is empty where only a position is known.
    pub span: Span,
    /// Where a strict parser stops, which can be on a later line than the span's start.
    pub offset: usize,
    /// The fault in words, without its position.
    pub message: String,
}

/// The faults that frontmatter can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    /// The file has no opening fence.
    NoFrontmatter,
    /// Blank lines or a comment stand before the opening fence.
    NotAtStart,
    /// The opening fence has spaces around it.
    PaddedFence,
    /// No fence closes it. The fields up to the first line of prose are still read.
    Unclosed,
    /// The span is a value that YAML rejects as written and accepts in quotes. The field holds the
    /// text as it was meant.
    UnquotedValue {
        /// Whether the fault lies past the value's first line.
        continuation: bool,
    },
    /// A value opens a quote and never closes it.
    UnterminatedQuote,
    /// A map has this key already. The span is the later one.
    RepeatedKey,
    /// Any other syntax error.
    Invalid,
    /// The YAML nests too deeply or its aliases expand too far, so it was not read.
    OverLimit,
    /// Valid YAML, but ` #` ends the description early. The span is the text that is lost.
    CutByComment,
}

impl Problem {
    fn new(kind: ProblemKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, span, offset: span.start, message: message.into() }
    }
}

impl Frontmatter {
    /// Reads the frontmatter from the text of a whole file. It never fails: faults go into
    /// `problems`.
    pub fn parse(text: &str) -> Self {
        let mut frontmatter = fences::locate(text);
        match frontmatter.syntax {
            Some(Syntax::Yaml) => yaml::read(text, &mut frontmatter),
            Some(Syntax::Toml) => toml::read(text, &mut frontmatter),
            None => {}
        }
        frontmatter
    }

    /// The last field named `key`.
    pub fn get(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rev().find(|field| field.key == key)
    }

    /// A scalar field's text, trimmed, unless it is blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.value.text().map(str::trim).filter(|text| !text.is_empty())
    }

    /// A boolean field as clients read it: `true`, `"true"` and `yes` are all on.
    pub fn flag(&self, key: &str) -> Option<bool> {
        crate::fields::switch(self.text(key)?)
    }

    /// A list field. Text is split at commas and spaces outside brackets: `Read, Bash(git add *)`.
    pub fn list(&self, key: &str) -> Vec<String> {
        let Some(text) = self.text(key) else {
            let items = self.get(key).map_or(&[][..], |field| field.value.items());
            return items
                .iter()
                .filter_map(Node::text)
                .map(|item| item.trim().to_owned())
                .collect();
        };
        let mut depth = 0usize;
        let separates = |c: char| {
            match c {
                '(' | '{' => depth += 1,
                ')' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && (c == ',' || c.is_whitespace())
        };
        text.split(separates).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    fn report(&mut self, kind: ProblemKind, span: Span, message: impl Into<String>) {
        self.problems.push(Problem::new(kind, span, message));
    }
}

/// The lines of `span`, each with its place, without line feeds.
fn lines(text: &str, span: Span) -> impl Iterator<Item = (Span, &str)> {
    let mut start = span.start;
    text[span.range()].split_terminator('\n').map(move |line| {
        let place = Span::new(start, start + line.len());
        start = place.end + 1;
        (place, line)
    })
}
