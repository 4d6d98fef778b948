//! The block of fields at the top of a `SKILL.md`: what was understood, and what was wrong.

mod fences;
mod toml;
mod yaml;

use crate::Span;
use crate::yaml::Node;

#[derive(Debug, Clone, Default)]
pub struct Frontmatter {
    /// `None` if the file has no frontmatter.
    pub syntax: Option<Syntax>,
    /// From the opening fence to the start of the body.
    pub span: Span,
    /// Between the fences.
    pub content: Span,
    /// In file order, repeated keys included.
    pub fields: Vec<Field>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Toml,
}

#[derive(Debug, Clone)]
pub struct Field {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

#[derive(Debug, Clone)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    /// Where a strict parser stops, which can be on a later line than the span's start.
    pub offset: usize,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    NoFrontmatter,
    /// Blank lines or a comment stand before the opening fence.
    NotAtStart,
    /// The opening fence has spaces around it.
    PaddedFence,
    Unclosed,
    /// The span is a value that YAML rejects as written and accepts in quotes. The field holds
    /// the text as meant. `continuation` says that the fault is past the value's first line.
    UnquotedValue {
        continuation: bool,
    },
    UnterminatedQuote,
    RepeatedKey,
    /// Any other syntax error.
    Invalid,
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

    /// A switch as hosts read it: `true`, `"true"` and `yes` are all on.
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
