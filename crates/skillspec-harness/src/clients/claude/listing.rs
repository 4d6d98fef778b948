//! Predicts Claude Code's listing. Every name is always listed, and descriptions are dropped whole
//! when there is no room.

use std::collections::HashMap;

use serde_json::Value;

use super::Claude;
use crate::clients::Client;
use crate::listing::BuiltIn;
use crate::settings::strings;
use crate::{Entry, Fate, Harness, Installed, Limits, Line, Listing, Unit, View, Visibility};

pub(super) const FRACTION: &str = "skillListingBudgetFraction";
const DEFAULT_FRACTION: f64 = 0.01;
/// The most that [`fraction_for`] asks for.
const MAX_FRACTION: f64 = 0.02;
const SMALL_WINDOW: usize = 200_000;
const LARGE_WINDOW: usize = 1_000_000;

/// The client's own skills: the name, the length of the description, and whether the description is
/// kept when the listing is full.
const BUILT_INS: [(&str, usize, bool); 13] = [
    ("dataviz", 1436, true),
    ("update-config", 690, true),
    ("keybindings-help", 228, true),
    ("code-review", 1060, true),
    ("simplify", 176, true),
    ("fewer-permission-prompts", 163, true),
    ("loop", 336, true),
    ("claude-api", 1172, true),
    ("workflow-authoring", 230, true),
    ("run", 361, true),
    ("plugin-authoring", 255, true),
    ("init", 59, false),
    ("security-review", 71, false),
];

pub(super) fn limits(view: &View, skills: &[Installed]) -> Limits {
    let layers = Claude.layers(view);
    let setting = |key: &str| layers.iter().rev().find_map(|layer| layer.get(key));
    let from_settings = |name| layers.iter().rev().find_map(|layer| layer["env"][name].as_str());
    let var = |name| view.machine.var(name).or_else(|| from_settings(name));
    let model = var("ANTHROPIC_MODEL").or_else(|| setting("model")?.as_str()).unwrap_or_default();
    let small = (is_older(model) && !model.ends_with("[1m]"))
        || var("CLAUDE_CODE_DISABLE_1M_CONTEXT") == Some("1");
    let window = if small { SMALL_WINDOW } else { LARGE_WINDOW };
    let fraction =
        setting(FRACTION).and_then(Value::as_f64).filter(|f| *f > 0.0).unwrap_or(DEFAULT_FRACTION);
    let cap = setting("skillListingMaxDescChars")
        .and_then(Value::as_u64)
        .and_then(|cap| cap.try_into().ok());
    let bundled = setting("disableBundledSkills") != Some(&Value::Bool(true));
    Limits {
        context_window: window,
        model_window: window,
        enabled: !layers
            .iter()
            .any(|layer| strings(&layer["permissions"]["deny"]).contains(&"Skill")),
        description_cap: cap.or(Some(1536)),
        share: Some(fraction * if is_older(model) { 4.0 } else { 3.0 }),
        fixed: var("SLASH_COMMAND_TOOL_CHAR_BUDGET")
            .and_then(|chars| chars.parse().ok())
            .filter(|chars| *chars > 0),
        built_ins: if bundled { built_ins(view, skills) } else { Vec::new() },
        use_counts: use_counts(view),
        ..Limits::none(Harness::Claude)
    }
}

/// Models up to version 4.6 have a small window, and the client counts four characters to their
/// tokens instead of three. An alias such as `sonnet` is the newest of its family.
fn is_older(model: &str) -> bool {
    let parts = model.split(['-', '[', '@', '.']);
    let mut numbers = parts.filter_map(|part| part.parse::<u32>().ok()).filter(|n| *n < 100);
    numbers.next().is_some_and(|major| (major, numbers.next().unwrap_or(0)) <= (4, 6))
}

/// The budget in characters. If the caller asks about a window other than the configured model's,
/// the characters per token are those of the models that usually have that window.
pub(super) fn budget(limits: &Limits) -> Option<usize> {
    let correction =
        match (limits.model_window > SMALL_WINDOW, limits.context_window > SMALL_WINDOW) {
            (true, false) => 4.0 / 3.0,
            (false, true) => 3.0 / 4.0,
            _ => 1.0,
        };
    Some((limits.context_window as f64 * limits.share? * correction).round() as usize)
}

