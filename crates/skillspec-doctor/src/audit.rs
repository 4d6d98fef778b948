//! Finds the skills, and runs the rules on each and then on them all.

mod copies;
mod nested;
mod prose;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::files::ReadError;
use skillspec_parser::files::real_path;
use skillspec_parser::walker::{self, Walker};
use skillspec_parser::{Bundle, Skill, Source, WalkProblem};

use crate::folders::Folders;
use crate::library::{Library, Listing, SkillInfo};
use crate::reporter::{Examined, Reporter};
use crate::rule::{Check, Hits, Located, Location};
use crate::subject::{self, Subject, Surroundings};
use crate::{Finding, Options, Report, Root, Rule, SkillReport, Summary, manifests};

/// How many skills [`Audit::stream`] keeps in memory at a time.
const BATCH: usize = 256;
/// The most skills that one thread reads at a time.
const TOGETHER: usize = 24;

/// A root that could not be opened. Anything unreadable below a root is a finding instead.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct AuditError {
    /// The root, as it was given.
    pub path: PathBuf,
    /// What the system reported.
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
    skills: Vec<FoundSkill>,
    /// The real folders of `skills`, looked up only if some skill holds another.
    real_folders: OnceLock<FxHashSet<PathBuf>>,
    /// What the walk could not follow, with the index of the root.
    problems: Vec<(usize, WalkProblem)>,
    /// The manifests of plugins and marketplaces, each with the index of its root.
    manifests: Vec<(usize, PathBuf)>,
    folders: Folders,
}

struct FoundSkill {
    /// The index of its root.
    target: usize,
    /// Its entry file.
    file: PathBuf,
    /// The entries of its folder, if the walk read them.
    listing: Option<walker::Listing>,
    /// Whether it gets a report. If not, it counts only for the rules about the whole library.
    reported: bool,
}

impl<'a> Audit<'a> {
    /// Walks the roots. A skill that several of them hold belongs to the first.
    pub fn find(roots: &'a [Root], options: &'a Options) -> Result<Self, AuditError> {
        let (skills, real_folders, problems, manifests, folders) = Default::default();
        let mut audit = Self { roots, options, skills, real_folders, problems, manifests, folders };
        let mut seen = FxHashSet::default();
        for (target, root) in roots.iter().enumerate() {
            let unreadable = |cause| AuditError { path: root.path.clone(), cause };
            root.path.metadata().and_then(|_| root.folder.read_dir()).map_err(unreadable)?;
            let mut listings = FxHashMap::default();
            let found = Walker::default()
                .confined_to(options.confine.then_some(&root.path))
                .skills_showing(&root.path, |folder, listing| {
                    let found = manifests::in_folder(folder, listing).into_iter();
                    audit.manifests.extend(found.map(|file| (target, file)));
                    listings.insert(folder.as_os_str().to_owned(), listing.clone());
                });
            let touched: Option<FxHashSet<_>> = root
                .changed
                .as_ref()
                .map(|paths| paths.iter().flat_map(|p| p.ancestors()).collect());
            for file in found.skills {
                let folder = file.parent().unwrap_or(&file);
                let is_new = roots.len() == 1 || seen.insert(real_path(folder));
                if is_new && !options.settings.excludes(root, &root.relative(&file)) {
                    let reported = touched.as_ref().is_none_or(|paths| paths.contains(folder))
                        && audit.in_shard(&root.relative(folder));
                    let listing = listings.remove(folder.as_os_str());
                    audit.skills.push(FoundSkill { target, file, listing, reported });
                }
            }
            audit.problems.extend(found.problems.into_iter().map(|problem| (target, problem)));
        }
        Ok(audit)
    }

    /// How many skills were found, reported or not.
    pub fn found(&self) -> usize {
        self.skills.len()
    }

    /// How many skills will be reported on.
    pub fn selected(&self) -> usize {
        self.skills.iter().filter(|entry| entry.reported).count()
    }

