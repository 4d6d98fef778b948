//! `skillspec hook install` and `hook remove`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::hooks::{self, Edit, Handler, Support};
use skillspec_harness::settings::SettingsError;
use skillspec_harness::{Harness, Scope};
use skillspec_parser::files;
use skillspec_runtime::enforce;

use super::{Mode, all_clients, client_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};
use crate::{Status, escape};

/// Add the handler to a client's settings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec hook install --harness claude\n  \
    skillspec hook install --harness codex --scope user --route")]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    target: Target,
    /// What to do about a forbidden call
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Also suggest a skill for each prompt
    #[arg(long)]
    route: bool,
}

/// Take the handler out of a client's settings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillspec hook remove --harness claude")]
pub(crate) struct RemoveArgs {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The client; repeatable. By default, each one that is set up on this machine
    #[arg(long, value_name = "H", value_parser = client_parser())]
    harness: Vec<&'static Support>,
    /// Whose settings to change
    #[arg(long, value_enum, default_value_t)]
    scope: Reach,
    /// Show the change and make none
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Reach {
    #[default]
    Project,
    User,
}

/// What `hook install` or `hook remove` did.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    dry_run: bool,
    changes: Vec<Change>,
}

#[derive(Serialize, JsonSchema)]
struct Change {
    harness: Harness,
    file: PathBuf,
    /// False if the file was already as wanted.
    changed: bool,
}

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.hook-change/v1";
}

type Planned = (&'static Support, Edit);

pub(super) fn install(args: &InstallArgs, env: &Env) -> Result<Status, CliError> {
    let present = all_clients().filter(|support| support.client.is_present(&env.machine));
    let handler =
        Handler { program: program(env), observe: args.mode == Mode::Observe, route: args.route };
    let edits = plan(&args.target, present, env, |support, file, receipts| {
        hooks::install(support, file, &handler, receipts)
    })?;
    if edits.is_empty() {
        return Err(CliError::new(
            "no agent client is set up here",
            "name one, as in `skillspec hook install --harness claude`",
        ));
    }
    apply(&args.target, &edits, env, |support, edit| {
        let (client, file) = (support.client.label(), env.show(&edit.file));
        if !edit.changes() {
            return outln!("{client}: already installed in {file}");
        }
        outln!("{client}: installed in {file}\n  {}", support.takes_effect);
        if !support.tried {
            outln!(
                "  Support for {client} follows its documentation and was not tried; check it with `skillspec hook status`."
            );
        }
    })
}

pub(super) fn remove(args: &RemoveArgs, env: &Env) -> Result<Status, CliError> {
    let mut edits = plan(&args.target, all_clients(), env, hooks::remove)?;
    edits.retain(|(_, edit)| edit.changes() || !args.target.harness.is_empty());
    apply(&args.target, &edits, env, |support, edit| {
        let done = if edit.changes() { "removed from" } else { "not installed in" };
        outln!("{}: {done} {}", support.client.label(), env.show(&edit.file));
    })?;
    if edits.iter().any(|(_, edit)| edit.changes()) && !args.target.dry_run {
        for run in enforce::detach(
            env.cwd(),
            env.user_dir().as_deref(),
            "the hook was removed",
            env.now_ms(),
        ) {
            notice!("{} is still open, and no hook vouches for all of it now", escape::line(&run));
        }
    }
    let installed = all_clients().filter_map(|support| {
        hooks::installations(support, &env.machine, &env.project_root()).ok()
    });
    let asked = |client| {
        args.target.harness.is_empty()
            || args.target.harness.iter().any(|support| support.client == client)
    };
    for left in installed.flatten().filter(|found| asked(found.client) && !args.target.dry_run) {
        let scope = if left.scope == Scope::User { "user" } else { "project" };
        notice!("a handler remains in {}; `--scope {scope}` removes it", env.show(&left.file));
    }
    if edits.is_empty() && !args.target.json {
        outln!("No handler is installed there.");
    }
    Ok(Status::Done)
}

/// Works out every edit before any is made.
fn plan(
    target: &Target,
    default: impl Iterator<Item = &'static Support>,
    env: &Env,
    edit: impl Fn(&Support, &Path, Option<&Path>) -> Result<Edit, SettingsError>,
) -> Result<Vec<Planned>, CliError> {
    let clients =
        if target.harness.is_empty() { default.collect() } else { target.harness.clone() };
    let scope = match target.scope {
        Reach::Project => Scope::Project,
        Reach::User => Scope::User,
    };
    let receipts = env.user_dir().map(|folder| folder.join(enforce::STATE).join("receipts"));
    let planned = clients.into_iter().map(|support| {
        let file = support.file(scope, &env.machine, &env.project_root());
        let file = file.ok_or_else(|| {
            CliError::new("there is no home folder", "set HOME, or use `--scope project`")
        })?;
        Ok((support, edit(support, &file, receipts.as_deref()).map_err(settings_error)?))
    });
    planned.collect()
}

fn apply(
    target: &Target,
    edits: &[Planned],
    env: &Env,
    tell: impl Fn(&Support, &Edit),
) -> Result<Status, CliError> {
    for (support, edit) in edits {
        if !target.dry_run {
            edit.apply().map_err(settings_error)?;
        }
        match (target.json, target.dry_run && edit.changes()) {
            (true, _) => {}
            (false, true) => preview(edit, env),
            (false, false) => tell(support, edit),
        }
    }
    if target.json {
        let change = |(support, edit): &Planned| Change {
            harness: support.client,
            file: edit.file.clone(),
            changed: edit.changes(),
        };
        output::json(&Report {
            dry_run: target.dry_run,
            changes: edits.iter().map(change).collect(),
        });
    }
    Ok(Status::Done)
}

fn preview(edit: &Edit, env: &Env) {
    let text = |bytes: &Option<Vec<u8>>| {
        skillspec_parser::Source::decode(bytes.clone().unwrap_or_default()).text().to_owned()
    };
    let (before, after, name) = (text(&edit.before), text(&edit.after), env.show(&edit.file));
    let diff = similar::TextDiff::from_lines(&before, &after)
        .unified_diff()
        .header(&name, &name)
        .to_string();
    out!("{}", escape::terminal(&diff));
}

/// `skillspec` if that is this binary, so that the settings can be shared; otherwise its path.
fn program(env: &Env) -> String {
    let Ok(own) = std::env::current_exe() else { return "skillspec".to_owned() };
    let on_path = which::which_in("skillspec", env.machine.var("PATH"), env.cwd()).ok();
    if on_path.and_then(|found| found.canonicalize().ok()) == own.canonicalize().ok() {
        "skillspec".to_owned()
    } else {
        files::slashed(&own)
    }
}

pub(super) fn settings_error(error: SettingsError) -> CliError {
    match error {
        SettingsError::Read(error) => error.into(),
        SettingsError::Write { path, cause } => CliError::write(&path, cause),
        other => CliError::new(other, "correct the file, which was left as it is, and try again"),
    }
}
