//! The typed form of `skill.spec.yml`, for both `skillspec/v0` and `skillspec/v1`.
//!
//! These types are the only description of the format: the YAML reader takes its field names from
//! them, and the JSON Schema takes its descriptions from their doc comments.

mod dialogue;
mod guards;
mod ids;
mod materials;
mod reading;
mod scenario;
mod spec;
mod steering;
mod work;

use serde::{Deserialize, Deserializer, Serialize};

pub use dialogue::*;
pub use guards::*;
pub use ids::*;
pub use materials::*;
pub use reading::*;
pub use scenario::*;
pub use spec::*;
pub use steering::*;
pub use work::*;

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

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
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
