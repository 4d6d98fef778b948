//! What the words around a path say about whose file it is.

use super::paths::PathUse;
use super::references::Reference;
use super::{Document, Subject};
use crate::text::{self, WordSet};

/// Words that show a path to be a sample or part of the user's project.
pub(crate) static NOT_OURS: WordSet = WordSet::new(
    "example examples eg project repo repository ci would could like such exists exist",
);
/// Words that show a path to be something that the agent is to make.
pub(crate) static MAKING: WordSet = WordSet::new(
    "add adds append build capture create creates creating generate generates generated mkdir move \
     output outputs produce put record save saves saved start store touch write writes",
);
/// An agent changes the user's files, and not those of a skill.
static CHANGING: WordSet = WordSet::new(
    "adjust change changes changed delete edit edits editing extend modified modify patch refactor \
     remove rename replace rewrite update updates updated",
);
pub(crate) static READING: WordSet = WordSet::new("see read load open consult refer follow");
static USING: WordSet = WordSet::new("run execute use using");

/// The words around a reference.
pub(crate) struct Wording<'a> {
    pub(crate) reference: &'a Reference,
    pub(crate) document: &'a Document<'a>,
    pub(crate) heading: &'a str,
    /// From the start of its sentence, table cell or command.
    pub(crate) before: &'a str,
    /// To the end of its line.
    pub(crate) after: &'a str,
    /// What stands above it in its code block.
    pub(crate) block: &'a str,
}

impl<'a> Wording<'a> {
    pub(crate) fn of(subject: &'a Subject, reference: &'a Reference) -> Self {
        let (document, span) = (&subject.documents[reference.document], reference.span);
        let text = document.text();
        let block = document.code_block_at(span.start).map(|block| {
            let start = text.floor_char_boundary(span.start.saturating_sub(2_000));
            &text[start.max(block.span.start)..span.start]
        });
        Self {
            reference,
            document,
            heading: document.heading_above(span.start).map_or("", |heading| &heading.text),
            before: match block {
                Some(_) => text::line_before(text, span.start),
                None => text::sentence_before(text, span.start),
            },
            after: text::line_after(text, span.end),
            block: block.unwrap_or_default(),
        }
    }

    pub(crate) fn is_sample(&self) -> bool {
        text::mentions(self.before, &["e.g", "for example", "example:", "example*", "examples*"])
    }

    /// Whether the agent is told to read or use the file.
    pub(crate) fn is_used(&self) -> bool {
        READING.any_in(self.before) || USING.any_in(self.before)
    }

    /// Whether the agent makes or changes the file.
    pub(crate) fn is_written(&self) -> bool {
        let last = self.last_word();
        let writes = |text| MAKING.any_in(text) || CHANGING.any_in(text);
        self.reference.form == PathUse::Mention
            && writes(self.before)
            && !self.is_used()
            && matches!(last.as_str(), "in" | "to" | "into" | "as" | "at")
            || MAKING.has(&last)
            || CHANGING.has(&last)
            || self.before.trim_end().ends_with('>') && !self.block.is_empty()
    }

    /// Whether the file is yet to be made, or belongs to the user or to another skill.
    pub(crate) fn says_not_bundled(&self) -> bool {
        let last = self.last_word();
        let is_own = self.lead().to_ascii_lowercase().ends_with("this skill's");
        let has_owner = !is_own && (last.ends_with("'s") || last.ends_with("’s") || last == "its");
        has_owner
            || self.is_written()
            || matches!(last.as_str(), "a" | "an" | "no" | "your")
            || self.is_of_another_skill()
    }

    /// As in "`references/a.md` in the pruning skill".
    fn is_of_another_skill(&self) -> bool {
        let words: Vec<_> = text::words(self.after).take(8).collect();
        let names_skill = |pair: &[&str]| pair[1] == "skill" && !matches!(pair[0], "this" | "the");
        matches!(words.first(), Some(&("in" | "of" | "from"))) && words.windows(2).any(names_skill)
            || self.after.starts_with("` (from ")
    }

    fn lead(&self) -> &str {
        self.before.trim_end_matches(['`', '*', ' ', '\n'])
    }

    fn last_word(&self) -> String {
        self.lead().rsplit([' ', '\n']).next().unwrap_or_default().to_ascii_lowercase()
    }
}
