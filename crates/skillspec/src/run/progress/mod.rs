//! `skillspec progress`.

mod check;
mod flags;
mod rows;
mod show;
mod stats;
mod verbs;

pub(super) use self::rows::{Appended, read_rows};
use crate::Status;
use crate::env::Env;
use crate::error::CliError;

#[derive(clap::Subcommand)]
#[command(defer = true)]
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
    /// Pass over the current phase, if it is optional
    #[command(
        after_help = "Example:\n  skillspec progress skip --reason 'nothing that users see has changed'"
    )]
    Skip(verbs::ReasonArgs),
    /// Move the run to another route of its contract
    #[command(after_help = "Example:\n  skillspec progress route preview")]
    Route(verbs::RouteArgs),
    /// Pause the run where it stands
    #[command(after_help = "Example:\n  skillspec progress block --reason 'the registry is down'")]
    Block(verbs::ReasonArgs),
    /// End the run unfinished, and lift its limits
    #[command(after_help = "Example:\n  skillspec progress abort --reason 'the release is off'")]
    Abort(verbs::ReasonArgs),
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
    match verb {
        Verb::Check(args) => check::run(&args, env),
        Verb::Done(args) => args.target.step(env, |run| run.done(&args.proofs.proof)),
        Verb::Answer(args) => {
            args.target.step(env, |run| run.answer(&args.question, &args.choices, args.note))
        }
        Verb::Jump(args) => args.target.step(env, |run| run.jump(&args.label)),
        Verb::Skip(args) => args.target.step(env, |run| run.skip(&args.reason)),
        Verb::Route(args) => args.target.step(env, |run| run.route(&args.id)),
        Verb::Block(args) => args.target.step(env, |run| run.block(&args.reason)),
        Verb::Abort(args) => verbs::abort(&args, env),
        Verb::Finish(args) => verbs::finish(&args, env),
        Verb::Show(args) => show::run(&args, env),
        Verb::Record(args) => rows::record(args, env),
        Verb::Checkpoint(args) => rows::checkpoint(args, env),
        Verb::Batch(args) => rows::batch(args, env),
        Verb::Stats(args) => stats::stats(args, env),
        Verb::FinalResponse(args) => stats::response(args, env),
    }
}

#[test]
fn every_verb_has_a_permission() {
    use clap::Subcommand;
    let verbs = Verb::augment_subcommands(clap::Command::new("progress"));
    let mut ours: Vec<_> = verbs.get_subcommands().map(clap::Command::get_name).collect();
    let table = skillspec_parser::commands::ALL.iter();
    let mut listed: Vec<_> = table.filter_map(|one| one.words.strip_prefix("progress ")).collect();
    ours.sort_unstable();
    listed.sort_unstable();
    assert_eq!(ours, listed);
}
