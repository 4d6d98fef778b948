//! Finds the ways in which a sentence forbids something, and rewrites each as a verb and its
//! object. "`a` must not be edited" becomes "edit `a`".

use super::clause::ADVERBS;
use super::document::Passage;
use super::limits::{ADVICE, Limits};
use super::tokens::{Phrase, Token};
use super::verbs::{Form, is_form_of, verb};
use super::{consent, context, leads};

/// Who a rule may be addressed to.
pub(super) const READER: &str =
    "you agent agents i we skill assistant assistants claude codex copilot
    gemini contributors llms model";
pub(super) const VERDICTS: &str = "forbidden prohibited banned disallowed off-limits excluded";
const AUXILIARIES: &str = "do does must shall should may will can";

/// Something that is not to be done.
#[derive(Debug, Clone, Default)]
pub(super) struct Order<'a> {
    /// From the verb to the end of the sentence.
    pub(super) words: Vec<Token<'a>>,
    /// What the sentence says before it.
    pub(super) before: Vec<Token<'a>>,
    pub(super) limits: Limits,
    /// It is a rule even if nothing can be bound, and so worth a proposal.
    pub(super) is_plain: bool,
    /// The words that say what to do instead, if they come first.
    pub(super) instead: Option<&'a str>,
    /// Everything but its object is forbidden.
    pub(super) is_inverse: bool,
}

impl<'a> Order<'a> {
    pub(super) fn new(before: &[Token<'a>], parts: &[&[Token<'a>]]) -> Self {
        Self { words: parts.concat(), before: before.to_vec(), ..Self::default() }
    }

    pub(super) fn firm(mut self, is_firm: bool) -> Self {
        self.limits.doubt = self.limits.doubt.or((!is_firm).then_some(ADVICE));
        self
    }
}

