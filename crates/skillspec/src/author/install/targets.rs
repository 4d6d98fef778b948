//! `skillspec install targets`.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::destinations::Destination;

use crate::env::Env;
use crate::output;
use crate::output::style::{BOLD, GOOD};
use crate::table;

#[derive(Serialize, JsonSchema)]
pub(in crate::author) struct Targets {
    targets: Vec<Destination>,
}

pub(super) fn list(json: bool, env: &Env) {
    let targets = Destination::all(env.machine());
    if json {
        return output::json(&Targets { targets });
    }
    if !std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        return output::json_value(&targets);
    }
    let row = |place: &Destination| {
        let found = table::cell(GOOD, if place.detected { "found" } else { "" });
        [place.id.clone(), found, env.show(&place.path)]
    };
    table::print_titled("<<<", BOLD, ["target", "client", "folder"], targets.iter().map(row));
}
