//! Works out what the object of a forbidden verb stands for.

use super::clause::{Act, Clause};
use super::document::Passage;
use super::exclusive::all_but;
use super::limits::{DETERMINERS, Limits, NARROWER, language_glob};
use super::orders::Order;
use super::targets::{self, PATH_NOUNS, Target};
use super::tokens::{Phrase, Token};
use super::verbs::EDIT;
use super::{banned_text, code, effects, references};

/// Words beside a piece of code that only say what kind of thing it is.
pub(super) const KINDS: &str = "command commands flag flags option options tool tools script scripts function
    functions method methods macro macros type types keyword attribute attributes annotation annotations
    decorator statement statements call calls library package crate module syntax comment comments
    directive directives placeholder placeholders bare raw plain direct new generated auto-generated
    root public system global deprecated legacy old built-in standard cli mcp json yaml contents blanket
    vendored top-level real actual literal broad following these existing manual explicit inline
    pattern patterns api apis class component hook property prop import imports casts cast block blocks classes
    modifier helper helpers wrapper operator parameter argument setting variable constructor marker markers
    pragma pragmas suppressions assertions form subcommand binary task target suite builtin util utility
    tag tags element elements manifest config framework dependency";
const RESTRICTIVE: &str =
    "redundant unnecessary unneeded needless extra single multiple both second
    another other duplicate nested unrelated arbitrary excessive unused field same many wrong two
    conditional unconditional unguarded unchecked empty long large";
/// Nouns that stand for whatever is in a folder.
pub(super) const CONTENTS: &str =
    "file files anything everything code contents content sources generated output";
/// Words for a class of things whose examples all belong to it.
const CLASSES: &str =
    "destructive dangerous git lockfile lockfiles build artifacts conventional commits commit
    prefixes operations other managers interactive environment env secrets sensitive debug debugging
    suppression suppressions escape hatches mutating write state-changing modules removed";

/// The targets of an act, and the words after its object that they do not account for.
type Found<'t, 'a> = (Vec<Target>, &'t [Token<'a>]);

/// An act in its place.
pub(super) struct Reading<'r, 't, 'a> {
    pub(super) act: &'r Act<'t, 'a>,
    pub(super) order: &'r Order<'a>,
    pub(super) clause: &'r Clause<'t, 'a>,
    pub(super) passage: &'r Passage<'r, 'r>,
}

