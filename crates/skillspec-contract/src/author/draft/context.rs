//! What the place of a sentence says about it: that it is an example, or holds only at times.

use skillspec_parser::BlockKind;
use skillspec_parser::text::WordSet;

use super::document::Passage;
use super::limits::{CONDITIONAL, EXAMPLE, EXCEPTION, Limits, UNDER_CONDITION};
use super::tokens::{Phrase, Token, among, tokens};

const CONDITIONS: &str =
    "if when whenever while otherwise unless once after before during for in on
    inside within with until where without";
/// Headings over text that is not addressed to the agent that is doing the task.
static ASIDES: WordSet =
    WordSet::new("example examples template templates sample rationalizations");
/// Headings over one of several ways to work.
static BRANCHES: WordSet = WordSet::new("mode modes option scenario fallback");
/// Headers of a first column that names what each row is about, and not a case.
static TOPICS: WordSet = WordSet::new(
    "rule rules principle practice constraint guideline topic area category tool command script file
    files path directory folder method option flag",
);
/// Verbs that make a label a statement of how things are.
static STATES: WordSet = WordSet::new("is are has have exists");
const STEPS: &str = "step phase stage";
static RULES: WordSet = WordSet::new(
    "rule rules constraint constraints guardrails boundaries boundary safety restrictions conventions
    guidelines style standards policy never must identity principles prohibited forbidden gate gates
    contract scope limits requirements important critical",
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
    let is_step = |text: &str| {
        let words = tokens(text);
        let is_number = |it: &Token| it.text.starts_with(|c: char| c.is_ascii_digit());
        words.opens(STEPS) || words.first().is_some_and(is_number) || words.has("phase")
    };
    let is_numbered = matches!(passage.kind(), BlockKind::Item { number: Some(_), .. });
    let mut nearest = document.lead_ins(block).take(1).chain(document.headings(block).take(1));
    let is_rule =
        nearest.any(|text| RULES.any_in(text)) || passage.words().has("never skill during");
    document.is_skill() && !is_rule && (is_numbered || document.headings(block).any(is_step))
}

/// Whether what follows `words` stands in a bracket that gives an example.
pub(super) fn is_in_example(words: &[Token]) -> bool {
    let last = words.iter().rposition(|it| it.is_mark("()"));
    last.is_some_and(|at| words[at].is_mark("(") && words[at..].has("e.g. example"))
}

/// Reads the conditions among `words`, which come before a rule in its sentence or above it.
pub(super) fn read_conditions(words: &[Token], limits: &mut Limits, known: &str) {
    if is_in_example(words) {
        limits.doubt(EXAMPLE);
    }
    let words = words.split_brackets().0;
    for clause in words.split(|it| it.is_mark(";:—.")) {
        let clause = clause.skip("but and so also likewise then note");
        if clause.opens(CONDITIONS) {
            let mut condition =
                clause[..clause.until(|it| it.is_mark(",") || it.is("read use"))].to_vec();
            condition.retain(|it| !it.is("do must should not never"));
            limits.read_phrases(&condition, &format!("committing commit using {known}"));
        } else if clause.has("if otherwise mode") {
            limits.doubt(CONDITIONAL);
        }
    }
}

/// Reads what stands above and around the passage. `is_own` says whether a lead-in or a heading is
/// part of the rule itself.
pub(super) fn read_surroundings(passage: &Passage, limits: &mut Limits, is_own: fn(&str) -> bool) {
    let (document, block) = (passage.document, passage.block);
    let above = || document.lead_ins(block).chain(document.headings(block).take(2));
    let start = document.block_text(block).trim_start_matches(['*', '_']);
    let is_aside = |text: &str| ASIDES.any_in(text) && !RULES.any_in(text);
    if start.starts_with(['"', '“']) || document.is_skill() && above().any(is_aside) {
        limits.doubt(EXAMPLE);
    }
    let mut found = Limits::default();
    // "**Security:** never…" is a note on the list that it stands in, and not one of its cases.
    let words = passage.words();
    let is_note = matches!(words, [label, mark, never, ..]
        if label.is("security safety important critical") && mark.is_mark(":") && never.is("never"));
    let lead_ins = if is_note { document.lead_ins(block).count() } else { 0 };
    for text in above().skip(lead_ins).filter(|text| !is_own(text)) {
        let words = tokens(text);
        let is_lettered = words.opens("path case route approach")
            && words.get(1).is_some_and(|it| it.text.len() == 1);
        let is_branch = (is_lettered || BRANCHES.any_in(text)) && document.is_skill();
        // "Notes for agents" and "Before you start" are no conditions.
        let is_general = words
            .only(&["before you start begin for in ai agents assistants llms claude general all"]);
        if is_branch || words.opens("when") && words.has("use") {
            found.doubt(CONDITIONAL);
        } else if !is_general {
            read_conditions(&words, &mut found, &own_activity(passage));
        }
    }
    let sets_a_case = |words: &[Token]| {
        words.opens("if when otherwise for")
            || words.has("mode") && !words.opens("throughout always")
    };
    let is_absolute = passage.words().opens("never always");
    let reach = if is_absolute { 1 } else { 3 };
    let mut earlier = passage.earlier.iter().rev().take(reach).chain(passage.earlier.first());
    if let Some(earlier) = earlier.find(|it| sets_a_case(&it.tokens)) {
        read_conditions(&earlier.tokens, &mut found, "");
    }
    // The first cell of a row may be the case that the others are about.
    if let Some(cell) = document.column(block)
        && !is_own(cell.header)
        && !TOPICS.any_in(cell.first_header)
        && cell.row.first().is_some_and(|first| *first != document.block_text(block))
    {
        found.doubt(CONDITIONAL);
    }
    if is_one_of_several_cases(passage) {
        found.doubt(CONDITIONAL);
    }
    limits.doubt = limits.doubt.or(found.doubt.map(|_| UNDER_CONDITION));
    limits.within.append(&mut found.within);
    limits.outside.append(&mut found.outside);
}

