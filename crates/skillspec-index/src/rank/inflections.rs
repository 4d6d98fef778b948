//! Finds the forms in which skills have a word that the English stemmer does not understand.
//!
//! Two words count as forms of one if they differ only in a short ending. That needs no stemmer for
//! each language, and no guess at the language of a skill.

use super::prompt::Prompt;
use crate::Error;
use crate::store::Postings;
use skillspec_parser::text::is_unspaced;

const MAX_ENDING_CHARS: usize = 3;
/// What an occurrence of another form counts for, where one of the term itself counts 1.
const CLOSENESS: f32 = 0.9;

/// Adds the library's other forms to the relatives of each term that is not English.
pub(super) fn attach(prompt: &mut Prompt<'_>, postings: &Postings) -> Result<(), Error> {
    let all: Vec<String> = prompt.terms.iter().map(|term| term.text.clone()).collect();
    for term in prompt.terms.iter_mut().filter(|term| !term.pasted) {
        let is_foreign = prompt.language.is_foreign || !term.written.is_ascii();
        let is_word = term.text.chars().all(|c| !is_unspaced(c) && !c.is_numeric());
        let Some(stem) = (is_foreign && is_word).then(|| shortest_stem(&term.text)).flatten()
        else {
            continue;
        };
        let forms = postings.starting_with(stem)?.into_iter();
        let forms = forms.filter(|form| are_forms(&term.text, form) && !all.contains(form));
        term.relatives.extend(forms.map(|form| (form, CLOSENESS)));
    }
    Ok(())
}

/// The longest ending that may follow `stem`, or `None` if it is too short to be a stem. A stem in
/// Latin letters has to be longer, because it could also begin an unrelated English word.
fn longest_ending(stem: &str) -> Option<usize> {
    let least = if stem.is_ascii() { 4 } else { 3 };
    Some((stem.chars().count().checked_sub(least)? + 1).min(MAX_ENDING_CHARS))
}

/// The start that every form of `word` shares.
fn shortest_stem(word: &str) -> Option<&str> {
    let ends = word.char_indices().map(|(at, _)| at).chain([word.len()]);
    ends.map(|end| &word[..end]).find(|stem| is_stem_of(stem, word))
}

fn is_stem_of(stem: &str, word: &str) -> bool {
    longest_ending(stem).is_some_and(|most| word[stem.len()..].chars().count() <= most)
}

fn are_forms(one: &str, other: &str) -> bool {
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b);
    let stem = &one[..shared.map(|(c, _)| c.len_utf8()).sum()];
    is_stem_of(stem, one) && is_stem_of(stem, other)
}

#[test]
fn forms_differ_in_a_short_ending() {
    for (one, other) in [
        ("миграцию", "миграция"),
        ("индексами", "индекс"),
        ("базы", "база"),
        ("rechnungen", "rechnung"),
        ("fakture", "faktury"),
    ] {
        assert!(are_forms(one, other) && other.starts_with(shortest_stem(one).unwrap()), "{one}");
    }
    for (one, other) in [("погода", "погрузка"), ("база", "базальт"), ("sale", "salt")]
    {
        assert!(!are_forms(one, other), "{one}");
    }
}
