//! Applies a policy to what a call does.

use std::cell::OnceCell;

use skillspec_parser::commands::{self, Permission};
use skillspec_parser::shell::listed;
use skillspec_parser::{glob, text};

use super::access::Access;
use super::command::Pattern;
use super::path::{self, Extent};
use super::policy::{AllowList, Policy, Restriction};
use super::reach::{Reach, ShellCommand};
use super::{Call, Cause, Ground, Match, Place, Verdict, programs};
use crate::Tool;

/// Commands that change nothing outside the shell. They pass under `default: deny`.
const INERT: &str = "cd pushd popd pwd true false : set exit test [";
/// Commands that only shape output. Under `default: deny` they pass beside an allowed command.
const FILTERS: &str =
    "echo printf cat head tail wc sort uniq cut tr nl column grep egrep rg jq less more";

impl Policy {
    /// The verdict on one call. A shell line with several commands gets the strictest verdict of
    /// any of them.
    pub fn judge(&self, call: &Call, place: &Place) -> Verdict {
        self.judge_reach(&Reach::of(None, std::slice::from_ref(call), place), place)
    }

    /// A line with several commands gets the strictest verdict of any of them.
    pub(crate) fn judge_reach(&self, reach: &Reach, place: &Place) -> Verdict {
        Verdict::strictest(self.objections(reach, place))
    }

    /// Every reason to deny the call or to ask about it. [`Verdict::strictest`] picks the one that
    /// decides.
    pub fn objections(&self, reach: &Reach, place: &Place) -> Vec<Cause> {
        let judge = Judge { policy: self, reach, place };
        let mut causes: Vec<Cause> =
            reach.commands.iter().filter_map(objection_to_own_command).collect();
        for forbid in &self.forbids {
            causes.extend(judge.against(forbid, Ground::Forbidden));
        }
        for gate in &self.permissions {
            causes.extend(judge.against(gate, Ground::NeedsPermission));
        }
        match (&reach.unreadable, &self.only) {
            (Some(why), _) => causes.push(Cause::new(Ground::Unreadable, why.clone())),
            (None, Some(list)) => causes.extend(judge.outside(list)),
            (None, None) => {}
        }
        causes
    }

    /// The names under `tools` that the call is sure to match.
    pub fn tools_reached(&self, reach: &Reach, place: &Place) -> Vec<&str> {
        let judge = Judge { policy: self, reach, place };
        let used = |name: &&str| {
            let matcher = judge.matcher([*name]);
            judge.acts().any(|act| matcher.matches(act, reach) == Match::Yes)
        };
        self.tools.keys().map(String::as_str).filter(used).collect()
    }
}

/// Whether `run` is one of skillspec's own commands that no contract can restrict.
fn passes_any_contract(run: &ShellCommand) -> bool {
    run.call.name() == Some(commands::PROGRAM)
        && run
            .call
            .operands
            .first()
            .is_none_or(|first| first.word.literal().is_some_and(commands::passes_any_contract))
}

/// The objection to a skillspec command that would lift the policy, or that is not for agents.
fn objection_to_own_command(run: &ShellCommand) -> Option<Cause> {
    let ours = match run.call.name() {
        Some(name) => name == commands::PROGRAM && !run.call.has("-h --help --dry-run"),
        // A computed program name may turn out to be ours.
        None => run.call.subcommand().is_some_and(|name| {
            let mut guarded = [Permission::AskUser, Permission::NotForAgents]
                .into_iter()
                .flat_map(commands::with_permission);
            guarded.any(|command| command.words.split(' ').next() == Some(name))
        }),
    };
    let best = |permission| {
        let patterns =
            commands::with_permission(permission).filter_map(|c| Pattern::new(&c.to_string()));
        Match::best(patterns.map(|pattern| pattern.matches(&run.call)))
    };
    // The words after `progress check --` are another command's, which is judged by itself.
    let verb = run.call.operands.get(1).and_then(|verb| verb.word.literal());
    let is_check = run.wrapper && verb == commands::CHECK.words.split(' ').nth(1);
    if !ours || is_check {
        return None;
    }
    let ground = match (best(Permission::NotForAgents), best(Permission::AskUser)) {
        (Match::Yes, _) => Ground::NotForAgents,
        (Match::No, Match::No) => return None,
        _ => Ground::LiftsPolicy,
    };
    Some(Cause::new(ground, quoted(&run.text)))
}

