//! Gathers the objections to each offered skill, and asks the policy which of them refuse it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_doctor::inspection::{Flows, Risk};
use skillspec_doctor::licence::{self, Licence};
use skillspec_doctor::reach::{self, Reach};
use skillspec_doctor::{
    Audit, AuditError, Finding, Group, Options, Root, Rule, Severity, SkillReport, budget,
};
use skillspec_harness::loader::{self, Digests};
use skillspec_harness::{Installed, Inventory, Outcome};
use skillspec_parser::{SKILL_FILE, Skill, Source, files, nearest, text};

use super::namesake::Namesakes;
use super::offer::SkillFiles;
use super::{
    Admission, Concern, Judged, Objection, Offer, Plugin, Policy, Register, Standing, collisions,
    needs, signature,
};

/// How many of the risks that only a reading of every file finds are named for one skill.
const MAX_RISKS: usize = 20;

/// Why an offer could not be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdmitError {
    /// The target could not be read.
    #[error(transparent)]
    Audit(#[from] AuditError),
    /// A skill's files could not be listed.
    #[error(transparent)]
    Copy(#[from] loader::Error),
    /// The target, named here, holds no skill.
    #[error("`{0}` holds no skill")]
    Empty(String),
    /// A skill that was asked for is not in the target.
    #[error("the target has no skill `{name}`")]
    UnknownSkill {
        /// The name that was asked for.
        name: String,
        /// A similar name that the target has.
        nearest: Option<String>,
    },
}

/// The library that an offer would join, and the rules for joining it.
pub struct Gate<'a> {
    /// The skills that the client has installed.
    pub inventory: &'a Inventory,
    /// Where the skills that were admitted earlier came from.
    pub register: &'a Register,
    /// Which objections refuse a skill.
    pub policy: &'a Policy,
    /// Whether the library is compiled. It is then compiled again after an installation, so a full
    /// listing is no objection.
    pub compiled: bool,
}

