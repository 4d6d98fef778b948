//! Reads when a check is owed: before finishing, committing, pushing or opening a pull request.

use skillspec_parser::text::WordSet;

use super::document::Document;
use super::limits::Limits;
use super::tokens::{Phrase, Token, tokens};

static CUES: WordSet = WordSet::new(
    "before after prior pass passes passing succeed checklist commit push done always finishing
    without until must required validation verification",
);

/// When a check is owed.
#[derive(Clone, Default)]
pub(super) struct Occasion {
    pub(super) before: Vec<String>,
    pub(super) limits: Limits,
}

impl Occasion {
    /// Reads "before committing", "after any change" and their like.
    pub(super) fn in_sentence(words: &[Token]) -> Option<Self> {
        let mut found: Option<Self> = None;
        for (at, _) in words
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is("before prior after when once never not don't"))
        {
            let phrase = &words[at + 1..];
            let phrase =
                &phrase[..phrase.until(|it| it.is_mark(".;:—") || it.is("run make ensure always"))];
            let near = &phrase[..phrase.len().min(7)];
            // "Never commit without running `a`".
            let is_negation = words[at].is("never not don't");
            if is_negation && !phrase.iter().take(5).any(|it| it.is("without until")) {
                continue;
            }
            let is_before = is_negation || words[at].is("before prior");
            let mut occasion = Self::default();
            if is_before && near.has("commit commits committing") {
                occasion.before.push("std.commit".to_owned());
            } else if is_before && near.has("push pushing") {
                occasion.before.push("std.push".to_owned());
            } else if is_before && near.has("pr prs") {
                occasion.before.push("std.pull_request".to_owned());
            } else if near.has("done finished finishing finish complete completing") || is_before && near.has("submitting submit handing finalizing prompting returning ending concluding review merging") {
                if !is_before && !near.only(&["you you're are is the work task done finished finishing complete with your changes"]) {
                    continue;
                }
            } else if !is_before && near.has("change changes changing edit edits editing modifying modify modifications modification") {
                let change = &phrase[..phrase.until(|it| it.is_mark(","))];
                occasion.limits.read_phrases(change, "change changing edit edits modifying modify modifications modification make made");
            } else {
                continue;
            }
            let merged = found.get_or_insert_default();
            merged
                .before
                .extend(occasion.before.into_iter().take(usize::from(merged.before.is_empty())));
            merged.limits.within.extend(occasion.limits.within);
            merged.limits.doubt = merged.limits.doubt.or(occasion.limits.doubt);
        }
        found
    }

    /// Reads a heading or a lead-in.
    pub(super) fn above(text: &str) -> Option<Self> {
        let words = CUES.any_in(text).then(|| tokens(text))?;
        let before = |name: &str| Some(Self { before: vec![name.to_owned()], ..Self::default() });
        let is_list = words.has("checklist checks requirements");
        Self::in_sentence(&words).or_else(|| match () {
            () if is_list && words.has("pre-commit commit") => before("std.commit"),
            () if is_list && words.has("pre-push") => before("std.push"),
            () if is_list && words.has("pr review completion required final") => {
                Some(Self::default())
            }
            () => (words.has("definition") && words.has("done")).then(Self::default),
        })
    }
}

/// Whether a block may ask for a check, as far as a quick look tells.
pub(super) fn may_ask(document: &Document, block: usize) -> bool {
    CUES.any_in(document.block_text(block)) || occasion_above(document, block).is_some()
}

pub(super) fn occasion_above(document: &Document, block: usize) -> Option<Occasion> {
    let mut known = document.occasions.borrow_mut();
    document.lead_ins(block).chain(document.headings(block).take(1)).find_map(|text| {
        known.entry(text.to_owned()).or_insert_with(|| Occasion::above(text)).clone()
    })
}
