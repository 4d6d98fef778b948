//! Finds the skills, and runs the rules on each and then on them all.

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::files::ReadError;
use skillspec_parser::{Skill, WalkOptions, WalkProblem, walk};

use crate::library::{Library, Listing, Member};
use crate::licence::Finder;
use crate::rule::{Check, Hits, Located, Place};
use crate::subject::{self, Subject, Surroundings};
use crate::verdict::{Draft, Judge};
use crate::{Finding, Options, Report, Root, Rule, SkillReport, Summary};

/// How many skills a stream holds at a time.
const BATCH: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct AuditError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Audits the skills at or below `root`, which may also be one skill's entry file.
pub fn audit(root: &Path, options: &Options) -> Result<Report, AuditError> {
    Ok(Audit::find(&[Root::new(root)], options)?.run(&|| ()))
}

/// The skills of some roots, found and not yet read. Together they are judged as one library.
pub struct Audit<'a> {
    roots: &'a [Root],
    options: &'a Options,
    entries: Vec<Entry>,
    problems: Vec<(usize, WalkProblem)>,
    licences: Finder,
}

struct Entry {
    target: usize,
    file: PathBuf,
    /// The others count only for the rules about the whole library.
    reported: bool,
}

impl<'a> Audit<'a> {
    pub fn find(roots: &'a [Root], options: &'a Options) -> Result<Self, AuditError> {
        let (entries, problems, licences) = Default::default();
        let mut audit = Self { roots, options, entries, problems, licences };
        let mut seen = FxHashSet::default();
        for (target, root) in roots.iter().enumerate() {
            let unreadable = |cause| AuditError { path: root.path.clone(), cause };
            root.path.metadata().and_then(|_| root.folder.read_dir()).map_err(unreadable)?;
            let found = walk(&root.path, &WalkOptions { confine: options.confine });
            let touched: Option<FxHashSet<_>> = root
                .changed
                .as_ref()
                .map(|paths| paths.iter().flat_map(|p| p.ancestors()).collect());
            for file in found.skills {
                let folder = file.parent().unwrap_or(&file);
                let is_new = roots.len() == 1
                    || seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()));
                if is_new && !options.settings.excludes(root, &root.relative(&file)) {
                    let reported = touched.as_ref().is_none_or(|paths| paths.contains(folder))
                        && audit.in_shard(&root.relative(folder));
                    audit.entries.push(Entry { target, file, reported });
                }
            }
            audit.problems.extend(found.problems.into_iter().map(|problem| (target, problem)));
        }
        Ok(audit)
    }

    /// How many skills were found, reported or not.
    pub fn found(&self) -> usize {
        self.entries.len()
    }

    /// How many skills will be reported on.
    pub fn selected(&self) -> usize {
        self.entries.iter().filter(|entry| entry.reported).count()
    }

    /// Runs every rule. `tick` is called once for each selected skill.
    pub fn run(self, tick: &(dyn Fn() + Sync)) -> Report {
        let examine = |entry: &Entry| match entry.reported {
            true => {
                let (member, draft) = self.examine(entry);
                tick();
                (member, Some(draft))
            }
            false => (self.glance(entry), None),
        };
        let (members, drafts): (Vec<_>, Vec<_>) = self.entries.par_iter().map(examine).unzip();
        let Compared { listing, mut by_skill, collection: mut findings } = self.compare(&members);
        let mut judge = Judge::new(self.roots, self.options);
        judge.collection(&mut findings);
        let mut skills = Vec::with_capacity(members.len());
        findings.reserve(drafts.iter().flatten().map(|draft| draft.findings.len()).sum());
        for (index, (member, draft)) in members.into_iter().zip(drafts).enumerate() {
            let Some(mut draft) = draft else { continue };
            draft.findings.extend(by_skill.remove(&index).into_iter().flatten());
            let (skill, own) = judge.skill(member, draft);
            skills.push(skill);
            findings.extend(own);
        }
        let targets = self.roots.iter().map(Root::report).collect();
        Report { targets, skills, findings, summary: judge.summary(listing) }
    }

    /// Finds what [`Audit::run`] does, but hands over each skill as it is done and keeps none.
    /// Returns the findings that belong to no skill.
    pub fn stream(
        self,
        mut each: impl FnMut(SkillReport, Vec<Finding>),
    ) -> (Vec<Finding>, Summary) {
        let members: Vec<_> = self.entries.par_iter().map(|entry| self.glance(entry)).collect();
        let Compared { listing, mut by_skill, mut collection } = self.compare(&members);
        drop(members);
        let mut judge = Judge::new(self.roots, self.options);
        judge.collection(&mut collection);
        let selected: Vec<_> =
            self.entries.iter().enumerate().filter(|(_, e)| e.reported).collect();
        for batch in selected.chunks(BATCH) {
            let done: Vec<_> = batch.par_iter().map(|(_, entry)| self.examine(entry)).collect();
            for ((index, _), (member, mut draft)) in batch.iter().zip(done) {
                draft.findings.extend(by_skill.remove(index).into_iter().flatten());
                let (skill, findings) = judge.skill(member, draft);
                each(skill, findings);
            }
        }
        (collection, judge.summary(listing))
    }

    fn in_shard(&self, path: &str) -> bool {
        self.options.shard.is_none_or(|shard| shard.holds(path))
    }

    fn member(&self, entry: &Entry) -> (Member, Result<Skill, ReadError>) {
        let folder = entry.file.parent().unwrap_or(&entry.file);
        let mut member = Member {
            target: entry.target,
            path: self.roots[entry.target].relative(folder),
            folder: folder.to_owned(),
            entry: entry.file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ..Member::default()
        };
        let skill = Skill::read(&entry.file).inspect(|skill| member.learn(skill));
        (member, skill)
    }

    /// Reads only what the rules about the library ask of a skill.
    fn glance(&self, entry: &Entry) -> Member {
        let (member, _) = self.member(entry);
        Member { contract: subject::contract::valid(&member.folder).map(Box::new), ..member }
    }

    fn examine(&self, entry: &Entry) -> (Member, Draft) {
        let (mut member, skill) = self.member(entry);
        let draft = match skill {
            Err(error) => Draft::unreadable(&member, &error),
            Ok(skill) => {
                let around = Surroundings {
                    root: &self.roots[entry.target],
                    confine: self.options.confine,
                    harness: self.options.harness.or(self.options.settings.harness),
                    licences: &self.licences,
                };
                let subject = Subject::load(&skill, &around);
                let draft = Draft::of(&member, &subject);
                member.contract = subject.contract.and_then(|read| read.contract).map(Box::new);
                draft
            }
        };
        (member, draft)
    }

    /// Runs the rules about the library.
    fn compare(&self, members: &[Member]) -> Compared {
        let listing = Listing::of(members);
        let library = Library {
            roots: self.roots,
            members,
            problems: &self.problems,
            listing,
            listing_budget: self.options.settings.listing_budget,
        };
        let mut compared = Compared { listing, ..Compared::default() };
        for rule in Rule::all() {
            let (Check::Library(check) | Check::Both(_, check)) = rule.check else { continue };
            let mut hits = Hits::default();
            check(&library, &mut hits);
            for hit in hits.0 {
                match &hit.place {
                    Place::Member(index, file, mark) if self.entries[*index].reported => {
                        let at = members[*index].locate(file, *mark);
                        compared.by_skill.entry(*index).or_default().push(rule.finding(hit, at));
                    }
                    Place::Collection(target, file) if self.in_shard(file) => {
                        let (target, file) = (*target, file.clone());
                        let at = Located { target, skill: None, file, position: None, span: None };
                        compared.collection.push(rule.finding(hit, at));
                    }
                    _ => {}
                }
            }
        }
        compared
    }
}

/// What the rules about the library found.
#[derive(Default)]
struct Compared {
    listing: Listing,
    /// By the index of the skill's entry.
    by_skill: FxHashMap<usize, Vec<Finding>>,
    collection: Vec<Finding>,
}
