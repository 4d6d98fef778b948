//! Finds the ways in which a sentence forbids one thing by choosing another.

use super::document::Passage;
use super::limits::{EXAMPLE, Limits};
use super::orders::{Order, clause_start, is_addressed};
use super::tokens::{Phrase, Token};
use super::verbs::{Form, verb};
use super::{code, consent, context};

/// Words for what a tool is for in any case, as in "use pnpm for package management".
pub(super) const OWN_PURPOSE: &str =
    "package packages management manager dependency dependencies installs install
    installation manage operations tasks run everything logging output configuration";

/// "Use `a`, not `b`", "run `a` instead of `b`".
pub(super) fn contrast<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    let is_not = from[0].is("not");
    let rest = match from {
        [a, b, rest @ ..] if a.is("instead") && b.is("of") || a.is("rather") && b.is("than") => {
            rest
        }
        [a, rest @ ..] if a.is("over") && before.has("prefer") => rest,
        [_, rest @ ..] if is_not => {
            let last = before.last()?;
            (last.is_mark(",(—;") || last.is("and") || last.code().is_some()).then_some(rest)?
        }
        _ => return None,
    };
    let start = clause_start(
        &before[..before.len() - usize::from(before.last().is_some_and(Token::is_punctuation))],
    );
    let is_choice = |at: &usize| {
        let (lead, word) = (&before[..*at], &before[*at]);
        let is_any_verb = *at >= start
            && !passage.document.is_skill()
            && verb(word).is_some_and(|it| it.1 == Form::Base && it.0 != "no");
        let is_negated = lead.iter().rev().take(2).any(|it| it.is("not never don't"));
        let is_practice = word.is("use uses")
            && lead[start.min(*at)..]
                .only(&["this the project repo repository we only all tests codebase"]);
        (word.is("use run prefer call edit modify import invoke") || is_any_verb)
            && is_addressed(lead)
            && !is_negated
            || is_practice
    };
    let is_command = |it: &Token| {
        it.code().is_some_and(|code| passage.document.shown().is_command(code))
            || it.word().is_some_and(code::is_plainly_program)
    };
    let text = passage.sentence.text;
    let (lead, choice, instead) = match (0..before.len()).rfind(is_choice) {
        Some(at) => (&before[..at], &before[at..], &text[before[at].at..from[0].at]),
        // "`a`, not `b`".
        None if is_not
            && before[0].code().is_some()
            && before[1..].iter().all(Token::is_punctuation) =>
        {
            (&[][..], before, &text[..from[0].at])
        }
        // "The package manager is pnpm, not npm".
        None if is_not
            && is_command(rest.first()?)
            && is_command(before.iter().rfind(|it| !it.is_punctuation())?) =>
        {
            let at = before.iter().rposition(|it| !it.is_punctuation())?;
            (&before[..at], &before[at..], &text[before[at].at..from[0].at])
        }
        // "Instead of `b`, use `a`".
        None if !is_not && clause_start(before) == before.len() => {
            let at = rest.find("use run")?;
            (before, &rest[at..], &text[rest[at].at..])
        }
        None => return None,
    };
    let implied = match choice[0].word() {
        Some("edit" | "modify") => "edit",
        Some("run" | "invoke") => "run",
        Some("import") => "import",
        _ => "use",
    };
    let has_verb = rest.first().and_then(verb).is_some_and(|(_, form)| form == Form::Gerund);
    let implied = [Token::implied(implied)];
    let mut order = Order::new(lead, &[if has_verb { &[] } else { &implied }, rest]);
    (order.instead, order.is_contrast) = (Some(instead), true);

    let is_bracketed = before.last().is_some_and(|it| it.is_mark("("));
    let closed = rest.iter().position(|it| it.is_mark(")")).filter(|_| is_bracketed);
    read_purpose(choice, &mut order.limits);
    if lead.last().is_some_and(|it| it.is("tests")) {
        order.limits.read_phrases(&lead[lead.len() - 1..], "");
    }
    read_purpose(closed.map_or(&[][..], |at| &rest[at + 1..]), &mut order.limits);
    if context::is_in_example(before) {
        order.limits.doubt(EXAMPLE);
    }
    let names_command = rest.iter().take(3).any(is_command);
    let is_stressed = is_not || lead.has("always must only critical important");
    let is_firm = is_stressed || names_command || !passage.document.is_skill();
    Some(order.firm(is_firm && !choice.has("prefer") && !lead.has("should consider")))
}

/// "Use `a` for errors, not `b`" leaves `b` its other uses.
pub(super) fn read_purpose(choice: &[Token], limits: &mut Limits) {
    let words = &choice[..choice.until(|it| it.is_mark(".;—"))];
    let purpose = &words[words.until(|it| it.is("for when in on if while to with"))..];
    limits.read_phrases(&purpose[..purpose.until(|it| it.is_mark("(,"))], OWN_PURPOSE);
}

/// "Only edit files in `docs/`", "use only pnpm".
pub(super) fn only<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    const VERBS: &str = "edit modify change write create touch use";
    let (verb, rest) = match from {
        [a, b, rest @ ..] if a.is("only") && b.is(VERBS) => (b, rest),
        [a, b, rest @ ..] if a.is(VERBS) && b.is("only") => (a, rest),
        [a, b, rest @ ..]
            if a.is("always")
                && b.is("use")
                && !rest.first()?.code().is_some_and(code::is_option) =>
        {
            (b, rest)
        }
        _ => return None,
    };
    if !is_addressed(before) || rest.has("if when after once") {
        return consent::asking(before, from);
    }
    let order = Order::new(before, &[std::slice::from_ref(verb), rest]);
    Some(Order { is_inverse: true, instead: Some(&passage.sentence.text[from[0].at..]), ..order })
}

/// "Always pass `--frozen`", which is "never run it without `--frozen`".
pub(super) fn required_option<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    let [always, verb, rest @ ..] = from else { return None };
    if !always.is("always must") || !verb.is("pass use add include run") || !is_addressed(before) {
        return None;
    }
    let (named, option, rest) = match rest.skip("the") {
        [option, rest @ ..] if option.code().is_some_and(code::is_option) => (None, option, rest),
        [command, with, option, rest @ ..] if with.is("with") => (command.code(), option, rest),
        _ => return None,
    };
    let flag = option.code().filter(|it| code::is_option(it))?.split([' ', '=']).next()?;
    let rest = rest.skip("flag option");
    let (named, rest) = match rest.skip("when running using calling with to for on") {
        [command, rest @ ..] if command.code().is_some() => (command.code(), rest),
        _ => (named, rest),
    };
    let shown = passage.document.shown();
    let mut lines =
        passage.earlier.iter().chain([passage.sentence]).flat_map(|it| it.tokens.codes());
    let user = || {
        lines.find(|line| shown.is_command(line) && line.split([' ', '=']).any(|word| word == flag))
    };
    let command = named.map(str::to_owned).or_else(user).as_deref().and_then(code::head)?;
    let parts = [
        Token::implied("run"),
        Token::implied_code(command),
        Token::implied("without"),
        option.clone(),
    ];
    let mut order = Order::new(before, &[&parts]);
    let (phrases, tail) = rest.split_at(
        rest.until(|it| it.is("so because since unless if when to") || it.is_mark(".;—")),
    );
    order.limits.read_phrases(phrases, "");
    if tail.opens("unless if when") {
        order.limits.read_tail(tail);
    }
    Some(order)
}
