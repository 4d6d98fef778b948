//! `skillspec hook install` and `hook remove`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_engine::hook::HookTarget;
use skillspec_harness::hooks::{self, Edit, Handler, Obstacle, Support};
use skillspec_harness::{Harness, Scope};
use skillspec_parser::files::{self, Canonical};
use skillspec_parser::text::list_and_more;

use super::values::{Mode, all_clients, client_parser};
use crate::cli::values::scope_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};
use crate::{Status, diff, escape};

/// Add the hook to a client's settings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  skillspec hook install --harness claude\n  \
    skillspec hook install --harness codex --scope user --route")]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    target: SettingsFlags,
    /// What to do about a forbidden call
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Also suggest a skill for each prompt
    #[arg(long)]
    route: bool,
    /// Also let the agent record its progress without a permission prompt
    #[arg(long)]
    allow_progress: bool,
    /// Also warn once, when a session starts, if skills from another installer no longer fit the listing
    #[arg(long)]
    warn_overflow: bool,
}

/// Take the hook out of a client's settings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skillspec hook remove --harness claude")]
pub(crate) struct RemoveArgs {
    #[command(flatten)]
    target: SettingsFlags,
}

#[derive(clap::Args)]
struct SettingsFlags {
    /// The client; repeatable. By default, each one that is set up on this machine
    #[arg(long, value_name = "H", value_parser = client_parser())]
    harness: Vec<&'static Support>,
    /// Whose settings to change
    #[arg(long, value_parser = scope_parser(), default_value = "project")]
    scope: Scope,
    /// Show the change and make none
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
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

pub(super) fn install(args: &InstallArgs, env: &Env) -> Result<Status, CliError> {
    let flags = &args.target;
    let mut target = flags.target(all_clients().filter(|one| one.client.is_present(env.machine())));
    (target.allow_progress, target.warn_overflow) = (args.allow_progress, Some(args.warn_overflow));
    if target.clients.is_empty() {
        let hint = "name one, as in `skillspec hook install --harness claude`";
        return Err(CliError::new("no agent client is set up here", hint));
    }
    let handler =
        Handler { program: program(env), observe: args.mode == Mode::Observe, route: args.route };
    let dropped = dropped_options(&target, &handler, env);
    let (mut changes, mut prompting) = (Vec::<Change>::new(), Vec::new());
    env.install_hook(&target, &handler, |support, edit| {
        let is_own_file = changes.iter().all(|change| change.harness != support.client);
        if is_own_file && support.prompts_for_progress(&edit.file, edit.after.as_deref()) {
            prompting.push(support.client);
        }
        let said = match (edit.changes(), support.tried) {
            (false, _) => format!("already installed in {}", env.show(&edit.file)),
            (true, true) => format!("installed in {}\n  {}", env.show(&edit.file), support.takes_effect),
            (true, false) => format!(
                "installed in {}\n  {}\n  Support for {} follows its documentation and was not tried; \
                 check it with `skillspec hook status`.",
                env.show(&edit.file), support.takes_effect, support.client.label()
            ),
        };
        changes.push(flags.report(support, edit, &said, &changes, env));
    })?;
    for client in prompting.iter().filter(|_| !flags.json && !flags.dry_run) {
        outln!(
            "For guided runs, add --allow-progress, so that {} does not ask before each step.",
            client.label()
        );
    }
    if !dropped.is_empty() {
        let options = list_and_more(&dropped, 2);
        notice!("note: this replaces a hook that had {options}; give that again to keep it");
    }
    target.clients.iter().filter(|_| !flags.dry_run).for_each(|support| warn(support, env));
    Ok(flags.conclude(changes))
}

/// The options that an installed hook has, and that `handler` would take away.
fn dropped_options(target: &HookTarget, handler: &Handler, env: &Env) -> Vec<&'static str> {
    let installed = target.clients.iter().flat_map(|it| env.installed_hooks(it)).flatten();
    let had: Vec<_> =
        installed.filter(|it| it.scope == target.scope).map(|it| it.handler).collect();
    let loses = |has: fn(&Handler) -> bool| !has(handler) && had.iter().any(has);
    let options =
        [("`--mode observe`", loses(|it| it.observe)), ("`--route`", loses(|it| it.route))];
    options.into_iter().filter(|(_, is_lost)| *is_lost).map(|(option, _)| option).collect()
}

