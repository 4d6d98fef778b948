//! The verbs that rules are made of, in all their forms.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::tokens::Token;

pub(super) const RUN: &str = "run execute invoke launch start issue";
pub(super) const USE: &str = "use call pass rely depend resort try do no";
/// Verbs that put text into a file.
pub(super) const INSERT: &str =
    "add write put include introduce leave import set insert emit hardcode declare contain specify
    define instantiate extend subclass throw reference";
/// Verbs that rule out every change to a file.
pub(super) const EDIT: &str =
    "edit modify change touch alter update mutate patch rewrite write save append";
pub(super) const CREATE: &str = "create generate add put place store overwrite";
pub(super) const DELETE: &str = "delete remove";
pub(super) const READ: &str = "read open cat print view inspect access load display dump look";
pub(super) const STAGE: &str = "commit stage push";
pub(super) const FETCH: &str = "fetch call contact access visit query browse hit scrape crawl use";
/// The verbs that only the table of effects has, or that only end a series of objects.
const OTHERS: &str = "make apply fix implement refactor force-push amend rebase merge stash reset
    squash tag switch checkout publish release deploy install upgrade bump submit file raise post
    send reply comment close approve skip bypass disable discard revert search spawn delegate
    dispatch drop truncate destroy kill schedule book pay refund charge archive rename move copy
    scaffold build test format share expose log embed perform attempt take retrieve download upload
    enable provision restart clone pull sign cancel silence suppress begin mark produce export migrate";
const IRREGULAR: [(&str, &str); 5] = [
    ("written", "write"),
    ("overwritten", "overwrite"),
    ("rewritten", "rewrite"),
    ("made", "make"),
    ("sent", "send"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Base,
    /// "Edits".
    Third,
    /// "Editing".
    Gerund,
    /// "Edited".
    Past,
}

static FORMS: LazyLock<FxHashMap<String, (&str, Form)>> = LazyLock::new(|| {
    let lists = [RUN, USE, INSERT, EDIT, CREATE, DELETE, READ, STAGE, FETCH, OTHERS];
    let mut forms = FxHashMap::default();
    for verb in lists.into_iter().flat_map(str::split_ascii_whitespace) {
        let doubled = format!("{verb}{}", &verb[verb.len() - 1..]);
        let stem = verb.trim_end_matches('e');
        let softened = verb.strip_suffix('y').map_or(stem.to_owned(), |stem| format!("{stem}i"));
        let inflected = [
            (format!("{verb}s"), Form::Third),
            (format!("{softened}es"), Form::Third),
            (format!("{stem}ing"), Form::Gerund),
            (format!("{doubled}ing"), Form::Gerund),
            (format!("{softened}ed"), Form::Past),
            (format!("{doubled}ed"), Form::Past),
        ];
        let inflected = inflected.into_iter().filter(|_| verb != "no");
        forms.extend(inflected.map(|(word, form)| (word, (verb, form))));
        forms.insert(verb.to_owned(), (verb, Form::Base));
    }
    forms.extend(IRREGULAR.map(|(word, verb)| (word.to_owned(), (verb, Form::Past))));
    forms
});

/// The verb that `token` is a form of. "Hand-edit" and "auto-apply" are "edit" and "apply".
pub(super) fn verb(token: &Token) -> Option<(&'static str, Form)> {
    let word = token.word()?;
    let word =
        ["hand-", "auto-", "re-"].iter().find_map(|it| word.strip_prefix(it)).unwrap_or(word);
    FORMS.get(word).or_else(|| FORMS.get(&word.replace('-', ""))).copied()
}
