//! Predicts Codex's listing. When there is no room, all descriptions are shortened evenly, then
//! removed, and finally skills are dropped.

use std::collections::HashMap;
use std::path::Path;

use skillspec_parser::files;

use super::Codex;
use crate::clients::Client;
use crate::disk::resolve;
use crate::listing::BuiltIn;
use crate::{Entry, Fate, Harness, Limits, Line, Listing, Scope, Unit, View};

const DEFAULT_WINDOW: usize = 272_000;
/// The most tokens that the settings can give the listing.
const MAX_BUDGET: usize = 10_000;
/// The length of the fixed text around the entries and the table of roots, without and with
/// descriptions.
const FRAME_CHARS: [usize; 2] = [339, 353];
/// The tokens of the table of roots that are not charged to the budget.
const FREE_TABLE_TOKENS: usize = 28;
/// The client's own skills, each with the length of its description.
const BUILT_INS: [(&str, usize); 4] =
    [("imagegen", 570), ("openai-docs", 624), ("skill-creator", 106), ("skill-installer", 225)];

pub(super) fn limits(view: &View) -> Limits {
    let (config, rules) = (Codex.config(view), Codex.rules(view));
    let number = |value: &serde_json::Value| {
        value.as_u64().and_then(|n| usize::try_from(n).ok()).filter(|n| *n > 0)
    };
    let window = number(&config["model_context_window"]).unwrap_or(DEFAULT_WINDOW);
    let root = Codex.config_dir(view.machine).unwrap_or_default().join("skills/.system");
    let enabled = |name: &str| {
        let file = || resolve(&root.join(name).join("SKILL.md"));
        config["skills"]["bundled"]["enabled"] != false
            && (config.is_null() || rules.visibility(name, &file(), false).is_listed())
    };
    let built_ins = BUILT_INS.into_iter().filter(|(name, _)| enabled(name));
    Limits {
        context_window: window,
        model_window: window,
        enabled: config["skills"]["include_instructions"] != false,
        descriptions: config["features"]["omit_skill_descriptions"] == false,
        description_cap: Some(1024),
        share: Some(0.02),
        fixed: number(&config["skills"]["max_context_tokens"]).map(|tokens| tokens.min(MAX_BUDGET)),
        built_ins: built_ins
            .map(|(name, description_chars)| BuiltIn { name, description_chars, protected: false })
            .collect(),
        built_in_root: root,
        ..Limits::none(Harness::Codex)
    }
}

/// A listing line, split into the description, which can be shortened, and the text around it.
struct EntryParts {
    head: String,
    description: String,
    tail: String,
}

impl EntryParts {
    /// The entry's path is written from `folder`, which is number `root` in the table of roots.
    fn new(limits: &Limits, entry: &Entry, folder: &Path, root: usize) -> Self {
        let inside = files::slashed(entry.path.strip_prefix(folder).unwrap_or(&entry.path));
        Self {
            head: format!("- {}: ", entry.id),
            description: limits.capped(entry, "...").unwrap_or_default(),
            tail: format!("(file: r{root}/{inside})"),
        }
    }

    /// The line with the first `bytes` of the description.
    fn line(&self, bytes: usize) -> String {
        let space = if bytes > 0 { " " } else { "" };
        [&self.head, &self.description[..bytes], space, &self.tail].concat()
    }

    fn cost(&self, bytes: usize) -> usize {
        (self.head.len() + bytes + usize::from(bytes > 0) + self.tail.len() + 1).div_ceil(4)
    }
}

pub(super) fn line(limits: &Limits, entry: &Entry) -> String {
    let parts = EntryParts::new(limits, entry, &entry.root, 0);
    parts.line(parts.description.len())
}

