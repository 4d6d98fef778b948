//! `skillspec progress check`.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use signal_hook::consts::TERM_SIGNALS;
use skillspec_runtime::{Check, CheckOutcome, Context, Step, Stream, View};

use super::Target;
use crate::env::Env;
use crate::error::CliError;
use crate::run::context::settings;
use crate::run::serve;
use crate::{Status, output};

const DEFAULT_LIMIT_SECONDS: u64 = 1800;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The requirement's id
    requirement: String,
    /// Its command, exactly as the gate shows it
    #[arg(last = true, required = true)]
    command: Vec<String>,
    /// Stop the command after this long, and count it as failed [default: 1800]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    #[command(flatten)]
    target: Target,
}

pub(super) fn run(args: &Args, env: &Env, context: &Context) -> Result<Status, CliError> {
    let limit =
        args.timeout.or(settings(env)?.check_timeout_seconds).unwrap_or(DEFAULT_LIMIT_SECONDS);
    let (step, check) =
        args.target.change(context, |step| Ok(step.check(&args.requirement, &args.command)?))?;
    let (dir, view) = (step.run().dir().to_owned(), args.target.form.view());
    // Hooks and other commands need the ledger while the check runs.
    drop(step);
    let outcome = execute(check, Duration::from_secs(limit), view);

    let mut context = context.clone();
    context.now_ms = env.now_ms();
    let mut step = Step::begin(&dir, None, &context)?;
    step.record_check(&outcome)?;
    serve::commit(step, view)?;
    if outcome.passed() {
        return Ok(Status::Done);
    }
    let hint = match outcome.timed_out() {
        true => "if it needs longer, add --timeout SECONDS before the `--`",
        false => "fix the cause and run the same check again",
    };
    Err(CliError::failed(format!("the check of `{}` {}", args.requirement, outcome.ending()), hint))
}

/// Passes the command's output on as it comes. Under `--json` all of it goes to stderr.
fn execute(check: Check, limit: Duration, view: View) -> CheckOutcome {
    let interrupted = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    let hang_up = Some(signal_hook::consts::SIGHUP);
    #[cfg(not(unix))]
    let hang_up = None;
    for signal in TERM_SIGNALS.iter().copied().chain(hang_up) {
        let _ = signal_hook::flag::register(signal, Arc::clone(&interrupted));
    }
    let mut line_is_open = false;
    let outcome = check.execute(limit, &interrupted, |stream, bytes| match (view, stream) {
        (View::Silent, _) => {}
        (View::Text, Stream::Out) => {
            line_is_open = !bytes.ends_with(b"\n");
            output::raw(bytes);
            let _ = std::io::stdout().flush();
        }
        _ => drop(std::io::stderr().write_all(bytes)),
    });
    if line_is_open {
        outln!();
    }
    outcome
}
