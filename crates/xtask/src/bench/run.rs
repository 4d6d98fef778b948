//! The run group: the cost of a whole guided run, and of one step.

use std::path::Path;
use std::process::Command;

use xtask::{Sandbox, agent};

use super::Bench;
use super::measure::{compare, numbered};

const ROUNDS: usize = 40;
const SPEC: &str = "release/skill.spec.yml";
const START: [&str; 9] = [
    "run-loop",
    SPEC,
    "--input",
    "release the next minor version",
    "--trace-dir",
    ".skillspec/traces",
    "--guide",
    "agent",
    "--json",
];

pub(super) fn run(bench: &Bench) {
    whole_run(bench);
    long_ledger(bench);
    large_repository(bench);
    if let Some(reference) = &bench.reference {
        against_reference(bench, reference);
    }
}

/// A project that holds the release example, for one binary.
struct Project(Sandbox);

impl Project {
    fn new(bench: &Bench, binary: &Path) -> Self {
        let sandbox = Sandbox::new(binary);
        sandbox.copy(&bench.shared.join("v0/release-example"), "release");
        Self(sandbox)
    }

    fn command(&self, line: &str) -> Command {
        self.0.command(line.split(' '))
    }

    /// Removes any earlier run, and returns the command that starts one.
    fn start_command(&self) -> Command {
        let _ = std::fs::remove_dir_all(self.0.path(".skillspec"));
        self.0.command(START)
    }

    /// Starts a run in place of any earlier one, and returns its folder.
    fn start(&self) -> String {
        let guide = xtask::run(&mut self.start_command()).ok().json();
        guide["start"]["run_dir"].as_str().expect("a run directory").to_owned()
    }

    /// Starts a run whose question is answered.
    fn answered(&self) -> String {
        let run = self.start();
        let line = format!("progress checkpoint {run} --elicitation-answered bump_kind=user:minor");
        xtask::run(&mut self.command(&line)).ok();
        run
    }
}

fn whole_run(bench: &Bench) {
    let Project(sandbox) = Project::new(bench, &bench.binary);
    let outputs = agent::follow(&sandbox, sandbox.run(&START[..8]), &[], |_| {});
    let last = outputs.last().expect("a report");
    assert!(last.stdout.contains("Verdict: pass"), "{last}");
    let bytes: usize = outputs.iter().map(|output| output.stdout.len() + output.stderr.len()).sum();
    let detail = "four phases and a question, to `pass`";
    bench.at_most("Commands in a whole run", outputs.len() as f64, 8.0, detail);
    bench.at_most("Bytes of gates and report in that run", bytes as f64, 4500.0, detail);
}

fn long_ledger(bench: &Bench) {
    let [short, long] = [10, 10_000].map(|rows| {
        let project = Project::new(bench, &bench.binary);
        let run = project.start();
        let row =
            "{\"event\":\"evidence_attached\",\"evidence\":{\"kind\":\"note\",\"ref\":\"seen\"}}\n";
        project.0.write("rows.jsonl", row.repeat(rows));
        xtask::run(&mut project.command(&format!("progress batch {run} --file rows.jsonl"))).ok();
        project
    });
    let line = "progress answer bump_kind minor";
    let costs = compare(ROUNDS, [&mut || long.command(line), &mut || short.command(line)]);
    bench.ratio_at_most("A step at 10,000 ledger rows, times one at 10", costs, 3.0);
    let [align] = compare(3, [&mut || long.command("trace align")]);
    bench.figure("`trace align` on 10,000 rows", align);
}

/// The step is a `progress done` that is refused, so it can be repeated. It records the tree, which
/// has twenty edited files, and everything else that a step does is in its time too.
fn large_repository(bench: &Bench) {
    let sandbox = bench.sandbox();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/fix-bug"), "fix-bug");
    let path = |n: usize| format!("lib/{}/{}/{n}.js", n % 30, n % 1000);
    for n in 0..30_000 {
        sandbox.write(&path(n), format!("export const n = {n};\n"));
    }
    // Git reads a file again for as long as it is no older than the index.
    sandbox.shell("git init -q && git add -A && sleep 1 && git -c gc.auto=0 commit -qm start && git status").ok();
    sandbox.run(["run-loop", "fix-bug", "--input", "fix it", "--guide", "agent"]).ok();
    let step = |sandbox: &Sandbox, round: usize| {
        for n in 0..20 {
            sandbox.write(&path(n), round.to_string());
        }
        sandbox.command(["progress", "done"])
    };
    let mut status = || {
        let mut git = sandbox.program("git");
        git.args(["--no-optional-locks", "status"]);
        git
    };
    let costs = compare(20, [&mut numbered(&sandbox, step), &mut status]);
    bench.ratio_at_most(
        "A step that records a tree of 30,000 files, times `git status`",
        costs,
        2.0,
    );
}

/// On the reference a step is two commands: one records the proof, and one prints the next gate.
fn against_reference(bench: &Bench, reference: &Path) {
    let (ours, theirs) = (Project::new(bench, &bench.binary), Project::new(bench, reference));
    let checkpoint = |run: &str| {
        let proofs = ["clean_tree", "on_main"]
            .map(|id| format!("--requirement-satisfied preflight/{id}=note:ok"));
        format!(
            "progress checkpoint {run} {} --phase-completed preflight=note:ok --quiet",
            proofs.join(" ")
        )
    };
    let [done, our_record, record, resume] = compare(
        ROUNDS,
        [
            &mut || {
                ours.answered();
                ours.command("progress done --proof clean_tree=ok --proof on_main=ok")
            },
            &mut || ours.command(&checkpoint(&ours.answered())),
            &mut || theirs.command(&checkpoint(&theirs.answered())),
            &mut || {
                let run = theirs.answered();
                xtask::run(&mut theirs.command(&checkpoint(&run))).ok();
                theirs.command(&format!("run-loop {SPEC} --resume {run} --guide agent --json"))
            },
        ],
    );
    let detail = format!("{done} against {record} to record and {resume} for the gate");
    bench.at_most("A step, times the reference's", done.ms / (record.ms + resume.ms), 1.0, detail);

    let flushed = format!("{our_record}, checked and flushed; the reference {record}, neither");
    bench.figure("`progress checkpoint --quiet` alone", flushed);

    let [our_start, their_start] =
        compare(ROUNDS, [&mut || ours.start_command(), &mut || theirs.start_command()]);
    bench.figure("Starting a run", format!("{our_start}; the reference {their_start}"));
}
