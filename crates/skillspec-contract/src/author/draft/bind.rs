//! Binds an order to the calls that it forbids, and decides whether that is safe to enforce.

use skillspec_parser::text::{one_line, truncate_words};

use super::clause::{Act, Clause};
use super::document::Passage;
use super::leads::Lead;
use super::limits::{CONDITIONAL, EXCEPTION, Limits, ONE_STEP, UNASKED, evasion};
use super::objects::Reading;
use super::orders::Order;
use super::targets::{Target, all_files_but};
use super::tokens::{Phrase, Token};
use super::{Action, Finding, Rule, banned_text, code, context, exclusive};

const MAX_WORDS: usize = 60;
const MAX_INSTEAD: usize = 200;

/// The rules that `order` makes, each with the reason to doubt it, if there is one.
pub(super) fn findings(order: &Order, passage: &Passage) -> Vec<Finding> {
    let clause = Clause::parse(&order.words);
    let mut limits = order.limits.clone();
    let required = required_option(clause.tail);
    let is_whole_time = context::is_whole_time(clause.tail, passage);
    limits.read_tail(if required.is_some() || is_whole_time { &[] } else { clause.tail });
    limits.read_remark(clause.after);
    if passage.words().iter().filter_map(Token::word).count() > MAX_WORDS {
        limits.doubt("the sentence is too long to be read safely");
    }
    let own = &order.words[..order.words.len() - clause.after.len() - clause.tail.len()];
    limits.asks |= own.has(UNASKED)
        || own.iter().any(|it| it.text.starts_with("auto-") && !it.is("auto-generated"));
    let mut found = Vec::new();
    for act in &clause.acts {
        let mut limits = limits.clone();
        let (targets, rest) = match order.is_inverse {
            true => (exclusive::all_but(act, passage), &[][..]),
            false => Reading { act, order, clause: &clause, passage }.targets(&mut limits),
        };
        if targets.is_empty() {
            continue;
        }
        context::read_conditions(&order.before, &mut limits, &own_words(act));
        // "This skill never pushes" holds wherever it is said.
        if !is_whole_time
            && !matches!(&order.before[..], [.., this, skill] if this.is("this") && skill.is("skill"))
        {
            context::read_surroundings(passage, &mut limits, |text| Lead::read(text).is_some());
        }
        let mut allowed = context::read_sequel(passage, &mut limits);
        let instead = instead(order, passage);
        allowed.extend(instead.iter().flat_map(|text| super::tokens::tokens(text).codes()));
        for mut target in targets {
            let mut limits = limits.clone();
            // The user is asked about a named command, whatever it is run for.
            let is_purpose = limits.asks && rest.opens("to") && !act.object.codes().is_empty();
            limits.read_phrases(if is_purpose { &[] } else { rest }, target.known);
            // Ordinary work has other purposes too.
            if target.is_ordinary && evasion(rest).is_some() {
                limits.doubt(CONDITIONAL);
            }
            if let Some(option) = required {
                unless_given(option, &mut target);
            }
            let mut finding = finding(target, limits, passage);
            finding.rule.quote.instead.clone_from(&instead);
            finding.allowed.clone_from(&allowed);
            found.push(finding);
        }
    }
    found
}

/// The option of a "without `--dry-run`".
fn required_option<'t>(tail: &'t [Token]) -> Option<&'t str> {
    let rest = tail.split_first().filter(|(first, _)| first.is("without"))?.1;
    let (option, rest) = rest.skip("the passing").split_first()?;
    option.code().filter(|it| code::is_option(it) && rest.only(&["flag option"]))
}

/// Lets `target`'s commands pass if they have `option`.
fn unless_given(option: &str, target: &mut Target) {
    let flag = option.split([' ', '=']).next().unwrap_or(option);
    let calls = &mut target.calls;
    calls.except.run = calls.tool.run.iter().map(|pattern| format!("{pattern} {flag}")).collect();
    target.passes = target.stops.iter().map(|line| format!("{line} {flag}")).collect();
    target.name = code::name(&format!("{}_without", target.name), flag);
    target.doubt = target.doubt.or(calls.tool.run.is_empty().then_some(CONDITIONAL));
}

/// The words of the object. "When running Ruby" does not limit a rule about `ruby`.
fn own_words(act: &Act) -> String {
    skillspec_parser::text::join(act.object.iter().map(|it| &it.text), " ")
}

fn finding(mut target: Target, mut limits: Limits, passage: &Passage) -> Finding {
    // A skill that changes nothing may still write its own report.
    let mut block = passage.earlier.iter().chain([passage.sentence]).chain(passage.later);
    if target.name == "std.edit"
        && !limits.asks
        && block.any(|it| it.tokens.has("output artifact produces"))
    {
        (target.name, target.calls) = all_files_but(vec!["**/*.md".to_owned()]);
    }
    if !target.calls.content.is_empty() {
        // Rust keeps tests in its source files.
        let is_rust = target
            .calls
            .tool
            .write
            .iter()
            .any(|glob| glob.ends_with(".rs") || glob.ends_with("rs}"))
            || passage.document.mentions("cargo");
        if is_rust && !limits.outside.is_empty() {
            limits.doubt(EXCEPTION);
        }
        banned_text::place(&mut target, &limits, &passage.document.name);
    } else if !target.calls.tool.write.is_empty() && limits.within.is_empty() {
        target.calls.except.write.append(&mut limits.outside);
    } else if limits.is_scoped()
        && !(target.name.starts_with("run_")
            && limits.outside.is_empty()
            && limits.within.iter().all(|it| it.starts_with("**/*.")))
    {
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
