//! Takes apart the words after a negation: verbs, their objects, and what follows them.

use super::tokens::{Phrase, Token, among};
use super::verbs::{Form, verb};

pub(super) const ADVERBS: &str = "ever directly manually automatically silently blindly also just
    simply actually even proactively autonomously yourself immediately explicitly accidentally";
pub(super) const PREPOSITIONS: &str =
    "to into in on onto at under inside within from with via using
    by for of outside across against through throughout like including e.g. over beyond alongside
    anywhere here yet again back first";
/// Words that start a subordinate clause.
const SUBORDINATORS: &str = "unless without until if when whenever while during before after once
    except where wherever that which who whose because since so but as even regardless only you
    instead rather";
/// After a comma, these start a new statement and not a further object.
const NEW_STATEMENT: &str =
    "use prefer always instead just only it it's they they're this that these
    there we you i never do don't not no please then";

/// Verbs with one object: "edit or delete `a` by hand".
#[derive(Debug)]
pub(super) struct Act<'t, 'a> {
    pub(super) verbs: Vec<&'static str>,
    pub(super) object: &'t [Token<'a>],
    /// The phrases after the object. Those after the last object of a series hold for all of it.
    pub(super) rest: &'t [Token<'a>],
}

impl Act<'_, '_> {
    pub(super) fn has(&self, verbs: &str) -> bool {
        self.verbs.iter().any(|verb| among(verb, verbs))
    }
}

#[derive(Debug)]
pub(super) struct Clause<'t, 'a> {
    pub(super) acts: Vec<Act<'t, 'a>>,
    /// The subordinate clause, such as "unless the user asks".
    pub(super) tail: &'t [Token<'a>],
    /// The rest of the sentence.
    pub(super) after: &'t [Token<'a>],
}

impl<'t, 'a> Clause<'t, 'a> {
    pub(super) fn parse(words: &'t [Token<'a>]) -> Self {
        let words = without_helpers(words);
        let end = words.until(|token| token.is_mark(".;:!?—)"));
        let is_subordinator = |token: &Token| token.is(SUBORDINATORS);
        let body = words[..end].until(is_subordinator);
        let (acts, used) = acts(&words[..body]);
        let end = if used < body { used } else { end };
        Self { acts, tail: &words[used..end], after: &words[end..] }
    }
}

/// Without "try to", "attempt to" and adverbs before the verb.
fn without_helpers<'t, 'a>(words: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match words.skip(ADVERBS) {
        [helper, to, rest @ ..] if helper.is("try attempt proceed") && to.is("to") => {
            rest.skip(ADVERBS)
        }
        [comma, ever, rest @ ..] if comma.is_mark(",") && ever.is("ever") => {
            &rest[rest.iter().take_while(|it| it.is_mark(",")).count()..]
        }
        words => words,
    }
}

struct Part<'t, 'a> {
    /// Where the joint before it starts.
    start: usize,
    /// The joint has an "or" or an "and", and is not a mere comma.
    is_joined: bool,
    words: &'t [Token<'a>],
}

fn parts<'t, 'a>(body: &'t [Token<'a>]) -> Vec<Part<'t, 'a>> {
    let is_joint = |token: &Token| token.is_mark(",/") || token.is("or nor and");
    let (mut parts, mut at) = (Vec::new(), 0);
    while at < body.len() {
        let joints = body[at..].iter().take_while(|token| is_joint(token)).count();
        let is_joined = body[at..at + joints].iter().any(|token| !token.is_mark(","));
        let rest = &body[at + joints..];
        // Examples and branches are series of their own, which stay with their phrase.
        let inner = rest.until(|token| token.is("like including e.g."));
        let length = rest.until(is_joint);
        let mut length = if inner < length { rest.len() } else { length };
        while rest[..length].has(PREPOSITIONS)
            && let Some(more) = further_place(&rest[length..])
        {
            length += more;
        }
        if length > 0 {
            parts.push(Part { start: at, is_joined, words: rest[..length].skip(ADVERBS) });
        }
        at += joints + length;
    }
    parts
}

