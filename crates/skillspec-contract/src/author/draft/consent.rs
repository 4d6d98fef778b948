//! Finds the ways in which a sentence makes a call depend on the user's consent.

use super::limits::is_consent;
use super::orders::{Order, clause_start, is_addressed};
use super::tokens::{Phrase, Token};
use super::verbs::{Form, verb};

const SEEKING: &str = "ask confirm get obtain wait require request seek check await";

/// The order that starts at the first of `from`, if the user can lift it.
pub(super) fn asking<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let frames = [ask_before, ask_to, only_with_consent, needs_consent];
    let mut order = frames.iter().find_map(|frame| frame(before, from))?;
    (order.limits.asks, order.is_plain) = (true, true);
    Some(order)
}

/// Where `words` tell the reader to get consent.
fn seeking(words: &[Token]) -> Option<usize> {
    (0..words.len()).rfind(|&at| {
        let rest = &words[at..];
        let is_bare = rest[0].is("ask confirm")
            && rest[1..].only(&["first always explicitly"])
            && !rest.iter().any(|it| it.is_mark(":"));
        let has_person = rest.has("user human owner me maintainer maintainers");
        let asks_a_question = rest.has("what which how about questions clarifying paste provide");
        let is_negated = words[..at].last().is_some_and(|it| it.is("not never don't"));
        rest[0].is(SEEKING)
            && is_addressed(&words[..at])
            && !is_negated
            && !asks_a_question
            && (is_bare || is_consent(&rest[1..]) || has_person && rest.opens("ask confirm check"))
    })
}

/// "Ask before pushing", "before you push, get the user's approval".
fn ask_before<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let rest = match from {
        [a, rest @ ..] if a.is("before") => rest.skip("you"),
        [a, b, rest @ ..] if a.is("prior") && b.is("to") => rest,
        _ => return None,
    };
    let implied = [Token::implied("no")];
    let is_noun = rest.first().is_some_and(|it| it.is("any every each") || it.code().is_some());
    let lead: &[_] = if is_noun { &implied } else { &[] };
    let start = clause_start(before);
    if let Some(at) = seeking(&before[start..]) {
        let mut order = Order::new(&before[..start + at], &[lead, rest]);
        // "Use `a` and confirm before posting" is about `a`.
        if let [.., used, code, and] = &before[..start + at]
            && used.is("use run")
            && code.code().is_some()
            && and.is("and")
            && rest.get(1).is_none_or(|next| next.is_punctuation() || next.is("it"))
        {
            order = Order::new(&[], &[&[Token::implied("run"), code.clone()]]);
        }
        return Some(order);
    }
    let opens_clause = before[start..].only(&["always and"]);
    let commas = (0..rest.len()).filter(|&at| rest[at].is_mark(",:"));
    let mut ends = commas.rev().filter(|_| opens_clause);
    let end = ends.find(|&at| seeking(&rest[at + 1..]).is_some())?;
    Some(Order::new(before, &[lead, &rest[..end]]))
}

/// "Get permission to install anything".
fn ask_to<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let [noun, to, rest @ ..] = from else { return None };
    let start = clause_start(before);
    if !noun.is("permission approval consent") || !to.is("to") {
        return None;
    }
    let at = seeking(&[&before[start..], &from[..1]].concat())?;
    Some(Order::new(&before[..start + at], &[rest]))
}

/// "Only commit when asked", "deploy only after approval".
fn only_with_consent<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let rest = from.split_first().filter(|(only, _)| only.is("only"))?.1;
    let rest = &rest[..rest.until(|it| it.is_mark(".;—"))];
    let condition = rest.find("if when after once upon").or(rest.find("with on at"))?;
    let (act, condition) = rest.split_at(condition);
    let condition = &condition[..condition.until(|it| it.is_mark(","))];
    let is_stated = condition.has("user") && condition.has("explicitly specifically");
    if !is_consent(condition) && !is_stated {
        return None;
    }
    if !act.is_empty() {
        return is_addressed(before).then(|| Order::new(before, &[act]));
    }
    let is_verb = |at: &usize| {
        verb(&before[*at]).is_some_and(|(_, form)| form == Form::Base)
            && is_addressed(&before[..*at])
    };
    let start = (clause_start(before)..before.len()).find(is_verb)?;
    Some(Order::new(&before[..start], &[&before[start..]]))
}

/// "Deploying requires approval".
fn needs_consent<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let rest = from.split_first().filter(|(needs, _)| needs.is("requires require needs need"))?.1;
    let object = rest.skip("explicit prior user human the user's a an");
    if !object.opens("approval confirmation permission consent") {
        return None;
    }
    let (lead, subject) = before.split_at(clause_start(before));
    let subject = &subject[..subject.until(|it| it.is("always"))];
    let is_gerund = verb(subject.first()?).is_some_and(|(_, form)| form == Form::Gerund);
    let implied = [Token::implied("no")];
    Some(Order::new(lead, &[if is_gerund { &[] } else { &implied }, subject]))
}
