//! The contract commands.

mod conformance;
mod decide;
mod diff;
pub(crate) mod inputs;
mod materials;
mod navigate;
mod plan;
mod preview;
pub(crate) mod spec_arg;
mod test;
mod validate;

use crate::Status;
use crate::env::Env;
use crate::error::CliError;
pub(crate) use inputs::load;
pub(crate) use navigate::Detail;
pub(crate) use preview::Preview;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Report every mistake in a contract, or in all those below a folder
    #[command(
        after_help = "Examples:\n  skillspec validate my-skill\n  skillspec validate skills --sarif > contracts.sarif"
    )]
    Validate(validate::Args),
    /// Run a contract's scenario tests
    #[command(
        after_help = "Examples:\n  skillspec test my-skill\n  skillspec test skills --junit > report.xml"
    )]
    Test(test::Args),
    /// Print the decision on an input, as JSON
    #[command(after_help = "Example:\n  skillspec decide my-skill --input 'release 1.4.0'")]
    Decide(decide::DecideArgs),
    /// Show which phrase fired which rule, and why the route was chosen
    #[command(after_help = "Example:\n  skillspec explain my-skill --input 'preview the release'")]
    Explain(decide::ExplainArgs),
    /// List the phases that an input leads to
    #[command(after_help = "Example:\n  skillspec plan my-skill --input 'release 1.4.0' --mermaid")]
    Plan(plan::PlanArgs),
    /// Show what one phase requires, allows and forbids
    #[command(
        after_help = "Examples:\n  skillspec act my-skill --input release --phase verify\n  skillspec act my-skill --input release --phase verify --command 'git push'"
    )]
    Act(plan::ActArgs),
    /// Print one part of a contract
    #[command(
        after_help = "Examples:\n  skillspec query my-skill routes --view index\n  skillspec query my-skill phase:release/verify.forbid"
    )]
    Query(navigate::Args),
    /// List what an item names, and what names it
    #[command(after_help = "Example:\n  skillspec refs my-skill tool:push")]
    Refs(navigate::Args),
    /// Give an overview of a contract's sections
    #[command(after_help = "Example:\n  skillspec sensemake my-skill")]
    Sensemake(navigate::OverviewArgs),
    /// Look for a contract's dependencies on this machine
    #[command(subcommand)]
    Deps(materials::Deps),
    /// List a contract's imports in the order to load them
    #[command(subcommand)]
    Imports(materials::Imports),
    /// Say what changed between two contracts; exit 1 if a safeguard is lost
    #[command(
        after_help = "Examples:\n  skillspec diff old/my-skill my-skill\n  skillspec diff - my-skill < old.yml"
    )]
    Diff(diff::Args),
    /// Run the format's conformance suite, here or on another implementation
    #[command(
        after_help = "Examples:\n  skillspec conformance\n  skillspec conformance --against ./other-skillspec --filter v0-"
    )]
    Conformance(conformance::Args),
}

pub(crate) fn run(command: Command, env: &Env) -> Result<Status, CliError> {
    match command {
        Command::Validate(args) => validate::run(&args, env),
        Command::Test(args) => test::run(&args, env),
        Command::Decide(args) => decide::decide(&args, env),
        Command::Explain(args) => decide::explain(&args, env),
        Command::Plan(args) => plan::plan(&args, env),
        Command::Act(args) => plan::act(&args, env),
        Command::Query(args) => navigate::query(&args, env),
        Command::Refs(args) => navigate::refs(&args, env),
        Command::Sensemake(args) => navigate::overview(&args, env),
        Command::Deps(command) => materials::deps(&command, env),
        Command::Imports(command) => materials::imports(&command, env),
        Command::Diff(args) => diff::run(&args, env),
        Command::Conformance(args) => conformance::run(&args, env),
    }
}

documents! {
    validate::Report = "skillspec.validate/v1",
    test::Report = "skillspec.test/v1",
    decide::Decided = "skillspec.decision/v1",
    decide::Explained<'_> = "skillspec.explain/v1",
    plan::Report = "skillspec.checklist/v1",
    navigate::Queried = "skillspec.query/v1",
    navigate::Referenced = "skillspec.refs/v1",
    navigate::Overview = "skillspec.overview/v1",
    skillspec_contract::deps::Report = "skillspec.deps/v1",
    materials::ImportReport = "skillspec.imports/v1",
    preview::Report = "skillspec.run-loop/v1",
    diff::Report = "skillspec.diff/v1",
    conformance::Report = "skillspec.conformance-report/v1",
}

/// Names on one line, for a terminal.
fn joined(names: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    crate::escape::line(&skillspec_parser::text::join(names, separator)).into_owned()
}

/// Prints `key: a, b`, or nothing if there are no names.
fn print_names(key: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
    let names = joined(names, ", ");
    if !names.is_empty() {
        outln!("{key}: {names}");
    }
}
