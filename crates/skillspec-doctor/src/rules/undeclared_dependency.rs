use rustc_hash::FxHashMap;
use skillspec_parser::text::typed_commands;

use super::prelude::*;
use crate::rule::Hit;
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
        or a mention in the prose all count as declaring it. It is only `info` for a well-known \
        tool in the body's command blocks, which a reader sees, for a module that a script may \
        find through `sys.path`, and for a package such as `numpy` that most others install, if \
        the skill installs any.",
    help: "name it in `compatibility`, a manifest or the set-up text",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: Some(5),
    ceiling: 15,
    fixable: false,
    check: Check::Skill(check),
};

/// Each look-up searches the skill's text, so their number is bounded.
const MAX_NAMES: usize = 200;

/// Python packages that come with a great many others.
static OFTEN_INCLUDED: WordSet =
    WordSet::new("numpy scipy pandas matplotlib joblib tqdm packaging typing_extensions");

fn check(subject: &Subject, hits: &mut Hits) {
    let mut search = DependencyCheck {
        declared: DeclaredDependencies::new(subject),
        is_settled: FxHashMap::default(),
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
    /// For each name that was looked up, whether it is declared or reported.
    is_settled: FxHashMap<String, bool>,
    hits: &'a mut Hits,
}

impl DependencyCheck<'_> {
    /// Whether `name` is yet to be reported. It is looked up once.
    fn lacks(&mut self, name: &str, is_declared: impl Fn(&DeclaredDependencies) -> bool) -> bool {
        if !self.is_settled.contains_key(name) && self.is_settled.len() < MAX_NAMES {
            self.is_settled.insert(name.to_owned(), is_declared(&self.declared));
        }
        self.is_settled.get(name) == Some(&false)
    }

    fn needs(&mut self, program: &str) -> bool {
        !commands::STANDARD.has(program) && self.lacks(program, |it| it.program(program))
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
                        self.report(Location::Text(index, span), "program", &name)
                            .severity(Severity::Info)
                            .penalty(1);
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
            if !self.lacks(package, |it| it.package(module, package)) {
                continue;
            }
            let may_be_there = OFTEN_INCLUDED.has(module) && self.declared.installs_with_pip()
                || document.text().contains("sys.path") && package == module;
            let place = Location::Text(index, text::span_of(document.text(), module));
            let hit = self.report(place, "package", package);
            if may_be_there {
                hit.severity(Severity::Info).penalty(1);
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

    fn report(&mut self, place: Location, kind: &str, name: &str) -> &mut Hit {
        self.is_settled.insert(name.to_owned(), true);
        self.hits.add(place, format!("the {kind} {} is needed and never declared", quote(name)))
    }
}