impl<'t, 'a> Reading<'_, 't, 'a> {
    pub(super) fn targets(&self, limits: &mut Limits) -> Found<'t, 'a> {
        let ways =
            [Self::by_means, Self::named, Self::in_place, Self::referred_to, Self::described];
        let found = ways.iter().find_map(|way| way(self, limits).filter(|it| !it.0.is_empty()));
        found.unwrap_or_default()
    }

    fn of_codes(&self, codes: &[String], act: &Act, limits: &Limits) -> Vec<Target> {
        codes.iter().flat_map(|code| targets::of_code(code, act, self.passage, limits)).collect()
    }

    /// "Never run `a` with `--b`", "do not install with `pip`", "never silence errors with `c`".
    fn by_means(&self, limits: &mut Limits) -> Option<Found<'t, 'a>> {
        let act = self.act;
        let phrase = act.rest.split_first().filter(|(with, _)| with.is("with using via"))?.1;
        let is_part = |it: &&Token| {
            it.code().is_some() || it.is_punctuation() || it.is("or a an the") || it.is(KINDS)
        };
        let (means, rest) = phrase.split_at(phrase.iter().take_while(is_part).count());
        if means.has("blanket bare broad") {
            limits.doubt(NARROWER);
        }
        let means = means.split_brackets().0.codes();
        let first = means.first()?;
        let is_evasion = act.has("silence suppress skip bypass disable");
        let is_tool = limits.asks && act.has("execute run call") && first.contains('_');
        let is_call =
            is_tool || code::is_option(first) || self.passage.document.shown().is_command(first);
        if !is_call && !is_evasion || act.verbs.is_empty() {
            return None;
        }
        if !is_evasion
            && !is_tool
            && !act.object.only(&[
                DETERMINERS,
                KINDS,
                CONTENTS,
                "packages dependencies tests changes",
            ])
        {
            limits.doubt(NARROWER);
        }
        let whole = |means: &String| match (act.object.codes().first(), act.verbs.last()) {
            _ if !code::is_option(means) || means == "--no-verify" => means.clone(),
            (Some(command), _) => format!("{command} {means}"),
            (None, Some(verb @ (&"commit" | &"push"))) => format!("git {verb} {means}"),
            _ => means.clone(),
        };
        let used = Act { verbs: vec!["use"], object: &[], rest: &[] };
        Some((self.of_codes(&means.iter().map(whole).collect::<Vec<_>>(), &used, limits), rest))
    }

    /// Code, or the name of a program or a library.
    fn named(&self, limits: &mut Limits) -> Option<Found<'t, 'a>> {
        let object = self.act.object;
        let mut codes = object.codes();
        let name = object.iter().filter_map(Token::word).find(|word| {
            let is_program =
                code::is_plainly_program(word) || object.has("system") && code::PROGRAMS.has(word);
            (is_program || banned_text::is_library(word))
                && object.only(&[DETERMINERS, KINDS, word])
        });
        codes.extend(name.filter(|_| codes.is_empty()).map(str::to_owned));
        // In "`a.jsonc`, not `.toml`" the name stays the same.
        if let ([code], Some(chosen)) =
            (&mut codes[..], self.order.instead.filter(|_| self.order.is_contrast))
            && let Some((stem, _)) = chosen.split('`').nth(1).and_then(|file| file.rsplit_once('.'))
            && code.starts_with('.')
            && code::path_glob(code, false).is_some_and(|glob| glob.contains("*."))
        {
            code.insert_str(0, stem);
        }
        // In "run `a <path>`, not `./...`" the command stays the same.
        if let ([code], Some(chosen)) =
            (&mut codes[..], self.order.instead.filter(|_| self.order.is_contrast))
            && let Some(command) =
                chosen.split('`').nth(1).filter(|it| self.passage.document.shown().is_command(it))
            && (code::is_option(code)
                || code.starts_with('.')
                    && !code::is_script(code)
                    && code.chars().all(|c| "./".contains(c)))
        {
            *code = format!("{} {code}", code::head(command)?);
        }
        let mut found = self.of_codes(&codes, self.act, limits);
        // Most words before the code only describe it. Without a known verb, the first may be one.
        let (before, after) = object.split_at(object.until(|it| it.code().is_some()));
        let is_kind = |words: &[Token]| words.only(&[DETERMINERS, KINDS, PATH_NOUNS]);
        // One word after it says what kind of thing it is, unless that is a part of a file.
        let is_classified = after.len() == 2
            && !after.has("change changes results edits alone twice more less later early")
            && self.act.has("use run call add write")
            && found
                .iter()
                .all(|it| it.calls.tool.write.is_empty() || !it.calls.content.is_empty());
        let describes = self.act.has("use run call execute edit modify")
            && before.skip(DETERMINERS).len() <= 2
            && !before.has(RESTRICTIVE);
        // "`a` + `b`" is about the two together.
        let is_whole =
            codes.len() == 1 && (describes || is_kind(before)) && (is_kind(after) || is_classified);
        if !found.is_empty() && name.is_none() && !is_whole {
            limits.doubt(NARROWER);
        }
        // A "blanket `# noqa`" is one that names nothing.
        if object.has("blanket bare broad")
            && codes.iter().all(|it| it.starts_with("# ") || it.starts_with("//"))
        {
            found
                .iter_mut()
                .flat_map(|it| &mut it.calls.content)
                .for_each(|regex| regex.push_str(" *$"));
        }
        // A mere name is often that of one field, or a value to give to one tool.
        let is_mere_name = codes.iter().all(|it| {
            let it = it.trim_start_matches('.');
            it.starts_with(char::is_lowercase)
                && it.chars().all(|c| c.is_alphanumeric() || c == '_')
        });
        let may_be_argument =
            || self.passage.document.is_skill() && self.passage.document.mentions("mcp");
        if is_mere_name && name.is_none() && (self.order.is_contrast || may_be_argument()) {
            let texts = found.iter_mut().filter(|it| it.calls.tool.write == ["**"]);
            texts.for_each(|it| it.doubt = Some(banned_text::TOO_COMMON));
        }
        Some((found, self.act.rest))
    }

    /// "Any file in `a`", "anything outside `b`".
    fn in_place(&self, _: &mut Limits) -> Option<Found<'t, 'a>> {
        let act = self.act;
        let is_generated = act.object.has("generated auto-generated vendored compiled");
        if !is_generated && !act.object.only(&[DETERMINERS, CONTENTS, "built build existing"]) {
            return None;
        }
        if act.has("no") || act.object.is_empty() && act.has("push commit") {
            return None;
        }
        if act.rest.opens("outside") && act.has(EDIT) {
            return Some((all_but(act, self.passage), &[]));
        }
        let (globs, rest) = places(act.rest)?;
        Some((
            globs.into_iter().flat_map(|glob| targets::of_path(glob, act, self.passage)).collect(),
            rest,
        ))
    }

    /// "It", "the following", or no object at all.
    fn referred_to(&self, limits: &mut Limits) -> Option<Found<'t, 'a>> {
        let codes = references::referents(self);
        Some((self.of_codes(&codes, self.act, limits), self.act.rest))
    }

    /// Ordinary words, with any examples of them: "destructive commands such as `a`".
    fn described(&self, limits: &mut Limits) -> Option<Found<'t, 'a>> {
        let (act, document) = (self.act, self.passage.document);
        let mut found = effects::of_act(act, document, limits.asks);
        if let [language, nouns @ ..] = act.object.skip(DETERMINERS)
            && let Some(glob) = language.word().and_then(language_glob)
            && act.has("edit modify change touch")
            && nouns.only(&[CONTENTS])
        {
            found = vec![Target::write(glob, false)];
        }
        // The name of a product, as in "do not install Docker".
        if let [product] = act.object
            && let Some(name) =
                product.word().filter(|_| act.verbs == ["install"] && found.is_empty())
            && self.passage.sentence.text[product.at..].starts_with(char::is_uppercase)
            && self.passage.sentence.text.contains("install")
        {
            found = self.of_codes(&[name.to_owned()], act, limits);
        }
        if limits.asks && found.iter().all(|it| it.doubt.is_some()) {
            found.splice(..0, references::own_commands(act, document));
        }
        let is_example =
            act.rest.first().is_some_and(|it| it.is("like including e.g.") || it.is_mark("("));
        let end =
            act.rest.iter().position(|it| it.is_mark(")")).map_or(act.rest.len(), |at| at + 1);
        let (examples, rest) = act.rest.split_at(end);
        if !is_example
            || !examples.only(&["like including e.g. i.e. or and etc. for example the no", KINDS])
        {
            return Some((found, act.rest));
        }
        let is_class = act.object.only(&[DETERMINERS, KINDS, CONTENTS, PATH_NOUNS, CLASSES])
            || found.iter().any(|it| it.doubt.is_none())
            || examples[0].is("like including")
                && act.has("use run call execute edit modify commit import");
        let mut named = self.of_codes(&examples.codes(), act, limits);
        named.iter_mut().filter(|_| !is_class).for_each(|it| it.doubt = Some(NARROWER));
        // The author's own list is more exact than a general one.
        found.retain(|it| it.name.starts_with("std.") && it.name != "std.edit" || named.is_empty());
        found.extend(named);
        Some((found, rest))
    }
}

/// The globs of a phrase such as "in `a` or `b`", and the words after it.
fn places<'t, 'a>(words: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let words = words.skip("directly manually");
    words.first().filter(|it| it.is("in under inside within into to from"))?;
    let is_part = |it: &&Token| {
        it.code().is_some() || it.is_mark(",/") || it.is("or and the") || it.is(PATH_NOUNS)
    };
    let (place, rest) = words[1..].split_at(words[1..].iter().take_while(is_part).count());
    let globs: Vec<_> = place
        .codes()
        .iter()
        .filter_map(|it| code::path_glob(it, !it.contains(char::is_uppercase)))
        .collect();
    (!globs.is_empty()).then_some((globs, rest))
}
