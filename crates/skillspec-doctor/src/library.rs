//! What the rules about a whole library see: a few facts about each skill, without its text.

use std::path::PathBuf;

use skillspec_contract::Contract;
use skillspec_parser::{Skill, WalkProblem, tokens};

use crate::location::{Located, Location, PlacedSpan};
use crate::{Root, text};

/// The characters that a client with a 200k-token window allows for its listing.
pub(crate) const DEFAULT_LISTING_CHARS: usize = 8_000;

pub(crate) struct Library<'a> {
    pub(crate) roots: &'a [Root],
    /// Every skill, also those that the audit does not report on.
    pub(crate) members: &'a [SkillInfo],
    /// The problems that the walk found outside any skill, each with the index of its root.
    pub(crate) problems: &'a [(usize, WalkProblem)],
    pub(crate) listing: Listing,
    pub(crate) listing_budget: Option<usize>,
}

impl Library<'_> {
    pub(crate) fn walk_problems(&self) -> impl Iterator<Item = (Location, &WalkProblem)> {
        self.problems.iter().map(|(target, problem)| {
            (Location::Collection(*target, self.roots[*target].relative(&problem.path)), problem)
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
    pub(crate) listing: Listing,
    pub(crate) bytes: usize,
    pub(crate) contract: Option<Box<Contract>>,
}

impl SkillInfo {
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
        let entries = || members.iter().filter(|member| member.listed).map(|member| member.listing);
        Self { chars: entries().map(|e| e.chars).sum(), tokens: entries().map(|e| e.tokens).sum() }
    }

    /// The default budget in tokens, at this listing's own rate of tokens to characters.
    pub(crate) fn default_budget(self) -> usize {
        let scaled = (DEFAULT_LISTING_CHARS * self.tokens).checked_div(self.chars);
        scaled.unwrap_or(DEFAULT_LISTING_CHARS / 4)
    }
}
