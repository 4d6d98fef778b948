//! The first screens: bare `skillspec`, and `--help` with the commands grouped by job.

use std::fmt::Write;

use clap::CommandFactory;

use super::Cli;
use crate::output::style::BOLD;

const GROUPS: &[(&str, &[&str])] = &[
    ("Audit", &["doctor", "budget", "check"]),
    (
        "Contract",
        &[
            "validate",
            "test",
            "decide",
            "explain",
            "plan",
            "act",
            "query",
            "refs",
            "sensemake",
            "deps",
            "imports",
            "diff",
            "schema",
            "conformance",
        ],
    ),
    ("Author", &["init", "import-skill", "compile", "install"]),
    ("Run", &["run-loop", "progress", "trace"]),
    ("Enforce", &["guard", "hook"]),
    ("Measure", &["eval"]),
    ("Discover", &["index", "route", "load", "catalog", "mcp"]),
    ("Install", &["add", "list", "update", "sync", "remove"]),
    ("Library", &["library", "admit"]),
    ("Set up", &["completions"]),
];

const EXIT_CODES: &str = "Exit codes: 0 done, 1 the thing checked failed, 2 could not run, 3 unproven.\n\
    `skillspec COMMAND --help` shows a command's flags and an example.";

pub(super) fn welcome() -> String {
    format!(
        "skillspec audits Agent Skills, turns their rules into contracts, and keeps a large library usable.\n\n\
         {BOLD}Try first{BOLD:#}\n  \
         skillspec guard --dry-run    which rules of AGENTS.md and the skills a hook can enforce\n  \
         skillspec doctor .           what is wrong with the skills in this folder\n  \
         skillspec budget             which installed skills your agent cannot see\n  \
         skillspec library compile    a plan that makes them all fit\n  \
         skillspec init my-skill      a small skill with a contract and tests\n\n\
         `skillspec --help` lists every command.\n"
    )
}

pub(super) fn grouped() -> clap::Command {
    let command = Cli::command();
    let heading = command.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (found.get_name(), found.get_about().cloned().unwrap_or_default());
            let _ = writeln!(template, "  {BOLD}{name:<14}{BOLD:#}{about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}\n\n{EXIT_CODES}");
    command.help_template(template)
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
        let grouped = |name: &&str| GROUPS.iter().any(|(_, names)| names.contains(name));
        let loose: Vec<_> =
            visible(&command).map(clap::Command::get_name).filter(|name| !grouped(name)).collect();
        assert_eq!(loose, [""; 0]);
        command.debug_assert();
    }

    #[test]
    fn every_command_has_an_example_and_every_flag_has_help() {
        let mut found = Vec::new();
        gaps(&Cli::command(), "skillspec", &mut found);
        assert_eq!(found, [""; 0]);
    }
}
