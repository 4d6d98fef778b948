//! The record of use, set against the skills that are installed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_discovery::Policy;
use skillspec_harness::changes::Manifest;
use skillspec_harness::{Harness, Installed, Machine, Visibility, is_facade};
use skillspec_index::usage::{Filter, SkillUse};
use skillspec_parser::{files, tokens};

use super::UsageOptions;

/// Use, misses and dead weight.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct UsageReport {
    /// The project whose use is counted; null for all of the user's.
    pub project: Option<String>,
    /// The days that are counted; null for all.
    pub days: Option<u32>,
    /// All the skills together.
    pub summary: Totals,
    /// The most used first, then the heaviest.
    pub skills: Vec<SkillRow>,
    /// The most dead weight first. Skills outside any plugin come under a null name.
    pub plugins: Vec<Group>,
    /// Likewise, by domain.
    pub domains: Vec<Group>,
    /// Uses by model, where the model is known.
    pub models: BTreeMap<String, usize>,
}

/// One skill and its use.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SkillRow {
    /// Its name in the listing.
    pub name: String,
    /// The plugin that brings it.
    pub plugin: Option<String>,
    /// The domain that `library compile` puts it in; null for none.
    pub domain: Option<String>,
    /// False for a skill that was used, and is built in, removed, or another project's.
    pub installed: bool,
    /// Agent sessions that used it.
    pub uses: usize,
    /// A date in UTC.
    pub last_used: Option<String>,
    /// Sessions in which the router named it.
    pub suggested: usize,
    /// Those in which it was then not loaded.
    pub misses: usize,
    /// Runs of its contract that passed.
    pub passed: usize,
    /// Runs that failed.
    pub failed: usize,
    /// Runs that ended unproven.
    pub unproven: usize,
    /// Estimated o200k tokens of its whole entry in a listing.
    pub entry_tokens: usize,
    /// As much of that as its visibility asks the client to list.
    pub listing_tokens: usize,
    /// Its uses by model, where the model is known.
    pub models: BTreeMap<String, usize>,
}

/// The figures of several skills together.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Totals {
    /// Installed skills.
    pub skills: usize,
    /// Those with any use.
    pub used: usize,
    /// The sum of their uses.
    pub uses: usize,
    /// The sum of their suggestions.
    pub suggested: usize,
    /// The sum of their misses.
    pub misses: usize,
    /// Misses over suggestions; null without suggestions.
    pub miss_rate: Option<f64>,
    /// The sum of their listing tokens.
    pub listing_tokens: usize,
    /// The listing tokens of skills with no use and no miss.
    pub dead_weight_tokens: usize,
}

/// The skills of one plugin or domain.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Group {
    /// The plugin or the domain.
    pub name: Option<String>,
    /// Their figures.
    #[serde(flatten)]
    pub totals: Totals,
}

impl UsageReport {
    pub(super) fn new(
        machine: &Machine,
        policy: &Policy,
        options: &UsageOptions,
        filter: &Filter,
        used: Vec<SkillUse>,
    ) -> Self {
        let mut used: BTreeMap<_, _> = used.into_iter().map(|u| (u.skill.clone(), u)).collect();
        let (installed, domains) = installed(machine, policy, options.harness);
        let (installed, facades): (Vec<_>, Vec<_>) =
            installed.into_iter().partition(|one| !is_facade(&one.skill));
        facades.iter().for_each(|facade| drop(used.remove(&facade.id)));
        let mut skills: Vec<SkillRow> =
            installed.par_iter().map(|one| SkillRow::unused(one, &domains)).collect();
        // A client may report a skill by its declared name or by its folder's.
        for name in [|one: &Installed| one.id.clone(), Installed::declared_id, Installed::folder_id]
        {
            for (row, one) in skills.iter_mut().zip(&installed) {
                used.remove(&name(one)).into_iter().for_each(|record| row.add(record));
            }
        }
        for (name, record) in used {
            let plugin = name.split_once(':').map(|(plugin, _)| plugin.to_owned());
            let mut row = SkillRow { name, plugin, ..SkillRow::default() };
            row.add(record);
            skills.push(row);
        }
        let weight = |row: &SkillRow| (row.uses, row.misses, row.listing_tokens);
        skills.sort_by(|a, b| weight(b).cmp(&weight(a)).then_with(|| a.name.cmp(&b.name)));
        let mut models = BTreeMap::new();
        skills.iter().for_each(|row| add_counts(&mut models, row.models.clone()));
        Self {
            project: filter.project.as_deref().map(files::slashed),
            days: options.days,
            summary: Totals::of(&skills.iter().collect::<Vec<_>>()),
            plugins: groups(&skills, |row| &row.plugin),
            domains: groups(&skills, |row| &row.domain),
            skills,
            models,
        }
    }
}

