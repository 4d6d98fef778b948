//! The steps that `add`, `update` and `sync` share: from skills of a source to installed, pinned copies.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_harness::changes::Manifest;
use skillspec_harness::loader::{Digest, Digests, Folder};
use skillspec_harness::{Harness, Inventory};
use skillspec_packages::builds::Builds;
use skillspec_packages::installed::Drift;
use skillspec_packages::lock::{Build, Pinned};
use skillspec_packages::store::{Placement, Store};
use skillspec_packages::{Source, originals};
use skillspec_parser::files;

use super::copy::{CopyPlan, Originals};
use super::{Outcome, Package, PackageOptions, Packages};
use crate::{Error, Workspace};

pub(super) struct Job<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) options: &'a PackageOptions,
    pub(super) store: Store,
    pub(super) compiles: Manifest,
    pub(super) report: Packages,
    /// Each client's skills, read when they are first needed.
    pub(super) inventories: HashMap<Harness, Inventory>,
    /// The folders that were written or removed, each with whether the user has drafted a guard in it.
    pub(super) touched: Vec<(PathBuf, bool)>,
    lock_before: skillspec_packages::lock::Lock,
}

/// A skill to install from some source.
pub(super) struct Want {
    pub(super) name: String,
    /// For each client, the skill's folder in the source. Several are builds that nothing chooses
    /// between, which admission refuses unless they are the same.
    pub(super) paths: BTreeMap<Harness, Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Pin what the source has now.
    Latest,
    /// Install what the lock pins, and leave the lock as it is.
    Pinned,
    /// As `Latest`, but a copy that is there was installed from this very version.
    Adopt,
}

/// One skill on its way in.
pub(super) struct Item {
    pub(super) want: Want,
    pub(super) pinned: Pinned,
    pub(super) copies: Vec<CopyPlan>,
    pub(super) report: Package,
    pub(super) needs_judging: bool,
}

/// The files of each skill that is wanted, by its path in the source.
pub(super) type SourceFiles = HashMap<String, Result<(Folder, Digests), String>>;

