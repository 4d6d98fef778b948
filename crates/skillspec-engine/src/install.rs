//! Copying a skill's folder to clients, with a backup of what it replaces.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::destinations::Destination;
use skillspec_harness::loader::{self, Installation};
use skillspec_harness::{Harness, Scope};
use skillspec_parser::nearest;

use crate::{Error, Workspace};

/// What to do where a skill of the same name is installed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// Refuse, unless it is this very skill.
    #[default]
    RefuseIfDifferent,
    /// Refuse, even if it is this very skill.
    Refuse,
    /// Back it up and replace it, unless it is this very skill.
    ReplaceIfDifferent,
    /// Back it up and replace it, even if it is this very skill.
    Replace,
}

/// One copy of a skill.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Install {
    /// The id of its destination.
    pub target: String,
    /// The same as `target`.
    pub id: String,
    /// The client that it is for.
    pub harness: Harness,
    /// Whether it is the project's or the user's.
    pub scope: Scope,
    /// The installed skill's folder.
    pub path: PathBuf,
    /// A skill of that name was there before.
    pub existed: bool,
    /// That skill was moved to `backup_path`, or would be.
    pub retired_existing: bool,
    /// What was done.
    pub status: InstallStatus,
    /// Where the skill that it replaces is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup_path: Option<PathBuf>,
}

/// What was done with one copy of a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum InstallStatus {
    /// Nothing, as this was a dry run.
    Planned,
    /// It was copied.
    Installed,
    /// This very skill is there already.
    Unchanged,
}

impl Workspace {
    /// Copies the skill in `folder` to each destination, as `name`. Every copy is planned before
    /// the first is made. A dry run refuses nothing and writes nothing.
    pub fn install(
        &self,
        folder: &Path,
        name: &str,
        destinations: Vec<Destination>,
        existing: Existing,
        dry_run: bool,
    ) -> Result<Vec<Install>, Error> {
        let mut plans = Vec::new();
        for destination in destinations {
            let plan = Installation::plan(&self.absolute(folder), &destination.path, name)?;
            let differs = plan.existed() && !plan.is_current();
            let (refuses, retires) = match existing {
                Existing::RefuseIfDifferent => (differs, differs),
                Existing::Refuse => (plan.existed(), differs),
                Existing::ReplaceIfDifferent => (false, differs),
                Existing::Replace => (false, plan.existed()),
            };
            if refuses && !dry_run {
                return Err(Error::Exists(plan.path().to_owned()));
            }
            let backup = retires.then(|| self.backup_path(&destination.id, name)).transpose()?;
            plans.push((destination, if retires { plan.even_if_current() } else { plan }, backup));
        }
        plans.into_iter().map(|(to, plan, backup)| apply(to, &plan, backup, dry_run)).collect()
    }

    /// The destination with the id `id`. With a scope, a client's name means that client.
    pub fn destination(&self, id: &str, scope: Option<Scope>) -> Result<Destination, Error> {
        let all = Destination::all(&self.machine);
        match (all.iter().find(|one| one.id == id), id.parse::<Harness>()) {
            (found, Ok(client)) if scope.is_some() || found.is_none() => {
                let scope = scope.unwrap_or(Scope::Project);
                Destination::of(client, scope, &self.machine).ok_or(Error::NoUserScope)
            }
            (Some(found), _) => Ok(found.clone()),
            (None, _) if self.machine.home.is_none() => Err(Error::NoUserScope),
            (None, _) => {
                let nearest = nearest(id, all.iter().map(|one| one.id.as_str())).map(str::to_owned);
                Err(Error::UnknownDestination { id: id.to_owned(), nearest })
            }
        }
    }

    /// A new folder for the skill `name` that an install to the destination `id` replaces.
    pub(crate) fn backup_path(&self, id: &str, name: &str) -> Result<PathBuf, Error> {
        Ok(loader::backup_path(&self.user_dir()?.join(loader::BACKUPS), self.now_ms(), id, name))
    }
}

fn apply(
    to: Destination,
    plan: &Installation,
    backup_path: Option<PathBuf>,
    dry_run: bool,
) -> Result<Install, Error> {
    let status = match (plan.is_current(), dry_run) {
        (true, _) => InstallStatus::Unchanged,
        (false, true) => InstallStatus::Planned,
        (false, false) => InstallStatus::Installed,
    };
    if status == InstallStatus::Installed {
        plan.apply(backup_path.as_deref().unwrap_or(Path::new("")))?;
    }
    let Destination { target, id, harness, scope, .. } = to;
    let (path, existed, retired_existing) =
        (plan.path().to_owned(), plan.existed(), backup_path.is_some());
    Ok(Install { target, id, harness, scope, path, existed, retired_existing, status, backup_path })
}
