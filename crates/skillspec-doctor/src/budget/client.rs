//! One client's listing against its budget.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Fate, Harness, Installed, Inventory, Problem, Scope, Unit, Visibility};

use super::line_tokens;

/// What one client lists on this machine. Token counts are o200k estimates.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ClientBudget {
    /// The client.
    pub harness: Harness,
    /// The version whose behaviour was measured; null if it is taken from documentation.
    pub measured: Option<&'static str>,
    /// The model's context window, in tokens.
    pub context_window: usize,
    /// Whether the client sends a listing at all.
    pub enabled: bool,
    /// Whether the listing holds descriptions.
    pub descriptions: bool,
    /// What the client counts. `budget`, `room` and `demand` are in this unit.
    pub unit: Unit,
    /// The whole listing's budget; null if there is no known limit.
    pub budget: Option<usize>,
    /// The part of the budget that the client's built-in skills leave.
    pub room: Option<usize>,
    /// What the entries need when none is cut.
    pub demand: usize,
    /// The same in tokens, whatever the client's unit.
    pub demand_tokens: usize,
    /// The share of the demand that fits: min(1, room / demand).
    pub visible_share: f64,
    /// Whether every entry is listed in full.
    pub fits: bool,
    /// The length of the listing that is sent, the client's own skills included.
    pub listing_chars: usize,
    /// The tokens sent for `skills`.
    pub listing_tokens: usize,
    /// The skills that the client tries to list, in its order.
    pub skills: Vec<EntryCost>,
    /// The same skills totalled by plugin or root, the most expensive first.
    pub sources: Vec<SourceCost>,
    /// Installed skills that are not in the listing.
    pub unlisted: Vec<Unlisted>,
    /// What went wrong in reading the client's skills and settings.
    pub problems: Vec<Problem>,
}

/// What one skill's entry costs in the listing.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EntryCost {
    /// The name under which the client lists it.
    pub name: String,
    /// Its entry file.
    pub path: PathBuf,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// The tokens of the entry when it is not cut.
    pub tokens: usize,
    /// How much of the entry the client sends.
    pub fate: Fate,
}

/// What the skills of one plugin or root cost together.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SourceCost {
    /// The plugin's name; null for a plain folder of skills.
    pub plugin: Option<String>,
    /// Whose skills they are, such as the user's or the project's.
    pub scope: Scope,
    /// The folder that holds them.
    pub root: PathBuf,
    /// The number of its skills that the client tries to list.
    pub skills: usize,
    /// The tokens of their entries when none is cut.
    pub tokens: usize,
    /// How many of its skills are shortened, lose their description or are dropped.
    pub cut: usize,
}

/// An installed skill that is not in the listing.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Unlisted {
    /// The name that the client knows it by.
    pub name: String,
    /// Its entry file.
    pub path: PathBuf,
    /// False if the client cannot load it at all.
    pub loads: bool,
    /// Why it is not listed.
    pub reason: &'static str,
}

impl ClientBudget {
    /// Measures the listing of the client that `inventory` describes.
    pub fn of(inventory: &Inventory) -> Self {
        let (listing, limits) = (inventory.listing(), &inventory.limits);
        let mut sources = BTreeMap::new();
        let mut skills = Vec::new();
        for (skill, line) in inventory.listed().zip(&listing.lines) {
            let (plugin, tokens) = (skill.plugin.clone(), line_tokens(&line.whole));
            let source =
                sources.entry(skill.plugin.as_ref().ok_or(&skill.root)).or_insert_with(|| {
                    SourceCost {
                        plugin: plugin.clone(),
                        scope: skill.scope,
                        root: skill.root.clone(),
                        skills: 0,
                        tokens: 0,
                        cut: 0,
                    }
                });
            source.skills += 1;
            source.tokens += tokens;
            source.cut += usize::from(line.fate != Fate::Whole);
            skills.push(EntryCost {
                name: skill.id.clone(),
                path: skill.path.clone(),
                plugin,
                tokens,
                fate: line.fate,
            });
        }
        let mut sources: Vec<SourceCost> = sources.into_values().collect();
        sources.sort_by_key(|source| std::cmp::Reverse(source.tokens));
        let short = listing.room.filter(|room| *room < listing.demand);
        Self {
            harness: inventory.harness,
            measured: inventory.harness.measured(),
            context_window: limits.context_window,
            enabled: limits.enabled,
            descriptions: limits.descriptions,
            unit: limits.unit(),
            budget: limits.budget(),
            room: listing.room,
            demand: listing.demand,
            demand_tokens: skills.iter().map(|skill| skill.tokens).sum(),
            visible_share: short.map_or(1.0, |room| room as f64 / listing.demand as f64),
            fits: listing.fits(),
            listing_chars: listing.chars,
            listing_tokens: listing.lines.iter().map(|line| line_tokens(&line.sent)).sum(),
            skills,
            sources,
            unlisted: inventory
                .skills
                .iter()
                .filter(|skill| !skill.is_listed())
                .map(Unlisted::of)
                .collect(),
            problems: inventory.problems.clone(),
        }
    }
}

impl Unlisted {
    fn of(skill: &Installed) -> Self {
        let loads = skill.loading.loads();
        let reason = match (skill.loading.reason, skill.visibility) {
            (Some(reason), _) if !loads => reason,
            _ if skill.shadowed => "shadowed by a skill of the same name",
            (_, Visibility::Conditional) => "listed once a matching file is touched",
            (_, Visibility::Manual) => "manual-only",
            _ => "turned off",
        };
        Self { name: skill.id.clone(), path: skill.path.clone(), loads, reason }
    }
}
