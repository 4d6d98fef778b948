//! `skillspec trace align`.

use std::path::{Path, PathBuf};

use skillspec_align::{Against, align};
use skillspec_runtime::{Context, View};

use super::{locate, read};
use crate::env::Env;
use crate::error::CliError;
use crate::run::progress::read_rows;
use crate::run::serve::{self, Form};
use crate::run::{completion, markdown};
use crate::{Status, contract, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's folder or id; by default the latest
    run: Option<PathBuf>,
    /// Count what rests on the agent's word alone as unproven
    #[arg(long)]
    strict: bool,
    /// Replay the decision against this contract, and not the one that the run followed
    #[arg(long, value_name = "SPEC", conflicts_with = "decision_trace")]
    spec: Option<PathBuf>,
    /// The run, when the first argument is its contract; also writes alignment.json there
    #[arg(long, value_name = "RUN")]
    decision_trace: Option<PathBuf>,
    /// A further file of rows, which count as claims; the run's own ledger is always read
    #[arg(long, value_name = "FILE")]
    execution_trace: Vec<PathBuf>,
    /// Write the missing proof to this file, as JSON
    #[arg(long, value_name = "FILE")]
    proof_digest: Option<PathBuf>,
    /// Print the completion report without the line for each obligation
    #[arg(long)]
    summary: bool,
    /// Print the verdict as Markdown, for a pull request
    #[arg(long, conflicts_with_all = ["json", "quiet", "summary"])]
    markdown: bool,
    #[command(flatten)]
    form: Form,
}

pub(super) fn run(args: &Args, env: &Env, context: &Context) -> Result<Status, CliError> {
    let (name, spec) = match &args.decision_trace {
        Some(run) => (Some(run), &args.run),
        None => (args.run.as_ref(), &args.spec),
    };
    let contract = contract::spec_arg::load_named(spec.as_deref(), env)?;
    let dir = locate(name.map(PathBuf::as_path), context)?;
    let mut record = read(&dir, contract.as_ref(), context)?;
    for file in &args.execution_trace {
        if !is_same(&env.absolute(file), &record.run.ledger_path()) {
            record.extend(read_rows(file)?.into_iter().map(|(_, row)| row));
        }
    }
    let report =
        align(&record, contract.as_ref().map_or(Against::Current, Against::Given), args.strict)?;
    if args.decision_trace.is_some()
        && let Err(error) = completion::save(&dir.join(completion::REPORT_FILE), &report)
    {
        serve::warn(&error.to_string());
    }
    if let Some(file) = &args.proof_digest {
        completion::save(file, &report.proof_digest())?;
    }
    match args.form.view() {
        View::Json => output::json(&report),
        View::Text if args.markdown => output::raw(markdown::verdict(&report)),
        View::Text if args.summary => completion::print(&report, &record.run, env),
        View::Text => {
            completion::print_obligations(&report);
            completion::print_verdict(&report, &record.run, env);
        }
        View::Silent => {}
    }
    Ok(completion::exit_status(report.status))
}

/// Whether a file is the ledger, or a copy of it.
fn is_same(file: &Path, ledger: &Path) -> bool {
    let size =
        |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    file == ledger
        || (size(file).is_some()
            && size(file) == size(ledger)
            && std::fs::read(file).ok() == std::fs::read(ledger).ok())
}