/// The domain of each skill that a compile would place, by entry file.
type Domains = HashMap<PathBuf, Option<String>>;

/// The skills of the clients on this machine, each id once, and their domains.
fn installed(
    machine: &Machine,
    policy: &Policy,
    only: Option<Harness>,
) -> (Vec<Installed>, Domains) {
    let wanted = |harness: &Harness| only.map_or(harness.is_present(machine), |o| o == *harness);
    let mut clients: Vec<Harness> = Harness::ALL.iter().copied().filter(wanted).collect();
    if clients.is_empty() {
        clients = Harness::ALL.to_vec();
    }
    let (mut ids, mut paths) = (HashSet::new(), HashSet::new());
    let (mut all, mut domains) = (Vec::new(), Domains::new());
    let manifest = Manifest::read(machine).unwrap_or_default();
    for harness in clients {
        let mut new = harness.inventory(machine).skills;
        new.retain(|one| {
            one.loading.loads()
                && !one.shadowed
                && paths.insert(one.path.clone())
                && ids.insert(one.id.clone())
        });
        if !new.is_empty() {
            let mut placed = skillspec_discovery::domains(machine, &manifest, harness, policy);
            domains.extend(new.iter().filter_map(|one| placed.remove_entry(&one.path)));
        }
        all.append(&mut new);
    }
    (all, domains)
}

fn add_counts(to: &mut BTreeMap<String, usize>, counts: BTreeMap<String, usize>) {
    counts.into_iter().for_each(|(key, n)| *to.entry(key).or_default() += n);
}

impl SkillRow {
    fn unused(one: &Installed, domains: &Domains) -> Self {
        let entry_tokens =
            tokens::estimate(&format!("- {}: {}\n", one.id, one.loading.description));
        Self {
            name: one.id.clone(),
            plugin: one.plugin.clone(),
            domain: domains
                .get(&one.path)
                .cloned()
                .unwrap_or_else(|| super::domain(one.skill.name(), &one.loading.description)),
            installed: true,
            entry_tokens,
            listing_tokens: match one.visibility {
                Visibility::Listed => entry_tokens,
                Visibility::NameOnly => tokens::estimate(&format!("- {}\n", one.id)),
                _ => 0,
            },
            ..Self::default()
        }
    }

    fn add(&mut self, record: SkillUse) {
        let last = record.uses.last().and_then(|at| jiff::Timestamp::from_second(*at).ok());
        self.last_used = self.last_used.take().max(last.map(|at| at.strftime("%F").to_string()));
        self.domain = self.domain.take().or(record.domain.filter(|_| !self.installed));
        self.uses += record.uses.len();
        self.suggested += record.suggested;
        self.misses += record.misses.len();
        self.passed += record.passed;
        self.failed += record.failed;
        self.unproven += record.unproven;
        add_counts(&mut self.models, record.models);
    }

    /// Whether it was neither used nor missed.
    pub fn is_idle(&self) -> bool {
        self.uses + self.misses == 0
    }
}

impl Totals {
    fn of(rows: &[&SkillRow]) -> Self {
        let sum = |value: fn(&SkillRow) -> usize| rows.iter().map(|row| value(row)).sum::<usize>();
        let (suggested, misses) = (sum(|row| row.suggested), sum(|row| row.misses));
        Self {
            skills: sum(|row| row.installed.into()),
            used: sum(|row| (row.installed && row.uses > 0).into()),
            uses: sum(|row| row.uses),
            suggested,
            misses,
            miss_rate: (suggested > 0).then(|| misses as f64 / suggested as f64),
            listing_tokens: sum(|row| row.listing_tokens),
            dead_weight_tokens: sum(|row| if row.is_idle() { row.listing_tokens } else { 0 }),
        }
    }
}

fn groups(skills: &[SkillRow], key: fn(&SkillRow) -> &Option<String>) -> Vec<Group> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    skills.iter().for_each(|row| rows.entry(key(row)).or_default().push(row));
    let group = |(name, rows): (&Option<String>, Vec<_>)| Group {
        name: name.clone(),
        totals: Totals::of(&rows),
    };
    let mut groups: Vec<Group> = rows.into_iter().map(group).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.totals.dead_weight_tokens));
    groups
}
