//! The contract library, through its public interface.

mod composing;
mod conflicts;
mod conformance;
mod data_set;
mod deciding;
mod diff;
mod grammar;
mod reading;

use std::path::Path;

use skillspec_contract::{Contract, FILE_NAME};

/// The four required fields of a v1 contract, then `body`.
fn with_header(id: &str, body: &str) -> String {
    format!("schema: skillspec/v1\nid: {id}\ntitle: Title\ndescription: A contract.\n{body}")
}

#[track_caller]
fn contract(id: &str, body: &str) -> Contract {
    Contract::parse(&with_header(id, body), Path::new(FILE_NAME))
        .unwrap_or_else(|error| panic!("{error}\n{body}"))
}