impl<'a> Job<'a> {
    /// The installed copy of the skill `name` at `placement`, if there is one.
    pub(super) fn drift<'s>(
        &'s self,
        name: &str,
        pinned: &'s Pinned,
        placement: &Placement<'s>,
    ) -> Result<Option<Drift<'s>>, skillspec_packages::Error> {
        self.store.drift(name, (pinned, placement), &self.compiles, &self.workspace.machine)
    }

    pub(super) fn start(
        workspace: &'a Workspace,
        options: &'a PackageOptions,
    ) -> Result<Self, Error> {
        let store =
            Store::open(&workspace.machine, options.scope, !options.dry_run, workspace.now_ms())?;
        let report =
            Packages { lock: store.lock_file(), dry_run: options.dry_run, ..Packages::default() };
        let (compiles, lock_before) = (workspace.compiles(), store.lock.clone());
        let (inventories, touched) = Default::default();
        Ok(Self { workspace, options, store, compiles, report, inventories, touched, lock_before })
    }

    /// Saves the lock, and has the compiled library and the guards follow.
    pub(super) fn finish(mut self) -> Result<Packages, Error> {
        self.store.commit()?;
        let mut report = std::mem::take(&mut self.report);
        report.lock_changed = self.store.lock != self.lock_before;
        report.skills.sort_by(|a, b| a.name.cmp(&b.name));
        // A skill that was adopted first is reported once, with what became of it in the end.
        report.skills.dedup_by(|later, earlier| {
            let is_same = later.name == earlier.name;
            if is_same && later.status != Outcome::Unchanged {
                std::mem::swap(later, earlier);
            }
            is_same
        });
        if self.touched.is_empty() || self.options.dry_run {
            return Ok(report);
        }
        // Guards come first, as they are drafted from the author's text.
        let (workspace, Packages { followed, warnings, .. }) = (self.workspace, &mut report);
        workspace.follow_with_guards(&self.touched, followed, warnings);
        for client in Harness::ALL.iter().copied().filter(|it| workspace.is_compiled(*it)) {
            match workspace.recompile(client) {
                Ok(()) => {
                    followed.push(format!("The library of {} was compiled again.", client.label()))
                }
                Err(error) => warnings.push(format!("the library was not compiled again: {error}")),
            }
        }
        Ok(report)
    }

    /// The names that were asked for, or all in the lock.
    pub(super) fn names(&self) -> Result<Vec<String>, Error> {
        let pinned = &self.store.lock.skills;
        if let Some(name) = self.options.skills.iter().find(|name| !pinned.contains_key(*name)) {
            let nearest = skillspec_parser::nearest(name, pinned.keys().map(String::as_str));
            return Err(Error::NotPinned {
                name: name.clone(),
                nearest: nearest.map(str::to_owned),
            });
        }
        let asked: BTreeSet<_> = self.options.skills.iter().collect();
        Ok(pinned.keys().filter(|name| asked.is_empty() || asked.contains(name)).cloned().collect())
    }

    /// The source of `pinned`, at `reference`.
    pub(super) fn fetch(&self, pinned: &Pinned, reference: Option<&str>) -> Result<Source, Error> {
        if pinned.commit.is_none() {
            return self.workspace.fetch(&files::slashed(&self.folder_of(pinned)));
        }
        let on_clone = |source: &str| self.workspace.task(&format!("cloning {source}"), None);
        Ok(skillspec_packages::fetch_repository(
            &pinned.source,
            reference,
            &self.workspace.machine,
            on_clone,
        )?)
    }

    fn folder_of(&self, pinned: &Pinned) -> PathBuf {
        files::normalize(&self.store.dir().join(&pinned.source))
    }

    /// The skills at or below `path` in `source`. The copies that the lock installed there, as when
    /// the project is its own source, are not among them.
    pub(super) fn offered(&self, source: &Source, path: &Path) -> Builds {
        let roots = self.store.roots();
        let is_installed = |folder: &Path| {
            folder
                .file_name()
                .and_then(|it| it.to_str())
                .is_some_and(|it| self.store.lock.skills.contains_key(it))
                && !source.is_clone()
                && roots.iter().any(|(_, root)| files::real_path(folder).parent() == Some(root))
        };
        Builds::find(path, source.top(), source.is_clone(), is_installed)
    }

    /// Whether `pinned` has the skill at `path` of `source`, in whatever version.
    pub(super) fn is_from(&self, pinned: &Pinned, source: &Source, path: &str) -> bool {
        if pinned.commit.is_some() || source.is_clone() {
            return source.is_from(&pinned.source);
        }
        let (known, top) = (self.folder_of(pinned), files::real_path(source.top()));
        let folder = files::normalize(&top.join(path));
        known == top
            || pinned
                .builds
                .iter()
                .any(|build| files::normalize(&known.join(&build.path)) == folder)
    }

    /// Judges `wants`, installs those that pass, and commits that.
    pub(super) fn bring(
        &mut self,
        source: &Source,
        wants: Vec<Want>,
        mode: Mode,
    ) -> Result<(), Error> {
        let left_out = source.bring_submodules(&self.workspace.machine)?;
        let paths: BTreeSet<_> =
            wants.iter().flat_map(|want| want.paths.values().flat_map(|it| it.first())).collect();
        let read = |path: &String| {
            let folder =
                Folder::of_skill(&source.top().join(path), &source.root).map(|mut folder| {
                    // In a repository that is one skill, this would pin its own hash.
                    folder.remove(skillspec_packages::lock::FILE);
                    let digests = Digests::of(&folder);
                    (folder, digests)
                });
            (path.clone(), folder.map_err(|error| error.to_string()))
        };
        let offered: SourceFiles = paths.into_par_iter().map(read).collect();
        let (mut items, mut originals) = (Vec::new(), Originals::new(source));
        for want in wants {
            match self.pin(source, &want, &offered, mode) {
                Ok(pinned) => {
                    items.push(self.plan(want, pinned, &offered, mode, &mut originals)?)
                }
                Err(failure) => self.report.skills.push(*failure),
            }
        }
        self.judge(source, &mut items, &left_out, mode)?;
        let tick = self.workspace.task("Installing", Some(items.len()));
        let staged =
            items.into_iter().try_for_each(|item| self.stage(item, mode).inspect(|()| tick()));
        staged.inspect_err(|_| drop(self.store.clear_stages()))?;
        let keeps_originals = !source.is_clone() && !self.options.dry_run;
        if let Some(user_dir) = self.workspace.machine.state_dir().filter(|_| keeps_originals) {
            offered
                .par_iter()
                .flat_map(|(_, read)| read)
                .for_each(|(folder, _)| originals::keep(&user_dir, folder));
        }
        Ok(self.store.commit()?)
    }

    /// What the lock is to say of `want`.
    fn pin(
        &self,
        source: &Source,
        want: &Want,
        offered: &SourceFiles,
        mode: Mode,
    ) -> Result<Pinned, Box<Package>> {
        let mut pinned = Pinned {
            source: source
                .url()
                .unwrap_or_else(|| self.store.relative(&files::real_path(source.top()))),
            reference: source.reference.clone(),
            commit: source.commit.clone(),
            ..Pinned::default()
        };
        let locked = self.store.lock.skills.get(&want.name);
        let fail = |pinned: &Pinned, why: &str| {
            Box::new(Package::new(&want.name, pinned, Outcome::Failed).because(why))
        };
        for (client, paths) in &want.paths {
            let (_, files) = offered[&paths[0]]
                .as_ref()
                .map_err(|error| fail(locked.unwrap_or(&pinned), error))?;
            let shares_folder = |build: &Build| {
                let folder = |client| self.store.folder(&want.name, client).ok();
                build.clients.iter().any(|other| folder(*other) == folder(*client))
            };
            match pinned
                .builds
                .iter_mut()
                .find(|it| it.files == *files || mode != Mode::Pinned && shares_folder(it))
            {
                Some(build) => build.clients.extend([*client]),
                None => pinned.builds.push(Build {
                    path: paths[0].clone(),
                    clients: [*client].into(),
                    files: files.clone(),
                }),
            }
        }
        match locked {
            Some(locked) if mode == Mode::Pinned && has_same_files(locked, &pinned) => {
                Ok(locked.clone())
            }
            Some(locked) if mode == Mode::Pinned => {
                Err(fail(locked, "its source does not have the pinned files"))
            }
            Some(locked) if locked.builds == pinned.builds => Ok(Pinned {
                licence: locked.licence.clone(),
                accepted: locked.accepted.clone(),
                ..pinned
            }),
            _ => Ok(pinned),
        }
    }

    fn stage(&mut self, item: Item, mode: Mode) -> Result<(), Error> {
        let Item { want: Want { name, .. }, pinned, copies, mut report, .. } = item;
        if report.status != Outcome::Refused && !copies.iter().any(CopyPlan::is_blocked) {
            for copy in copies {
                self.touched.extend(copy.stage(&mut self.store, &mut report)?);
            }
            if mode != Mode::Pinned {
                self.store.lock.removed.remove(&name);
                self.store.lock.skills.insert(name.clone(), pinned.clone());
            }
            self.store.record.skills.insert(name.clone(), pinned);
        }
        self.report.skills.push(report);
        Ok(())
    }
}

/// Whether each client gets the same content from both. Run bits depend on the system.
fn has_same_files(a: &Pinned, b: &Pinned) -> bool {
    let contents = |pinned: &Pinned, client| -> Option<Vec<_>> {
        let plain = |(path, digest): (&String, &Digest)| match digest {
            Digest::File { sha256: text, .. } | Digest::Link(text) => (path.clone(), text.clone()),
        };
        Some(pinned.build_for(client)?.files.0.iter().map(plain).collect())
    };
    a.clients().all(|client| contents(a, client) == contents(b, client))
}