/// The value of the budget setting at which `demand` fits in a small window, and the resulting
/// limits. `None` if it fits already, if it would take too much, or if the user has set a budget.
pub(super) fn fraction_for(view: &View, limits: &Limits, demand: usize) -> Option<(f64, Limits)> {
    let small =
        Limits { context_window: limits.context_window.min(SMALL_WINDOW), ..limits.clone() };
    let needed =
        (demand + limits.built_in_chars()) as f64 / small.budget()? as f64 * DEFAULT_FRACTION;
    let fraction = (needed * 1000.0).ceil() / 1000.0;
    let chosen = limits.fixed.is_some()
        || Claude.layers(view).iter().any(|layer| layer.get(FRACTION).is_some());
    let raised =
        Limits { share: Some(limits.share? * fraction / DEFAULT_FRACTION), ..limits.clone() };
    (!chosen && fraction > DEFAULT_FRACTION && fraction <= MAX_FRACTION)
        .then_some((fraction, raised))
}

fn built_ins(view: &View, skills: &[Installed]) -> Vec<BuiltIn> {
    let rules = Claude.rules(view);
    let remaining =
        BUILT_INS.into_iter().filter(|(name, ..)| skills.iter().all(|skill| skill.id != *name));
    remaining
        .filter_map(|(name, chars, protected)| match rules.visibility(name, name.as_ref(), false) {
            Visibility::Listed => Some(BuiltIn { name, description_chars: chars, protected }),
            Visibility::NameOnly => Some(BuiltIn { name, description_chars: 0, protected }),
            _ => None,
        })
        .collect()
}

/// The number of uses that the client has recorded for each skill.
fn use_counts(view: &View) -> HashMap<String, f64> {
    let file =
        view.machine.folder("CLAUDE_CONFIG_DIR", "").map(|folder| folder.join(".claude.json"));
    let state = file.map(|file| view.settings(&file)).unwrap_or_default();
    let used = state["skillUsage"].as_object().into_iter().flatten();
    used.filter_map(|(id, record)| Some((id.clone(), record["usageCount"].as_f64()?))).collect()
}

pub(super) fn line(limits: &Limits, entry: &Entry) -> String {
    match (limits.capped(entry, "…").filter(|text| !text.is_empty()), &entry.alias) {
        (Some(description), Some(alias)) => format!("- {} ({alias}): {description}", entry.id),
        (Some(description), None) => format!("- {}: {description}", entry.id),
        (None, _) => format!("- {}", entry.id),
    }
}

pub(super) fn list(limits: &Limits, entries: &[Entry]) -> Listing {
    let cost = |line: &str| Unit::Characters.cost(line);
    let own = limits.built_in_entries();
    let all: Vec<&Entry> = entries.iter().chain(&own).collect();
    let mut lines = Vec::new();
    for (at, entry) in all.iter().enumerate() {
        let (whole, name) = (line(limits, entry), format!("- {}", entry.id));
        let built_in = at.checked_sub(entries.len()).map(|at| &limits.built_ins[at]);
        lines.push(if built_in.is_some_and(|skill| skill.protected) || whole == name {
            Line { fate: Fate::Whole, sent: whole.clone(), whole }
        } else {
            Line { fate: Fate::NameOnly, sent: name, whole }
        });
    }
    // The last line has no line feed.
    let budget = limits.budget().unwrap_or(usize::MAX).saturating_add(1);
    let mut spare = budget.saturating_sub(lines.iter().map(|line| cost(&line.sent)).sum());
    let use_counts = |at: usize| limits.use_counts.get(&all[at].id).copied().unwrap_or_default();
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by(|&a, &b| use_counts(b).total_cmp(&use_counts(a)));
    for at in order {
        let line = &mut lines[at];
        if let Some(rest) = spare.checked_sub(cost(&line.whole) - cost(&line.sent)) {
            (spare, line.fate, line.sent) = (rest, Fate::Whole, line.whole.clone());
        }
    }
    let chars =
        lines.iter().map(|line| line.sent.chars().count() + 1).sum::<usize>().saturating_sub(1);
    lines.truncate(entries.len());
    limits.listing(lines, chars, Some(budget.saturating_sub(limits.built_in_chars())))
}
