//! Reads the prose of one contract.

use std::path::{Path, PathBuf};

use skillspec_contract::author::draft::{self, Draft, Prose};
use skillspec_contract::author::drift::{ProseFile, Record};
use skillspec_parser::files::real_path;
use skillspec_parser::text::{one_line, series};
use skillspec_parser::{Skill, Source, files};

use super::targets::{Kind, Target};
use crate::escape::path_name;
use crate::{Error, Workspace};

pub(super) struct Texts<'a> {
    target: &'a Target,
    files: Vec<Text>,
    /// The skill's name.
    pub(super) skill: Option<String>,
}

struct Text {
    path: PathBuf,
    /// The path that the contract gives for it.
    name: String,
    source: Source,
    /// An earlier file has the same text. Only its changes are of interest.
    is_copy: bool,
}

impl<'a> Texts<'a> {
    /// Reads the target's files, after those of its project that `record` names.
    pub(super) fn read(
        workspace: &Workspace,
        target: &'a Target,
        record: Option<&Record>,
    ) -> Result<Self, Error> {
        let home = target.contract.parent().unwrap_or(&target.folder);
        let recorded = record
            .filter(|_| target.kind == Kind::Instructions)
            .into_iter()
            .flat_map(Record::files);
        // A contract that came with the repository must not get other files quoted, or sent to a model.
        let is_own = |path: &PathBuf| {
            path.is_file() && real_path(path).starts_with(real_path(&target.folder))
        };
        let recorded = recorded.map(|file| files::normalize(&home.join(file)));
        let recorded = recorded.filter(|path| is_own(path) || target.files.contains(path));
        let mut paths: Vec<_> = recorded.chain(target.files.iter().cloned()).collect();
        paths.sort_by_key(|path| path.is_symlink());
        let mut all: Vec<Text> = Vec::new();
        for path in paths {
            if all.iter().any(|known| real_path(&known.path) == real_path(&path)) {
                continue;
            }
            if real_path(&path) == real_path(&target.contract) {
                return Err(Error::DraftOverProse);
            }
            let source = Source::read(&path, Skill::MAX_BYTES)?;
            if let Some(at) = source.text().find('\0') {
                return Err(Error::NotText {
                    file: path_name(&workspace.nearby(&path)),
                    line: source.line(at),
                });
            }
            let name = match target.kind {
                Kind::InstalledSkill => files::slashed(&path),
                _ => files::slashed(&files::relative(&path, home)),
            };
            let is_copy =
                all.iter().any(|known| known.source.text().trim() == source.text().trim());
            all.push(Text { path, name, source, is_copy });
        }
        let entry = all.first().filter(|_| target.kind != Kind::Instructions);
        let skill =
            entry.map(|it| one_line(Skill::parse(it.path.clone(), it.source.clone()).name()));
        Ok(Self { target, files: all, skill })
    }

    fn counted(&self) -> impl Iterator<Item = &Text> {
        self.files.iter().filter(|text| !text.is_copy)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.counted().map(|text| &*text.path)
    }

    /// What the drafter reads.
    pub(super) fn prose(&self) -> Vec<Prose<'_>> {
        let kind =
            if self.skill.is_some() { draft::Kind::Skill } else { draft::Kind::Instructions };
        let folder = Some(&*self.target.folder);
        self.counted()
            .map(|it| Prose { file: it.name.clone(), source: &it.source, folder, kind })
            .collect()
    }

    /// What the contract's record covers.
    pub(super) fn recorded(&self) -> Vec<ProseFile<'_>> {
        self.files.iter().map(|text| (&*text.name, &text.source)).collect()
    }

    /// `draft` as the text of a contract, without its record.
    pub(super) fn contract(&self, draft: &Draft) -> String {
        let Some(name) = &self.skill else {
            let names =
                self.paths().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
            let names = Some(series(names)).filter(|names| !names.is_empty());
            let description =
                format!("The rules of {}.", names.as_deref().unwrap_or("the project"));
            return draft.guard_contract("agents", "Project rules", &description);
        };
        let parts =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
        let mut id: Vec<_> = parts.collect();
        if !id.first().is_some_and(|part| part.starts_with(char::is_alphabetic)) {
            id.insert(0, "skill");
        }
        let id = id.join("-").to_lowercase();
        let title = if name.is_empty() { &id } else { name };
        draft.guard_contract(&id, title, &format!("The rules of the skill {title}."))
    }
}
