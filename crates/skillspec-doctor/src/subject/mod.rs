//! One skill with everything that the rules ask about it. The disk is read here, once, and
//! never by a rule.

pub(crate) mod commands;
pub(crate) mod contract;
pub(crate) mod declared;
pub(crate) mod documents;
pub(crate) mod imports;
pub(crate) mod nesting;
pub(crate) mod paths;
pub(crate) mod references;
mod suppression;
pub(crate) mod wording;

use skillspec_harness::{Harness, Misplaced, Outcome};
use skillspec_parser::walker::Listing;
use skillspec_parser::{Bundle, Obligation, Skill, Span, WalkProblem, files};

pub(crate) use self::documents::{Document, Language};
use self::references::Reference;
use self::suppression::Suppression;
use crate::folders::Folders;
use crate::licence;
use crate::location::Location;
use crate::{ClientNote, Root, text};

/// What loading a skill needs to know about the audit.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) root: &'a Root,
    pub(crate) confine: bool,
    /// Whether to ask if clients search the place where the skill lies.
    pub(crate) judges_place: bool,
    pub(crate) harness: Option<Harness>,
    pub(crate) folders: &'a Folders,
}

impl Surroundings<'_> {
    fn is_foreign(&self) -> bool {
        self.confine || self.root.foreign
    }
}

/// The skill under audit.
pub(crate) struct Subject<'a> {
    pub(crate) skill: &'a Skill,
    pub(crate) bundle: Bundle,
    /// The entry file, then every other text file.
    pub(crate) documents: Vec<Document<'a>>,
    /// Markdown and scripts that were not read, each with the reason.
    pub(crate) unread: Vec<(String, String)>,
    pub(crate) references: Vec<Reference>,
    pub(crate) suppressions: Vec<Suppression>,
    pub(crate) contract: Option<contract::CheckedContract>,
    pub(crate) clients: Vec<ClientNote>,
    pub(crate) misplaced: Option<Misplaced>,
    pub(crate) body_tokens: usize,
    /// Whether the entry file is a link, in a place that a client which skips links may read.
    pub(crate) entry_is_link: bool,
    pub(crate) has_licence: bool,
    pub(crate) foreign: bool,
    /// The one client that the audit is for.
    pub(crate) harness: Option<Harness>,
}

impl<'a> Subject<'a> {
    /// `listing` has the entries of the skill's folder, if they are known.
    pub(crate) fn load(skill: &'a Skill, listing: Option<&Listing>, around: &Surroundings) -> Self {
        let boundary = around.confine.then_some(&*around.root.folder);
        let bundle = Bundle::list_from(skill.folder(), listing.cloned(), boundary);
        let contract = contract::read(skill, &bundle, around.is_foreign());
        let has_links = listing.is_none_or(|it| it.children().any(|(_, is_link)| is_link));
        Self::of(skill, has_links && skill.path().is_symlink(), bundle, contract, around)
    }

    /// A skill whose files are listed, and whose contract is checked.
    pub(crate) fn of(
        skill: &'a Skill,
        is_link: bool,
        bundle: Bundle,
        contract: Option<contract::CheckedContract>,
        around: &Surroundings,
    ) -> Self {
        let (folder, foreign) = (skill.folder(), around.is_foreign());
        let entry = Document::entry(skill);
        let owner = || folder.parent().and_then(skillspec_harness::owner_of);
        let entry_is_link =
            is_link && !(around.judges_place && owner().is_some_and(Harness::follows_file_links));
        let (others, unread) = documents::read(folder, &bundle, &entry.path);
        let mut documents = vec![entry];
        documents.extend(others);
        let misplaced = around.judges_place.then(|| skillspec_harness::misplaced(folder)).flatten();
        let above = around.folders.get(folder.parent().unwrap_or(folder));
        let prose = contract.as_ref().and_then(|contract| contract.prose_file);
        Self {
            references: references::trace(skill, is_link, &bundle, &above, &mut documents, prose),
            suppressions: suppression::find(&documents),
            clients: notes(skill, entry_is_link, misplaced),
            misplaced,
            body_tokens: skill.body_tokens(),
            entry_is_link,
            has_licence: bundle.files.iter().any(|file| licence::is_licence_file(&file.path))
                || around.folders.has_licence_above(folder, &around.root.folder),
            harness: around.harness,
            skill,
            bundle,
            documents,
            unread,
            contract,
            foreign,
        }
    }

