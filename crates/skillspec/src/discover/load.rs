//! `skillspec load`.

use std::fmt::Write;

use skillspec_engine::load::{LoadOptions, LoadedSkill};

use super::source::Source;
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::{Status, escape};

/// Print a skill's instructions for the agent to follow
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec load pdf\n  skillspec load review-kit:review 1234 --force"
)]
pub(crate) struct Args {
    /// The skill: an id from `route`, its name, `plugin:name`, or its folder
    name: String,
    /// What the skill's $ARGUMENTS, $0, $1 and so on stand for; put `--` before any with a dash
    arguments: Vec<String>,
    /// Print it even if this agent session already has it
    #[arg(long)]
    force: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let mut options = LoadOptions::default();
    (options.skills, options.arguments, options.force) =
        (args.source.skills(), args.arguments.clone(), args.force);
    let skill = env.load(&args.name, &options)?;
    output::json_or(args.json, &skill, |skill| output::raw(text(skill)));
    Ok(Status::Done)
}

/// The skill as the agent reads it.
pub(super) fn text(skill: &LoadedSkill) -> String {
    let id = escape::line(&skill.id);
    let Some(body) = &skill.body else {
        let arguments = match &skill.arguments[..] {
            [] => String::new(),
            some => format!(" Its arguments are now: {}", escape::line(&some.join(" "))),
        };
        return format!(
            "Skill {id} is already loaded; if you cannot see it above, add --force.{arguments}\n"
        );
    };
    let folder = escape::line(&skill.base_directory);
    let mut text = format!("[Skill activated: {id}]\nBase directory for this skill: {folder}\n");
    let fields = [
        ("allowed-tools", skill.allowed_tools.join(", "), "not pre-approved"),
        ("disallowed-tools", skill.disallowed_tools.join(", "), "until the user's next prompt"),
        ("model", skill.model.clone().unwrap_or_default(), "not switched to"),
        ("context", skill.context.clone().unwrap_or_default(), "use a subagent if you can"),
    ];
    for (key, value, remark) in fields.iter().filter(|(_, value, _)| !value.is_empty()) {
        let _ = writeln!(text, "{key}: {} ({remark})", escape::line(value));
    }
    if skill.has_commands {
        text.push_str("The !`…` commands below have not been run.\n");
    }
    format!("{text}\n{}\n", escape::terminal(body))
}
