//! The sentences and figures that the terminal and the HTML page share.

use skillspec_engine::usage::{SkillRow, UsageReport};

use crate::output::{count, number};

/// The whole report in two or three sentences.
pub(super) fn headline(report: &UsageReport) -> Vec<String> {
    let totals = &report.summary;
    let place = if report.project.is_some() { " in this project" } else { "" };
    let time = report.days.map(|days| format!(" in the last {}", count(days as usize, "day")));
    let (used, time) = (number(totals.used), time.unwrap_or_default());
    let (all, times) = (count(totals.skills, "installed skill"), count(totals.uses, "use"));
    let mut lines = vec![format!("{used} of {all} used{place}{time} ({times}).")];
    if totals.listing_tokens > 0 {
        let (dead, whole) = (number(totals.dead_weight_tokens), number(totals.listing_tokens));
        let share = percent(totals.dead_weight_tokens, totals.listing_tokens);
        lines.push(format!("Dead weight: {dead} of about {whole} listing tokens ({share})."));
    }
    if totals.suggested > 0 {
        let (misses, named) = (number(totals.misses), count(totals.suggested, "suggestion"));
        let share = percent(totals.misses, totals.suggested);
        lines.push(format!("Misses: {misses} of {named} never loaded ({share})."));
    }
    lines
}

/// `12%`, or a dash for a share of nothing.
pub(super) fn percent(part: usize, whole: usize) -> String {
    (part * 100 + whole / 2).checked_div(whole).map_or("-".into(), |share| format!("{share}%"))
}

/// The verdicts on a skill's runs, such as `3 pass, 1 fail`.
pub(super) fn runs(row: &SkillRow) -> String {
    let verdicts = [(row.passed, "pass"), (row.failed, "fail"), (row.unproven, "unproven")];
    let seen = verdicts.iter().filter(|(n, _)| *n > 0).map(|(n, verdict)| format!("{n} {verdict}"));
    seen.collect::<Vec<_>>().join(", ")
}
