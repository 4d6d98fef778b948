//! Capability domains, and which one each skill belongs to.
//!
//! Keywords place most skills. The clear cases then serve as examples of each domain, and the
//! remaining skills go to the domain whose examples they most resemble. Last, each product
//! family is gathered in one domain.

mod family;
mod keywords;
mod refine;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer};
use skillspec_parser::text::Lexicon;

use self::keywords::Keywords;
use crate::profile::Profile;

/// The domain of the skills that fit no other.
pub(crate) const OTHER: &str = "other";
/// Leaves room for the facade's suffix within the specification's 64 characters.
const MAX_NAME: usize = 48;

/// A kind of work that skills do.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Domain {
    #[serde(deserialize_with = "name")]
    pub(crate) name: String,
    /// The facade's description: a list with the most important item first.
    #[serde(default)]
    pub(crate) summary: String,
    /// Words and phrases that are strong evidence for the domain.
    #[serde(default, deserialize_with = "words")]
    pub(crate) keywords: Vec<String>,
    /// Words and phrases that are weak evidence for it.
    #[serde(default, deserialize_with = "words")]
    pub(crate) hints: Vec<String>,
}

fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let name = String::deserialize(deserializer)?;
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    if name.len() <= MAX_NAME && name != OTHER && name.split('-').all(is_word) {
        return Ok(name);
    }
    Err(serde::de::Error::custom(format!(
        "a domain's name is up to {MAX_NAME} lower-case letters, digits and hyphens, and not `{OTHER}`"
    )))
}

fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of words, or words separated by spaces")]
    enum Words {
        Spaced(String),
        List(Vec<String>),
    }
    Ok(match Words::deserialize(deserializer)? {
        Words::Spaced(text) => text.split_whitespace().map(str::to_owned).collect(),
        Words::List(words) => words,
    })
}

/// Where one skill belongs.
pub(crate) struct Place<'a> {
    pub(crate) domain: Option<&'a str>,
    /// The name of its product family, if it is in one.
    pub(crate) family: Option<String>,
}

/// The built-in domains and the user's.
pub struct Taxonomy {
    domains: Vec<Domain>,
    keywords: Keywords,
}

impl Taxonomy {
    /// The domains that come with skillspec, without any of the user's.
    pub fn builtin() -> Self {
        Self::extended(&[])
    }

    /// The built-in domains and `own`. One with a built-in name adds its words to that domain.
    pub(crate) fn extended(own: &[Domain]) -> Self {
        #[derive(Deserialize)]
        struct File {
            domain: Vec<Domain>,
        }
        let file: File =
            toml::from_str(include_str!("domains.toml")).expect("the built-in taxonomy is valid");
        let (mut domains, mut keywords) = (file.domain, Keywords::default());
        domains.iter().enumerate().for_each(|(at, domain)| keywords.add(at, domain, 1.0));
        for domain in own {
            let at =
                domains.iter().position(|known| known.name == domain.name).unwrap_or_else(|| {
                    domains
                        .push(Domain { summary: domain.name.replace('-', " "), ..domain.clone() });
                    domains.len() - 1
                });
            if !domain.summary.trim().is_empty() {
                domains[at].summary.clone_from(&domain.summary);
            }
            // The user knows this library, so their words outweigh ours.
            keywords.add(at, domain, 4.0);
        }
        Self { domains, keywords }
    }

    pub(crate) fn domains(&self) -> &[Domain] {
        &self.domains
    }

    /// The domain of one skill by keywords alone.
    pub fn place(&self, name: &str, description: &str) -> Option<&str> {
        let scores = self.scores(&Profile::new(name, description));
        refine::best(&scores)
            .filter(|&at| scores[at] >= refine::MIN_KEYWORD_SCORE)
            .map(|at| self.domains[at].name.as_str())
    }

    /// The domain of each skill of a library.
    pub(crate) fn place_all(&self, profiles: &[Profile], lexicon: &Lexicon) -> Vec<Place<'_>> {
        let scores: Vec<Vec<f32>> =
            profiles.par_iter().map(|profile| self.scores(profile)).collect();
        let domains = refine::place(&scores, lexicon);
        let name = |domain: Option<usize>| Some(self.domains[domain?].name.as_str());
        let mut places: Vec<Place> =
            domains.iter().map(|&at| Place { domain: name(at), family: None }).collect();
        for family in family::find(profiles.iter().map(|profile| profile.name.as_str())) {
            let domain = name(family.domain(&domains));
            for at in family.members {
                places[at] = Place { domain, family: Some(family.name.clone()) };
            }
        }
        places
    }

    fn scores(&self, profile: &Profile) -> Vec<f32> {
        let (lead, rest) = profile.lead();
        let fields = [
            (profile.name.as_str(), 2.5),
            (lead, 1.6),
            (&profile.tags.join(". "), 1.0),
            (&rest, 0.8),
            (profile.opening, 0.25),
        ];
        self.keywords.score(&fields, self.domains.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_place_plain_cases_and_phrases_beat_their_words() {
        let taxonomy = Taxonomy::builtin();
        assert_eq!(taxonomy.place("screens", "Build screens in React."), Some("web-frontend"));
        assert_eq!(
            taxonomy.place("screens", "Build screens in React Native."),
            Some("mobile-desktop-apps")
        );
        assert_eq!(taxonomy.place("tidy", "Use when refactoring."), Some("code-review-design"));
        assert_eq!(taxonomy.place("zzz", "Feeds the cat."), None);
    }

    #[test]
    fn the_users_words_win() {
        let own = toml::from_str("name = 'payments'\nkeywords = ['Stripe', '請求書']").unwrap();
        let taxonomy = Taxonomy::extended(&[own]);
        assert_eq!(taxonomy.place("hooks", "Handle Stripe webhooks."), Some("payments"));
        assert_eq!(taxonomy.place("x", "毎月の請求書を作成します"), Some("payments"));
        assert!(toml::from_str::<Domain>("name = '../up'").is_err());
    }
}
