//! The audit group: whether `doctor` is right, how its scores spread, and how fast it is.

use std::path::Path;

use xtask::{Sandbox, audit};

use super::measure::{compare, once};
use super::{Bench, CORPUS};

const REGISTRY: usize = 100_000;

pub(super) fn run(bench: &Bench) {
    let sandbox = bench.sandbox();
    sandbox.copy(&bench.shared.join("corpus/library"), "corpus");
    // Memory is measured first, because a child's peak includes that of this process, which grows.
    peers(bench, &sandbox);
    quality(bench, &sandbox);
    growth(bench, &sandbox);
    if bench.large {
        registry(bench, &sandbox);
    }
}

fn quality(bench: &Bench, sandbox: &Sandbox) {
    #[cfg(unix)]
    for (set, what) in
        [("cases", "cases from bug reports"), ("repository-cases", "cases from whole repositories")]
    {
        let cases = audit::cases_in(sandbox, &bench.shared, set);
        let right = cases.iter().filter(|(_, wrong)| wrong.is_empty()).count();
        let all = cases.len();
        bench.at_least(
            &format!("{what} that are right"),
            right as f64,
            all as f64,
            format!("of {all}"),
        );
    }
    audit::write_whole_corpus(&bench.shared, &sandbox.path("whole"));
    for (folder, detail) in [("whole", "bundled files recreated"), ("corpus", "without them")] {
        let report = sandbox.run(["doctor", "--json", folder]).ok().json();
        let (critical, hundred) = audit::worst_shares(&report);
        bench.at_most("corpus skills at the worst level, %", critical, 10.0, detail);
        bench.at_most("corpus skills that score 100, %", hundred, 2.0, detail);
    }
}

fn peers(bench: &Bench, sandbox: &Sandbox) {
    let mut doctor = || sandbox.command(["doctor", "--json", "corpus"]);
    let [alone] = compare(9, [&mut doctor]);
    bench.figure("`doctor --json` on the corpus", alone);
    bench.at_most("its peak memory, MB", alone.peak_mb, 60.0, format!("{CORPUS} skills"));
    let mut against = |name: &str, peer: &Path, args: [&str; 3], rounds, target| {
        let costs = compare(rounds, [&mut doctor, &mut || sandbox.program_with(peer, args)]);
        bench.speedup_at_least(&format!("times as fast as {name}"), costs, target);
    };
    if let Some(agnix) = &bench.agnix {
        against("`agnix --format json`", agnix, ["--format", "json", "corpus"], 15, 4.0);
    }
    if let Some(reference) = &bench.reference {
        against("the reference's `doctor`", reference, ["doctor", "--json", "corpus"], 3, 40.0);
    }
}

fn growth(bench: &Bench, sandbox: &Sandbox) {
    xtask::write_library(&bench.shared, &sandbox.path("once"), CORPUS);
    xtask::write_library(&bench.shared, &sandbox.path("tenfold"), 10 * CORPUS);
    let mut small = || sandbox.command(["doctor", "--json", "once"]);
    let mut large = || sandbox.command(["doctor", "--json", "tenfold"]);
    let costs = compare(5, [&mut large, &mut small]);
    bench.ratio_at_most("time for ten times the skills, overlap included", costs, 11.0);
}

fn registry(bench: &Bench, sandbox: &Sandbox) {
    xtask::write_library(&bench.shared, &sandbox.path("registry"), REGISTRY);
    for (what, shard) in [("100,000 skills", "1/1"), ("one of 8 shards of them", "1/8")] {
        let cost = once(sandbox.command(["doctor", "--jsonl", "--shard", shard, "registry"]));
        let figure = format!("{:.1} s, {:.0} MB", cost.ms / 1e3, cost.peak_mb);
        bench.figure(&format!("`doctor --jsonl` on {what}"), figure);
    }
}
