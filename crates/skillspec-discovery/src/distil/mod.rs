//! Shortens a description to its most informative phrases.
//!
//! The opening phrase is always kept, as it says what the skill does. The others are ranked by the
//! rare terms that they add for their length, and the chosen ones keep their order.

mod phrases;

use rustc_hash::FxHashMap;
use skillspec_parser::text::{
    Analyzer, Lexicon, join, one_line, sentences, truncate, without_disclaimer,
};

use self::phrases::{Phrase, phrases};
use crate::profile::Profile;

const SEPARATOR: &str = ", ";
/// Added to each phrase's length in ranking, so that a few whole phrases rank above many single
/// words.
const FRAGMENT_COST: usize = 10;
/// How much of a body is read to count how often it uses each term.
const BODY_BYTES: usize = 8_000;

/// Distils the descriptions of one library.
pub(crate) struct Distiller<'a> {
    lexicon: &'a Lexicon,
    analyzer: Analyzer,
}

struct PhraseOption {
    phrase: Phrase,
    chosen: bool,
    /// Its characters, with a separator.
    cost: usize,
    terms: Vec<String>,
}

impl<'a> Distiller<'a> {
    pub(crate) fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, analyzer: Analyzer::default() }
    }

    /// A description of at most `chars` characters: the author's own if one is short enough.
    pub(crate) fn distil(&mut self, profile: &Profile, chars: usize) -> String {
        let mut written = [profile.description]
            .into_iter()
            .chain(profile.short.iter().map(String::as_str))
            .map(clean);
        if let Some(text) = written.find(|text| !text.is_empty() && text.chars().count() <= chars) {
            return text;
        }
        let mut choices = self.choices(profile, (chars * 2 / 5).max(24).min(chars));
        let mut worth = self.worth(profile, &choices);
        let mut spare = chars + SEPARATOR.len();
        let mut next = choices.iter().position(|choice| choice.cost <= spare);
        while let Some(at) = next {
            (choices[at].chosen, spare) = (true, spare - choices[at].cost);
            choices[at].terms.iter().for_each(|term| _ = worth.remove(term));
            let density = |choice: &PhraseOption| {
                choice.terms.iter().filter_map(|term| worth.get(term)).sum::<f32>()
                    / (choice.cost + FRAGMENT_COST) as f32
            };
            let open = choices.iter().enumerate().rev().filter(|(_, c)| c.cost <= spare);
            next = open
                .map(|(at, choice)| (at, density(choice)))
                .filter(|(_, density)| *density > 0.0)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(at, _)| at);
        }
        match joined(&choices, spare) {
            text if text.is_empty() => truncate(&clean(profile.description), chars, ""),
            text => capitalised(&text),
        }
    }

    fn choices(&mut self, profile: &Profile, longest: usize) -> Vec<PhraseOption> {
        let description = clean(profile.description);
        let mut sentences = sentences(&description);
        let wanted = sentences.next().into_iter().chain(sentences.map(without_disclaimer));
        let mut all: Vec<Phrase> = wanted.flat_map(|text| phrases(text, longest)).collect();
        all.extend(profile.tags.iter().take(32).flat_map(|tag| phrases(&clean(tag), longest)));
        let analyse = |phrase: Phrase| {
            let mut terms = self.analyzer.terms(&phrase.text);
            terms.retain(|term| term.contains(char::is_alphabetic));
            terms.sort();
            terms.dedup();
            let cost = phrase.text.chars().count() + SEPARATOR.len();
            PhraseOption { phrase, cost, terms, chosen: false }
        };
        all.into_iter().map(analyse).collect()
    }

    /// The value of each term: higher the rarer it is in the library and the more often this skill
    /// uses it. The name is listed anyway, so its terms are worth nothing.
    fn worth(&mut self, profile: &Profile, choices: &[PhraseOption]) -> FxHashMap<String, f32> {
        let mut mentions: FxHashMap<String, f32> = FxHashMap::default();
        choices
            .iter()
            .flat_map(|choice| &choice.terms)
            .for_each(|term| *mentions.entry(term.clone()).or_default() += 1.0);
        let body = &profile.body[..profile.body.floor_char_boundary(BODY_BYTES)];
        self.analyzer.each(body, |term, _| {
            mentions.get_mut(term).into_iter().for_each(|count| *count += 0.5)
        });
        self.analyzer.each(&profile.name, |term, _| _ = mentions.remove(term));
        for (term, weight) in &mut mentions {
            *weight = (self.lexicon.rarity(term).saturating_sub(1).min(7) as f32) * weight.ln_1p();
        }
        mentions
    }
}

