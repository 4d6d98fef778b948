//! What a project has, and has set up. It is read quickly, to suggest a next step.

use std::path::PathBuf;

use skillspec_contract::{FILE_NAME, PROJECT_FILE_NAME};
use skillspec_harness::hooks::{CLIENTS, Support};
use skillspec_harness::{Harness, Scope, instructions};
use skillspec_packages::lock;
use skillspec_parser::SKILL_FILE;

use crate::Workspace;
use crate::packages::SkillState;

/// What [`Workspace::survey`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The project's instruction files, such as `AGENTS.md`.
    pub instructions: Vec<PathBuf>,
    /// The folders of its skills: the working directory, and those directly in the usual places.
    pub skills: Vec<PathBuf>,
    /// Whether the project or one of those skills has a contract.
    pub has_contract: bool,
    /// Whether a client runs the hook here.
    pub has_hook: bool,
    /// Whether a run has been recorded.
    pub has_runs: bool,
    /// How many skills the lock pins that are not installed.
    pub missing_skills: usize,
}

impl Workspace {
    /// Looks at the project. It writes nothing, and passes over what it cannot read.
    pub fn survey(&self) -> Survey {
        let root = self.machine.project_root();
        let roots = Harness::ALL.iter().map(|client| client.project_root(root));
        let mut skills: Vec<_> = (roots.chain([root.join("skills"), self.machine.cwd.clone()]))
            .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
            .map(|entry| entry.path())
            .chain([self.machine.cwd.clone()])
            .filter(|folder| folder.join(SKILL_FILE).is_file())
            .collect();
        skills.sort();
        skills.dedup();
        let pinned = root.join(lock::FILE).exists().then(|| self.list(Some(Scope::Project), &[]));
        let pinned = pinned.into_iter().flatten().flat_map(|listed| listed.skills);
        Survey {
            instructions: instructions::files(root),
            has_contract: root.join(PROJECT_FILE_NAME).exists()
                || skills.iter().any(|folder| folder.join(FILE_NAME).exists()),
            has_hook: CLIENTS.iter().filter_map(|it| Support::of(*it)).any(|it| self.has_hook(it)),
            has_runs: skillspec_runtime::latest_run(&self.run_context()).is_some(),
            missing_skills: pinned.filter(|skill| skill.state == SkillState::Missing).count(),
            skills,
        }
    }
}
