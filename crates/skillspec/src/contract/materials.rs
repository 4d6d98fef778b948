//! `skillspec deps check` and `skillspec imports check`. Both always print JSON.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::deps::{self, Found, Host};
use skillspec_contract::{ImportId, ImportRole, Load, keyword};
use skillspec_parser::files;

use super::spec_arg::SpecArg;
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::BAD;
use crate::{Status, escape};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Deps {
    /// Print which dependencies are missing, and how to get them; nothing is installed or run
    #[command(after_help = "Example:\n  skillspec deps check my-skill --command run_tests")]
    Check {
        #[command(flatten)]
        spec: SpecArg,
        /// Check only what this command of the contract requires
        #[arg(long, value_name = "ID")]
        command: Option<String>,
        /// Print the report as JSON, which is the only form
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn deps(
    Deps::Check { spec, command, .. }: &Deps,
    env: &Env,
) -> Result<Status, CliError> {
    let contract = spec.load(env)?;
    let is_set = |name: &str| env.machine().var(name).is_some();
    let host =
        Host { path: env.machine().var("PATH").map(Into::into), cwd: env.cwd(), is_set: &is_set };
    let report = deps::check(&contract, command.as_deref(), &host)?;
    output::json(&report);
    report
        .dependencies
        .iter()
        .filter(|found| found.status == deps::Status::Missing)
        .for_each(advise);
    Ok(Status::passed_if(report.ok))
}

fn advise(found: &Found) {
    notice!("{BAD}missing{BAD:#}: {}: {}", found.id, escape::line(&found.message));
    if let Some(permission) = found.permission.as_ref().filter(|permission| permission.required) {
        let reason = permission.reason.as_ref().map(|reason| format!(": {}", escape::line(reason)));
        notice!("  needs the user's permission{}", reason.unwrap_or_default());
    }
    for option in found.provision.iter().flat_map(|provision| &provision.options) {
        let command =
            option.command.as_ref().map(|command| format!(": {command}")).unwrap_or_default();
        let safety =
            option.safety.map(|safety| format!(" ({})", keyword(&safety))).unwrap_or_default();
        notice!("  option: {}{safety}{}", escape::line(&option.label), escape::line(&command));
    }
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Imports {
    /// Check that each import and its section exist, and print the order to load them in
    #[command(after_help = "Example:\n  skillspec imports check my-skill")]
    Check {
        #[command(flatten)]
        spec: SpecArg,
        /// Print the report as JSON, which is the only form
        #[arg(long)]
        json: bool,
    },
}

/// A contract's imports.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct ImportReport {
    /// Whether the contract is valid, which includes that every import and section exists.
    ok: bool,
    spec: String,
    imports: Vec<Imported>,
    /// The imports, each after those that it requires.
    load_order: Vec<ImportId>,
    /// The contract's errors.
    errors: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Imported {
    id: ImportId,
    path: String,
    resolved_path: String,
    role: ImportRole,
    load: Load,
    section: Option<String>,
    section_found: Option<bool>,
    requires: Vec<ImportId>,
    status: &'static str,
}

pub(super) fn imports(
    Imports::Check { spec, .. }: &Imports,
    env: &Env,
) -> Result<Status, CliError> {
    let path = super::inputs::file_of(&spec.path(env)?);
    let mut report = ImportReport { spec: files::slashed(&path), ..ImportReport::default() };
    let contract = skillspec_contract::Contract::load(&path).map_err(|error| {
        if let skillspec_contract::LoadError::Invalid { diagnostics, .. } = &error {
            report.errors = diagnostics.iter().map(ToString::to_string).collect();
            output::json(&report);
        }
        super::inputs::explain(error)
    })?;
    let imports = contract.imports.iter().map(|(id, import)| Imported {
        id: id.clone(),
        path: import.path.clone(),
        resolved_path: super::inputs::file_name(&contract.dir().join(&import.path)),
        role: import.role,
        load: import.load,
        section: import.section.clone(),
        section_found: import.section.as_ref().map(|_| true),
        requires: import.requires.imports.clone(),
        status: "ok",
    });
    let mut imports: Vec<_> = imports.collect();
    imports.sort_by(|a, b| a.id.cmp(&b.id));
    let load_order = contract.import_order().into_iter().cloned().collect();
    output::json(&ImportReport { ok: true, imports, load_order, ..report });
    Ok(Status::Done)
}
