//! The library group: what a compile costs, what it keeps, and that it can be undone.

mod distilled;

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use xtask::Sandbox;

use super::{Bench, CORPUS, measure};

const PLAN: [&str; 4] = ["library", "compile", "--budget", "1000"];
const APPLY: [&str; 5] = ["library", "compile", "--budget", "1000", "--apply"];
const KILLS: usize = 100;

pub(super) fn run(bench: &Bench) {
    domains(bench);
    distilled::run(bench);
    speed(bench, "Claude Code", ".claude/skills");
    speed(bench, "Codex", ".codex/skills");
    ten_times_the_corpus(bench);
    killed_applies(bench);
}

fn home_with(bench: &Bench, root: &str, skills: usize) -> Sandbox {
    let home = bench.sandbox();
    xtask::write_library(&bench.shared, &home.home().join(root), skills);
    home
}

/// The only client's plan for a budget.
fn plan(home: &Sandbox, budget: usize) -> Value {
    let output = home.run(["library", "compile", "--json", "--budget", &budget.to_string()]);
    output.ok().json()["clients"][0].take()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn domains(bench: &Bench) {
    let plan = plan(&home_with(bench, ".gemini/skills", CORPUS), 2_000);
    let mut sizes = BTreeMap::<&str, usize>::new();
    for skill in items(&plan["skills"]) {
        *sizes.entry(skill["domain"].as_str().expect("a domain")).or_default() += 1;
    }
    let share = |skills: usize| 100.0 * skills as f64 / CORPUS as f64;
    let unplaced = sizes.remove("other").unwrap_or(0);
    let (name, largest) = sizes.iter().max_by_key(|(_, size)| **size).expect("a domain");
    let detail = format!("{name}, of {} domains", sizes.len());
    bench.at_most("skills in the largest domain, %", share(*largest), 15.0, detail);
    bench.at_most("skills in no domain, %", share(unplaced), 10.0, format!("{unplaced} skills"));
}

fn speed(bench: &Bench, client: &str, root: &str) {
    let home = home_with(bench, root, CORPUS);
    let restored = |args: &[&str]| {
        home.run(["library", "restore"]).ok();
        home.command(args)
    };
    let index_file = home.temp().join("index.sqlite");
    let mut index = || {
        let mut command = restored(&["index", "--force", "--roots"]);
        command.arg(home.home().join(root)).arg("--out").arg(&index_file);
        command
    };
    let [index, plan, apply] =
        measure::compare(5, [&mut index, &mut || restored(&PLAN), &mut || restored(&APPLY)]);
    for (what, cost) in [("planning", plan), ("planning and applying", apply)] {
        let what = format!("{what} the corpus for {client}, over a full `index`");
        bench.ratio_at_most(&what, [cost, index], 2.0);
    }
}

fn ten_times_the_corpus(bench: &Bench) {
    let home = home_with(bench, ".claude/skills", 10 * CORPUS);
    let cost = measure::once(home.command(APPLY));
    let listing = &home.run(["budget", "--json"]).ok().json()["clients"][0];
    let tokens = listing["demand_tokens"].as_f64().expect("a count");
    let detail = format!("{} characters, applied in {cost}", listing["demand"]);
    bench.at_most("listing tokens for ten times the corpus, by `budget`", tokens, 1000.0, detail);
}

/// Kills `library compile --apply` at random moments, and checks that a restore undoes it. The
/// apply changes Claude Code's settings, writes facades, and adds a file to each of Codex's skills.
fn killed_applies(bench: &Bench) {
    let home = home_with(bench, ".claude/skills", CORPUS / 3);
    xtask::write_library(&bench.shared, &home.path("~/.codex/skills"), CORPUS / 3);
    home.write("~/.claude/settings.json", "{\r\n\t\"theme\": \"dark\" // mine\r\n}");
    let before = home.contents();
    let whole = measure::once(home.command(APPLY));
    let applied = home.contents();
    home.run(APPLY).ok();
    let changed =
        home.contents().iter().filter(|(path, now)| applied.get(*path) != Some(now)).count();
    bench.at_most("files that a second apply changes", changed as f64, 0.0, "");
    home.run(["library", "restore"]).ok();
    let (mut random, mut exact, mut half_way) = (fastrand::Rng::with_seed(7), 0, 0);
    for _ in 0..KILLS {
        let mut apply = home.command(APPLY).stdout(Stdio::null()).spawn().expect("start the apply");
        std::thread::sleep(Duration::from_secs_f64(random.f64() * whole.ms / 1e3));
        apply.kill().and_then(|()| apply.wait()).expect("kill the apply");
        let manifest = std::fs::read(home.path("~/.skillspec/library/manifest.json"));
        let manifest = manifest.ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        half_way += usize::from(manifest.is_some_and(|manifest| manifest["pending"] == true));
        home.run(["library", "restore"]).ok();
        exact += usize::from(home.contents() == before);
    }
    let what = format!("homes restored byte for byte, of {KILLS} applies killed at random");
    let detail = format!("{half_way} were killed while writing");
    bench.at_least(&what, exact as f64, KILLS as f64, detail);
}
