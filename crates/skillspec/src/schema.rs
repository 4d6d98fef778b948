//! `skillspec schema`: the JSON Schemas of the contract and of every report.

use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::Status;
use crate::error::CliError;
use crate::output::{self, Document};

/// A format, by its `schema` value, and how to describe it.
pub(crate) struct Format {
    name: &'static str,
    describe: fn(&str) -> Value,
}

impl Format {
    pub(crate) fn of<T: Document>() -> Self {
        Self { name: T::SCHEMA, describe: versioned::<T> }
    }

    /// A format that [`output::json_value`] prints.
    pub(crate) fn bare<T: JsonSchema>(name: &'static str) -> Self {
        Self { name, describe: |_| written::<T>() }
    }
}

fn written<T: JsonSchema>() -> Value {
    let settings = schemars::generate::SchemaSettings::draft2020_12().for_serialize();
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn versioned<T: JsonSchema>(name: &str) -> Value {
    let mut schema = written::<T>();
    schema["properties"]["schema"] = json!({ "const": name });
    match schema["required"].as_array_mut() {
        Some(required) => required.insert(0, "schema".into()),
        None => schema["required"] = json!(["schema"]),
    }
    schema
}

fn formats() -> Vec<Format> {
    let groups = [
        crate::audit::schemas(),
        crate::budget::schemas(),
        crate::contract::schemas(),
        crate::author::schemas(),
        crate::run::schemas(),
        crate::enforce::schemas(),
        crate::discover::schemas(),
        crate::library::schemas(),
        crate::usage::schemas(),
        crate::admit::schemas(),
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
