//! Finds the contract for a project or a skill, or drafts one in memory. Each is prepared once.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use skillspec_contract::author::draft::{Kind, Prose, draft};
use skillspec_contract::{Contract, FILE_NAME, PROJECT_FILE_NAME, contract_path};
use skillspec_harness::hooks::installed_guard_path;
use skillspec_harness::sessions::Activated;
use skillspec_harness::{Harness, Machine, instructions};
use skillspec_parser::{SKILL_FILE, Skill, Source, files};
use skillspec_runtime::Context;
use skillspec_runtime::replay::Rules;

use super::{Problem, ReviewOptions};
use crate::hook::guards::skill_folders;
use crate::{Error, Workspace};

/// The rules of one skill or project.
pub(super) struct Subject {
    /// `None` for a project.
    pub(super) skill: Option<String>,
    pub(super) is_drafted: bool,
    pub(super) rules: Rules,
}

/// A project, and for a skill its name, its folder and a hash of its text.
type Key = (PathBuf, Option<(String, Option<PathBuf>, u64)>);

pub(super) struct Contracts<'a> {
    pub(super) workspace: &'a Workspace,
    /// The contract of `--spec`.
    pub(super) given: Option<Arc<Subject>>,
    /// Whether that holds only from its skill's activation on.
    pub(super) waits_for_skill: bool,
    known: Mutex<HashMap<Key, Option<Arc<Subject>>>>,
    roots: Mutex<HashMap<PathBuf, PathBuf>>,
    /// The contracts that cannot be read.
    pub(super) problems: Mutex<Vec<Problem>>,
}

impl<'a> Contracts<'a> {
    pub(super) fn new(workspace: &'a Workspace, options: &ReviewOptions) -> Result<Self, Error> {
        workspace.params()?;
        let (known, roots, problems) = Default::default();
        let mut contracts =
            Self { workspace, given: None, waits_for_skill: false, known, roots, problems };
        let Some(path) = options.spec.as_ref().map(|path| workspace.absolute(path)) else {
            return Ok(contracts);
        };
        let is_prose = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
        let file = if is_prose { path.clone() } else { contract_path(&path) };
        let entry =
            Some(file.with_file_name(SKILL_FILE)).filter(|entry| !is_prose || *entry == file);
        let skill = entry.as_ref().and_then(|entry| Skill::read(entry).ok());
        let (contract, is_drafted) = match &skill {
            Some(skill) if is_prose || !file.exists() => {
                (drafted(&[(SKILL_FILE.into(), skill.source().clone())], &file, Kind::Skill), true)
            }
            None if is_prose => {
                let text = (
                    file.file_name().unwrap_or_default().into(),
                    Source::read(&file, Skill::MAX_BYTES)?,
                );
                (drafted(&[text], &file, Kind::Instructions), true)
            }
            _ => (Some(Contract::load(&file)?), false),
        };
        let contract = contract.ok_or_else(|| Error::NoRules(crate::escape::path_name(&path)))?;
        let is_projects = skill.is_none() && (is_prose || file.ends_with(PROJECT_FILE_NAME));
        let name = skill.as_ref().map_or(contract.id.as_str(), Skill::name).to_owned();
        let rules = Rules::new(
            contract,
            file.parent().filter(|_| !is_projects),
            &contracts.context(workspace.machine.project_root()),
        );
        contracts.given =
            Some(Arc::new(Subject { skill: (!is_projects).then_some(name), is_drafted, rules }));
        contracts.waits_for_skill = skill.is_some() && options.transcripts.is_empty();
        Ok(contracts)
    }

    /// The root of the project that a session in `folder` worked on.
    pub(super) fn root_of(&self, folder: &Path) -> PathBuf {
        let mut roots = self.roots.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || self.workspace.machine.in_folder(folder).project_root().to_owned();
        roots
            .entry(folder.to_owned())
            .or_insert_with(|| if folder.is_dir() { find() } else { folder.to_owned() })
            .clone()
    }

