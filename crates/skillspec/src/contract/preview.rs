//! `skillspec run-loop` without `--guide`: the overview, decision and checklist in one report.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::{Checklist, Contract, ContractId};
use skillspec_parser::files;
use skillspec_runtime::TracePaths;

use super::decide::{Decided, record};
use super::navigate::{Detail, Overview};
use super::plan::{first_phase, print_plan};
use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::output;

pub(crate) struct Preview<'a> {
    pub(crate) contract: &'a Contract,
    pub(crate) input: &'a str,
    pub(crate) trace_dir: Option<&'a Path>,
    pub(crate) phase: Option<&'a str>,
    pub(crate) view: Detail,
}

/// What a run would do.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    spec_id: ContractId,
    spec_path: String,
    input: String,
    sensemake: Overview,
    decision: Decided,
    act: Checklist,
    /// The run directory, if the decision was recorded.
    trace: Option<TracePaths>,
    /// The commands that this report stands for.
    batched_commands: [&'static str; 3],
}

impl Preview<'_> {
    pub(crate) fn print(&self, json: bool, env: &Env) -> Result<Status, CliError> {
        let (contract, decision) = (self.contract, self.contract.decide(self.input));
        let first = first_phase(&decision);
        let act = Checklist::new(contract, &decision, self.phase.or(first.as_deref()))?;
        let trace = record(contract, self.input, self.trace_dir, env)?;
        if json {
            output::json(&Report {
                spec_id: contract.id.clone(),
                spec_path: files::slashed(contract.path()),
                input: self.input.to_owned(),
                sensemake: Overview::new(contract, self.view),
                decision: Decided::new(decision),
                act,
                trace,
                batched_commands: ["sensemake", "decide", "act"],
            });
        } else {
            print_plan(contract, &decision);
            outln!("\nNo run was opened. To be guided through this plan, add `--guide agent`.");
        }
        Ok(Status::Done)
    }
}
