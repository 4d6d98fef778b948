//! The typed form of `skill.spec.yml`, for `skillspec/v0` and `skillspec/v1`. A v2 contract has the
//! same form, and [`Spec::to_json`] shows the fields that it adds.
//!
//! These types are the only description of the format: the YAML reader takes its field names from
//! them, and the JSON Schema takes its descriptions from their doc comments.

mod commands;
mod dependencies;
mod ids;
mod import_order;
mod reading;
mod routes;
mod scenario;
mod spec;
mod states;
mod tools;

use serde::{Deserialize, Deserializer, Serialize};

pub use commands::*;
pub use dependencies::*;
pub use ids::*;
pub use reading::*;
pub use routes::*;
pub use scenario::*;
pub use spec::*;
pub use states::*;
pub use tools::*;

/// The word by which a contract spells one value of an enum, such as `network_read`.
pub fn keyword(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}

/// A contract's JSON form, or a part of it, as YAML.
pub fn to_yaml(json: &serde_json::Value) -> String {
    serde_yaml::to_string(json).expect("JSON is a subset of YAML")
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Reads a field for which `null` means the default.
fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
