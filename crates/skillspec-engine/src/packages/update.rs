//! `update`: from the lock to what its sources have now.

use std::collections::BTreeMap;

use skillspec_packages::Source;
use skillspec_packages::builds::{Builds, Offered};
use skillspec_packages::lock::Pinned;
use skillspec_parser::SKILL_FILE;

use super::adopt::Adoption;
use super::job::{Job, Mode, Want};
use super::{Outcome, Package, PackageOptions, Packages};
use crate::{Error, Workspace};

impl Workspace {
    /// Brings pinned skills to the newest commit of the branch that they follow, through admission.
    /// The user's edits are merged in, and where that conflicts both sides are kept.
    pub fn update(&self, options: &PackageOptions) -> Result<Packages, Error> {
        let mut job = Job::start(self, options)?;
        job.adopt(Adoption::Installed)?;
        let mut names = job.names()?;
        names.retain(|name| job.store.lock.skills[name].clients().any(|it| options.covers(it)));
        job.for_each_source(
            names,
            |pinned| pinned.reference.clone(),
            |job, source, skills| {
                let (offered, mut wants) = (job.offered(source, source.top()), Vec::new());
                for (name, pinned) in skills {
                    match find_again(&name, &pinned, source, &offered) {
                        Ok(want) => wants.push(want),
                        Err(reason) => job
                            .report
                            .skills
                            .push(Package::new(&name, &pinned, Outcome::Gone).because(reason)),
                    }
                }
                job.bring(source, wants, Mode::Latest)
            },
        )?;
        job.finish()
    }
}

impl Job<'_> {
    /// Fetches the source of the skills `names` once for each ref that `reference` gives, and calls
    /// `each` with its skills. A source that cannot be fetched fails those, and stops no other.
    pub(super) fn for_each_source(
        &mut self,
        names: Vec<String>,
        reference: fn(&Pinned) -> Option<String>,
        each: impl Fn(&mut Self, &Source, Vec<(String, Pinned)>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for name in names {
            let pinned = self.store.lock.skills[&name].clone();
            groups
                .entry((pinned.source.clone(), reference(&pinned)))
                .or_default()
                .push((name, pinned));
        }
        for ((_, reference), skills) in groups {
            match self.fetch(&skills[0].1, reference.as_deref()) {
                Ok(source) => each(self, &source, skills)?,
                Err(error) => {
                    let failed = |(name, pinned): &(String, Pinned)| {
                        Package::new(name, pinned, Outcome::Failed).because(&error)
                    };
                    self.report.skills.extend(skills.iter().map(failed));
                }
            }
        }
        Ok(())
    }
}

/// Where the skill `name` is in `source` now: at its pinned path, or wherever it has moved to.
fn find_again(
    name: &str,
    pinned: &Pinned,
    source: &Source,
    offered: &Builds,
) -> Result<Want, String> {
    let at = |path: &str| {
        let entry = source.top().join(path).join(SKILL_FILE);
        entry.is_file().then(|| Offered::read(&entry, source.top()))
    };
    let namesakes = offered.0.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice);
    let mut want = Want::of(name, namesakes, pinned.clients());
    for build in &pinned.builds {
        let there = at(&build.path);
        let stays = there.as_ref().is_some_and(|it| it.name.eq_ignore_ascii_case(name));
        for (client, paths) in
            want.paths.iter_mut().filter(|(client, _)| build.clients.contains(client))
        {
            // A client that shared another's build takes its own once the source has one.
            let has_own = paths.len() == 1
                && paths[0].split('/').rev().skip(1).any(|it| client.is_meant_by(it));
            if stays && !has_own {
                *paths = vec![build.path.clone()];
            } else if paths.is_empty() {
                return Err(match there {
                    Some(other) => format!("its source has renamed it to `{}`", other.name),
                    None => "its source has deleted it".to_owned(),
                });
            }
        }
    }
    Ok(want)
}
