//! A tool call taken apart into what it does.

use std::path::Path;

use skillspec_parser::shell::{self, Command, Word};

use super::access::{Access, AccessCollector};
use super::command::Invocation;
use super::edits::Edit;
use super::host::Host;
use super::path::{self, Extent};
use super::printed::Search;
use super::push::{self, Checkout};
use super::run_pattern::Pattern;
use super::staging::Staging;
use super::{Call, Match, Place, harmless, programs};

/// Past this many files and hosts in one call, the rest are not looked for.
const MAX_ACCESSES: usize = 50_000;

/// The commands, files and hosts of one tool call. It does not depend on any contract.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// The client's name for the tool.
    pub(super) tool: Option<String>,
    pub(super) commands: Vec<ShellCommand>,
    /// What the tool itself and the redirections read, write or fetch.
    pub(super) accesses: Vec<Access>,
    /// Why a shell line could not be read.
    pub(super) unreadable: Option<String>,
    /// Each write among the accesses, with what else is known of it.
    pub(super) edits: Vec<Edit>,
    /// Whether its commands only describe what a client's search tool prints, and are not run.
    pub(super) is_search_tool: bool,
}

#[derive(Debug, Clone)]
pub(super) struct ShellCommand {
    pub(super) call: Invocation,
    pub(super) text: String,
    /// What its arguments name.
    pub(super) accesses: Vec<Access>,
    /// The folders that it searches.
    pub(super) searches: Vec<Search>,
    /// It only runs other commands.
    pub(super) wrapper: bool,
    /// The command that runs it.
    pub(super) run_by: Option<usize>,
    /// How many of [`Reach::accesses`] have happened when it starts.
    accesses_before: usize,
}

/// What holds for a command because of where it stands in its line.
struct Line<'a> {
    commands: &'a [Command],
    /// Whether the file system ignores the case of programs' names.
    ignores_case: bool,
    /// The last change of branch so far.
    checkout: Option<Checkout>,
}

impl Reach {
    /// What the client's `tool` does when it makes all of `calls`.
    pub fn of(tool: Option<&str>, calls: &[Call], place: &Place) -> Self {
        let mut reach = Self { tool: tool.map(str::to_owned), ..Self::default() };
        let mut collector = AccessCollector::new(place);
        for call in calls {
            match call {
                Call::Run(line) => reach.add_line(line, place),
                Call::Read(path) => collector.read(&Word::quoted(path)),
                Call::Write(path) => collector.write(&Word::quoted(path), Extent::Itself),
                Call::Fetch(url) if url.starts_with("file://") => {
                    collector.fetch(&Word::quoted(url))
                }
                Call::Fetch(url) => collector.found.push(Access::Fetch(Host::of(url))),
                Call::Tool(name) => reach.tool = Some(name.clone()),
            }
        }
        reach.note_tool_edits(&collector.found);
        reach.accesses.append(&mut collector.found);
        reach
    }

    /// Says that the call is one of a client's search tool, so that no `run` pattern forbids it.
    #[doc(hidden)]
    pub fn mark_as_search_tool(&mut self) {
        self.is_search_tool = true;
    }

    fn add_line(&mut self, line: &str, place: &Place) {
        let ignores_case = place.files.is_some_and(|disk| disk.ignores_case(&place.root));
        let commands = match shell::parse_on(line, ignores_case) {
            Ok(shell::Script { error: None, commands }) => commands,
            Ok(_) => return self.unreadable = Some("the shell line has a syntax error".to_owned()),
            Err(limit) => return self.unreadable = Some(limit.to_string()),
        };
        // Where each of `commands` is in `self.commands`, which leaves out those with no words.
        let (mut indexes, mut named) = (Vec::new(), 0);
        let mut line = Line { commands: &commands, ignores_case, checkout: None };
        for command in &commands {
            let run_by =
                command.parent.filter(|_| command.wrapped).and_then(|parent| indexes[parent]);
            indexes.push((!command.words.is_empty()).then_some(self.commands.len()));
            named += self.add_command(command, run_by, &mut line, place);
            if named + self.accesses.len() > MAX_ACCESSES {
                return self.unreadable = Some("the shell line names too many files".to_owned());
            }
        }
    }

