use std::cell::LazyCell;

use super::prelude::*;
use crate::subject::commands;

pub(crate) static RULE: Rule = Rule {
    id: "accidental-expansion",
    group: Group::Files,
    severity: Severity::Warning,
    summary: "A client would run or rewrite text that is meant literally.",
    explanation: "Before the model sees the body, some clients replace `$` and a number with an \
        argument, and run whatever stands between a `!` with a backtick and the next backtick. \
        They do so in code spans and samples too. `$0` to `$9` are taken as deliberate in a \
        skill that declares or uses arguments. Forms that Claude Code 2.1.358 leaves alone, such \
        as `$50K` or a `!` that ends a word, are only `info`.",
    help: "put a backslash before the `$`",
    basis: Basis::CLIENTS,
    penalty: None,
    ceiling: 16,
    fixable: false,
    check: Check::Skill(check),
};

static MONEY: WordSet = WordSet::new(
    "cost costs price prices pay fee fees per spend budget month monthly hour charge dollars usd",
);

fn check(subject: &Subject, hits: &mut Hits) {
    let (text, body) = (subject.text(), subject.skill.body_span());
    let outline = subject.skill.outline();
    let bang_commands =
        commands::bang_commands(text, outline, body).filter(|bang| !bang.deliberate);
    let bang_commands =
        bang_commands.map(|bang| Span::new(bang.span.start, bang.span.start + 2)).collect();
    let stands_alone = |bang: Span| text[..bang.start].ends_with([' ', '\n', '\t', '`']);
    if let Some((span, more, is_acted_on)) = worst(bang_commands, stands_alone) {
        let message = format!("a `!` before a backtick can make a client run what follows{more}");
        let hit = hits.at(span, message).penalty(10);
        hit.help("keep the `!` and the backtick apart, or move the sample to a reference file");
        if !is_acted_on {
            hit.severity(Severity::Info).penalty(1);
        }
    }
    let takes_arguments = LazyCell::new(|| {
        let declares = |key| subject.skill.frontmatter().get(key).is_some();
        declares("arguments") || declares("argument-hint") || text.contains("$ARGUMENTS")
    });
    let dollars = memchr::memchr_iter(b'$', subject.skill.body().as_bytes());
    let dollars = dollars.filter_map(|at| literal(subject, body.start + at, || *takes_arguments));
    let is_position =
        |dollar: Span| dollar.len() == 2 && !text[dollar.end..].starts_with(char::is_alphabetic);
    if let Some((span, more, is_acted_on)) = worst(dollars.collect(), is_position) {
        let message =
            format!("a client can replace {} with an argument{more}", quote(&text[span.range()]));
        let hit = hits.at(span, message).penalty(6);
        if !is_acted_on {
            hit.severity(Severity::Info).penalty(1);
        }
    }
}

/// Picks the place to report: the first that a current client acts on, or else the first. Also
/// returns a note on how many others there are, and whether a client acts on it.
fn worst(places: Vec<Span>, is_acted_on: impl Fn(Span) -> bool) -> Option<(Span, String, bool)> {
    let span = *places.iter().min_by_key(|span| !is_acted_on(**span))?;
    Some((span, text::and_more(places.len()), is_acted_on(span)))
}

/// The `$` at `at` with its digits, unless they are escaped or stand for an argument.
fn literal(subject: &Subject, at: usize, takes_arguments: impl Fn() -> bool) -> Option<Span> {
    let text = subject.text();
    let digits = text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
    if digits == 0 || text[..at].ends_with('\\') {
        return None;
    }
    let span = Span::new(at, at + 1 + digits);
    let is_amount = digits > 1
        || matches!(
            text.as_bytes()[span.end..],
            [b'.' | b',', b'0'..=b'9', ..] | [b'k' | b'K' | b'M' | b'B', ..]
        );
    let line = text::line_around(text, at);
    let is_literal = || match subject.documents[0].code_block_at(at) {
        _ if line.contains("awk ") => true,
        None if MONEY.any_in(line) && text.as_bytes()[at + 1] > b'2' => true,
        _ if takes_arguments() => false,
        Some(_) => true,
        None => text.as_bytes()[at + 1] > b'2' || line.starts_with('|') || MONEY.any_in(line),
    };
    (is_amount || is_literal()).then_some(span)
}
