//! The short verbs, which act on the open run.

use skillspec_align::{Against, Status as Verdict, align};
use skillspec_runtime::{
    Attestation, Context, Ending, Error, Guide, Record, Refusal, Run, Step, View,
};

use super::Target;
use crate::env::Env;
use crate::error::CliError;
use crate::run::completion::{self, record_use};
use crate::run::context::locate;
use crate::run::serve::{self, Placed};
use crate::{Status, output};

#[derive(clap::Args)]
struct Proofs {
    /// Proof of a requirement: what you did or saw, or a file that shows it
    #[arg(long, value_name = "ID=NOTE_OR_FILE", allow_hyphen_values = true)]
    proof: Vec<String>,
}

impl Proofs {
    fn submit(&self, step: &mut Step<'_>) -> Result<(), Error> {
        self.proof.iter().try_for_each(|pair| step.prove(pair))
    }
}

#[derive(clap::Args)]
pub(crate) struct DoneArgs {
    #[command(flatten)]
    proofs: Proofs,
    #[command(flatten)]
    target: Target,
}

/// Good proof is kept even when the phase cannot close yet.
pub(super) fn done(args: &DoneArgs, context: &Context) -> Result<Status, CliError> {
    let (mut step, ()) = args.target.change(context, |step| args.proofs.submit(step))?;
    let closed = step.close_gate();
    serve::commit(step, args.target.form.view())?;
    Ok(closed.map(|()| Status::Done)?)
}

#[derive(clap::Args)]
pub(crate) struct AnswerArgs {
    /// The question's id
    question: String,
    /// The id of the choice, or of several where the question allows it
    #[arg(required = true, value_name = "CHOICE")]
    choices: Vec<String>,
    /// The user's own words, to keep with the answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    #[command(flatten)]
    target: Target,
}

pub(super) fn answer(args: &AnswerArgs, context: &Context) -> Result<Status, CliError> {
    args.target.step(context, |step| step.answer(&args.question, &args.choices, args.note.clone()))
}

#[derive(clap::Args)]
pub(crate) struct JumpArgs {
    /// The jump's `when`
    label: String,
    #[command(flatten)]
    target: Target,
}

pub(super) fn jump(args: &JumpArgs, context: &Context) -> Result<Status, CliError> {
    args.target.step(context, |step| Ok(step.jump(&args.label)?))
}

#[derive(clap::Args)]
pub(crate) struct StopArgs {
    /// Why the run cannot go on
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: String,
    #[command(flatten)]
    target: Target,
}

pub(super) fn block(args: &StopArgs, context: &Context) -> Result<Status, CliError> {
    args.target.step(context, |step| Ok(step.block(&args.reason)?))
}

pub(super) fn abort(args: &StopArgs, env: &Env, context: &Context) -> Result<Status, CliError> {
    let dir = locate(args.target.run.as_deref(), context)?;
    match skillspec_runtime::abort(&dir, &args.reason, context)? {
        Err(error @ Error::Refused(_)) => return Err(error.into()),
        Err(error) => serve::warn(&format!(
            "the run's limits are lifted, but its ledger does not say so: {error}"
        )),
        Ok(()) => {
            let run = Run::open(&dir)?;
            let clean = run.state().violations().is_empty() && run.state().faults().is_empty();
            record_use(env, &run, Some(if clean { Verdict::Unproven } else { Verdict::Fail }));
            match run.show(context) {
                Ok(guide) => serve::print(&guide, args.target.form.view()),
                Err(error) => serve::warn(&format!("the run is aborted, but {error}")),
            }
        }
    }
    Ok(Status::Done)
}

#[derive(clap::Args)]
pub(crate) struct FinishArgs {
    #[command(flatten)]
    proofs: Proofs,
    /// State that you did nothing that the run forbade
    #[arg(long, conflicts_with = "broke")]
    held: bool,
    /// State that you broke this forbid
    #[arg(long, value_name = "ID")]
    broke: Vec<String>,
    #[command(flatten)]
    target: Target,
}

pub(super) fn finish(args: &FinishArgs, env: &Env, context: &Context) -> Result<Status, CliError> {
    let attestation = match (args.held, args.broke.as_slice()) {
        (true, _) => Attestation::Held,
        (false, []) => Attestation::Silent,
        (false, broken) => Attestation::Broke(broken.to_vec()),
    };
    let view = args.target.form.view();
    if let Some(name) = args
        .target
        .run
        .as_deref()
        .filter(|_| attestation == Attestation::Silent && args.proofs.proof.is_empty())
    {
        // With nothing to add, a sealed run just reports again.
        let run = Run::open(&locate(Some(name), context)?);
        if let Some(run) = run.ok().filter(|run| run.state().ending() == Some(Ending::Sealed)) {
            return report(&run, run.show(context)?, view, env, context)
                .map(completion::exit_status);
        }
    }
    let (step, early) = args.target.change(context, |step| {
        args.proofs.submit(step)?;
        match step.seal(&attestation) {
            // These leave the run open, with the proof and any confession kept.
            Err(Error::Refused(why @ (Refusal::Unfinished(_) | Refusal::StaleEvidence(_)))) => {
                Ok(Some(why))
            }
            sealed => sealed.map(|()| None),
        }
    })?;
    if let Some(why) = early {
        serve::commit(step, view)?;
        return Err(why.into());
    }
    let outcome = serve::commit(step, View::Silent)?;
    let verdict = report(&outcome.run, outcome.guide, view, env, context)?;
    record_use(env, &outcome.run, Some(verdict));
    Ok(completion::exit_status(verdict))
}

/// Grades a sealed run, and prints its completion report.
fn report(
    run: &Run,
    guide: Guide,
    view: View,
    env: &Env,
    context: &Context,
) -> Result<Verdict, CliError> {
    let record = Record::read(run.dir(), None, context)?;
    let report = align(&record, Against::Current, false)?;
    // The report can be made again from the ledger, so the run does not fail for want of a copy.
    let _ = completion::save(&run.dir().join(completion::REPORT_FILE), &report);
    let verdict = report.status;
    match view {
        View::Text => completion::print(&report, &record, env),
        View::Json => output::json(&Placed::at(report, guide)),
        View::Silent => {}
    }
    Ok(verdict)
}
