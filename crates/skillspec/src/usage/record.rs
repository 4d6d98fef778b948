//! The usage store as the commands see it.

use std::sync::LazyLock;

use skillspec_discovery::Taxonomy;
use skillspec_index::usage::{self, Event, Kind, Outcome, Source, Usage};
use skillspec_index::{Entry, Error, Places};

use crate::env::Env;
use crate::error::CliError;

pub(crate) fn places(env: &Env) -> Places {
    Places::new(env.user_dir(), env.project_root())
}

/// An event that happens now, in the agent session of this shell.
pub(crate) fn event(env: &Env, skill: &str, kind: Kind, source: Source) -> Event {
    let session = env.machine.session().map(|(_, id)| id.to_owned());
    Event { session, ..Event::new(skill, kind, source, (env.now_ms() / 1000).cast_signed()) }
}

/// Records an event. No command fails because its use could not be counted.
pub(crate) fn record(env: &Env, event: &Event) {
    let _ = usage::record(&places(env), event);
}

/// Records the use of a skill from the index, with its domain.
pub(crate) fn record_use(env: &Env, entry: &Entry, event: Event) {
    record(env, &Event { domain: domain(&entry.name, &entry.description), ..event });
}

pub(super) fn domain(name: &str, description: &str) -> Option<String> {
    static TAXONOMY: LazyLock<Taxonomy> = LazyLock::new(Taxonomy::builtin);
    TAXONOMY.place(name, description).map(str::to_owned)
}

/// Records the start of a run, or with an `outcome` its end.
pub(crate) fn record_run(env: &Env, skill: &str, outcome: Option<Outcome>) {
    record(env, &Event { outcome, ..event(env, skill, Kind::Loaded, Source::Run) });
}

/// The store, brought up to date with the clients' transcripts. Unless `persist` is set,
/// nothing is written.
pub(crate) fn history(env: &Env, persist: bool) -> Result<Usage, CliError> {
    let _spinner = crate::output::progress("Reading transcripts", None);
    let open = if persist { Usage::open } else { Usage::preview };
    let mut usage = open(&places(env))?;
    usage.read_transcripts(&env.machine)?;
    Ok(usage)
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let hint = match &error {
            Error::NoIndex { .. } | Error::NotAnIndex { .. } => {
                "build it with `skillspec index --roots DIR --out PATH`, or leave out --index"
            }
            Error::Newer { .. } => "update skillspec, or move that file away to start afresh",
            Error::Write { .. } => "check that the folder is writable and the disk has room",
            _ => "run `skillspec index --force`; if that does not help, move usage.sqlite away",
        };
        Self::new(error, hint)
    }
}
