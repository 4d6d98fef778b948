//! Keeps the guards of installed skills in step when the skills are added, updated or removed.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_harness::hooks::{INSTALLED_GUARDS, installed_guard_path};
use skillspec_parser::SKILL_FILE;
use skillspec_parser::text::count;

use super::plan::Plan;
use super::targets::{Kind, Target};
use super::{Guard, GuardOptions, Status};
use crate::{Error, Workspace};

impl Workspace {
    /// Follows a change to the skills in `folders`, each with whether the user has drafted a guard in
    /// it. Once `guard --installed` has been run, every other skill gets one in the user folder.
    pub(crate) fn follow_with_guards(
        &self,
        folders: &[(PathBuf, bool)],
        done: &mut Vec<String>,
        warnings: &mut Vec<String>,
    ) {
        let user_dir = self.machine.state_dir().filter(|it| it.join(INSTALLED_GUARDS).is_dir());
        for (folder, has_own) in folders {
            let outside = user_dir.as_ref().map(|user_dir| installed_guard_path(user_dir, folder));
            match self.follow(folder, *has_own, outside) {
                Ok(said) => done.extend(said),
                Err(error) => warnings
                    .push(format!("the guard of {} was not updated: {error}", folder.display())),
            }
        }
    }

    /// `outside` is where the skill's guard would be in the user folder.
    fn follow(
        &self,
        folder: &Path,
        has_own: bool,
        outside: Option<PathBuf>,
    ) -> Result<Option<String>, Error> {
        let (entry, name) =
            (folder.join(SKILL_FILE), folder.file_name().unwrap_or_default().display());
        let target = match outside {
            Some(contract) if !entry.exists() && contract.exists() => {
                // The user may have edited it, so it is kept beside the skill's backups.
                let (kept, folder) = (
                    self.backup_path(INSTALLED_GUARDS, &name.to_string())?,
                    contract.with_file_name(""),
                );
                let moved = fs::create_dir_all(kept.with_file_name(""))
                    .and_then(|()| fs::rename(folder, &kept));
                moved.map_err(|source| Error::Write { path: kept, source })?;
                return Ok(Some(format!("The guard of {name} was removed.")));
            }
            _ if has_own => Target::skill(entry),
            Some(contract) if entry.exists() => {
                Target { kind: Kind::InstalledSkill, contract, ..Target::skill(entry) }
            }
            _ => return Ok(None),
        };
        let options = GuardOptions { update: true, ..GuardOptions::default() };
        let Guard { status, update, rules, .. } =
            Plan::new(self, &target, &options, false)?.carry_out(false)?;
        let (added, gone) = update.map_or((0, 0), |it| (it.added.len(), it.gone.len()));
        Ok(match status {
            Status::Written => {
                Some(format!("{name} got a guard with {}.", count(rules.len(), "rule")))
            }
            Status::Updated if gone == 0 => {
                Some(format!("The guard of {name} was updated, with {}.", count(added, "new rule")))
            }
            Status::Updated => Some(format!(
                "The guard of {name} was updated, with {}. It still has {} whose sentence is gone.",
                count(added, "new rule"),
                count(gone, "rule")
            )),
            _ => None,
        })
    }
}
