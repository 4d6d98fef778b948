//! Audits a folder of skills, finds the one for a request, and prints its instructions.
//!
//! ```sh
//! cargo run -p skillspec-engine --example find_skill -- fixtures/library "write the commit message"
//! ```

#![allow(clippy::print_stdout, reason = "an example prints its result")]

use std::env;
use std::error::Error;

use skillspec_engine::index::Skills;
use skillspec_engine::load::LoadOptions;
use skillspec_engine::{Machine, Workspace};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = arguments.next().unwrap_or("fixtures/library".into());
    let request = arguments.next().unwrap_or("write the commit message".into());

    // The index and the record of use go to a temporary home, so that yours stays as it is.
    let home = tempfile::tempdir()?;
    let workspace = Workspace::new(Machine {
        home: Some(home.path().to_owned()),
        cwd: env::current_dir()?,
        ..Machine::default()
    });

    let report = workspace.audit(&[&folder], &Default::default())?.run()?;
    println!("{} skills, {} findings", report.skills.len(), report.findings.len());

    let mut options = LoadOptions::default();
    options.skills = Skills::Below(vec![folder.into()]);
    let routed = workspace.route(&request, &options.skills, 1)?;
    let best = routed.answer.candidates.first().ok_or("no skill fits the request")?;
    let skill = workspace.load(&best.entry.id, &options)?;
    println!("The best is {}:\n\n{}", skill.id, skill.body.unwrap_or_default());
    Ok(())
}