/// The length of an "or `b`" that goes on from "in `a`".
fn further_place(words: &[Token]) -> Option<usize> {
    let joints = words.iter().take_while(|it| it.is_mark(",/") || it.is("or and")).count();
    let next = words.get(joints).filter(|_| joints > 0)?;
    let rest = &words[joints..];
    let is_noun = verb(next).is_none()
        && !next.is(NEW_STATEMENT)
        && !next.is(ADVERBS)
        && words[..joints].has("or");
    (is_noun || next.code().is_some() || next.is("main master develop"))
        .then(|| joints + rest.until(|it| it.is_mark(",/") || it.is("or nor and")))
}

/// The acts of `body`, and how many of its tokens they take up.
fn acts<'t, 'a>(body: &'t [Token<'a>]) -> (Vec<Act<'t, 'a>>, usize) {
    let parts = parts(body);
    let form = body.first().and_then(verb).map_or(Form::Base, |(_, form)| form);
    let verb_of = |part: &Part| {
        let found = verb(part.words.first()?).filter(|it| it.1 == form)?;
        (part.start == 0 || found.0 != "cat").then_some(found.0)
    };
    let (mut acts, mut verbs) = (Vec::<Act>::new(), Vec::new());
    // The index of the first act of the current verbs, once they have an object.
    let mut series: Option<usize> = None;
    let mut used = body.len();
    for (at, part) in parts.iter().enumerate() {
        let own = verb_of(part);
        let goes_on = parts[at..].iter().any(|it| {
            it.is_joined && (own.is_none() || verb_of(it).is_some() || !part.words.opens("run"))
        });
        let is_listed = part.words.first().is_some_and(|first| first.code().is_some());
        let starts_anew = part.words.opens(NEW_STATEMENT) && (series.is_some() || own.is_none());
        if at > 0
            && (starts_anew && !(part.is_joined && own.is_some())
                || !goes_on && !is_listed && series.is_some())
        {
            used = part.start;
            break;
        }
        let is_unknown_verb = own.is_none() && series.is_none() && !is_listed;
        let mut words = part.words;
        if own.is_some() || is_unknown_verb {
            if series.take().is_some() {
                verbs.clear();
            }
            verbs.extend(own);
            words = words.get(1..).unwrap_or_default();
        }
        if words.is_empty() && at + 1 < parts.len() {
            continue;
        }
        if let Some(changed) = changed_thing(words).filter(|_| verbs == ["make"]) {
            (verbs, words) = (vec!["edit"], changed);
        }
        let words = without_particle(words, &verbs);
        let is_after = |it: &Token| it.is(PREPOSITIONS) || it.is(ADVERBS) || it.is_mark("(");
        let quantity = words
            .windows(2)
            .take(2)
            .position(|two| two[0].is("any all contents either") && two[1].is("of"));
        let words = &words[quantity.map_or(0, |at| at + 2)..];
        let (object, rest) = words.split_at(words.until(is_after));
        let first = *series.get_or_insert(acts.len());
        if !rest.first().is_some_and(|it| it.is_mark("(") || it.is("like e.g. including")) {
            acts[first..]
                .iter_mut()
                .filter(|act| act.rest.is_empty())
                .for_each(|act| act.rest = rest);
        }
        acts.push(Act { verbs: verbs.clone(), object, rest });
    }
    if series.is_none() && !verbs.is_empty() {
        acts.push(Act { verbs, object: &[], rest: &[] });
    }
    (acts, used)
}

/// What follows "any changes to", if it is a named thing.
fn changed_thing<'t, 'a>(words: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let [noun, to, rest @ ..] = words.skip("any manual direct") else { return None };
    let is_named = rest.opens("it them") || rest.skip("the").first()?.code().is_some();
    (noun.is("changes modifications edits") && to.is("to") && is_named).then_some(rest)
}

/// Without the "on" of "rely on", and the "to" of "write to".
fn without_particle<'t, 'a>(words: &'t [Token<'a>], verbs: &[&str]) -> &'t [Token<'a>] {
    const TAKE_ONE: &str =
        "rely depend resort import write save append read look comment reply fetch";
    match words.skip("directly") {
        [particle, rest @ ..]
            if particle.is("on to from at into in inside under")
                && verbs.last().is_some_and(|verb| among(verb, TAKE_ONE)) =>
        {
            rest
        }
        _ => words,
    }
}
