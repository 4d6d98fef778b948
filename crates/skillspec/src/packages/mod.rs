//! `skillspec add`, `remove`, `list`, `update` and `sync`.

mod list;
mod text;

use std::io::{self, IsTerminal};

use skillspec_discovery::admit::Concern;
use skillspec_engine::packages::{Listed, Outcome, PackageOptions, Packages};
use skillspec_engine::{Harness, Scope};

use crate::cli::values::{concern_parser, harness_parser, scope_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::{Status, escape, output, signals};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Install skills from a repository or a folder, and pin them in skillspec.lock
    #[command(after_help = "Examples:\n  skillspec add owner/repo --skill pdf\n  \
        skillspec add owner/repo#v2 --harness claude --harness codex\n  skillspec add ./my-skill --scope user")]
    Add {
        /// A folder, a git URL (URL#REF:PATH), owner/repo, or a GitHub tree or blob URL
        source: String,
        /// Only this skill, by name or path; repeat for more. By default a terminal asks, and a script gets all
        #[arg(long = "skill", value_name = "NAME")]
        skills: Vec<String>,
        #[command(flatten)]
        accept: Accept,
        #[command(flatten)]
        common: Common,
    },
    /// Show the installed skills, and how each stands to the lock
    #[command(after_help = "Examples:\n  skillspec list\n  skillspec list --check --scope project")]
    List(list::Args),
    /// Move pinned skills to their source's newest version, and merge in your edits
    #[command(after_help = "Examples:\n  skillspec update --dry-run\n  skillspec update pdf")]
    Update {
        /// The skills; by default all in the lock
        #[arg(value_name = "NAME")]
        skills: Vec<String>,
        #[command(flatten)]
        accept: Accept,
        #[command(flatten)]
        common: Common,
    },
    /// Install exactly what skillspec.lock pins
    #[command(after_help = "Examples:\n  skillspec sync\n  skillspec sync --frozen")]
    Sync {
        /// Never change the lock, and fail unless every skill ends up as it is pinned
        #[arg(long)]
        frozen: bool,
        /// Also replace edited copies, after backing them up
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        accept: Accept,
        #[command(flatten)]
        common: Common,
    },
    /// Take skills out of the lock and off the disk
    #[command(
        after_help = "Examples:\n  skillspec remove pdf\n  skillspec remove pdf --harness codex"
    )]
    Remove {
        /// The skills
        #[arg(value_name = "NAME", required = true)]
        skills: Vec<String>,
        /// Also remove edited copies, after backing them up
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
pub(crate) struct Accept {
    /// Let skills pass despite this concern; repeat for more
    #[arg(long = "accept", value_name = "CONCERN", value_delimiter = ',', value_parser = concern_parser())]
    concerns: Vec<Concern>,
}

#[derive(clap::Args)]
pub(crate) struct Common {
    /// The client; repeat for more. By default those of the lock, or else those that are set up here
    #[arg(long, value_name = "H", value_delimiter = ',', value_parser = harness_parser())]
    harness: Vec<Harness>,
    /// The project's skills and lock, or the user's
    #[arg(long, value_parser = scope_parser(), default_value = "project")]
    scope: Scope,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Show every skill and every diff in full
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

documents! {
    Packages = "skillspec.packages/v1",
    Listed = "skillspec.list/v1",
}

pub(crate) fn run(command: Command, env: &Env) -> Result<Status, CliError> {
    signals::clean_up_first();
    let (report, options, common) = match command {
        Command::List(args) => return list::run(&args, env),
        Command::Add { source, skills, accept, common } => {
            let mut options = common.options(skills, accept.concerns);
            if io::stdin().is_terminal() && io::stderr().is_terminal() && !common.json {
                options.choose = Some(choose);
            }
            (env.add(&source, &options)?, options, common)
        }
        Command::Update { skills, accept, common } => {
            let options = common.options(skills, accept.concerns);
            (env.update(&options)?, options, common)
        }
        Command::Sync { frozen, force, accept, common } => {
            let mut options = common.options(Vec::new(), accept.concerns);
            (options.frozen, options.force) = (frozen, force);
            (env.sync(&options)?, options, common)
        }
        Command::Remove { skills, force, common } => {
            let mut options = common.options(skills, Vec::new());
            options.force = force;
            (env.remove(&options)?, options, common)
        }
    };
    report.warnings.iter().for_each(|warning| output::warn(warning));
    output::json_or(common.json, &report, |report| text::print(env, report, &options, common.all));
    Ok(status(&report, options.frozen))
}

impl Common {
    fn options(&self, skills: Vec<String>, accept: Vec<Concern>) -> PackageOptions {
        let mut options = PackageOptions::default();
        (options.skills, options.accept, options.clients) = (skills, accept, self.harness.clone());
        (options.scope, options.dry_run) = (self.scope, self.dry_run);
        options
    }
}

fn status(report: &Packages, frozen: bool) -> Status {
    let has = |outcome| report.skills.iter().any(|skill| skill.status == outcome);
    if has(Outcome::Failed) {
        return Status::CouldNotRun;
    }
    let differs =
        report.skills.iter().any(|it| it.status == Outcome::Edited || !it.kept_edits.is_empty());
    Status::passed_if(!(has(Outcome::Refused) || has(Outcome::Conflict) || frozen && differs))
}

/// Asks which skills to add. Escape, or a terminal that cannot ask, takes none.
fn choose(skills: &[(&str, &str)]) -> Vec<usize> {
    let row = |(name, about): &(&str, &str)| {
        format!("{:28} {}", escape::short(name, 28), escape::short(about, 44))
    };
    let prompt = dialoguer::MultiSelect::new()
        .with_prompt("Which skills? Space picks one, a picks all, Enter adds");
    prompt
        .items(skills.iter().map(row))
        .report(false)
        .interact_opt()
        .ok()
        .flatten()
        .unwrap_or_default()
}
