//! Turns checklists and "verify" lines into requirements.

use skillspec_parser::obligations::{Kind, sentences};
use skillspec_parser::text::truncate_words;
use skillspec_parser::{Block, BlockKind, Span};

use super::Importer;
use super::content::Requirement;
use super::patterns::names_program;
use super::words::{Token, mentions, opens_with, plain, tokens};
use super::workflows::Scope;

const VERIFY: &str = "verify confirm ensure validate double-check";
/// Headings over the checks of a task as a whole.
const FINAL_CHECKS: &str =
    "checklist verification verify validation acceptance success done quality
    final completion self-check self-review prerequisites before";
const OUTCOMES: &str = "pass passes passing succeed succeeds succeeded green clean cleanly verify";

impl Importer<'_> {
    pub(super) fn requirements(&self) -> Vec<Requirement> {
        let blocks = self.skill.outline().blocks.iter().enumerate();
        let addressed = blocks.filter(|(_, block)| !self.is_aside(block));
        addressed.flat_map(|(index, block)| self.requirements_in(index, block)).collect()
    }

    fn requirements_in(&self, index: usize, block: &Block) -> Vec<Requirement> {
        let scope = Scope::of(block.span.start, &self.workflows);
        let is_checkbox = matches!(block.kind, BlockKind::Item { checkbox: true, .. });
        let mut headings = self.sections.path(block.heading).take(2);
        let applies = match scope {
            Scope::Everywhere if is_checkbox => headings.any(|h| mentions(h, FINAL_CHECKS)),
            Scope::Everywhere => headings.next().is_some_and(|h| opens_with(h, FINAL_CHECKS)),
            Scope::Workflow(_) | Scope::Step(..) => true,
        };
        let is_listed_check = matches!(block.kind, BlockKind::Item { .. })
            && self.lead_in(index).is_some_and(|text| text.contains(':') && says_verify(text));
        let spans = match (applies, is_checkbox || is_listed_check) {
            (false, _) => Vec::new(),
            (true, true) => vec![block.span],
            (true, false) => self.demands(block),
        };
        let requirement = |span: Span| {
            let description = truncate_words(&plain(&self.text()[span.range()]), 240);
            let check = self.proposed_check(&description);
            let line = self.line(span);
            Requirement { name: String::new(), description, check, line, span, scope }
        };
        let is_statement =
            |r: &Requirement| !r.description.ends_with(':') && r.description.contains(' ');
        spans.into_iter().map(requirement).filter(is_statement).collect()
    }

    /// The sentences that say "verify", or demand something in capitals.
    fn demands(&self, block: &Block) -> Vec<Span> {
        let (text, obligations) = (self.text(), self.skill.obligations());
        let is_emphatic = |span: Span| {
            let found = obligations.binary_search_by_key(&span, |obligation| obligation.span);
            found.map(|at| obligations[at]).is_ok_and(|demand| {
                let in_capitals = !text[demand.marker.range()].contains(char::is_lowercase);
                demand.kind == Kind::Demand && demand.hard && in_capitals
            })
        };
        let says_it_passes = |span: Span| {
            let sentence = &text[span.range()];
            mentions(sentence, "must") && self.proposed_check(sentence).is_some()
        };
        let wanted =
            |&s: &Span| says_verify(&text[s.range()]) || is_emphatic(s) || says_it_passes(s);
        sentences(text, block.span).filter(wanted).collect()
    }

    /// The one command in a sentence about something that has to pass.
    fn proposed_check(&self, sentence: &str) -> Option<String> {
        let tokens = tokens(sentence);
        let is_command = |code: &&str| {
            code.contains(' ')
                && names_program(code, &self.commands)
                && !code.contains(['<', '{', '[', '$', '…'])
        };
        let commands: Vec<_> = tokens.iter().filter_map(Token::code).filter(is_command).collect();
        let expects_success = tokens.iter().any(|token| token.is(OUTCOMES))
            && !tokens.iter().any(|token| token.is("fail fails"));
        (commands.len() == 1 && expects_success).then(|| commands[0].to_owned())
    }
}

fn says_verify(sentence: &str) -> bool {
    let tokens = tokens(sentence);
    match &tokens[tokens.iter().take_while(|token| token.is("always then finally first")).count()..]
    {
        [a, b, ..] if a.is("make") => b.is("sure"),
        [a, b, ..] if a.is("check") => b.is("that"),
        [a, ..] => a.is(VERIFY),
        [] => false,
    }
}
