//! The sentences and figures that the terminal and the page share.

use skillspec_engine::eval::{
    ArmSummary, Comparison, EvalReport, Mean, Measure, Miss, Rate, RuleCounts, Summary, Triggers,
};

use crate::output::{count, number};

/// How many items of a list are shown without `--all`.
pub(super) const SHOWN: usize = 10;

pub(super) const ROUTER_NOTE: &str = "This is the choice of skillspec's router, and not a model's.";

/// The first of `lines`, and one that counts the others.
pub(super) fn first_lines(lines: &[String], all: bool) -> Vec<String> {
    let shown = if all { lines.len() } else { lines.len().min(SHOWN) };
    let more =
        (shown < lines.len()).then(|| format!("and {} more (--all)", number(lines.len() - shown)));
    lines[..shown].iter().cloned().chain(more).collect()
}

pub(super) fn triggers(triggers: &Triggers) -> String {
    let Triggers { right, cases, skills, weak, .. } = *triggers;
    let weak = match weak {
        0 => String::new(),
        weak => format!(
            " For {} of them the skill ranks first, but too low to be suggested.",
            number(weak)
        ),
    };
    format!(
        "{} of {} routed right, among {}.{weak}",
        number(right),
        count(cases, "prompt"),
        count(skills, "skill")
    )
}

/// The lists of prompts that went wrong, each with its heading.
pub(super) fn misses(triggers: &Triggers) -> Vec<(&'static str, &[Miss])> {
    let lists = [
        ("Regressions against the baseline", triggers.regressions.as_deref().unwrap_or_default()),
        ("Wrong", &triggers.wrong[..]),
        ("Taken from neighbouring skills", &triggers.stolen[..]),
    ];
    lists.into_iter().filter(|(_, misses)| !misses.is_empty()).collect()
}

pub(super) fn went(miss: &Miss) -> String {
    match (&miss.got, &miss.expected) {
        (None, _) => "matches no skill".to_owned(),
        (Some(_), None) => "should not trigger it".to_owned(),
        (Some(got), Some(expected)) if *expected != miss.skill => {
            format!("goes to {got}, not {expected}")
        }
        (Some(got), _) => format!("goes to {got}"),
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}", 100.0 * share)
}

pub(super) fn rate(rate: Option<Rate>) -> String {
    rate.map_or("-".to_owned(), |it| {
        format!("{}% ({}-{})", percent(it.value), percent(it.low), percent(it.high))
    })
}

fn mean(mean: Option<Mean>, figure: fn(f64) -> String) -> String {
    mean.map_or("-".to_owned(), |it| {
        it.margin.map_or_else(
            || figure(it.mean),
            |margin| format!("{} ± {}", figure(it.mean), figure(margin)),
        )
    })
}

fn whole(figure: f64) -> String {
    number(figure.round() as usize)
}

/// The name of each figure that some arm has, with its value in each arm.
pub(super) fn figures(summary: &Summary) -> Vec<(&'static str, Vec<String>)> {
    let of_rules = |arm: &ArmSummary, figure| {
        if summary.rules.is_empty() || arm.runs == 0 { "-".to_owned() } else { number(figure) }
    };
    let row = |name, cell: &dyn Fn(&ArmSummary) -> String| {
        (name, summary.arms.iter().map(cell).collect::<Vec<_>>())
    };
    let rows = [
        row("runs", &|arm| number(arm.runs)),
        row("passed", &|arm| number(arm.passed)),
        row("failed", &|arm| number(arm.failed)),
        row("unproven", &|arm| number(arm.unproven)),
        row("errors", &|arm| number(arm.errors)),
        row("pass rate", &|arm| rate(arm.pass_rate)),
        row("assertions held", &|arm| rate(arm.assertions)),
        row("follow-through", &|arm| rate(arm.follow_through)),
        row("rules broken", &|arm| of_rules(arm, arm.rules_broken)),
        row("calls denied", &|arm| of_rules(arm, arm.calls_denied)),
        row("skill fired", &|arm| rate(arm.fired)),
        row("tokens a run", &|arm| mean(arm.tokens_per_run, whole)),
        row("seconds a run", &|arm| mean(arm.seconds_per_run, |it| format!("{it:.1}"))),
        row("cost in all", &|arm| arm.cost_usd.map_or("-".to_owned(), |usd| format!("${usd:.2}"))),
    ];
    rows.into_iter().filter(|(_, cells)| cells.iter().any(|cell| cell != "-")).collect()
}

/// What is compared, the difference, and whether it is more than noise.
pub(super) fn comparison(it: &Comparison) -> [String; 3] {
    let points = format!("{:+.0} points", 100.0 * it.difference);
    let sign = if it.difference <= -0.5 { '-' } else { '+' };
    let (name, difference) = match it.measure {
        Measure::PassRate => ("pass rate", points),
        Measure::Assertions => ("assertions held", points),
        Measure::FollowThrough => ("follow-through", points),
        Measure::Tokens => ("tokens a run", format!("{sign}{}", whole(it.difference.abs()))),
        _ => ("seconds a run", format!("{:+.1}", it.difference)),
    };
    let verdict = match it.p_value {
        _ if it.within_noise => "within noise".to_owned(),
        p if p < 0.001 => "p < 0.001".to_owned(),
        p => format!("p = {p:.3}"),
    };
    [name.to_owned(), difference, verdict]
}

/// The comparisons of each pair of arms, with its heading.
pub(super) fn pairs(summary: &Summary) -> Vec<(String, &[Comparison])> {
    let pairs = summary.comparisons.chunk_by(|a, b| a.arm == b.arm);
    pairs.map(|pair| (format!("{} against {}", pair[0].arm, pair[0].against), pair)).collect()
}

pub(super) fn broken(counts: &RuleCounts) -> String {
    let denied =
        if counts.denied > 0 { format!(", denied in {}", counts.denied) } else { String::new() };
    if counts.runs == 0 {
        "-".to_owned()
    } else {
        format!("{} of {}{denied}", counts.broken, counts.runs)
    }
}

/// What is missing from the figures, if anything is.
pub(super) fn unfinished(report: &EvalReport) -> Option<String> {
    let summary = &report.summary;
    let errors: usize = summary.arms.iter().map(|arm| arm.errors).sum();
    let capped = summary.cap.map(|cap| {
        format!(
            "The cap on {cap} was reached, with {} not started. ",
            count(summary.not_run, "run")
        )
    });
    let failed = (errors > 0)
        .then(|| format!("{} ended in an error, which counts in no rate. ", count(errors, "run")));
    let said = capped.unwrap_or_default() + &failed.unwrap_or_default();
    (!said.is_empty()).then(|| said + "The same command again does only those runs.")
}
