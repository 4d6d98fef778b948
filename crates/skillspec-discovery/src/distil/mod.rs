//! Shortens a description to its most telling phrases.
//!
//! The opening phrase stays, as it says what the skill does. The others compete on the rare terms
//! that they add for their length, and the winners keep their order.

mod phrases;

use rustc_hash::FxHashMap;
use skillspec_index::text::Analyzer;

use self::phrases::phrases;
pub(crate) use self::phrases::{points_elsewhere, sentences};
use crate::profile::{Lexicon, Profile};

const SEPARATOR: &str = ", ";
/// How much of a body is read for the terms that it dwells on.
const BODY_BYTES: usize = 8_000;

/// Distils the descriptions of one library.
pub struct Distiller<'a> {
    lexicon: &'a Lexicon,
    analyzer: Analyzer,
}

struct Phrase {
    text: String,
    /// Its characters, with a separator.
    cost: usize,
    terms: Vec<String>,
}

impl<'a> Distiller<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, analyzer: Analyzer::default() }
    }

    /// A description of at most `chars` characters: the author's own if one is short enough.
    pub fn distil(&mut self, profile: &Profile, chars: usize) -> String {
        let mut written = [profile.description]
            .into_iter()
            .chain(profile.short.iter().map(String::as_str))
            .map(clean);
        if let Some(text) = written.find(|text| !text.is_empty() && text.chars().count() <= chars) {
            return text;
        }
        let phrases = self.phrases(profile, (chars * 2 / 5).max(24).min(chars));
        let mut worth = self.worth(profile, &phrases);
        let mut chosen = vec![false; phrases.len()];
        let mut spare = chars + SEPARATOR.len();
        let mut next = phrases.iter().position(|phrase| phrase.cost <= spare);
        while let Some(at) = next {
            (chosen[at], spare) = (true, spare - phrases[at].cost);
            phrases[at].terms.iter().for_each(|term| _ = worth.remove(term));
            let density = |at: usize| {
                phrases[at].terms.iter().filter_map(|term| worth.get(term)).sum::<f32>()
                    / (phrases[at].cost + 4) as f32
            };
            let open = (0..phrases.len())
                .rev()
                .filter(|&at| phrases[at].cost <= spare)
                .map(|at| (at, density(at)));
            next = open
                .filter(|(_, density)| *density > 0.0)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(at, _)| at);
        }
        let kept: Vec<&str> = phrases
            .iter()
            .zip(chosen)
            .filter(|(_, chosen)| *chosen)
            .map(|(phrase, _)| phrase.text.as_str())
            .collect();
        if kept.is_empty() {
            clean(profile.description).chars().take(chars).collect()
        } else {
            capitalised(&kept.join(SEPARATOR))
        }
    }

    fn phrases(&mut self, profile: &Profile, longest: usize) -> Vec<Phrase> {
        let description = clean(profile.description);
        let wanted = sentences(&description)
            .enumerate()
            .filter(|(n, sentence)| *n == 0 || !points_elsewhere(sentence));
        let mut texts: Vec<String> =
            wanted.flat_map(|(_, sentence)| phrases(sentence, longest)).collect();
        texts.extend(profile.tags.iter().take(32).flat_map(|tag| phrases(&clean(tag), longest)));
        let analyse = |text: String| {
            let mut terms = Vec::new();
            self.analyzer.each(&text, |term, _| terms.push(term.to_owned()));
            terms.sort();
            terms.dedup();
            Phrase { cost: text.chars().count() + SEPARATOR.len(), text, terms }
        };
        texts.into_iter().map(analyse).collect()
    }

    /// A term is worth more the rarer it is in the library and the more this skill dwells on it.
    /// The name is listed anyway, so its terms add nothing.
    fn worth(&mut self, profile: &Profile, phrases: &[Phrase]) -> FxHashMap<String, f32> {
        let mut mentions: FxHashMap<String, f32> = FxHashMap::default();
        phrases
            .iter()
            .flat_map(|phrase| &phrase.terms)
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

/// The opening phrases of a description, within `chars` characters. It costs far less than
/// distilling, and does not depend on the rest of the library.
pub(crate) fn gist(profile: &Profile, chars: usize) -> String {
    if let Some(text) =
        profile.short.iter().map(|text| clean(text)).find(|text| text.chars().count() <= chars)
    {
        return text;
    }
    let lead = clean(sentences(profile.description).next().unwrap_or_default());
    capitalised(&leading_items(&phrases(&lead, chars).join(SEPARATOR), chars))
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
    let words = text.split(|c: char| {
        c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    });
    let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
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
        Distiller::new(&Lexicon::of(std::slice::from_ref(profile))).distil(profile, chars)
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
