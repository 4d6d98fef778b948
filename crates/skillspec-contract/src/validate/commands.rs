//! Commands, code, artifacts and recipes.

use super::{Checker, Kind};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::{CodeSource, Provenance, RefKind, Requires, Step};

impl Checker<'_> {
    pub(super) fn check_commands(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        for (_, command, at) in self.section(&spec.commands, at, "commands") {
            let at = at.key("requires");
            self.all_refer(Kind::Dependency, &command.requires.dependencies, at, "dependencies");
            self.all_refer(Kind::Resource, &command.requires.resources, at, "resources");
        }
        for (_, code, at) in self.section(&spec.code, at, "code") {
            self.not_blank(&code.language, at, "language");
            self.source(&code.source, at.key("source"));
            self.requires(&code.requires, at.key("requires"));
            self.all_refer(Kind::Artifact, &code.inputs, at, "inputs");
            self.all_refer(Kind::Artifact, &code.outputs, at, "outputs");
            if let Some(provenance) = &code.provenance {
                self.provenance(provenance, at.key("provenance"));
            }
        }
        for (_, artifact, at) in self.section(&spec.artifacts, at, "artifacts") {
            self.not_empty(artifact.path.as_ref(), at, "path");
            let producers = at.key("produced_by").each(&artifact.produced_by);
            for (item, at) in producers.chain(at.key("consumed_by").each(&artifact.consumed_by)) {
                let kind = match item.kind {
                    _ if !self.was_read(at.key("kind")) => continue,
                    RefKind::Command => Kind::Command,
                    RefKind::Code => Kind::Code,
                    RefKind::Recipe => Kind::Recipe,
                };
                self.reference(kind, &item.id, at.key("id"));
            }
        }
        for (_, recipe, at) in self.section(&spec.recipes, at, "recipes") {
            self.requires(&recipe.requires, at.key("requires"));
            at.key("steps").each(&recipe.steps).for_each(|(step, at)| self.step(step, at));
        }
    }

    fn requires(&mut self, requires: &Requires, at: Cursor<'_>) {
        self.all_refer(Kind::Dependency, &requires.dependencies, at, "dependencies");
        self.all_refer(Kind::Import, &requires.imports, at, "imports");
        self.all_refer(Kind::Resource, &requires.resources, at, "resources");
        self.all_refer(Kind::Artifact, &requires.artifacts, at, "artifacts");
    }

    fn source(&mut self, source: &CodeSource, at: Cursor<'_>) {
        match (&source.inline, &source.file) {
            (Some(inline), _) => {
                self.not_blank(inline, at, "inline");
                if *source
                    != (CodeSource { inline: source.inline.clone(), ..CodeSource::default() })
                {
                    let help = "keep `inline` alone, or `file` with the other fields";
                    self.report(Code::ConflictingFields, at, "`inline` takes no other field", help);
                }
            }
            (None, Some(file)) => self.source_file(file, source, at),
            (None, None) => {
                self.report(
                    Code::MissingField,
                    at,
                    "`source` has neither `inline` nor `file`",
                    "add one of them",
                );
            }
        }
    }

    fn source_file(&mut self, file: &str, source: &CodeSource, at: Cursor<'_>) {
        self.refers(Kind::Resource, source.from_resource.as_ref(), at, "from_resource");
        if !self.not_blank(file, at, "file") {
            return;
        }
        match source.from_resource.as_ref().and_then(|id| self.spec.resources.get_key_value(id)) {
            Some((id, resource)) if resource.path != file => {
                let message = format!("`{file}` is not the path of the resource `{id}`");
                self.report(
                    Code::InvalidPath,
                    at.key("file"),
                    message,
                    format!("write `{}`", resource.path),
                );
            }
            Some(_) => {}
            None => _ = self.shipped_file(file, at.key("file")),
        }
    }

    fn provenance(&mut self, provenance: &Provenance, at: Cursor<'_>) {
        self.refers(Kind::Resource, provenance.resource.as_ref(), at, "resource");
        self.refers(Kind::Import, provenance.import.as_ref(), at, "import");
        let code = match (&provenance.resource, &provenance.import) {
            (Some(_), Some(_)) => Code::ConflictingFields,
            (None, None) => Code::MissingField,
            _ => return,
        };
        self.report(
            code,
            at,
            "`provenance` takes exactly one of `resource` and `import`",
            "name the one file that the code came from",
        );
    }

    fn step(&mut self, step: &Step, at: Cursor<'_>) {
        match step {
            _ if !self.was_read(at) => {}
            Step::Note(note) => _ = self.not_blank(note, at, "note"),
            Step::LoadImport(id) => self.refers(Kind::Import, Some(id), at, "load_import"),
            Step::LoadResource(id) => self.refers(Kind::Resource, Some(id), at, "load_resource"),
            Step::RunCommand(id) => self.refers(Kind::Command, Some(id), at, "run_command"),
            Step::RunCode(id) => self.refers(Kind::Code, Some(id), at, "run_code"),
            Step::ProduceArtifact(id) => {
                self.refers(Kind::Artifact, Some(id), at, "produce_artifact")
            }
            Step::ConsumeArtifact(id) => {
                self.refers(Kind::Artifact, Some(id), at, "consume_artifact")
            }
            Step::Ask(id) => self.refers(Kind::Elicitation, Some(id), at, "ask"),
            Step::Branch(branch) => {
                let at = at.key("branch");
                self.not_blank(&branch.condition, at, "if");
                self.refers(Kind::Runnable, Some(&branch.then), at, "then");
                self.refers(Kind::Runnable, branch.otherwise.as_ref(), at, "otherwise");
            }
        }
    }
}
