//! `skillspec progress show`.

use std::path::PathBuf;

use skillspec_runtime::{Context, Progress, Run, Standing, View};

use super::Target;
use crate::error::CliError;
use crate::output::style::{BOLD, DIM};
use crate::run::context::locate;
use crate::run::serve::{self, Placed};
use crate::{Status, contract, escape, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The contract, for a skillspec/v0 run that does not say where it is
    spec: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Status, CliError> {
    let contract = args.spec.as_deref().map(contract::load).transpose()?;
    let dir = locate(args.target.run.as_deref(), context)?;
    let run = Run::open_with(&dir, contract.as_ref(), context)?;
    let guide = run.show(context)?;
    match args.target.form.view() {
        View::Json => {
            output::json_value(&Placed::at(Progress::of(&run, &run.brief()?, context), guide))
        }
        view => {
            if view == View::Text {
                print_phases(&run);
            }
            serve::print(&guide, view);
        }
    }
    Ok(Status::Done)
}

fn print_phases(run: &Run) {
    let state = run.state();
    for (phase, standing) in state.outline().phases.iter().zip(state.standings()) {
        let (word, style) = match standing {
            Standing::Closed => ("done", DIM),
            Standing::Skipped => ("skipped", DIM),
            Standing::Open if state.phase() == Some(&phase.id) => ("now", BOLD),
            Standing::Open => ("to come", DIM),
        };
        let needs = phase.needs.iter().map(|need| match state.proof(Some(&phase.id), &need.id) {
            Some(proof) if proof.passed => format!("{} ({})", need.id, proof.grade),
            Some(_) => format!("{} (failed)", need.id),
            None => need.id.clone(),
        });
        let needs = needs.collect::<Vec<_>>().join(", ");
        let line =
            if needs.is_empty() { phase.id.clone() } else { format!("{}: {needs}", phase.id) };
        outln!("{style}{word:8}{style:#} {}", escape::line(&line));
    }
    if !state.standings().is_empty() {
        outln!();
    }
}