/// Reads one way of forbidding at a word. It gets the words before that one, and those from it on.
type Frame = for<'a> fn(&Passage<'_, 'a>, &[Token<'a>], &[Token<'a>]) -> Option<Order<'a>>;

const FRAMES: [Frame; 8] = [
    |_, before, from| negation(before, from),
    |_, before, from| passive(before, from),
    |_, before, from| verdict(before, from),
    absence,
    contrast,
    only,
    state,
    |_, before, from| consent::asking(before, from),
];

/// The orders of a sentence.
pub(super) fn orders<'a>(passage: &Passage<'_, 'a>) -> Vec<Order<'a>> {
    let words = passage.words();
    if words.last().is_some_and(|last| last.is_mark("?")) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut is_quoted = false;
    for (at, token) in words.iter().enumerate() {
        is_quoted ^= token.is_mark("\"“”");
        if is_quoted || token.word().is_none() {
            continue;
        }
        let (before, from) = words.split_at(at);
        found.extend(FRAMES.iter().find_map(|frame| frame(passage, before, from)));
    }
    let has_own_negation = words.opens("never not no don't do avoid always");
    if passage.earlier.is_empty() && !has_own_negation {
        found.extend(leads::inherited(passage));
    }
    found
}

/// Where the last clause of `words` starts.
pub(super) fn clause_start(words: &[Token]) -> usize {
    let mut open = 0usize;
    let boundary = words.iter().rposition(|token| {
        open += usize::from(token.is_mark(")"));
        let is_boundary = open == 0 && token.is_mark(";:—(.");
        open = open.saturating_sub(usize::from(token.is_mark("(")));
        is_boundary
    });
    boundary.map_or(0, |at| at + 1)
}

/// Whether a verb after `before` is an imperative, or has the reader as its subject.
pub(super) fn is_addressed(before: &[Token]) -> bool {
    match before {
        [] => true,
        [.., last] if last.is_punctuation() => !last.is_mark(")/"),
        [.., first, last] if last.is(READER) => !first.is("if when because since as that which"),
        [rest @ .., last] if last.is(AUXILIARIES) || last.is("always please absolutely") => {
            is_addressed(rest)
        }
        [.., last] => last.is(READER) || last.is("and but so then"),
    }
}

/// "Never run `a`", "you must not edit `b`", "avoid `c`".
fn negation<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let (length, is_firm) = match from {
        [a, b, ..] if a.is(AUXILIARIES) && b.is("not") => (2, true),
        [a, ..] if a.is("never don't doesn't mustn't shouldn't cannot won't") => (1, true),
        [a, b, c, rest @ ..] if a.is("under") && b.is("no") && c.is("circumstances") => {
            (3 + rest.len() - rest.skip("should may must you").len(), true)
        }
        [a, b, c, ..] if a.is("not") && b.is("allowed permitted") && c.is("to") => (3, true),
        [a, b, ..] if a.is("refrain") && b.is("from") => (2, true),
        [a, ..] if a.is("avoid") => (1, false),
        _ => return None,
    };
    let subject = if from[0].is("not") { before.split_last()?.1 } else { before };
    let needs_subject = from[0].is("does doesn't will won't can cannot may");
    let has_subject = subject.iter().rev().take(2).any(|word| word.is(READER));
    let rest = from[length..].skip("ever");
    let first = rest.skip(ADVERBS).first()?;
    // "`a` is slow and never runs `b`" describes `a`.
    let describes = verb(first).is_some_and(|(_, form)| match form {
        Form::Third => !before.has(READER),
        Form::Past => true,
        _ => false,
    });
    let is_waiver = first.is("need have worry hesitate forget be");
    if !is_addressed(subject) || (needs_subject && !has_subject) || describes || is_waiver {
        return None;
    }
    let rest = &rest[usize::from(first.is_mark(":"))..];
    let implied = [Token::implied("no")];
    let has_verb = rest.skip(ADVERBS).first().is_some_and(|it| {
        verb(it).is_some()
            || it.word().is_some() && !from[0].is("avoid") && from[0].is("do don't must")
    }) || rest.get(1).is_some_and(|it| it.is_mark(",") || it.is("or"))
        && rest[0].word().is_some();
    // In "use `a`, never `b`" the first verb holds for both.
    let earlier = before.iter().rev().filter_map(verb).next().filter(|it| it.1 == Form::Base);
    let earlier = earlier.filter(|it| super::tokens::among(it.0, "edit modify change run"));
    let implied = earlier.map_or(implied, |(verb, _)| [Token::implied(verb)]);
    let mut order = Order::new(before, &[if has_verb { &[] } else { &implied }, rest]);
    order.is_plain = is_firm && !needs_subject;
    Some(order.firm(is_firm))
}

/// "`a` must not be edited", "secrets are never committed".
fn passive<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let rest = match from {
        [a, b, c, rest @ ..]
            if a.is("must should may shall") && b.is("not never") && c.is("be") =>
        {
            rest
        }
        [a, b, rest @ ..] if a.is("mustn't shouldn't") && b.is("be") => rest,
        _ => return None,
    };
    let rest = rest.skip(ADVERBS);
    let is_participle = |it: &Token| {
        verb(it).is_some_and(|(verb, form)| {
            form == Form::Past || super::tokens::among(verb, "run read put set")
        })
    };
    let count =
        rest.iter().take_while(|it| is_participle(it) || it.is("or") || it.is_mark(",")).count();
    let count = rest[..count].iter().rposition(is_participle)? + 1;
    let base = |it: &Token<'a>| verb(it).map_or(it.clone(), |(verb, _)| Token::implied(verb));
    let verbs: Vec<_> = rest[..count].iter().map(base).collect();
    let (before, subject) = subject_of(before);
    Some(Order { is_plain: true, ..Order::new(before, &[&verbs, subject, &rest[count..]]) })
}

