//! Dependencies, imports, resources, and the files that they name.

use std::fs;
use std::path::{Component, Path};

use rustc_hash::FxHashSet;
use skillspec_parser::{Source, files, nearest};

use super::{Checker, Kind};
use crate::compose::is_external;
use crate::contract_file::folder_of;
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::{Dependency, DependencyKind, Import, Load, Spec, Step, Use, UseKind};
use crate::prose::MAX_BYTES;

impl Checker<'_> {
    pub(super) fn check_dependencies(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        for (id, dependency, at) in self.section(&spec.dependencies, at, "dependencies") {
            self.dependency(dependency, at);
            self.ledger(id, dependency, at);
        }
        let (used_imports, used_resources) = mentions(spec);
        for (id, import, at) in self.section(&spec.imports, at, "imports") {
            self.import_file(import, at);
            self.all_refer(Kind::Import, &import.requires.imports, at.key("requires"), "imports");
            self.uses(&import.used_by, at);
            let is_used = import.load == Load::Always
                || !import.used_by.is_empty()
                || used_imports.contains(id.as_str());
            if !is_used && self.was_read(at.key("load")) && self.was_read(at.key("used_by")) {
                let help = "add `used_by` or `load: always`, or name it in a `requires.imports` or `load_import`";
                self.orphan("import", id, at, help);
            }
        }
        if let Err(cycle) = spec.try_import_order() {
            let at = at.key("imports").key(cycle[0]).key("requires").key("imports");
            let message = format!("imports require each other: {}", cycle.join(" -> "));
            self.report(Code::ImportCycle, at, message, "remove one of these requirements");
        }
        for (id, resource, at) in self.section(&spec.resources, at, "resources") {
            if self.not_blank(&resource.path, at, "path") {
                self.shipped_file(&resource.path, at.key("path"));
            }
            self.uses(&resource.used_by, at);
            if resource.used_by.is_empty()
                && !used_resources.contains(id.as_str())
                && self.was_read(at.key("used_by"))
            {
                let help = "add `used_by`, or name it in a `requires.resources`, `load_resource` or `from_resource`";
                self.orphan("resource", id, at, help);
            }
        }
    }

    fn orphan(&mut self, noun: &str, id: &str, at: Cursor<'_>, help: &str) {
        self.report(Code::Orphan, at.name(), format!("nothing uses the {noun} `{id}`"), help);
    }

    fn dependency(&mut self, dependency: &Dependency, at: Cursor<'_>) {
        let plain = ([&dependency.command, &dependency.path, &dependency.env], at);
        let checked =
            dependency.check.as_ref().map(|c| ([&c.command, &c.path, &c.env], at.key("check")));
        for (values, at) in [plain].into_iter().chain(checked) {
            for (field, value) in ["command", "path", "env"].into_iter().zip(values) {
                self.not_empty(value.as_ref(), at, field);
            }
        }
        if let Some(provision) = &dependency.provision {
            let at = at.key("provision");
            self.refers(Kind::Elicitation, provision.elicit.as_ref(), at, "elicit");
            self.ids(&provision.options, at.key("options"), "option", |option| &option.id);
            for (option, at) in at.key("options").each(&provision.options) {
                self.not_blank(&option.label, at, "label");
            }
        }
    }

    /// A file dependency is looked for only by `deps check`, unless it is the dependency ledger that
    /// ships with the skill.
    fn ledger(&mut self, id: &str, dependency: &Dependency, at: Cursor<'_>) {
        let checked = dependency.check.as_ref().and_then(|check| check.path.as_ref());
        let Some(path) = checked.or(dependency.path.as_ref()).filter(|path| !path.is_empty())
        else {
            return;
        };
        let at = if checked.is_some() { at.key("check") } else { at }.key("path");
        let is_toml = path.ends_with("deps.toml");
        if dependency.kind != DependencyKind::File || !(is_toml || id == "dependency_ledger") {
            return;
        }
        let exists = self.shipped_file(path, at);
        if exists
            && is_toml
            && fs::metadata(self.dir().join(path)).is_ok_and(|file| file.len() == 0)
        {
            self.report(
                Code::EmptyValue,
                at,
                format!("`{path}` is empty"),
                "list the dependencies in it",
            );
        }
    }

    fn uses(&mut self, uses: &[Use], at: Cursor<'_>) {
        for (user, at) in at.key("used_by").each(uses) {
            let kind = match user.kind {
                _ if !self.was_read(at.key("kind")) => continue,
                UseKind::Route => Kind::Route,
                UseKind::Rule => Kind::Rule,
                UseKind::State => Kind::State,
                UseKind::Elicitation => Kind::Elicitation,
                UseKind::Dependency => Kind::Dependency,
                UseKind::Command => Kind::Command,
                UseKind::Code => Kind::Code,
                UseKind::Artifact => Kind::Artifact,
                UseKind::Recipe => Kind::Recipe,
                UseKind::Snippet => Kind::Snippet,
            };
            self.reference(kind, &user.id, at.key("id"));
        }
    }

    fn import_file(&mut self, import: &Import, at: Cursor<'_>) {
        let path = &import.path;
        self.not_empty(import.section.as_ref(), at, "section");
        if !self.not_blank(path, at, "path") || !self.is_relative(path, at.key("path")) {
            return;
        }
        let source = match Source::read(&self.dir().join(path), MAX_BYTES) {
            Ok(source) if source.text().contains('\0') => Err(format!("`{path}` is not text")),
            other => other.map_err(|error| error.to_string()),
        };
        match (source, import.section.as_deref().filter(|section| !section.is_empty())) {
            (Err(message), _) => {
                self.report(Code::MissingFile, at.key("path"), message, self.file_help(path))
            }
            (Ok(source), Some(section)) => {
                let title = |line| str::trim(line).trim_start_matches('#').trim();
                let lines = source.text().lines().filter(|line| line.trim_start().starts_with('#'));
                if !lines.clone().any(|line| title(line).eq_ignore_ascii_case(title(section))) {
                    let help = self.faults.suggest(section, lines.map(title), "add the heading");
                    let message = format!("`{path}` has no heading `{section}`");
                    self.report(Code::MissingSection, at.key("section"), message, help);
                }
            }
            (Ok(_), None) => {}
        }
    }

    fn dir(&self) -> &Path {
        folder_of(&self.files.0[0].path)
    }

    fn is_relative(&mut self, path: &str, at: Cursor<'_>) -> bool {
        if is_external(path) {
            let message = format!("`{path}` is not a relative path");
            self.report(Code::InvalidPath, at, message, "give the path from the contract's folder");
        }
        !is_external(path)
    }

    /// Checks that `path` stays within the folder of the file that names it.
    pub(super) fn stays_inside(&mut self, path: &str, at: Cursor<'_>) -> bool {
        let written =
            Path::new(path).strip_prefix(&self.files.of(at.span).folder).unwrap_or(Path::new(path));
        let leaves = written.components().any(|part| part == Component::ParentDir);
        if leaves {
            let message = format!("`{}` leaves the skill's folder", written.display());
            self.report(
                Code::InvalidPath,
                at,
                message,
                "move the file into the skill, or list it under `imports`",
            );
        }
        !leaves && self.is_relative(path, at)
    }

    /// Checks a file that ships with the skill, and says whether it is there. A path that points
    /// elsewhere is not checked.
    pub(super) fn shipped_file(&mut self, path: &str, at: Cursor<'_>) -> bool {
        if is_external(path) || !self.stays_inside(path, at) {
            return false;
        }
        let exists = self.dir().join(path).is_file();
        if !exists {
            self.report(
                Code::MissingFile,
                at,
                format!("there is no file `{path}`"),
                self.file_help(path),
            );
        }
        exists
    }

    /// Help for a missing file: the nearest name in its folder, if one is close.
    pub(super) fn file_help(&self, path: &str) -> String {
        const MAX_NEIGHBOURS: usize = 200;
        let path = Path::new(path);
        let entries =
            fs::read_dir(self.dir().join(folder_of(path))).into_iter().flatten().flatten();
        let names: Vec<_> =
            entries.take(MAX_NEIGHBOURS).filter_map(|e| e.file_name().into_string().ok()).collect();
        let wanted = path.file_name().unwrap_or_default().to_string_lossy();
        match nearest(&wanted, names.iter().map(String::as_str).filter(|name| *name != wanted)) {
            Some(name) => format!("did you mean `{}`?", files::slashed(&path.with_file_name(name))),
            None => "name a text file, by its path from the contract's folder".to_owned(),
        }
    }
}

/// The imports and the resources that other items ask for.
fn mentions(spec: &Spec) -> (FxHashSet<&str>, FxHashSet<&str>) {
    let (mut imports, mut resources) = (FxHashSet::default(), FxHashSet::default());
    let recipes = spec.recipes.values();
    for requires in
        spec.code.values().map(|code| &code.requires).chain(recipes.clone().map(|r| &r.requires))
    {
        imports.extend(requires.imports.iter().map(|id| id.as_str()));
        resources.extend(requires.resources.iter().map(|id| id.as_str()));
    }
    for step in recipes.flat_map(|recipe| &recipe.steps) {
        match step {
            Step::LoadImport(id) => imports.extend([id.as_str()]),
            Step::LoadResource(id) => resources.extend([id.as_str()]),
            _ => {}
        }
    }
    imports.extend(
        spec.imports.values().flat_map(|import| &import.requires.imports).map(|id| id.as_str()),
    );
    resources.extend(
        spec.commands
            .values()
            .flat_map(|command| &command.requires.resources)
            .map(|id| id.as_str()),
    );
    resources.extend(spec.code.values().filter_map(|code| code.source.from_resource.as_deref()));
    (imports, resources)
}
