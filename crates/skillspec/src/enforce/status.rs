//! `skillspec hook status`: whether enforcement is really live.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::HumanDuration;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_engine::hook::ActiveSkill;
use skillspec_harness::hooks::{self, Installation, Obstacle, Support};
use skillspec_harness::{Harness, Scope};
use skillspec_parser::commands::STOP_PROMPT;
use skillspec_runtime::{OpenRun, Run, enforce, open_runs};

use super::values::{Mode, all_clients, client_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, BOLD, GOOD, WARN};
use crate::output::{self, Document};
use crate::{Status, escape};

/// Show whether hooks are installed, able to run and heard from, and what is restricted
#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if an installed hook cannot run.\n\nExample:\n  skillspec hook status --harness codex"
)]
pub(crate) struct Args {
    /// The client; repeatable. By default, each one with the hook
    #[arg(long, value_name = "H", value_parser = client_parser())]
    harness: Vec<&'static Support>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// The state of enforcement in a project.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    clients: Vec<Client>,
    /// The contract that holds in every session of this project, if it has one.
    project_guard: Option<PathBuf>,
    runs: Vec<RunState>,
    /// The skills that agents have loaded in this project lately.
    skills: Vec<ActiveSkill>,
}

impl Document for Report {
    const SCHEMA: &'static str = "skillspec.hook-status/v1";
}

