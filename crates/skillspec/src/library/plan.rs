//! One client's plan in the terminal.

use skillspec_contract::keyword;
use skillspec_discovery::{Plan, Size, Stage, Tier, TierTotal};

use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{count, number, warn};
use crate::{escape, table};

pub(super) fn print(plan: &Plan, all: bool) {
    let action = match (plan.stage, plan.share) {
        (Stage::Nothing, _) => "all listed as they are".to_owned(),
        (Stage::Shorten, Some(share)) => format!("descriptions shortened to {share} characters"),
        (Stage::Shorten, None) => "none can be shortened or hidden".to_owned(),
        (Stage::Facades, _) => count(plan.facades.len(), "facade"),
    };
    let (style, verdict) = if plan.fits { (GOOD, "fits") } else { (BAD, "does not fit") };
    let limit = match (plan.request.budget, plan.room_chars) {
        (budget, Some(room)) if budget.is_none_or(|budget| room < budget.saturating_mul(4)) => {
            format!(" in the {} that the client leaves", count(room, "character"))
        }
        (Some(budget), _) => format!(" in {}", count(budget, "token")),
        (None, _) => "; the client has no known limit".to_owned(),
    };
    let (client, skills) = (plan.harness.label(), count(plan.skills.len(), "skill"));
    outln!("{BOLD}{client}{BOLD:#}: {skills}, {action}: {style}{verdict}{style:#}{limit}");
    if plan.stage != Stage::Nothing {
        tables(plan);
    }
    if all {
        skills_of(plan);
    }
    for note in &plan.notes {
        outln!("\n  {WARN}note{WARN:#}: {}", escape::line(note));
    }
    plan.problems.iter().for_each(|problem| warn(&problem.message));
    outln!();
}

fn tables(plan: &Plan) {
    let size = |(when, Size { entries, chars, tokens, cut }): (&str, Size)| {
        [when.to_owned(), number(entries), number(chars), number(tokens), number(cut)]
    };
    let titles = ["", "entries", "characters", "tokens", "cut by the client"];
    outln!();
    table::print_titled(
        "  <>>>>",
        DIM,
        titles,
        [("before", plan.before), ("after", plan.after)].map(size),
    );
    let tier = |total: &TierTotal| {
        let [skills, before, after] =
            [total.skills, total.tokens_before, total.tokens_after].map(number);
        [keyword(&total.tier), skills, before, after, way(total.tier).to_owned()]
    };
    let titles = ["tier", "skills", "tokens before", "after", "reached by"];
    outln!();
    table::print_titled("  <>>><", DIM, titles, plan.tiers.iter().map(tier));
}

fn skills_of(plan: &Plan) {
    let mut skills: Vec<_> = plan.skills.iter().collect();
    skills.sort_by_key(|skill| (skill.tier, &skill.domain, &skill.name));
    outln!();
    let rows = skills.into_iter().map(|skill| {
        let shortened = skill.description.as_ref().map(|text| format!(": {text}"));
        let entry = format!("{}{}", skill.name, shortened.unwrap_or_default());
        [&keyword(&skill.tier), &skill.domain, &entry].map(|text| escape::line(text).into_owned())
    });
    table::print("  <<<", rows);
}

fn way(tier: Tier) -> &'static str {
    match tier {
        Tier::Hot => "its own entry",
        Tier::Named => "its name, as it needs the client's activation",
        Tier::Warm => "a facade's catalogue, or `skillspec route`",
        Tier::Cold => "`skillspec route`",
        Tier::Manual => "the user alone, as its author or user asks",
    }
}
