//! The formats of the JSON documents that commands print, and their JSON Schemas.

use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::output::Document;

/// Names the schema of each [`Document`] that a group of commands prints, and defines the group's
/// `schemas()`, so that `skillspec schema` knows every one of them.
macro_rules! documents {
    ($($document:ty = $schema:literal,)+) => {
        $(impl $crate::output::Document for $document {
            const SCHEMA: &'static str = $schema;
        })+

        pub(crate) fn schemas() -> Vec<$crate::schema::Format> {
            vec![$($crate::schema::Format::of::<$document>()),+]
        }
    };
}

/// A format, by its `schema` value, and how to describe it.
pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) describe: fn(&str) -> Value,
}

impl Format {
    pub(crate) fn of<T: Document>() -> Self {
        Self { name: T::SCHEMA, describe: versioned::<T> }
    }

    /// A format that [`crate::output::json_value`] prints.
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
