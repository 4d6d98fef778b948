//! The usage report as tables.

use super::report::{Group, Report, SkillRow, percent};
use crate::escape::cell;
use crate::output::number;
use crate::output::style::{BOLD, DIM};

const ROWS: usize = 12;
const NAME_COLUMNS: usize = 34;

pub(super) fn print(report: &Report, all: bool) {
    report.headline().iter().for_each(|line| outln!("{line}"));
    let limit = if all { usize::MAX } else { ROWS };
    let (idle, active): (Vec<_>, Vec<_>) = report.skills.iter().partition(|row| row.is_idle());
    table("Used or missed", "  uses  missed  last used   runs", &active, limit, used_row);
    let dead: Vec<_> = idle.into_iter().filter(|row| all || row.listing_tokens > 0).collect();
    table("Never used", "tokens", &dead, limit, |row| {
        format!("{}{:>6}", cell(&row.name, NAME_COLUMNS), number(row.listing_tokens))
    });
    if report.plugins.iter().any(|group| group.name.is_some()) {
        let heading = "skills    used    uses  missed  dead tokens";
        table("Plugin", heading, &report.plugins, limit, plugin_row);
    }
    if report.summary.dead_weight_tokens > 0 {
        outln!(
            "\n`skillspec library compile` takes unused skills out of the listing and keeps them routable."
        );
    }
}

fn table<T>(title: &str, heading: &str, rows: &[T], limit: usize, row: fn(&T) -> String) {
    if rows.is_empty() {
        return;
    }
    outln!("\n{BOLD}{}{heading}{BOLD:#}", cell(title, NAME_COLUMNS));
    rows.iter().take(limit).for_each(|item| outln!("{}", row(item).trim_end()));
    if rows.len() > limit {
        outln!("{DIM}and {} more; --all lists them{DIM:#}", number(rows.len() - limit));
    }
}

fn used_row(row: &&SkillRow) -> String {
    let name = format!("{}{}", row.name, if row.installed { "" } else { " (not installed)" });
    let (uses, missed) = (number(row.uses), percent(row.misses, row.suggested));
    let last = row.last_used.as_deref().unwrap_or("never");
    format!("{}{uses:>6}{missed:>8}  {last:<12}{}", cell(&name, NAME_COLUMNS), row.runs())
}

fn plugin_row(Group { name, totals }: &Group) -> String {
    let name = cell(name.as_deref().unwrap_or("(none)"), NAME_COLUMNS);
    let [skills, used, uses, dead] =
        [totals.skills, totals.used, totals.uses, totals.dead_weight_tokens].map(number);
    let missed = percent(totals.misses, totals.suggested);
    format!("{name}{skills:>6}{used:>8}{uses:>8}{missed:>8}{dead:>13}")
}
