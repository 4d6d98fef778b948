//! What is to become of each installed copy of a skill.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use skillspec_contract::FILE_NAME;
use skillspec_discovery::admit::{Concern, Objection};
use skillspec_harness::loader::{Action, Digests, FileChange, Folder};
use skillspec_packages::installed::{Drift, Installed};
use skillspec_packages::lock::Pinned;
use skillspec_packages::merge::{self, Merged};
use skillspec_packages::store::{Placement, Store};
use skillspec_packages::{Source, originals};
use skillspec_parser::files;

use super::job::{Item, Job, Mode, SourceFiles, Want};
use super::{Conflict, FileDiff, Outcome, Package};
use crate::Error;

pub(super) struct CopyPlan {
    pub(super) folder: PathBuf,
    /// What is there now.
    installed: Option<Installed>,
    /// What is to be there, unless it stays as it is.
    result: Option<Merged>,
    /// What is there is another skill, or this one from another source.
    pub(super) is_foreign: bool,
    /// It still has the conflicts of an earlier update.
    is_blocked: bool,
}

/// The earlier versions of one source's skills, cloned when a merge needs them.
pub(super) struct Originals<'a> {
    source: &'a Source,
    by_commit: HashMap<String, Option<Source>>,
}

impl<'a> Originals<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, by_commit: HashMap::new() }
    }
}

impl Job<'_> {
    /// Works out what installing `pinned` would do. Nothing is written.
    pub(super) fn plan(
        &self,
        want: Want,
        pinned: Pinned,
        offered: &SourceFiles,
        mode: Mode,
        originals: &mut Originals,
    ) -> Result<Item, Error> {
        let (name, locked) = (&want.name, self.store.lock.skills.get(&want.name));
        let own = locked.filter(|it| self.is_from(it, originals.source, &pinned.builds[0].path));
        let mut report = Package::new(name, &pinned, Outcome::Unchanged);
        report.from_commit =
            own.and_then(|it| it.commit.clone()).filter(|it| Some(it) != pinned.commit.as_ref());
        let mut copies = Vec::new();
        for placement in self.store.placements(name, &pinned)? {
            let is_asked =
                mode != Mode::Pinned || placement.clients.iter().any(|it| self.options.covers(*it));
            if let Some(Ok((theirs, _))) = offered.get(&placement.build.path)
                && (is_asked || placement.folder.exists())
            {
                let base = own.or((mode == Mode::Adopt).then_some(&pinned));
                copies.push(self.plan_copy(
                    name,
                    &placement,
                    base,
                    theirs,
                    originals,
                    &mut report,
                )?);
            }
        }
        let is_new_pin = own.is_none_or(|own| own.builds != pinned.builds);
        let writes = copies.iter().any(|copy| copy.result.is_some());
        report.status = match mode {
            _ if !report.conflicts.is_empty() => Outcome::Conflict,
            Mode::Adopt => Outcome::Adopted,
            Mode::Latest if own.is_none() => Outcome::Added,
            _ if report.files.iter().any(|it| it.action != Action::Create) => Outcome::Updated,
            Mode::Latest
                if own.is_some_and(|own| own.clients().count() < pinned.clients().count()) =>
            {
                Outcome::Added
            }
            _ if is_new_pin => Outcome::Updated,
            _ if writes => Outcome::Installed,
            _ => Outcome::Unchanged,
        };
        if let Some(other) = locked.filter(|_| own.is_none()) {
            copies.iter_mut().for_each(|copy| copy.is_foreign = false);
            self.refuse_name(
                &mut report,
                format!("the lock has a skill of this name from {}", other.source),
            );
        } else if let Some(copy) = copies.iter().find(|copy| copy.is_foreign) {
            let place = self.store.relative(&copy.folder);
            let what = if copy.folder.is_symlink() {
                "a link, which is not written through"
            } else {
                "another skill, which is not in the lock"
            };
            self.refuse_name(&mut report, format!("{place} is {what}"));
        }
        let needs_judging = (is_new_pin || writes) && !copies.iter().any(CopyPlan::is_blocked);
        Ok(Item { want, pinned, copies, report, needs_judging })
    }

    fn refuse_name(&self, report: &mut Package, message: String) {
        let refuses = !self.options.accept.contains(&Concern::Name);
        report.objections.push(Objection::new(Concern::Name, refuses, message));
        report.status = if refuses { Outcome::Refused } else { report.status };
    }

    /// `base` is what the lock says of the version that is installed.
    fn plan_copy(
        &self,
        name: &str,
        placement: &Placement,
        base: Option<&Pinned>,
        theirs: &Folder,
        originals: &mut Originals,
        report: &mut Package,
    ) -> Result<CopyPlan, Error> {
        let Placement { folder, clients, build } = placement;
        report.paths.push(folder.clone());
        let whole = || Some(Merged::from(theirs.clone()));
        let mut plan = CopyPlan {
            folder: folder.clone(),
            installed: None,
            result: None,
            is_foreign: false,
            is_blocked: false,
        };
        let Some(against_new) = Installed::read(folder, &build.files, &self.compiles)? else {
            return Ok(CopyPlan { result: whole(), ..plan });
        };
        if against_new.edits.is_empty() {
            return Ok(plan);
        }
        let known =
            base.and_then(|base| Some((base, clients.iter().find_map(|it| base.build_for(*it))?)));
        let drift = known.filter(|_| !folder.is_symlink()).map(|(base, build)| {
            let placement = Placement { folder: folder.clone(), clients: clients.clone(), build };
            self.drift(name, base, &placement)
        });
        let Some(drift) = drift.transpose()?.flatten() else {
            return Ok(CopyPlan {
                installed: Some(against_new),
                result: whole(),
                is_foreign: true,
                ..plan
            });
        };
        let unresolved = drift.installed.unresolved();
        let merged = if self.options.force {
            Merged::from(theirs.clone())
        } else if !unresolved.is_empty() {
            let kept = "it still has conflict markers, so the skill was left as it is";
            report.conflicts.extend(
                unresolved
                    .iter()
                    .map(|it| Conflict { path: folder.join(it), kept: kept.to_owned() }),
            );
            return Ok(CopyPlan { is_blocked: true, ..plan });
        } else {
            self.merge(&drift, theirs, originals, report)?
        };
        let changes = Digests::of(&drift.installed.files).changes_in(&merged.files);
        if report.files.is_empty() {
            report.files = changes
                .iter()
                .map(|it| diff_of(it, &drift.installed.files, &merged.files))
                .collect();
        }
        plan.result = (!changes.is_empty() || self.options.force).then_some(merged);
        Ok(CopyPlan { installed: Some(drift.installed), ..plan })
    }

    fn merge(
        &self,
        drift: &Drift,
        theirs: &Folder,
        originals: &mut Originals,
        report: &mut Package,
    ) -> Result<Merged, Error> {
        let (machine, Drift { installed, pinned, build, .. }) = (&self.workspace.machine, drift);
        let mut original = |path: &str, sha256: &str| match &pinned.commit {
            None => originals::find(&machine.state_dir()?, sha256),
            Some(commit) => {
                let clone = || {
                    let old = originals.source.at(commit, machine).ok().flatten()?;
                    old.bring_submodules(machine).ok().map(|_| old)
                };
                let old =
                    originals.by_commit.entry(commit.clone()).or_insert_with(clone).as_ref()?;
                originals::verified(&old.root.join(&build.path).join(path), sha256)
            }
        };
        let merged = merge::merge(&build.files, installed, theirs, &mut original, machine)?;
        let conflict = |(path, kept): &(PathBuf, String)| Conflict {
            path: installed.folder.join(path),
            kept: kept.clone(),
        };
        report.conflicts.extend(merged.conflicts.iter().map(conflict));
        let is_kept = |it: &&FileChange| {
            it.action != Action::Remove && merged.conflicts.iter().all(|(path, _)| *path != it.path)
        };
        report.kept_edits.extend(
            installed.edits.iter().filter(is_kept).map(|it| installed.folder.join(&it.path)),
        );
        Ok(merged)
    }
}

