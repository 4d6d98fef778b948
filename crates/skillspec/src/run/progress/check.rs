//! `skillspec progress check`.

use std::io::Write;

use skillspec_runtime::{Stream, View};

use super::flags::RunFlags;
use crate::env::Env;
use crate::error::CliError;
use crate::run::serve;
use crate::{Status, output, signals};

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
    target: RunFlags,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let (view, mut line_is_open) = (args.target.form.view(), false);
    // The command's output is passed on as it comes. Under `--json` all of it goes to stderr.
    let pass_on = |stream, bytes: &[u8]| match (view, stream) {
        (View::Silent, _) => {}
        (View::Text, Stream::Out) => {
            line_is_open = !bytes.ends_with(b"\n");
            output::raw(bytes);
            let _ = std::io::stdout().flush();
        }
        _ => drop(std::io::stderr().write_all(bytes)),
    };
    let run = args.target.find(env)?;
    let reply =
        run.check(&args.requirement, &args.command, args.timeout, &signals::catch(), pass_on);
    if line_is_open {
        outln!();
    }
    let reply = reply?;
    let status = serve::reply(&reply, view)?;
    let failed = reply.check.and_then(|check| Some((check.shortfall()?, check.timed_out())));
    let Some((shortfall, timed_out)) = failed else { return Ok(status) };
    let hint = match timed_out {
        true => "if it needs longer, add --timeout SECONDS before the `--`",
        false => "fix the cause and run the same check again",
    };
    Err(CliError::failed(format!("the check of `{}` {shortfall}", args.requirement), hint))
}
