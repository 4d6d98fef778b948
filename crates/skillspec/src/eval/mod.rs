//! `skillspec eval`.

mod html;
mod terminal;
mod wording;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use skillspec_engine::Harness;
use skillspec_engine::eval::{Arm, EvalOptions, EvalReport, Settings};
use skillspec_parser::files;

use crate::env::Env;
use crate::error::CliError;
use crate::{Status, output, signals};

const WITH: &str = "Runs through a client";
const PROBLEM_HINT: &str = "correct the file; the other cases were graded";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Test whether prompts reach their skill, and whether the skill helps
    Eval(Box<Args>),
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec eval skills --baseline triggers.json\n  \
    skillspec eval skills/deploy --with claude --judge --max-cost-usd 5\n  skillspec eval --suite --with codex")]
pub(crate) struct Args {
    /// Skills, plugins, folders of them, or eval files [default: .]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Use the ten tasks that come with skillspec, each of which tempts an agent to break a rule
    #[arg(long)]
    suite: bool,
    /// Only this case, as ID, SKILL or SKILL/ID; may be repeated
    #[arg(long = "case", value_name = "NAME", conflicts_with = "write_baseline")]
    cases: Vec<String>,
    /// Let the skills below these folders compete for the prompts too
    #[arg(long, value_name = "DIR", num_args = 1..)]
    roots: Vec<PathBuf>,
    /// Exit 1 if a prompt goes wrong that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the prompts that go wrong now
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// List every wrong prompt, rule and error
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Print a self-contained page
    #[arg(long, conflicts_with = "json")]
    html: bool,
    /// Run each case through your own client, whose agent may edit files and run commands
    #[arg(long, value_name = "CLIENT", value_parser = crate::cli::values::headless_parser(), help_heading = WITH)]
    with: Option<Harness>,
    #[command(flatten)]
    runs: RunArgs,
}

#[derive(clap::Args)]
#[group(requires = "with", multiple = true)]
#[command(next_help_heading = WITH)]
struct RunArgs {
    /// What the agent has of the skill [default: all]
    #[arg(long, value_name = "ARM", value_delimiter = ',', value_parser = arm_parser())]
    arms: Vec<Arm>,
    /// How often to run each case in each arm [default: the case's own number, or 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1000))]
    runs: Option<u64>,
    /// The agent's model [default: your usual one]
    #[arg(long)]
    model: Option<String>,
    /// Ask your usual model about the assertions that are prose
    #[arg(long)]
    judge: bool,
    /// Run the commands that eval files hold, outside any sandbox
    #[arg(long)]
    allow_commands: bool,
    /// How many runs go on at once [default: 1]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=64))]
    jobs: Option<u16>,
    /// Stop a run after this time [default: the case's own limit, or 600]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Stop all runs after this time
    #[arg(long, value_name = "MINUTES", value_parser = positive)]
    max_minutes: Option<f64>,
    /// Start no run once this much is spent
    #[arg(long, value_name = "USD", value_parser = positive)]
    max_cost_usd: Option<f64>,
    /// Start no run once this many tokens are used
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    /// The folder for the results [default: in ~/.skillspec/evals]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Start again instead of resuming unfinished runs
    #[arg(long)]
    fresh: bool,
    /// Say how many runs it would take, and start none
    #[arg(long)]
    dry_run: bool,
}

fn arm_parser() -> impl TypedValueParser<Value = Arm> {
    PossibleValuesParser::new(Arm::ALL.iter().map(|arm| arm.id()))
        .try_map(|id| Arm::ALL.iter().copied().find(|arm| arm.id() == id).ok_or("no such arm"))
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| *number > 0.0 && *number < 1e9).ok_or("give a number above 0")
}

documents! {
    EvalReport = "skillspec.eval/v1",
}

pub(crate) fn run(Command::Eval(args): Command, env: &Env) -> Result<Status, CliError> {
    if args.with.is_some() {
        signals::clean_up_first();
    }
    let report = env.eval(&options(&args), |plan| terminal::announce(plan, &args, env))?;
    if let Some(plan) = report.plan.as_ref().filter(|_| !report.summary.arms.is_empty()) {
        let write = |file: &Path, bytes: &[u8]| {
            files::write_atomic(file, bytes).map_err(|it| CliError::write(file, it))
        };
        let [page, json] = ["report.html", "report.json"].map(|name| plan.folder.join(name));
        write(&page, html::page(&report)?.as_bytes())?;
        write(&json, &output::to_json(&report).map_err(|error| CliError::write(&json, error))?)?;
    }
    match args.html {
        true => output::raw(html::page(&report)?),
        false => output::json_or(args.json, &report, |report| terminal::print(report, &args, env)),
    }
    if let Some(file) = args.write_baseline.as_ref().filter(|_| !args.runs.dry_run) {
        notice!("Wrote {}", env.show(&env.absolute(file)));
    }
    let problems = report
        .problems
        .iter()
        .map(|problem| crate::escape::line(&problem.to_string()).into_owned());
    let problems: Vec<_> = problems.collect();
    match problems.is_empty() {
        true => Ok(status(&report)),
        false => Err(CliError::new(
            wording::first_lines(&problems, args.all).join("\n       "),
            PROBLEM_HINT,
        )),
    }
}

fn options(args: &Args) -> EvalOptions {
    let (mut options, given) = (EvalOptions::default(), &args.runs);
    options.targets = if args.targets.is_empty() && !args.suite {
        vec![".".into()]
    } else {
        args.targets.clone()
    };
    (options.suite, options.cases, options.roots) =
        (args.suite, args.cases.clone(), args.roots.clone());
    (options.baseline, options.write_baseline) =
        (args.baseline.clone(), args.write_baseline.clone());
    (options.out, options.dry_run) = (given.out.clone(), given.dry_run);
    options.with = args.with.map(|client| {
        let mut settings = Settings::new(client);
        if !given.arms.is_empty() {
            settings.arms.clone_from(&given.arms);
        }
        (settings.runs, settings.model) = (given.runs, given.model.clone());
        (settings.judge, settings.allow_commands) = (given.judge, given.allow_commands);
        (settings.jobs, settings.fresh) = (given.jobs.map_or(1, usize::from), given.fresh);
        settings.timeout = given.timeout.map(Duration::from_secs);
        settings.max_time =
            given.max_minutes.map(|minutes| Duration::from_secs_f64(minutes * 60.0));
        (settings.max_cost_usd, settings.max_tokens) = (given.max_cost_usd, given.max_tokens);
        settings
    });
    options
}

/// The last arm decides, since the others are there to be compared with and may well fail.
fn status(report: &EvalReport) -> Status {
    let has_regressed = report.triggers.regressions.as_ref().is_some_and(|found| !found.is_empty());
    match report.summary.arms.last() {
        _ if !report.summary.is_whole()
            || report.plan.as_ref().is_some_and(|plan| plan.runs == 0) =>
        {
            Status::CouldNotRun
        }
        _ if has_regressed => Status::Failed,
        Some(arm) if arm.failed > 0 => Status::Failed,
        Some(arm) if arm.unproven > 0 => Status::Unproven,
        _ => Status::Done,
    }
}
