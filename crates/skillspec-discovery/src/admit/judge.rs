//! Gathers the objections to each offered skill, and asks the policy which of them refuse it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_doctor::reach::{self, Reach};
use skillspec_doctor::{
    Audit, AuditError, Finding, Group, Options, Root, Rule, Severity, SkillReport, budget, licence,
};
use skillspec_harness::{Installed, Inventory, loader};
use skillspec_parser::{SKILL_FILE, Skill, Source, files, nearest, text};

use super::offer::{FileHashes, SkillFiles};
use super::{
    Admission, Concern, Judged, Objection, Offer, Plugin, Policy, Register, Standing, Update,
    collisions,
};

/// Why an offer could not be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdmitError {
    /// The target could not be read.
    #[error(transparent)]
    Audit(#[from] AuditError),
    /// A temporary copy of a skill with outward links could not be made.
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
        root.foreign = true;
        let harness = self.inventory.harness;
        let confine = offer.clone.is_some();
        let options = Options { harness: Some(harness), confine, ..Options::default() };
        let report = Audit::find(std::slice::from_ref(&root), &options)?.run(&|| ());
        let audited = select(report.ranked(), offer)?;

        let examine = |(skill, findings): &(&SkillReport, &[Finding])| {
            self.examine(offer, &root, skill, findings)
        };
        let examined: Vec<_> = audited.par_iter().map(examine).collect::<Result<_, _>>()?;
        let (mut judged, skills, namesakes): (Vec<_>, Vec<_>, Vec<_>) =
            examined.into_iter().collect();
        self.check_duplicate_names(&mut judged);
        let plugins = self.check_plugins(offer, &root, &mut judged);
        self.check_collisions(&skills, &namesakes, &mut judged);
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

    fn object(&self, skill: &mut Judged, concern: Concern, message: String) {
        let refuses = self.policy.refuses(concern);
        skill.admitted &= !refuses;
        skill.objections.push(Objection { concern, refuses, message });
    }

    /// Makes the checks that do not depend on the other skills on offer. Also returns the
    /// installed skill of the same name, if there is one.
    fn examine(
        &self,
        offer: &Offer,
        root: &Root,
        audited: &SkillReport,
        findings: &[Finding],
    ) -> Result<(Judged, Skill, Option<&Installed>), AdmitError> {
        let folder = root.join(&audited.path);
        let entry = folder.join(SKILL_FILE);
        // The audit has a finding for an entry file that cannot be read.
        let skill =
            Skill::read(&entry).unwrap_or_else(|_| Skill::parse(entry, Source::from_text("")));
        let SkillFiles { contents, reach, outward } = SkillFiles::of(&folder)?;
        let licence = licence::find(&folder, offer.root);
        let from_target = |file: &Path| files::slashed(&files::relative(file, &root.folder));
        let mut judged = Judged {
            name: skill.name().to_owned(),
            path: audited.path.clone(),
            plugin: None,
            admitted: true,
            standing: Standing::New,
            score: audited.score,
            level: audited.level,
            licence: licence.as_ref().and_then(|licence| licence.spdx),
            licence_file: licence.map(|licence| from_target(&licence.file)),
            hash: contents.hash(),
            reach,
            update: None,
            objections: Vec::new(),
            findings: findings.to_vec(),
            replaces: None,
            installed: None,
            backup: None,
            origin: offer.origin_of(&folder),
            folder,
        };
        self.check_audit(&mut judged, findings);
        for link in outward {
            self.object(&mut judged, Concern::Trust, format!("{link} links out of the skill"));
        }
        self.check_licence(&mut judged, skill.frontmatter().text("license"));
        if let Some(denied) = listed(self.policy.denied(&judged.reach)) {
            self.object(&mut judged, Concern::Reach, format!("it touches {denied}"));
        }
        let namesake = self.namesake(&judged.name);
        if let Some(other) = namesake {
            self.check_namesake(&mut judged, &contents, other);
        }
        Ok((judged, skill, namesake))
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
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            let Finding { file, message, rule, .. } = finding;
            let file = file.strip_prefix(&format!("{}/", skill.path)).unwrap_or(file);
            self.object(skill, concern, format!("{message} ({rule}, {file}{line})"));
        }
        let (score, most) = (skill.score, self.policy.max_score);
        if score > most {
            self.object(skill, Concern::Risk, format!("its risk score is {score}, over {most}"));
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
            self.object(skill, Concern::Licence, format!("{fact}; the policy allows {allowed}"));
        } else if skill.licence.is_none() {
            self.object(skill, Concern::Unlicensed, fact);
        }
    }

    fn namesake(&self, name: &str) -> Option<&Installed> {
        let is_named = |other: &&Installed| {
            other.plugin.is_none()
                && (other.id.eq_ignore_ascii_case(name) || other.skill.name() == name)
        };
        self.inventory.skills.iter().find(is_named)
    }

    fn check_namesake(&self, skill: &mut Judged, contents: &FileHashes, other: &Installed) {
        let place = other.path.display();
        if other.command {
            skill.standing = Standing::Namesake;
            return self.object(skill, Concern::Name, format!("the command {place} has its name"));
        }
        skill.replaces = Some(other.folder().to_owned());
        let SkillFiles { contents: old, reach: old_reach, .. } = SkillFiles::read(other.folder());
        let known = self.register.of(other.folder());
        // A compiled library may have shortened the installed copy, so the record counts too.
        if old == *contents || known.is_some_and(|known| known.hash == skill.hash) {
            skill.standing = Standing::Unchanged;
            return;
        }
        skill.standing = Standing::Update;
        if known.is_none_or(|known| known.origin != skill.origin) {
            skill.standing = Standing::Namesake;
            let from = known.map_or("an unknown source", |known| &known.origin);
            self.object(skill, Concern::Name, format!("{place}, from {from}, has its name"));
        }
        let new_reach = skill.reach.beyond(&old_reach);
        if let Some(names) = listed(names_in(&new_reach)) {
            self.object(skill, Concern::NewReach, format!("it newly touches {names}"));
        }
        skill.update = Some(Update {
            from_commit: known.and_then(|known| known.commit.clone()),
            added: contents.beyond(&old),
            changed: contents.changed_from(&old),
            removed: old.beyond(contents),
            new_reach,
        });
    }

    /// Refuses a skill that has the name of a different one on offer. They would need the same
    /// folder, so no policy can accept this.
    fn check_duplicate_names(&self, skills: &mut [Judged]) {
        let mut first: BTreeMap<String, (String, String)> = BTreeMap::new();
        for skill in skills {
            let own = || (skill.path.clone(), skill.hash.clone());
            let (path, hash) = first.entry(skill.name.to_lowercase()).or_insert_with(own);
            if *hash != skill.hash {
                let message = format!("{path} in the same target has its name");
                skill.objections.push(Objection { concern: Concern::Name, refuses: true, message });
                skill.admitted = false;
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
                    self.object(skill, Concern::Reach, format!("its plugin touches {denied}"));
                }
            }
            Plugin { name, path: files::slashed(&files::relative(&folder, &root.folder)), reach }
        };
        members.into_iter().map(judge).collect()
    }

    fn check_collisions(
        &self,
        new: &[Skill],
        replaced: &[Option<&Installed>],
        judged: &mut [Judged],
    ) {
        let stays = |other: &&Installed| {
            other.loading.loads()
                && !other.shadowed
                && replaced.iter().flatten().all(|r| r.path != other.path)
        };
        let installed: Vec<_> = self.inventory.skills.iter().filter(stays).collect();
        for (own, concern, message) in collisions::find(new, &installed) {
            self.object(&mut judged[own], concern, message);
        }
    }

    fn check_budget(&self, skills: Vec<Skill>, judged: &mut [Judged]) -> budget::Fit {
        let arrives = |skill: &Judged| skill.admitted && skill.standing != Standing::Unchanged;
        let (skills, judged): (Vec<_>, Vec<_>) =
            skills.into_iter().zip(judged).filter(|(_, skill)| arrives(skill)).unzip();
        let fit = budget::fit(self.inventory, &skills);
        let pushed_out = listed(fit.pushed_out.iter().map(String::as_str).collect());
        for skill in judged.into_iter().filter(|_| !self.compiled) {
            if fit.unlisted.contains(&skill.name) {
                let message = "the listing has no room for its whole description".to_owned();
                self.object(skill, Concern::Budget, message);
            } else if let Some(names) = &pushed_out {
                self.object(skill, Concern::Budget, format!("the listing would cut {names}"));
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
    let is_named =
        |skill: &SkillReport, name: &String| skill.title() == name || skill.path == *name;
    if let Some(name) = offer.only.iter().find(|name| !all.iter().any(|(s, _)| is_named(s, name))) {
        let nearest = nearest(name, all.iter().map(|(skill, _)| skill.title())).map(str::to_owned);
        return Err(AdmitError::UnknownSkill { name: name.clone(), nearest });
    }
    all.retain(|(skill, _)| offer.only.is_empty() || offer.only.iter().any(|n| is_named(skill, n)));
    all.sort_by_key(|(skill, _)| &skill.path);
    Ok(all)
}

fn names_in(reach: &Reach) -> Vec<&str> {
    let kinds = [&reach.programs, &reach.hosts, &reach.paths, &reach.variables];
    kinds.into_iter().flatten().map(String::as_str).collect()
}

/// `a, b, c and 4 more`; `None` for no names.
fn listed(names: Vec<&str>) -> Option<String> {
    const SHOWN: usize = 6;
    (!names.is_empty()).then(|| text::list_and_more(names, SHOWN))
}
