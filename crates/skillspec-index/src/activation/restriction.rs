//! Matches tool calls against `disallowed-tools`. A rule is a tool's name, or `Tool(pattern)` for
//! some of its calls.

use skillspec_harness::hooks::{Action, ToolCall};
use skillspec_parser::commands::{LOAD, PROGRAM};
use skillspec_parser::glob::matches_stars;
use skillspec_parser::shell::{self, Command};
use skillspec_parser::text::join;

/// The first of `rules` that covers `call`.
pub fn denying_rule<'a>(rules: &'a [String], call: &ToolCall) -> Option<&'a str> {
    rules.iter().map(String::as_str).find(|rule| covers(rule, call))
}

/// The names that the shell line passes to `skillspec load`.
pub fn loads_in(line: &str) -> Vec<String> {
    if !line.contains(PROGRAM) || !line.contains(LOAD.words) {
        return Vec::new();
    }
    let name = |command: &Command| {
        let mut words = command.args().iter().map(shell::Word::text);
        let is_load = command.program() == Some(PROGRAM) && words.next() == Some(LOAD.words);
        words.find(|word| !word.starts_with('-')).filter(|_| is_load).map(str::to_owned)
    };
    shell::parse(line).unwrap_or_default().commands.iter().filter_map(name).collect()
}

fn covers(rule: &str, call: &ToolCall) -> bool {
    let (tool, pattern) = match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, pattern)) => (tool, Some(pattern.trim()).filter(|pattern| *pattern != "*")),
        None => (rule, None),
    };
    let server = call.name.strip_prefix(tool).is_some_and(|rest| rest.starts_with("__"));
    let named = matches_stars(tool, &call.name) || server;
    // Each client has its own names for these tools, so a call is also matched by what it does.
    let of_tool = |action: &&Action| {
        named
            || match action {
                Action::Shell(_) => tool == "Bash",
                Action::Read(_) => tool == "Read",
                Action::Write(_) => {
                    ["Edit", "Write"].contains(&tool) && !["Edit", "Write"].contains(&&*call.name)
                }
                Action::Fetch(url) => tool == if url.is_empty() { "WebSearch" } else { "WebFetch" },
                Action::Skill(_) => tool == "Skill",
            }
    };
    let mut actions = call.actions.iter().filter(of_tool);
    match pattern {
        Some(pattern) => actions.any(|action| matches(pattern, action)),
        None => named || actions.next().is_some(),
    }
}

fn matches(pattern: &str, action: &Action) -> bool {
    match action {
        // A line that is too large to parse could run anything, so it counts as a match.
        Action::Shell(line) => shell::parse(line)
            .map_or(true, |script| script.commands.iter().any(|command| runs(pattern, command))),
        Action::Read(path) | Action::Write(path) => {
            let pattern = pattern.trim_start_matches(['~', '/']).trim_start_matches("./");
            let pattern = pattern.replace("**/", "*");
            matches_stars(&pattern, path) || matches_stars(&format!("*/{pattern}"), path)
        }
        Action::Fetch(url) => {
            let authority = url.split("://").nth(1).unwrap_or(url).split(['/', '?', '#']).next();
            let host = authority.and_then(|a| a.rsplit('@').next()?.split(':').next());
            matches_stars(
                pattern.trim_start_matches("domain:"),
                &host.unwrap_or_default().to_lowercase(),
            )
        }
        Action::Skill(name) => matches_stars(pattern.trim_end_matches(" *"), name),
    }
}

/// `git push:*` and `git push *` both cover `git push`, with or without more words.
fn runs(pattern: &str, command: &Command) -> bool {
    let arguments = command.args().iter().map(shell::Word::text);
    let as_written = command.words.first().map(shell::Word::text);
    [command.program(), as_written].into_iter().flatten().any(|program| {
        let line = join([program].into_iter().chain(arguments.clone()), " ");
        match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
            Some(start) => {
                matches_stars(start, &line) || matches_stars(&format!("{start} *"), &line)
            }
            None => matches_stars(pattern, &line),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn denied(rule: &str, tool: &str, action: impl Into<Option<Action>>) -> bool {
        let actions = action.into().into_iter().collect();
        covers(rule, &ToolCall { name: tool.into(), actions, ..ToolCall::default() })
    }

    #[test]
    fn a_command_pattern_is_matched_against_each_command() {
        let run = |rule, line: &str| denied(rule, "Bash", Action::Shell(line.into()));
        for line in ["git push", "cd x && /usr/bin/git push -f", "sh -c 'git push origin'"] {
            assert!(run("Bash(git push:*)", line) && run("Bash(git push *)", line), "{line}");
        }
        assert!(
            run("Bash", "ls") && run("Bash(*)", "ls") && run("Bash(git * main)", "git push o main")
        );
        assert!(!run("Bash(git push:*)", "echo git push") && !run("Bash(git push:*)", "git pushy"));
    }

    #[test]
    fn other_tools_are_matched_by_name_or_effect() {
        let write = || Action::Write("/app/src/.env".into());
        assert!(
            denied("Edit", "apply_patch", write()) && denied("Write(./.env)", "Write", write())
        );
        assert!(!denied("Write", "Edit", write()) && !denied("Edit(docs/**)", "Edit", write()));
        assert!(
            denied("mcp__db", "mcp__db__drop", None) && !denied("mcp__db", "mcp__dbx__a", None)
        );
        let fetch = Action::Fetch("https://user@Docs.example:1/a".into());
        assert!(denied("WebFetch(domain:*.example)", "WebFetch", fetch));
    }

    #[test]
    fn loads_are_found_in_a_line() {
        assert_eq!(
            loads_in("cd x; skillspec load --force 'a b' arg; echo skillspec load c"),
            ["a b"]
        );
    }
}
