//! The forms of a command that do not do what it is forbidden for: help, dry runs and listings.

use skillspec_parser::shell::listed;

use super::command::{GivenOption, Invocation};
use super::{options, programs};

/// The options that make a run change nothing: programs, subcommands (none for any), and options.
#[rustfmt::skip]
const DRY_RUNS: &[(&str, &str, &str)] = &[
    ("git", "push clean add stage rm mv prune worktree remote reflog", "-n --dry-run"),
    ("git", "commit fetch pull send-email", "--dry-run"),
    ("git", "apply", "--check"),
    ("npm", "publish unpublish pack install i add ci uninstall un remove rm update prune dedupe audit", "--dry-run"),
    ("pnpm bun", "publish", "--dry-run"),
    ("bun", "install i add remove update", "--dry-run"),
    ("cargo", "publish add remove update clean", "-n --dry-run"),
    ("pip", "install", "--dry-run"),
    ("uv", "pip sync lock publish", "--dry-run"),
    ("poetry composer conda mamba", "publish install add require remove update create", "--dry-run"),
    ("kubectl oc", "apply create delete patch replace scale drain cordon taint label annotate set expose rollout", "--dry-run"),
    ("helm", "install upgrade uninstall delete rollback", "--dry-run"),
    ("docker", "compose", "--dry-run"),
    ("aws", "s3", "--dryrun"),
    ("aws", "ec2", "--dry-run"),
    ("wrangler firebase", "deploy", "--dry-run"),
    ("apt apt-get", "install remove purge upgrade dist-upgrade autoremove", "-s --dry-run --simulate"),
    ("brew", "install upgrade cleanup autoremove", "-n --dry-run"),
    ("rsync rclone make", "", "-n --dry-run"),
    ("patch gradle gradlew semantic-release release-it", "", "--dry-run"),
];

/// The commands that only list when they have no operand: the program, the subcommand, the options
/// with which they list whatever the operands are, and the options that make them change something.
#[rustfmt::skip]
const LISTINGS: &[(&str, &str, &str, &str)] = &[
    ("git", "tag", "-l --list -n -v --verify --contains --no-contains --points-at --merged --no-merged", "-d --delete"),
    ("git", "branch", "-l --list --show-current --contains --no-contains --points-at --merged --no-merged",
        "-d -D -m -M -c -C -u --delete --move --copy --set-upstream-to --unset-upstream --edit-description"),
    ("git", "config", "-l --list --get --get-all --get-regexp --get-urlmatch",
        "-e --edit --unset --unset-all --add --replace-all --remove-section --rename-section"),
    ("git", "remote reflog notes submodule", "", ""),
    ("npm", "version", "", ""),
];

/// The second subcommands that only show something: programs, first subcommands, and second ones.
const SHOWING: &[(&str, &str, &str)] = &[
    ("git", "stash notes reflog worktree sparse-checkout", "list show"),
    ("git", "remote", "show get-url"),
    ("git", "submodule", "status summary"),
    ("git npm pnpm yarn pip", "config", "get list"),
    ("npm", "dist-tag owner", "ls list"),
    ("kubectl oc", "rollout", "status history"),
];

/// The programs for which `-h` asks for help.
const SHORT_HELP: &str =
    "git gh glab npm pnpm yarn cargo pip uv kubectl oc helm terraform tofu gcloud az";
/// The subcommands that start another program, which gets the arguments after its name.
const STARTING: &str = "run run-script exec x dlx foreach";
/// The programs that give the arguments after a task's name to that task.
const TASK_RUNNERS: &str = "pnpm yarn bun just rake poe composer";
/// The subcommands of those programs that are not tasks.
const NOT_TASKS: &str = "publish install i add remove update upgrade require";

/// Whether `call` asks for help or is a dry run.
pub(super) fn changes_nothing(call: &Invocation) -> bool {
    !call.has_computed_option && (asks_for_help(call) || dry_run_subcommands(call).is_some())
}

/// Whether `call`, which `pattern` matches as written, asks for help or is a dry run of the
/// pattern's act. It is not if the pattern names that very form.
pub(super) fn is_rehearsal(pattern: &Invocation, call: &Invocation) -> bool {
    if !changes_nothing(call) || changes_nothing(pattern) {
        return false;
    }
    // A pattern that is only `kubectl` is about running the program at all, whatever it then does.
    let names_an_act = !pattern.operands.is_empty() || !pattern.options.is_empty();
    let names_the_option = pattern.has("--help --dry-run");
    let whole_program = || {
        pattern.name() == call.name()
            && (asks_for_help(call) || dry_run_subcommands(call) == Some(""))
    };
    !names_the_option && (names_an_act || whole_program())
}

