//! Whole `route` and `index` processes against the reference's and agnix's.

use std::fs;

use xtask::Sandbox;

use crate::bench::Bench;
use crate::bench::measure::{compare, once};

const CORPUS: usize = 889;
const ROUNDS: usize = 41;
const PROMPTS: [&str; 3] = [
    "what branch am I on?",
    "our signup page converts badly, can you design an experiment to test a shorter form?",
    "I am moving a service from callbacks to async workers and the integration tests now hang \
     about one run in five. Work out why, add structured logging around the queue, and write up \
     the design decision with the alternatives that we rejected.",
];

pub(super) fn run(bench: &Bench) {
    for (times, target) in [(1, 8.0), (10, 40.0)] {
        let sandbox = bench.sandbox();
        xtask::write_library(&bench.shared, &sandbox.path("~/.claude/skills"), times * CORPUS);
        if times == 1 {
            index(bench, &sandbox);
        }
        route(bench, &sandbox, times * CORPUS, target);
    }
}

fn index(bench: &Bench, sandbox: &Sandbox) {
    let mut full = || sandbox.command(["index", "--force"]);
    let ours = match &bench.agnix {
        Some(agnix) => {
            // As in the audit group: inside a client's folder, agnix is many times slower.
            sandbox.copy(&bench.shared.join("corpus/library"), "corpus");
            let mut audit = || {
                let mut command = sandbox.program(agnix);
                command.args(["--format", "json", "corpus"]);
                command
            };
            let [ours, theirs] = compare(5, [&mut full, &mut audit]);
            let detail = format!("{ours} against {theirs}");
            bench.at_most("full `index` over one run of agnix", ours.ms / theirs.ms, 2.0, detail);
            ours
        }
        None => compare(5, [&mut full])[0],
    };
    bench.at_most("peak memory of a full `index`, MB", ours.peak_mb, 200.0, ours);

    let mut edits = 0;
    let mut after_an_edit = || {
        edits += 1;
        sandbox.write("~/.claude/skills/notes/SKILL.md", format!("Take note {edits}."));
        sandbox.command(["route", "--query", PROMPTS[0]])
    };
    bench.figure("`route` that finds one skill changed", compare(5, [&mut after_an_edit])[0]);
    fs::remove_dir_all(sandbox.path("~/.claude/skills/notes")).expect("remove the skill");
}

/// Ours finds the clients' roots and checks that its index is current; the reference is handed
/// its index.
fn route(bench: &Bench, sandbox: &Sandbox, skills: usize, target: f64) {
    let what = format!("`route` at {skills} skills");
    let [mut our_prompts, mut their_prompts] = [(); 2].map(|()| PROMPTS.iter().cycle());
    let mut ours =
        || sandbox.command(["route", "--json", "--query", our_prompts.next().unwrap_or(&"")]);
    let Some(reference) = &bench.reference else {
        return bench.figure(&what, compare(ROUNDS, [&mut ours])[0]);
    };
    let mut build = sandbox.program(reference);
    build
        .args(["index", "--out", "theirs.sqlite", "--roots"])
        .arg(sandbox.path("~/.claude/skills"));
    once(build);
    let mut theirs = || {
        let mut command = sandbox.program(reference);
        command.args(["route", "--index", "theirs.sqlite", "--json", "--query"]);
        command.args(their_prompts.next());
        command
    };
    let [ours, theirs] = compare(ROUNDS, [&mut ours, &mut theirs]);
    let detail = format!("{ours} against {theirs}");
    bench.at_least(
        &format!("{what}, times as fast as the reference"),
        theirs.ms / ours.ms,
        target,
        detail,
    );
}
