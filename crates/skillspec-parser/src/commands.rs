//! skillspec's own command lines: how each is spelled, and whether an agent may run it.
//!
//! Gates, denials, loaders and the judge of tool calls all read this table, so a new command is
//! described once. A command prints as the start of its line, such as `skillspec progress done`.

use std::fmt;

/// The name of the binary.
pub const PROGRAM: &str = "skillspec";

/// The prompt with which the user ends all of a session's runs.
pub const STOP_PROMPT: &str = "skillspec stop";

/// What happens when an agent runs a command while a run is open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// It passes any contract, and a compiled skill tells the client not to ask about it.
    Preapproved,
    /// It passes any contract, because a run needs it or it only reads.
    Allowed,
    /// The contract decides, as for any other program.
    ByContract,
    /// It would lift the run's limits, so the user is asked.
    AskUser,
    /// Only the user or the client may run it.
    NotForAgents,
}

/// One command, or one form of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Command {
    /// What follows the program's name.
    pub words: &'static str,
    /// Whether an agent may run it.
    pub permission: Permission,
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PROGRAM} {}", self.words)
    }
}

macro_rules! commands {
    ($($name:ident $words:literal $permission:ident,)*) => {
        $(
            #[doc = concat!("`skillspec ", $words, "`")]
            pub const $name: Command = Command { words: $words, permission: Permission::$permission };
        )*
        /// Every command in the table. One that is not here is judged by the contract.
        pub const ALL: &[Command] = &[$($name),*];
    };
}

commands! {
    RUN_LOOP "run-loop" Preapproved,
    RESUME "run-loop --resume" Allowed,
    REPLAN "run-loop --replan" AskUser,

    PROGRESS "progress" Allowed,
    DONE "progress done" Preapproved,
    ANSWER "progress answer" Preapproved,
    JUMP "progress jump" Preapproved,
    SKIP "progress skip" Preapproved,
    // A hook asks the user first if the other route has fewer limits.
    CHOOSE_ROUTE "progress route" Preapproved,
    BLOCK "progress block" Preapproved,
    FINISH "progress finish" Preapproved,
    // It runs a command that the skill names, so the client's own permission prompt stays.
    CHECK "progress check" Allowed,
    SHOW "progress show" Allowed,
    RECORD "progress record" Allowed,
    CHECKPOINT "progress checkpoint" Allowed,
    BATCH "progress batch" Allowed,
    STATS "progress stats" Allowed,
    FINAL_RESPONSE "progress final-response" Allowed,
    ABORT "progress abort" AskUser,

    HOOK "hook" Allowed,
    HOOK_REMOVE "hook remove" AskUser,
    HOOK_INSTALL "hook install" AskUser,
    HOOK_APPROVE "hook approve" NotForAgents,
    HOOK_RUN "hook run" NotForAgents,

    UNINSTALL "uninstall" AskUser,

    GUARD "guard" ByContract,
    // These can take rules out of a guard, or set the hook to observe.
    GUARD_FORCE "guard --force" AskUser,
    GUARD_INSTALL "guard --install" AskUser,

    TRACE_ALIGN "trace align" Allowed,
    TRACE_PRUNE "trace prune" AskUser,
    ACT "act" Allowed,
    PLAN "plan" Allowed,
    DECIDE "decide" Allowed,
    EXPLAIN "explain" Allowed,
    QUERY "query" Allowed,
    REFS "refs" Allowed,
    VALIDATE "validate" Allowed,
    DEPS_CHECK "deps check" Allowed,
    ROUTE "route" Allowed,
    LOAD "load" Allowed,
    HELP "help" Allowed,

    IMPORT_SKILL "import-skill" ByContract,
    COMPILE "compile" ByContract,
    SCHEMA "schema" ByContract,
}

/// The commands that can close the current phase of a run.
pub const CLOSING_A_PHASE: [Command; 5] = [DONE, SKIP, RECORD, CHECKPOINT, BATCH];

/// The commands that have `permission`.
pub fn with_permission(permission: Permission) -> impl Iterator<Item = Command> {
    ALL.iter().copied().filter(move |command| command.permission == permission)
}

/// Whether the commands that begin with this word are outside a contract's control. Some of
/// them may still be [`Permission::AskUser`] or [`Permission::NotForAgents`].
pub fn passes_any_contract(first_word: &str) -> bool {
    ALL.iter().any(|command| {
        matches!(command.permission, Permission::Preapproved | Permission::Allowed)
            && command.words.split(' ').next() == Some(first_word)
    })
}
