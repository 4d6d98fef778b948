//! What the place of a sentence says about it: that it is an example, or holds only at times.

use skillspec_parser::BlockKind;
use skillspec_parser::text::WordSet;

use super::document::Passage;
use super::limits::{CONDITIONAL, EXAMPLE, EXCEPTION, Limits};
use super::tokens::{Phrase, Token, tokens};

const CONDITIONS: &str =
    "if when whenever while otherwise unless once after before during for in on
    inside within with until where without";
/// Headings over text that is not addressed to the agent that is doing the task.
static ASIDES: WordSet =
    WordSet::new("example examples template templates sample rationalizations");
/// Headings over one of several ways to work.
static BRANCHES: WordSet = WordSet::new("mode option scenario path case troubleshooting fallback");
static STEPS: WordSet = WordSet::new("step phase stage");
static RULES: WordSet = WordSet::new(
    "rule rules constraint constraints guardrails boundaries boundary safety restrictions conventions
    guidelines style standards policy never must identity principles prohibited forbidden gate gates",
);

/// Whether the passage stands where rules are expected, so that a bare "No `x`" is one.
pub(super) fn lists_rules(passage: &Passage) -> bool {
    let (document, block) = (passage.document, passage.block);
    let is_checkbox = matches!(passage.kind(), BlockKind::Item { checkbox: true, .. });
    let mut above = document.lead_ins(block).take(1).chain(document.headings(block).take(1));
    passage.kind() != BlockKind::Cell
        && (!document.is_skill() || !is_checkbox && above.any(|text| RULES.any_in(text)))
}

/// Whether the passage belongs to one step of a procedure.
pub(super) fn is_in_step(passage: &Passage) -> bool {
    let (document, block) = (passage.document, passage.block);
    let is_step = |text: &str| STEPS.any_in(text) || text.starts_with(|c: char| c.is_ascii_digit());
    let is_numbered = matches!(passage.kind(), BlockKind::Item { number: Some(_), .. });
    let nearest = document.headings(block).next();
    let is_rule = nearest.is_some_and(|text| RULES.any_in(text));
    document.is_skill() && !is_rule && (is_numbered || document.headings(block).any(is_step))
}

/// Reads the conditions among `words`, which come before a rule in its sentence or above it.
pub(super) fn read_conditions(words: &[Token], limits: &mut Limits) {
    let words = words.split_brackets().0;
    for clause in words.split(|it| it.is_mark(";:—.")) {
        let clause = clause.skip("but and so also likewise then note");
        if clause.opens(CONDITIONS) {
            let mut condition = clause[..clause.until(|it| it.is_mark(","))].to_vec();
            condition.retain(|it| !it.is("do must should not never"));
            limits.read_phrases(&condition, "committing commit");
        } else if clause.has("if otherwise") {
            limits.doubt(CONDITIONAL);
        }
    }
}

/// Reads what stands above and around the passage. `is_own` says whether a lead-in or a heading is
/// part of the rule itself.
pub(super) fn read_surroundings(passage: &Passage, limits: &mut Limits, is_own: fn(&str) -> bool) {
    let (document, block) = (passage.document, passage.block);
    let starts_quoted =
        document.block_text(block).trim_start_matches(['*', '_']).starts_with(['"', '“']);
    let is_aside = |text: &str| ASIDES.any_in(text) && !RULES.any_in(text);
    let is_about_activation = |text: &str| {
        let words = tokens(text);
        words.opens("when") && words.has("use")
    };
    let mut above = document.lead_ins(block).chain(document.headings(block).take(2));
    if starts_quoted || document.is_skill() && above.any(is_aside) {
        limits.doubt(EXAMPLE);
    }
    for text in document.lead_ins(block).chain(document.headings(block).take(2)) {
        if is_about_activation(text) {
            limits.doubt(CONDITIONAL);
        } else if !is_own(text) {
            read_conditions(&tokens(text), limits);
        }
    }
    if document.is_skill() && document.headings(block).take(2).any(|it| BRANCHES.any_in(it)) {
        limits.doubt(CONDITIONAL);
    }
    let sets_a_case = |words: &[Token]| words.opens("if when otherwise for") || words.has("mode");
    if let Some(earlier) = passage.earlier.iter().rfind(|it| sets_a_case(&it.tokens)) {
        match earlier.tokens.opens("when for") {
            true => read_conditions(&earlier.tokens, limits),
            false => limits.doubt(CONDITIONAL),
        }
    }
    // The first cell of a row may be the case that the others are about.
    if let Some((header, row)) = document.column(block)
        && !is_own(header)
        && row
            .first()
            .is_some_and(|first| *first != document.block_text(block) && !first.starts_with('`'))
    {
        limits.doubt(CONDITIONAL);
    }
}

/// Reads the sentences after a rule, which may make an exception. Returns the code that they allow.
pub(super) fn read_sequel(passage: &Passage, limits: &mut Limits) -> Vec<String> {
    let mut allowed = Vec::new();
    for next in passage.later.iter().take(3).map(|sentence| &sentence.tokens) {
        let allows =
            next.has("fine safe acceptable ok okay allowed permitted") && !next.has("not never no");
        let excepts = next.has("exception exceptions") && !next.has("no without");
        if allows && !next.codes().is_empty() {
            allowed.extend(next.codes());
        } else if next.opens("except unless")
            || next.opens("only") && next.has("if when") && !limits.asks
        {
            match super::limits::is_consent(next) {
                true => limits.asks = true,
                false => limits.doubt(EXCEPTION),
            }
        } else if excepts {
            limits.doubt(EXCEPTION);
        }
    }
    allowed
}
