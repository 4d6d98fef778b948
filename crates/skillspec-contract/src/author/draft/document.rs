//! A text as the drafter reads it: sentences, with the headings and lead-ins above them.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use skillspec_parser::obligations::sentences;
use skillspec_parser::text::{WordSet, join, one_line};
use skillspec_parser::{Block, BlockKind, CodeBlock, Frontmatter, Outline, Span};

use super::occasions::Occasion;
use super::shown::Shown;
use super::tokens::{Token, tokens};
use super::{Kind, Prose};
use crate::v2::Quote;

static NEGATIONS: WordSet = WordSet::new("never not don");
/// Anything longer is not read as a sentence.
const MAX_SENTENCE: usize = 1_000;
/// Only so many sentences of one paragraph are read.
const MAX_SENTENCES: usize = 100;

pub(super) struct Document<'a> {
    pub(super) prose: &'a Prose<'a>,
    pub(super) text: &'a str,
    /// The `name` of its frontmatter.
    pub(super) name: String,
    pub(super) description: Option<Span>,
    /// Its blocks include the description, and the headings that state a rule.
    pub(super) outline: Outline,
    /// For each block, the item or paragraph that its list stands under.
    parents: Vec<Option<usize>>,
    /// For each heading, the one that it stands under.
    outer: Vec<Option<usize>>,
    /// What each heading or lead-in says of checks. Every block below it asks again.
    pub(super) occasions: RefCell<FxHashMap<String, Option<Occasion>>>,
    shown: OnceCell<Shown>,
    lower: OnceCell<String>,
}

pub(super) struct Sentence<'a> {
    pub(super) span: Span,
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
}

pub(super) struct Cell<'a> {
    /// The header of its column.
    pub(super) header: &'a str,
    pub(super) first_header: &'a str,
    pub(super) row: Vec<&'a str>,
}

/// A sentence in its place.
#[derive(Clone, Copy)]
pub(super) struct Passage<'p, 'a> {
    pub(super) document: &'p Document<'a>,
    pub(super) block: usize,
    pub(super) earlier: &'p [Sentence<'a>],
    pub(super) sentence: &'p Sentence<'a>,
    pub(super) later: &'p [Sentence<'a>],
}

impl<'a> Document<'a> {
    pub(super) fn new(prose: &'a Prose<'a>) -> Self {
        let text = prose.source.text();
        let frontmatter = Frontmatter::parse(text);
        let name = frontmatter.text("name").unwrap_or_default().to_owned();
        let body = Span::new(frontmatter.span.end, text.len());
        let mut outline = Outline::parse(text, body);
        let headings = &outline.headings;
        let outer = nesting(headings.len(), |a, b| headings[a].level < headings[b].level);
        let description = frontmatter.get("description").filter(|_| prose.kind == Kind::Skill);
        let description =
            description.and_then(|field| trimmed(text, field.value.span, "\"'>|- \n"));
        let titles = headings
            .iter()
            .zip(&outer)
            .filter(|(it, _)| it.text.split(' ').count() > 2 && NEGATIONS.any_in(&it.text));
        let titles =
            titles.filter_map(|(it, outer)| Some((trimmed(text, it.span, "#=- \n")?, *outer)));
        let more: Vec<_> = description.map(|span| (span, None)).into_iter().chain(titles).collect();
        let paragraph = |(span, heading)| Block {
            kind: BlockKind::Paragraph,
            span,
            depth: 0,
            quoted: false,
            heading,
        };
        outline.blocks.extend(more.into_iter().map(paragraph));
        outline.blocks.sort_by_key(|block| block.span.start);
        let blocks = &outline.blocks;
        let parents = nesting(blocks.len(), |above, below| {
            blocks[above].depth < blocks[below].depth
                && blocks[above].heading == blocks[below].heading
        });
        Self {
            prose,
            name,
            description,
            text,
            outline,
            parents,
            outer,
            shown: OnceCell::new(),
            lower: OnceCell::new(),
            occasions: RefCell::default(),
        }
    }

    pub(super) fn is_skill(&self) -> bool {
        self.prose.kind == Kind::Skill
    }

    pub(super) fn shown(&self) -> &Shown {
        self.shown.get_or_init(|| Shown::of(self))
    }

    /// Whether the text has any of the space-separated `words`, at the start of a word.
    pub(super) fn mentions(&self, words: &str) -> bool {
        let text = self.lower.get_or_init(|| self.text.to_ascii_lowercase());
        words.split_ascii_whitespace().any(|word| {
            text.match_indices(word).any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
        })
    }