    /// Runs every rule. `tick` is called once for each selected skill.
    pub fn run(self, tick: &(dyn Fn() + Sync)) -> Report {
        let together = (self.skills.len() / (4 * rayon::current_num_threads())).clamp(1, TOGETHER);
        let examine = |entries: &[FoundSkill]| {
            let mut done =
                self.examine_together(entries.iter().filter(|it| it.reported)).into_iter();
            let of = |entry: &FoundSkill| match entry.reported.then(|| done.next()).flatten() {
                Some((member, draft)) => {
                    tick();
                    (member, Some(draft))
                }
                None => (self.summarize(entry), None),
            };
            entries.iter().map(of).collect::<Vec<_>>()
        };
        let (mut members, mut drafts): (Vec<_>, Vec<_>) =
            self.skills.par_chunks(together).with_max_len(1).flat_map_iter(examine).unzip();
        copies::relate(&mut members, self.roots);
        for index in 0..members.len() {
            let Some(mut draft) = drafts[index].take() else { continue };
            self.set_copy_apart(index, &members, &mut draft, |original| drafts[original].as_ref());
            drafts[index] = Some(draft);
        }
        let LibraryFindings { listing, mut by_skill, collection: mut findings } =
            self.compare(&members);
        let mut reporter = Reporter::new(self.roots, self.options);
        reporter.collection(&mut findings);
        let mut skills = Vec::with_capacity(members.len());
        findings.reserve(drafts.iter().flatten().map(|draft| draft.findings.len()).sum());
        for (index, (member, draft)) in members.into_iter().zip(drafts).enumerate() {
            let Some(mut draft) = draft else { continue };
            draft.findings.extend(by_skill.remove(&index).into_iter().flatten());
            let (skill, own) = reporter.skill(member, draft);
            skills.push(skill);
            findings.extend(own);
        }
        let targets = self.roots.iter().map(Root::report).collect();
        Report { targets, skills, findings, summary: reporter.summary(listing) }
    }

    /// Finds what [`Audit::run`] does, but hands over each skill as it is done and keeps none.
    /// Returns the findings that belong to no skill.
    pub fn stream(
        self,
        mut each: impl FnMut(SkillReport, Vec<Finding>),
    ) -> (Vec<Finding>, Summary) {
        let mut members: Vec<_> = self.skills.par_iter().map(|it| self.summarize(it)).collect();
        copies::relate(&mut members, self.roots);
        let LibraryFindings { listing, mut by_skill, mut collection } = self.compare(&members);
        let examine = |(index, entry): &(usize, &FoundSkill)| {
            let (member, mut draft) = self.examine(entry);
            self.set_copy_apart(*index, &members, &mut draft, |_| None);
            (member, draft)
        };
        let mut reporter = Reporter::new(self.roots, self.options);
        reporter.collection(&mut collection);
        let selected: Vec<_> = self.skills.iter().enumerate().filter(|(_, e)| e.reported).collect();
        for batch in selected.chunks(BATCH) {
            let done: Vec<_> = batch.par_iter().map(examine).collect();
            for ((index, _), (member, mut draft)) in batch.iter().zip(done) {
                draft.findings.extend(by_skill.remove(index).into_iter().flatten());
                let (skill, findings) = reporter.skill(member, draft);
                each(skill, findings);
            }
        }
        (collection, reporter.summary(listing))
    }