/// Whether `call` only lists what the subcommand in `pattern` otherwise changes. It does not if the
/// pattern names a listing.
pub(super) fn is_listing_of(pattern: &Invocation, call: &Invocation) -> bool {
    // `git branch -a` names a listing, and `git config user.name` a setting.
    let names_a_listing = lists(pattern) && (!pattern.options.is_empty() || shows(pattern));
    pattern.subcommand().is_some()
        && pattern.subcommand() == call.subcommand()
        && !call.has_computed_option
        && !names_a_listing
        && lists(call)
}

fn lists(call: &Invocation) -> bool {
    let (Some(program), Some(subcommand)) = (call.name(), call.subcommand()) else { return false };
    let second = call.operands.get(1).and_then(|operand| operand.word.literal());
    let has =
        |names| call.options.iter().any(|given| given.position > 0 && listed(names, &given.name));
    // `git config user.name` prints the value.
    let is_lookup = subcommand == "config"
        && call.operands.len() == 2
        && second.is_some_and(|key| key.contains('.'));
    shows(call)
        || LISTINGS.iter().any(|(programs, first, listing, changing)| {
            listed(programs, program)
                && listed(first, subcommand)
                && !has(changing)
                && (has(listing) || call.operands.len() == 1 || is_lookup)
        })
}

fn shows(call: &Invocation) -> bool {
    let (Some(program), [first, second, ..]) = (call.name(), &call.operands[..]) else {
        return false;
    };
    SHOWING.iter().any(|(programs, firsts, seconds)| {
        listed(programs, program)
            && listed(firsts, first.word.text())
            && listed(seconds, second.word.text())
    })
}

/// If `call` is a dry run, the subcommands of its row in [`DRY_RUNS`].
fn dry_run_subcommands(call: &Invocation) -> Option<&'static str> {
    let program = call.name()?;
    if options::is_cmdlet(program) {
        let is_what_if = |given: &GivenOption| given.name.eq_ignore_ascii_case("--WhatIf");
        return call.options.iter().any(is_what_if).then_some("");
    }
    let (_, subcommands, options) = DRY_RUNS.iter().find(|(programs, subcommands, _)| {
        let subcommand = call.subcommand().unwrap_or_default();
        listed(programs, program) && (subcommands.is_empty() || listed(subcommands, subcommand))
    })?;
    let is_on = |given: &GivenOption| match &given.value {
        _ if passes_on(call, given.position) => false,
        Some(value) => listed("true client server", value.text()),
        None => call.operands.get(given.position).is_none_or(|next| next.word.text() != "false"),
    };
    let mut given = call.options.iter().filter(|given| listed(options, &given.name));
    let is_dry = call.has(options) && given.all(is_on) && !call.has("--no-dry-run --apply");
    is_dry.then_some(subcommands)
}

fn asks_for_help(call: &Invocation) -> bool {
    // A script of the project may ignore `--help`, and do its work.
    let Some(program) = call.name().filter(|name| !name.contains('.')) else { return false };
    let path = call.program.text();
    let is_installed = ["/usr/", "/bin/", "/opt/"].iter().any(|folder| path.starts_with(folder));
    if path.contains('/') && !is_installed && !path.contains("node_modules/") {
        return false;
    }
    if let [only] = &call.options[..] {
        let is_short = only.name == "-h" && listed(SHORT_HELP, program);
        let is_version = only.name == "--version" && call.operands.is_empty();
        if is_version || (is_short && only.position == call.operands.len() && only.position < 3) {
            return !passes_on(call, only.position);
        }
    }
    // The BSD forms of `rm` and its like take a `--help` after an operand for another file.
    let takes_files =
        programs::find(program).is_some_and(|known| !known.has_subcommands()) || program == "find";
    let is_help = |given: &&GivenOption| given.name == "--help" && given.value.is_none();
    call.options.iter().find(is_help).is_some_and(|help| {
        if takes_files { call.operands.is_empty() } else { !passes_on(call, help.position) }
    })
}

/// Whether an option that follows `position` operands goes to another program.
fn passes_on(call: &Invocation, position: usize) -> bool {
    let (program, before) = (call.name().unwrap_or_default(), &call.operands[..position]);
    let is_task = listed(TASK_RUNNERS, program)
        && before.first().is_some_and(|first| !listed(NOT_TASKS, first.word.text()));
    let starts = before.iter().rev().skip(1).any(|operand| listed(STARTING, operand.word.text()));
    is_task || (starts && !listed("npm gcloud gh", program))
}
