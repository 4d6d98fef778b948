//! Holds what a model quotes against the prose.

use serde_json::Value;
use skillspec_parser::obligations::sentences;
use skillspec_parser::text::one_line;
use skillspec_parser::{Outline, Span};

use crate::author::draft::Prose;
use crate::author::update::{Sentences, words};
use crate::v2::Quote;

/// The fewest words that count as a quote of a longer sentence.
const MIN_WORDS: usize = 4;
/// The most characters that a denial repeats.
const MAX_CHARS: usize = 600;

/// The files that rules may quote.
pub(super) struct Texts<'a>(Vec<Text<'a>>);

struct Text<'a> {
    prose: &'a Prose<'a>,
    words: Sentences<'a>,
    sentences: Vec<Span>,
    /// The text with single spaces, and without the backslashes that continue a command.
    unwrapped: String,
}

impl<'a> Texts<'a> {
    pub(super) fn new(all: &'a [Prose<'a>]) -> Self {
        let index = |prose: &'a Prose<'a>| {
            let text = prose.source.text();
            let blocks = Outline::parse(text, Span::new(0, text.len())).blocks;
            Text {
                prose,
                words: Sentences::new(prose.source),
                sentences: blocks.iter().flat_map(|block| sentences(text, block.span)).collect(),
                unwrapped: one_line(&text.replace("\\\n", " ")),
            }
        };
        Self(all.iter().map(index).collect())
    }

    /// The sentences that `rule` quotes, whole and as their author wrote them. The model's own `file`
    /// and `line` only choose among several places.
    pub(super) fn quote(&self, rule: &Value) -> Result<Quote, String> {
        let quoted = rule["quote"].as_str().ok_or("it has no `quote`")?;
        let near = rule["line"].as_u64().unwrap_or(0) as usize;
        let found = self.0.iter().filter_map(|text| Some((text, text.words.find(quoted, near)?)));
        let named = rule["file"].as_str().unwrap_or_default();
        let nearest = found.min_by_key(|(text, _)| !text.prose.file.ends_with(named));
        let (text, span) = nearest.ok_or("its `quote` is not in the prose")?;
        let (source, whole) = (text.prose.source, text.whole(span));
        let sentence = one_line(source.slice(whole));
        if words(quoted).count() < words(&sentence).count().min(MIN_WORDS) {
            return Err("its `quote` is only a few words of a sentence".to_owned());
        }
        let (sentence, start) = match sentence.chars().count() > MAX_CHARS {
            true => (one_line(source.slice(span)), span.start),
            false => (sentence, whole.start),
        };
        if sentence.chars().count() > MAX_CHARS {
            return Err(format!("its `quote` is longer than {MAX_CHARS} characters"));
        }
        let (file, line) = (text.prose.file.clone(), source.line(start) as u32);
        Ok(Quote { text: sentence, file, line, instead: None })
    }

    /// Whether the prose gives each command of `line`. A skill names its scripts from its own folder.
    pub(super) fn has_commands(&self, line: &str) -> bool {
        line.replace("${skill}/", "").split("&&").map(one_line).all(|command| {
            let ends_word = |next: Option<char>| !next.is_some_and(char::is_alphanumeric);
            let gives = |Text { unwrapped, .. }: &Text| {
                unwrapped.match_indices(&command).any(|(at, _)| {
                    ends_word(unwrapped[..at].chars().next_back())
                        && ends_word(unwrapped[at + command.len()..].chars().next())
                })
            };
            !command.is_empty() && self.0.iter().any(gives)
        })
    }
}

impl Text<'_> {
    /// `span`, widened to whole sentences. In a heading or a code block, a line stands for one.
    fn whole(&self, span: Span) -> Span {
        let source = self.prose.source;
        let around = |offset: usize| {
            let sentence = self.sentences.iter().find(|one| one.range().contains(&offset));
            sentence.copied().unwrap_or_else(|| source.line_span(source.line(offset)))
        };
        Span::new(around(span.start).start, around(span.end - 1).end)
    }
}
