//! `--help` with the main commands grouped by job, and `help --all` with the rest too.

use std::ffi::OsString;
use std::fmt::Write;

use clap::CommandFactory;

use super::Cli;
use crate::output::style::BOLD;

/// A job, and its commands.
pub(super) type Group = (&'static str, &'static [&'static str]);

pub(super) const MAIN: &[Group] = &[
    ("Enforce your rules", &["guard", "hook", "trace"]),
    ("Check skills", &["doctor", "check", "eval"]),
    ("Install skills", &["add", "list", "update", "sync", "remove"]),
    ("Fit a large library", &["budget", "library"]),
    ("Start and stop", &["init", "uninstall"]),
];

pub(super) const OTHERS: &[Group] = &[
    ("Write a contract", &["import-skill", "validate", "test", "diff", "compile", "install"]),
    ("Guide a run", &["run-loop", "progress"]),
    (
        "Look into a contract",
        &["sensemake", "decide", "explain", "plan", "act", "query", "refs", "deps", "imports"],
    ),
    ("Find a skill for a prompt", &["route", "load", "catalog", "index", "mcp"]),
    ("Other", &["admit", "schema", "conformance", "completions"]),
];

const EXIT_CODES: &str = "Exit codes: 0 done, 1 the thing checked failed, 2 could not run, 3 unproven.\n\
    `skillspec COMMAND --help` shows a command's flags and an example.";

pub(super) fn asks_for_all(args: &[OsString]) -> bool {
    matches!(args, [help, all] if all == "--all" && ["help", "--help", "-h"].iter().any(|it| help == it))
}

/// The parser with the flags and help of every command. Otherwise those are built only for the
/// command that is run, which shortens the start.
fn whole() -> clap::Command {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    command
}

pub(super) fn grouped(with_others: bool) -> clap::Command {
    let command = whole();
    let heading = command.get_styles().get_header();
    let (others, width) = if with_others { (OTHERS, 14) } else { (&[][..], 11) };
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in MAIN.iter().chain(others) {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (found.get_name(), found.get_about().cloned().unwrap_or_default());
            let _ = writeln!(template, "  {BOLD}{name:<width$}{BOLD:#}{about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}\n\n{EXIT_CODES}");
    if !with_others {
        template += "\n`skillspec help --all` also lists the commands for contracts, guided runs and routing.";
    }
    Cli::command().help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visible(command: &clap::Command) -> impl Iterator<Item = &clap::Command> {
        command.get_subcommands().filter(|sub| !sub.is_hide_set())
    }

    fn gaps(command: &clap::Command, line: &str, found: &mut Vec<String>) {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        if !command.has_subcommands() && !examples.contains(line) {
            found.push(format!("`{line}` has no example"));
        }
        let silent =
            command.get_arguments().filter(|arg| !arg.is_hide_set() && arg.get_help().is_none());
        found.extend(silent.map(|arg| format!("`{line}` does not explain `{}`", arg.get_id())));
        for sub in visible(command) {
            gaps(sub, &format!("{line} {}", sub.get_name()), found);
        }
    }

    #[test]
    fn every_command_is_in_a_group() {
        let command = Cli::command();
        let grouped =
            |name: &&str| MAIN.iter().chain(OTHERS).any(|(_, names)| names.contains(name));
        let loose: Vec<_> =
            visible(&command).map(clap::Command::get_name).filter(|name| !grouped(name)).collect();
        assert_eq!(loose, [""; 0]);
        assert!(MAIN.iter().map(|(_, names)| names.len()).sum::<usize>() <= 15);
        command.debug_assert();
    }

    #[test]
    fn every_command_has_an_example_and_every_flag_has_help() {
        let mut found = Vec::new();
        gaps(&whole(), "skillspec", &mut found);
        assert_eq!(found, [""; 0]);
    }
}