/// Whether the passage stands in one of several items that each open with a case, as in
/// "**The cache is warm:** do not…". Only one of those holds at a time.
fn is_one_of_several_cases(passage: &Passage) -> bool {
    let (document, own) = (passage.document, passage.block);
    let list_of_case = |block: usize| {
        let item = document.outline.blocks.get(block)?;
        let (label, rest) = document.block_text(block).strip_prefix("**")?.split_once("**")?;
        let is_set_off = label.ends_with(':') || rest.starts_with(':');
        let is_item = matches!(item.kind, BlockKind::Item { .. });
        (is_item && is_set_off && STATES.any_in(label)).then_some((item.heading, item.depth))
    };
    let mut beside = own.checked_sub(1).into_iter().chain([own + 1]);
    list_of_case(own).is_some_and(|list| beside.any(|other| list_of_case(other) == Some(list)))
}

/// Reads the sentences after a rule, which may make an exception. Returns the code that they allow.
pub(super) fn read_sequel(passage: &Passage, limits: &mut Limits) -> Vec<String> {
    let mut allowed = Vec::new();
    for next in passage.later.iter().take(3).map(|sentence| &sentence.tokens) {
        let allows =
            next.has("fine safe acceptable ok okay allowed permitted") && !next.has("not never no");
        let gives_way = next.opens("if when")
            && next.has("different another already prefers")
            && !next.has("stop refuse decline not cannot");
        let excepts = gives_way || next.has("exception exceptions") && !next.has("no without");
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

/// Whether `words` name the skill's own activity, as "during the review" does in a skill for that.
pub(super) fn is_whole_time(words: &[Token], passage: &Passage) -> bool {
    let is_own = |word: &str| {
        among(word, "skill workflow") || word.len() > 3 && passage.document.name.contains(word)
    };
    let rest = words.get(1..).unwrap_or_default().skip("the this a");
    words.opens("during") && rest.len() == 1 && rest[0].word().is_some_and(is_own)
}

/// Whether the skill itself is the subject of a sentence that starts with `before`.
pub(super) fn speaks_of_skill(passage: &Passage, before: &[Token]) -> bool {
    let names_it =
        |words: &[Token]| words.windows(2).any(|two| two[0].is("this") && two[1].is("skill"));
    if names_it(before) {
        return true;
    }
    // A description is mostly about when to use the skill.
    if passage.is_description() {
        return !before.has("use when for if trigger triggers");
    }
    let follows_it =
        passage.earlier.last().is_some_and(|it| it.tokens.opens("this") && names_it(&it.tokens));
    let mut above = passage
        .document
        .lead_ins(passage.block)
        .take(1)
        .chain(passage.document.headings(passage.block).take(1));
    before.only(&["it"])
        && before.codes().is_empty()
        && (follows_it
            || passage.earlier.is_empty()
                && above.any(|it| it.to_lowercase().contains("this skill")))
}

/// The words for what the skill is for in any case, as in "when creating slides" for `slide-deck`.
pub(super) fn own_activity(passage: &Passage) -> String {
    let words =
        passage.document.name.split('-').flat_map(|word| [word.to_owned(), format!("{word}s")]);
    let words: Vec<_> = words.filter(|word| !word.starts_with("test")).collect();
    format!("{} creating generating building implementing push pushing before", words.join(" "))
}
