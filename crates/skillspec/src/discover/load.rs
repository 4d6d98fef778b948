//! `skillspec load`.

use std::fmt::Write;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Choices, transcripts};
use skillspec_index::activation::Activation;
use skillspec_index::session::{Loaded, Note, Session};
use skillspec_index::usage::{self, Kind};
use skillspec_index::{Entry, Index};
use skillspec_parser::files::{sha256, slashed};
use skillspec_parser::{SKILL_FILE, Skill, nearest};

use super::source::Source;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};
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

/// A skill, ready to follow.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    id: String,
    name: String,
    /// Its `SKILL.md`.
    path: String,
    /// The folder that its relative paths start from.
    base_directory: String,
    /// This agent session has it already, and `body` is null.
    already_loaded: bool,
    arguments: Vec<String>,
    allowed_tools: Vec<String>,
    disallowed_tools: Vec<String>,
    model: Option<String>,
    context: Option<String>,
    /// The body holds commands for a client to run on activation. None was run.
    has_commands: bool,
    body: Option<String>,
}

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.load/v1";
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let entry = resolve(&mut args.source.open_exact(env)?, &args.name, env)?;
    let skill = Skill::read(&entry.path)?;
    let mut report = Report::new(&entry, &skill, &args.arguments, env);
    if note_in_session(&report, &skill, env) && !args.force {
        (report.already_loaded, report.body) = (true, None);
    }
    let event = crate::usage::event(env, &entry.listed_name(), Kind::Loaded, usage::Source::Load);
    crate::usage::record_use(env, &entry, event);
    if args.json {
        output::json(&report);
    } else {
        output::raw(report.text());
    }
    Ok(Status::Done)
}

/// The one skill that `name` means, if an agent may have it.
pub(super) fn resolve(index: &mut Index, name: &str, env: &Env) -> Result<Entry, CliError> {
    let mut found = index.find(name)?;
    if found.is_empty() {
        found = index.find(name.trim_start_matches(['/', '$']))?;
    }
    if found.iter().any(|entry| entry.routable) {
        found.retain(|entry| entry.routable);
    }
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().map(|entry| escape::shell(&entry.id)).collect();
        let message = format!("{} different skills are named `{name}`", found.len());
        return Err(CliError::new(message, format!("load one of: {}", ids.join(", "))));
    }
    let entry = match found.pop() {
        Some(entry) => entry,
        None => at_path(index, name.as_ref(), env)?.ok_or_else(|| unknown(index, name))?,
    };
    if entry.routable {
        return Ok(entry);
    }
    let message = format!("`{}` is manual-only or turned off", entry.id);
    Err(CliError::failed(message, "only the user can start it, from the client's own prompt"))
}

/// The skill in a folder or file, indexed or not.
fn at_path(index: &mut Index, path: &Path, env: &Env) -> Result<Option<Entry>, CliError> {
    let from_home = path.strip_prefix("~").ok().zip(env.machine.home.as_deref());
    let path = from_home.map_or_else(|| env.absolute(path), |(rest, home)| home.join(rest));
    let path = if path.is_dir() { path.join(SKILL_FILE) } else { path };
    if let Some(entry) = index.find_file(&path)? {
        return Ok(Some(Entry { path, ..entry }));
    }
    if !path.ends_with(SKILL_FILE) || !path.is_file() {
        return Ok(None);
    }
    let skill = Skill::read(&path)?;
    Ok(Some(Entry {
        id: skill.name().to_owned(),
        name: skill.name().to_owned(),
        plugin: None,
        description: skill.description().unwrap_or_default().to_owned(),
        has_contract: false,
        routable: Choices::read(&env.machine).routable(&path, &skill),
        path,
    }))
}

fn unknown(index: &mut Index, name: &str) -> CliError {
    let entries = index.entries().unwrap_or_default();
    let ids = entries.iter().filter(|entry| entry.routable).map(|entry| entry.id.as_str());
    let hint = match nearest(name, ids) {
        Some(id) => format!("did you mean `{id}`?"),
        None => "`skillspec route --query TEXT` finds the skill for a request".to_owned(),
    };
    CliError::new(format!("no skill is named `{name}`"), hint)
}

