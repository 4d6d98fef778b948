//! Binds an order to the calls that it forbids, and decides whether that is safe to enforce.

use skillspec_parser::text::{one_line, truncate_words};

use super::clause::{Act, Clause};
use super::document::Passage;
use super::leads::Lead;
use super::limits::{CONDITIONAL, DETERMINERS, Limits, NARROWER, ONE_STEP, language_glob};
use super::orders::Order;
use super::targets::{self, PATH_NOUNS, Target};
use super::tokens::{Phrase, Token, among};
use super::verbs::{CREATE, DELETE, EDIT, READ, RUN, STAGE, USE};
use super::{Action, Finding, Rule, banned_text, code, context, effects};

/// Words beside a piece of code that only say what kind of thing it is.
const KINDS: &str = "command commands flag flags option options tool tools script scripts function
    functions method methods macro macros type types keyword attribute attributes annotation annotations
    decorator statement statements call calls library package crate module syntax comment comments
    directive directives placeholder placeholders bare raw plain direct new generated auto-generated
    root public system global deprecated legacy old built-in standard cli mcp json yaml contents blanket
    vendored top-level real actual";
/// Nouns that stand for whatever is in a folder.
const CONTENTS: &str =
    "file files anything everything code contents content sources generated output";
const MAX_INSTEAD: usize = 200;

/// The rules that `order` makes, each with the reason to doubt it, if there is one.
pub(super) fn findings(order: &Order, passage: &Passage) -> Vec<Finding> {
    let clause = Clause::parse(&order.words);
    let mut limits = order.limits.clone();
    limits.read_tail(clause.tail);
    limits.read_remark(clause.after);
    let mut found = Vec::new();
    for act in &clause.acts {
        let mut limits = limits.clone();
        let (targets, rest) = match order.is_inverse {
            true => (all_but(act, passage), &[][..]),
            false => targets_of(act, order, &clause, passage, &mut limits),
        };
        if targets.is_empty() {
            continue;
        }
        let is_led =
            order.words.first().is_some_and(|first| first.at == 0) || order.before.is_empty();
        context::read_conditions(&order.before, &mut limits);
        context::read_surroundings(passage, &mut limits, if is_led { is_lead } else { |_| false });
        let mut allowed = context::read_sequel(passage, &mut limits);
        let instead = instead(order, passage);
        allowed.extend(instead.iter().flat_map(|text| super::tokens::tokens(text).codes()));
        for target in targets {
            let mut limits = limits.clone();
            limits.read_phrases(rest, target.known);
            let mut finding = finding(target, limits, passage);
            finding.rule.quote.instead.clone_from(&instead);
            finding.allowed.clone_from(&allowed);
            found.push(finding);
        }
    }
    found
}

fn is_lead(text: &str) -> bool {
    Lead::read(text).is_some()
}

pub(super) fn finding(mut target: Target, mut limits: Limits, passage: &Passage) -> Finding {
    if !target.calls.content.is_empty() {
        banned_text::place(&mut target, &limits);
    } else if !target.calls.tool.write.is_empty() && limits.within.is_empty() {
        target.calls.except.write.append(&mut limits.outside);
    } else if limits.is_scoped() {
        limits.doubt(CONDITIONAL);
    }
    if target.is_ordinary && !limits.asks && context::is_in_step(passage) {
        limits.doubt(ONE_STEP);
    }
    let Target { name, calls, stops, passes, doubt, .. } = target;
    let action = if limits.asks { Action::Ask(calls) } else { Action::Deny(calls) };
    let quote = passage.document.quote(passage.sentence.span);
    let doubt = limits.doubt.or(doubt).map(str::to_owned);
    Finding { rule: Rule { name, quote, action, stops, passes }, doubt, allowed: Vec::new() }
}

