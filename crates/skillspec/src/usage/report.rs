//! The record of use, set against the skills that are installed.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Harness, Installed, Visibility, is_facade};
use skillspec_index::usage::{Filter, SkillUse};
use skillspec_parser::{files, tokens};

use crate::env::Env;
use crate::output::{Document, count, number};

/// Use, misses and dead weight.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    /// The project whose use is counted; null for all of the user's.
    project: Option<String>,
    /// The days that are counted; null for all.
    days: Option<u32>,
    pub(super) summary: Totals,
    /// The most used first, then the heaviest.
    pub(super) skills: Vec<SkillRow>,
    /// The most dead weight first. Skills outside any plugin come under a null name.
    pub(super) plugins: Vec<Group>,
    /// Likewise, by domain.
    pub(super) domains: Vec<Group>,
    /// Uses by model, where the model is known.
    models: BTreeMap<String, usize>,
}

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.usage/v1";
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct SkillRow {
    pub(super) name: String,
    pub(super) plugin: Option<String>,
    pub(super) domain: Option<String>,
    /// False for a skill that was used, and is built in, removed, or another project's.
    pub(super) installed: bool,
    /// Agent sessions that used it.
    pub(super) uses: usize,
    /// A date in UTC.
    pub(super) last_used: Option<String>,
    /// Sessions in which the router named it.
    pub(super) suggested: usize,
    /// Those in which it was then not loaded.
    pub(super) misses: usize,
    /// Runs of its contract, by verdict.
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) unproven: usize,
    /// Estimated o200k tokens of its whole entry in a listing.
    pub(super) entry_tokens: usize,
    /// As much of that as its visibility asks the client to list.
    pub(super) listing_tokens: usize,
    models: BTreeMap<String, usize>,
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Totals {
    /// Installed skills.
    pub(super) skills: usize,
    /// Those with any use.
    pub(super) used: usize,
    pub(super) uses: usize,
    pub(super) suggested: usize,
    pub(super) misses: usize,
    /// Misses over suggestions; null without suggestions.
    miss_rate: Option<f64>,
    pub(super) listing_tokens: usize,
    /// The listing tokens of skills with no use and no miss.
    pub(super) dead_weight_tokens: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Group {
    pub(super) name: Option<String>,
    #[serde(flatten)]
    pub(super) totals: Totals,
}

impl Report {
    pub(super) fn new(env: &Env, args: &super::Args, filter: &Filter, used: Vec<SkillUse>) -> Self {
        let mut used: BTreeMap<_, _> = used.into_iter().map(|u| (u.skill.clone(), u)).collect();
        let (installed, facades): (Vec<_>, Vec<_>) =
            installed(env, args.harness).into_iter().partition(|one| !is_facade(&one.skill));
        facades.iter().for_each(|facade| drop(used.remove(&facade.id)));
        let mut skills: Vec<SkillRow> = installed.par_iter().map(SkillRow::unused).collect();
        // A client may report a skill by its declared name or by its folder's.
        for name in [|one: &Installed| one.id.clone(), declared_name, folder_name] {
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
            days: args.days,
            summary: Totals::of(&skills.iter().collect::<Vec<_>>()),
            plugins: groups(&skills, |row| &row.plugin),
            domains: groups(&skills, |row| &row.domain),
            skills,
            models,
        }
    }

    /// The whole report in two or three sentences.
    pub(super) fn headline(&self) -> Vec<String> {
        let Totals {
            skills,
            used,
            uses,
            suggested,
            misses,
            listing_tokens,
            dead_weight_tokens,
            ..
        } = self.summary;
        let place = if self.project.is_some() { " in this project" } else { "" };
        let time = self.days.map(|days| format!(" in the last {}", count(days as usize, "day")));
        let (all, times) = (count(skills, "installed skill"), count(uses, "use"));
        let mut lines = vec![format!(
            "{} of {all} used{place}{} ({times}).",
            number(used),
            time.unwrap_or_default()
        )];
        if listing_tokens > 0 {
            let (dead, whole) = (number(dead_weight_tokens), number(listing_tokens));
            let share = percent(dead_weight_tokens, listing_tokens);
            lines.push(format!("Dead weight: {dead} of about {whole} listing tokens ({share})."));
        }
        if suggested > 0 {
            let (named, share) = (count(suggested, "suggestion"), percent(misses, suggested));
            lines.push(format!("Misses: {} of {named} never loaded ({share}).", number(misses)));
        }
        lines
    }
}

/// `12%`, or a dash for a share of nothing.
pub(super) fn percent(part: usize, whole: usize) -> String {
    (part * 100 + whole / 2).checked_div(whole).map_or("-".into(), |share| format!("{share}%"))
}

/// The skills of the clients on this machine, each id once.
fn installed(env: &Env, only: Option<Harness>) -> Vec<Installed> {
    let wanted =
        |harness: &Harness| only.map_or(harness.is_present(&env.machine), |o| o == *harness);
    let mut clients: Vec<Harness> = Harness::ALL.iter().copied().filter(wanted).collect();
    if clients.is_empty() {
        clients = Harness::ALL.to_vec();
    }
    let (mut ids, mut paths) = (HashSet::new(), HashSet::new());
    let all = clients.into_iter().flat_map(|harness| harness.inventory(&env.machine).skills);
    all.filter(|one| one.loading.loads() && !one.shadowed)
        .filter(|one| paths.insert(one.path.clone()) && ids.insert(one.id.clone()))
        .collect()
}

fn with_plugin(one: &Installed, name: &str) -> String {
    one.plugin.as_ref().map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"))
}

fn declared_name(one: &Installed) -> String {
    with_plugin(one, one.skill.name())
}

fn folder_name(one: &Installed) -> String {
    with_plugin(one, one.skill.folder_name())
}

fn add_counts(to: &mut BTreeMap<String, usize>, counts: BTreeMap<String, usize>) {
    counts.into_iter().for_each(|(key, n)| *to.entry(key).or_default() += n);
}

impl SkillRow {
    fn unused(one: &Installed) -> Self {
        let entry_tokens =
            tokens::estimate(&format!("- {}: {}\n", one.id, one.loading.description));
        Self {
            name: one.id.clone(),
            plugin: one.plugin.clone(),
            domain: super::record::domain(one.skill.name(), &one.loading.description),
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
        self.domain = self.domain.take().or(record.domain);
        self.uses += record.uses.len();
        self.suggested += record.suggested;
        self.misses += record.misses.len();
        self.passed += record.passed;
        self.failed += record.failed;
        self.unproven += record.unproven;
        add_counts(&mut self.models, record.models);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.uses + self.misses == 0
    }

    /// The verdicts on its runs, such as `3 pass, 1 fail`.
    pub(super) fn runs(&self) -> String {
        let verdicts = [(self.passed, "pass"), (self.failed, "fail"), (self.unproven, "unproven")];
        let seen =
            verdicts.iter().filter(|(n, _)| *n > 0).map(|(n, verdict)| format!("{n} {verdict}"));
        seen.collect::<Vec<_>>().join(", ")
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