pub(super) fn list(limits: &Limits, entries: &[Entry]) -> Listing {
    let own = limits.built_in_entries();
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&at| (entries[at].scope != Scope::Project, &entries[at].id));
    let mut roots: Vec<&Path> = Vec::new();
    let mut parts = Vec::new();
    let mut in_plugin = HashMap::<&Path, usize>::new();
    for entry in entries.iter().filter(|entry| entry.scope == Scope::Plugin) {
        *in_plugin.entry(&entry.root).or_default() += 1;
    }
    for entry in own.iter().chain(order.iter().map(|&at| &entries[at])) {
        // Plugins with one listed skill share the root of their marketplace.
        let is_alone = entry.scope == Scope::Plugin && in_plugin[&*entry.root] == 1;
        let folder = is_alone.then(|| marketplace(&entry.root)).flatten().unwrap_or(&entry.root);
        let known = roots.iter().rposition(|root| root.as_os_str() == folder.as_os_str());
        roots.extend(known.is_none().then_some(folder));
        parts.push(EntryParts::new(limits, entry, folder, known.unwrap_or(roots.len() - 1)));
    }
    let row = |(n, root): (usize, &&Path)| format!("- `r{n}` = `{}`\n", root.display()).len();
    let table: usize = roots.iter().enumerate().map(row).sum();
    let table_cost = table.div_ceil(4).saturating_sub(FREE_TABLE_TOKENS);
    let budget = limits.budget().unwrap_or(usize::MAX).saturating_sub(table_cost);
    let allotted = parts.iter().zip(allot(&parts, budget));
    let mut lines: Vec<Line> = allotted.map(|(parts, bytes)| to_line(parts, bytes)).collect();
    let sent = lines.iter().filter(|line| line.fate != Fate::Dropped);
    let sent = sent.map(|line| line.sent.chars().count() + 1);
    let chars = if parts.is_empty() {
        0
    } else {
        FRAME_CHARS[usize::from(limits.descriptions)] + table + sent.sum::<usize>()
    };
    let own_cost = lines.drain(..own.len()).map(|line| Unit::Tokens.cost(&line.whole)).sum();
    let mut lines: Vec<_> = order.into_iter().zip(lines).collect();
    lines.sort_by_key(|(at, _)| *at);
    let lines = lines.into_iter().map(|(_, line)| line).collect();
    limits.listing(lines, chars, Some(budget.saturating_sub(own_cost)))
}

fn marketplace(plugin_root: &Path) -> Option<&Path> {
    plugin_root
        .ancestors()
        .find(|folder| folder.parent().is_some_and(|f| f.ends_with("plugins/cache")))
}

fn to_line(parts: &EntryParts, bytes: Option<usize>) -> Line {
    let fate = match bytes {
        None => Fate::Dropped,
        Some(bytes) if bytes == parts.description.len() => Fate::Whole,
        Some(0) => Fate::NameOnly,
        Some(_) => Fate::Shortened,
    };
    Line {
        fate,
        whole: parts.line(parts.description.len()),
        sent: bytes.map(|n| parts.line(n)).unwrap_or_default(),
    }
}

/// The bytes of its description that each entry keeps; `None` for one that is dropped.
fn allot(entries: &[EntryParts], budget: usize) -> Vec<Option<usize>> {
    let mut spare = budget;
    let mut spend = |tokens: usize| spare.checked_sub(tokens).map(|rest| spare = rest).is_some();
    let mut kept: Vec<Option<usize>> =
        entries.iter().map(|entry| spend(entry.cost(0)).then_some(0)).collect();
    // Each entry in turn gains one character, until none can.
    let mut growing = kept.iter().all(Option::is_some);
    while std::mem::take(&mut growing) {
        for (entry, bytes) in entries.iter().zip(kept.iter_mut().flatten()) {
            if let Some(next) =
                entry.description[*bytes..].chars().next().map(|c| *bytes + c.len_utf8())
                && spend(entry.cost(next) - entry.cost(*bytes))
            {
                (*bytes, growing) = (next, true);
            }
        }
    }
    kept
}