    /// If the skill `index` was made from another, leaves to that one the findings that both have.
    /// `examined` gives the findings of a skill if they are at hand.
    fn set_copy_apart<'d>(
        &self,
        index: usize,
        members: &[SkillInfo],
        draft: &mut Examined,
        examined: impl Fn(usize) -> Option<&'d Examined>,
    ) {
        let Some((original, _)) = members[index].original else { return };
        draft.original = Some(members[original].path.clone());
        // An original that has not changed is reported nowhere, so the copy keeps its findings.
        if self.skills[original].reported || !self.in_shard(&members[original].path) {
            let (own, other) = (&members[index], &members[original]);
            match examined(original) {
                Some(known) => draft.share_with(own, other, known),
                None => draft.share_with(own, other, &self.examine(&self.skills[original]).1),
            }
        }
    }

    fn in_shard(&self, path: &str) -> bool {
        self.options.shard.is_none_or(|shard| shard.holds(path))
    }

    /// Notes what the rules about the library need from a skill, whose entry file may be unreadable.
    fn member(&self, entry: &FoundSkill, skill: Option<&Skill>) -> SkillInfo {
        let folder = entry.file.parent().unwrap_or(&entry.file);
        let mut member = SkillInfo {
            target: entry.target,
            path: self.roots[entry.target].relative(folder),
            folder: folder.to_owned(),
            is_offered: self.roots[entry.target].is_offer,
            entry: entry.file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ..SkillInfo::default()
        };
        skill.inspect(|skill| member.learn(skill));
        member
    }

    /// Reads only what the rules about the library ask of a skill.
    fn summarize(&self, entry: &FoundSkill) -> SkillInfo {
        let member = self.member(entry, Skill::read(&entry.file).ok().as_ref());
        SkillInfo { contract: subject::contract::valid(&member.folder).map(Box::new), ..member }
    }

    /// Runs the rules about one skill, on it and on the skills inside it.
    fn examine(&self, entry: &FoundSkill) -> (SkillInfo, Examined) {
        self.examine_read(entry, Skill::read(&entry.file))
    }

    /// Like [`Self::examine`] for each of `entries`, but one step at a time for them all. The code and
    /// the tables of a step then stay in the processor's caches.
    fn examine_together<'e>(
        &self,
        entries: impl Iterator<Item = &'e FoundSkill>,
    ) -> Vec<(SkillInfo, Examined)> {
        let read: Vec<_> =
            entries.map(|entry| (entry, Source::read(&entry.file, Skill::MAX_BYTES))).collect();
        let parse = |(entry, source): (&'e FoundSkill, Result<_, _>)| {
            (entry, source.map(|it| Skill::parse(entry.file.clone(), it)))
        };
        let parsed: Vec<_> = read.into_iter().map(parse).collect();
        let skills = || parsed.iter().flat_map(|(_, skill)| skill);
        skills().for_each(|skill| _ = skill.body_tokens());
        skills().for_each(|skill| _ = skill.outline());
        skills().for_each(|skill| _ = skill.obligations());
        parsed.into_iter().map(|(entry, skill)| self.examine_read(entry, skill)).collect()
    }

    fn examine_read(
        &self,
        entry: &FoundSkill,
        skill: Result<Skill, ReadError>,
    ) -> (SkillInfo, Examined) {
        let mut member = self.member(entry, skill.as_ref().ok());
        let around = Surroundings {
            root: &self.roots[entry.target],
            confine: self.options.confine,
            judges_place: !self.roots[entry.target].is_offer,
            harness: self.options.harness.or(self.options.settings.harness),
            folders: &self.folders,
        };
        let (mut draft, bundle) = match &skill {
            Err(error) => {
                let boundary = around.confine.then_some(&*around.root.folder);
                (Examined::unreadable(&member, error), Bundle::list(&member.folder, boundary))
            }
            Ok(skill) => {
                let mut subject = Subject::load(skill, entry.listing.as_ref(), &around);
                let mut draft = Examined::of(&member, &subject);
                prose::check(&member, &mut subject, &around, &mut draft.findings);
                member.contract = subject.contract.and_then(|read| read.contract).map(Box::new);
                (draft, subject.bundle)
            }
        };
        nested::check(&member, &bundle, &around, |inner| self.holds(inner), &mut draft.findings);
        (member, draft)
    }

    /// Whether `folder` is one of the audit's skills, by whatever path that was found.
    fn holds(&self, folder: &Path) -> bool {
        let folders = self.skills.iter().filter_map(|skill| skill.file.parent());
        let real = self.real_folders.get_or_init(|| folders.map(real_path).collect());
        real.contains(&real_path(folder))
    }

    /// Runs the rules about the library.
    fn compare(&self, members: &[SkillInfo]) -> LibraryFindings {
        let listing = Listing::of(members);
        let faults = |(target, file): &(usize, PathBuf)| {
            let (target, root) = (*target, &self.roots[*target]);
            let is_foreign = self.options.confine || root.foreign;
            let is_left_out = self.options.settings.excludes(root, &root.relative(file))
                || is_foreign && !real_path(file).starts_with(real_path(&root.folder));
            let faults = if is_left_out { Vec::new() } else { manifests::faults(file) };
            faults.into_iter().map(move |fault| (target, fault))
        };
        let library = Library {
            manifest_faults: &self.manifests.par_iter().flat_map_iter(faults).collect::<Vec<_>>(),
            roots: self.roots,
            members,
            problems: &self.problems,
            listing,
            listing_budget: self.options.settings.listing_budget,
        };
        let mut compared = LibraryFindings { listing, ..LibraryFindings::default() };
        for rule in Rule::all() {
            let (Check::Library(check) | Check::Both(_, check)) = rule.check else { continue };
            let mut hits = Hits::default();
            check(&library, &mut hits);
            for hit in hits.0 {
                match &hit.place {
                    Location::Skill(index, file, mark) if self.skills[*index].reported => {
                        let at = members[*index].locate(file, *mark);
                        compared.by_skill.entry(*index).or_default().push(rule.finding(hit, at));
                    }
                    Location::Collection(target, file, mark) if self.in_shard(file) => {
                        let (target, file, (span, position)) =
                            (*target, file.clone(), mark.unzip());
                        let at = Located { target, skill: None, file, position, span };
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
struct LibraryFindings {
    listing: Listing,
    /// By the skill's index in the audit.
    by_skill: FxHashMap<usize, Vec<Finding>>,
    /// The findings that belong to no skill.
    collection: Vec<Finding>,
}
