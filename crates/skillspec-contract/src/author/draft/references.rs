//! Finds the code that a rule means without naming it: by "it", by "the following", or by a verb.

use skillspec_parser::BlockKind;

use super::clause::Act;
use super::code;
use super::document::{Document, Passage};
use super::leads::Lead;
use super::limits::DETERMINERS;
use super::objects::Reading;
use super::shown::command_lines;
use super::targets::Target;
use super::tokens::{Phrase, Token, among, tokens};
use super::verbs::{CREATE, DELETE, EDIT, READ, RUN, STAGE, USE};

const PRONOUNS: &str = "it them this these those that following";
const NOUNS: &str =
    "either any the of file files directory directories folder folders command commands
    script generated auto-generated output contents its their";
const MAX_LISTED: usize = 30;

/// The code that the act's object refers to, if that is a pronoun or is left out.
pub(super) fn referents(&Reading { act, order, clause, passage }: &Reading) -> Vec<String> {
    let is_pronoun = act.object.has(PRONOUNS) && act.object.only(&[PRONOUNS, NOUNS]);
    let is_definite = act.object.has("generated auto-generated") && act.object.only(&[NOUNS]);
    let is_left_out = act.object.is_empty()
        && (act.has(EDIT)
            || act.has(RUN)
            || act.has("use call") && act.rest.only(&["directly ever"]));
    let is_about_files = [EDIT, STAGE, READ, DELETE, CREATE].iter().any(|verbs| act.has(verbs));
    let named = |words: &[Token]| topics(words, act, is_about_files, passage.document);
    if act.object.is_empty() && act.has("commit") && !order.limits.asks {
        return named(&order.before);
    }
    if !is_pronoun && !is_left_out && !is_definite {
        return Vec::new();
    }
    if clause.after.first().is_some_and(|it| it.is_mark(":")) {
        let listed = clause.after.codes();
        // Each item of a list under "Never use:" is a rule of its own.
        if listed.is_empty() && Lead::read(passage.sentence.text).is_some() && !order.limits.asks {
            return listed;
        }
        return if listed.is_empty() { listed_below(passage) } else { listed };
    }
    let document = passage.document;
    let row = document.column(passage.block).and_then(|cell| cell.row.first().copied());
    let heading = document.outline.blocks[passage.block].heading;
    let heading = heading.map(|at| &document.text[document.outline.headings[at].span.range()]);
    let heading = heading.filter(|_| order.before.codes().is_empty() && act.has(EDIT));
    let earlier = passage.earlier.iter().rev().take(2).map(|sentence| named(&sentence.tokens));
    let above = row.into_iter().chain(document.lead_ins(passage.block).take(1)).chain(heading);
    let above = above.map(|text| named(&tokens(text)));
    let mut nearest = [named(&order.before)].into_iter().chain(earlier).chain(above);
    let found = nearest.find(|codes| !codes.is_empty());
    // "Ask before you run this", above a code block.
    let is_below = order.limits.asks
        && act.has(RUN)
        && document.code_after(passage.sentence.span.end).is_some();
    found.or_else(|| is_below.then(|| listed_below(passage))).unwrap_or_default()
}

/// The code that `words` are about.
fn topics(words: &[Token], act: &Act, is_about_files: bool, document: &Document) -> Vec<String> {
    let is_topic =
        words.iter().find(|it| !it.is_punctuation()).is_some_and(|it| it.code().is_some());
    // Brackets around the rule itself are still open.
    let closed = words.iter().rposition(|it| it.is_mark(")")).map_or(0, |at| at + 1);
    let outside = [&words[..closed].split_brackets().0, &words[closed..]].concat();
    if !is_about_files {
        let mut codes =
            outside[..outside.until(|it| it.is("from by via with using instead use see"))].codes();
        let is_command = |code: &String| act.has(RUN) && document.shown().is_command(code);
        let is_alone = codes.len() == 1;
        codes.retain(|code| {
            (is_topic && act.has(USE) || (is_topic || is_alone) && is_command(code))
                && code::path_glob(code, false).is_none_or(|_| is_command(code))
        });
        return codes;
    }
    // What a file is made from, or by, is not the file. What is generated into it is.
    let (mut is_source, mut codes) = (false, Vec::new());
    for token in &outside {
        is_source |= token.is("from by via with using instead edit run use see");
        is_source &= !token.is("into generates regenerates produces");
        codes.extend(token.code().filter(|it| !is_source && code::path_glob(it, false).is_some()));
        if token.is("generates regenerates produces") {
            codes.clear();
        }
    }
    codes.into_iter().map(str::to_owned).collect()
}

/// The lines of the code block, or the first code of each item, that the passage introduces.
fn listed_below(passage: &Passage) -> Vec<String> {
    let document = passage.document;
    let blocks = &document.outline.blocks;
    let own = blocks[passage.block];
    if let Some(block) = document.code_after(own.span.end) {
        return command_lines(block).into_iter().map(|(_, line)| line).take(MAX_LISTED).collect();
    }
    let is_item = |at: &usize| {
        let block = blocks[*at];
        matches!(block.kind, BlockKind::Item { .. })
            && block.depth > own.depth
            && block.heading == own.heading
    };
    let items = (passage.block + 1..blocks.len()).take_while(is_item).take(MAX_LISTED);
    let leading = |at| {
        let words =
            document.sentences(at).into_iter().next().map(|it| it.tokens).unwrap_or_default();
        let end = words.until(|it| it.code().is_none() && !it.is_mark(",/") && !it.is("and or"));
        let is_plain =
            words.get(end).is_none_or(Token::is_punctuation) && !words.has("unless except if when");
        if is_plain { words[..end].codes() } else { Vec::new() }
    };
    items.flat_map(leading).collect()
}

/// The text's own commands that have the act's verb as a subcommand: `az group delete` for "ask
/// before deleting a group".
pub(super) fn own_commands(act: &Act, document: &Document) -> Vec<Target> {
    const DRASTIC: &str =
        "delete remove destroy drop deploy publish submit apply merge release upload send
        archive cancel restart reset revert provision install upgrade post";
    const ANY: &str = "anything resource resources change changes";
    let nouns = act
        .object
        .iter()
        .filter_map(Token::word)
        .filter(|it| !among(it, DETERMINERS) && !among(it, ANY));
    let nouns: Vec<_> = nouns.map(|noun| noun.trim_end_matches('s')).collect();
    let mut patterns = Vec::new();
    for command in &document.shown().commands {
        let words = command.text.split(' ').take_while(|it| it.starts_with(char::is_alphabetic));
        let words: Vec<_> = words.take(5).collect();
        let is_verb = |word: &&str| {
            let verb = word.split(['-', ':']).next().unwrap_or(word);
            among(verb, DRASTIC) && act.verbs.contains(&verb)
        };
        let Some(at) = words.iter().position(is_verb).filter(|at| *at > 0) else { continue };
        let pattern = words[..=at].join(" ");
        if nouns.last().is_none_or(|noun| pattern.contains(noun)) && !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    patterns.iter().filter_map(|it| code::run_pattern(it)).map(|it| Target::command(&it)).collect()
}