/// Tells the session of this shell about the skill, and says whether it already had this text.
fn note_in_session(report: &Report, skill: &Skill, env: &Env) -> bool {
    let Some((harness, id)) = env.machine.session() else { return false };
    let mut session = Session::read(&crate::usage::places(env), id);
    let agent = session.caller().map(str::to_owned);
    let printed = Some(sha256(skill.source().text().as_bytes()));
    let same = |loaded: &Loaded| loaded.skill == report.id && loaded.printed == printed;
    // Without hooks, only the transcript tells of a compaction.
    let compacted =
        |at: u64| transcripts::compacted_since(&env.machine, harness, id, at.cast_signed());
    let last = session.active(agent.as_deref()).rfind(|active| same(&active.loaded));
    let had_it = last.is_some_and(|active| !compacted(active.at_ms));
    let (skill, disallowed) = (report.id.clone(), report.disallowed_tools.clone());
    let note = Note::Loaded(Loaded { skill, printed, disallowed });
    // If the note cannot be kept, the next load prints the skill again, which does no harm.
    let _ = session.note(agent.as_deref(), env.now_ms(), note);
    had_it
}

impl Report {
    pub(super) fn new(entry: &Entry, skill: &Skill, arguments: &[String], env: &Env) -> Self {
        let folder = slashed(entry.folder());
        let is_plugin = |folder: &&Path| skillspec_harness::is_plugin(folder);
        let plugin = entry.plugin.as_ref().and_then(|_| {
            entry.folder().ancestors().take(6).find(is_plugin).or(entry.folder().ancestors().nth(2))
        });
        let mut variables = vec![
            ("CLAUDE_SKILL_DIR", folder.clone()),
            ("CLAUDE_PLUGIN_ROOT", plugin.map_or_else(|| folder.clone(), slashed)),
            ("CLAUDE_PROJECT_DIR", slashed(&env.project_root())),
        ];
        variables.extend(env.machine.session().map(|(_, id)| ("CLAUDE_SESSION_ID", id.to_owned())));
        let Activation { body, allowed_tools, disallowed_tools, model, context, has_commands } =
            Activation::new(skill, arguments, &variables);
        Self {
            id: entry.id.clone(),
            name: entry.name.clone(),
            path: slashed(&entry.path),
            base_directory: folder,
            already_loaded: false,
            arguments: arguments.to_vec(),
            allowed_tools,
            disallowed_tools,
            model,
            context,
            has_commands,
            body: Some(body),
        }
    }

    pub(super) fn text(&self) -> String {
        let id = escape::line(&self.id);
        let Some(body) = &self.body else {
            let arguments = match &self.arguments[..] {
                [] => String::new(),
                some => format!(" Its arguments are now: {}", escape::line(&some.join(" "))),
            };
            return format!(
                "Skill {id} is already loaded; if you cannot see it above, add --force.{arguments}\n"
            );
        };
        let folder = escape::line(&self.base_directory);
        let mut text =
            format!("[Skill activated: {id}]\nBase directory for this skill: {folder}\n");
        let fields = [
            ("allowed-tools", self.allowed_tools.join(", "), "not pre-approved"),
            ("disallowed-tools", self.disallowed_tools.join(", "), "until the user's next prompt"),
            ("model", self.model.clone().unwrap_or_default(), "not switched to"),
            ("context", self.context.clone().unwrap_or_default(), "use a subagent if you can"),
        ];
        for (key, value, remark) in fields.iter().filter(|(_, value, _)| !value.is_empty()) {
            let _ = writeln!(text, "{key}: {} ({remark})", escape::line(value));
        }
        if self.has_commands {
            text.push_str("The !`…` commands below have not been run.\n");
        }
        format!("{text}\n{}\n", escape::terminal(body))
    }
}
