//! `skillspec guard --install`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_engine::hook::HookTarget;
use skillspec_harness::hooks::{Edit, Handler, Support};
use skillspec_harness::{Harness, Scope};

use super::Args;
use crate::cli::values::scope_parser;
use crate::diff;
use crate::enforce::setup::{program, warn};
use crate::enforce::values::{Mode, client_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::DIM;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Also install the hook that enforces the rules
    #[arg(long)]
    pub(super) install: bool,
    /// The client to install it for; repeatable. By default, each one that is set up here
    #[arg(long, requires = "install", value_name = "H", value_parser = client_parser())]
    harness: Vec<&'static Support>,
    /// Whose settings to change [default: project, or user with --installed]
    #[arg(long, requires = "install", value_parser = scope_parser())]
    scope: Option<Scope>,
    /// What the hook does about a forbidden call [default: enforce]
    #[arg(long, requires = "install", value_enum)]
    mode: Option<Mode>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "HookChange")]
pub(super) struct Change {
    harness: Harness,
    file: PathBuf,
    /// False if the file was already as wanted.
    changed: bool,
}

/// With `--install`, installs the hook. Otherwise says how to, unless a client has it.
pub(super) fn install_or_advise(
    args: &Args,
    env: &Env,
    changes: &mut Vec<Change>,
) -> Result<(), CliError> {
    let flags = &args.hook;
    let clients =
        if flags.harness.is_empty() { env.clients_to_guard() } else { flags.harness.clone() };
    if !flags.install {
        if !args.json && !clients.iter().any(|client| env.has_hook(client)) {
            let installed = if args.installed { " --installed" } else { "" };
            outln!(
                "{DIM}Next:{DIM:#} no hook enforces this yet; `skillspec guard{installed} --install` adds one."
            );
        }
        return Ok(());
    }
    let scope = flags.scope.unwrap_or(if args.installed { Scope::User } else { Scope::Project });
    let observe = flags.mode == Some(Mode::Observe);
    for client in clients {
        let mut target = HookTarget::new(vec![client], scope);
        target.dry_run = args.dry_run;
        let mut handler = Handler { program: program(env), observe, route: false };
        env.keep_hook_options(&mut target, &mut handler)?;
        let first = changes.len();
        env.install_hook(&target, &handler, |support, edit| {
            if !args.json {
                print(support, edit, changes.len() == first, args, env);
            }
            changes.push(Change {
                harness: support.client,
                file: edit.file.clone(),
                changed: edit.changes(),
            });
        })?;
        if !args.dry_run {
            warn(client, env);
        }
    }
    if observe && !args.json && !args.dry_run {
        outln!(
            "The hook only records what it would deny. Run this again without `--mode` to enforce."
        );
    }
    Ok(())
}

fn print(support: &Support, edit: &Edit, is_own_file: bool, args: &Args, env: &Env) {
    let (client, file) = (support.client.label(), env.show(&edit.file));
    if !edit.changes() {
        outln!("{client}: the hook is already installed in {file}");
    } else if args.dry_run && args.all {
        out!("{}", diff::unified(&file, &edit.before, &edit.after));
    } else if args.dry_run {
        outln!("{client}: would change {file}");
    } else if is_own_file {
        outln!("{client}: installed the hook in {file}\n  {}", support.takes_effect);
        if !support.tried {
            outln!("  Support for {client} was not tried; check it with `skillspec hook status`.");
        }
    } else {
        outln!("  Also changed {file}, for sessions in subfolders.");
    }
}