/// Joins the chosen phrases. Two that were adjacent get their original linking words back, as long
/// as `spare` characters remain.
fn joined(choices: &[PhraseOption], mut spare: usize) -> String {
    let mut text = String::new();
    for (at, choice) in choices.iter().enumerate().filter(|(_, choice)| choice.chosen) {
        let link = choice.phrase.link.as_deref().filter(|_| at > 0 && choices[at - 1].chosen);
        let left =
            link.and_then(|link| (spare + SEPARATOR.len()).checked_sub(link.chars().count()));
        spare = left.unwrap_or(spare);
        text.push_str(left.and(link).unwrap_or(if text.is_empty() { "" } else { SEPARATOR }));
        text.push_str(&choice.phrase.text);
    }
    text
}

/// The opening phrases of a description, within `chars` characters. It costs far less than
/// distilling, and does not depend on the rest of the library.
pub(crate) fn gist(profile: &Profile, chars: usize) -> String {
    if let Some(text) =
        profile.short.iter().map(|text| clean(text)).find(|text| text.chars().count() <= chars)
    {
        return text;
    }
    let lead = clean(sentences(profile.description).next().unwrap_or_default());
    let list = join(phrases(&lead, chars).into_iter().map(|phrase| phrase.text), SEPARATOR);
    capitalised(&leading_items(&list, chars))
}

/// As many whole items of a comma-separated list as fit in `chars`, and at least the first.
pub(crate) fn leading_items(list: &str, chars: usize) -> String {
    let ends = list.match_indices(SEPARATOR).map(|(at, _)| at).chain([list.len()]);
    let fitting =
        ends.enumerate().take_while(|&(n, end)| n == 0 || list[..end].chars().count() <= chars);
    list[..fitting.last().map_or(0, |(_, end)| end)].to_owned()
}

/// One line, with nothing that ends frontmatter or that YAML cannot hold.
pub(crate) fn clean(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let mut line = one_line(&text.replace(is_unsafe, " "));
    while line.contains("---") {
        line = line.replace("---", "-");
    }
    line
}

/// Only a plain word is capitalised: not `iOS`, and not `kubectl-debug`.
fn capitalised(text: &str) -> String {
    let first = text.split([' ', ',']).next().unwrap_or_default();
    let mut text = text.to_owned();
    if !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn distil(profile: &Profile, chars: usize) -> String {
        Distiller::new(&crate::profile::lexicon(std::slice::from_ref(profile)))
            .distil(profile, chars)
    }

    const LONG: &str = "Use this skill when the user wants to merge PDF files. Also use it when the user mentions \
        \"watermark,\" \"OCR,\" or user manuals. Do not use for spreadsheets. For slides, see decks.";

    #[test]
    fn triggers_stay_and_boilerplate_and_exclusions_go() {
        assert_eq!(
            distil(&Profile::new("pdf", LONG), 100),
            "Merge PDF files, watermark, OCR, user manuals"
        );
    }

    #[test]
    fn the_authors_short_description_wins_if_it_fits() {
        let profile = Profile {
            short: vec!["Edit and read PDF documents".into()],
            ..Profile::new("pdf", LONG)
        };
        assert_eq!(distil(&profile, 40), "Edit and read PDF documents");
        assert_eq!(distil(&profile, 20), "Merge PDF files, OCR");
    }

    proptest! {
        #![proptest_config(xtask::seeded!(200))]

        #[test]
        fn any_text_fits_on_one_line(text in "(\\PC|[ ,.()\n。é-]|use |the ){0,120}", chars in 1..80_usize) {
            let profile = Profile::new("a", &text);
            let line = distil(&profile, chars);
            prop_assert!(line.chars().count() <= chars && !line.contains('\n') && !line.contains("---"));
            prop_assert!(!gist(&profile, chars).contains('\n'));
        }
    }
}
