//! `skillspec budget`.

mod startup;
mod text;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_doctor::budget::{ClientBudget, SkillCost, StartupCost};
use skillspec_harness::{Harness, Inventory};
use skillspec_parser::{SKILL_FILE, Skill, nearest};

use crate::Status;
use crate::cli::values::{harness_parser, token_count};
use crate::env::Env;
use crate::error::{CliError, did_you_mean};
use crate::output;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Show what each client lists and cuts, or what one skill costs
    #[command(
        after_help = "Examples:\n  skillspec budget\n  skillspec budget --harness claude --context-window 200k --all\n  skillspec budget path/to/skill"
    )]
    Budget(Args),
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A skill's folder or SKILL.md, or the name of an installed skill
    skill: Option<PathBuf>,
    /// The client; by default every one that is set up here
    #[arg(long, value_parser = harness_parser())]
    harness: Option<Harness>,
    /// The model's context window in tokens, such as 200k; by default that of the client's model
    #[arg(long, value_name = "N", value_parser = token_count)]
    context_window: Option<usize>,
    /// Name every skill and source, not only the first few
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

/// Each client's listing against its budget.
#[derive(Serialize, JsonSchema)]
struct Listings {
    clients: Vec<Client>,
}

/// One client's listing, and what else it adds to every session.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ClientBudget")]
struct Client {
    #[serde(flatten)]
    listing: ClientBudget,
    startup: StartupCost,
}

/// What one skill costs in each client.
#[derive(Serialize, JsonSchema)]
struct Costs {
    name: String,
    path: PathBuf,
    clients: Vec<SkillCost>,
}

documents! {
    Listings = "skillspec.budget/v1",
    Costs = "skillspec.skill-budget/v1",
}

pub(crate) fn run(Command::Budget(args): Command, env: &Env) -> Result<Status, CliError> {
    let mut clients = args.harness.map_or_else(|| env.clients(), |harness| vec![harness]);
    if clients.is_empty() && args.skill.is_some() {
        clients = Harness::DEFAULTS.to_vec();
    }
    let read = |client| env.inventory(client, args.context_window);
    let inventories: Vec<Inventory> = clients.into_iter().map(read).collect();
    if let Some(named) = &args.skill {
        let skill = Skill::read(&locate(env, named, &inventories)?)?;
        let clients =
            inventories.iter().map(|inventory| SkillCost::of(inventory, &skill)).collect();
        let costs = Costs { name: skill.name().to_owned(), path: skill.path().to_owned(), clients };
        output::json_or(args.json, &costs, text::costs);
    } else {
        let client = |inventory: &Inventory| Client {
            listing: ClientBudget::of(inventory),
            startup: StartupCost::of(inventory.harness, env.machine()),
        };
        let listings = Listings { clients: inventories.iter().map(client).collect() };
        output::json_or(args.json, &listings, |all| text::listings(env, &all.clients, args.all));
    }
    Ok(Status::Done)
}

fn locate(env: &Env, named: &Path, inventories: &[Inventory]) -> Result<PathBuf, CliError> {
    let path = env.absolute(named);
    if path.is_file() {
        return Ok(path);
    }
    if path.join(SKILL_FILE).exists() {
        return Ok(path.join(SKILL_FILE));
    }
    let name = named.to_string_lossy();
    let installed = || inventories.iter().flat_map(|inventory| &inventory.skills);
    if let Some(skill) = installed().find(|skill| skill.id == name) {
        return Ok(skill.path.clone());
    }
    if path.is_dir() {
        let hint = "name one skill's folder; `skillspec doctor` totals a folder of skills";
        return Err(CliError::new(format!("{name} has no {SKILL_FILE}"), hint));
    }
    let nearest = nearest(&name, installed().map(|skill| skill.id.as_str()));
    let hint =
        did_you_mean(nearest, "check the path, or run `skillspec budget --all` for the names");
    Err(CliError::new(format!("`{name}` is neither a path nor an installed skill"), hint))
}