    /// The whole of the entry file.
    pub(crate) fn text(&self) -> &'a str {
        self.skill.source().text()
    }

    /// The line of the entry file that holds `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> Span {
        self.skill.source().line_span(self.skill.source().line(offset))
    }

    /// The body's first line with text, for a finding about the body as a whole.
    pub(crate) fn body_start(&self) -> Span {
        self.line_at(self.text().len() - self.skill.body().trim_start().len())
    }

    /// A text field and its place.
    pub(crate) fn field(&self, key: &str) -> Option<(&'a str, Span)> {
        let frontmatter = self.skill.frontmatter();
        Some((frontmatter.text(key)?, frontmatter.get(key)?.value.span))
    }

    /// If the field `key` is certainly absent or blank, the span to report: its key, or else line
    /// 1. A field of the wrong type, or one lost to a syntax error, does not count.
    pub(crate) fn missing_field(&self, key: &str) -> Option<Span> {
        use skillspec_parser::ProblemKind::CutByComment;
        use skillspec_parser::yaml::Kind;

        let frontmatter = self.skill.frontmatter();
        let is_sound = frontmatter.problems.iter().all(|problem| problem.kind == CutByComment);
        match frontmatter.get(key) {
            _ if !is_sound || frontmatter.text(key).is_some() => None,
            None => Some(self.line_at(0)),
            Some(field) => {
                matches!(field.value.kind(), Kind::Null | Kind::Text).then_some(field.key_span)
            }
        }
    }

    /// The span of `part` within a field's value. If the file writes it differently, as with
    /// escapes, this is the whole value.
    pub(crate) fn span_within(&self, value: Span, part: &str) -> Span {
        let found = self.skill.source().slice(value).find(part);
        found.map_or(value, |at| Span::new(at, at + part.len()).shifted(value.start))
    }

    /// The problems found in listing the skill's folder, such as dangling links.
    pub(crate) fn walk_problems(&self) -> impl Iterator<Item = (Location, &WalkProblem)> {
        self.bundle.problems.iter().map(|problem| {
            let path = files::slashed(&files::relative(&problem.path, self.skill.folder()));
            (Location::File(path, None), problem)
        })
    }

    /// The notes on the clients that the audit is for.
    pub(crate) fn client_notes(&self) -> impl Iterator<Item = &ClientNote> {
        self.clients.iter().filter(|note| self.is_for(note.client))
    }

    /// Whether the audit is for `client`, alone or among all.
    pub(crate) fn is_for(&self, client: Harness) -> bool {
        self.harness.is_none_or(|only| only == client)
    }

    /// The bundled text file at `path`, with its index.
    pub(crate) fn document(&self, path: &str) -> Option<(usize, &Document<'a>)> {
        self.documents.iter().enumerate().find(|(_, document)| document.path == path)
    }

    pub(crate) fn hard_rules(&self) -> impl Iterator<Item = &'a Obligation> {
        self.skill.obligations().iter().filter(|obligation| obligation.hard)
    }

    /// The number of hard rules in the body, and the number of its numbered steps.
    pub(crate) fn demands(&self) -> (usize, usize) {
        use skillspec_parser::BlockKind::Item;

        let outline = self.skill.outline();
        let items =
            outline.blocks.iter().filter(|b| matches!(b.kind, Item { number: Some(_), .. }));
        let is_step = |title: &str| ["Step ", "Phase "].iter().any(|word| title.starts_with(word));
        let headings = outline.headings.iter().filter(|heading| is_step(&heading.text));
        (self.hard_rules().count(), items.count() + headings.count())
    }

    /// The hard rules and steps in words, for a message.
    pub(crate) fn describe_demands(&self) -> String {
        let (rules, steps) = self.demands();
        let parts = [(rules, "hard rule"), (steps, "step")].into_iter().filter(|(n, _)| *n > 0);
        text::series(parts.map(|(n, noun)| text::count(n, noun)))
    }
}

fn notes(skill: &Skill, is_link: bool, misplaced: Option<Misplaced>) -> Vec<ClientNote> {
    let is_plain = skillspec_harness::loads_everywhere(skill);
    let note = |&client: &Harness| {
        let unreached = misplaced.filter(|it| it.client == client && it.is_skipped);
        let (loads, reason) = match (!is_plain).then(|| client.load(skill)) {
            _ if unreached.is_some() => (false, unreached.map(|it| it.reason)),
            _ if is_link && !client.follows_file_links() => (false, Some("`SKILL.md` is a link")),
            Some(read) if read.outcome != Outcome::Loaded => (read.loads(), read.reason),
            _ => (true, None),
        };
        let keys = skill.frontmatter().fields.iter().map(|field| &field.key);
        let ignores: Vec<_> = keys.filter(|key| client.ignores(key)).cloned().collect();
        let is_notable = reason.is_some() || !ignores.is_empty();
        is_notable.then_some(ClientNote { client, loads, reason, ignores })
    };
    Harness::ALL.iter().filter_map(note).collect()
}