/// Splits off the subject of the last clause. In "`a` is built and must not…" that is `a`.
fn subject_of<'t, 'a>(words: &'t [Token<'a>]) -> (&'t [Token<'a>], &'t [Token<'a>]) {
    let (before, clause) = words.split_at(clause_start(words));
    let has_condition = clause.opens("if when in for on during after before once while");
    let comma = clause.iter().position(|it| it.is_mark(",")).filter(|_| has_condition);
    let (before, clause) =
        comma.map_or((before, clause), |at| words.split_at(before.len() + at + 1));
    (before, &clause[..clause.until(|it| it.is("is are"))])
}

/// "Running `a` is forbidden", "FORBIDDEN: `b`".
fn verdict<'a>(before: &[Token<'a>], from: &[Token<'a>]) -> Option<Order<'a>> {
    let implied = [Token::implied("no")];
    if from[0].is("forbidden prohibited banned disallowed") && clause_start(before) == before.len()
    {
        let rest = &from[1 + usize::from(from.get(1)?.is_mark(":—"))..];
        let has_verb = verb(rest.first()?).is_some();
        return Some(Order::new(before, &[if has_verb { &[] } else { &implied }, rest]));
    }
    let rest =
        match from.first().filter(|it| it.is("is are")).map(|_| from[1..].skip("strictly also"))? {
            [a, rest @ ..] if a.is(VERDICTS) => rest,
            [a, b, rest @ ..] if a.is("not never") && b.is("allowed permitted") => rest,
            _ => return None,
        };
    let (before, subject) = subject_of(before);
    let subject = subject.skip("the use of");
    let has_verb = verb(subject.first()?).is_some_and(|(_, form)| form == Form::Gerund);
    let edit = [Token::implied("no"), Token::implied("or"), Token::implied("edit")];
    let is_excluded = from.has("excluded");
    let verbs: &[_] = if has_verb {
        &[]
    } else if is_excluded {
        &[Token::implied("run")]
    } else {
        &edit
    };
    Some(Order { is_plain: !is_excluded, ..Order::new(before, &[verbs, subject, rest]) })
}

/// "No `console.log`", "no force pushes". Outside a list of rules, that only describes.
fn absence<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    let opens = before.last().is_none_or(|last| last.is_mark(",;:—("));
    let [no, rest @ ..] = from else { return None };
    if !no.is("no") || !opens || !context::lists_rules(passage) {
        return None;
    }
    let is_gerund = verb(rest.first()?).is_some_and(|(_, form)| form == Form::Gerund);
    Some(Order::new(before, &[if is_gerund { rest } else { from }]))
}

/// "Use `a`, not `b`", "run `a` instead of `b`".
fn contrast<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    let rest = match from {
        [a, b, rest @ ..] if a.is("instead") && b.is("of") || a.is("rather") && b.is("than") => {
            rest
        }
        [a, rest @ ..] if a.is("over") && before.has("prefer") => rest,
        [a, rest @ ..] if a.is("not") => {
            let last = before.last()?;
            (last.is_mark(",(—;") || last.is("and") || last.code().is_some()).then_some(rest)?
        }
        _ => return None,
    };
    let is_choice = |at: &usize| {
        before[*at].is("use uses run prefer call edit modify import invoke")
            && is_addressed(&before[..*at])
            || before[*at].is("use uses") && before[..*at].has("only project repo repository we")
    };
    let (lead, choice, instead) = match (0..before.len()).rfind(is_choice) {
        Some(at) => {
            (&before[..at], &before[at..], &passage.sentence.text[before[at].at..from[0].at])
        }
        // "Instead of `b`, use `a`".
        None if !from[0].is("not") && clause_start(before) == before.len() => {
            let at = rest.find("use run")?;
            (before, &rest[at..], &passage.sentence.text[rest[at].at..])
        }
        None => return None,
    };
    let implied = match &*choice[0].text {
        "edit" | "modify" => "edit",
        "run" | "invoke" => "run",
        "import" => "import",
        _ => "use",
    };
    let has_verb = rest.first().and_then(verb).is_some_and(|(_, form)| form == Form::Gerund);
    let verb = [Token::implied(implied)];
    let mut order = Order::new(lead, &[if has_verb { &[] } else { &verb }, rest]);
    order.instead = Some(instead);
    // "Use `a` for errors, not `b`" leaves `b` its other uses.
    let purpose = choice.until(|it| it.is("for when in on if while to with"));
    let purpose = &choice[purpose..purpose + choice[purpose..].until(|it| it.is_mark("(—;,"))];
    order.limits.read_phrases(purpose, "package packages management manager dependency dependencies installs install manage operations tasks run everything");
    let is_stressed = lead.has("always must only critical important")
        || passage.sentence.text[from[0].at..].starts_with("NOT");
    let is_firm = !choice[0].is("prefer")
        && (is_stressed
            || !passage.document.is_skill()
            || rest.first().is_some_and(|it| {
                it.code().is_some_and(|code| passage.document.shown().is_command(code))
                    || it.word().is_some_and(super::code::is_plainly_program)
            }));
    Some(order.firm(is_firm))
}

