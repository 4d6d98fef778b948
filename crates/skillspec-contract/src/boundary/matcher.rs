//! Matches the patterns of a contract's tools against the things that a call does.

use std::cell::OnceCell;

use skillspec_parser::glob;

use super::access::Access;
use super::command::Invocation;
use super::path::{self, Extent};
use super::reach::Reach;
use super::run_pattern::Pattern;
use super::{Match, Place, options, programs};
use crate::Tool;

/// One thing that a call does.
#[derive(Clone, Copy)]
pub(super) enum Action<'a> {
    Tool(&'a str),
    Run(usize),
    /// A file or host, with the index of the command whose argument names it.
    Access(&'a Access, Option<usize>),
}

/// Why patterns are matched. A dry run, for example, is allowed with its command, but is neither
/// forbidden with it nor a use of it.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Forbid,
    Allow,
    /// As `Allow`, but `bin/rails` does not stand for the `rails` on the `PATH`.
    Except,
    Evidence,
}

/// The patterns of some tools, each kind prepared when it is first needed.
pub(super) struct Matcher<'a> {
    purpose: Purpose,
    tools: Vec<&'a Tool>,
    /// More tools for [`Self::covers`], each with its exceptions.
    with_exceptions: Vec<[Self; 2]>,
    place: &'a Place,
    run: OnceCell<Vec<OnceCell<Option<Pattern>>>>,
    read: OnceCell<Vec<path::Pattern>>,
    write: OnceCell<Vec<path::Pattern>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(tools: Vec<&'a Tool>, purpose: Purpose, place: &'a Place) -> Self {
        let (run, read, write) = Default::default();
        Self { purpose, tools, with_exceptions: Vec::new(), place, run, read, write }
    }

    /// Makes [`Self::covers`] also take what `tool` covers, unless `except` may match it.
    pub(super) fn allow_except(&mut self, tool: &'a Tool, except: &'a Tool) {
        let both = [(tool, Purpose::Allow), (except, Purpose::Forbid)];
        self.with_exceptions
            .push(both.map(|(tool, purpose)| Self::new(vec![tool], purpose, self.place)));
    }

    fn patterns(&self, kind: fn(&Tool) -> &Vec<String>) -> impl Iterator<Item = &str> {
        self.tools.iter().flat_map(move |tool| kind(tool)).map(String::as_str)
    }

    fn prepare(&self, kind: fn(&Tool) -> &Vec<String>) -> Vec<path::Pattern> {
        self.patterns(kind).map(|pattern| path::Pattern::new(pattern, self.place)).collect()
    }

    /// The `run` patterns that could match `call`.
    fn run_patterns(&self, call: &Invocation) -> impl Iterator<Item = &Pattern> {
        let texts = || self.patterns(|tool| &tool.run);
        let related = texts().enumerate().filter(|(_, text)| Pattern::may_match(text, call));
        related.filter_map(move |(at, text)| {
            let prepared = self.run.get_or_init(|| texts().map(|_| OnceCell::new()).collect());
            prepared[at].get_or_init(|| Pattern::new(text)).as_ref()
        })
    }

    pub(super) fn read_patterns(&self) -> &[path::Pattern] {
        self.read.get_or_init(|| self.prepare(|tool| &tool.read))
    }

    fn paths(&self, access: &Access) -> &[path::Pattern] {
        match access {
            Access::Read(_) => self.read_patterns(),
            _ => self.write.get_or_init(|| self.prepare(|tool| &tool.write)),
        }
    }

    pub(super) fn matches(&self, act: Action, reach: &Reach) -> Match {
        match act {
            Action::Tool(name) => {
                let mut globs =
                    self.patterns(|tool| &tool.call).filter_map(glob::expand_braces).flatten();
                // Copilot's own name for an MCP tool is `server-tool`.
                let parts = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
                let hyphenated = parts.map(|(server, tool)| format!("{server}-{tool}"));
                let names = || [name].into_iter().chain(hyphenated.as_deref());
                Match::when(globs.any(|glob| names().any(|name| glob::matches_name(&glob, name))))
            }
            Action::Run(at) => {
                let run = &reach.commands[at];
                let patterns = self.run_patterns(&run.call);
                let is_wrapper = run.wrapper && !run.call.name().is_some_and(options::is_cmdlet);
                let wrapped = reach.commands[at..].iter().filter(|inner| inner.run_by == Some(at));
                Match::best(patterns.map(|pattern| match self.purpose {
                    Purpose::Except if pattern.is_other_copy(&run.call) => Match::No,
                    Purpose::Allow | Purpose::Except => pattern.allows(&run.call, self.place),
                    _ if is_wrapper => {
                        pattern.is_used_by_wrapper(&run.call, wrapped.clone().map(|it| &it.call))
                    }
                    Purpose::Forbid => pattern.forbids(&run.call, self.place),
                    Purpose::Evidence => pattern.is_used_by(&run.call, self.place),
                }))
            }
            Action::Access(access @ Access::Read(file), _) => Match::best(
                self.paths(access).iter().map(|pattern| file.touches(Extent::Itself, pattern)),
            ),
            Action::Access(access @ Access::Write(file, extent), _) => {
                Match::best(self.paths(access).iter().map(|pattern| file.touches(*extent, pattern)))
            }
            Action::Access(Access::Fetch(host), _) => {
                Match::best(self.patterns(|tool| &tool.fetch).map(|glob| host.matches(glob)))
            }
        }
    }

    /// Whether allowing these tools lets `act` through. It does if they match the action itself, a
    /// command or tool that it is part of, or everything that it consists of.
    pub(super) fn covers(&self, act: Action, reach: &Reach) -> bool {
        let named = |act: Action| self.matches(act, reach) == Match::Yes;
        let command_named = |at| {
            std::iter::successors(Some(at), |&at: &usize| reach.commands[at].run_by)
                .any(|at| named(Action::Run(at)))
        };
        let within = |access: &Access| match access {
            Access::Read(file) | Access::Write(file, _) => {
                self.paths(access).iter().any(|pattern| file.lies_within(pattern))
            }
            Access::Fetch(_) => named(Action::Access(access, None)),
        };
        let all_within = |accesses: &[Access]| !accesses.is_empty() && accesses.iter().all(within);
        let narrowly = |[tool, except]: &[Self; 2]| {
            tool.covers(act, reach) && except.matches(act, reach) == Match::No
        };
        reach.tool.as_deref().is_some_and(|name| named(Action::Tool(name)))
            || self.with_exceptions.iter().any(narrowly)
            || match act {
                Action::Tool(_) if reach.commands.is_empty() => all_within(&reach.accesses),
                Action::Tool(_) => {
                    (0..reach.commands.len()).all(|at| self.covers(Action::Run(at), reach))
                }
                Action::Run(at) => {
                    let run = &reach.commands[at];
                    let plain = run
                        .call
                        .name()
                        .and_then(programs::find)
                        .is_some_and(|program| program.plain);
                    command_named(at) || (plain && all_within(&run.accesses))
                }
                Action::Access(access, command) => {
                    within(access) || command.is_some_and(command_named)
                }
            }
    }
}
