//! Drafts a contract from a skill's prose, by its structure and wording alone.

mod assemble;
mod bind;
mod content;
mod emit;
mod forbids;
mod labels;
mod note;
mod patterns;
mod procedures;
mod requirements;
mod shell;
mod triggers;
mod wording;
mod words;
mod workflows;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::text::{list_and_more, truncate_words};
use skillspec_parser::{BlockKind, Skill, Span};

use self::content::Content;
use self::note::ReviewNote;
use self::procedures::Sections;
use self::words::plain;
use self::workflows::Workflow;

/// A drafted contract.
#[derive(Debug, Clone)]
pub struct Draft {
    /// The text of `skill.spec.yml`.
    pub yaml: String,
    /// Counts of what it holds.
    pub summary: DraftSummary,
}

/// What a draft holds.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DraftSummary {
    /// The number of routes. With several workflows, this includes the one that asks which to take.
    pub routes: usize,
    /// The number of phases in all routes.
    pub phases: usize,
    /// The number of checks that a phase must meet.
    pub requirements: usize,
    /// The number of prohibitions, enforceable or not.
    pub forbids: usize,
    /// The forbids that name real calls, and so can be enforced.
    pub bound_forbids: usize,
    /// The number of programs that the skill's commands need.
    pub dependencies: usize,
    /// The sentences and checklist items of the prose that demand or forbid something.
    pub obligations: usize,
    /// Those of them that became a requirement or a forbid. The others are served as prose.
    pub obligations_captured: usize,
    /// The number of points that a person should settle.
    pub review_required: usize,
}

/// Drafts the contract of `skill`. `prose` is the path by which the draft will reach its text.
pub fn draft(skill: &Skill, prose: &str) -> Draft {
    let sections = Sections::of(skill);
    let title = sections.headings.first().filter(|_| sections.is_title(0)).map(|h| h.text.trim());
    let title = title.filter(|title| !title.is_empty()).unwrap_or(skill.name()).to_owned();
    let (workflows, notes) = workflows::find(&sections, &title);
    let commands = shell::Commands::of(skill);
    let importer = Importer { skill, lead_ins: lead_ins(skill), sections, workflows, commands };
    let mut content = Content { title, prose: prose.to_owned(), notes, ..Content::default() };
    importer.add_identity(&mut content);
    importer.add_routes(&mut content);

    let (mut captured, mut forbids) = (Vec::new(), Vec::new());
    for prohibition in importer.prohibitions() {
        let made = importer.forbids(&prohibition);
        captured.extend(made.first().map(|_| prohibition.span));
        forbids.extend(made);
    }
    assemble::add_forbids(&mut content, forbids);
    let requirements = importer.requirements();
    captured.extend(requirements.iter().map(|requirement| requirement.span));
    importer.add_requirements(&mut content, requirements);
    content.dependencies = importer.commands.dependencies();
    let (obligations_captured, left) = importer.coverage(captured);
    content.notes.extend(left_in_prose(&left));
    content.notes.sort_by_key(|note| note.line);

    let summary = DraftSummary {
        routes: content.routes.len() + usize::from(content.routes.len() > 1),
        phases: content.routes.iter().map(|route| route.phases.len()).sum(),
        requirements: content.requirements.len(),
        forbids: content.forbids.len(),
        bound_forbids: content.forbids.iter().filter(|forbid| forbid.is_bound()).count(),
        dependencies: content.dependencies.len(),
        obligations: obligations_captured + left.len(),
        obligations_captured,
        review_required: content.notes.len(),
    };
    Draft { yaml: emit::yaml(&content), summary }
}

/// A skill, with what every part of the importer needs to know about it.
struct Importer<'a> {
    skill: &'a Skill,
    sections: Sections<'a>,
    workflows: Vec<Workflow>,
    commands: shell::Commands,
    /// For each block in a list, the text that introduces the list.
    lead_ins: Vec<Option<Span>>,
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

    fn lead_in(&self, block: usize) -> Option<&'a str> {
        self.lead_ins[block].map(|span| &self.text()[span.range()])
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

    /// Returns the number of distinct spans in `captured`, and the lines of the obligations that
    /// none of them overlaps.
    fn coverage(&self, mut captured: Vec<Span>) -> (usize, Vec<usize>) {
        captured.sort();
        captured.dedup_by(|later, earlier| later.start < earlier.end);
        let is_left = |span: &Span| {
            let next = captured.partition_point(|taken| taken.end <= span.start);
            captured.get(next).is_none_or(|taken| taken.start >= span.end)
        };
        let blocks = self.skill.outline().blocks.iter();
        let boxes = blocks.filter(|b| matches!(b.kind, BlockKind::Item { checkbox: true, .. }));
        let stated = self.skill.obligations().iter().map(|obligation| obligation.span);
        let mut left: Vec<_> = stated.chain(boxes.map(|b| b.span)).filter(is_left).collect();
        left.sort();
        left.dedup_by(|later, earlier| later.start < earlier.end);
        (captured.len(), left.into_iter().map(|span| self.line(span)).collect())
    }
}

fn left_in_prose(lines: &[usize]) -> Option<ReviewNote> {
    const LISTED: usize = 12;
    let mut lines = lines.to_vec();
    lines.dedup();
    let (first, others) = lines.split_first()?;
    let listed = list_and_more(others.iter().map(usize::to_string), LISTED);
    let also = if others.is_empty() { String::new() } else { format!(" (also at {listed})") };
    let advice = "make it a requirement or a forbid if it matters";
    Some(ReviewNote::new(*first, format!("a rule is served only as prose{also}; {advice}")))
}

/// For each block, the last sentence of the block or the heading that its list follows.
fn lead_ins(skill: &Skill) -> Vec<Option<Span>> {
    let (text, outline) = (skill.source().text(), skill.outline());
    let mut out = Vec::with_capacity(outline.blocks.len());
    for section in outline.blocks.chunk_by(|a, b| a.heading == b.heading) {
        // What introduces a list at each depth.
        let mut open = vec![section[0].heading.map(|index| outline.headings[index].span)];
        for block in section {
            open.resize(block.depth + 1, None);
            out.push(block.depth.checked_sub(1).and_then(|outer| open[outer]));
            let last = skillspec_parser::obligations::sentences(text, block.span).last();
            open[block.depth] = last.filter(|span| span.len() < 400);
        }
    }
    out
}

/// A contract's id for a skill's name.
fn identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
    let id = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if crate::is_identifier(&id) { id } else { format!("skill-{id}").trim_end_matches('-').into() }
}
