//! The checks of skills: the lock, the audit, and copies in clients' folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use skillspec_contract::{Contract, FILE_NAME};
use skillspec_doctor::{Finding, Severity};
use skillspec_harness::loader::{Digests, Folder, is_same};
use skillspec_harness::{Harness, Scope};
use skillspec_packages::builds::Builds;
use skillspec_packages::{installed, lock};
use skillspec_parser::text::{list_and_more, shell_quote};
use skillspec_parser::{SKILL_FILE, files};

use super::{Checker, Fault, Part};
use crate::Error;
use crate::author::{CompileOptions, compile_skill, last_target};
use crate::packages::{ListedSkill, SkillState};

/// The folders of the skills that are as the lock pins them.
pub(super) type Pinned = HashSet<PathBuf>;

/// Other parts report these, for every contract and not only for those beside a skill.
const CONTRACT_RULES: [&str; 5] = [
    "contract-invalid",
    "contract-test-failing",
    "contract-conflict",
    "stale-loader",
    "prose-drift",
];

impl Checker<'_> {
    pub(super) fn lock(&mut self) -> Result<Pinned, Error> {
        let (machine, root) = (&self.workspace.machine, self.workspace.machine.project_root());
        let file = root.join(lock::FILE);
        let listed = match file.exists().then(|| self.workspace.list(Some(Scope::Project), &[])) {
            None => return Ok(Pinned::new()),
            Some(Ok(listed)) => listed,
            Some(Err(error)) => {
                self.faults.push(Fault::new(
                    Part::Lock,
                    "lock-invalid",
                    &file,
                    error,
                    "take the file back from git",
                ));
                return Ok(Pinned::new());
            }
        };
        let from_root = |skill: &ListedSkill| {
            files::slashed(&files::relative(&skill.path, &files::real_path(root)))
        };
        let is_here = |skill: &&ListedSkill| root.join(from_root(skill)).starts_with(&self.folder);
        let skills: Vec<_> = listed
            .skills
            .iter()
            .filter(|it| it.state != SkillState::Unmanaged)
            .filter(is_here)
            .collect();
        // A fresh clone does not have the copies that git ignores, and needs none to be checked.
        let absent: Vec<_> =
            skills.iter().filter(|it| !it.path.exists()).map(|it| from_root(it)).collect();
        let ignored: HashSet<_> = installed::ignored(root, &absent, machine).into_iter().collect();
        let mut clean = Pinned::new();
        for skill in &skills {
            let place = from_root(skill);
            match skill.state {
                SkillState::Clean => clean.extend([root.join(place)]),
                SkillState::Missing if ignored.contains(&place) => {}
                SkillState::Missing => {
                    let message = format!("the pinned version of `{place}` is not installed");
                    self.faults.push(Fault::new(
                        Part::Lock,
                        "lock-missing",
                        &file,
                        message,
                        "run `skillspec sync`",
                    ));
                }
                _ => {
                    let message = format!(
                        "`{place}` differs from the lock in {}",
                        list_and_more(&skill.edits, 3)
                    );
                    let help = "make the change in its source, or take it back with `skillspec sync --force`";
                    self.faults.push(Fault::new(
                        Part::Lock,
                        "lock-edited",
                        &root.join(place).join(SKILL_FILE),
                        message,
                        help,
                    ));
                }
            }
        }
        self.counts.push((Part::Lock, skills.len()));
        Ok(clean)
    }

    pub(super) fn audit(&mut self, pinned: &Pinned) -> Result<(), Error> {
        if !self.runs(Part::Audit) {
            return Ok(());
        }
        let (report, roots) = (self.audit.run()?, self.audit.roots());
        for finding in report.findings.iter().filter(|it| it.severity > Severity::Info) {
            let Finding { rule, severity, message, help, line, column, .. } = finding;
            let file = roots[0].join(&finding.file_to_show(&report, roots));
            let is_left = finding.skill.is_some() && !self.is_own(&file, pinned);
            if !is_left && !CONTRACT_RULES.contains(rule) {
                self.faults.push(
                    Fault::new(Part::Audit, rule, &file, message, help)
                        .at(*line, *column)
                        .with(*severity),
                );
            }
        }
        let own =
            report.skills.iter().filter(|skill| self.is_own(&roots[0].join(&skill.path), pinned));
        // With `changed_since` there may be skills, and none to report on.
        let unchanged = usize::from(
            report.skills.is_empty()
                && roots[0].changed.is_some()
                && self.audit.find()?.found() > 0,
        );
        self.counts.push((Part::Audit, own.count() + unchanged));
        Ok(())
    }

    /// Holds each skill in a client's folder against the skills of its name elsewhere in the folder.
    pub(super) fn copies(&mut self, all: &Builds) {
        let project = self.workspace.machine.project_root();
        let roots: HashMap<_, _> =
            Harness::ALL.iter().rev().map(|it| (it.project_root(project), *it)).collect();
        let mut checked = 0;
        for builds in all.0.values().filter(|builds| builds.len() > 1) {
            let folders =
                builds.iter().map(|build| files::normalize(&self.folder.join(&build.path)));
            let client_of = |folder: &Path| folder.parent().and_then(|root| roots.get(root));
            let (copies, sources): (Vec<_>, Vec<_>) =
                folders.partition(|folder| client_of(folder).is_some());
            for copy in copies.iter().filter(|_| !sources.is_empty()) {
                checked += 1;
                if let Some(client) =
                    client_of(copy).filter(|_| !sources.iter().any(|it| self.matches(copy, it)))
                {
                    self.faults.push(stale_copy(copy, &sources[0], *client, project));
                }
            }
        }
        self.counts.push((Part::Copies, checked));
    }

    /// Whether `copy` is what installing `source`, or compiling it to that place, gives.
    fn matches(&self, copy: &Path, source: &Path) -> bool {
        let is_installed = || {
            let digests =
                Digests::of(&Folder::of_skill(source, self.workspace.machine.project_root()).ok()?);
            let copy = installed::Installed::read(copy, &digests, &self.compiles).ok()??;
            Some(copy.edits.is_empty())
        };
        let is_compiled = || {
            let (contract, target) =
                (Contract::load(&source.join(FILE_NAME)).ok()?, last_target(copy)?);
            let options = CompileOptions { check: true, ..CompileOptions::default() };
            Some(compile_skill(&contract, target, copy, options).ok()?.changes.is_empty())
        };
        is_same(copy, source) || is_installed() == Some(true) || is_compiled() == Some(true)
    }
}

fn stale_copy(copy: &Path, source: &Path, client: Harness, project: &Path) -> Fault {
    let [from, to] = [source, copy].map(|path| files::slashed(&files::relative(path, project)));
    let command = match (last_target(copy), last_target(source)) {
        (Some(_), None) => format!("compile {} --out {}", shell_quote(&from), shell_quote(&to)),
        _ => format!("install skill {} --harness {client} --force", shell_quote(&from)),
    };
    let message = format!("this copy differs from `{from}`");
    Fault::new(
        Part::Copies,
        "stale-copy",
        &copy.join(SKILL_FILE),
        message,
        format!("run `skillspec {command}`"),
    )
}
