//! `skillspec trace export` and `skillspec trace verify`.

use std::path::PathBuf;

use skillspec_parser::files;
use skillspec_runtime::Context;

use super::locate;
use crate::env::Env;
use crate::error::CliError;
use crate::run::{completion, markdown};
use crate::{Status, contract, output};

#[derive(clap::Args)]
pub(crate) struct ExportArgs {
    /// The run's folder or id; by default the latest
    run: Option<PathBuf>,
    /// Write the receipt to this file, instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the receipt, which is JSON, also when it is written to a file
    #[arg(long)]
    json: bool,
}

pub(super) fn export(args: &ExportArgs, env: &Env, context: &Context) -> Result<Status, CliError> {
    let receipt = env.export_receipt(&locate(args.run.as_deref(), context)?)?;
    if let Some(file) = &args.out {
        let json = serde_json::to_string_pretty(&receipt).map_err(std::io::Error::from);
        let written = json.and_then(|json| files::write_atomic(file, (json + "\n").as_bytes()));
        written.map_err(|cause| CliError::write(file, cause))?;
        let (name, status) = (env.show(&env.absolute(file)), receipt.status());
        notice!(
            "Wrote {name}, with the verdict `{status}`. Commit the work, and check it with `skillspec trace verify {name}`."
        );
    }
    if args.out.is_none() || args.json {
        output::json_value(&receipt);
    }
    Ok(Status::Done)
}

#[derive(clap::Args)]
pub(crate) struct VerifyArgs {
    /// A receipt from `trace export`
    file: PathBuf,
    /// Require that the run followed this contract's plan
    #[arg(long, value_name = "SPEC")]
    spec: Option<PathBuf>,
    /// The commit that must hold the files that the run ended on
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    commit: String,
    /// Count what rests on the agent's word alone as unproven
    #[arg(long)]
    strict: bool,
    /// Print the verdict as Markdown, for a pull request or a job summary
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn verify(args: &VerifyArgs, env: &Env) -> Result<Status, CliError> {
    let contract = contract::spec_arg::load_named(args.spec.as_deref(), env)?;
    let report = env.verify_receipt(&args.file, &args.commit, contract.as_ref(), args.strict)?;
    if args.json {
        output::json(&report);
    } else if args.markdown {
        output::raw(markdown::verdict(&report));
    } else {
        completion::print_obligations(&report);
        completion::print_findings(Vec::new(), &report);
        let commit = report.checks.iter().filter(|check| check.id == "commit_files");
        let matching = commit.filter(|check| check.status == skillspec_align::Status::Pass);
        matching.for_each(|check| outln!("Commit: {}", check.message));
    }
    Ok(completion::exit_status(report.status))
}