    /// Returns how many files and hosts its arguments name.
    fn add_command(
        &mut self,
        command: &Command,
        run_by: Option<usize>,
        line: &mut Line,
        place: &Place,
    ) -> usize {
        let mut collector = AccessCollector::new(place);
        command.directories.iter().for_each(|folder| collector.enter(folder));
        collector.redirects(command);
        let redirected = std::mem::take(&mut collector.found);
        self.accesses.extend_from_slice(&redirected);
        let Some(program) = command.words.first() else {
            self.note_shell_edits(line.commands, command, &redirected, &collector);
            return 0;
        };
        let mut call = Invocation::new(&command.words);
        if program.literal().is_some_and(|text| text.contains('/')) {
            call.file = Some(collector.cwd.join(program, place).path().to_owned());
        }
        call.ignores_case = line.ignores_case;
        collector.arguments(command, &call);
        if harmless::changes_nothing(&call) {
            collector.found.retain(|access| !matches!(access, Access::Write(..)));
        }
        call.repository = push::repository(&call, &collector.cwd, line.checkout.as_ref());
        call.staging = Staging::of(&call, &collector.cwd);
        line.checkout = Checkout::of(&call, &collector.cwd).or(line.checkout.take());
        let text = command.words.iter().map(Word::text).collect::<Vec<_>>().join(" ");
        let count = collector.found.len();
        self.commands.push(ShellCommand {
            call,
            text,
            accesses: std::mem::take(&mut collector.found),
            searches: std::mem::take(&mut collector.searches),
            wrapper: command.wrapper,
            run_by,
            accesses_before: self.accesses.len(),
        });
        self.note_shell_edits(line.commands, command, &redirected, &collector);
        count
    }

    pub(super) fn all_accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().chain(self.commands.iter().flat_map(|run| &run.accesses))
    }

    /// The paths that the call may write to.
    #[doc(hidden)]
    pub fn written_paths(&self) -> impl Iterator<Item = &Path> {
        self.all_accesses().filter_map(|access| match access {
            Access::Write(file, _) => Some(file.path()),
            _ => None,
        })
    }

    /// Whether the call is sure to write to `path` or below it, or to remove a folder above it.
    pub fn writes(&self, path: &Path) -> bool {
        let mut pattern = None;
        self.all_accesses().any(|access| match access {
            Access::Write(location, extent) => {
                location
                    .touches(*extent, pattern.get_or_insert_with(|| path::Pattern::exactly(path)))
                    == Match::Yes
            }
            _ => false,
        })
    }

    /// Whether the call does nothing but read files in or below `folders`.
    pub fn only_reads(&self, folders: &[&Path]) -> bool {
        let inside = |access: &Access| match access {
            Access::Read(file) => {
                folders.iter().any(|folder| file.lies_within(&path::Pattern::exactly(folder)))
            }
            _ => false,
        };
        let plain = |run: &ShellCommand| {
            run.call.name().and_then(programs::find).is_some_and(|program| program.plain)
        };
        self.all_accesses().next().is_some()
            && self.all_accesses().all(inside)
            && self.commands.iter().all(plain)
    }

    /// How many of its commands are sure to match one of the `run` patterns, and what the call
    /// does from the first of them on.
    pub fn from_first(&self, patterns: &[&str]) -> Option<(usize, Reach)> {
        let is_related =
            |text: &&&str| self.commands.iter().any(|run| Pattern::may_match(text, &run.call));
        let patterns: Vec<Pattern> =
            patterns.iter().filter(is_related).filter_map(|text| Pattern::new(text)).collect();
        let matches =
            |run: &ShellCommand| patterns.iter().any(|one| one.matches(&run.call) == Match::Yes);
        let first = self.commands.iter().position(matches)?;
        let accesses_before = self.commands[first].accesses_before;
        let shifted = |run: &ShellCommand| ShellCommand {
            run_by: run.run_by.and_then(|at| at.checked_sub(first)),
            accesses_before: run.accesses_before - accesses_before,
            ..run.clone()
        };
        let later_edit = |edit: &Edit| {
            Some(Edit { command: Some(edit.command?.checked_sub(first)?), ..edit.clone() })
        };
        let commands: Vec<ShellCommand> = self.commands[first..].iter().map(shifted).collect();
        let count = commands.iter().filter(|run| matches(run)).count();
        Some((
            count,
            Reach {
                commands,
                accesses: self.accesses[accesses_before..].to_vec(),
                edits: self.edits.iter().filter_map(later_edit).collect(),
                ..Reach::default()
            },
        ))
    }

    /// Whether one of its commands matches the `run` pattern, or could once it is computed.
    #[doc(hidden)]
    pub fn may_run(&self, pattern: &str) -> bool {
        let pattern = Pattern::new(pattern);
        pattern.is_some_and(|pattern| {
            self.commands.iter().any(|run| pattern.matches(&run.call) > Match::No)
        })
    }

    /// Whether the call is a single command that names no file or host.
    pub fn is_one_command(&self) -> bool {
        self.commands.len() == 1 && self.all_accesses().next().is_none()
    }
}