/// The targets of `act`, and the words after its object that they do not account for.
fn targets_of<'t, 'a>(
    act: &Act<'t, 'a>,
    order: &Order,
    clause: &Clause,
    passage: &Passage,
    limits: &mut Limits,
) -> (Vec<Target>, &'t [Token<'a>]) {
    let of_codes = |codes: &[String], act: &Act, limits: &Limits| -> Vec<Target> {
        codes.iter().flat_map(|code| targets::of_code(code, act, passage, limits)).collect()
    };
    let is_kind = |words: &[Token]| words.only(&[DETERMINERS, KINDS, PATH_NOUNS]);
    let mut codes = act.object.codes();
    let name = act.object.iter().filter_map(Token::word).find(|word| {
        let is_program =
            code::is_plainly_program(word) || act.object.has("system") && code::PROGRAMS.has(word);
        (is_program || among(word, banned_text::LIBRARIES))
            && act.object.only(&[DETERMINERS, KINDS, word])
    });
    codes.extend(name.filter(|_| codes.is_empty()).map(str::to_owned));
    let as_command = Act { verbs: vec!["use"], object: &[], rest: &[] };

    // "Never run `a` with `--b`", "do not install with `pip`".
    if let [with, means, rest @ ..] = act.rest
        && with.is("with using via")
        && let Some(means) = means.code()
        && (code::is_option(means) || passage.document.shown().is_command(means))
    {
        let is_general =
            act.object.only(&[DETERMINERS, KINDS, CONTENTS, "packages dependencies tests hooks"]);
        limits.doubt = limits.doubt.or((!is_general).then_some(NARROWER));
        let whole = match (codes.first(), act.verbs.last()) {
            (Some(command), _) if code::is_option(means) => format!("{command} {means}"),
            (None, Some(verb @ (&"commit" | &"push")))
                if code::is_option(means) && means != "--no-verify" =>
            {
                format!("git {verb} {means}")
            }
            _ => means.to_owned(),
        };
        return (of_codes(&[whole], &as_command, limits), rest);
    }
    let found = of_codes(&codes, act, limits);
    if !found.is_empty() {
        if name.is_none() && !is_kind(act.object) {
            limits.doubt(NARROWER);
        }
        return (found, act.rest);
    }
    // "Any file in `a`".
    if let Some((globs, rest)) =
        places(act.rest).filter(|_| act.object.only(&[DETERMINERS, CONTENTS]))
    {
        return (
            globs.into_iter().flat_map(|glob| targets::of_path(glob, act, passage)).collect(),
            rest,
        );
    }
    if act.rest.opens("outside") && act.has(EDIT) && act.object.only(&[DETERMINERS, CONTENTS]) {
        return (all_but(act, passage), &[]);
    }
    let is_pronoun =
        act.object.only(&["it them this these those that either the file files directory folder"])
            && act.object.has("it them this these those that")
            || act.object.is_empty() && act.has(EDIT);
    if is_pronoun || act.object.has("following") {
        let listed = clause.after.codes();
        let is_list = clause.after.first().is_some_and(|it| it.is_mark(":")) && !listed.is_empty();
        let codes = if is_list { listed } else { antecedents(act, order, passage) };
        let found = of_codes(&codes, act, limits);
        if !found.is_empty() || !act.object.is_empty() {
            return (found, act.rest);
        }
    }
    let mut found = effects::of_act(act, passage.document);
    if let [language, ..] = act.object.skip(DETERMINERS)
        && let Some(glob) = language.word().and_then(language_glob)
        && act.has("edit modify change touch")
        && act.object.skip(DETERMINERS)[1..].only(&[CONTENTS])
    {
        found = vec![Target::write(glob, false)];
    }
    // "Destructive commands such as `a`".
    let is_example =
        act.rest.first().is_some_and(|it| it.is("like including e.g.") || it.is_mark("("));
    let examples = &act.rest
        [..act.rest.iter().position(|it| it.is_mark(")")).map_or(act.rest.len(), |at| at + 1)];
    if is_example && examples.only(&["like including e.g. i.e. or and etc. for example the", KINDS])
    {
        let is_class = act.object.only(&[DETERMINERS, KINDS, CONTENTS, PATH_NOUNS, "destructive dangerous git lockfile lockfiles build artifacts conventional commit prefixes operations other managers interactive"]);
        let mut named = of_codes(&examples.codes(), act, limits);
        named.iter_mut().filter(|_| !is_class).for_each(|it| it.doubt = Some(NARROWER));
        if is_class && !named.is_empty() {
            found.clear();
        }
        found.extend(named);
        return (found, &act.rest[examples.len()..]);
    }
    (found, act.rest)
}

/// The globs of a phrase such as "in `a` or `b`", and the words after it.
fn places<'t, 'a>(words: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let words = words.skip("directly manually");
    words.first().filter(|it| it.is("in under inside within into to from"))?;
    let is_part = |it: &&Token| {
        it.code().is_some() || it.is_mark(",/") || it.is("or and the") || it.is(PATH_NOUNS)
    };
    let (place, rest) = words[1..].split_at(words[1..].iter().take_while(is_part).count());
    let globs: Vec<_> = place.codes().iter().filter_map(|it| code::path_glob(it, true)).collect();
    (!globs.is_empty()).then_some((globs, rest))
}

