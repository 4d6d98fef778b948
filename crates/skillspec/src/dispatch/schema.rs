//! `skillspec schema`: prints the JSON Schema of a contract or of a report.

use crate::error::CliError;
use crate::schema::Format;
use crate::{Status, output};

fn formats() -> Vec<Format> {
    let groups = [
        crate::audit::schemas(),
        crate::budget::schemas(),
        crate::check::schemas(),
        crate::contract::schemas(),
        crate::author::schemas(),
        crate::run::schemas(),
        crate::guard::schemas(),
        crate::eval::schemas(),
        crate::enforce::schemas(),
        crate::discover::schemas(),
        crate::library::schemas(),
        crate::usage::schemas(),
        crate::admit::schemas(),
        crate::packages::schemas(),
        crate::uninstall::schemas(),
    ];
    groups.into_iter().flatten().collect()
}

/// Print the JSON Schema of the contract, or of a report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec schema > skill.spec.schema.json\n  skillspec schema skillspec.doctor/v1"
)]
pub(crate) struct Args {
    /// The `schema` value of a report; without it, the contract
    name: Option<String>,
    /// List the reports
    #[arg(long, conflicts_with = "name")]
    list: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status, CliError> {
    let formats = formats();
    if args.list {
        formats.iter().for_each(|format| outln!("{}", format.name));
        return Ok(Status::Done);
    }
    let Some(name) = &args.name else {
        output::json_value(&skillspec_contract::json_schema());
        return Ok(Status::Done);
    };
    let format = formats.iter().find(|format| format.name == name).ok_or_else(|| {
        CliError::new(
            format!("no report has the schema `{name}`"),
            "`skillspec schema --list` names them",
        )
    })?;
    output::json_value(&(format.describe)(name));
    Ok(Status::Done)
}
