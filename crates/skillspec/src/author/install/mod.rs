//! `skillspec install`.

mod targets;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::FILE_NAME;
use skillspec_harness::Harness;
use skillspec_harness::loader::{self, Installation, Target};
use skillspec_parser::{SKILL_FILE, Skill};

use self::targets::Place;
pub(crate) use self::targets::Scope;
pub(super) use self::targets::Targets;
use super::{named, typed};
use crate::cli::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BOLD, WARN};
use crate::output::{self, Document};
use crate::{Status, escape};

/// How every loader starts the guide.
const START: &str = "skillspec run-loop";

#[derive(clap::Subcommand)]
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
    #[arg(long, value_enum)]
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

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.install/v1";
}

#[derive(Serialize, JsonSchema)]
struct Install {
    target: String,
    /// The same as `target`.
    id: String,
    harness: Harness,
    scope: Scope,
    /// The installed skill's folder.
    path: PathBuf,
    existed: bool,
    retired_existing: bool,
    status: State,
    /// Where the skill that it replaces is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    backup_path: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Planned,
    Installed,
    /// This very skill is there already.
    Unchanged,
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
    let places = places(args, env)?;
    let warnings = vet(&skill, &places)?;
    // v0 installs its own loaders under the name of their folder.
    let is_v0_loader = !loader::is_loader(skill.source().text()) && skill.body().contains(START);
    let own_name = if is_v0_loader { skill.folder_name() } else { skill.name() };
    let name = args.name.as_deref().unwrap_or(own_name);
    let mut plans = Vec::new();
    for place in places {
        let plan = Installation::plan(skill.folder(), &place.path, name)?;
        let replaces = plan.existed() && !plan.is_current();
        let is_in_the_way = replaces || (plan.existed() && args.is_v0());
        if is_in_the_way && !(args.force || args.retire_existing || args.dry_run) {
            let hint =
                "pass `--force` to replace it and keep a backup, or `--name` to install beside it";
            return Err(CliError::failed(
                format!("{} exists already", env.show(plan.path())),
                hint,
            ));
        }
        let retires = replaces || (plan.existed() && args.retire_existing);
        let backup = retires.then(|| backup_path(env, &place.id, name)).transpose()?;
        plans.push((place, if retires { plan.even_if_current() } else { plan }, backup));
    }
    let installs =
        plans.into_iter().map(|(place, plan, backup)| apply(place, &plan, backup, args.dry_run));
    let installs = installs.collect::<Result<_, _>>()?;
    let report = Report { skill_name: name.to_owned(), dry_run: args.dry_run, installs, warnings };
    if args.json || args.is_v0() {
        output::json(&report)
    } else {
        print(&report, env)
    }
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
fn places(args: &Args, env: &Env) -> Result<Vec<Place>, CliError> {
    let clients =
        args.harness.iter().map(|&harness| Place::of(harness, args.scope.unwrap_or_default(), env));
    let named = args.target.iter().map(|id| Place::named(id, args.scope, env));
    let mut places = clients.chain(named).collect::<Result<Vec<_>, _>>()?;
    if args.all_detected {
        places.extend(Place::detected(args.scope, env)?);
    }
    let mut seen = std::collections::HashSet::new();
    places.retain(|place| seen.insert(skillspec_harness::changes::identity(&place.path)));
    if places.is_empty() {
        let message =
            if args.all_detected { "no client is set up here" } else { "no client was named" };
        return Err(CliError::failed(
            message,
            "add `--harness claude` or another client; `skillspec install targets` lists them",
        ));
    }
    Ok(places)
}

/// Refuses a skill that cannot work, and warns of one that will not work as its author meant.
fn vet(skill: &Skill, places: &[Place]) -> Result<Vec<String>, CliError> {
    let (target, folder) =
        (loader::target_of(skill.source().text()), typed(&named(skill.folder())));
    if target.is_none() && !skill.folder().join(FILE_NAME).exists() {
        return Ok(Vec::new());
    }
    let contract = crate::contract::load(skill.folder())?;
    if let Some(stale) = loader::stale_loader(skill, &contract) {
        return Err(CliError::failed(
            stale,
            format!("run `skillspec compile {folder} --out {folder}`"),
        ));
    }
    let other_client = places.iter().find(|place| place.harness != Harness::Claude);
    let warning = match (target, other_client) {
        (None, _) if !skill.body().contains(START) => {
            format!(
                "its SKILL.md does not start the contract; `skillspec compile {folder} --target T --out DIR` writes one that does"
            )
        }
        (Some(Target::Claude), Some(place)) => {
            format!(
                "the loader names its folder in a way that {} does not fill in; compile it with `--target codex`",
                place.harness.label()
            )
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![warning])
}

/// A new place for the skill `name` that an install to the target `id` replaces.
pub(crate) fn backup_path(env: &Env, id: &str, name: &str) -> Result<PathBuf, CliError> {
    let root = env.require_user_dir()?.join("backups/retired-skills");
    let path = |ms: u64| root.join(ms.to_string()).join(id).join(name);
    let free = (env.now_ms()..u64::MAX).map(path).find(|path| path.symlink_metadata().is_err());
    Ok(free.unwrap_or_else(|| path(0)))
}

fn apply(
    place: Place,
    plan: &Installation,
    backup: Option<PathBuf>,
    dry_run: bool,
) -> Result<Install, CliError> {
    let status = match (plan.is_current(), dry_run) {
        (true, _) => State::Unchanged,
        (false, true) => State::Planned,
        (false, false) => State::Installed,
    };
    if status == State::Installed {
        plan.apply(backup.as_deref().unwrap_or(Path::new("")))?;
    }
    let backup_path = backup.filter(|_| status != State::Unchanged);
    let Place { target, id, harness, scope, .. } = place;
    let (path, existed, retired_existing) =
        (plan.path().to_owned(), plan.existed(), backup_path.is_some());
    Ok(Install { target, id, harness, scope, path, existed, retired_existing, status, backup_path })
}

fn print(report: &Report, env: &Env) {
    let name = escape::line(&report.skill_name);
    for install in &report.installs {
        let verb = match install.status {
            State::Planned => "Would install",
            State::Installed => "Installed",
            State::Unchanged => "Already installed:",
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
    report
        .warnings
        .iter()
        .for_each(|warning| notice!("{WARN}warning{WARN:#}: {}", escape::line(warning)));
}
