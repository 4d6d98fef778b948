//! Composition: a contract is its parent, then its fragments, then its own text, merged in order.
//!
//! The merge works on YAML trees, before the model is read, so that a file can change one field
//! of an inherited item without repeating the item's required ones.

mod merge;
mod syntax;
mod tree;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillspec_parser::files::Canonical;
use skillspec_parser::yaml::{self, Node};
use skillspec_parser::{Source, Span, files};

use crate::contract_file::{FILE_NAME, MAX_BYTES, contract_path};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::faults::{Faults, SourceFile, SourceFiles};
use crate::model::{Spec, Version};
use crate::{losses, shape, v2};
use merge::Merge;
pub(crate) use tree::{PATH_FIELDS, is_external};

/// The most files that one contract may be composed of, counting each use.
const MAX_FILES: usize = 64;
/// The most text that they may hold together.
const MAX_TOTAL_BYTES: usize = 2 * MAX_BYTES as usize;

/// The merged tree, unless one of its files is missing or is not YAML.
pub(crate) fn compose(source: Source, path: &Path) -> (Option<Node>, SourceFiles, Faults) {
    let mut composer = Composer::default();
    let tree = composer.file(source, path.to_owned(), PathBuf::new());
    (tree, composer.files, composer.faults)
}

#[derive(Default)]
struct Composer {
    files: SourceFiles,
    faults: Faults,
    /// The files whose composition is under way, each as named and as the disk knows it.
    open: Vec<(PathBuf, PathBuf)>,
}

/// A file's `extends`, `include` and `weakens`.
struct Header {
    spec: Spec,
    tree: Node,
}

impl Composer {
    fn file(&mut self, source: Source, path: PathBuf, folder: PathBuf) -> Option<Node> {
        let start = self.files.end();
        let parsed = yaml::parse(source.text());
        let version = parsed.as_ref().ok().and_then(|tree| tree.get("schema")?.text());
        let is_v0 = version == Some(Version::V0.as_str());
        let is_v2 = version == Some(v2::VERSION);
        let source = Arc::new(source);
        self.files.0.push(SourceFile {
            path: path.clone(),
            folder: folder.clone(),
            source: Arc::clone(&source),
            start,
            is_v0,
            is_v2,
        });
        let mut own = parsed.map_err(|error| self.not_yaml(error, &source, start)).ok()?;
        tree::tidy(&mut own, start, &mut self.faults);
        if !matches!(own.value, yaml::Value::Map(_)) {
            let message = format!("expected a map of fields, found {}", own.kind().describe());
            let help =
                "a contract starts with `schema: skillspec/v1`, `id`, `title` and `description`";
            self.faults.add(Code::WrongType, own.span, message, help);
            return None;
        }
        tree::rebase(&mut own, &folder);
        let Some(header) = self.header(&mut own, is_v0) else { return Some(own) };
        self.open.push((path.clone(), files::real_path(&path)));
        let merged = self.merged(own, &header);
        self.open.pop();
        merged
    }

    fn not_yaml(&mut self, error: yaml::Error, source: &Source, start: usize) {
        let code = if error.over_limit { Code::OverLimit } else { Code::YamlSyntax };
        let help = syntax::help(source, &error);
        self.faults.add(code, error.span.shifted(start), error.message, help);
    }

    /// Takes the fields of composition out of `own`.
    fn header(&mut self, own: &mut Node, is_v0: bool) -> Option<Header> {
        let mut tree = tree::take(own, &["extends", "include", "weakens"]);
        let (first, _) = tree.entries().first()?;
        if is_v0 {
            let message = format!("`{}` is not part of skillspec/v0", first.text()?);
            self.faults.add(Code::NeedsV1, first.span, message, "write `schema: skillspec/v1`");
        }
        tree::fill(
            &mut tree,
            &[("schema", Version::V1.as_str()), ("id", ""), ("title", ""), ("description", "")],
        );
        let (spec, faults) = shape::read(&tree, false);
        let is_sound = !faults.has_errors();
        self.faults.append(faults);
        for (name, reason, at) in Cursor::new(&tree).key("weakens").each_entry(&spec.weakens) {
            if is_sound && reason.trim().is_empty() {
                let message = format!("`weakens` gives no reason for `{name}`");
                self.faults.add(
                    Code::EmptyValue,
                    at.name().span,
                    message,
                    "say why it is safe to give up",
                );
            }
        }
        Some(Header { spec, tree })
    }

