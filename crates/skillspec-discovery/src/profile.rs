//! The text in which a skill says what it is for.

use rayon::prelude::*;
use skillspec_contract::{Contract, FILE_NAME};
use skillspec_parser::Skill;
use skillspec_parser::text::{Analyzer, Lexicon, sentences, without_disclaimer};

/// The key under `metadata` with which an author supplies a short description.
const SHORT_DESCRIPTION: &str = "short-description";
/// How much of the body counts as its opening.
const OPENING_BYTES: usize = 1_200;
/// Clients list far less than this of a description.
const MAX_DESCRIPTION_BYTES: usize = 4_096;

/// The text from which a skill's domain is chosen and its description is shortened.
#[derive(Debug, Clone, Default)]
pub(crate) struct Profile<'a> {
    pub(crate) name: String,
    pub(crate) description: &'a str,
    /// Tags, and the contract's activation keywords.
    pub(crate) tags: Vec<String>,
    pub(crate) body: &'a str,
    pub(crate) opening: &'a str,
    /// Short descriptions that a person wrote, best first.
    pub(crate) short: Vec<String>,
}

impl<'a> Profile<'a> {
    pub(crate) fn new(name: &str, description: &'a str) -> Self {
        let description = &description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
        Self { name: name.to_owned(), description, ..Self::default() }
    }

    /// `description` is the text that the client lists. A contract beside the skill is read.
    pub(crate) fn of(skill: &'a Skill, description: &'a str) -> Self {
        let frontmatter = skill.frontmatter();
        let metadata = |key| frontmatter.get("metadata")?.value.get(key);
        let mut profile = Self::new(skill.name(), description);
        profile.body = skill.body();
        profile.opening = &profile.body[..profile.body.floor_char_boundary(OPENING_BYTES)];
        profile
            .short
            .extend(metadata(SHORT_DESCRIPTION).and_then(|node| node.text()).map(str::to_owned));
        for node in ["tags", "keywords"]
            .into_iter()
            .filter_map(|key| metadata(key).or(frontmatter.get(key).map(|field| &field.value)))
        {
            let texts = node.items().iter().chain([node]).filter_map(|item| item.text());
            profile
                .tags
                .extend(texts.flat_map(|text| text.split(',')).map(|tag| tag.trim().to_owned()));
        }
        let contract = Some(skill.folder().join(FILE_NAME)).filter(|file| file.is_file());
        if let Some(activation) =
            contract.and_then(|file| Contract::load(&file).ok()?.activation.clone())
        {
            profile.short.push(activation.summary);
            profile.tags.extend(activation.keywords);
        }
        profile
    }

    /// The first sentence of the description, and the others up to the first that is wholly
    /// about what the skill is not for.
    pub(crate) fn lead(&self) -> (&'a str, String) {
        let mut sentences = sentences(self.description);
        let lead = sentences.next().unwrap_or_default();
        (lead, sentences.map(without_disclaimer).take_while(|part| !part.is_empty()).collect())
    }
}

/// Counts the terms of a library's names and descriptions.
pub(crate) fn lexicon(profiles: &[Profile]) -> Lexicon {
    let terms = |analyzer: &mut Analyzer, profile: &Profile| {
        let mut terms = String::new();
        for text in [profile.name.as_str(), profile.description] {
            analyzer.each(text, |term, _| terms.extend([term, " "]));
        }
        terms
    };
    let analysed = profiles.par_iter().with_min_len(256).map_init(Analyzer::default, terms);
    Lexicon::new(&analysed.collect::<Vec<_>>())
}
