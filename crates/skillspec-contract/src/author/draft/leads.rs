//! Reads the lead-ins, headings and column headers that forbid everything below them, as "Never:"
//! and "Ask first:" do.

use skillspec_parser::text::WordSet;
use skillspec_parser::{BlockKind, CodeBlock};

use super::document::{Cell, Document, Passage};
use super::limits::{Limits, is_consent};
use super::orders::{Order, VERDICTS, clause_start};
use super::shown::CROSSES;
use super::tokens::{Phrase, Token, tokens};
use super::verbs::{Form, verb};

static CUES: WordSet = WordSet::new(
    "never not don dont donts forbidden prohibited banned disallowed limits ask approval confirmation
    permission protected generated avoid",
);
static OTHERWISE: WordSet =
    WordSet::new("instead use always allowed safe fine may okay ok except if when");
const FILLER: &str = "do any of the following these this things ever list commands command files file
    directories folders paths directly manually by hand actions operations patterns rules and or apis
    strictly absolutely hard are is to what you must will should shall may always in under circumstances tools them git shell
    be";

/// What a lead-in says of each item.
pub(super) struct Lead {
    verbs: Vec<Token<'static>>,
    limits: Limits,
}

impl Lead {
    pub(super) fn read(text: &str) -> Option<Self> {
        if !CUES.any_in(text) {
            return None;
        }
        let (outside, bracketed) = tokens(text).split_brackets();
        // "Generated files (do not edit)".
        let aside = || {
            Self::of_clause(&bracketed)
                .filter(|_| outside.only(&[FILLER, "generated auto-generated code"]))
        };
        Self::of_clause(&outside).or_else(aside)
    }

    fn of_clause(words: &[Token]) -> Option<Self> {
        let words = &words[..words.iter().rposition(|it| !it.is_punctuation())? + 1];
        let words = &words[clause_start(words)..];
        let mut limits = Limits::default();
        let cue = words.find("never not don't don'ts donts avoid").or(words.find(VERDICTS));
        let rest = match cue {
            Some(at) => {
                let has_subject = at <= 4
                    && words[..at].last().is_some_and(|it| it.is("must will shall should does"));
                let is_conditional = words[..at].has("if when for why");
                if is_conditional
                    || !has_subject && !words[..at].only(&[FILLER, super::orders::READER])
                {
                    return None;
                }
                limits.doubt = words[at].is("avoid").then_some(super::limits::ADVICE);
                words[at + 1..].skip("allowed permitted")
            }
            None if words.has("protected auto-generated")
                && words.has("files paths directories") =>
            {
                let is_label = words.only(&[FILLER, "protected auto-generated"]);
                return is_label.then(|| Self { verbs: vec![Token::implied("edit")], limits });
            }
            None => {
                const ASKING: &str =
                    "ask first before doing confirm requires require requiring needs need
                    get explicit user human approval confirmation permission with for that";
                let asks = words.has("first before requires require requiring needs need get");
                let is_question = words.only(&["ask first"]) && words.len() < 2;
                limits.asks = true;
                let is_label =
                    is_consent(words) && asks && !is_question && words.only(&[FILLER, ASKING]);
                return is_label.then(|| Self { verbs: Vec::new(), limits });
            }
        };
        let (phrase, tail) =
            rest.split_at(rest.until(|it| it.is("without unless regardless even")));
        limits.read_tail(tail);
        let mut verbs = Vec::new();
        for word in phrase.iter().filter(|it| !it.is_punctuation() && !it.is(FILLER)) {
            verbs.extend([Token::implied("or"), Token::implied(verb(word)?.0)]);
        }
        if verbs.is_empty() && words.has("files directories folders paths") {
            verbs.extend([Token::implied("or"), Token::implied("edit")]);
        }
        Some(Self { verbs: verbs.into_iter().skip(1).collect(), limits })
    }

    /// The order for one item.
    fn order<'a>(&self, item: &[Token<'a>]) -> Option<Order<'a>> {
        let item = &item[item.iter().position(|it| !it.is_punctuation())?..];
        let has_verb = verb(&item[0]).is_some_and(|it| matches!(it.1, Form::Base | Form::Gerund));
        let implied = [Token::implied("no")];
        let verbs: &[_] = match &self.verbs[..] {
            [] if has_verb => &[],
            [] => &implied,
            verbs => verbs,
        };
        Some(Order {
            limits: self.limits.clone(),
            is_plain: true,
            ..Order::new(&[], &[verbs, item])
        })
    }

    /// The order for one line of a code block.
    pub(super) fn order_for_code<'a>(&self, line: &'a str) -> Option<Order<'a>> {
        self.order(&[Token::implied_code(line)])
    }
}

/// The lead-in that holds for `passage`'s block, if there is one.
pub(super) fn lead_of(document: &Document, block: usize) -> Option<Lead> {
    match document.outline.blocks[block].kind {
        BlockKind::Cell => Lead::read(document.column(block)?.header),
        BlockKind::Item { .. } if is_crossed_out(document, block) => {
            Some(Lead { verbs: Vec::new(), limits: Limits::default() })
        }
        BlockKind::Item { .. } => {
            let nearest = document.lead_ins(block).next();
            // A lead-in that only explains leaves the heading in force.
            let is_explanation = |text: &str| {
                document.outline.blocks[block].depth == 1
                    && text.split(' ').count() > 4
                    && !OTHERWISE.any_in(text)
            };
            let heading =
                || document.headings(block).next().filter(|_| nearest.is_none_or(is_explanation));
            nearest.and_then(Lead::read).or_else(|| Lead::read(heading()?))
        }
        // A line of code spans may stand for a list.
        BlockKind::Paragraph if document.block_text(block).starts_with('`') => {
            let above =
                block.checked_sub(1).filter(|&at| document.block_text(at).ends_with(':'))?;
            Lead::read(document.introduction(above)?)
        }
        BlockKind::Paragraph => None,
    }
}

/// The order that a list item or a table cell gets from what stands above it.
pub(super) fn inherited<'a>(passage: &Passage<'_, 'a>) -> Option<Order<'a>> {
    let mut order = lead_of(passage.document, passage.block)?.order(passage.words())?;
    if let Some(Cell { row, .. }) = passage.document.column(passage.block) {
        let own = passage.document.block_text(passage.block);
        let others: Vec<_> =
            row.into_iter().filter(|cell| !cell.is_empty() && *cell != own).collect();
        order.instead = others.into_iter().find(|cell| cell.contains('`'));
        order.is_plain = false;
    }
    Some(order)
}

/// The code block that the sentence introduces with "Never run:", and what that says.
pub(super) fn forbidden_block<'p>(passage: &Passage<'p, '_>) -> Option<(Lead, &'p CodeBlock)> {
    let block = passage.document.code_after(passage.sentence.span.end)?;
    let lead = Lead::read(passage.sentence.text)?;
    lead.verbs.has("run execute use").then_some((lead, block))
}

/// Whether an item is an action or a command after a cross. A list of other things with crosses
/// may only say what is missing.
fn is_crossed_out(document: &Document, block: usize) -> bool {
    let text = document.block_text(block);
    let is_action = |first: &Token| {
        verb(first).is_some() || first.code().is_some_and(|it| document.shown().is_command(it))
    };
    text.starts_with(CROSSES)
        && document.sentences(block).first().and_then(|it| it.tokens.first()).is_some_and(is_action)
}
