//! `skillspec install`.

mod targets;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::FILE_NAME;
use skillspec_engine::install::{Existing, Install, InstallStatus};
use skillspec_engine::{Error, Harness, Scope};
use skillspec_harness::destinations::Destination;
use skillspec_harness::loader;
use skillspec_parser::{SKILL_FILE, Skill};

pub(super) use self::targets::Targets;
use super::{named, typed};
use crate::cli::values::{harness_parser, scope_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::BOLD;
use crate::{Status, escape};

/// How every loader starts the guide.
const START: &str = "skillspec run-loop";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Copy a skill's folder to one or more clients, with a backup of what it replaces
    Skill(Args),
    /// List the folders that a skill can be installed to
    #[command(after_help = "Example:\n  skillspec install targets --json")]
    Targets {
        /// Print the result as JSON; without it, a pipe gets the bare list that v0 prints
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec install skill dist/release --harness claude\n  \
    skillspec install skill dist/release --harness codex --scope user --dry-run")]
pub(crate) struct Args {
    /// The skill's folder
    dir: PathBuf,
    /// A client to install for; repeatable
    #[arg(long, value_parser = harness_parser(), value_name = "H")]
    harness: Vec<Harness>,
    /// Whom the skill is for [default: project]
    #[arg(long, value_parser = scope_parser())]
    scope: Option<Scope>,
    /// A folder from `install targets`; repeatable
    #[arg(long)]
    target: Vec<String>,
    /// Install for every client that is set up here
    #[arg(long)]
    all_detected: bool,
    /// Install under another name
    #[arg(long)]
    name: Option<String>,
    /// Say what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace an installed skill of that name; it is backed up first
    #[arg(long)]
    force: bool,
    /// The same as --force
    #[arg(long)]
    retire_existing: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    /// Whether a script gave a v0 command line, and so expects JSON and v0's refusals.
    fn is_v0(&self) -> bool {
        let is_piped = !std::io::IsTerminal::is_terminal(&std::io::stdout());
        self.harness.is_empty() && self.scope.is_none() && is_piped
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    skill_name: String,
    dry_run: bool,
    installs: Vec<Install>,
    warnings: Vec<String>,
}

pub(super) fn run(command: &Command, env: &Env) -> Result<Status, CliError> {
    match command {
        Command::Skill(args) => install(args, env)?,
        Command::Targets { json } => targets::list(*json, env),
    }
    Ok(Status::Done)
}

fn install(args: &Args, env: &Env) -> Result<(), CliError> {
    let skill = read(&args.dir)?;
    let destinations = destinations(args, env)?;
    let warnings = check_loader(&skill, &destinations)?;
    // v0 installs its own loaders under the name of their folder.
    let is_v0_loader = !loader::is_loader(skill.source().text()) && skill.body().contains(START);
    let own_name = if is_v0_loader { skill.folder_name() } else { skill.name() };
    let name = args.name.as_deref().unwrap_or(own_name);
    let existing = match (args.retire_existing, args.force, args.is_v0()) {
        (true, ..) => Existing::Replace,
        (false, true, _) => Existing::ReplaceIfDifferent,
        (false, false, true) => Existing::Refuse,
        (false, false, false) => Existing::RefuseIfDifferent,
    };
    let installs = env
        .install(skill.folder(), name, destinations, existing, args.dry_run)
        .map_err(|error| match error {
            Error::Exists(path) => Error::Exists(env.show(&path).into()),
            error => error,
        })?;
    let report = Report { skill_name: name.to_owned(), dry_run: args.dry_run, installs, warnings };
    output::json_or(args.json || args.is_v0(), &report, |report| print(report, env));
    Ok(())
}

fn read(dir: &Path) -> Result<Skill, CliError> {
    let is_own_file = dir.ends_with(SKILL_FILE) || dir.ends_with(FILE_NAME);
    let entry = if is_own_file { dir.with_file_name(SKILL_FILE) } else { dir.join(SKILL_FILE) };
    Skill::read(&entry).map_err(|error| match error.is_not_found() {
        true => CliError::new(
            error,
            "name a skill's folder; `skillspec compile SPEC --out DIR` makes one from a contract",
        ),
        false => error.into(),
    })
}

/// Each folder that the flags name, once.
fn destinations(args: &Args, env: &Env) -> Result<Vec<Destination>, CliError> {
    let scope = args.scope.unwrap_or(Scope::Project);
    let clients = args.harness.iter().map(|client| env.destination(client.id(), Some(scope)));
    let named = args.target.iter().map(|id| env.destination(id, args.scope));
    let mut destinations = clients.chain(named).collect::<Result<Vec<_>, _>>()?;
    if args.all_detected {
        destinations
            .extend(Destination::detected(args.scope, env.machine()).ok_or(Error::NoUserScope)?);
    }
    let mut seen = std::collections::HashSet::new();
    destinations.retain(|place| seen.insert(skillspec_harness::changes::identity(&place.path)));
    if destinations.is_empty() {
        let message =
            if args.all_detected { "no client is set up here" } else { "no client was named" };
        return Err(CliError::failed(
            message,
            "add `--harness claude` or another client; `skillspec install targets` lists them",
        ));
    }
    Ok(destinations)
}

/// Refuses a skill that cannot work, and warns of one that will not work as its author meant.
fn check_loader(skill: &Skill, destinations: &[Destination]) -> Result<Vec<String>, CliError> {
    let (target, folder) =
        (loader::target_of(skill.source().text()), typed(&named(skill.folder())));
    if target.is_none() && !skill.folder().join(FILE_NAME).exists() {
        return Ok(Vec::new());
    }
    let contract = crate::contract::load(skill.folder())?;
    if let Some(stale) = loader::stale_loader(skill, &contract) {
        return Err(CliError::failed(
            stale.to_string(),
            format!("run `skillspec compile {folder} --out {folder}`"),
        ));
    }
    let other_client =
        destinations.iter().find(|place| target.is_some_and(|t| !t.works_in(place.harness)));
    let warning = match (target, other_client) {
        (None, _) if !skill.body().contains(START) => {
            format!(
                "its SKILL.md does not start the contract; `skillspec compile {folder} --target T --out DIR` writes one that does"
            )
        }
        (_, Some(place)) => {
            format!(
                "the loader names its folder in a way that {} does not fill in; compile it with `--target codex`",
                place.harness.label()
            )
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![warning])
}

fn print(report: &Report, env: &Env) {
    let name = escape::line(&report.skill_name);
    for install in &report.installs {
        let verb = match install.status {
            InstallStatus::Planned => "Would install",
            InstallStatus::Installed => "Installed",
            _ => "Already installed:",
        };
        outln!(
            "{verb} {BOLD}{name}{BOLD:#} for {} in {}",
            install.harness.label(),
            env.show(&install.path)
        );
        match &install.backup_path {
            Some(_) if report.dry_run => {
                outln!("  with `--force` it replaces the skill that is there, which is backed up")
            }
            Some(backup) => outln!("  the skill that it replaced is in {}", env.show(backup)),
            None => {}
        }
    }
    report.warnings.iter().for_each(|warning| output::warn(warning));
}
