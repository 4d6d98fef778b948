//! The benchmark: every target as a ratio or a share, taken in one run.

mod audit;
mod author;
mod contract;
mod discover;
mod enforce;
mod library;
mod measure;
mod run;

use std::cell::Cell;
use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use xtask::Sandbox;

type Group = (&'static str, fn(&Bench));

const GROUPS: [Group; 7] = [
    ("audit", audit::run),
    ("contract", contract::run),
    ("run", run::run),
    ("author", author::run),
    ("enforce", enforce::run),
    ("discover", discover::run),
    ("library", library::run),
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
    /// The path of the reference `skillspec`, likewise
    #[arg(long)]
    reference: Option<PathBuf>,
    /// Also take the measurements that need minutes
    #[arg(long)]
    large: bool,
}

struct Bench {
    binary: PathBuf,
    shared: PathBuf,
    agnix: Option<PathBuf>,
    reference: Option<PathBuf>,
    large: bool,
    missed: Cell<usize>,
}

impl Bench {
    fn sandbox(&self) -> Sandbox {
        Sandbox::new(&self.binary)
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

pub(crate) fn run(args: Args) -> ExitCode {
    let Some(shared) = xtask::shared() else {
        eprintln!("error: no data set\nhint: set SKILLSPEC_SHARED to its folder");
        return ExitCode::from(2);
    };
    let absolute = |path: PathBuf| std::path::absolute(path).expect("a usable path");
    let bench = Bench {
        binary: args.binary.map_or_else(crate::release_binary, absolute),
        shared,
        agnix: args.agnix.map(absolute),
        reference: args.reference.map(absolute),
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
