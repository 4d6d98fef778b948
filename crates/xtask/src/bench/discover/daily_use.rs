//! Simulates 90 days in which a few skills get most of the use. Each morning the library is
//! compiled from the transcripts so far, and the figure is how often a used skill was listed.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::json;
use xtask::Sandbox;

use crate::bench::Bench;

const SKILLS: usize = 200;
const DAYS: usize = 90;
const USES_PER_DAY: usize = 12;
const HOT: usize = 12;
/// The exponent of Zipf's law, by which the skills are used.
const SKEW: f64 = 1.1;
/// In the changing scenario, three of the most used skills are replaced after this many days.
const CHANGE_DAYS: usize = 15;
/// 2026-01-01, in Unix milliseconds, and the lengths of the months from there.
const START_MS: u64 = 1_767_225_600_000;
const MONTHS: [usize; 3] = [31, 28, 31];

pub(super) fn run(bench: &Bench) {
    for (habits, changing) in [("steady habits", false), ("changing work", true)] {
        let [served, best] = simulate(bench, changing)
            .map(|uses| 100.0 * uses as f64 / (DAYS * USES_PER_DAY) as f64);
        let what = format!("points by which {HOT} hot skills trail the best fixed {HOT}, {habits}");
        let detail = format!("{served:.1}% of uses against {best:.1}%, from no history");
        bench.at_most(&what, best - served, 5.0, detail);
    }
}

/// Returns the number of uses whose skill was hot that day, and the number that the best fixed
/// choice of hot skills would have had.
fn simulate(bench: &Bench, changing: bool) -> [usize; 2] {
    let (sandbox, mut rng) = (bench.sandbox(), Rng::with_seed(90));
    xtask::write_library(&bench.shared, &sandbox.path("~/.claude/skills"), SKILLS);
    let mut names = skills(&sandbox, 0, |tier| tier != "manual");
    rng.shuffle(&mut names);
    let mut favourites: Vec<usize> = (0..names.len()).collect();
    let (mut served, mut totals) = (0, vec![0; names.len()]);
    for day in 0..DAYS {
        if changing && day % CHANGE_DAYS == CHANGE_DAYS - 1 {
            (0..3).for_each(|_| favourites.swap(rng.usize(..HOT), rng.usize(HOT..names.len())));
        }
        let hot: HashSet<String> =
            skills(&sandbox, day, |tier| tier == "hot").into_iter().collect();
        assert!(hot.len() <= HOT, "{} skills are hot on day {day}", hot.len());
        let mut transcript = String::new();
        for n in 0..USES_PER_DAY {
            let skill = favourites[zipf(&mut rng, names.len())];
            served += usize::from(hot.contains(&names[skill]));
            totals[skill] += 1;
            transcript += &activation(&sandbox, &names[skill], day, n);
        }
        sandbox.write(&format!("~/.claude/projects/project/{day}.jsonl"), transcript);
    }
    totals.sort_unstable();
    [served, totals.iter().rev().take(HOT).sum()]
}

/// The skills whose tier is `wanted` in the plan at the start of `day`.
fn skills(sandbox: &Sandbox, day: usize, wanted: fn(&str) -> bool) -> Vec<String> {
    let mut command = sandbox.command(["library", "compile", "--harness", "claude", "--json"]);
    command.args(["--budget", "1500", "--hot", &HOT.to_string()]);
    command.env("SKILLSPEC_NOW_MS", (START_MS + day as u64 * 86_400_000).to_string());
    let plan = xtask::run(&mut command).ok().json();
    let skills = plan["clients"][0]["skills"].as_array().expect("skills").iter();
    let chosen = skills.filter(|skill| skill["tier"].as_str().is_some_and(wanted));
    chosen.map(|skill| skill["name"].as_str().expect("a name").to_owned()).collect()
}

fn zipf(rng: &mut Rng, count: usize) -> usize {
    let weights = (1..=count).map(|rank| (rank as f64).powf(-SKEW));
    let mut left = rng.f64() * weights.clone().sum::<f64>();
    let passed = weights.take_while(|weight| {
        left -= weight;
        left > 0.0
    });
    passed.count().min(count - 1)
}

/// The row that Claude Code writes when the `n`th session of a day uses `skill`.
fn activation(sandbox: &Sandbox, skill: &str, day: usize, n: usize) -> String {
    let mut dates = (1..).zip(MONTHS).flat_map(|(month, days)| (1..=days).map(move |d| (month, d)));
    let (month, date) = dates.nth(day).expect("a day of the first quarter");
    let row = json!({
        "type": "assistant", "sessionId": format!("{day}-{n}"), "cwd": sandbox.project(),
        "timestamp": format!("2026-{month:02}-{date:02}T12:00:00Z"),
        "message": {"content": [{"type": "tool_use", "name": "Skill", "input": {"skill": skill}}]},
    });
    format!("{row}\n")
}
