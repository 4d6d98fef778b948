//! The checks on a contract's meaning, once its shape has been read.

mod additions;
mod commands;
mod dependencies;
mod lints;
mod names;
mod routes;
mod scenarios;
mod states;
mod tools;

use std::borrow::Borrow;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use skillspec_parser::yaml::Node;

use crate::author::drift;
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::faults::{Faults, SourceFiles};
use crate::model::{Spec, Version, is_identifier};
use crate::v2::{Additions, std_tools};

pub(crate) fn validate(
    spec: &Spec,
    tree: &Node,
    files: &SourceFiles,
    faults: &mut Faults,
    warn: bool,
) {
    let additions = &spec.additions();
    let mut checker = Checker { spec, additions, files, faults, declared: FxHashMap::default() };
    let at = Cursor::new(tree);
    checker.identifier(&spec.id, at.key("id"));
    checker.not_blank(&spec.title, at, "title");
    checker.not_blank(&spec.description, at, "description");
    let mut library = crate::prose::Library::new(crate::contract_file::folder_of(&files.0[0].path));
    checker.check_routes(at, &mut library);
    checker.check_tools(at);
    checker.check_states(at);
    checker.check_dependencies(at);
    checker.check_commands(at);
    checker.check_scenarios(at);
    if spec.is_v2() {
        checker.check_additions(at);
        checker.check_built_in_names(tree);
    } else if warn {
        checker.warn_of_built_in_names(tree);
    }
    if warn {
        checker.check_lints(at);
        let own = &files.0[0];
        for drift in drift::drifted(own.source.text(), crate::contract_file::folder_of(&own.path)) {
            faults.add(Code::ProseDrift, drift.span, drift.to_string(), drift.help());
        }
    }
}

type Names<'a> = IndexSet<&'a str, FxBuildHasher>;

/// A kind of item that a name can refer to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Route,
    Rule,
    Tool,
    /// What a phase can require: a requirement or an action.
    Requirement,
    State,
    Elicitation,
    Dependency,
    Import,
    Resource,
    Code,
    Artifact,
    Recipe,
    Command,
    Snippet,
    /// A command, code block or recipe.
    Runnable,
    /// A runnable or a closure.
    Action,
}

impl Kind {
    /// What a message calls it, and where it is declared.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Route => ("route", "`routes`"),
            Self::Rule => ("rule", "`rules`"),
            Self::Tool => ("tool", "`tools`"),
            Self::Requirement => ("requirement", "`requirements`"),
            Self::State => ("state", "`states`"),
            Self::Elicitation => ("elicitation", "`elicitations`"),
            Self::Dependency => ("dependency", "`dependencies`"),
            Self::Import => ("import", "`imports`"),
            Self::Resource => ("resource", "`resources`"),
            Self::Code => ("code block", "`code`"),
            Self::Artifact => ("artifact", "`artifacts`"),
            Self::Recipe => ("recipe", "`recipes`"),
            Self::Command => ("command", "`commands`"),
            Self::Snippet => ("snippet", "`snippets`"),
            Self::Runnable => ("command, code block or recipe", "`commands`, `code` or `recipes`"),
            Self::Action => ("action", "`commands`, `recipes`, `code` or `closures`"),
        }
    }

    fn declared(self, spec: &Spec) -> Names<'_> {
        fn keys<K: Borrow<str>, V>(map: &IndexMap<K, V>) -> Names<'_> {
            map.keys().map(Borrow::borrow).collect()
        }
        match self {
            Self::Route => spec.routes.iter().map(|route| route.id.as_str()).collect(),
            Self::Rule => spec.rules.iter().map(|rule| rule.id.as_str()).collect(),
            Self::Tool => keys(&spec.tools),
            Self::Requirement => &keys(&spec.requirements) | &Self::Action.declared(spec),
            Self::State => keys(&spec.states),
            Self::Elicitation => keys(&spec.elicitations),
            Self::Dependency => keys(&spec.dependencies),
            Self::Import => keys(&spec.imports),
            Self::Resource => keys(&spec.resources),
            Self::Code => keys(&spec.code),
            Self::Artifact => keys(&spec.artifacts),
            Self::Recipe => keys(&spec.recipes),
            Self::Command => keys(&spec.commands),
            Self::Snippet => keys(&spec.snippets),
            Self::Runnable => &(&keys(&spec.commands) | &keys(&spec.code)) | &keys(&spec.recipes),
            Self::Action => &Self::Runnable.declared(spec) | &keys(&spec.closures),
        }
    }
}

struct Checker<'a> {
    spec: &'a Spec,
    additions: &'a Additions,
    files: &'a SourceFiles,
    faults: &'a mut Faults,
    /// The names of each kind, collected when the first reference to that kind is checked.
    declared: FxHashMap<Kind, Names<'a>>,
}

