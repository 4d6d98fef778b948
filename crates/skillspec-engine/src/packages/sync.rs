//! `sync`: from the lock to the installed copies.

use rayon::prelude::*;
use skillspec_harness::loader::Action;
use skillspec_packages::lock::Pinned;

use super::adopt::Adoption;
use super::job::{Job, Mode, Want};
use super::{Outcome, Package, PackageOptions, Packages};
use crate::{Error, Workspace};

impl Workspace {
    /// Makes the installed skills match the lock: it installs what is missing, moves copies on to the
    /// version that a colleague has pinned, and removes those that have left the lock. Edits are kept.
    /// With nothing to do it fetches nothing.
    pub fn sync(&self, options: &PackageOptions) -> Result<Packages, Error> {
        let mut job = Job::start(self, options)?;
        if options.frozen && !job.report.lock.exists() && job.store.record.skills.is_empty() {
            return Err(Error::NoLock(job.report.lock));
        }
        if !options.frozen {
            job.adopt(Adoption::All)?;
        }
        job.prune()?;
        let check =
            |(name, pinned): (&String, &Pinned)| Ok((name.clone(), job.settled(name, pinned)?));
        let checked: Vec<_> =
            job.store.lock.skills.par_iter().map(check).collect::<Result<_, Error>>()?;
        let mut open = Vec::new();
        for (name, settled) in checked {
            let pinned = &job.store.lock.skills[&name];
            if settled.is_none() {
                open.push(name);
            } else if job.store.record.skills.get(&name) != Some(pinned) {
                job.store.record.skills.insert(name, pinned.clone());
            }
            job.report.skills.extend(settled);
        }
        job.for_each_source(
            open,
            |pinned| pinned.commit.clone(),
            |job, source, skills| {
                let want = |(name, pinned): (String, Pinned)| {
                    let builds = pinned.builds.iter();
                    let paths = builds.flat_map(|build| {
                        build.clients.iter().map(|it| (*it, vec![build.path.clone()]))
                    });
                    Want { name, paths: paths.collect() }
                };
                job.bring(source, skills.into_iter().map(want).collect(), Mode::Pinned)
            },
        )?;
        job.finish()
    }
}

impl Job<'_> {
    /// The report on a skill that needs nothing from its source, or `None` if it does.
    fn settled(&self, name: &str, pinned: &Pinned) -> Result<Option<Package>, Error> {
        let mut report = Package::new(name, pinned, Outcome::Unchanged);
        for placement in self.store.placements(name, pinned)? {
            let drift = self.drift(name, pinned, &placement)?;
            let Some(drift) = drift else {
                if placement.clients.iter().any(|client| self.options.covers(*client)) {
                    return Ok(None);
                }
                continue;
            };
            let edits = &drift.installed.edits;
            let is_undone = |action| self.options.force || action == Action::Remove;
            if drift.is_outdated || edits.iter().any(|edit| is_undone(edit.action)) {
                return Ok(None);
            }
            report.kept_edits.extend(edits.iter().map(|edit| placement.folder.join(&edit.path)));
            report.paths.push(placement.folder);
        }
        report.status =
            if report.kept_edits.is_empty() { Outcome::Unchanged } else { Outcome::Edited };
        Ok(Some(report))
    }
}
