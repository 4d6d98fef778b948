//! `skillspec uninstall`.

use skillspec_engine::uninstall::Uninstalled;
use skillspec_parser::text::list_and_more;

use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, count};

/// Take skillspec off this project, and keep a backup of its files
#[derive(clap::Args)]
#[command(
    after_help = "Removes the hook from the project's settings, takes back its compiled library, and moves \
    drafted guards, skillspec.toml, skillspec.lock and .skillspec to a backup in the user folder. Skills stay.\n\n\
    Examples:\n  skillspec uninstall --dry-run\n  skillspec uninstall"
)]
pub(crate) struct Args {
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

documents! {
    Uninstalled = "skillspec.uninstall/v1",
}

pub(crate) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let done = env.uninstall(!args.dry_run)?;
    output::json_or(args.json, &done, |done| print(done, env));
    if done.failures.is_empty() {
        return Ok(Status::Done);
    }
    let error = CliError::new(done.failures.join("\n"), "correct that, and run this again");
    Err(error.context(format!("cannot restore {}", count(done.failures.len(), "file"))))
}

fn print(done: &Uninstalled, env: &Env) {
    let say = |did, would| if done.applied { did } else { would };
    let list = |paths: &[std::path::PathBuf]| list_and_more(paths.iter().map(|it| env.show(it)), 8);
    if !done.restored.is_empty() {
        let (verb, files) = (say("Restored", "Would restore"), count(done.restored.len(), "file"));
        outln!("{verb} {files} that `library compile` had changed.");
    }
    if !done.hook_files.is_empty() {
        outln!("{} the hook from {}.", say("Removed", "Would remove"), list(&done.hook_files));
    }
    if let Some(backup) = &done.backup {
        outln!("{} {} to {}.", say("Moved", "Would move"), list(&done.moved), env.show(backup));
    } else if done.restored.is_empty() && done.hook_files.is_empty() {
        outln!("skillspec has nothing to remove from this project.");
    }
    if !done.kept.is_empty() {
        outln!("These contracts belong to their skills, and stay: {}.", list(&done.kept));
    }
    if !done.user_hook_files.is_empty() {
        outln!(
            "The hook in {} is for all your projects; `skillspec hook remove --scope user` removes it.",
            list(&done.user_hook_files)
        );
    }
    for client in &done.plugin_clients {
        outln!(
            "{} still has the skillspec plugin; its own plugin command removes that.",
            client.label()
        );
    }
}
