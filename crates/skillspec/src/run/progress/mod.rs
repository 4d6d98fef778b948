//! `skillspec progress`.

mod check;
mod rows;
mod show;
mod stats;
mod verbs;

use std::path::PathBuf;

use skillspec_runtime::{Context, Error, Step};

pub(super) use self::rows::{Appended, read_rows};
use super::context::{context, locate};
use super::serve::{self, Form};
use crate::Status;
use crate::env::Env;
use crate::error::CliError;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Run a requirement's declared command, and record how it ended
    #[command(after_help = "Example:\n  skillspec progress check tests_pass -- sh test.sh")]
    Check(check::Args),
    /// Close the current phase
    #[command(
        after_help = "Example:\n  skillspec progress done --proof version_agreed='1.4.0, for the new flag'"
    )]
    Done(verbs::DoneArgs),
    /// Record the user's answer to a question
    #[command(after_help = "Example:\n  skillspec progress answer bump_kind minor")]
    Answer(verbs::AnswerArgs),
    /// Take one of the current phase's jumps
    #[command(after_help = "Example:\n  skillspec progress jump defect_found")]
    Jump(verbs::JumpArgs),
    /// Pause the run where it stands
    #[command(after_help = "Example:\n  skillspec progress block --reason 'the registry is down'")]
    Block(verbs::StopArgs),
    /// End the run unfinished, and lift its limits
    #[command(after_help = "Example:\n  skillspec progress abort --reason 'the release is off'")]
    Abort(verbs::StopArgs),
    /// Seal the run and print its report; exits as `trace align` would
    #[command(after_help = "Example:\n  skillspec progress finish --held")]
    Finish(verbs::FinishArgs),
    /// Show the status of every phase and requirement
    #[command(after_help = "Example:\n  skillspec progress show")]
    Show(show::Args),
    /// Add one row to a run's ledger
    #[command(
        after_help = "Example:\n  skillspec progress record RUN requirement-failed verify run_tests --message 'two tests fail'"
    )]
    Record(rows::RecordArgs),
    /// Add several rows to a run's ledger, all or none
    #[command(
        after_help = "Example:\n  skillspec progress checkpoint RUN --requirement-satisfied verify/run_tests=file:test.log --phase-completed verify=file:test.log"
    )]
    Checkpoint(rows::CheckpointArgs),
    /// Add the rows in a file to a run's ledger, all or none
    #[command(after_help = "Example:\n  skillspec progress batch RUN --file proof.jsonl")]
    Batch(rows::BatchArgs),
    /// Record token figures that the agent reports
    #[command(after_help = "Example:\n  skillspec progress stats RUN --total-tokens 5200")]
    Stats(stats::StatsArgs),
    /// Record what the agent's last message held
    #[command(after_help = "Example:\n  skillspec progress final-response RUN --result --evidence")]
    FinalResponse(stats::ResponseArgs),
}

pub(super) fn run(verb: Verb, env: &Env) -> Result<Status, CliError> {
    let context = &context(env);
    match verb {
        Verb::Check(args) => check::run(&args, env, context),
        Verb::Done(args) => verbs::done(&args, context),
        Verb::Answer(args) => verbs::answer(&args, context),
        Verb::Jump(args) => verbs::jump(&args, context),
        Verb::Block(args) => verbs::block(&args, context),
        Verb::Abort(args) => verbs::abort(&args, env, context),
        Verb::Finish(args) => verbs::finish(&args, env, context),
        Verb::Show(args) => show::run(&args, context),
        Verb::Record(args) => rows::record(args, context),
        Verb::Checkpoint(args) => rows::checkpoint(args, context),
        Verb::Batch(args) => rows::batch(args, context),
        Verb::Stats(args) => stats::stats(args, context),
        Verb::FinalResponse(args) => stats::response(args, context),
    }
}

/// The flags of every short verb.
#[derive(clap::Args)]
struct Target {
    /// The run's folder or id; by default the open run of this session or project
    #[arg(long, value_name = "RUN")]
    run: Option<PathBuf>,
    #[command(flatten)]
    form: Form,
}

impl Target {
    /// Locks the run and makes a change that is yet to be committed.
    fn change<'a, T>(
        &self,
        context: &'a Context,
        change: impl FnOnce(&mut Step<'a>) -> Result<T, Error>,
    ) -> Result<(Step<'a>, T), CliError> {
        let dir = locate(self.run.as_deref(), context)?;
        let changed = Step::begin(&dir, None, context).and_then(|mut step| {
            let value = change(&mut step)?;
            Ok((step, value))
        });
        changed.map_err(|error| serve::refuse(error, &dir, self.form.view(), context))
    }

    /// Makes a change and prints the gate that follows.
    fn step(
        &self,
        context: &Context,
        change: impl FnOnce(&mut Step<'_>) -> Result<(), Error>,
    ) -> Result<Status, CliError> {
        let (step, ()) = self.change(context, |step| change(step))?;
        serve::commit(step, self.form.view())?;
        Ok(Status::Done)
    }
}