#[derive(Serialize, JsonSchema)]
struct Client {
    harness: Harness,
    installed: bool,
    /// A handler has nothing in its way, and an event has come from this project.
    live: bool,
    /// False where support follows the client's documentation alone.
    tried: bool,
    last_event_unix_ms: Option<u64>,
    handlers: Vec<Installed>,
    /// Whether it has skillspec's plugin, which brings the hook.
    plugin: bool,
    /// What may keep the hook from running in some sessions.
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Installed {
    scope: Scope,
    file: PathBuf,
    mode: Mode,
    route: bool,
    /// Null if the program is not found.
    binary: Option<PathBuf>,
    problems: Vec<Problem>,
}

#[derive(Serialize, JsonSchema)]
struct Problem {
    message: String,
    hint: String,
}

#[derive(Serialize, JsonSchema)]
struct RunState {
    id: String,
    /// The id of its contract. Null if the run cannot be read.
    skill: Option<String>,
    /// The names of the tools that hooks deny in one or more of its phases.
    forbids: Vec<String>,
    phase: Option<String>,
    holds_for: RunScope,
    /// How long it may be left alone before it stops holding. Null for no limit.
    idle_minutes: Option<u32>,
    /// For a run that the hook opened itself, the skill or the file whose rules it guards.
    guard: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RunScope {
    /// The sessions that started or resumed it.
    Session,
    Project,
    /// No one, until it is resumed.
    Idle,
    /// It denies every call.
    Unreadable,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let named = !args.harness.is_empty();
    let supports = if named { args.harness.clone() } else { all_clients().collect() };
    let mut clients =
        supports.into_iter().map(|support| client(support, env)).collect::<Result<Vec<_>, _>>()?;
    clients.retain(|client| named || client.installed);
    let report = Report {
        clients,
        project_guard: Some(env.machine().project_root().join(hooks::PROJECT_GUARD))
            .filter(|file| file.is_file()),
        runs: open_runs(env.cwd()).iter().map(|open| run_state(open, env)).collect(),
        skills: env.active_skills(),
    };
    if args.json {
        output::json(&report)
    } else {
        print(&report, env)
    }
    Ok(Status::passed_if(
        report
            .clients
            .iter()
            .all(|client| !client.installed || client.plugin || can_run(&client.handlers)),
    ))
}

fn can_run(handlers: &[Installed]) -> bool {
    handlers.iter().any(|handler| handler.problems.is_empty())
}

fn client(support: &Support, env: &Env) -> Result<Client, CliError> {
    let found = env.installed_hooks(support)?;
    let warnings = hooks::warnings(&found);
    let handlers: Vec<_> = found.into_iter().map(installed).collect();
    let (last, plugin) = (env.last_hook_event(support.client), env.has_plugin(support));
    Ok(Client {
        harness: support.client,
        installed: !handlers.is_empty() || plugin,
        live: (plugin || can_run(&handlers)) && last.is_some(),
        plugin,
        tried: support.tried,
        last_event_unix_ms: last,
        handlers,
        warnings,
    })
}

fn installed(found: Installation) -> Installed {
    let problem = |obstacle: &Obstacle| {
        let hint = match obstacle {
            Obstacle::SwitchedOff(_) | Obstacle::Limited(_) => "remove that setting".to_owned(),
            Obstacle::SwitchedOffByVariable(_) => "unset it".to_owned(),
            Obstacle::ManagedOnly(_) => "ask your administrator to add the hook there".to_owned(),
            Obstacle::Rejected(_) => "correct the file".to_owned(),
            Obstacle::ProjectUntrusted => {
                format!("open {} here and trust the project", found.client.label())
            }
            Obstacle::Unapproved(_) => {
                format!("trust them with /hooks in {}", found.client.label())
            }
            _ => format!("run `skillspec hook install --harness {}` again", found.client),
        };
        Problem { message: obstacle.to_string(), hint }
    };
    Installed {
        scope: found.scope,
        mode: if found.handler.observe { Mode::Observe } else { Mode::Enforce },
        route: found.handler.route,
        problems: found.obstacles.iter().map(problem).collect(),
        file: found.file,
        binary: found.binary,
    }
}

fn run_state(open: &OpenRun, env: &Env) -> RunState {
    let run = enforce::load(open).ok();
    let holds_for = match run.as_ref().map(|run| run.state()) {
        None => RunScope::Unreadable,
        Some(state) if state.is_idle(env.now_ms()) => RunScope::Idle,
        Some(state) if state.applies_to(None) => RunScope::Project,
        Some(_) => RunScope::Session,
    };
    let setup = run.as_ref().map(|run| run.state().setup());
    let forbids = setup.iter().flat_map(|setup| &setup.outline.forbids);
    RunState {
        id: open.id.clone(),
        guard: run.as_ref().filter(|run| run.state().is_guard()).map(Run::guard_name),
        skill: setup.map(|setup| setup.skill_id.clone()),
        forbids: forbids.filter(|forbid| forbid.bound).map(|forbid| forbid.id.clone()).collect(),
        idle_minutes: run
            .as_ref()
            .map(|run| run.state().idle_limit_minutes())
            .filter(|limit| *limit > 0),
        phase: run.and_then(|run| run.state().phase().map(str::to_owned)),
        holds_for,
    }
}

fn print(report: &Report, env: &Env) {
    if report.clients.is_empty() {
        outln!("No hook is installed, so no rule is enforced. `skillspec hook install` adds one.");
    }
    for client in &report.clients {
        print_client(client, env);
    }
    print_guards(report);
    for run in report.runs.iter().filter(|run| run.guard.is_none()) {
        let phase = run
            .phase
            .as_deref()
            .map(|phase| format!(" in phase {}", escape::line(phase)))
            .unwrap_or_default();
        let holds = match run.holds_for {
            RunScope::Session => "holds for its own sessions",
            RunScope::Project => "holds for the whole project",
            RunScope::Idle => "is idle, and restricts nothing until it is resumed",
            RunScope::Unreadable => "cannot be read, and denies every call",
        };
        let id = escape::line(&run.id);
        let limit = run.idle_minutes.filter(|_| !matches!(run.holds_for, RunScope::Idle));
        let until = limit
            .map(|limit| format!(", until it ends or idles for {limit} minutes"))
            .unwrap_or_default();
        outln!("{id}{phase} {holds}{until}");
        if let Some(skill) = run.skill.as_deref().filter(|_| !run.forbids.is_empty()) {
            let (skill, forbids) = (escape::line(skill), run.forbids.join(", "));
            outln!("  skill {skill} forbids, in some or all phases: {}", escape::line(&forbids));
        }
        outln!("  to end it: skillspec progress abort --run {id} --reason stop");
    }
    report.skills.iter().for_each(|skill| print_skill(skill, env));
    if report.runs.is_empty() && report.project_guard.is_none() {
        let is_free = report.skills.iter().all(|skill| skill.disallowed.is_empty());
        outln!("No run is open{}.", if is_free { ", so nothing is restricted" } else { "" });
    }
}

/// One line for each guard, however many sessions it is open in.
fn print_guards(report: &Report) {
    if report.project_guard.is_some() {
        outln!("{} holds in every session that has the hook", hooks::PROJECT_GUARD);
    }
    let mut sessions = BTreeMap::<&str, usize>::new();
    for name in report.runs.iter().filter_map(|run| run.guard.as_deref()) {
        *sessions.entry(name).or_default() += 1;
    }
    for (name, number) in sessions {
        let (name, sessions) = (escape::line(name), output::count(number, "session"));
        outln!(
            "the guard of {name} is open in {sessions}; the prompt `{STOP_PROMPT}` ends it in one"
        );
    }
}

fn print_skill(active: &ActiveSkill, env: &Env) {
    let (skill, session) = (escape::line(&active.skill), escape::line(&active.session));
    let by = if active.agent.is_some() { "a subagent of " } else { "" };
    let when = active.loaded_unix_ms.map(|at| format!(", loaded {} ago", age(at, env)));
    let (client, when) = (active.harness.label(), when.unwrap_or_default());
    outln!("skill {skill} is active in {by}{client} session {session}{when}");
    if !active.disallowed.is_empty() {
        let rules = active.disallowed.join(", ");
        outln!("  disallowed until the next prompt: {}", escape::line(&rules));
    }
}

fn age(unix_ms: u64, env: &Env) -> HumanDuration {
    HumanDuration(Duration::from_millis(env.now_ms().saturating_sub(unix_ms)))
}

fn print_client(client: &Client, env: &Env) {
    let (style, state) = match client {
        Client { installed: false, .. } => (WARN, "not installed"),
        Client { live: true, .. } => (GOOD, "live"),
        _ if client.plugin || can_run(&client.handlers) => {
            (WARN, "installed, and no event seen here yet")
        }
        _ => (BAD, "installed, but not running"),
    };
    let untried = if client.tried { "" } else { " (from its documentation; not tried)" };
    outln!("{BOLD}{}{BOLD:#}{untried}: {style}{state}{style:#}", client.harness.label());
    if client.plugin {
        outln!("  plugin: skillspec");
    }
    for handler in &client.handlers {
        let mode = if handler.mode == Mode::Observe { "observe" } else { "enforce" };
        outln!(
            "  settings: {} ({mode}{})",
            env.show(&handler.file),
            if handler.route { ", route" } else { "" }
        );
        handler.binary.iter().for_each(|binary| outln!("  binary: {}", env.show(binary)));
        for Problem { message, hint } in &handler.problems {
            outln!("  {BAD}problem{BAD:#}: {}; {hint}", escape::line(message));
        }
    }
    for warning in &client.warnings {
        outln!("  {WARN}warning{WARN:#}: {}", escape::line(warning));
    }
    client.last_event_unix_ms.inspect(|at| outln!("  last event: {} ago", age(*at, env)));
}