impl Gate<'_> {
    /// Audits the offered skills, compares them with the installed ones, and decides on each.
    /// Nothing is installed.
    pub fn judge(&self, offer: &Offer) -> Result<Admission, AdmitError> {
        let mut root = Root::new(offer.path);
        (root.foreign, root.is_offer) = (true, true);
        let harness = self.inventory.harness;
        let confine = offer.clone.is_some();
        let options = Options { harness: Some(harness), confine, ..Options::default() };
        let report = Audit::find(std::slice::from_ref(&root), &options)?.run(&|| ());
        let audited = select(report.ranked(), offer)?;

        let folders: Vec<_> = audited.iter().map(|(skill, _)| root.join(&skill.path)).collect();
        let licences =
            licence::find_each(&folders.iter().map(|it| &**it).collect::<Vec<_>>(), offer.root);
        let namesakes = Namesakes::of(self);
        let examine = |(audited, licence)| self.examine(offer, &root, audited, licence, &namesakes);
        let examined: Vec<_> =
            audited.into_par_iter().zip(licences).map(examine).collect::<Result<_, _>>()?;
        let (mut judged, skills, flows): (Vec<_>, Vec<_>, Vec<_>) = examined.into_iter().collect();
        self.check_duplicate_names(&mut judged);
        // `add` installs nothing of a plugin but its skills.
        let plugins = match self.policy.for_packages {
            true => Vec::new(),
            false => self.check_plugins(offer, &root, &mut judged),
        };
        self.check_collisions(&skills, &flows, &namesakes, &mut judged);
        self.check_named_skills(&report.skills, &skills, &namesakes, &mut judged);
        let budget = self.check_budget(skills, &mut judged);
        Ok(Admission {
            source: offer.source.to_owned(),
            commit: offer.clone.map(|(_, commit)| commit.to_owned()),
            harness,
            admitted: judged.iter().all(|skill| skill.admitted),
            budget,
            compiled: self.compiled,
            plugins,
            skills: judged,
        })
    }

    /// Makes the checks that do not depend on the other skills on offer.
    fn examine(
        &self,
        offer: &Offer,
        root: &Root,
        (audited, findings): Audited,
        licence: Option<Licence>,
        namesakes: &Namesakes,
    ) -> Result<(Judged, Skill, Flows), AdmitError> {
        let folder = root.join(&audited.path);
        let entry = folder.join(SKILL_FILE);
        // The audit has a finding for an entry file that cannot be read.
        let skill =
            Skill::read(&entry).unwrap_or_else(|_| Skill::parse(entry, Source::from_text("")));
        let mut own = SkillFiles::read(&folder, offer.root)?;
        let digests = Digests::of(&own.folder);
        let (signature, signature_faults) = signature::check(&own, &digests).unzip();
        let from_target = |file: &Path| files::slashed(&files::relative(file, &root.folder));
        let mut judged = Judged {
            name: loader::installed_name(&skill).to_owned(),
            path: audited.path.clone(),
            plugin: None,
            admitted: true,
            standing: Standing::New,
            score: audited.score,
            level: audited.level,
            licence: licence.as_ref().and_then(|licence| licence.spdx),
            licence_file: licence.map(|licence| from_target(&licence.file)),
            hash: digests.hash(),
            signature,
            reach: std::mem::take(&mut own.inspection.reach),
            update: None,
            objections: Vec::new(),
            findings: findings.to_vec(),
            replaces: None,
            installed: None,
            backup: None,
            files: Default::default(),
            origin: offer.origin_of(&folder),
            folder,
        };
        self.check_audit(&mut judged, findings);
        self.check_loading(&mut judged, &skill);
        self.check_risks(&mut judged, &own.inspection.risks, findings);
        let unsigned = signature_faults.into_iter().flatten().map(|fault| (Concern::Trust, fault));
        for (concern, message) in unsigned.chain(needs::files(&skill, &own, findings)) {
            self.policy.object(&mut judged, concern, message);
        }
        self.check_licence(&mut judged, skill.frontmatter().text("license"));
        if let Some(denied) = listed(self.policy.denied(&judged.reach)) {
            self.policy.object(&mut judged, Concern::Reach, format!("it touches {denied}"));
        }
        if let Some(other) = namesakes.get(&judged.name) {
            self.check_namesake(&mut judged, &own, other);
        }
        judged.files = own.folder;
        Ok((judged, skill, own.inspection.flows))
    }

    fn check_audit(&self, skill: &mut Judged, findings: &[Finding]) {
        for finding in findings.iter().filter(|finding| finding.severity >= Severity::Warning) {
            let group = Rule::find(finding.rule).ok().map(|rule| rule.group);
            let concern = match (finding.rule, group) {
                // These have concerns of their own.
                ("licence-missing" | "duplicate-name", _) => continue,
                (_, Some(Group::Trust)) => Concern::Trust,
                _ if finding.severity == Severity::Error => Concern::Broken,
                _ => continue,
            };
            let Finding { message, rule, line, .. } = finding;
            let message = placed(message, rule, file_in(skill, finding), *line);
            self.policy.object(skill, concern, message);
        }
        let (score, most) = (skill.score, self.policy.max_score);
        if score > most {
            self.policy.object(
                skill,
                Concern::Risk,
                format!("its risk score is {score}, over {most}"),
            );
        }
    }

    /// Refuses a skill that the client would skip, or list without its description.
    fn check_loading(&self, judged: &mut Judged, skill: &Skill) {
        let client = self.inventory.harness;
        let loading = client.load(skill);
        let is_undescribed = skill.description().is_none_or(|own| {
            loading.outcome == Outcome::Misread && !own.starts_with(&loading.description)
        });
        let what = match loading.loads() {
            _ if !loader::is_folder_name(&judged.name) => {
                return refuse_outright(
                    judged,
                    Concern::Broken,
                    "its name cannot be that of a folder".to_owned(),
                );
            }
            true if is_undescribed => "list it without its description",
            true => return,
            false => "not load it",
        };
        if !judged.objections.iter().any(|it| it.concern == Concern::Broken && it.is_grave) {
            let reason = loading.reason.unwrap_or("it has no description");
            self.policy.refuse(
                judged,
                Concern::Broken,
                format!("{} would {what}: {reason}", client.label()),
            );
        }
    }

    /// Objects to the `risks` that the audit has not reported already.
    fn check_risks(&self, skill: &mut Judged, risks: &[Risk], findings: &[Finding]) {
        let objected = findings.iter().filter(|it| it.severity >= Severity::Warning);
        let known: FxHashSet<_> = objected.map(|it| (it.rule, file_in(skill, it))).collect();
        let new =
            risks.iter().filter(|it| it.line.is_none() || !known.contains(&(it.rule, &*it.file)));
        for Risk { rule, file, line, message } in new.take(MAX_RISKS) {
            self.policy.object(skill, Concern::Trust, placed(message, rule, file, *line));
        }
    }

    fn check_licence(&self, skill: &mut Judged, claim: Option<&str>) {
        let fact = match (skill.licence, &skill.licence_file, claim) {
            (Some(spdx), ..) => format!("its licence is {spdx}"),
            (None, Some(file), _) => format!("{file} is not a known open licence"),
            (None, None, Some(claim)) => format!("it claims {claim:?}, but has no licence file"),
            (None, None, None) => "it has no licence file".to_owned(),
        };
        if !self.policy.allows_licence(skill.licence) {
            let allowed = self.policy.licences.join(", ");
            self.policy.object(
                skill,
                Concern::Licence,
                format!("{fact}; the policy allows {allowed}"),
            );
        } else if skill.licence.is_none() {
            self.policy.object(skill, Concern::Unlicensed, fact);
        }
    }

    /// Refuses a skill that has the name of a different one on offer. They would need the same
    /// folder, so no policy can accept this.
    fn check_duplicate_names(&self, skills: &mut [Judged]) {
        let mut first: BTreeMap<String, (String, String)> = BTreeMap::new();
        for skill in skills {
            let own = || (skill.path.clone(), skill.hash.clone());
            let (path, hash) = first.entry(skill.name.to_lowercase()).or_insert_with(own);
            if *hash != skill.hash {
                let message =
                    format!("{path} in the same target has its name; `--skill PATH` takes one");
                refuse_outright(skill, Concern::Name, message);
            }
        }
    }

    fn check_plugins(&self, offer: &Offer, root: &Root, skills: &mut [Judged]) -> Vec<Plugin> {
        let mut members: BTreeMap<(String, PathBuf), Vec<&mut Judged>> = BTreeMap::new();
        for skill in skills {
            // If only the skill is offered, and not the plugin around it, the rest of the plugin is
            // not installed and does not count.
            let offered = |(_, folder): &(_, PathBuf)| folder.starts_with(&root.folder);
            if let Some(plugin) = offer.plugin_of(&skill.folder).filter(offered) {
                members.entry(plugin).or_default().push(skill);
            }
        }
        let judge = |((name, folder), members): ((String, PathBuf), Vec<&mut Judged>)| {
            let reach = members.iter().fold(reach::of(&folder), |rest, s| rest.beyond(&s.reach));
            let denied = listed(self.policy.denied(&reach));
            for skill in members {
                skill.plugin = Some(name.clone());
                if let Some(denied) = &denied {
                    self.policy.object(
                        skill,
                        Concern::Reach,
                        format!("its plugin touches {denied}"),
                    );
                }
            }
            Plugin { name, path: files::slashed(&files::relative(&folder, &root.folder)), reach }
        };
        members.into_iter().map(judge).collect()
    }

    fn check_collisions(
        &self,
        new: &[Skill],
        flows: &[Flows],
        namesakes: &Namesakes,
        judged: &mut [Judged],
    ) {
        let replaced = judged.iter().filter_map(|skill| namesakes.get(&skill.name));
        let replaced: FxHashSet<_> = replaced.map(|other| &other.id).collect();
        let stays = |other: &&Installed| {
            other.loading.loads() && !other.shadowed && !replaced.contains(&other.id)
        };
        let installed: Vec<_> = self.inventory.skills.iter().filter(stays).collect();
        for (own, concern, message) in
            collisions::find(new, &flows.iter().collect::<Vec<_>>(), &installed)
        {
            self.policy.object(&mut judged[own], concern, message);
        }
    }

    /// Notes each skill that names another of the target's, if that would not be installed.
    fn check_named_skills(
        &self,
        all: &[SkillReport],
        new: &[Skill],
        namesakes: &Namesakes,
        judged: &mut [Judged],
    ) {
        let mut absent: FxHashSet<_> = all
            .iter()
            .map(SkillReport::title)
            .filter(|name| namesakes.get(name).is_none())
            .collect();
        for skill in judged.iter().filter(|skill| skill.admitted) {
            absent.remove(&*skill.name);
        }
        for (skill, judged) in
            new.iter().zip(judged).filter(|(_, it)| it.admitted && !absent.is_empty())
        {
            if let Some(names) = listed(needs::skills(skill, &absent)) {
                let message =
                    format!("it names skills of its source that are not installed: {names}");
                self.policy.object(judged, Concern::Needs, message);
            }
        }
    }

    fn check_budget(&self, skills: Vec<Skill>, judged: &mut [Judged]) -> budget::Fit {
        let arrives = |skill: &Judged| skill.admitted && skill.standing != Standing::Unchanged;
        let (skills, judged): (Vec<_>, Vec<_>) =
            skills.into_iter().zip(judged).filter(|(_, skill)| arrives(skill)).unzip();
        let fit = budget::fit(self.inventory, &skills);
        let pushed_out = listed(fit.pushed_out.iter().map(String::as_str).collect());
        let unlisted: FxHashSet<_> = fit.unlisted.iter().collect();
        for skill in judged.into_iter().filter(|_| !self.compiled) {
            if unlisted.contains(&skill.name) {
                let message = "the listing has no room for its whole description".to_owned();
                self.policy.object(skill, Concern::Budget, message);
            } else if let Some(names) = &pushed_out {
                self.policy.object(
                    skill,
                    Concern::Budget,
                    format!("the listing would cut {names}"),
                );
            }
        }
        fit
    }
}

