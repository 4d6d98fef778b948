//! Why a client would not run a hook that is installed.

use std::path::PathBuf;

/// A reason why an installed hook does not work.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// The program is not on the `PATH`, or is not executable.
    #[error("the program `{0}` is not found")]
    NoBinary(String),
    /// The settings have no entry for these events, which are separated by commas.
    #[error("there is no handler for {0}")]
    MissingEvents(String),
    /// This settings file disables all hooks.
    #[error("{} turns hooks off", .0.display())]
    SwitchedOff(PathBuf),
    /// The client ignores the hook until the user trusts the project.
    #[error("the project is not trusted")]
    ProjectUntrusted,
    /// Codex has no approval from the user for the current hooks of these events.
    #[error("the hooks for {0} are not approved in their present form")]
    Unapproved(String),
    /// An administrator's settings file lets only the administrator's own hooks run.
    #[error("{} allows only managed hooks", .0.display())]
    ManagedOnly(PathBuf),
    /// This environment variable makes the client skip the hook.
    #[error("the variable {0} turns hooks off")]
    SwitchedOffByVariable(&'static str),
    /// The settings disable the handlers of these events, or limit them with a matcher.
    #[error("the handlers for {0} are disabled, or limited by a matcher")]
    Limited(String),
    /// The client skips the whole settings file, for this reason.
    #[error("the client skips the whole file, because {0}")]
    Rejected(String),
    /// The client does not look for settings in the folders above its own.
    #[error("a session that starts in this subfolder does not read the file")]
    NotReadHere,
    /// The plugin was edited, or comes from another version of skillspec.
    #[error("the plugin is not the one that this version of skillspec writes")]
    OtherPlugin,
}
