//! Which contract the user means, when they name a skill or nothing at all.

use std::path::PathBuf;

use skillspec_contract::{FILE_NAME, PROJECT_FILE_NAME, find_contracts};
use skillspec_harness::Harness;
use skillspec_harness::hooks::installed_guard_path;

use crate::Workspace;
use crate::hook::guards::skill_folders;

impl Workspace {
    /// The contracts at hand: that of the skill that holds the working directory, or else the
    /// project's `AGENTS.spec.yml` if `with_project` is set, or else all below the working directory.
    pub fn contracts_at_hand(&self, with_project: bool) -> Vec<PathBuf> {
        let (cwd, root) = (&self.machine.cwd, self.machine.project_root());
        let top = self.machine.repository().or(self.machine.home.as_deref()).unwrap_or(root);
        let above = cwd.ancestors().take_while(|folder| *folder == cwd || folder.starts_with(top));
        let project = with_project.then(|| root.join(PROJECT_FILE_NAME));
        match above.map(|it| it.join(FILE_NAME)).chain(project).find(|file| file.is_file()) {
            Some(file) => vec![file],
            // A search of the whole home folder would be slow, and find no contract of this project.
            None if self.machine.home.as_ref().is_some_and(|it| it.starts_with(cwd)) => Vec::new(),
            None => find_contracts(cwd).into_iter().flatten().collect(),
        }
    }

    /// The contract of the installed skill `name`: its own, or else its guard in the user folder.
    /// If it has neither, the path that its own would have. `None` if no client has such a skill.
    pub fn contract_of_skill(&self, name: &str) -> Option<PathBuf> {
        let find = |client: &Harness| skill_folders(*client, &[name.into()], &self.machine).pop();
        let folder = Harness::ALL.iter().find_map(find)?;
        let own = folder.join(FILE_NAME);
        let guard = self.machine.state_dir().map(|user| installed_guard_path(&user, &folder));
        Some(guard.filter(|guard| guard.is_file() && !own.exists()).unwrap_or(own))
    }
}
