//! Installed skills that are pinned in `skillspec.lock`.

mod add;
mod adopt;
mod copy;
mod job;
mod judge;
mod list;
mod remove;
mod report;
mod sync;
mod update;

use skillspec_discovery::admit::Concern;
use skillspec_harness::{Harness, Scope};

pub use self::list::{Listed, ListedSkill, SkillState};
pub use self::report::{Conflict, FileDiff, ListingCost, Outcome, Package, Packages};

/// What [`add`](crate::Workspace::add), [`update`](crate::Workspace::update),
/// [`sync`](crate::Workspace::sync) and [`remove`](crate::Workspace::remove) work on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PackageOptions {
    /// The project's lock, which is the default, or the user's.
    pub scope: Scope,
    /// If there are any, only these clients. Otherwise `add` serves those that the lock has, or else
    /// those that are set up here.
    pub clients: Vec<Harness>,
    /// If there are any, only these skills. `add` also takes their paths in the source.
    pub skills: Vec<String>,
    /// Asked by `add` when `skills` is empty and the source has several. It gets the name and the
    /// description of each, and returns the positions of those to take.
    pub choose: Option<Chooser>,
    /// Let skills pass despite these concerns.
    pub accept: Vec<Concern>,
    /// Have `sync` replace, and `remove` delete, a copy that was edited. It is backed up first.
    pub force: bool,
    /// Have `sync` leave the lock as it is, and count an edited copy as a failure.
    pub frozen: bool,
    /// Write nothing.
    pub dry_run: bool,
}

/// Picks some of a list of names and descriptions, by their positions.
pub type Chooser = fn(&[(&str, &str)]) -> Vec<usize>;

impl Default for PackageOptions {
    fn default() -> Self {
        let (clients, skills, choose, accept, force, frozen, dry_run) = Default::default();
        Self { scope: Scope::Project, clients, skills, choose, accept, force, frozen, dry_run }
    }
}

impl PackageOptions {
    fn covers(&self, client: Harness) -> bool {
        self.clients.is_empty() || self.clients.contains(&client)
    }
}