/// Tells what would keep the client from running the hook that was just installed. Trust and
/// approval are left out, because those are the user's next step, which has been named already.
pub(crate) fn warn(support: &Support, env: &Env) {
    let (found, client) =
        (env.installed_hooks(support).unwrap_or_default(), support.client.label());
    for hook in &found {
        let is_fault = |obstacle: &&Obstacle| {
            !matches!(obstacle, Obstacle::ProjectUntrusted | Obstacle::Unapproved(_))
        };
        for obstacle in hook.obstacles.iter().filter(is_fault) {
            let (file, obstacle) = (env.show(&hook.file), obstacle.to_string());
            notice!(
                "warning: {client} will not run the hook in {file}: {}",
                escape::line(&obstacle)
            );
        }
    }
    for warning in hooks::warnings(&found) {
        notice!("warning: {client}: {}", escape::line(&warning));
    }
}

pub(super) fn remove(args: &RemoveArgs, env: &Env) -> Result<Status, CliError> {
    let (flags, mut changes) = (&args.target, Vec::new());
    let target = flags.target(all_clients());
    let open_runs = env.remove_hook(&target, |support, edit| {
        let done = if edit.changes() { "removed from" } else { "not installed in" };
        if edit.changes() || !flags.harness.is_empty() {
            changes.push(flags.report(
                support,
                edit,
                &format!("{done} {}", env.show(&edit.file)),
                &changes,
                env,
            ));
        }
    })?;
    for run in open_runs {
        notice!("{} is still open, and no hook vouches for all of it now", escape::line(&run));
    }
    let asked = target.clients.iter().filter(|_| !flags.dry_run);
    for left in asked.filter_map(|support| env.installed_hooks(support).ok()).flatten() {
        let scope = if left.scope == Scope::User { "user" } else { "project" };
        notice!("a hook remains in {}; `--scope {scope}` removes it", env.show(&left.file));
    }
    if changes.is_empty() && !flags.json {
        outln!("No hook is installed there.");
    }
    Ok(flags.conclude(changes))
}

impl SettingsFlags {
    /// The settings of the clients that were named, or else of `default`.
    fn target(&self, default: impl Iterator<Item = &'static Support>) -> HookTarget {
        let clients =
            if self.harness.is_empty() { default.collect() } else { self.harness.clone() };
        let mut target = HookTarget::new(clients, self.scope);
        target.dry_run = self.dry_run;
        target
    }

    /// Prints what was `said` about a client's first file, the name of any other, or in a dry run
    /// the diff.
    fn report(
        &self,
        support: &Support,
        edit: &Edit,
        said: &str,
        earlier: &[Change],
        env: &Env,
    ) -> Change {
        let follows = earlier.last().is_some_and(|change| change.harness == support.client);
        match (self.json, self.dry_run && edit.changes()) {
            (true, _) => {}
            (false, true) => {
                out!("{}", diff::unified(&env.show(&edit.file), &edit.before, &edit.after))
            }
            (false, false) if follows => {
                outln!("  Also changed {}, for sessions in subfolders.", env.show(&edit.file))
            }
            (false, false) => outln!("{}: {said}", support.client.label()),
        }
        Change { harness: support.client, file: edit.file.clone(), changed: edit.changes() }
    }

    fn conclude(&self, changes: Vec<Change>) -> Status {
        if self.json {
            output::json(&Report { dry_run: self.dry_run, changes });
        }
        Status::Done
    }
}

/// `skillspec` if that is this binary, so that the settings can be shared; otherwise its path.
pub(crate) fn program(env: &Env) -> String {
    let Ok(own) = std::env::current_exe() else { return "skillspec".to_owned() };
    let on_path = which::which_in("skillspec", env.machine().var("PATH"), env.cwd()).ok();
    let is_own = on_path.and_then(|found| found.canonical().ok()) == own.canonical().ok();
    // The npm package's launcher sets this when the user's shell found it on PATH.
    if is_own || env.machine().var("SKILLSPEC_ON_PATH").is_some() {
        "skillspec".to_owned()
    } else {
        files::slashed(&own)
    }
}
