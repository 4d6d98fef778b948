//! `skillspec budget`.

mod text;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_doctor::budget::{ClientBudget, SkillCost};
use skillspec_harness::{Harness, Inventory};
use skillspec_parser::{SKILL_FILE, Skill, nearest};

use crate::Status;
use crate::cli::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};
use crate::schema::Format;

#[derive(clap::Subcommand)]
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
    clients: Vec<ClientBudget>,
}

impl Document for Listings {
    const SCHEMA: &'static str = "skillspec.budget/v1";
}

/// What one skill costs in each client.
#[derive(Serialize, JsonSchema)]
struct Costs {
    name: String,
    path: PathBuf,
    clients: Vec<SkillCost>,
}

impl Document for Costs {
    const SCHEMA: &'static str = "skillspec.skill-budget/v1";
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![Format::of::<Listings>(), Format::of::<Costs>()]
}

pub(crate) fn run(Command::Budget(args): Command, env: &Env) -> Result<Status, CliError> {
    let mut clients = args.harness.map_or_else(|| present(env), |harness| vec![harness]);
    if clients.is_empty() && args.skill.is_some() {
        clients = vec![Harness::Claude, Harness::Codex];
    }
    let read = |harness: Harness| {
        let _spinner =
            output::progress(&format!("Reading the skills of {}", harness.label()), None);
        let mut inventory = harness.inventory(&env.machine);
        inventory.limits.context_window =
            args.context_window.unwrap_or(inventory.limits.context_window);
        inventory
    };
    let inventories: Vec<Inventory> = clients.into_iter().map(read).collect();
    if let Some(named) = &args.skill {
        let skill = Skill::read(&locate(env, named, &inventories)?)?;
        let clients =
            inventories.iter().map(|inventory| SkillCost::of(inventory, &skill)).collect();
        let costs = Costs { name: skill.name().to_owned(), path: skill.path().to_owned(), clients };
        if args.json { output::json(&costs) } else { text::costs(&costs) }
    } else {
        let listings = Listings { clients: inventories.iter().map(ClientBudget::of).collect() };
        if args.json {
            output::json(&listings)
        } else {
            text::listings(env, &listings.clients, args.all)
        }
    }
    Ok(Status::Done)
}

/// The clients that have a folder of their own here, or skills in the root where they install them.
pub(crate) fn present(env: &Env) -> Vec<Harness> {
    let machine = &env.machine;
    let mut clients: Vec<Harness> =
        Harness::ALL.iter().copied().filter(|harness| harness.is_present(machine)).collect();
    if clients.is_empty() {
        let has_skills =
            |harness: &Harness| harness.roots(machine).iter().any(|root| root.path.is_dir());
        clients.extend(Harness::ALL.iter().copied().find(has_skills));
    }
    clients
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
    let hint = nearest(&name, installed().map(|skill| skill.id.as_str())).map_or_else(
        || "check the path, or run `skillspec budget --all` for the names".to_owned(),
        |id| format!("did you mean `{id}`?"),
    );
    Err(CliError::new(format!("`{name}` is neither a path nor an installed skill"), hint))
}

/// Parses `200000`, `200,000`, `200k` or `1m`.
pub(crate) fn token_count(text: &str) -> Result<usize, String> {
    let plain = text.to_ascii_lowercase().replace([',', '_'], "");
    let (digits, scale) = match (plain.strip_suffix('k'), plain.strip_suffix('m')) {
        (Some(digits), _) => (digits, 1_000),
        (_, Some(digits)) => (digits, 1_000_000),
        _ => (plain.as_str(), 1),
    };
    let count = digits.parse::<usize>().ok().and_then(|n| n.checked_mul(scale));
    count
        .filter(|n| (1..=1_000_000_000).contains(n))
        .ok_or_else(|| "give a number of tokens from 1 to 1000m, such as 1000 or 200k".to_owned())
}
