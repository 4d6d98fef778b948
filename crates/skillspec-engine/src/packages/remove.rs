//! `remove`, and the copies that `sync` takes out because they have left the lock.

use std::collections::BTreeSet;
use std::path::PathBuf;

use skillspec_packages::installed::{Installed, is_tracked};
use skillspec_packages::lock::Pinned;

use super::job::Job;
use super::{Outcome, Package, PackageOptions, Packages};
use crate::{Error, Workspace};

impl Workspace {
    /// Takes the skills that `options` names out of the lock and off the disk, and puts back any skill that
    /// they replaced. One that was edited is refused without `force`.
    pub fn remove(&self, options: &PackageOptions) -> Result<Packages, Error> {
        let mut job = Job::start(self, options)?;
        let listed_elsewhere: BTreeSet<_> = job.foreign().into_iter().map(|it| it.name).collect();
        for name in job.names()?.into_iter().filter(|_| !options.skills.is_empty()) {
            let pinned = job.store.lock.skills[&name].clone();
            let mut rest = pinned.clone();
            rest.builds
                .iter_mut()
                .for_each(|it| it.clients.retain(|client| !options.covers(*client)));
            rest.builds.retain(|build| !build.clients.is_empty());
            let report = job.take_out(&name, &pinned, &rest)?;
            if report.status == Outcome::Removed && rest.builds.is_empty() {
                job.store.lock.skills.remove(&name);
                job.store.lock.removed.extend(listed_elsewhere.get(&name).cloned());
            } else if report.status == Outcome::Removed {
                job.store.lock.skills.insert(name, rest);
            }
            job.report.skills.push(report);
        }
        job.finish()
    }
}

impl Job<'_> {
    /// Takes out the copies that were installed here, and that the lock no longer has.
    pub(super) fn prune(&mut self) -> Result<(), Error> {
        let (lock, none) = (&self.store.lock.skills, Pinned::default());
        let left = self.store.record.skills.iter().filter_map(|(name, was)| {
            let now = lock.get(name).unwrap_or(&none);
            was.clients()
                .any(|it| now.build_for(it).is_none())
                .then(|| (name.clone(), was.clone(), now.clone()))
        });
        for (name, was, now) in left.collect::<Vec<_>>() {
            let paths = self.store.paths(&name, was.clients());
            // Git decides about a copy that is committed, as on a branch that never had the lock.
            if paths.iter().any(|path| is_tracked(path, &self.workspace.machine)) {
                self.forget(&name, &now);
                continue;
            }
            let mut report = self.take_out(&name, &was, &now)?;
            if report.status == Outcome::Refused {
                report.status = Outcome::Edited;
                report.reason = Some("it has left the lock, and is kept for its edits".to_owned());
            }
            self.report.skills.extend((!report.paths.is_empty()).then_some(report));
        }
        Ok(self.store.commit()?)
    }

    /// Stages the removal of the copies of `pinned` that the clients of `rest` do not use.
    fn take_out(&mut self, name: &str, pinned: &Pinned, rest: &Pinned) -> Result<Package, Error> {
        let mut report = Package::new(name, pinned, Outcome::Removed);
        report.clients.retain(|client| rest.build_for(*client).is_none());
        if report.clients.is_empty() {
            return Ok(Package::new(name, pinned, Outcome::Unchanged)
                .because("it is not pinned for that client"));
        }
        let paths =
            &self.store.paths(name, pinned.clients()) - &self.store.paths(name, rest.clients());
        report.paths = paths.into_iter().filter(|path| path.symlink_metadata().is_ok()).collect();
        let mut copies: Vec<Installed> = Vec::new();
        for placement in self.store.placements(name, pinned)? {
            // Removing a link leaves what it leads to.
            if report.paths.contains(&placement.folder) && !placement.folder.is_symlink() {
                let drift = self.drift(name, pinned, &placement)?;
                copies.extend(drift.map(|it| it.installed).filter(Installed::has_own_work));
            }
        }
        let edits =
            copies.iter().flat_map(|copy| copy.edits.iter().map(|it| copy.folder.join(&it.path)));
        let edits: Vec<PathBuf> = edits.filter(|path| path.symlink_metadata().is_ok()).collect();
        if !edits.is_empty() && !self.options.force {
            return Ok(Package { status: Outcome::Refused, kept_edits: edits, ..report }
                .because("it has been edited"));
        }
        for copy in copies {
            report.backups.push(self.store.back_up(&copy.folder)?);
        }
        for path in &report.paths {
            let replaced = self.store.take_replaced(path);
            report.reason = replaced
                .as_ref()
                .map(|_| "the skill that it replaced is back".to_owned())
                .or(report.reason);
            self.store.stage_removal(path, replaced.as_deref())?;
            self.touched.push((path.clone(), false));
        }
        self.forget(name, rest);
        Ok(report)
    }

    /// Keeps in the record only those copies of the skill `name` that `rest` has.
    fn forget(&mut self, name: &str, rest: &Pinned) {
        let Some(recorded) = self.store.record.skills.get_mut(name) else { return };
        recorded
            .builds
            .iter_mut()
            .for_each(|it| it.clients.retain(|client| rest.build_for(*client).is_some()));
        recorded.builds.retain(|build| !build.clients.is_empty());
        if recorded.builds.is_empty() {
            self.store.record.skills.remove(name);
        }
    }
}
