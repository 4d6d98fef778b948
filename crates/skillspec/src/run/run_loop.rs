//! `skillspec run-loop`.

use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_contract::deps::{self, Host};
use skillspec_runtime::{
    Context, Error, Outcome, Refusal, Run, Step, View, Warning, find_run, run_to_resume, trace_dir,
};

use super::completion::record_use;
use super::context::opening_context;
use super::serve;
use crate::env::Env;
use crate::error::CliError;
use crate::{Status, contract};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Detail {
    /// One gate
    Agent,
    /// The gate, every phase's name, and commands that look into the contract
    Full,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The contract, or its folder
    #[arg(required_unless_present = "resume")]
    spec: Option<PathBuf>,
    /// The user's words
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        required_unless_present = "resume"
    )]
    input: Option<String>,
    /// Open a run and serve its gate; without this, only print the plan
    #[arg(long, value_name = "DETAIL")]
    guide: Option<Detail>,
    /// Carry on with a run, given by its folder or id; by default the open one
    #[arg(long, value_name = "RUN", num_args = 0..=1)]
    #[allow(clippy::option_option, reason = "the flag is optional, and so is its value")]
    resume: Option<Option<PathBuf>>,
    /// Take on a contract whose plan has changed, keeping the proof that still applies
    #[arg(long, requires = "resume")]
    replan: bool,
    /// The folder for the run directory [default: .skillspec/traces in the project]
    #[arg(long, value_name = "DIR")]
    trace_dir: Option<PathBuf>,
    /// Without --guide, the phase to show; with it, the phase that the run must be at
    #[arg(long, value_name = "ID")]
    phase: Option<String>,
    /// Without --guide, how much of the contract the JSON shows
    #[arg(long, default_value = "index")]
    view: contract::Detail,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn form(&self) -> View {
        if self.json { View::Json } else { View::Text }
    }
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let contract = args.spec.as_deref().map(contract::load).transpose()?;
    let context = opening_context(env)?;
    match (&args.resume, contract.as_ref().zip(args.input.as_deref())) {
        (None, Some((contract, input))) if args.guide.is_some() => {
            start(args, contract, input, env, &context)
        }
        (None, Some((contract, input))) => {
            let asked = contract::Preview {
                contract,
                input,
                trace_dir: args.trace_dir.as_deref(),
                phase: args.phase.as_deref(),
                view: args.view,
            };
            asked.print(args.json, env)
        }
        (name, _) => {
            let dir = match name.as_ref().and_then(Option::as_deref) {
                Some(name) => find_run(name, &context)?,
                None => run_to_resume(&context, contract.as_ref().map(|c| c.id.as_str()))?,
            };
            resume(args, &dir, contract.as_ref(), env, &context)
        }
    }
}

fn start(
    args: &Args,
    contract: &Contract,
    input: &str,
    env: &Env,
    context: &Context,
) -> Result<Status, CliError> {
    if args.phase.is_some() {
        let decision = contract.decide(input);
        expect_phase(args, decision.phases().first().map(|phase| phase.id.as_str()))?;
    }
    let folder = args.trace_dir.clone().unwrap_or_else(|| trace_dir(&context.project));
    let step = skillspec_runtime::start(contract, input, &folder, context)?;
    let outcome = open_gate(step, args, env)?;
    record_use(env, &outcome.run, None);
    Ok(Status::Done)
}

fn resume(
    args: &Args,
    dir: &Path,
    contract: Option<&Contract>,
    env: &Env,
    context: &Context,
) -> Result<Status, CliError> {
    let step = Step::resume(dir, contract, args.input.as_deref(), args.replan, context);
    if let Ok(step) = &step {
        expect_phase(args, step.run().state().phase())?;
    }
    // A run that has ended, or cannot be written, still shows where it stands.
    let warning = match step.and_then(|step| open_gate(step, args, env)) {
        Ok(_) => return Ok(Status::Done),
        Err(Error::Refused(Refusal::Ended(_))) => None,
        Err(error @ Error::Write { .. }) if !args.replan => Some(Warning::new(
            "read_only",
            format!("{error}; until it can, the run takes no proof"),
        )),
        Err(error) => return Err(error.into()),
    };
    let run = Run::open_with(dir, contract, context)?;
    if args.input.is_some() && args.input != Some(run.input()?) {
        return Err(Refusal::DifferentInput.into());
    }
    let mut guide = run.show(context)?;
    guide.warnings.extend(warning);
    serve::print(&guide, args.form());
    Ok(Status::Done)
}

fn open_gate(mut step: Step<'_>, args: &Args, env: &Env) -> Result<Outcome, Error> {
    let is_set = |name: &str| env.machine.var(name).is_some();
    let host =
        Host { path: env.machine.var("PATH").map(Into::into), cwd: env.cwd(), is_set: &is_set };
    let missing = deps::missing(&step.brief().spec, &step.brief().dir, &host);
    step.lacks(missing.iter().map(ToString::to_string).collect());
    if args.guide == Some(Detail::Full) {
        step.in_full();
    }
    serve::commit(step, args.form())
}

fn expect_phase(args: &Args, current: Option<&str>) -> Result<(), CliError> {
    match &args.phase {
        Some(wanted) if current != Some(wanted) => Err(CliError::failed(
            format!("a run serves only its current gate, which is not `{wanted}`"),
            "leave out --phase; `skillspec act SPEC --input TEXT --phase ID` describes any phase",
        )),
        _ => Ok(()),
    }
}