impl<'a> Checker<'a> {
    fn report(
        &mut self,
        code: Code,
        at: Cursor<'_>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        if self.was_read(at) {
            self.faults.add(code, at.span, message, help);
        }
    }

    /// Whether the model holds what the author wrote here, and not a placeholder.
    fn was_read(&self, at: Cursor<'_>) -> bool {
        !self.faults.is_unread(at.span)
    }

    /// Whether the text at this place was written for v0, here or in a parent.
    fn is_v0(&self, at: Cursor<'_>) -> bool {
        self.files.of(at.span).is_v0
    }

    fn only_in_v1(&mut self, at: Cursor<'_>, fields: &[&str]) {
        for field in fields {
            let at = at.key(field);
            if at.is_present() && self.is_v0(at.name()) {
                let message = format!("`{field}` is not part of skillspec/v0");
                self.report(Code::NeedsV1, at.name(), message, "write `schema: skillspec/v1`");
            }
        }
    }

    fn required_in_v0(&mut self, is_given: bool, at: Cursor<'_>, field: &str) {
        if !is_given && !at.key(field).is_present() && self.spec.schema == Version::V0 {
            let message = format!("missing field `{field}`, which skillspec/v0 requires");
            self.report(Code::MissingField, at, message, "add it, or write `schema: skillspec/v1`");
        }
    }

    fn identifier(&mut self, id: &str, at: Cursor<'_>) {
        if is_identifier(id) {
            return;
        }
        let keep = |c: char| {
            if c.is_ascii_alphanumeric() || ".-".contains(c) { c.to_ascii_lowercase() } else { '_' }
        };
        let fixed: String = id.trim().chars().map(keep).collect();
        let help = if is_identifier(&fixed) {
            format!("write `{fixed}`")
        } else {
            "start with a lower-case letter, and go on with those, digits, `_`, `.` or `-`"
                .to_owned()
        };
        self.report(Code::InvalidId, at, format!("`{id}` is not a valid id"), help);
    }

    /// Checks that the `id` of each item is well formed and its own.
    fn ids<T>(&mut self, items: &[T], at: Cursor<'_>, noun: &str, id: fn(&T) -> &str) {
        let mut seen = FxHashSet::default();
        for (item, at) in at.each(items) {
            let id = id(item);
            self.identifier(id, at.key("id"));
            if !seen.insert(id) {
                let message = format!("another {noun} already has the id `{id}`");
                self.report(
                    Code::DuplicateId,
                    at.key("id"),
                    message,
                    "rename one, or merge the two",
                );
            }
        }
    }

    /// The entries of the map in `at`'s `field`, whose keys are checked to be ids.
    fn section<'t, K: Borrow<str>, V>(
        &mut self,
        map: &'a IndexMap<K, V>,
        at: Cursor<'t>,
        field: &str,
    ) -> Vec<(&'a K, &'a V, Cursor<'t>)> {
        let entries = at.key(field).each_entry(map);
        entries.inspect(|(id, _, at)| self.identifier((*id).borrow(), at.name())).collect()
    }

    fn not_blank(&mut self, text: &str, at: Cursor<'_>, field: &str) -> bool {
        let is_blank = text.trim().is_empty();
        if is_blank {
            self.report(
                Code::EmptyValue,
                at.key(field),
                format!("`{field}` is blank"),
                "give it a value",
            );
        }
        !is_blank
    }

    fn not_empty(&mut self, text: Option<&String>, at: Cursor<'_>, field: &str) {
        if text.is_some_and(String::is_empty) {
            self.report(
                Code::EmptyValue,
                at.key(field),
                format!("`{field}` is empty"),
                "give it a value, or leave it out",
            );
        }
    }

    fn reference(&mut self, kind: Kind, name: &str, at: Cursor<'_>) {
        // A misspelt built-in tool is reported once, wherever it stands.
        if kind == Kind::Tool && self.spec.is_v2() && name.starts_with(std_tools::PREFIX) {
            return;
        }
        let declared = self.declared.entry(kind).or_insert_with(|| kind.declared(self.spec));
        if !declared.contains(name) {
            let (noun, section) = kind.words();
            let help = self.faults.suggest(
                name,
                declared.iter().copied(),
                &format!("declare it under {section}"),
            );
            self.report(Code::UnknownReference, at, format!("there is no {noun} `{name}`"), help);
        }
    }

    /// Checks the optional name in `at`'s `field`.
    fn refers(&mut self, kind: Kind, name: Option<&impl Borrow<str>>, at: Cursor<'_>, field: &str) {
        if let Some(name) = name {
            self.reference(kind, name.borrow(), at.key(field));
        }
    }

    /// Checks the list of names in `at`'s `field`.
    fn all_refer(&mut self, kind: Kind, names: &[impl Borrow<str>], at: Cursor<'_>, field: &str) {
        if !names.is_empty() {
            at.key(field)
                .each(names)
                .for_each(|(name, at)| self.reference(kind, name.borrow(), at));
        }
    }

    /// Checks a name against the few that one route or question has.
    fn one_of(
        &mut self,
        name: &str,
        names: &Names<'_>,
        at: Cursor<'_>,
        message: impl FnOnce() -> String,
    ) {
        if !names.contains(name) && !names.is_empty() && !names.contains("") {
            let help = self.faults.suggest(name, names.iter().copied(), "add it");
            self.report(Code::UnknownReference, at, message(), help);
        }
    }
}
