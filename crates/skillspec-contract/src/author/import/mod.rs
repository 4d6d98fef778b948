//! Drafts a contract from a skill's prose, by its structure and wording alone.

mod advice;
mod assemble;
mod content;
mod dependencies;
mod emit;
mod jumps;
mod labels;
mod note;
mod numerals;
mod procedures;
mod requirements;
mod rules;
mod scenarios;
mod step_rules;
mod summary;
mod triggers;
mod update;
mod words;
mod workflows;

use skillspec_parser::text::truncate_words;
use skillspec_parser::{Block, Skill, Span};

use self::content::{Content, Phase};
use self::note::ReviewNote;
use self::procedures::{Sections, Step};
pub use self::summary::{DraftSummary, GuidedRun, UnreadRule};
pub use self::update::update_draft;
use self::words::plain;
use self::workflows::{Scope, Workflow};
use super::drift::{Drafter, stamped};

/// A drafted contract.
#[derive(Debug, Clone)]
pub struct Draft {
    /// The text of `skill.spec.yml`.
    pub yaml: String,
    /// Counts of what it holds.
    pub summary: DraftSummary,
}

/// Drafts the contract of `skill`. `prose` is the path by which the draft will reach its text.
pub fn draft(skill: &Skill, prose: &str) -> Draft {
    let sections = Sections::of(skill);
    let title = sections.headings.first().filter(|_| sections.is_title(0)).map(|h| h.text.trim());
    let title = title.filter(|title| !title.is_empty()).unwrap_or(skill.name()).to_owned();
    let (workflows, notes) = workflows::find(&sections, &title);
    let importer = Importer { skill, sections, workflows };
    let mut content = Content { title, prose: prose.to_owned(), notes, ..Content::default() };
    importer.add_identity(&mut content);
    importer.add_routes(&mut content);
    let unenforced = importer.add_rules(&mut content);
    importer.add_requirements(&mut content);
    importer.add_advice(&mut content, unenforced);
    content.dependencies = dependencies::of(skill);
    let summary = importer.summarize(&mut content);
    let yaml = stamped(&emit::yaml(&content), Drafter::ImportSkill, &[(prose, skill.source())]);
    Draft { yaml, summary }
}

/// A skill, with what every part of the importer needs to know about it.
struct Importer<'a> {
    skill: &'a Skill,
    sections: Sections<'a>,
    workflows: Vec<Workflow>,
}

impl<'a> Importer<'a> {
    fn text(&self) -> &'a str {
        self.skill.source().text()
    }

    fn line(&self, span: Span) -> usize {
        self.skill.source().line(span.start)
    }

    /// The body from its first word on.
    fn opening(&self) -> Span {
        Span::at(self.text().len() - self.skill.body().trim_start().len())
    }

    /// The blocks that start within `span`.
    fn blocks_in(&self, span: Span) -> impl Iterator<Item = &'a Block> {
        let blocks = &self.skill.outline().blocks;
        let first = blocks.partition_point(|block| block.span.start < span.start);
        blocks[first..].iter().take_while(move |block| block.span.start < span.end)
    }

    /// Every step, with its place and its phase in `content`.
    fn steps<'c>(&self, content: &'c Content) -> impl Iterator<Item = (Scope, &Step, &'c Phase)> {
        let routes = self.workflows.iter().zip(&content.routes).enumerate();
        routes.flat_map(|(index, (workflow, route))| {
            let steps = workflow.steps.iter().zip(&route.phases).enumerate();
            steps.map(move |(at, (step, phase))| (Scope::Step(index, at), step, phase))
        })
    }

    fn add_identity(&self, content: &mut Content) {
        let skill = self.skill;
        content.name = skill.name().to_owned();
        content.id = identifier(skill.name());
        let field =
            skill.frontmatter().get("description").filter(|_| skill.description().is_some());
        content.description_line = self.line(field.map_or(self.opening(), |f| f.key_span));
        content.description = skill.description().map(str::to_owned).unwrap_or_else(|| {
            let text = "the skill has no description; say what it does and when to use it";
            content.notes.push(ReviewNote::new(content.description_line, text));
            let first = skill.outline().blocks.first().map(|b| plain(&self.text()[b.span.range()]));
            truncate_words(
                &first.filter(|text| !text.is_empty()).unwrap_or(content.title.clone()),
                200,
            )
        });
        let when = skill.frontmatter().text("when_to_use").unwrap_or_default();
        content.triggers = triggers::triggers(&format!("{}. {when}", content.description));
        if content.triggers.is_empty() {
            content.triggers = triggers::subject(skill.name(), &content.description);
        }
    }
}

/// A contract's id for a skill's name.
fn identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
    let id = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if crate::is_identifier(&id) { id } else { format!("skill-{id}").trim_end_matches('-').into() }
}