    pub(super) fn block_text(&self, block: usize) -> &'a str {
        &self.text[self.outline.blocks[block].span.range()]
    }

    pub(super) fn sentences(&self, block: usize) -> Vec<Sentence<'a>> {
        let spans = sentences(self.text, self.outline.blocks[block].span).take(MAX_SENTENCES);
        let sentence = |span: Span| {
            let text = &self.text[span.range()];
            let tokens = if text.len() <= MAX_SENTENCE { tokens(text) } else { Vec::new() };
            Sentence { span, text, tokens }
        };
        spans.map(sentence).collect()
    }

    /// The last sentence of `block`, if it introduces what follows.
    pub(super) fn introduction(&self, block: usize) -> Option<&'a str> {
        let Block { span, kind, .. } = self.outline.blocks[block];
        let last = &self.text[sentences(self.text, span).last()?.range()];
        let is_label = last.starts_with("**") && last.ends_with("**");
        let introduces = is_label || last.trim_end_matches(['*', '_']).ends_with(':');
        (last.len() <= MAX_SENTENCE && (introduces || matches!(kind, BlockKind::Item { .. })))
            .then_some(last)
    }

    /// The sentences that introduce the lists around `block`, from the nearest.
    pub(super) fn lead_ins(&self, block: usize) -> impl Iterator<Item = &'a str> {
        let parents = std::iter::successors(self.parents[block], |&at| self.parents[at]);
        parents.take(4).filter_map(|at| self.introduction(at))
    }

    /// The headings above `block`, from the nearest, without the text's title.
    pub(super) fn headings(&self, block: usize) -> impl Iterator<Item = &str> {
        let all = std::iter::successors(self.outline.blocks[block].heading, |&at| self.outer[at]);
        let all = all.map(|at| (at, &self.outline.headings[at]));
        let sections = all.filter(|(at, it)| (*at > 0 || it.level > 1) && it.text.len() < 200);
        sections.map(|(_, heading)| heading.text.as_str())
    }

    /// The code block that comes directly after the byte `offset`.
    pub(super) fn code_after(&self, offset: usize) -> Option<&CodeBlock> {
        let all = &self.outline.code_blocks;
        let next = all.get(all.partition_point(|code| code.span.start < offset))?;
        self.text[offset..next.span.start].chars().all(|c| " \t\r\n>".contains(c)).then_some(next)
    }

    /// The place of `block` in its table, if it is a cell.
    pub(super) fn column(&self, block: usize) -> Option<Cell<'a>> {
        const MAX_ROWS: usize = 200;
        let Block { span, kind, .. } = self.outline.blocks[block];
        if kind != BlockKind::Cell {
            return None;
        }
        let source = self.prose.source;
        let number = source.line(span.start);
        let line = |number| source.slice(source.line_span(number));
        let is_rule = |number: &usize| line(*number).chars().all(|c| "|-: \t>\r\n".contains(c));
        let rule = (2..number).rev().take(MAX_ROWS).find(is_rule)?;
        let cells = |number| line(number).trim().trim_start_matches('|').split('|').map(str::trim);
        let before = &self.text[source.line_span(number).start..span.start];
        let is_short =
            line(number).len() <= 2 * MAX_SENTENCE && line(rule - 1).len() <= MAX_SENTENCE;
        if !is_short || !line(rule).contains('-') {
            return None;
        }
        let column = before.trim_start().trim_start_matches('|').matches('|').count();
        let (first_header, header) = (cells(rule - 1).next()?, cells(rule - 1).nth(column)?);
        Some(Cell { header, first_header, row: cells(number).collect() })
    }

    pub(super) fn quote(&self, span: Span) -> Quote {
        // The further lines of a sentence in a block quote start with its mark.
        let lines = self.text[span.range()].lines().map(|it| it.trim_start_matches(['>', ' ']));
        Quote {
            text: one_line(&join(lines, " ")),
            file: self.prose.file.clone(),
            line: u32::try_from(self.prose.source.line(span.start)).unwrap_or(u32::MAX),
            instead: None,
        }
    }
}

impl<'p, 'a> Passage<'p, 'a> {
    /// Each of the `sentences` of a block.
    pub(super) fn all(
        document: &'p Document<'a>,
        block: usize,
        sentences: &'p [Sentence<'a>],
    ) -> impl Iterator<Item = Self> {
        sentences.iter().enumerate().map(move |(at, sentence)| Self {
            document,
            block,
            earlier: &sentences[..at],
            sentence,
            later: &sentences[at + 1..],
        })
    }

    pub(super) fn words(&self) -> &'p [Token<'a>] {
        &self.sentence.tokens
    }

    /// Whether it is part of the skill's description.
    pub(super) fn is_description(&self) -> bool {
        self.document.description.is_some_and(|span| span.contains(self.sentence.span.start))
    }

    pub(super) fn kind(&self) -> BlockKind {
        self.document.outline.blocks[self.block].kind
    }
}

/// For each of `count` things in order, the nearest earlier one that `contains` it.
fn nesting(count: usize, contains: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent = |at| {
        while open.last().is_some_and(|&above| !contains(above, at)) {
            open.pop();
        }
        let parent = open.last().copied();
        open.push(at);
        parent
    };
    (0..count).map(parent).collect()
}

/// `span` without any of the characters `marks` at its ends.
fn trimmed(text: &str, span: Span, marks: &str) -> Option<Span> {
    let rest = text.get(span.range())?.trim_start_matches(|c| marks.contains(c));
    let start = span.end - rest.len();
    Some(Span::new(start, start + rest.trim_end_matches(|c| marks.contains(c)).len()))
}
