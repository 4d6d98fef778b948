//! The usage report as tables.

use skillspec_engine::usage::{Group, SkillRow, UsageReport};

use super::wording::{headline, percent, runs};
use crate::escape::short;
use crate::output::number;
use crate::output::style::{BOLD, DIM};
use crate::table;

const ROWS: usize = 12;
const NAME_CHARS: usize = 48;

pub(super) fn print(report: &UsageReport, all: bool) {
    headline(report).iter().for_each(|line| outln!("{line}"));
    let limit = if all { usize::MAX } else { ROWS };
    let (idle, active): (Vec<_>, Vec<_>) = report.skills.iter().partition(|row| row.is_idle());
    let titles = ["Used or missed", "uses", "missed", "last used", "runs"];
    section("<>><<", titles, active.into_iter().map(used_row).collect(), limit);
    let dead = idle.into_iter().filter(|row| all || row.listing_tokens > 0);
    let dead = dead.map(|row| [short(&row.name, NAME_CHARS), number(row.listing_tokens)]);
    section("<>", ["Never used", "tokens"], dead.collect(), limit);
    if report.plugins.iter().any(|group| group.name.is_some()) {
        let titles = ["Plugin", "skills", "used", "uses", "missed", "dead tokens"];
        section("<>>>>>", titles, report.plugins.iter().map(plugin_row).collect(), limit);
    }
    if report.summary.dead_weight_tokens > 0 {
        outln!(
            "\n`skillspec library compile` takes unused skills out of the listing and keeps them routable."
        );
    }
}

fn section<const N: usize>(layout: &str, titles: [&str; N], rows: Vec<[String; N]>, limit: usize) {
    let left_out = rows.len().saturating_sub(limit);
    if !rows.is_empty() {
        outln!();
        table::print_titled(layout, BOLD, titles, rows.into_iter().take(limit));
    }
    if left_out > 0 {
        outln!("{DIM}and {} more; --all lists them{DIM:#}", number(left_out));
    }
}

fn used_row(row: &SkillRow) -> [String; 5] {
    let name = short(&row.name, NAME_CHARS) + if row.installed { "" } else { " (not installed)" };
    let last = row.last_used.clone().unwrap_or("never".to_owned());
    [name, number(row.uses), percent(row.misses, row.suggested), last, runs(row)]
}

fn plugin_row(Group { name, totals, .. }: &Group) -> [String; 6] {
    let [skills, used, uses, dead] =
        [totals.skills, totals.used, totals.uses, totals.dead_weight_tokens].map(number);
    let name = short(name.as_deref().unwrap_or("(none)"), NAME_CHARS);
    [name, skills, used, uses, percent(totals.misses, totals.suggested), dead]
}