/// The start of a command in backticks, for a message.
fn quoted(command: &str) -> String {
    let line = command.split_once('\n').map_or(command.into(), |(first, _)| format!("{first}…"));
    format!("`{}`", text::truncate(&line, 81, "…"))
}

/// One thing that a call does.
#[derive(Clone, Copy)]
enum Action<'a> {
    Tool(&'a str),
    Run(usize),
    /// A file or host, with the index of the command whose argument names it.
    Access(&'a Access, Option<usize>),
}

struct Judge<'a> {
    policy: &'a Policy,
    reach: &'a Reach,
    place: &'a Place,
}

impl<'a> Judge<'a> {
    fn acts(&self) -> impl Iterator<Item = Action<'a>> {
        let reach = self.reach;
        let commands = reach.commands.iter().enumerate().flat_map(|(at, run)| {
            let itself = (!passes_any_contract(run)).then_some(Action::Run(at));
            itself
                .into_iter()
                .chain(run.accesses.iter().map(move |access| Action::Access(access, Some(at))))
        });
        let accesses = reach.accesses.iter().map(|access| Action::Access(access, None));
        let only_own = !reach.commands.is_empty() && reach.commands.iter().all(passes_any_contract);
        commands
            .chain(accesses)
            .chain(reach.tool.as_deref().filter(|_| !only_own).map(Action::Tool))
    }

    fn matcher<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Matcher<'a> {
        let tools = names.into_iter().filter_map(|name| self.policy.tools.get(name)).collect();
        Matcher {
            tools,
            place: self.place,
            run: OnceCell::new(),
            read: OnceCell::new(),
            write: OnceCell::new(),
        }
    }

    /// The cause for the part of the call that most surely matches `restriction`.
    fn against(&self, restriction: &Restriction, ground: Ground) -> Option<Cause> {
        let restricted = self.matcher([restriction.tool.as_str()]);
        let except = self.matcher(restriction.except.iter().map(String::as_str));
        let hits = self.acts().map(|act| (act, restricted.matches(act, self.reach)));
        let hits =
            hits.filter(|(act, found)| *found > Match::No && !except.covers(*act, self.reach));
        let (act, found) = hits.min_by_key(|(_, found)| std::cmp::Reverse(*found))?;
        Some(Cause {
            tool: Some(restriction.tool.clone()),
            source: Some(restriction.source.clone()),
            reason: restriction.reason.clone(),
            instead: self.described(&restriction.except),
            lifted_in: restriction.lifted_in.clone(),
            ..Cause::new(
                if found == Match::Yes { ground } else { Ground::Computed },
                self.subject(act),
            )
        })
    }

    /// The cause for a part of the call that `default: deny` does not let through.
    fn outside(&self, list: &AllowList) -> Option<Cause> {
        let gated = self.policy.permissions.iter().map(|gate| &gate.tool);
        let allowed = self.matcher(list.tools.iter().chain(gated).map(String::as_str));
        let reach = self.reach;
        let named = |run: &ShellCommand, names| {
            run.call.program.literal().is_some_and(|name| listed(names, name))
        };
        let allowed_command = |at: usize| {
            passes_any_contract(&reach.commands[at]) || allowed.covers(Action::Run(at), reach)
        };
        let has_allowed_command = (0..reach.commands.len()).any(allowed_command);
        let passes = |act: &Action| match *act {
            Action::Run(at) => {
                let run = &reach.commands[at];
                let filter = has_allowed_command
                    && named(run, FILTERS)
                    && !run.call.has("-r -R --recursive");
                run.wrapper || named(run, INERT) || filter || allowed.covers(*act, reach)
            }
            // Its commands and files are judged one by one.
            Action::Tool(_) if !reach.commands.is_empty() || !reach.accesses.is_empty() => true,
            _ => allowed.covers(*act, reach),
        };
        let computed = |act: &Action| match *act {
            Action::Run(at) => {
                allowed.matches(*act, reach) == Match::Maybe
                    || reach.commands[at].call.name().is_none()
            }
            Action::Access(_, Some(at)) => reach.commands[at].call.name().is_none(),
            _ => false,
        };
        let act = self.acts().filter(|act| !passes(act)).min_by_key(computed)?;
        Some(Cause {
            source: Some(list.source.clone()),
            instead: self.described(&list.tools),
            ..Cause::new(
                if computed(&act) { Ground::Computed } else { Ground::NotAllowed },
                self.subject(act),
            )
        })
    }

    fn subject(&self, act: Action) -> String {
        match act {
            Action::Tool(name) => format!("the tool {name}"),
            Action::Run(at) => quoted(&self.reach.commands[at].text.replace("$@", "…")),
            Action::Access(Access::Read(file), _) => {
                format!("reading {}", file.describe(self.place))
            }
            Action::Access(Access::Write(file, _), _) => {
                format!("writing {}", file.describe(self.place))
            }
            Action::Access(Access::Fetch(host), _) => host.describe(),
        }
    }

    /// Each name with its patterns: "`docs` (fetch docs.example.com)".
    fn described(&self, names: &[String]) -> Vec<String> {
        let describe = |name: &String| {
            let tool = self.policy.tools.get(name)?;
            let lists = [
                ("run", &tool.run),
                ("read", &tool.read),
                ("write", &tool.write),
                ("fetch", &tool.fetch),
                ("call", &tool.call),
            ];
            let lists = lists.iter().filter(|(_, patterns)| !patterns.is_empty());
            let lists: Vec<String> =
                lists.map(|(verb, patterns)| format!("{verb} {}", patterns.join(", "))).collect();
            Some(format!("`{name}` ({})", lists.join("; ")))
        };
        names.iter().filter_map(describe).collect()
    }
}

