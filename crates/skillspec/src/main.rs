//! The `skillspec` binary: arguments, rendering, hints and transport around `skillspec-engine`.

#[macro_use]
mod output;
#[macro_use]
mod schema;

mod admit;
mod audit;
mod author;
mod budget;
mod check;
mod cli;
mod contract;
mod diff;
mod discover;
mod dispatch;
mod enforce;
mod env;
mod error;
mod escape;
mod eval;
mod github;
mod guard;
mod html;
mod library;
mod packages;
mod review;
mod run;
mod sarif;
mod signals;
mod snippet;
mod status;
mod table;
mod uninstall;
mod usage;

use std::process::ExitCode;

use crate::status::Status;

fn main() -> ExitCode {
    let status = enforce::fast_path().unwrap_or_else(|| {
        let result = dispatch::run().and_then(|status| {
            output::finish()
                .map(|()| status)
                .map_err(|cause| error::CliError::write("the output".as_ref(), cause))
        });
        result.unwrap_or_else(|error| error.report())
    });
    ExitCode::from(status as u8)
}
