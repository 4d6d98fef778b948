//! `budget` in the terminal.

use std::collections::BTreeMap;

use skillspec_doctor::budget::{ClientBudget, SkillCost};
use skillspec_harness::{Fate, Unit};

use super::{Client, Costs, startup};
use crate::env::Env;
use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{count, number, warn};
use crate::{escape, table};

/// How many names or rows are shown without `--all`.
const FEW: usize = 8;

pub(super) fn listings(env: &Env, clients: &[Client], all: bool) {
    if clients.is_empty() {
        outln!("No agent client is set up here. `--harness` asks about one anyway.");
    }
    for (n, Client { listing: client, startup }) in clients.iter().enumerate() {
        if n > 0 {
            outln!();
        }
        let shown = if all { usize::MAX } else { FEW };
        totals(client);
        sources(env, client, shown);
        losses(client, shown);
        startup::print(env, startup, shown);
        client.problems.iter().for_each(|problem| warn(&problem.message));
        if !client.fits && client.enabled {
            outln!(
                "\n  `skillspec library compile --harness {}` shows how to make it fit.",
                client.harness
            );
        }
    }
}

fn totals(client: &ClientBudget) {
    let (style, verdict) = match (client.enabled, client.fits) {
        (false, _) => (WARN, "its settings turn the listing off"),
        (true, true) => (GOOD, "fits"),
        (true, false) => (BAD, "over budget"),
    };
    outln!(
        "{BOLD}{}{BOLD:#}: {}, {style}{verdict}{style:#}",
        client.harness.label(),
        count(client.skills.len(), "skill")
    );
    let unit = match client.unit {
        Unit::Characters => "characters",
        Unit::Tokens => "tokens by its count",
    };
    match client.budget.zip(client.room) {
        Some((budget, room)) => outln!(
            "  Room     {} of {} {unit}, in a window of {} tokens",
            number(room),
            number(budget),
            number(client.context_window)
        ),
        None if client.measured.is_some() => {
            outln!("  Room     no limit: every entry is sent with every request")
        }
        None => outln!("  Room     no documented limit"),
    }
    let names_only = if client.descriptions { "" } else { "; it sends no descriptions" };
    outln!(
        "  Needed   {} {unit} (about {} tokens){names_only}",
        number(client.demand),
        number(client.demand_tokens)
    );
    outln!("  Visible  {:.0}%", (client.visible_share * 100.0).floor());
}

fn sources(env: &Env, client: &ClientBudget, shown: usize) {
    if client.sources.is_empty() {
        return;
    }
    let rows = client.sources.iter().take(shown).map(|source| {
        let name = source.plugin.as_ref().map_or_else(
            || env.show(&source.root),
            |name| format!("plugin {}", escape::line(name)),
        );
        [number(source.skills), number(source.tokens), number(source.cut), name]
    });
    outln!();
    table::print_titled("  >>><", DIM, ["skills", "tokens", "cut", "source"], rows);
    if client.sources.len() > shown {
        outln!("  {DIM}and {} more (--all){DIM:#}", client.sources.len() - shown);
    }
}

fn losses(client: &ClientBudget, shown: usize) {
    let fates = [
        (Fate::Shortened, "Shortened"),
        (Fate::NameOnly, "Lose their description"),
        (Fate::Dropped, "Vanish"),
    ];
    let with = |fate| {
        client
            .skills
            .iter()
            .filter(|skill| skill.fate == fate)
            .map(|skill| skill.name.as_str())
            .collect()
    };
    let cut = fates.map(|(fate, label)| (label.to_owned(), with(fate)));
    let mut unlisted: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for skill in &client.unlisted {
        let label =
            format!("{}, {}", if skill.loads { "Not listed" } else { "Not loaded" }, skill.reason);
        unlisted.entry(label).or_default().push(&skill.name);
    }
    let groups = cut.into_iter().chain(unlisted).filter(|(_, names)| !names.is_empty());
    for (n, (label, names)) in groups.enumerate() {
        outln!(
            "{}  {}",
            if n == 0 { "\n" } else { "" },
            crate::output::names(&label, &names, shown)
        );
    }
}

pub(super) fn costs(costs: &Costs) {
    outln!("{BOLD}{}{BOLD:#}, in estimated o200k tokens", escape::line(&costs.name));
    for cost in &costs.clients {
        outln!("\n{BOLD}{}{BOLD:#}", cost.harness.label());
        match cost.skipped {
            Some(reason) => outln!("  {BAD}Does not load{BAD:#}: {reason}"),
            None => rows(cost),
        }
    }
}

fn rows(cost: &SkillCost) {
    let row = |label: &str, tokens, note: &str| [label.to_owned(), number(tokens), note.to_owned()];
    let share = 100.0 * cost.activation as f64 / cost.context_window as f64;
    let share = format!("{share:.2}% of the window");
    let mut rows = vec![
        row(
            "Listing",
            cost.listing,
            if cost.listing == 0 { "not listed" } else { "in every request" },
        ),
        row(
            "Activation",
            cost.activation,
            if cost.forked { "it runs in a subagent" } else { &share },
        ),
        row("Injected at start", cost.injected, "in every session, used or not"),
    ];
    let Some(kept) = cost.after_compaction.filter(|_| !cost.forked) else {
        return table::print("  <><", rows);
    };
    let note = match cost.first_lost_line {
        Some(line) => format!("{WARN}line {line} and all after it are lost{WARN:#}"),
        None if kept < cost.activation => "nothing is kept".to_owned(),
        None => "all of it is kept".to_owned(),
    };
    rows.push(row("After compaction", kept, &note));
    table::print("  <><", rows);
    if let Some((others, limit)) = cost.room_for_others.zip(cost.harness.retention()) {
        outln!(
            "  That leaves room for {} of {} tokens in the {} that are kept.",
            count(others, "other skill"),
            number(limit.each),
            number(limit.shared)
        );
    }
}
