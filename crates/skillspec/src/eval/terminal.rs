//! The plan and the report of `eval`, for a terminal.

use std::collections::BTreeMap;

use skillspec_engine::eval::{EvalReport, Plan, Summary, Triggers, Verdict};
use skillspec_parser::text::{one_line, series};

use super::{Args, wording};
use crate::env::Env;
use crate::escape::{line, short};
use crate::output::style::{BAD, BOLD, DIM, GOOD};
use crate::output::{self, count, number};
use crate::table;

/// Says on stderr what is about to be spent, and what the agent may do.
pub(super) fn announce(plan: &Plan, args: &Args, env: &Env) {
    let client = args.with.map_or(plan.client, |client| client.label());
    let arms = series(plan.arms.iter().map(|arm| arm.id()));
    let noun = if plan.arms.len() == 1 { "arm" } else { "arms" };
    notice!(
        "{BOLD}{} through {client}{BOLD:#}: {} in the {noun} {arms}.",
        count(plan.runs, "run"),
        count(plan.cases, "case")
    );
    if plan.resumed > 0 {
        notice!(
            "Resuming {}: {} done, {} to go.",
            env.show(&plan.folder),
            number(plan.resumed),
            number(plan.runs - plan.resumed)
        );
    }
    if plan.judged > 0 {
        notice!(
            "The judge adds {}, which the caps on cost and tokens do not count.",
            count(plan.judged, "call")
        );
    }
    plan.notes.iter().for_each(|note| notice!("{}", line(note)));
    if plan.runs > 0 {
        notice!(
            "Each run uses your account. Its agent may edit files and run commands without asking: in a fresh \
             temporary folder, as you, and inside the client's sandbox where it has one."
        );
    }
}

pub(super) fn print(report: &EvalReport, args: &Args, env: &Env) {
    triggers(&report.triggers, args.all);
    let Some(plan) = report.plan.as_ref().filter(|_| !report.summary.arms.is_empty()) else {
        return;
    };
    let summary = &report.summary;
    let titles = |first: &str| {
        let names = [first].into_iter().chain(summary.arms.iter().map(|arm| arm.name.id()));
        row(names.map(|name| table::cell(BOLD, name)))
    };
    let figures = wording::figures(summary)
        .into_iter()
        .map(|(name, cells)| row([name.to_owned()].into_iter().chain(cells)));
    outln!();
    table::print("<>>>", [titles("")].into_iter().chain(figures));
    outln!("{DIM}Ranges and ± are 95% confidence intervals.{DIM:#}");
    for (heading, pair) in wording::pairs(summary) {
        outln!("\n{BOLD}{heading}{BOLD:#}");
        table::print("  <><", pair.iter().map(wording::comparison));
    }
    let is_eventful = |rule: &&skillspec_engine::eval::RuleSummary| {
        args.all || rule.arms.iter().any(|arm| arm.broken + arm.denied > 0)
    };
    let rules: Vec<_> = summary.rules.iter().filter(is_eventful).collect();
    if !rules.is_empty() {
        let rows = rules.iter().take(shown(args.all)).map(|rule| {
            let name =
                short(&format!("{}: {}", rule.skill, rule.text.as_ref().unwrap_or(&rule.id)), 56);
            row([name].into_iter().chain(rule.arms.iter().map(wording::broken)))
        });
        outln!();
        table::print("<>>>", [titles("Runs that broke a rule")].into_iter().chain(rows));
        more(rules.len(), args.all);
    }
    faults(summary, args.all);
    wording::unfinished(report).iter().for_each(|said| outln!("\n{said}"));
    outln!(
        "\nThe page, benchmark.json and each run's transcript: {}",
        env.show(&plan.folder.join("report.html"))
    );
}

/// A name and a cell for each arm.
fn row(cells: impl Iterator<Item = String>) -> [String; 4] {
    let mut cells = cells.fuse();
    std::array::from_fn(|_| cells.next().unwrap_or_default())
}

fn shown(all: bool) -> usize {
    if all { usize::MAX } else { wording::SHOWN }
}

fn more(total: usize, all: bool) {
    if total > shown(all) {
        outln!("  and {} more (--all)", number(total - wording::SHOWN));
    }
}

fn triggers(triggers: &Triggers, all: bool) {
    outln!("{BOLD}Triggers{BOLD:#}: {}", wording::triggers(triggers));
    outln!("{DIM}{}{DIM:#}", wording::ROUTER_NOTE);
    if !triggers.manual.is_empty() {
        outln!("{}", output::names("Left out as manual-only", &triggers.manual, shown(all)));
    }
    // With a baseline, the known misses are no news.
    let lists = match &triggers.regressions {
        Some(found) if !all => usize::from(!found.is_empty()),
        _ => usize::MAX,
    };
    for (heading, misses) in wording::misses(triggers).into_iter().take(lists) {
        outln!("\n{BAD}{heading}{BAD:#} ({})", number(misses.len()));
        for miss in misses.iter().take(shown(all)) {
            outln!("  {}/{} {}", line(&miss.skill), line(&miss.case), line(&wording::went(miss)));
            outln!("    {DIM}{}{DIM:#}", short(&one_line(&miss.prompt), 96));
        }
        more(misses.len(), all);
    }
    if triggers.regressions.as_ref().is_some_and(Vec::is_empty) {
        outln!("{GOOD}No regression against the baseline.{GOOD:#}");
    }
}

/// The assertions that failed in the last arm, and the errors of all, each with its number of runs.
fn faults(summary: &Summary, all: bool) {
    let Some(last) = summary.arms.last().map(|arm| arm.name) else { return };
    let failed = summary.runs.iter().filter(|run| run.arm == last).flat_map(|run| {
        let failed = run.assertions.iter().filter(|it| it.status == Verdict::Fail);
        failed.map(move |it| format!("{}/{}: {}", run.skill, run.case, it.text))
    });
    let errors = summary.runs.iter().filter_map(|run| run.error.clone());
    let lists = [
        (format!("Assertions that failed in the arm {last}"), failed.collect::<Vec<_>>()),
        ("Errors".to_owned(), errors.collect()),
    ];
    for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        let mut counted = BTreeMap::<_, usize>::new();
        items.iter().for_each(|item| *counted.entry(item).or_default() += 1);
        outln!("\n{BAD}{heading}{BAD:#}");
        table::print(
            "  ><",
            counted
                .iter()
                .take(shown(all))
                .map(|(item, runs)| [count(*runs, "run"), short(item, 340)]),
        );
        more(counted.len(), all);
    }
}