    /// The rules of the project at `root`.
    pub(super) fn of_project(&self, root: &Path) -> Option<Arc<Subject>> {
        self.cached((root.to_owned(), None), || {
            let root = self.here(root);
            let file = root.join(PROJECT_FILE_NAME);
            let read = |path: PathBuf| {
                Some((files::relative(&path, root), Source::read(&path, Skill::MAX_BYTES).ok()?))
            };
            let is_drafted = !file.is_file();
            let contract = match is_drafted {
                true => drafted(
                    &instructions::files(root).into_iter().filter_map(read).collect::<Vec<_>>(),
                    &file,
                    Kind::Instructions,
                ),
                false => self.load(&file),
            };
            Some(Subject {
                skill: None,
                is_drafted,
                rules: Rules::new(contract?, None, &self.context(root)),
            })
        })
    }

    /// The rules of a skill that `client` activated in the project at `root`.
    pub(super) fn of_skill(
        &self,
        skill: &Activated,
        client: Harness,
        root: &Path,
    ) -> Option<Arc<Subject>> {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&skill.text);
        self.cached(
            (root.to_owned(), Some((skill.name.clone(), skill.folder.clone(), hash))),
            || {
                let (root, machine) = (self.here(root), &self.workspace.machine);
                let installed = || {
                    let machine = Machine { cwd: root.to_owned(), ..machine.clone() };
                    skill_folders(client, std::slice::from_ref(&skill.name), &machine).pop()
                };
                let now = skill
                    .folder
                    .clone()
                    .filter(|folder| folder.join(SKILL_FILE).is_file())
                    .or_else(installed);
                let guard = now
                    .as_ref()
                    .zip(machine.state_dir())
                    .map(|(folder, user)| installed_guard_path(&user, folder));
                let file = now
                    .iter()
                    .map(|folder| folder.join(FILE_NAME))
                    .chain(guard)
                    .find(|file| file.is_file());
                let then = skill.folder.as_ref().or(now.as_ref())?;
                let contract = match &file {
                    Some(file) => self.load(file),
                    None => {
                        // The file gives the true line numbers, but only if it still says what the agent read.
                        let on_disk = now.as_ref().and_then(|folder| {
                            Source::read(&folder.join(SKILL_FILE), Skill::MAX_BYTES).ok()
                        });
                        let is_same = |source: &Source| {
                            skill
                                .text
                                .as_ref()
                                .is_none_or(|text| source.text().contains(text.trim()))
                        };
                        let source = on_disk
                            .filter(is_same)
                            .or_else(|| skill.text.clone().map(Source::from_text))?;
                        drafted(
                            &[(SKILL_FILE.into(), source)],
                            &now.as_ref().unwrap_or(then).join(FILE_NAME),
                            Kind::Skill,
                        )
                    }
                };
                let rules = Rules::new(contract?, Some(then), &self.context(root));
                Some(Subject { skill: Some(skill.name.clone()), is_drafted: file.is_none(), rules })
            },
        )
    }

    fn cached(&self, key: Key, make: impl FnOnce() -> Option<Subject>) -> Option<Arc<Subject>> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&key).cloned();
        // Making one may need other threads, so the lock is not held meanwhile.
        found.unwrap_or_else(|| {
            let made = make().map(Arc::new);
            known().entry(key).or_insert(made).clone()
        })
    }

    fn load(&self, file: &Path) -> Option<Contract> {
        let note = |error: skillspec_contract::LoadError| {
            let problem = Problem::new(
                self.workspace,
                file,
                None,
                format!("its rules are not graded: {error}"),
            );
            self.problems.lock().unwrap_or_else(PoisonError::into_inner).push(problem);
        };
        Contract::load(file).map_err(note).ok()
    }

    /// A transcript from another machine is taken to be of the project at hand.
    fn here<'p>(&'p self, root: &'p Path) -> &'p Path {
        if root.is_dir() { root } else { self.workspace.machine.project_root() }
    }

    fn context(&self, root: &Path) -> Context {
        let mut context = Context::new(root, 0);
        context.params = self.workspace.params_at(root).unwrap_or_default();
        context
    }
}

/// The guard contract that `texts` would get beside `file`. `None` if they have no rule that binds.
fn drafted(texts: &[(PathBuf, Source)], file: &Path, kind: Kind) -> Option<Contract> {
    let prose = texts.iter().map(|(name, source)| Prose {
        file: files::slashed(name),
        source,
        folder: file.parent(),
        kind,
    });
    let draft = Some(draft(&prose.collect::<Vec<_>>())).filter(|draft| !draft.rules.is_empty())?;
    Contract::parse(
        &draft.guard_contract("draft", "Draft", "Drafted for a review."),
        &file.with_file_name(FILE_NAME),
    )
    .ok()
}
