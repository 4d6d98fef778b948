//! `add`: from a source that the user names to pinned skills.

use std::collections::BTreeSet;

use skillspec_discovery::admit::AdmitError;
use skillspec_harness::{Harness, Scope};
use skillspec_packages::builds::{self, Builds, Offered};
use skillspec_parser::files;

use super::adopt::Adoption;
use super::job::{Job, Mode, Want};
use super::{PackageOptions, Packages};
use crate::admit::unknown_skill;
use crate::{Error, Workspace};

impl Workspace {
    /// Installs the skills of `source`, a folder, a git URL or `owner/repo`, and pins them. Each passes
    /// through admission, which refuses only what is unsafe or will not load. A skill that is pinned
    /// from this source already is updated.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// use skillspec_engine::packages::{Outcome, SkillState};
    ///
    /// let added = workspace.add("library/commit-message", &Default::default())?;
    /// assert_eq!(added.skills[0].status, Outcome::Added);
    /// assert_eq!(workspace.list(None, &[])?.skills[0].state, SkillState::Clean);
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn add(&self, source: &str, options: &PackageOptions) -> Result<Packages, Error> {
        let source = self.fetch(source)?;
        let mut job = Job::start(self, options)?;
        let offered = job.offered(&source, &source.path);
        if offered.0.is_empty() {
            return Err(AdmitError::Empty(source.written).into());
        }
        let mut chosen = offered.only(&options.skills).map_err(unknown_skill)?;
        if let Some(choose) =
            options.choose.filter(|_| options.skills.is_empty() && chosen.0.len() > 1)
        {
            let firsts: Vec<_> =
                chosen.0.values().map(|it| (&*it[0].name, &*it[0].description)).collect();
            let picked: BTreeSet<_> = choose(&firsts).into_iter().collect();
            let kept = chosen.0.into_iter().enumerate().filter(|(index, _)| picked.contains(index));
            chosen = Builds(kept.map(|(_, skill)| skill).collect());
        }
        job.adopt(Adoption::Installed)?;
        let clients = job.default_clients();
        let pinned_names: std::collections::HashMap<_, _> =
            job.store.lock.skills.iter().map(|it| (it.0.to_lowercase(), it)).collect();
        let want = |(key, builds): (&String, &Vec<Offered>)| {
            let known = pinned_names.get(key);
            // A skill keeps the clients that it has, and gains those that are named.
            let own = known.into_iter().flat_map(|(_, pinned)| pinned.clients());
            let more =
                clients.iter().copied().filter(|_| known.is_none() || !options.clients.is_empty());
            Want::of(known.map_or(&builds[0].name, |(name, _)| name), builds, own.chain(more))
        };
        let wants = chosen.0.iter().map(want).collect();
        job.bring(&source, wants, Mode::Latest)?;
        let is_outside = !files::real_path(source.top()).starts_with(job.store.dir());
        if options.scope == Scope::Project && !source.is_clone() && is_outside {
            let warning = "the source is a folder outside the project, so a colleague needs it in the \
                same place; a git URL works everywhere";
            job.report.warnings.push(warning.to_owned());
        }
        job.finish()
    }
}

impl Want {
    /// The skill `name`, with the best of `builds` for each client.
    pub(super) fn of(
        name: &str,
        builds: &[Offered],
        clients: impl Iterator<Item = Harness>,
    ) -> Self {
        let paths =
            |client| builds::best(builds, client).iter().map(|it| it.path.clone()).collect();
        Self {
            name: name.to_owned(),
            paths: clients.map(|client| (client, paths(client))).collect(),
        }
    }
}

impl Job<'_> {
    /// The clients that were named, else those that the lock serves, else those that are set up here.
    pub(super) fn default_clients(&self) -> Vec<Harness> {
        let pinned: BTreeSet<_> =
            self.store.lock.skills.values().flat_map(|it| it.clients()).collect();
        let choices =
            [self.options.clients.clone(), pinned.into_iter().collect(), self.workspace.clients()];
        choices
            .into_iter()
            .find(|clients| !clients.is_empty())
            .unwrap_or(vec![Harness::DEFAULTS[0]])
    }
}
