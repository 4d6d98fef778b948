//! The short verbs, which act on the open run.

use skillspec_engine::run::Aborted;
use skillspec_runtime::{Attestation, View};

use super::flags::RunFlags;
use crate::env::Env;
use crate::error::CliError;
use crate::run::completion;
use crate::run::serve::{self, WithPosition};
use crate::{Status, output};

#[derive(clap::Args)]
pub(super) struct Proofs {
    /// Proof of a requirement: what you did or saw, or a file that shows it
    #[arg(long, value_name = "ID=NOTE_OR_FILE", allow_hyphen_values = true)]
    pub(super) proof: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct DoneArgs {
    #[command(flatten)]
    pub(super) proofs: Proofs,
    #[command(flatten)]
    pub(super) target: RunFlags,
}

#[derive(clap::Args)]
pub(crate) struct AnswerArgs {
    /// The question's id
    pub(super) question: String,
    /// The id of the choice, or of several where the question allows it
    #[arg(required = true, value_name = "CHOICE")]
    pub(super) choices: Vec<String>,
    /// The user's own words, to keep with the answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) note: Option<String>,
    #[command(flatten)]
    pub(super) target: RunFlags,
}

#[derive(clap::Args)]
pub(crate) struct JumpArgs {
    /// The jump's `when`
    pub(super) label: String,
    #[command(flatten)]
    pub(super) target: RunFlags,
}

#[derive(clap::Args)]
pub(crate) struct RouteArgs {
    /// The route's id
    pub(super) id: String,
    #[command(flatten)]
    pub(super) target: RunFlags,
}

#[derive(clap::Args)]
pub(crate) struct ReasonArgs {
    /// Why, for whoever reads the run later
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) reason: String,
    #[command(flatten)]
    pub(super) target: RunFlags,
}

pub(super) fn abort(args: &ReasonArgs, env: &Env) -> Result<Status, CliError> {
    match args.target.find(env)?.abort(&args.reason)? {
        Aborted::Recorded(guide) => serve::print(&guide, args.target.form.view()),
        Aborted::NotShown(error) => serve::warn(&format!("the run is aborted, but {error}")),
        Aborted::NotRecorded(error) => serve::warn(&format!(
            "the run's limits are lifted, but its ledger does not say so: {error}"
        )),
        _ => {}
    }
    Ok(Status::Done)
}

#[derive(clap::Args)]
pub(crate) struct FinishArgs {
    #[command(flatten)]
    pub(super) proofs: Proofs,
    /// State that you did nothing that the run forbade
    #[arg(long, conflicts_with = "broke")]
    held: bool,
    /// State that you broke this forbid
    #[arg(long, value_name = "ID")]
    broke: Vec<String>,
    #[command(flatten)]
    pub(super) target: RunFlags,
}

pub(super) fn finish(args: &FinishArgs, env: &Env) -> Result<Status, CliError> {
    let attestation = match (args.held, args.broke.as_slice()) {
        (true, _) => Attestation::Held,
        (false, []) => Attestation::Silent,
        (false, broken) => Attestation::Broke(broken.to_vec()),
    };
    let view = args.target.form.view();
    let reply = args.target.find(env)?.finish(&args.proofs.proof, &attestation)?;
    let Some(report) = reply.report else { return serve::reply(&reply, view) };
    // The report can be made again from the ledger, so the run does not fail for want of a copy.
    let _ = completion::save(&reply.run.dir().join(completion::REPORT_FILE), &report);
    let status = completion::exit_status(report.status);
    if reply.committed {
        serve::print(&reply.guide, View::Silent);
    }
    match view {
        View::Text => completion::print(&report, &reply.run, env),
        View::Json => output::json(&WithPosition::at(report, reply.guide)),
        View::Silent => {}
    }
    Ok(status)
}
