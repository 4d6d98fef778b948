//! What the rules about a whole library see: a few facts about each skill, without its text.

use std::path::PathBuf;

use skillspec_contract::Contract;
use skillspec_parser::{Skill, WalkProblem, tokens};

use crate::location::{Located, Location, PlacedSpan};
use crate::{Root, manifests, text};

/// The characters that a client with a 200k-token window allows for its listing.
pub(crate) const DEFAULT_LISTING_CHARS: usize = 8_000;

pub(crate) struct Library<'a> {
    pub(crate) roots: &'a [Root],
    /// Every skill, also those that the audit does not report on.
    pub(crate) members: &'a [SkillInfo],
    /// The problems that the walk found outside any skill, each with the index of its root.
    pub(crate) problems: &'a [(usize, WalkProblem)],
    /// What is wrong with the manifests of plugins, each with the index of its root.
    pub(crate) manifest_faults: &'a [(usize, manifests::Fault)],
    pub(crate) listing: Listing,
    pub(crate) listing_budget: Option<usize>,
}

impl Library<'_> {
    pub(crate) fn walk_problems(&self) -> impl Iterator<Item = (Location, &WalkProblem)> {
        self.problems.iter().map(|(target, problem)| {
            let path = self.roots[*target].relative(&problem.path);
            (Location::Collection(*target, path, None), problem)
        })
    }

    /// A place in the entry file of the skill `index`.
    pub(crate) fn place(&self, index: usize, mark: Option<PlacedSpan>) -> Location {
        Location::Skill(index, self.members[index].entry.clone(), mark)
    }

    /// The path of the skill `index`, preceded by its target if there are several.
    pub(crate) fn label(&self, index: usize) -> String {
        let member = &self.members[index];
        match self.roots.len() {
            1 => member.path.clone(),
            _ => text::join(&self.roots[member.target].source, &member.path),
        }
    }
}

/// One skill of the library.
#[derive(Default)]
pub(crate) struct SkillInfo {
    pub(crate) target: usize,
    /// The skill's folder, from its target.
    pub(crate) path: String,
    pub(crate) folder: PathBuf,
    /// The name of its entry file.
    pub(crate) entry: String,
    pub(crate) name: Option<(String, PlacedSpan)>,
    pub(crate) description: Option<(String, PlacedSpan)>,
    pub(crate) listed: bool,
    /// Whether it is to be installed. See [`Root::is_offer`].
    pub(crate) is_offered: bool,
    pub(crate) listing: Listing,
    pub(crate) bytes: usize,
    pub(crate) contract: Option<Box<Contract>>,
    /// Whether `compile` wrote its entry file.
    pub(crate) is_loader: bool,
    /// The index of the skill that this one was made from, and how the two relate.
    pub(crate) original: Option<(usize, Relation)>,
    /// The folder of its plugin. It is looked up only for skills that share a name.
    pub(crate) plugin: Option<PathBuf>,
}

/// What a skill is to the one that it was made from.
pub(crate) enum Relation {
    /// Its entry file is the same.
    Copy,
    /// It is a version for another client, or a loader that was compiled from it.
    Build,
    /// It is a plugin's copy, in which this file differs.
    Drifted(String),
}

impl SkillInfo {
    /// Whether it adds an entry to the listing.
    pub(crate) fn takes_room(&self) -> bool {
        self.listed && self.original.is_none() && !self.is_sample()
    }

    /// Whether it is input for a test, or a template for skills. Nobody installs such a skill.
    pub(crate) fn is_sample(&self) -> bool {
        let above = self.path.rsplit_once('/').map_or("", |(above, _)| above);
        let holds_inputs = |folder: &str| {
            text::words(folder).last().is_some_and(|it| matches!(it, "fixtures" | "testdata"))
        };
        let is_placeholder = |(name, _): &(String, _)| name.starts_with(['<', '{']);
        !self.is_offered
            && (above.split('/').any(holds_inputs)
                || self.path.contains("template") && self.name.as_ref().is_some_and(is_placeholder))
    }

    pub(crate) fn locate(&self, file: &str, mark: Option<PlacedSpan>) -> Located {
        Located {
            target: self.target,
            skill: Some(self.path.clone()),
            file: text::join(&self.path, file),
            position: mark.map(|(_, position)| position),
            span: mark.map(|(span, _)| span),
        }
    }

    /// Fills in what the entry file says.
    pub(crate) fn learn(&mut self, skill: &Skill) {
        let field = |key| {
            let span = skill.frontmatter().get(key)?.value.span;
            let mark = (span, skill.source().position(span.start));
            Some((skill.frontmatter().text(key)?.to_owned(), mark))
        };
        self.name = field("name");
        self.description = field("description");
        self.listed = is_listed(skill);
        self.is_loader = skillspec_harness::loader::is_loader(skill.source().text());
        self.bytes = skill.source().text().len();
        let (name, description) = (skill.name(), listed_text(skill));
        self.listing = Listing {
            chars: name.chars().count() + description.chars().count(),
            tokens: tokens::estimate(&format!("- {name}: {description}")),
        };
    }
}

/// Whether a model may choose the skill.
pub(crate) fn is_listed(skill: &Skill) -> bool {
    skill.frontmatter().flag("disable-model-invocation") != Some(true)
}

/// The description, with the `when_to_use` that a listing appends to it.
pub(crate) fn listed_text(skill: &Skill) -> String {
    let parts = skill.description().into_iter().chain(skill.frontmatter().text("when_to_use"));
    parts.collect::<Vec<_>>().join(" - ")
}

/// The size of listing entries.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Listing {
    /// The characters of the names and descriptions, without the client's formatting.
    pub(crate) chars: usize,
    pub(crate) tokens: usize,
}

impl Listing {
    pub(crate) fn of(members: &[SkillInfo]) -> Self {
        let entries =
            || members.iter().filter(|member| member.takes_room()).map(|member| member.listing);
        Self { chars: entries().map(|e| e.chars).sum(), tokens: entries().map(|e| e.tokens).sum() }
    }

    /// The default budget in tokens, at this listing's own rate of tokens to characters.
    pub(crate) fn default_budget(self) -> usize {
        let scaled = (DEFAULT_LISTING_CHARS * self.tokens).checked_div(self.chars);
        scaled.unwrap_or(DEFAULT_LISTING_CHARS / 4)
    }
}