/// The code that an "it" or a missing object refers to.
fn antecedents(act: &Act, order: &Order, passage: &Passage) -> Vec<String> {
    let is_about_files = [EDIT, STAGE, READ, DELETE, CREATE].iter().any(|verbs| act.has(verbs));
    let named = |words: &[Token]| -> Vec<String> {
        let words = words.split_brackets().0;
        // What a file is made from, or by, is not the file.
        let end = words.until(|it| {
            it.is("from by via with using instead edit run use see")
                && (is_about_files || !it.is("run"))
        });
        let mut codes = words[..end].codes();
        codes.retain(|code| code::path_glob(code, false).is_some() == is_about_files);
        let is_topic =
            words.iter().find(|it| !it.is_punctuation()).is_some_and(|it| it.code().is_some());
        let is_sure = is_about_files || (act.has(RUN) || act.has(USE)) && is_topic;
        codes.retain(|_| is_sure);
        codes
    };
    let row = passage.document.column(passage.block).and_then(|(_, row)| row.first().copied());
    let heading = passage.document.outline.blocks[passage.block].heading;
    let heading = heading
        .map(|at| &passage.document.text[passage.document.outline.headings[at].span.range()]);
    let heading = heading
        .filter(|_| passage.earlier.is_empty() && order.before.codes().is_empty() && act.has(EDIT));
    let earlier = passage.earlier.iter().rev().take(2).map(|sentence| named(&sentence.tokens));
    let above = row.into_iter().chain(heading).map(|text| named(&super::tokens::tokens(text)));
    let mut nearest = [named(&order.before)].into_iter().chain(earlier).chain(above);
    nearest.find(|codes| !codes.is_empty()).unwrap_or_default()
}

/// The targets of "only edit `a`" and "only use pnpm".
fn all_but(act: &Act, passage: &Passage) -> Vec<Target> {
    const RIVALS: [(&str, &[&str]); 4] = [
        ("pnpm", &["npm install", "npm ci", "yarn"]),
        ("yarn", &["npm install", "npm ci", "pnpm"]),
        ("bun", &["npm install", "npm ci", "yarn", "pnpm"]),
        ("uv", &["pip install", "poetry"]),
    ];
    if act.has("use") {
        let is_chosen =
            |name: &str| matches!(act.object, [only] if only.text == name) && act.rest.is_empty();
        let rivals = RIVALS.iter().filter(|(name, _)| is_chosen(name)).flat_map(|it| it.1);
        return rivals.map(|rival| Target::command(rival)).collect();
    }
    let words = [act.object, act.rest].concat();
    let is_plain = words.only(&[
        DETERMINERS,
        KINDS,
        CONTENTS,
        PATH_NOUNS,
        "in under inside within to outside or and",
    ]);
    let globs = words.codes().into_iter().map(|code| code::path_glob(&code, words.has(PATH_NOUNS)));
    let globs: Option<Vec<_>> = globs.collect();
    let Some(globs) = globs.filter(|globs| is_plain && !globs.is_empty()) else {
        return Vec::new();
    };
    let mut target = Target::write("**".to_owned(), true);
    target.name = code::name("edit_outside", &globs.join(" "));
    target.passes = vec![format!("echo text >> {}", targets::quoted_example(&globs[0]))];
    target.calls.except.write = globs;
    target.is_ordinary = true;
    // A project has more files than one rule of its instructions is about.
    target.doubt = (!passage.document.is_skill()).then_some(CONDITIONAL);
    vec![target]
}

/// The author's words for what to do instead.
fn instead(order: &Order, passage: &Passage) -> Option<String> {
    const ADVISING: &str = "use run prefer regenerate instead";
    let opens_advice = |words: &[Token], at: usize| {
        let opens =
            at == 0 || words[at - 1].is_punctuation() || words[at - 1].is("always just only");
        opens && words[at].is(ADVISING)
    };
    let (words, text) = (passage.words(), passage.sentence.text);
    let start = order.words.iter().map(|it| it.at).find(|at| *at > 0).unwrap_or_default();
    let own = (1..words.len()).find(|&at| words[at].at > start && opens_advice(words, at));
    let own = own.map(|at| &text[words[at].at..]);
    let next = passage
        .later
        .first()
        .filter(|next| next.tokens.opens(ADVISING) || next.tokens.has("instead"));
    let before = &order.before;
    let earlier = (0..before.len())
        .find(|&at| opens_advice(before, at) && !before[..at].has("never not don't"));
    let earlier =
        earlier.zip(before.last()).and_then(|(at, last)| text.get(before[at].at..last.at));
    let found = order.instead.or(own).or(earlier).or(next.map(|next| next.text))?;
    let found = one_line(&found.replace("**", ""));
    let found = found.trim_end_matches([' ', ',', ';', '.', '(', '—', '-', '–']);
    (!found.is_empty()).then(|| truncate_words(found, MAX_INSTEAD).to_string())
}
