//! `skillspec hook run`: one event in, and at most one answer out. The exit code is 0, except for a
//! denial in a client that understands nothing else.

use std::io::{self, Read};

use skillspec_engine::hook::HookOptions;
use skillspec_harness::hooks::Support;

use super::values::{Mode, client_parser, support};
use crate::env::Env;
use crate::{Status, escape, output};

/// A longer payload counts as cut off here.
const MAX_PAYLOAD: u64 = 128 << 20;

/// Answer one hook event from stdin; clients run this
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillspec hook run claude < event.json")]
pub(crate) struct Args {
    /// The client whose protocol to speak
    #[arg(value_name = "H", value_parser = client_parser())]
    harness: &'static Support,
    /// What to do about a forbidden call
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Also suggest a skill for each prompt
    #[arg(long)]
    route: bool,
    /// Leave the event to a hook in the client's settings, if there is one
    #[arg(long)]
    plugin: bool,
}

/// Handles `hook run` without building the command line parser, which costs more than most
/// events do. Words that it does not know are passed over: a usage error exits 2, and to a
/// client that means "block", even for a prompt.
pub(crate) fn fast_path() -> Option<Status> {
    let mut words = std::env::args_os().skip(1);
    (words.next()? == "hook" && words.next()? == "run").then_some(())?;
    let words: Vec<String> = words.filter_map(|word| word.into_string().ok()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let harness =
        words.iter().find_map(|word| support(word)).filter(|_| !has(&["-h", "--help"]))?;
    let mode = if has(&["observe", "--mode=observe"]) { Mode::Observe } else { Mode::Enforce };
    // The agent may have removed the working directory; the event names its own.
    let env = Env::read().unwrap_or_else(|_| Env::in_folder("/".into()));
    let status =
        run(&Args { harness, mode, route: has(&["--route"]), plugin: has(&["--plugin"]) }, &env);
    let _ = output::finish();
    Some(status)
}

pub(super) fn run(args: &Args, env: &Env) -> Status {
    let mut options = HookOptions::default();
    (options.observe, options.route) = (args.mode == Mode::Observe, args.route);
    options.from_plugin = args.plugin;
    match env.hook(args.harness.client, &read_payload(), options) {
        Some(reason) if args.harness.denies_by_exit_code() => {
            notice!("{}", escape::line(reason.trim_end()));
            return Status::CouldNotRun;
        }
        Some(answer) => output::raw(answer),
        None => {}
    }
    Status::Done
}

/// What was read before a failure is treated like any other payload that is cut off.
fn read_payload() -> Vec<u8> {
    let (mut stdin, mut payload) = (io::stdin().lock(), Vec::with_capacity(8 << 10));
    let _ = stdin.by_ref().take(MAX_PAYLOAD).read_to_end(&mut payload);
    // The client must be able to finish writing.
    if payload.len() as u64 == MAX_PAYLOAD {
        let _ = io::copy(&mut stdin, &mut io::sink());
    }
    payload
}
