//! The guard group: how many labelled rules unedited drafts enforce, and how fast they are drafted.

use xtask::guard::{self, Halves, Score, Share};

use super::Bench;
use super::measure::{compare, numbered, once};

const ROUNDS: usize = 7;

pub(super) fn run(bench: &Bench) {
    let skills = guard::skills(&bench.binary, &bench.shared);
    rules(bench, "skills", &skills, 45.0, 1.0);
    let files = guard::instructions(&bench.binary, &bench.shared, None);
    rules(bench, "instruction files", &files, 45.0, 1.0);
    let (found, detail) = measure(&files, |score| score.checks);
    bench.at_least("% of closing checks found", found, 70.0, detail);
    if let Some(folder) = &bench.proposals {
        let proposed = guard::instructions(&bench.binary, &bench.shared, Some(folder));
        rules(bench, "instruction files with a model's proposals", &proposed, 80.0, 2.0);
    }
    speed(bench);
}

fn rules(bench: &Bench, sources: &str, halves: &Halves, enforced: f64, false_stops: f64) {
    let (share, detail) = measure(halves, |score| score.enforced);
    bench.at_least(&format!("% of rules enforced, {sources}"), share, enforced, detail);
    let (share, detail) = measure(halves, |score| score.false_stops);
    bench.at_most(&format!("% of false stops, {sources}"), share, false_stops, detail);
}

fn measure(halves: &Halves, share: fn(&Score) -> Share) -> (f64, String) {
    let (total, tuned, held_out) =
        (halves.total(share), share(&halves.tuned), share(&halves.held_out));
    let detail = match held_out.whole {
        0 => total.to_string(),
        _ => format!("{total}; tuned half {tuned}, other half {held_out}"),
    };
    (total.percent(), detail)
}

fn speed(bench: &Bench) {
    let library = bench.shared.join("corpus/library");
    let drafting = |name: &'static str| {
        let library = library.clone();
        move |sandbox: &xtask::Sandbox, round: usize| {
            let mut command = sandbox.command([name, "--out", &format!("drafts-{round}")]);
            command.arg(&library);
            command
        }
    };
    match &bench.sandboxes()[..] {
        [ours, theirs] => {
            let (mut guard, mut import) =
                (numbered(ours, drafting("guard")), numbered(theirs, drafting("import-skill")));
            let costs = compare(ROUNDS, [&mut guard, &mut import]);
            bench.ratio_at_most(
                "`guard` on all skills, times the baseline's `import-skill`",
                costs,
                1.0,
            );
        }
        alone => bench.figure("`guard` on all skills", once(drafting("guard")(&alone[0], 0))),
    }
}
