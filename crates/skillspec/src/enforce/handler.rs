//! `skillspec hook run`: one event in, at most one answer out, and always exit code 0.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use skillspec_harness::Machine;
use skillspec_harness::hooks::{Answer, Event, Support};
use skillspec_runtime::enforce::Hook;

use super::{Mode, client_parser, support};
use crate::discover::{self, HookReply};
use crate::env::Env;
use crate::{Status, output};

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
}

/// Handles `hook run` without building the command line parser, which costs more than most
/// events do. Words that it does not know are passed over: a usage error exits 2, and to a
/// client that means "block", even for a prompt.
pub(crate) fn fast_path() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    (words.next()? == "hook" && words.next()? == "run").then_some(())?;
    let words: Vec<String> = words.filter_map(|word| word.into_string().ok()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let harness =
        words.iter().find_map(|word| support(word)).filter(|_| !has(&["-h", "--help"]))?;
    let mode = if has(&["observe", "--mode=observe"]) { Mode::Observe } else { Mode::Enforce };
    // The agent may have removed the working directory; the event names its own.
    let env = Env::read().or_else(|error| {
        std::env::set_current_dir("/").map_err(|_| error).and_then(|()| Env::read())
    });
    run(
        &Args { harness, mode, route: has(&["--route"]) },
        &env.unwrap_or(Env { machine: Machine::default() }),
    );
    let _ = output::finish();
    Some(ExitCode::SUCCESS)
}

pub(super) fn run(args: &Args, env: &Env) -> Status {
    let event = read_event(args.harness);
    let user_dir = env.user_dir();
    let mode = match args.mode {
        Mode::Enforce => skillspec_runtime::Mode::Enforce,
        Mode::Observe => skillspec_runtime::Mode::Observe,
    };
    let hook = Hook {
        event: &event,
        mode,
        machine: &env.machine,
        user_dir: user_dir.as_deref(),
        now_ms: env.now_ms(),
    };
    let enforced = panic::catch_unwind(|| hook.answer())
        .unwrap_or_else(|_| hook.after_fault("its hook has failed"));
    let answer = match enforced {
        Answer::Deny(_) => enforced,
        _ => {
            let discovery = AssertUnwindSafe(|| discover::on_hook(env, &event, args.route));
            combine(
                enforced,
                panic::catch_unwind(discovery).unwrap_or(HookReply::Nothing),
                args.mode,
            )
        }
    };
    if let Some(text) = event.render(&answer) {
        output::raw(text);
    }
    Status::Done
}

fn read_event(support: &Support) -> Event {
    let (mut stdin, mut payload) = (io::stdin().lock(), Vec::with_capacity(8 << 10));
    // What was read before a failure is treated like any other cut-off payload.
    if stdin
        .by_ref()
        .take(MAX_PAYLOAD)
        .read_to_end(&mut payload)
        .is_ok_and(|length| length as u64 == MAX_PAYLOAD)
    {
        let _ = io::copy(&mut stdin, &mut io::sink());
    }
    Event::parse(support.client, &payload)
}

fn combine(enforced: Answer, discovery: HookReply, mode: Mode) -> Answer {
    match (enforced, discovery) {
        (_, HookReply::Deny(reason)) if mode == Mode::Enforce => Answer::Deny(reason),
        (Answer::Context(gate), HookReply::Context(hint)) => {
            Answer::Context(format!("{gate}\n\n{hint}"))
        }
        (Answer::Nothing, HookReply::Context(hint)) => Answer::Context(hint),
        (enforced, _) => enforced,
    }
}