/// "Only edit files in `docs/`", "use only pnpm".
fn only<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    const VERBS: &str = "edit modify change write create touch use";
    let (verb, rest) = match from {
        [a, b, rest @ ..] if a.is("only") && b.is(VERBS) => (b, rest),
        [a, b, rest @ ..] if a.is(VERBS) && b.is("only") => (a, rest),
        [a, b, rest @ ..] if a.is("always") && b.is("use") => (b, rest),
        _ => return None,
    };
    if !is_addressed(before) || rest.has("if when after once") {
        return consent::asking(before, from);
    }
    let order = Order::new(before, &[std::slice::from_ref(verb), rest]);
    Some(Order { is_inverse: true, instead: Some(&passage.sentence.text[from[0].at..]), ..order })
}

/// "This skill is read-only", "`dist/` is generated".
fn state<'a>(
    passage: &Passage<'_, 'a>,
    before: &[Token<'a>],
    from: &[Token<'a>],
) -> Option<Order<'a>> {
    const WHOLE: &str =
        "this the skill review audit analysis workflow agent you are is a an all tool
        calls in operations everything strictly completely entirely fully always stay remain be must
        keep it operate work";
    let is_generated = from[0].is("generated auto-generated autogenerated vendored");
    if !is_generated && !from[0].is("read-only immutable") {
        return None;
    }
    let (lead, clause) = before.split_at(clause_start(before));
    let (edit, rest) = ([Token::implied("edit")], &from[1..]);
    let is_whole_phrase =
        rest.first().is_none_or(|next| next.is_punctuation() || next.is("and by from via with"));
    if !clause.codes().is_empty() {
        let says_so = clause.last()?.is("is are as automatically") && is_whole_phrase;
        let subject = subject_of(before).1.skip("treat keep");
        let subject = &subject[..subject.until(|it| it.is("as"))];
        let counts = says_so && !(is_generated && passage.document.is_skill());
        return counts.then(|| Order::new(lead, &[&edit, subject]));
    }
    let is_about_skill = clause.has("skill you review audit strictly stay remain")
        || (before.is_empty() && passage.earlier.is_empty() && context::lists_rules(passage));
    let is_whole_phrase = is_whole_phrase || rest.opens("tools skill review audit analysis");
    let counts = from[0].is("read-only") && passage.document.is_skill() && is_about_skill;
    let has_no_exception =
        !rest.has("default until") && !rest.iter().any(|it| is_form_of(it, "enable"));
    (counts && clause.only(&[WHOLE]) && is_whole_phrase && has_no_exception).then(|| {
        let remark = &rest[rest.until(|it| it.is("unless except"))..];
        Order::new(lead, &[&edit, &[Token::implied("anything")], remark])
    })
}