type Audited<'a> = (&'a SkillReport, &'a [Finding]);

/// The skills that were asked for, in the order of their paths.
fn select<'a>(mut all: Vec<Audited<'a>>, offer: &Offer) -> Result<Vec<Audited<'a>>, AdmitError> {
    if all.is_empty() {
        return Err(AdmitError::Empty(offer.source.to_owned()));
    }
    let mut by_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    all.iter().for_each(|(skill, _)| by_name.entry(skill.title()).or_default().push(&skill.path));
    // A path names one skill, even if others have it as their name.
    by_name.extend(all.iter().map(|(skill, _)| (&*skill.path, vec![&*skill.path])));
    let mut wanted: FxHashSet<&str> = FxHashSet::default();
    for name in offer.only {
        wanted.extend(by_name.get(&**name).ok_or_else(|| AdmitError::UnknownSkill {
            name: name.clone(),
            nearest: nearest(name, all.iter().map(|(skill, _)| skill.title())).map(str::to_owned),
        })?);
    }
    all.retain(|(skill, _)| offer.only.is_empty() || wanted.contains(&*skill.path));
    all.sort_by_key(|(skill, _)| &skill.path);
    Ok(all)
}

/// Refuses `skill` for something that no policy can accept.
fn refuse_outright(skill: &mut Judged, concern: Concern, message: String) {
    skill.objections.push(Objection { concern, refuses: true, message, is_grave: false });
    skill.admitted = false;
}

/// The file of `finding`, from the folder of `skill`.
fn file_in<'a>(skill: &Judged, finding: &'a Finding) -> &'a str {
    let inside = finding.file.strip_prefix(&skill.path).and_then(|rest| rest.strip_prefix('/'));
    inside.unwrap_or(&finding.file)
}

fn placed(message: &str, rule: &str, file: &str, line: Option<usize>) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{message} ({rule}, {file}{line})")
}

pub(super) fn names_in(reach: &Reach) -> Vec<&str> {
    let kinds = [&reach.programs, &reach.hosts, &reach.paths, &reach.variables];
    kinds.into_iter().flatten().map(String::as_str).collect()
}

/// `a, b, c and 4 more`; `None` for no names.
pub(super) fn listed(names: Vec<&str>) -> Option<String> {
    const SHOWN: usize = 6;
    (!names.is_empty()).then(|| text::list_and_more(names, SHOWN))
}
