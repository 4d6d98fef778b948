use std::cell::LazyCell;

use super::prelude::*;
use crate::subject::commands;

pub(crate) static RULE: Rule = Rule {
    id: "accidental-expansion",
    group: Group::Files,
    severity: Severity::Warning,
    summary: "A client would run or rewrite text that is meant literally.",
    explanation: "Before the model sees the body, some clients replace `$` and a digit with an \
        argument, and run whatever stands between a `!` with a backtick and the next backtick. \
        They do so in code spans and samples too. `$0` to `$9` are taken as deliberate in a \
        skill that declares or uses arguments.",
    help: "put a backslash before the `$`",
    basis: Basis::CLIENTS,
    penalty: None,
    ceiling: 16,
    fixable: false,
    check: Check::Skill(check),
};

static MONEY: Words =
    Words::new("cost costs price prices pay fee fees per spend free budget each only");

fn check(subject: &Subject, hits: &mut Hits) {
    let (text, body) = (subject.text(), subject.skill.body_span());
    let outline = subject.skill.outline();
    let bangs: Vec<_> =
        commands::bangs(text, outline, body).filter(|bang| !bang.deliberate).collect();
    if let Some(first) = bangs.first() {
        let more = text::and_more(bangs.len());
        let message = format!("a `!` before a backtick makes a client run what follows{more}");
        hits.at(Span::new(first.span.start, first.span.start + 2), message)
            .help("keep the `!` and the backtick apart, or move the sample to a reference file")
            .penalty(10);
    }
    let takes_arguments = LazyCell::new(|| {
        let declares = |key| subject.skill.frontmatter().get(key).is_some();
        declares("arguments") || declares("argument-hint") || text.contains("$ARGUMENTS")
    });
    let dollars = memchr::memchr_iter(b'$', subject.skill.body().as_bytes());
    let literal: Vec<_> =
        dollars.filter_map(|at| literal(subject, body.start + at, || *takes_arguments)).collect();
    if let Some(first) = literal.first() {
        let (written, more) = (quote(&text[first.range()]), text::and_more(literal.len()));
        hits.at(*first, format!("a client replaces {written} with an argument{more}")).penalty(6);
    }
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
        _ if takes_arguments() => false,
        Some(_) => true,
        None => text.as_bytes()[at + 1] > b'2' || line.starts_with('|') || MONEY.any_in(line),
    };
    (is_amount || is_literal()).then_some(span)
}
