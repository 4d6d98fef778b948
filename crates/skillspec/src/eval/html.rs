//! The report of `eval` as one page with no scripts and nothing to fetch.

use askama::Template;
use skillspec_engine::eval::{Arm, ArmSummary, EvalReport, Rate, RunResult};

use super::wording;
use crate::error::CliError;

#[derive(Template)]
#[template(path = "eval.html")]
struct Page<'a> {
    report: &'a EvalReport,
    /// The client and the model, if a client was run.
    agent: Option<String>,
    charts: Vec<(&'static str, Vec<Bar>)>,
    /// The runs of each case.
    cases: Vec<&'a [RunResult]>,
}

/// A rate and its interval, on a scale from 0 to 100%.
struct Bar {
    arm: Arm,
    label: String,
    count: String,
    interval: String,
    point: String,
}

pub(super) fn page(report: &EvalReport) -> Result<String, CliError> {
    let summary = &report.summary;
    let chart = |title, rate: fn(&ArmSummary) -> Option<Rate>| {
        (
            title,
            summary
                .arms
                .iter()
                .filter_map(|arm| Some(bar(arm.name, rate(arm)?)))
                .collect::<Vec<_>>(),
        )
    };
    let charts = [
        chart("Pass rate", |arm| arm.pass_rate),
        chart("Follow-through: runs that broke no rule", |arm| arm.follow_through),
        chart("Assertions held", |arm| arm.assertions),
    ];
    let model = summary.runs.iter().find_map(|run| run.model.as_ref());
    let model = model.map(|model| format!(" with {model}")).unwrap_or_default();
    let plan = report.plan.as_ref().filter(|_| !summary.arms.is_empty());
    crate::html::render(&Page {
        report,
        agent: plan.map(|plan| {
            let (runs, cases) = (
                crate::output::count(summary.runs.len(), "run"),
                crate::output::count(plan.cases, "case"),
            );
            format!("{runs} of {cases} through {}{model}.", plan.client)
        }),
        charts: charts.into_iter().filter(|(_, bars)| !bars.is_empty()).collect(),
        cases: summary.runs.chunk_by(|a, b| a.case_folder() == b.case_folder()).collect(),
    })
}

fn bar(arm: Arm, rate: Rate) -> Bar {
    Bar {
        arm,
        label: wording::rate(Some(rate)),
        count: format!("{} of {}", rate.count, rate.of),
        interval: format!(
            "left:{:.1}%;width:{:.1}%",
            100.0 * rate.low,
            100.0 * (rate.high - rate.low)
        ),
        point: format!("left:{:.1}%", 100.0 * rate.value),
    }
}
