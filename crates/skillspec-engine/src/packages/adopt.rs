//! Takes into the lock the skills that another installer, or `admit --install`, has a record of.

use std::collections::BTreeMap;
use std::path::Path;

use skillspec_discovery::admit::Register;
use skillspec_harness::{Harness, Scope};
use skillspec_packages::Source;
use skillspec_packages::builds::Offered;
use skillspec_packages::foreign::{self, Foreign};
use skillspec_packages::lock::Pinned;
use skillspec_packages::store::Store;
use skillspec_parser::{SKILL_FILE, Skill, files};

use super::job::{Job, Mode, Want};
use super::{Outcome, Package};
use crate::{Error, Workspace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Adoption {
    /// Only skills that are installed. One that cannot be adopted is a warning.
    Installed,
    /// Also those that only the project's other lock has, which are then installed.
    All,
}

impl Workspace {
    /// What other records say of the skills of `store`, and why any record could not be read. Of two
    /// entries for one name, the first counts.
    pub(super) fn foreign_records(&self, store: &Store) -> (Vec<Foreign>, Vec<Error>) {
        let (mut found, mut errors) = (Vec::new(), Vec::new());
        let mut read = |file: &Path| {
            foreign::read(file).map_err(|it| errors.push(it.into())).unwrap_or_default()
        };
        if store.scope == Scope::Project {
            found.extend(read(&store.dir().join(foreign::PROJECT_FILE)));
        }
        let entry_files = |name: &str| {
            store
                .roots()
                .iter()
                .map(|(_, root)| root.join(name).join(SKILL_FILE))
                .collect::<Vec<_>>()
        };
        // `gh skill` records a project's skills in the user's lock too, and marks their frontmatter.
        let is_here = |skill: &Foreign| {
            let is_marked = |it: Skill| it.source().text().contains("github-repo:");
            let mut installed =
                entry_files(&skill.name).into_iter().flat_map(|file| Skill::read(&file));
            installed.any(|it| store.scope != Scope::Project || is_marked(it))
        };
        found.extend(
            foreign::user_file(&self.machine).iter().flat_map(|file| read(file)).filter(is_here),
        );
        let state = self.machine.state_dir().unwrap_or_default();
        let register =
            Register::open(&state).map_err(|it| errors.push(it.into())).unwrap_or_default();
        for (folder, known) in register.entries().filter(|(folder, _)| folder.exists()) {
            let root = files::real_path(folder.parent().unwrap_or(folder));
            if store.roots().iter().any(|(_, own)| *own == root) {
                let source = Some(
                    if known.commit.is_some() { &known.source } else { &known.origin }.clone(),
                );
                let (name, commit, path) =
                    (known.name.clone(), known.commit.clone(), Some(known.path.clone()));
                found.push(Foreign {
                    name,
                    file: state.join("admitted.json"),
                    source,
                    path,
                    commit,
                });
            }
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        found.dedup_by(|a, b| a.name == b.name);
        (found, errors)
    }
}

impl Job<'_> {
    pub(super) fn foreign(&mut self) -> Vec<Foreign> {
        let (found, errors) = self.workspace.foreign_records(&self.store);
        self.report
            .warnings
            .extend(errors.iter().map(|error| format!("nothing was adopted from {error}")));
        found
    }

    pub(super) fn adopt(&mut self, adoption: Adoption) -> Result<(), Error> {
        let mut by_source: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for skill in self.foreign() {
            let lock = &self.store.lock;
            // One that was installed from the lock has been removed from it since, by a colleague.
            let is_known = lock.skills.contains_key(&skill.name)
                || lock.removed.contains(&skill.name)
                || self.store.record.skills.contains_key(&skill.name);
            if !is_known && (adoption == Adoption::All || !self.holders(&skill.name).is_empty()) {
                by_source.entry(skill.source.clone()).or_default().push(skill);
            }
        }
        let first = self.report.skills.len();
        for (source, skills) in by_source {
            match source.as_deref().map(|text| self.workspace.fetch(text)) {
                Some(Ok(source)) => self.adopt_from(&source, skills)?,
                Some(Err(error)) => {
                    skills.iter().for_each(|it| self.not_adopted(it, &error.to_string()))
                }
                None => self
                    .report
                    .warnings
                    .extend(skills.iter().filter(|_| adoption == Adoption::All).map(|it| {
                    format!(
                        "`{}` was not adopted: its source is neither a git repository nor a folder",
                        it.name
                    )
                })),
            }
        }
        if adoption == Adoption::Installed {
            for skill in self.report.skills.extract_if(first.., |it| it.status != Outcome::Adopted)
            {
                let why =
                    skill.objections.iter().find(|it| it.refuses).map(|it| it.message.clone());
                let why = skill.reason.or(why).unwrap_or_default();
                self.report.warnings.push(format!("`{}` was not adopted: {why}", skill.name));
            }
        }
        Ok(())
    }

    fn adopt_from(&mut self, source: &Source, skills: Vec<Foreign>) -> Result<(), Error> {
        let (machine, offered) = (&self.workspace.machine, self.offered(source, &source.path));
        let mut by_commit: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for skill in skills {
            let holders = self.holders(&skill.name);
            let clients = if holders.is_empty() { self.default_clients() } else { holders.clone() };
            let namesakes =
                offered.0.get(&skill.name.to_lowercase()).map_or(&[][..], Vec::as_slice);
            let is_named = |it: &&Offered| {
                skill.path.as_ref().is_some_and(|path| Path::new(&it.path).ends_with(path))
            };
            let builds = namesakes.iter().find(is_named).map_or(namesakes, std::slice::from_ref);
            let Some(build) = builds.first() else {
                self.not_adopted(&skill, "its source no longer has it");
                continue;
            };
            let commit = match (skill.commit, holders.first()) {
                (None, Some(client)) => source.closest_commit(
                    &build.path,
                    &self.store.folder(&skill.name, *client)?,
                    machine,
                )?,
                (commit, _) => commit.filter(|it| Some(it) != source.commit.as_ref()),
            };
            by_commit.entry(commit).or_default().push(Want::of(
                &skill.name,
                builds,
                clients.into_iter(),
            ));
        }
        for (commit, wants) in by_commit {
            match commit.map(|commit| source.at(&commit, machine)).transpose() {
                Ok(older) => {
                    self.bring(older.flatten().as_ref().unwrap_or(source), wants, Mode::Adopt)?
                }
                Err(error) => self.report.warnings.extend(
                    wants.iter().map(|it| format!("`{}` was not adopted: {error}", it.name)),
                ),
            }
        }
        Ok(())
    }

    /// The clients in whose folder a skill `name` is installed.
    fn holders(&self, name: &str) -> Vec<Harness> {
        let roots = self.store.roots().into_iter();
        roots.filter(|(_, root)| root.join(name).is_dir()).map(|(client, _)| client).collect()
    }

    fn not_adopted(&mut self, skill: &Foreign, why: &str) {
        let pinned = Pinned { source: skill.shown_source(), ..Pinned::default() };
        self.report.skills.push(Package::new(&skill.name, &pinned, Outcome::Failed).because(why));
    }
}
