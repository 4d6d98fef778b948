//! The benchmark. Targets are ratios or shares taken in one run, so that they hold on any machine.

mod audit;
mod author;
mod contract;
mod discover;
mod enforce;
mod eval;
mod guard;
mod library;
mod measure;
mod packages;
mod prompts;
mod review;
mod route;
mod run;

use std::cell::Cell;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use xtask::Sandbox;

use self::measure::{Cost, compare, numbered};

/// The number of skills in the data set's corpus.
const CORPUS: usize = 889;
/// The most that a hook or `route` may take, as a multiple of the baseline's time.
const MAX_SLOWDOWN: f64 = 1.1;

type Group = (&'static str, fn(&Bench));

const GROUPS: [Group; 12] = [
    ("audit", audit::run),
    ("contract", contract::run),
    ("run", run::run),
    ("author", author::run),
    ("review", review::run),
    ("route", route::run),
    ("enforce", enforce::run),
    ("guard", guard::run),
    ("discover", discover::run),
    ("library", library::run),
    ("packages", packages::run),
    ("eval", eval::run),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The groups to run; all by default
    #[arg(value_parser = GROUPS.map(|(name, _)| name))]
    groups: Vec<String>,
    /// The binary to measure, instead of a fresh release build
    #[arg(long)]
    binary: Option<PathBuf>,
    /// The path of `agnix`; rows that compare with it are left out without it
    #[arg(long)]
    agnix: Option<PathBuf>,
    /// The path of the reference `skillspec`; rows that compare with it are left out without it
    #[arg(long)]
    reference: Option<PathBuf>,
    /// The path of an earlier build of this program, to time `enforce`, `guard` and `route` against
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// A folder with a contract `OWNER--NAME.yml` or a model's answer `OWNER--NAME.md` for each
    /// instruction file of the data set, for `guard` to score as well
    #[arg(long)]
    proposals: Option<PathBuf>,
    /// Also take the measurements that need minutes
    #[arg(long)]
    large: bool,
}

struct Bench {
    binary: PathBuf,
    shared: PathBuf,
    agnix: Option<PathBuf>,
    reference: Option<PathBuf>,
    baseline: Option<PathBuf>,
    proposals: Option<PathBuf>,
    large: bool,
    missed: Cell<usize>,
}

impl Bench {
    fn sandbox(&self) -> Sandbox {
        Sandbox::new(&self.binary)
    }

    /// A sandbox for the binary, followed by one for the baseline if there is one. Each program
    /// then works on the index and ledger that it wrote itself.
    fn sandboxes(&self) -> Vec<Sandbox> {
        [&self.binary].into_iter().chain(&self.baseline).map(Sandbox::new).collect()
    }

    /// Times `command` in each of [`Self::sandboxes`] by turns. Without a baseline there is no row.
    fn against_baseline(
        &self,
        what: &str,
        sandboxes: &[Sandbox],
        rounds: usize,
        command: impl Fn(&Sandbox, usize) -> Command,
    ) {
        let [ours, theirs] = sandboxes else { return };
        let costs =
            compare(rounds, [&mut numbered(ours, &command), &mut numbered(theirs, &command)]);
        self.ratio_at_most(&format!("{what}, times the baseline's"), costs, MAX_SLOWDOWN);
    }

    /// A row for the first time divided by the second.
    fn ratio_at_most(&self, what: &str, [first, second]: [Cost; 2], target: f64) {
        self.at_most(what, first.ms / second.ms, target, format!("{first} against {second}"));
    }

    /// A row for how many times as fast the first command is as the second.
    fn speedup_at_least(&self, what: &str, [first, second]: [Cost; 2], target: f64) {
        self.at_least(what, second.ms / first.ms, target, format!("{first} against {second}"));
    }

    /// A figure with no target.
    fn figure(&self, what: &str, value: impl Display) {
        println!("| {what} | {value} | | |");
    }

    /// `detail` holds what the figure was computed from, such as `41 ms against 380 ms`.
    fn at_least(&self, what: &str, value: f64, target: f64, detail: impl Display) {
        self.row(what, value, format!("≥ {target}"), value >= target, detail);
    }

    fn at_most(&self, what: &str, value: f64, target: f64, detail: impl Display) {
        self.row(what, value, format!("≤ {target}"), value <= target, detail);
    }

    fn row(&self, what: &str, value: f64, target: String, met: bool, detail: impl Display) {
        self.missed.set(self.missed.get() + usize::from(!met));
        let decimals = if value.fract() == 0.0 {
            0
        } else if value < 10.0 {
            2
        } else {
            1
        };
        let missed = if met { "" } else { " **missed**" };
        println!("| {what} | {value:.decimals$} | {target}{missed} | {detail} |");
    }
}

/// Copies a build into `folder`. The same bytes can start a fifth faster from a copy than from the
/// file that the linker wrote, so every build is timed from a copy.
fn fresh_copy(program: &Path, folder: &Path) -> PathBuf {
    let copy = folder.join(format!("skillspec{}", std::env::consts::EXE_SUFFIX));
    std::fs::create_dir(folder).expect("make a folder");
    std::fs::copy(program, &copy).unwrap_or_else(|error| panic!("{}: {error}", program.display()));
    copy
}

pub(crate) fn run(args: Args) -> ExitCode {
    let Some(shared) = xtask::shared() else {
        eprintln!("error: no data set\nhint: set SKILLSPEC_SHARED to its folder");
        return ExitCode::from(2);
    };
    let copies = tempfile::tempdir().expect("make a temporary folder");
    let copy = |role: &str, program: PathBuf| fresh_copy(&program, &copies.path().join(role));
    let bench = Bench {
        binary: copy("binary", args.binary.unwrap_or_else(crate::release_binary)),
        shared,
        agnix: args.agnix.map(|path| std::path::absolute(path).expect("a usable path")),
        reference: args.reference.map(|path| copy("reference", path)),
        baseline: args.baseline.map(|path| copy("baseline", path)),
        proposals: args.proposals.map(|path| std::path::absolute(path).expect("a usable path")),
        large: args.large,
        missed: Cell::new(0),
    };
    for (name, group) in GROUPS {
        if args.groups.is_empty() || args.groups.iter().any(|wanted| wanted == name) {
            println!("\n### {name}\n\n| measure | result | target | from |\n|---|---|---|---|");
            group(&bench);
        }
    }
    println!("\nTargets missed: {}", bench.missed.get());
    ExitCode::from(u8::from(bench.missed.get() > 0))
}
