//! Shell completions and man pages, from the same definitions as `--help`.

use std::path::PathBuf;

use clap::CommandFactory;

use super::Cli;
use crate::error::CliError;
use crate::{Status, output};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  skillspec completions zsh > ~/.zfunc/_skillspec")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command
    #[command(hide = true)]
    Man {
        /// The folder for the pages
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub(super) fn run(command: Command) -> Result<Status, CliError> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillspec", &mut script);
            output::raw(script);
        }
        Command::Man { out } => std::fs::create_dir_all(&out)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &out))
            .map_err(|error| CliError::write(&out, error))?,
    }
    Ok(Status::Done)
}
