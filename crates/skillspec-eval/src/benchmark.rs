//! An experiment as the `benchmark.json` of Anthropic's skill-creator.

use serde_json::{Value, json};
use skillspec_parser::text::join;

use crate::{Arm, Mean, RunResult, Summary, Verdict};

fn configuration(arm: Arm) -> &'static str {
    match arm {
        Arm::None => "without_skill",
        Arm::Prose => "with_skill",
        Arm::Contract => "with_contract",
    }
}

/// The assertions that every arm has and the rules, as far as they were graded.
fn expectations(run: &RunResult) -> Vec<(&String, bool, &String)> {
    let assertions = run
        .assertions
        .iter()
        .filter(|it| !it.needs_skill)
        .map(|it| (&it.text, it.status, &it.evidence));
    let rules = run
        .rules
        .iter()
        .flatten()
        .map(|it| (it.text.as_ref().unwrap_or(&it.id), it.status, &it.evidence));
    let graded = assertions.chain(rules).filter(|(_, status, _)| *status != Verdict::Unproven);
    graded.map(|(text, status, evidence)| (text, status == Verdict::Pass, evidence)).collect()
}

fn pass_rate(run: &RunResult) -> Option<f64> {
    crate::Rate::of(expectations(run).iter().map(|(_, passed, _)| *passed)).map(|rate| rate.value)
}

/// The format has no place for an error or for what is unproven, so those are left out.
pub(crate) fn of(summary: &Summary, now_ms: u64) -> Value {
    let mut cases: Vec<_> = summary.runs.iter().collect();
    cases.dedup_by_key(|run| run.case_folder());
    let mut skills: Vec<_> = cases.iter().map(|run| &run.skill).collect();
    skills.dedup();
    let own_ids: Option<Vec<u64>> = cases.iter().map(|run| run.case.parse().ok()).collect();
    let ids =
        own_ids.filter(|_| skills.len() == 1).unwrap_or_else(|| (1..).take(cases.len()).collect());
    let id_of = |run: &RunResult| {
        cases.iter().position(|it| it.case_folder() == run.case_folder()).map(|at| ids[at])
    };
    let graded = summary.runs.iter().filter(|run| run.error.is_none());
    let runs = graded.clone().map(|run| {
        let all = expectations(run);
        let passed = all.iter().filter(|(_, passed, _)| *passed).count();
        let listed = all.iter().map(|(text, passed, evidence)| json!({ "text": text, "passed": passed, "evidence": evidence }));
        json!({
            "eval_id": id_of(run),
            "eval_name": format!("{}/{}", run.skill, run.case),
            "configuration": configuration(run.arm),
            "run_number": run.run,
            "result": {
                "pass_rate": pass_rate(run), "passed": passed, "failed": all.len() - passed, "total": all.len(),
                "time_seconds": run.seconds, "tokens": run.tokens, "tool_calls": run.tool_calls, "errors": 0,
            },
            "expectations": listed.collect::<Value>(),
            "notes": [],
        })
    });
    // The viewer takes the first two as the pair that `delta` is about.
    let order = [Arm::Prose, Arm::None, Arm::Contract].into_iter();
    let arms: Vec<_> =
        order.filter_map(|name| summary.arms.iter().find(|arm| arm.name == name)).collect();
    let figures = arms.iter().map(|arm| {
        let rates = graded.clone().filter(|run| run.arm == arm.name).filter_map(pass_rate);
        let figures = json!({ "pass_rate": Mean::of(rates), "time_seconds": arm.seconds_per_run, "tokens": arm.tokens_per_run });
        (configuration(arm.name), figures)
    });
    let figures: Vec<_> = figures.collect();
    let delta = [("pass_rate", 2), ("time_seconds", 1), ("tokens", 0)].map(|(key, digits)| {
        let mean = |at: usize| figures.get(at)?.1[key]["mean"].as_f64();
        (key, mean(0).zip(mean(1)).map(|(first, second)| format!("{:+.digits$}", first - second)))
    });
    let delta = ("delta", delta.into_iter().collect());
    let errors = summary.runs.len() - graded.clone().count();
    let timestamp = jiff::Timestamp::from_second((now_ms / 1000).cast_signed()).ok();
    json!({
        "metadata": {
            "skill_name": join(&skills, ", "),
            "executor_model": summary.runs.iter().find_map(|run| run.model.as_ref()),
            "timestamp": timestamp.map(|at| at.to_string()),
            "evals_run": ids,
            "runs_per_configuration": summary.runs.iter().map(|run| run.run).max(),
        },
        "runs": runs.collect::<Value>(),
        "run_summary": figures.into_iter().chain([delta]).collect::<Value>(),
        "notes": (errors > 0).then(|| format!("Runs that ended in an error are left out: {errors}.")).into_iter().collect::<Value>(),
    })
}