    fn merged(&mut self, own: Node, header: &Header) -> Option<Node> {
        let at = Cursor::new(&header.tree);
        let before_parent = self.files.end();
        // The index of the first file of each layer, and then the end of the last.
        let mut firsts = vec![self.files.0.len()];
        let parent =
            header.spec.extends.as_ref().map(|name| self.other(name, at.key("extends").span, &own));
        let inherited = before_parent..self.files.end();
        firsts.extend(parent.is_some().then_some(self.files.0.len()));
        let mut fragments = Vec::new();
        for (name, at) in at.key("include").each(&header.spec.include) {
            fragments.push(self.other(name, at.span, &own));
            firsts.push(self.files.0.len());
        }

        let has_parent = parent.is_some();
        let mut layers = parent.into_iter().chain(fragments).collect::<Option<Vec<Node>>>()?;
        for (index, layer) in layers.iter_mut().enumerate() {
            let is_parent = has_parent && index == 0;
            tree::take(
                layer,
                if is_parent {
                    &["schema", "id"]
                } else {
                    &["schema", "id", "title", "description"]
                },
            );
        }
        layers.push(own);
        let last = layers.len() - 1;
        let mut unused: Vec<&String> = header.spec.weakens.keys().collect();
        let merged = layers.into_iter().enumerate().reduce(|(_, base), (index, layer)| {
            let merge = Merge {
                weakens: &header.spec.weakens,
                inherited: inherited.clone(),
                is_fragment: index < last,
                shared: firsts.get(index + 1).map_or_else(Vec::new, |&end| {
                    self.shared(firsts[0]..firsts[index], firsts[index]..end)
                }),
            };
            let before = shape::read(&base, self.files.is_v2()).0;
            let merged = merge.node(base, layer.clone(), "");
            let (after, _) = shape::read(&merged, self.files.is_v2());
            let mut lost = losses::losses(&before, &after);
            if has_parent {
                lost.extend(losses::reroutes(&before, &after));
            }
            unused.retain(|name| lost.iter().all(|loss| loss.name != **name));
            self.demand_reasons(&lost, &layer, header);
            (index, merged)
        });
        for name in unused {
            let message = format!("nothing named `{name}` is weakened");
            let help = "to drop it, restate the list that has it and leave it out; otherwise remove this entry";
            self.faults.add(
                Code::UnusedWeakening,
                at.key("weakens").key(name).name().span,
                message,
                help,
            );
        }
        merged.map(|(_, tree)| tree)
    }

    /// The offsets of the files at the indexes `later` that are also among those at `earlier`.
    fn shared(&self, earlier: Range<usize>, later: Range<usize>) -> Vec<Range<usize>> {
        let real = |file: &SourceFile| file.path.canonical().ok();
        let known: Vec<PathBuf> = self.files.0[earlier].iter().filter_map(real).collect();
        let again = self.files.0[later]
            .iter()
            .filter(|file| real(file).is_some_and(|path| known.contains(&path)));
        again.map(|file| file.start..file.start + file.source.text().len() + 1).collect()
    }

    fn demand_reasons(&mut self, lost: &[losses::Loss], layer: &Node, header: &Header) {
        for loss in lost.iter().filter(|loss| !header.spec.weakens.contains_key(&loss.name)) {
            let span =
                Cursor::new(layer).follow(&loss.path).unwrap_or(header.tree.entries()[0].0.span);
            let help = format!(
                "keep it, or give the reason: `weakens: {{ {}: why it is safe }}`",
                loss.name
            );
            self.faults.add(Code::UnnamedWeakening, span, loss.message.clone(), help);
        }
    }

    /// Loads the parent or fragment `name`, which `from` names at `span`.
    fn other(&mut self, name: &str, span: Span, from: &Node) -> Option<Node> {
        if self.faults.is_unread(span) {
            return None;
        }
        if name.contains("://") || Path::new(name).has_root() {
            let message = format!("`{name}` is not a relative path");
            self.faults.add(
                Code::InvalidPath,
                span,
                message,
                "give the path from this file's folder",
            );
            return None;
        }
        if self.files.0.len() >= MAX_FILES || self.files.end() > MAX_TOTAL_BYTES {
            let message = format!(
                "the contract is composed of more than {MAX_FILES} files or {} MiB",
                MAX_TOTAL_BYTES >> 20
            );
            self.faults.add(
                Code::OverLimit,
                span,
                message,
                "include each fragment once, and merge small ones",
            );
            return None;
        }
        let from = self.files.of(from.span);
        let named = from.path.parent().unwrap_or(Path::new("")).join(name);
        let path = contract_path(&named);
        let mut folder = files::normalize(&from.folder.join(name));
        if path == named {
            folder.pop();
        }
        self.refuse_cycle(&path, span)?;
        match Source::read(&path, MAX_BYTES) {
            Ok(source) => self.file(source, path, folder),
            Err(error) => {
                let help =
                    format!("name a file, or a folder with a {FILE_NAME}, from this file's folder");
                self.faults.add(Code::MissingFile, span, error.to_string(), help);
                None
            }
        }
    }

    fn refuse_cycle(&mut self, path: &Path, span: Span) -> Option<()> {
        let real = path.canonical().ok();
        let Some(first) = self.open.iter().position(|(_, open)| Some(open) == real.as_ref()) else {
            return Some(());
        };
        let cycle = self.open[first..].iter().chain([&self.open[first]]);
        let cycle: Vec<_> =
            cycle.map(|(named, _)| files::slashed(&files::normalize(named))).collect();
        let message = format!("contracts are composed in a cycle: {}", cycle.join(" -> "));
        self.faults.add(
            Code::CompositionCycle,
            span,
            message,
            "move what they share into a fragment that both include",
        );
        None
    }
}
