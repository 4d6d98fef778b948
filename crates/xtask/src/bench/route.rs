//! The route group: the time of whole `route` and `index` processes.

use std::fs;

use xtask::Sandbox;

use super::measure::{compare, numbered, once};
use super::{Bench, CORPUS};

const ROUNDS: usize = 123;
const PROMPTS: [&str; 3] = [
    "what branch am I on?",
    "our signup page converts badly, can you design an experiment to test a shorter form?",
    "I am moving a service from callbacks to async workers and the integration tests now hang \
     about one run in five. Work out why, add structured logging around the queue, and write up \
     the design decision with the alternatives that we rejected.",
];

pub(super) fn run(bench: &Bench) {
    for (skills, target) in [(CORPUS, 8.0), (10 * CORPUS, 40.0)] {
        let sandboxes = bench.sandboxes();
        for sandbox in &sandboxes {
            xtask::write_library(&bench.shared, &sandbox.path("~/.claude/skills"), skills);
        }
        if skills == CORPUS {
            full_index(bench, &sandboxes[0]);
            route_after_an_edit(bench, &sandboxes);
        }
        route(bench, &sandboxes, skills, target);
    }
}

fn full_index(bench: &Bench, sandbox: &Sandbox) {
    let mut full = || sandbox.command(["index", "--force"]);
    let [alone] = compare(5, [&mut full]);
    bench.at_most("peak memory of a full `index`, MB", alone.peak_mb, 200.0, alone);
    if let Some(agnix) = &bench.agnix {
        // agnix gets its own copy, because it is many times slower inside a client's folder.
        sandbox.copy(&bench.shared.join("corpus/library"), "corpus");
        let mut audit = || sandbox.program_with(agnix, ["--format", "json", "corpus"]);
        let costs = compare(5, [&mut full, &mut audit]);
        bench.ratio_at_most("full `index` over one run of agnix", costs, 2.0);
    }
}

fn route_after_an_edit(bench: &Bench, sandboxes: &[Sandbox]) {
    let what = "`route` that finds one skill changed";
    let command = |sandbox: &Sandbox, round| {
        sandbox.write("~/.claude/skills/notes/SKILL.md", format!("Take note {round}."));
        sandbox.command(["route", "--query", PROMPTS[0]])
    };
    bench.against_baseline(what, sandboxes, 41, command);
    bench.figure(what, compare(5, [&mut numbered(&sandboxes[0], command)])[0]);
    for sandbox in sandboxes {
        fs::remove_dir_all(sandbox.path("~/.claude/skills/notes")).expect("remove the skill");
    }
}

/// Our time includes finding the clients' roots and checking that the index is current. The
/// reference is given the path of its index.
fn route(bench: &Bench, sandboxes: &[Sandbox], skills: usize, target: f64) {
    let (what, sandbox) = (format!("`route` at {skills} skills"), &sandboxes[0]);
    let args = |round: usize| ["route", "--json", "--query", PROMPTS[round % PROMPTS.len()]];
    let command = |sandbox: &Sandbox, round| sandbox.command(args(round));
    bench.against_baseline(&what, sandboxes, ROUNDS, command);
    let mut ours = numbered(sandbox, command);
    let Some(reference) = &bench.reference else {
        return bench.figure(&what, compare(ROUNDS, [&mut ours])[0]);
    };
    let mut build = sandbox.program_with(reference, ["index", "--out", "theirs.sqlite", "--roots"]);
    build.arg(sandbox.path("~/.claude/skills"));
    once(build);
    let mut theirs = numbered(sandbox, |sandbox, round| {
        sandbox.program_with(reference, args(round).iter().chain(&["--index", "theirs.sqlite"]))
    });
    let costs = compare(ROUNDS, [&mut ours, &mut theirs]);
    bench.speedup_at_least(&format!("{what}, times as fast as the reference"), costs, target);
}
