//! `skillspec load`.

use std::fmt::Write;
use std::num::NonZeroUsize;

use skillspec_engine::load::{LoadOptions, LoadedSkill};
use skillspec_parser::commands::LOAD;
use skillspec_parser::text::shell_quote;

use super::source::Source;
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::{Status, escape};

/// The size of a page where the client's own limit is not known. It is Claude Code's.
pub(super) const PAGE_BYTES: usize = 30_000;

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
    /// Print this page of a skill that is too long for a client to pass on whole
    #[arg(long, value_name = "N")]
    page: Option<NonZeroUsize>,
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
    options.page = args.page.map(usize::from);
    // JSON is for programs, which get all of it unless they ask for a page.
    let limit = env.machine().output_limit();
    options.page_bytes = match args.page {
        Some(_) => limit.or(Some(PAGE_BYTES)),
        None => limit.filter(|_| !args.json),
    };
    let skill = env.load(&args.name, &options)?;
    output::json_or(args.json, &skill, |skill| {
        output::raw(text(skill, "add --force", &format!("run `{}`", args.next_page(skill))));
    });
    Ok(Status::Done)
}

impl Args {
    /// The command that prints the page after this one.
    fn next_page(&self, skill: &LoadedSkill) -> String {
        let word = |text: &str| shell_quote(&escape::line(text)).into_owned();
        let (name, flags) = (word(&self.name), self.source.flags());
        let mut line = format!("{LOAD} {name} --page {}{flags}", skill.page + 1);
        line.extend(self.force.then_some(" --force"));
        line.extend((!self.arguments.is_empty()).then_some(" --"));
        line.extend(self.arguments.iter().map(|argument| format!(" {}", word(argument))));
        line
    }
}

/// The skill as the agent reads it. `force` says how to get it again, and `next` how to get the
/// next page.
pub(super) fn text(skill: &LoadedSkill, force: &str, next: &str) -> String {
    let LoadedSkill { page, pages, .. } = skill;
    let id = escape::line(&skill.id);
    let more = if page < pages {
        format!("[Page {page} of {pages}. Before you act, {next} for the next.]\n")
    } else {
        String::new()
    };
    let Some(body) = &skill.body else {
        let arguments = match &skill.arguments[..] {
            [] => String::new(),
            some => format!(" Its arguments are now: {}", escape::line(&some.join(" "))),
        };
        return format!(
            "Skill {id} is already loaded; if you cannot see it above, {force}.{arguments}\n{more}"
        );
    };
    let body = escape::terminal(body);
    if *page > 1 {
        return format!("[Skill {id}, page {page} of {pages}]\n\n{body}\n{more}");
    }
    let folder = escape::line(&skill.base_directory);
    let mut text = format!("[Skill activated: {id}]\nBase directory for this skill: {folder}\n");
    let fields = [
        ("allowed-tools", skill.allowed_tools.join(", "), "not pre-approved"),
        ("disallowed-tools", skill.disallowed_tools.join(", "), "until the user's next prompt"),
        ("model", skill.model.clone().unwrap_or_default(), "not switched to"),
        ("effort", skill.effort.clone().unwrap_or_default(), "not switched to"),
        ("context", skill.context.clone().unwrap_or_default(), "use a subagent if you can"),
        ("agent", skill.agent.clone().unwrap_or_default(), "the kind of subagent to use"),
    ];
    for (key, value, remark) in fields.iter().filter(|(_, value, _)| !value.is_empty()) {
        let _ = writeln!(text, "{key}: {} ({remark})", escape::line(value));
    }
    if skill.has_commands {
        text.push_str("The !`…` commands below have not been run.\n");
    }
    format!("{text}\n{body}\n{more}")
}