/// The patterns of some tools, each kind prepared when it is first needed.
struct Matcher<'a> {
    tools: Vec<&'a Tool>,
    place: &'a Place,
    run: OnceCell<Vec<Pattern>>,
    read: OnceCell<Vec<path::Pattern>>,
    write: OnceCell<Vec<path::Pattern>>,
}

impl Matcher<'_> {
    fn patterns(&self, kind: fn(&Tool) -> &Vec<String>) -> impl Iterator<Item = &str> {
        self.tools.iter().flat_map(move |tool| kind(tool)).map(String::as_str)
    }

    fn paths(&self, access: &Access) -> &[path::Pattern] {
        let prepare = |kind| {
            self.patterns(kind).map(|pattern| path::Pattern::new(pattern, self.place)).collect()
        };
        match access {
            Access::Read(_) => self.read.get_or_init(|| prepare(|tool| &tool.read)),
            _ => self.write.get_or_init(|| prepare(|tool| &tool.write)),
        }
    }

    fn matches(&self, act: Action, reach: &Reach) -> Match {
        match act {
            Action::Tool(name) => {
                let mut globs =
                    self.patterns(|tool| &tool.call).filter_map(glob::expand_braces).flatten();
                Match::when(globs.any(|glob| glob::matches_name(&glob, name)))
            }
            Action::Run(at) => {
                let patterns = self.run.get_or_init(|| {
                    self.patterns(|tool| &tool.run).filter_map(Pattern::new).collect()
                });
                Match::best(
                    patterns.iter().map(|pattern| pattern.matches(&reach.commands[at].call)),
                )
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
    fn covers(&self, act: Action, reach: &Reach) -> bool {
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
        reach.tool.as_deref().is_some_and(|name| named(Action::Tool(name)))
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