impl CopyPlan {
    pub(super) fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    /// Stages the new copy, and returns its folder and whether that keeps a guard of the user's.
    pub(super) fn stage(
        self,
        store: &mut Store,
        report: &mut Package,
    ) -> Result<Option<(PathBuf, bool)>, Error> {
        let Some(Merged { files, .. }) = &self.result else { return Ok(None) };
        if self.is_foreign || self.installed.as_ref().is_some_and(Installed::has_own_work) {
            let backup = store.back_up(&self.folder)?;
            if self.is_foreign {
                store.note_replaced(&self.folder, &backup);
            }
            report.backups.push(backup);
        }
        let kept = self
            .installed
            .as_ref()
            .filter(|_| !self.is_foreign && self.folder.is_dir() && !self.folder.is_symlink());
        store.stage(&self.folder, |new: &Path| {
            let mut changes = files.changes(new);
            // As an update, each file is flushed to the disk before the user's own is gone.
            changes
                .iter_mut()
                .filter(|_| self.installed.is_some())
                .for_each(|it| it.action = Action::Update);
            files.write(new, &changes)?;
            kept.map_or(Ok(()), |old| old.carry_over(new))
        })?;
        let keeps_guard = kept.is_some_and(|old| {
            old.has_drafted_guard && old.files.get(FILE_NAME) == files.get(FILE_NAME)
        });
        Ok(Some((self.folder.clone(), keeps_guard)))
    }
}

fn diff_of(change: &FileChange, before: &Folder, after: &Folder) -> FileDiff {
    let text = |folder: &Folder| folder.get(&change.path).map_or(Some(Vec::new()), merge::text_of);
    let texts = text(before).zip(text(after)).map(Into::into);
    FileDiff { path: files::slashed(&change.path), action: change.action, texts }
}
