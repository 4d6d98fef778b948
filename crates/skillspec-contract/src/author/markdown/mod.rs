//! Writes the whole contract as Markdown, for a person or for an agent that cannot run skillspec.

mod details;
mod steering;
mod text;

use std::path::Path;

use rustc_hash::FxHashSet;
use skillspec_parser::files::normalize;
use skillspec_parser::slug;

use self::text::{code, codes, inline, link, prefixed, sentence};
use crate::prose::Library;
use crate::{Contract, Reading, Spec};

/// The sections that are maps from ids to items, with their headings.
const CATALOGUES: [(&str, &str); 11] = [
    ("params", "Parameters"),
    ("states", "States"),
    ("recipes", "Recipes"),
    ("commands", "Commands"),
    ("code", "Code"),
    ("snippets", "Things to say"),
    ("closures", "Closing work"),
    ("artifacts", "Artifacts"),
    ("imports", "Instructions to load"),
    ("resources", "Supporting files"),
    ("dependencies", "Dependencies"),
];
/// The sections that describe the contract and ask nothing of the agent.
const APPENDICES: [(&str, &str); 7] = [
    ("activation", "When this skill applies"),
    ("applies_when", "Conditions"),
    ("proof", "Measures of a run"),
    ("trace", "Decision trace"),
    ("tests", "Example requests"),
    ("review_required", "Not yet reviewed"),
    ("metadata", "Metadata"),
];

/// The contract with links to its prose, for a file in the contract's folder.
pub fn linked_markdown(spec: &Spec) -> String {
    Page { spec, library: None, out: String::new() }.render()
}

/// The contract with its prose quoted, so that it can be read anywhere.
pub fn standalone_markdown(contract: &Contract) -> String {
    let library = Some(Library::new(contract.dir()));
    Page { spec: contract, library, out: String::new() }.render()
}

struct Page<'a> {
    spec: &'a Spec,
    /// Reads the prose to quote; `None` if the page only links to it.
    library: Option<Library>,
    out: String,
}

impl Page<'_> {
    fn render(mut self) -> String {
        let spec = self.spec;
        self.block(format!("# {}", inline(&spec.title)));
        self.block(inline(&spec.description));
        self.entry();
        self.choice();
        spec.routes.iter().for_each(|route| self.route(route));
        self.questions();
        self.unused();
        let mut json = spec.to_json();
        // The record of the draft says nothing to a reader.
        if let Some(metadata) = json.get_mut("metadata").and_then(|keys| keys.as_object_mut())
            && metadata.shift_remove(super::drift::KEY).is_some()
            && metadata.is_empty()
        {
            json["metadata"].take();
        }
        for (key, heading) in CATALOGUES {
            self.section(heading, details::by_id(&json[key]));
        }
        for (key, heading) in APPENDICES.iter().filter(|(key, _)| !json[key].is_null()) {
            self.section(heading, details::list(key, &json[key]));
        }
        self.block(format!("This page is the contract {}, written out.", code(&spec.id)));
        self.out
    }

    fn block(&mut self, text: String) {
        if !text.is_empty() {
            self.out.extend([if self.out.is_empty() { "" } else { "\n" }, &text, "\n"]);
        }
    }

    fn section(&mut self, heading: &str, body: String) {
        if !body.is_empty() {
            self.block(format!("## {heading}\n\n{body}"));
        }
    }

    /// `lead` and a list, unless there are no items.
    fn list(&mut self, lead: &str, items: impl IntoIterator<Item = String>) {
        let items: String = items.into_iter().map(|item| format!("\n- {item}")).collect();
        if !items.is_empty() {
            self.block(format!("{lead}\n{items}"));
        }
    }

    fn paragraphs<'t>(&mut self, texts: impl IntoIterator<Item = &'t String>) {
        let paragraphs = texts.into_iter().flat_map(|text| text.split("\n\n"));
        paragraphs.for_each(|paragraph| self.block(sentence(paragraph)));
    }

    fn entry(&mut self) {
        let Some(entry) = &self.spec.entry else { return };
        let before = std::mem::take(&mut self.out);
        self.paragraphs(&entry.prompt);
        self.shared_prose(&entry.read);
        if entry.decision_required {
            self.block("Choose the route before you act.".to_owned());
        }
        if !entry.supersedes_skills.is_empty() {
            self.block(format!(
                "This skill takes the place of {}.",
                codes(&entry.supersedes_skills)
            ));
        }
        self.tools("Forbidden until the route is chosen:", &entry.forbid_before_decision);
        self.boundary(entry.tool_boundary.as_ref());
        let body = std::mem::replace(&mut self.out, before);
        self.section("Throughout", body.trim_end().to_owned());
    }

    fn prose(&mut self, references: &Reading) {
        for reference in references.iter() {
            let section = self.library.as_mut().and_then(|library| library.resolve(reference).ok());
            self.block(section.map_or_else(|| pointer(reference), |s| prefixed("> ", &s.text)));
        }
    }

    /// Adds the prose that `entry` reads, without the lines that a route or a phase quotes.
    fn shared_prose(&mut self, references: &Reading) {
        let Some(library) = &mut self.library else { return self.prose(references) };
        let phases = self.spec.phases();
        let own = self.spec.routes.iter().map(|route| &route.read).chain(phases.map(|p| &p.read));
        let mut quoted = FxHashSet::default();
        for section in own.flat_map(|read| read.iter()).filter_map(|r| library.resolve(r).ok()) {
            let file = normalize(&section.file);
            quoted.extend((section.first_line..=section.last_line).map(|n| (file.clone(), n)));
        }
        let sections: Vec<_> = references.iter().filter_map(|r| library.resolve(r).ok()).collect();
        for section in sections {
            let file = normalize(&section.file);
            let lines = section.text.lines().zip(section.first_line..);
            let kept = lines.filter(|(_, n)| !quoted.contains(&(file.clone(), *n)));
            let mut kept: Vec<_> = kept.map(|(line, _)| line).collect();
            kept.dedup_by(|a, b| a.is_empty() && b.is_empty());
            self.block(prefixed("> ", kept.join("\n").trim_matches('\n')));
        }
    }
}

/// Where a `read` reference leads, as a sentence.
fn pointer(reference: &str) -> String {
    let (file, anchor) = reference.split_once('#').unwrap_or((reference, ""));
    let item = anchor.rsplit_once('/').filter(|(_, number)| number.parse::<usize>().is_ok());
    let (lead, anchor) =
        item.map_or((String::new(), anchor), |(a, n)| (format!("item {n} of "), a));
    let file = skillspec_parser::files::slashed(&normalize(Path::new(file)));
    let is_lines =
        anchor.strip_prefix('L').is_some_and(|n| n.starts_with(|c: char| c.is_ascii_digit()));
    let target = match anchor {
        "" => file,
        lines if is_lines => format!("{file}#{lines}"),
        heading => format!("{file}#{}", slug(heading)),
    };
    format!("Read {lead}{}.", link(&target, &target))
}
