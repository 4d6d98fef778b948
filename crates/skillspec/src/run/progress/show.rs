//! `skillspec progress show`.

use std::path::PathBuf;

use skillspec_runtime::{Progress, Run, Standing, View, current_run, find_run};

use super::flags::RunFlags;
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BOLD, DIM};
use crate::run::serve::{self, WithPosition};
use crate::{Status, contract, escape, output, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The contract, for a skillspec/v0 run that does not say where it is
    spec: Option<PathBuf>,
    #[command(flatten)]
    target: RunFlags,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let context = &env.run_context();
    let contract = contract::spec_arg::load_named(args.spec.as_deref(), env)?;
    let dir = args
        .target
        .run
        .as_ref()
        .map_or_else(|| current_run(context), |run| find_run(run, context))?;
    let run = Run::open_with(&dir, contract.as_ref(), context)?;
    let guide = run.show(context)?;
    match args.target.form.view() {
        View::Json => {
            output::json_value(&WithPosition::at(Progress::of(&run, &run.brief()?, context), guide))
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
    let rows = state.outline().phases.iter().zip(state.standings()).map(|(phase, standing)| {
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
        [table::cell(style, word), escape::line(&line).into_owned()]
    });
    table::print("<<", rows);
    if !state.standings().is_empty() {
        outln!();
    }
}
