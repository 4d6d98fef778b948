//! The packages group: how `add` grows with the number of skills, and the time of an idle `sync`.

use xtask::Sandbox;

use super::measure::compare;
use super::{Bench, CORPUS};

pub(super) fn run(bench: &Bench) {
    let [few, many] = [240, 2_400].map(|count| similar_skills(bench, count));
    let add = |sandbox: &Sandbox| {
        sandbox.shell("rm -rf .claude .skillspec skillspec.lock ~/.skillspec").ok();
        sandbox.command(["add", "../source", "--harness", "claude"])
    };
    let costs = compare(5, [&mut || add(&many), &mut || add(&few)]);
    bench.ratio_at_most("`add` of 2,400 similar skills, over 240", costs, 12.0);

    let corpus = bench.sandbox();
    xtask::write_library(&bench.shared, &corpus.path("~/source"), CORPUS);
    corpus.run(["add", "../source", "--harness", "claude", "--accept", "trust,broken"]).ok();
    for (what, sandbox, count) in
        [("the corpus", &corpus, CORPUS), ("2,400 small skills", &many, 2_400)]
    {
        assert_eq!(
            sandbox.run(["sync", "--json"]).ok().json()["skills"].as_array().map(Vec::len),
            Some(count)
        );
        let mut hash = || {
            sandbox.program_with(
                "find".as_ref(),
                [".claude", "-type", "f", "-exec", "sha256sum", "{}", "+"],
            )
        };
        let costs = compare(15, [&mut || sandbox.command(["sync"]), &mut hash]);
        bench.ratio_at_most(
            &format!("`sync` with nothing to do on {what}, over `sha256sum`"),
            costs,
            2.0,
        );
    }
}

/// A project beside a folder of skills whose descriptions differ only in the name.
fn similar_skills(bench: &Bench, count: usize) -> Sandbox {
    let sandbox = bench.sandbox();
    for n in 0..count {
        let about = format!(
            "Helps with widgets and gadgets for s{n}. Use when the user asks about widgets."
        );
        let text = format!(
            "---\nname: s{n}\ndescription: {about}\n---\n\nRun `widget list`, and sort by size.\n"
        );
        sandbox.write(&format!("~/source/s{n}/SKILL.md"), text);
    }
    sandbox
}
