//! Reads the manifests of plugins and marketplaces, and finds what keeps them from loading.

mod marketplace;
mod plugin;

use std::path::{Path, PathBuf};

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use skillspec_parser::walker::Listing;
use skillspec_parser::{Skill, Source, Span};

use crate::Severity;
use crate::location::PlacedSpan;
use crate::subject::documents;

const PLUGIN: &str = "plugin.json";
const MARKETPLACE: &str = "marketplace.json";
const CLAUDE: &str = ".claude-plugin";

/// One thing that is wrong with a manifest.
pub(crate) struct Fault {
    pub(crate) file: PathBuf,
    pub(crate) place: Option<PlacedSpan>,
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) help: String,
}

/// The manifests among the files of `folder`.
pub(crate) fn in_folder(folder: &Path, listing: &Listing) -> Vec<PathBuf> {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let has_child = |wanted: &str| listing.children().any(|(name, _)| name == wanted);
    let holds_manifests = name.starts_with('.') && name.ends_with("-plugin")
        || [".github/plugin", ".agents/plugins"].iter().any(|end| folder.ends_with(end));
    let mut names = match () {
        () if holds_manifests => vec![PLUGIN, MARKETPLACE],
        // Other programs have a `plugin.json` too.
        () if has_child("skills") => vec![PLUGIN],
        () => Vec::new(),
    };
    names.retain(|name| listing.has_file(name));
    let mut found: Vec<_> = names.into_iter().map(|name| folder.join(name)).collect();
    // A skill may be a plugin too, and the search for skills does not enter its subfolders.
    if has_child(CLAUDE) {
        let inner = listing.entry_files().into_iter().take(1).flat_map(|_| [PLUGIN, MARKETPLACE]);
        let inner = inner.map(|name| folder.join(CLAUDE).join(name));
        let hooks = folder.join("hooks/hooks.json");
        found.extend(inner.chain([hooks]).filter(|file| file.exists()));
    }
    found
}

/// What is wrong with the manifest `file`.
pub(crate) fn faults(file: &Path) -> Vec<Fault> {
    let source = match Source::read(file, Skill::MAX_BYTES) {
        Ok(source) => source,
        Err(error) => {
            let message = format!("the manifest was not read: {}", documents::reason(&error));
            let help = "make it a readable JSON file".to_owned();
            let severity = Severity::Error;
            return vec![Fault { file: file.to_owned(), place: None, severity, message, help }];
        }
    };
    let mut manifest =
        Manifest { file, source: &source, severity: Severity::Error, faults: Vec::new() };
    let folder = file.parent().unwrap_or(file);
    if let Some((object, top)) = manifest.parse().zip(folder.parent()) {
        match (folder.ends_with(CLAUDE), file.ends_with(PLUGIN)) {
            (true, true) => plugin::check_claude(&mut manifest, &object, top),
            (true, false) => marketplace::check(&mut manifest, &object, top),
            (false, true) if folder.ends_with(".codex-plugin") => {
                plugin::check_codex(&mut manifest, &object, top);
            }
            _ => {}
        }
    }
    manifest.faults
}

/// A manifest that is being checked.
struct Manifest<'a> {
    file: &'a Path,
    source: &'a Source,
    /// That of the faults which are added now.
    severity: Severity,
    faults: Vec<Fault>,
}

impl<'a> Manifest<'a> {
    /// The clients read plain JSON, without comments or trailing commas.
    fn parse(&mut self) -> Option<Object<'a>> {
        let text = self.source.text();
        if let Err(error) = serde_json::from_str::<serde_json::Value>(text) {
            let line = self.source.line_span(error.line().min(self.source.line(text.len())));
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            let help = match text.starts_with('.') {
                true => "a link was saved as text; put the file that it names here",
                false => "correct the JSON; it can have no comments and no trailing commas",
            };
            self.add_at(line, format!("this is not valid JSON: {cause}"), help);
            return None;
        }
        match jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .ok()?
            .value?
        {
            Value::Object(object) => return Some(object),
            other => self.add(&other, "this is not a JSON object", "write its fields in `{ }`"),
        }
        None
    }

    /// Gives the faults that `check` finds a lower severity than an error's.
    fn as_only(&mut self, severity: Severity, check: impl FnOnce(&mut Self)) {
        self.severity = severity;
        check(self);
        self.severity = Severity::Error;
    }

    fn add(&mut self, at: &impl Ranged, message: impl Into<String>, help: impl Into<String>) {
        let line_end = self.source.line_span(self.source.line(at.start())).end;
        self.add_at(Span::new(at.start(), at.end().min(line_end)), message, help);
    }

    fn add_at(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.faults.push(Fault {
            file: self.file.to_owned(),
            place: Some((span, self.source.position(span.start))),
            severity: self.severity,
            message: message.into(),
            help: help.into(),
        });
    }

    /// Reports `key` unless its value is like `example`. An optional key may be absent.
    fn expect(&mut self, object: &Object, key: &str, is_required: bool, example: &str) {
        let help = format!("write it like `\"{key}\": {example}`");
        let (is_right, wanted) = match (object.get(key).map(|it| &it.value), &example[..1]) {
            (None, _) if is_required => {
                return self.add(object, format!("`{key}` is missing"), help);
            }
            (None, _) => return,
            (Some(value), "{") => (matches!(value, Value::Object(_)), "an object"),
            (Some(value), "[") => (matches!(value, Value::Array(_)), "a list"),
            (Some(value), _) => (matches!(value, Value::StringLit(_)), "text"),
        };
        if let Some(field) = object.get(key).filter(|_| !is_right) {
            self.add(&field.value, format!("`{key}` must be {wanted}"), help);
        }
    }

    /// Checks the `name`, which users type in commands.
    fn expect_name(&mut self, object: &Object) {
        self.expect(object, "name", true, "\"my-tools\"");
        let is_unusable = |name: &str| name.is_empty() || name.contains(' ');
        if let Some(name) = object.get_string("name").filter(|it| is_unusable(&it.value)) {
            self.add(name, "the name is empty or has a space", "join its words with hyphens");
        }
    }
}
