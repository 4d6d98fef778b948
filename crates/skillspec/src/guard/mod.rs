//! `skillspec guard`.

mod hook;
mod text;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::author::guard::MAX_ANSWER_BYTES;
use skillspec_engine::guard::{self, Guard, GuardOptions, Proposals};
use skillspec_harness::Harness;
use skillspec_parser::{Source, files};

use crate::cli::values::headless_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::{Status, escape, output, signals};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Enforce the rules that AGENTS.md and the skills already state
    Guard(Args),
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec guard --dry-run\n  skillspec guard --install\n  \
    skillspec guard --update\n  skillspec guard AGENTS.md --with claude")]
pub(crate) struct Args {
    /// A skill, a folder, or a file of instructions [default: the project]
    path: Option<PathBuf>,
    /// Draft for every installed skill, into the user folder
    #[arg(long, conflicts_with_all = ["path", "out", "model"])]
    installed: bool,
    /// The contract's file, or a folder for several [default: where the hook looks]
    #[arg(long, value_name = "SPEC")]
    out: Option<PathBuf>,
    /// After the prose has changed: add the new rules, and keep every edit
    #[arg(long, conflicts_with = "force")]
    update: bool,
    /// Draft again, and keep a backup of the old contract
    #[arg(long)]
    force: bool,
    /// Say what would be enforced, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    hook: hook::Flags,
    /// Print a task that asks a model for more rules
    #[arg(long, group = "model", conflicts_with_all = ["install", "dry_run"])]
    brief: bool,
    /// Check a model's answer to that task, and add the rules that hold; `-` is standard input
    #[arg(long, group = "model", value_name = "FILE")]
    proposals: Option<PathBuf>,
    /// Do both through your own client, which is sent the prose and has no tools
    #[arg(long, group = "model", value_name = "CLIENT", value_parser = headless_parser())]
    with: Option<Harness>,
    /// List every rule and every sentence that is not enforced
    #[arg(long)]
    all: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// What `skillspec guard` did.
#[derive(Serialize, JsonSchema)]
struct Report {
    dry_run: bool,
    guards: Vec<Guard>,
    /// With `--install`, each settings file that runs the hook.
    hooks: Vec<hook::Change>,
    /// Why each of the other guards could not be drafted.
    errors: Vec<String>,
}

/// What `skillspec guard --brief` prints.
#[derive(Serialize, JsonSchema)]
struct Brief {
    /// The task for a model.
    brief: String,
}

documents! {
    Report = "skillspec.guard/v1",
    Brief = "skillspec.guard-brief/v1",
}

pub(crate) fn run(Command::Guard(args): Command, env: &Env) -> Result<Status, CliError> {
    let options = options(&args)?;
    if args.brief {
        let brief = Brief { brief: env.guard_brief(&options)? };
        output::json_or(args.json, &brief, |it| {
            output::raw(escape::terminal(&it.brief).as_bytes())
        });
        return Ok(Status::Done);
    }
    if args.with.is_some() {
        signals::clean_up_first();
    }
    let drafted = env.guard(&options)?;
    let mut errors: Vec<CliError> = drafted.errors.into_iter().map(Into::into).collect();
    let mut report = Report {
        dry_run: args.dry_run,
        guards: drafted.guards,
        hooks: Vec::new(),
        errors: Vec::new(),
    };
    if !args.json && (errors.is_empty() || !report.guards.is_empty()) {
        text::print(&report.guards, &args, env);
    }
    let needs_hook =
        |guard: &Guard| !guard.rules.is_empty() && (args.hook.install || !guard.is_elsewhere);
    if report.guards.iter().any(needs_hook) {
        errors.extend(hook::install_or_advise(&args, env, &mut report.hooks).err());
    } else if args.hook.install && errors.is_empty() {
        notice!("The hook was not installed, as it would have nothing to enforce.");
    }
    let status = Status::passed_if(!report.guards.iter().any(has_failed));
    report.errors = errors.iter().map(ToString::to_string).collect();
    if args.json {
        output::json(&report);
    }
    Ok(errors.iter().fold(status, |_, error| error.report()))
}

fn options(args: &Args) -> Result<GuardOptions, CliError> {
    let mut options = GuardOptions::default();
    (options.path, options.out) = (args.path.clone(), args.out.clone());
    (options.installed, options.dry_run) = (args.installed, args.dry_run);
    (options.update, options.force) = (args.update, args.force);
    let answer = args.proposals.as_deref().map(read_answer).transpose()?;
    options.proposals = answer.map(Proposals::Answer).or(args.with.map(Proposals::Client));
    Ok(options)
}

fn read_answer(file: &Path) -> Result<String, CliError> {
    if file != "-" {
        return Ok(Source::read(file, MAX_ANSWER_BYTES)?.into_text());
    }
    let hint = "pipe in the model's answer and nothing else";
    let bytes = files::read_stream(std::io::stdin(), MAX_ANSWER_BYTES)
        .map_err(|it| CliError::new(it, hint))?;
    let too_large =
        || CliError::new(format!("the answer is larger than {MAX_ANSWER_BYTES} bytes"), hint);
    Ok(Source::decode(bytes.ok_or_else(too_large)?).into_text())
}

/// Whether it is out of date, or none of a model's rules held.
fn has_failed(guard: &Guard) -> bool {
    let is_all_wrong = guard.proposals.as_ref().is_some_and(|review| {
        review.accepted.is_empty()
            && !review.refused.is_empty()
            && review.refused.iter().all(|it| !it.duplicate)
    });
    guard.status == guard::Status::Drifted || is_all_wrong
}
