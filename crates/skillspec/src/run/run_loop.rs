//! `skillspec run-loop`.

use std::path::PathBuf;

use skillspec_engine::run::RunOptions;
use skillspec_runtime::View;

use super::serve;
use crate::contract::spec_arg::{at_hand, load_named};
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
    /// A contract, its folder, or an installed skill's name [default: the contract at hand]
    spec: Option<PathBuf>,
    /// The user's words; without them, the contract's default route is taken
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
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
    /// Take this route instead of the one that the rules decide on
    #[arg(long, value_name = "ID")]
    route: Option<String>,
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

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let is_new = args.resume.is_none();
    let contract = match load_named(args.spec.as_deref(), env)? {
        None if is_new => Some(contract::load(&at_hand(env, false)?)?),
        named => named,
    };
    let (contract, input) = (contract.as_ref(), args.input.as_deref().or(is_new.then_some("")));
    let mut options = RunOptions::default();
    options.view = if args.json { View::Json } else { View::Text };
    (options.in_full, options.replan) = (args.guide == Some(Detail::Full), args.replan);
    (options.phase, options.trace_dir) = (args.phase.clone(), args.trace_dir.clone());
    options.route.clone_from(&args.route);
    let guide = match (&args.resume, contract.zip(input)) {
        (None, Some((contract, input))) if args.guide.is_some() => {
            env.start_run(contract, input, &options)?
        }
        (None, Some(_)) if args.route.is_some() => {
            return Err(CliError::new("--route needs a run to choose for", "add `--guide agent`"));
        }
        (None, Some((contract, input))) => {
            let (trace_dir, phase) = (args.trace_dir.as_deref(), args.phase.as_deref());
            let preview = contract::Preview { contract, input, trace_dir, phase, view: args.view };
            return preview.print(args.json, env);
        }
        (run, _) => {
            env.resume_run(run.as_ref().and_then(Option::as_deref), contract, input, &options)?
        }
    };
    serve::print(&guide, options.view);
    Ok(Status::Done)
}
