//! The index of skills, and routing a prompt through it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use skillspec_harness::{Choices, Harness, Scope};
use skillspec_index::usage::{Kind, Source};
use skillspec_index::{Answer, Band, Changes, Index, Location, Root};

use crate::{Error, Workspace};

/// Which skills to choose from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Skills {
    /// Those of every client, unless the project was given folders of its own by
    /// [`Workspace::build_index`].
    #[default]
    Installed,
    /// Those that are installed for one client.
    InstalledFor(Harness),
    /// Those below these folders.
    Below(Vec<PathBuf>),
    /// Those of the index in this file.
    IndexedIn(PathBuf),
}

/// The router's answer to a prompt.
#[derive(Debug)]
#[non_exhaustive]
pub struct Routed {
    /// The candidates, and whether to order one, offer a few or stay silent.
    pub answer: Answer,
    /// The index that was used; `None` if it could not be saved anywhere.
    pub index_file: Option<PathBuf>,
}

/// The `[route]` table of the settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RouteSettings {
    /// Folders to index after the clients' own.
    roots: Vec<PathBuf>,
}

impl Workspace {
    /// Says which skill `prompt` needs, with the best `top` candidates. The index is built or
    /// refreshed as needed. In an agent's shell, a sure answer is recorded as a suggestion.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// use skillspec_engine::index::Skills;
    ///
    /// let skills = Skills::Below(vec!["library".into()]);
    /// let routed = workspace.route("deploy the service to staging", &skills, 3)?;
    /// assert_eq!(routed.answer.candidates[0].entry.name, "deploy");
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn route(&self, prompt: &str, skills: &Skills, top: usize) -> Result<Routed, Error> {
        let mut index = self.open_index_quickly(skills)?;
        let answer = index.route(prompt, top)?;
        if let (Band::Directive, [one], Some(_)) =
            (answer.band, answer.offered(), self.machine.session())
        {
            self.record(&self.usage_event(
                &one.entry.listed_name(),
                Kind::Suggested,
                Source::Route,
            ));
        }
        Ok(Routed { answer, index_file: index.file().map(Path::to_owned) })
    }

    /// Opens the index of `skills` after a look at every file, for many queries or a listing.
    pub fn open_index(&self, skills: &Skills) -> Result<Index, Error> {
        Ok(Index::open_exact(self.index_location(skills)?, &self.machine)?)
    }

    /// Opens it within milliseconds, however many skills there are.
    pub(crate) fn open_index_quickly(&self, skills: &Skills) -> Result<Index, Error> {
        Ok(Index::open(self.index_location(skills)?, &self.machine, self.now_ms())?)
    }

    /// Indexes `skills` into the file or folder `out`. With `afresh`, every skill is read again.
    ///
    /// Without `out`, [`Skills::Below`] makes those folders the ones that this project routes to,
    /// and [`Skills::Installed`] goes back to the clients' own.
    pub fn build_index(
        &self,
        skills: &Skills,
        out: Option<&Path>,
        afresh: bool,
    ) -> Result<(Index, Changes), Error> {
        let location = match (skills, out) {
            (Skills::Below(folders), None) => {
                Location::pinned(&self.places(), Some(self.named_roots(folders)?))
            }
            (Skills::Installed, None) => {
                Location::pinned(&self.places(), None).remove();
                self.installed_index(None)?
            }
            (_, None) | (Skills::IndexedIn(_), _) => self.index_location(skills)?,
            (Skills::Below(folders), Some(out)) => {
                self.index_at(out, self.named_roots(folders)?)?
            }
            (Skills::Installed, Some(out)) => self.index_at(out, self.installed_roots(None)?.0)?,
            (Skills::InstalledFor(client), Some(out)) => {
                self.index_at(out, self.installed_roots(Some(*client))?.0)?
            }
        };
        let _task = self.task("Indexing skills", None);
        Ok(Index::build(location, &self.machine, afresh)?)
    }

    fn index_location(&self, skills: &Skills) -> Result<Location, Error> {
        match skills {
            Skills::IndexedIn(file) => Ok(Location::at(&self.absolute(file), None)),
            Skills::Below(folders) => {
                let roots = self.named_roots(folders)?;
                Ok(Location::cached(&self.places(), &roots.clone(), roots))
            }
            Skills::InstalledFor(client) => self.installed_index(Some(*client)),
            Skills::Installed => match Location::pinned(&self.places(), None) {
                pinned if pinned.exists() => Ok(pinned),
                _ => self.installed_index(None),
            },
        }
    }

    /// A path that ends with a separator is a folder, and is made if it is missing.
    fn index_at(&self, out: &Path, roots: Vec<Root>) -> Result<Location, Error> {
        let path = self.absolute(out);
        if out.to_string_lossy().ends_with(std::path::is_separator) {
            std::fs::create_dir_all(&path)
                .map_err(|source| Error::Write { path: path.clone(), source })?;
        }
        Ok(Location::at(&path, Some(roots)))
    }

    fn named_roots(&self, folders: &[PathBuf]) -> Result<Vec<Root>, Error> {
        let root = |path: &PathBuf| match self.absolute(path) {
            folder if folder.is_dir() => Ok(Root::new(folder)),
            _ => Err(Error::NotAFolder(path.clone())),
        };
        folders.iter().map(root).collect()
    }

    /// The roots that exist, of one client or of all: the project's, the user's, the plugins', and
    /// then those of the settings. The second list has the paths of those that are the project's.
    fn installed_roots(&self, only: Option<Harness>) -> Result<(Vec<Root>, Vec<PathBuf>), Error> {
        let clients = only.as_ref().map_or(Harness::ALL, std::slice::from_ref);
        let mut roots = Vec::new();
        for (client, root) in Harness::outer_roots(clients, &self.machine) {
            let nested = client.lists_nested_skills();
            roots.push((root.scope, Root { path: root.path, plugin: root.plugin, nested }));
        }
        // A folder is walked once, so a plugin inside a folder of skills must be reached first.
        let outer = roots.iter().filter(|(_, root)| root.plugin.is_none());
        let outer: Vec<_> = outer.map(|(_, root)| root.path.clone()).collect();
        roots.sort_by_key(|(scope, root)| {
            let is_inner =
                root.plugin.is_some() && outer.iter().any(|it| root.path.starts_with(it));
            (!is_inner, *scope)
        });
        let settings = self.settings::<RouteSettings>("route")?;
        let base = settings.folder.as_ref().unwrap_or(&self.machine.cwd);
        let named = settings.value.roots.iter().map(|path| Root::new(self.expand(path, base)));
        roots.extend(named.map(|root| (Scope::Project, root)));
        let mut seen = HashSet::new();
        roots.retain(|(_, root)| seen.insert(root.path.clone()) && root.path.is_dir());
        let in_project = roots.iter().filter(|(scope, _)| *scope == Scope::Project);
        let in_project = in_project.map(|(_, root)| root.path.clone()).collect();
        Ok((roots.into_iter().map(|(_, root)| root).collect(), in_project))
    }

    /// The index of the installed skills. Projects with no skills or settings of their own share one.
    fn installed_index(&self, only: Option<Harness>) -> Result<Location, Error> {
        let ((roots, mut own), places) = (self.installed_roots(only)?, self.places());
        let settings = Choices::files(&self.machine).into_iter();
        own.extend(settings.filter(|file| file.starts_with(&places.project) && file.exists()));
        Ok(Location::cached(&places, &(only, own), roots))
    }
}
