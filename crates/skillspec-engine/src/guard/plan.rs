//! What is to become of one contract's file.

use std::path::{Path, PathBuf};

use skillspec_contract::author::draft::{Draft, draft};
use skillspec_contract::author::drift::{Drafter, Record, stamped};
use skillspec_contract::author::guard::{self, Review};
use skillspec_contract::author::update::{Updated, update};
use skillspec_contract::{Contract, FILE_NAME, MAX_BYTES, PROJECT_FILE_NAME, run_tests};
use skillspec_harness::loader::is_loader;
use skillspec_parser::signed::is_signed;
use skillspec_parser::{Source, files};

use super::targets::{Kind, Target};
use super::texts::Texts;
use super::{Guard, GuardOptions, Status};
use crate::author::backup::back_up;
use crate::escape::path_name;
use crate::{Error, Workspace};

const GUIDED: &str = "it has a guided contract";
const INVALID: &str = "it has an invalid contract that is not a guard";
const SIGNED: &str = "it is signed; `guard --installed` keeps a guard outside its folder";
const DRIFTED: &str = "the prose has changed since it was drafted";
const BY_HAND: &str = "it lacks the route `main` with the phase `work`, which drafted rules go to";

pub(super) struct Plan<'a> {
    workspace: &'a Workspace,
    target: &'a Target,
    texts: Texts<'a>,
    draft: Draft,
    /// The file as it is.
    old: Option<Source>,
    /// The file as it will be, with its contract. `None` if it is skipped, or nothing is drafted.
    new: Option<(Contract, Source)>,
    /// Whether `new` is a fresh draft.
    is_fresh: bool,
    /// Why it is skipped, or out of date.
    reason: Option<&'static str>,
    update: Option<Updated>,
    review: Option<Review>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        workspace: &'a Workspace,
        target: &'a Target,
        options: &GuardOptions,
        for_model: bool,
    ) -> Result<Self, Error> {
        let old = match Source::read(&target.contract, MAX_BYTES) {
            Err(error) if error.is_not_found() => None,
            other => Some(other?),
        };
        let record = old.as_ref().and_then(|old| Record::in_text(old.text()).ok().flatten());
        let texts = Texts::read(workspace, target, record.as_ref().filter(|_| !options.force))?;
        let (draft, new, reason, update, review) = Default::default();
        let mut plan = Self {
            workspace,
            target,
            texts,
            draft,
            old,
            new,
            is_fresh: false,
            reason,
            update,
            review,
        };
        plan.decide(options, record.as_ref(), for_model)?;
        Ok(plan)
    }

    fn decide(
        &mut self,
        options: &GuardOptions,
        record: Option<&Record>,
        for_model: bool,
    ) -> Result<(), Error> {
        let (target, prose) = (self.target, self.texts.prose());
        let old = self.old.as_ref().map(|old| Contract::parse(old.text(), &target.contract));
        let is_guided = matches!(&old, Some(Ok(old)) if !old.additions().is_guard())
            || record.is_some_and(|record| record.by != Drafter::Guard);
        let never_was_guard = record.is_none()
            && self.old.as_ref().is_some_and(|it| !it.text().contains("mode: guard"));
        let is_unknown =
            target.kind == Kind::Skill && matches!(old, Some(Err(_))) && never_was_guard;
        let may_replace = options.force && target.is_named;
        self.reason = match target.kind {
            _ if prose.iter().any(|text| is_loader(text.source.text())) => {
                Some("it is a compiled loader")
            }
            Kind::InstalledSkill if target.folder.join(FILE_NAME).exists() => {
                Some("it has a contract of its own")
            }
            Kind::Skill
                if target.contract.starts_with(&target.folder) && is_signed(&target.folder) =>
            {
                Some(SIGNED)
            }
            _ if is_guided && !may_replace => Some(GUIDED),
            _ if is_unknown && !may_replace => Some(INVALID),
            _ => None,
        };
        if self.reason.is_some() {
            return Ok(());
        }
        self.draft = draft(&prose);
        let (recorded, is_empty) =
            (self.texts.recorded(), self.draft.rules.is_empty() && !for_model);
        let source = match (&self.old, old) {
            (Some(source), Some(contract)) if !options.force => {
                let contract = contract?;
                let is_current = record.is_none_or(|record| record.is_of(&recorded));
                if !(options.update && guard::takes_drafted_rules(&contract)) {
                    self.reason =
                        (!is_current).then_some(if options.update { BY_HAND } else { DRIFTED });
                    self.new = Some((contract, source.clone()));
                    return Ok(());
                }
                let yaml = self.texts.contract(&self.draft);
                let updated = update(source, &target.contract, &yaml, Drafter::Guard, &recorded)?;
                Source::decode(self.update.insert(updated).bytes.clone())
            }
            (None, _) if is_empty => return Ok(()),
            _ if is_empty && (is_guided || is_unknown) => {
                self.reason = Some("it has a contract, and a guard would enforce nothing");
                return Ok(());
            }
            _ => {
                self.is_fresh = true;
                Source::from_text(stamped(
                    &self.texts.contract(&self.draft),
                    Drafter::Guard,
                    &recorded,
                ))
            }
        };
        self.new = Some((Contract::parse(source.text(), &target.contract)?, source));
        Ok(())
    }

    /// The contract that a model's rules would be added to.
    fn open_to_proposals(&self) -> Result<&(Contract, Source), Error> {
        match (&self.new, self.reason) {
            (Some(new), None) if guard::takes_drafted_rules(&new.0) => Ok(new),
            (_, reason) => Err(Error::TakesNoProposals {
                contract: self.shown(&self.target.contract),
                reason: reason.unwrap_or(BY_HAND).to_owned(),
            }),
        }
    }

    pub(super) fn brief(&self) -> Result<String, Error> {
        Ok(guard::brief(&self.texts.prose(), &guard::enforced(&self.open_to_proposals()?.0)))
    }

    pub(super) fn add_proposals(&mut self, answer: &str) -> Result<(), Error> {
        let (contract, source) = self.open_to_proposals()?;
        let review = guard::review(
            answer,
            (contract, source),
            &self.texts.prose(),
            &self.draft.recommended,
        )?;
        let source = Source::decode(source.encode(&review.text));
        self.new = Some((Contract::parse(source.text(), &self.target.contract)?, source));
        self.review = Some(review);
        Ok(())
    }

    pub(super) fn carry_out(self, dry_run: bool) -> Result<Guard, Error> {
        let rules =
            self.new.as_ref().map(|(contract, _)| guard::enforced(contract)).unwrap_or_default();
        let status = match (&self.old, &self.new) {
            (_, None) if self.reason.is_some() => Status::Skipped,
            _ if self.reason.is_some() => Status::Drifted,
            (None, _) if rules.is_empty() => Status::Empty,
            (None, _) => Status::Written,
            (Some(old), Some((_, new))) if old.text() == new.text() => Status::Unchanged,
            _ if self.is_fresh => Status::Replaced,
            _ => Status::Updated,
        };
        let changes = matches!(status, Status::Written | Status::Replaced | Status::Updated);
        let (mut backup, mut failing_tests) = (None, Vec::new());
        if let Some((contract, source)) = self.new.as_ref().filter(|_| changes) {
            if !dry_run {
                backup = self.write(source, status == Status::Replaced)?;
            }
            if status == Status::Updated {
                let failing = run_tests(contract).results.into_iter().filter(|test| !test.passed);
                failing_tests = failing.map(|test| test.name).collect();
            }
        }
        let why_missing = match status {
            Status::Drifted => "the contract does not have it yet",
            _ => "it is left out of the contract",
        };
        let mut guard = Guard {
            skill: self.texts.skill.clone(),
            sources: self.texts.paths().map(|path| self.shown(path)).collect(),
            contract: self.shown(&self.target.contract),
            status,
            reason: self.reason.map(str::to_owned),
            backup: backup.map(|path| self.shown(&path)),
            unenforced: guard::unenforced(&self.draft, &rules, why_missing),
            rules,
            update: self.update.clone(),
            proposals: self.review.clone(),
            failing_tests,
            is_elsewhere: self.is_elsewhere()
                && status != Status::Empty
                && status != Status::Skipped,
            is_replaceable: matches!(self.reason, Some(GUIDED | INVALID)),
        };
        self.show_places(&mut guard);
        Ok(guard)
    }

    /// Whether the hook of a session here would not find the contract.
    fn is_elsewhere(&self) -> bool {
        let Target { kind, folder, contract, .. } = self.target;
        match kind {
            Kind::Instructions => {
                *contract != self.workspace.machine.project_root().join(PROJECT_FILE_NAME)
            }
            Kind::Skill => *contract != folder.join(FILE_NAME),
            Kind::InstalledSkill => false,
        }
    }

    /// Returns the path of the backup, if one was to be kept.
    fn write(&self, source: &Source, keeps_backup: bool) -> Result<Option<PathBuf>, Error> {
        let (path, bytes) = (&self.target.contract, source.encode(&source.edited(&[])));
        let backup = keeps_backup.then(|| back_up(path)).transpose()?;
        // A first draft can be made again after a power cut, and flushing a whole library is slow.
        let is_derived = self.old.is_none() && self.review.is_none();
        let write = if is_derived { files::write_derived } else { files::write_atomic };
        write(path, &bytes).map_err(|source| Error::Write { path: path.clone(), source })?;
        Ok(backup)
    }

    fn shown(&self, path: &Path) -> String {
        path_name(&self.workspace.nearby(path))
    }

    /// Makes the files of quotes lead from the working directory, and not from the contract.
    fn show_places(&self, guard: &mut Guard) {
        let items = guard.update.iter_mut().flat_map(|update| {
            update.added.iter_mut().chain(&mut update.gone).chain(&mut update.left_out)
        });
        let places =
            guard.rules.iter_mut().map(|rule| &mut rule.file).chain(items.map(|it| &mut it.file));
        for file in places.flatten().chain(guard.unenforced.iter_mut().map(|it| &mut it.file)) {
            *file = self.shown(&files::normalize(&self.target.contract.with_file_name(&*file)));
        }
    }
}
