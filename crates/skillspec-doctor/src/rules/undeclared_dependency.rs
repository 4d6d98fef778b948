use rustc_hash::FxHashSet;
use skillspec_parser::text::typed_commands;

use super::prelude::*;
use crate::subject::declared::{DeclaredDependencies, is_tool};
use crate::subject::{commands, imports};

pub(crate) static RULE: Rule = Rule {
    id: "undeclared-dependency",
    group: Group::Files,
    severity: Severity::Warning,
    summary: "A script or command block needs a package or program that the skill never \
        declares.",
    explanation: "The agent finds out in mid-task, and then installs something unasked or gives \
        up. A manifest, inline script metadata, the frontmatter, a contract, an install command \
        or a mention in the prose all count as declaring it. In the body's command blocks only \
        well-known tools are looked for, since any other word may be the user's own program.",
    help: "name it in `compatibility`, a manifest or the set-up text",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: Some(5),
    ceiling: 15,
    fixable: false,
    check: Check::Skill(check),
};

const MAX_NAMES: usize = 100;

fn check(subject: &Subject, hits: &mut Hits) {
    let mut search = DependencyCheck {
        declared: DeclaredDependencies::new(subject),
        seen: FxHashSet::default(),
        hits,
    };
    for (index, document) in subject.documents.iter().enumerate() {
        match document.language {
            Language::Markdown if document.depth == Some(0) => search.blocks(index, document),
            _ if document.is_sample() => {}
            Language::Shell => search.script(index, document),
            Language::Python => search.packages(index, document, imports::python(document.text())),
            Language::JavaScript => {
                search.packages(index, document, imports::javascript(document.text()))
            }
            Language::Markdown | Language::Other => {}
        }
    }
}

struct DependencyCheck<'a> {
    declared: DeclaredDependencies<'a>,
    seen: FxHashSet<String>,
    hits: &'a mut Hits,
}

impl DependencyCheck<'_> {
    /// Whether `name` has not been reported yet. Each look-up searches the skill's text, so they
    /// stop after [`MAX_NAMES`] reports.
    fn should_look_up(&self, name: &str) -> bool {
        self.seen.len() < MAX_NAMES && !self.seen.contains(name)
    }

    fn needs(&self, program: &str) -> bool {
        !commands::STANDARD.has(program)
            && self.should_look_up(program)
            && !self.declared.program(program)
    }

    fn blocks(&mut self, index: usize, document: &Document) {
        for block in document.shell_blocks() {
            // Parsing is slow, so a block is parsed only if a quick scan finds a likely program.
            if !commands::first_words(&block.text).any(|word| is_tool(word) && self.needs(word)) {
                continue;
            }
            let typed = typed_commands(&block.text);
            for (name, command) in commands::external(&typed) {
                if is_tool(&name) && self.needs(&name) {
                    let span =
                        commands::locate(document.text(), block, &typed, command.span.start, &name);
                    // `if [ -f go.mod ]; then go …` runs only where the project brings its tool.
                    if !text::line_before(document.text(), span.start).contains("; then ") {
                        self.report(Location::Text(index, span), "program", &name);
                    }
                }
            }
        }
    }

    fn script(&mut self, index: usize, document: &Document) {
        if !commands::first_words(document.text()).any(|word| self.needs(word)) {
            return;
        }
        for (name, command) in commands::external(document.text()) {
            if self.needs(&name) {
                self.report(Location::Text(index, command.span.into()), "program", &name);
            }
        }
    }

    fn packages(&mut self, index: usize, document: &Document, modules: Vec<&str>) {
        for module in modules {
            let package = imports::package_of(module).unwrap_or(module);
            if self.should_look_up(package) && !self.declared.package(module, package) {
                self.report(
                    Location::Text(index, text::span_of(document.text(), module)),
                    "package",
                    package,
                );
            }
        }
        self.started(index, document);
    }

    fn started(&mut self, index: usize, document: &Document) {
        for name in commands::spawned(document.text()).filter_map(|line| line.split(' ').next()) {
            if is_tool(name) && self.needs(name) {
                let place = Location::Text(index, text::span_of(document.text(), name));
                self.report(place, "program", name);
            }
        }
    }

    fn report(&mut self, place: Location, kind: &str, name: &str) {
        self.seen.insert(name.to_owned());
        self.hits.add(place, format!("the {kind} {} is needed and never declared", quote(name)));
    }
}
