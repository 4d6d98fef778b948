//! The folders that a skill can be installed to.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::Harness;

use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BOLD, GOOD};
use crate::output::{self, Document};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    /// This project only
    #[default]
    Project,
    /// All of the user's projects
    User,
}

impl Scope {
    /// The folder in which `harness` gets its skills of this scope.
    pub(crate) fn root(self, harness: Harness, env: &Env) -> Result<PathBuf, CliError> {
        Ok(Place::of(harness, self, env)?.path)
    }
}

#[derive(Clone, Serialize, JsonSchema)]
pub(super) struct Place {
    /// The value of `--target` that names it.
    pub(super) target: String,
    /// The same as `target`.
    pub(super) id: String,
    pub(super) label: String,
    pub(super) harness: Harness,
    pub(super) scope: Scope,
    /// The folder of skills. It need not exist.
    pub(super) path: PathBuf,
    /// Whether the client is set up for this user or project.
    pub(super) detected: bool,
}

impl Place {
    pub(super) fn of(harness: Harness, scope: Scope, env: &Env) -> Result<Self, CliError> {
        let (path, word) = match scope {
            Scope::Project => (Some(harness.project_root(&env.project_root())), "project"),
            Scope::User => (harness.user_root(&env.machine), "user"),
        };
        let path = path.ok_or_else(no_home)?;
        let (id, label) = (format!("{harness}-{word}"), format!("{}, {word}", harness.label()));
        Ok(Self {
            target: id.clone(),
            id,
            label,
            harness,
            scope,
            path,
            detected: harness.is_present(&env.machine),
        })
    }

    /// The three places of v0, under its names.
    fn of_v0(env: &Env) -> Vec<Self> {
        let home = env.machine.home.as_deref();
        let mut above = env.cwd().ancestors().map(|folder| folder.join(".claude"));
        let claude = above
            .find(|folder| folder.is_dir())
            .unwrap_or_else(|| env.project_root().join(".claude"));
        let places = [
            (
                "agents",
                "Shared agents folder, user",
                Harness::Codex,
                Scope::User,
                home.map(|home| home.join(".agents")),
            ),
            (
                "codex",
                "Codex's own folder, user",
                Harness::Codex,
                Scope::User,
                Harness::Codex.config_dir(&env.machine),
            ),
            (
                "claude-local",
                "Nearest .claude folder",
                Harness::Claude,
                Scope::Project,
                Some(claude),
            ),
        ];
        let place = |(id, label, harness, scope, folder): (&str, &str, _, _, Option<PathBuf>)| {
            let (folder, id, label) = (folder?, id.to_owned(), label.to_owned());
            Some(Self {
                target: id.clone(),
                id,
                label,
                harness,
                scope,
                detected: folder.is_dir(),
                path: folder.join("skills"),
            })
        };
        places.into_iter().filter_map(place).collect()
    }

    /// Those of v0 first.
    pub(super) fn all(env: &Env) -> Vec<Self> {
        let pairs = Harness::ALL.iter().flat_map(|&h| [(h, Scope::Project), (h, Scope::User)]);
        let own = pairs.filter_map(|(harness, scope)| Self::of(harness, scope, env).ok());
        Self::of_v0(env).into_iter().chain(own).collect()
    }

    /// One place for each client that is set up here. Without a scope, v0's places are used for
    /// the clients that they cover.
    pub(super) fn detected(scope: Option<Scope>, env: &Env) -> Result<Vec<Self>, CliError> {
        let mut places = if scope.is_none() { Self::of_v0(env) } else { Vec::new() };
        places.retain(|place| place.detected);
        for &harness in Harness::ALL.iter().filter(|harness| harness.is_present(&env.machine)) {
            if places.iter().all(|place| place.harness != harness) {
                places.push(Self::of(harness, scope.unwrap_or_default(), env)?);
            }
        }
        Ok(places)
    }

    /// The place that `--target` names. With a scope, a client's name means that client.
    pub(super) fn named(id: &str, scope: Option<Scope>, env: &Env) -> Result<Self, CliError> {
        let all = Self::all(env);
        match (all.iter().find(|place| place.id == id), id.parse::<Harness>()) {
            (found, Ok(harness)) if scope.is_some() || found.is_none() => {
                Self::of(harness, scope.unwrap_or_default(), env)
            }
            (Some(place), _) => Ok(place.clone()),
            (None, _) if env.machine.home.is_none() => Err(no_home()),
            (None, _) => {
                let nearest =
                    skillspec_parser::nearest(id, all.iter().map(|place| place.id.as_str()));
                let hint = nearest
                    .map_or("`skillspec install targets` lists them".to_owned(), |id| {
                        format!("did you mean `{id}`?")
                    });
                Err(CliError::new(format!("there is no target `{id}`"), hint))
            }
        }
    }
}

fn no_home() -> CliError {
    CliError::new("there is no home folder", "set HOME, or use `--harness H --scope project`")
}

#[derive(Serialize, JsonSchema)]
pub(in crate::author) struct Targets {
    targets: Vec<Place>,
}

impl Document for Targets {
    const SCHEMA: &'static str = "skillspec.install-targets/v1";
}

pub(super) fn list(json: bool, env: &Env) {
    let targets = Place::all(env);
    if json {
        return output::json(&Targets { targets });
    }
    if !std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        return output::json_value(&targets);
    }
    outln!("{BOLD}{:<18}{:<10}folder{BOLD:#}", "target", "client");
    for place in &targets {
        let found = if place.detected { "found" } else { "" };
        outln!("{:<18}{GOOD}{found:<10}{GOOD:#}{}", place.id, env.show(&place.path));
    }
}
