//! What a skill says about itself, and how rare each of its words is in the library.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use skillspec_contract::{Contract, FILE_NAME};
use skillspec_index::text::Analyzer;
use skillspec_parser::Skill;

/// The key under `metadata` with which an author supplies a short description.
const SHORT_DESCRIPTION: &str = "short-description";
/// How much of the body counts as its opening.
const OPENING_BYTES: usize = 1_200;
/// Clients list far less than this of a description.
const MAX_DESCRIPTION_BYTES: usize = 4_096;

/// The text from which a skill is placed and distilled.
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

    /// The first sentence of the description, and the others that say when to use the skill.
    pub(crate) fn lead(&self) -> (&'a str, &'a str) {
        let mut sentences = crate::distil::sentences(self.description);
        let lead = sentences.next().unwrap_or_default();
        let wanted = sentences
            .take_while(|sentence| !crate::distil::points_elsewhere(sentence))
            .map(str::len)
            .sum::<usize>();
        (lead, &self.description[lead.len()..lead.len() + wanted])
    }
}

/// The terms of a library's names and descriptions.
pub(crate) struct Lexicon {
    ids: FxHashMap<String, usize>,
    /// How many skills have each term.
    skills_with: Vec<usize>,
    /// Each skill's terms, sorted, with repeats.
    documents: Vec<Vec<usize>>,
}

impl Lexicon {
    pub(crate) fn of(profiles: &[Profile]) -> Self {
        let terms = |analyzer: &mut Analyzer, profile: &Profile| {
            let mut terms = String::new();
            for text in [profile.name.as_str(), profile.description] {
                analyzer.each(text, |term, _| terms.extend([term, " "]));
            }
            terms
        };
        let analysed: Vec<String> =
            profiles.par_iter().with_min_len(256).map_init(Analyzer::default, terms).collect();
        let mut lexicon =
            Self { ids: FxHashMap::default(), skills_with: Vec::new(), documents: Vec::new() };
        for terms in analysed {
            let mut document: Vec<usize> =
                terms.split_terminator(' ').map(|term| lexicon.id(term)).collect();
            document.sort_unstable();
            document.chunk_by(|a, b| a == b).for_each(|same| lexicon.skills_with[same[0]] += 1);
            lexicon.documents.push(document);
        }
        lexicon
    }

    fn id(&mut self, term: &str) -> usize {
        self.ids.get(term).copied().unwrap_or_else(|| {
            self.ids.insert(term.to_owned(), self.skills_with.len());
            self.skills_with.push(0);
            self.skills_with.len() - 1
        })
    }

    pub(crate) fn terms(&self) -> usize {
        self.skills_with.len()
    }

    /// From 0 for a term that most skills share. It moves in whole steps, each a halving,
    /// so that one more skill seldom changes how the others are distilled.
    pub(crate) fn rarity(&self, term: &str) -> u32 {
        let skills_with = self.ids.get(term).map_or(1, |&id| self.skills_with[id]);
        self.documents.len().max(16).ilog2().saturating_sub(skills_with.ilog2())
    }

    /// Each skill as a tf-idf vector of length 1.
    pub(crate) fn vectors(&self) -> Vec<Vec<(usize, f32)>> {
        let skills = self.documents.len() as f32;
        let idf: Vec<f32> =
            self.skills_with.iter().map(|&n| (1.0 + skills / n as f32).ln()).collect();
        let vector = |document: &Vec<usize>| {
            let weigh = |same: &[usize]| (same[0], (same.len() as f32).sqrt() * idf[same[0]]);
            let weights: Vec<(usize, f32)> = document.chunk_by(|a, b| a == b).map(weigh).collect();
            let norm = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            weights.into_iter().map(|(term, weight)| (term, weight / norm)).collect()
        };
        self.documents.iter().map(vector).collect()
    }
}
