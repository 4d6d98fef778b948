//! Applies a policy to what a call does.

use std::cell::OnceCell;

use skillspec_parser::commands::{self, Permission};
use skillspec_parser::glob;
use skillspec_parser::shell::listed;

use super::command::Pattern;
use super::path::{self, Extent};
use super::policy::{AllowList, Policy, Restriction};
use super::reach::{Reach, Run};
use super::touch::Touch;
use super::{Call, Cause, Ground, Match, Place, Verdict, programs};
use crate::Tool;

/// Commands that change nothing outside the shell. They pass under `default: deny`.
const INERT: &str = "cd pushd popd pwd true false : set exit test [";
/// Commands that only shape output. Under `default: deny` they pass beside an allowed command.
const FILTERS: &str =
    "echo printf cat head tail wc sort uniq cut tr nl column grep egrep rg jq less more";

impl Policy {
    pub fn judge(&self, call: &Call, place: &Place) -> Verdict {
        self.judge_reach(&Reach::of(None, std::slice::from_ref(call), place), place)
    }

    /// A line with several commands gets the strictest verdict of any of them.
    pub(crate) fn judge_reach(&self, reach: &Reach, place: &Place) -> Verdict {
        Verdict::strictest(self.objections(reach, place))
    }

    /// Everything that stands against a call, mild or strict.
    pub fn objections(&self, reach: &Reach, place: &Place) -> Vec<Cause> {
        let judge = Judge { policy: self, reach, place };
        let mut causes: Vec<Cause> = reach.commands.iter().filter_map(own_command).collect();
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

fn is_own(run: &Run) -> bool {
    run.call.name() == Some(commands::PROGRAM)
        && run
            .call
            .operands
            .first()
            .is_none_or(|first| first.word.literal().is_some_and(commands::passes_any_contract))
}

fn own_command(run: &Run) -> Option<Cause> {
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
        let patterns = commands::with_permission(permission).filter_map(|c| Pattern::new(&c.to_string()));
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

fn quoted(command: &str) -> String {
    let line = command.lines().next().unwrap_or_default();
    let shown = &line[..line.floor_char_boundary(80)];
    format!("`{shown}{}`", if shown.len() < command.len() { "…" } else { "" })
}

/// One thing that a call does.
#[derive(Clone, Copy)]
enum Act<'a> {
    Tool(&'a str),
    Run(usize),
    /// With the command whose argument it is.
    Touch(&'a Touch, Option<usize>),
}

struct Judge<'a> {
    policy: &'a Policy,
    reach: &'a Reach,
    place: &'a Place,
}

impl<'a> Judge<'a> {
    fn acts(&self) -> impl Iterator<Item = Act<'a>> {
        let reach = self.reach;
        let commands = reach.commands.iter().enumerate().flat_map(|(at, run)| {
            let itself = (!is_own(run)).then_some(Act::Run(at));
            itself
                .into_iter()
                .chain(run.touches.iter().map(move |touch| Act::Touch(touch, Some(at))))
        });
        let touches = reach.touches.iter().map(|touch| Act::Touch(touch, None));
        let only_own = !reach.commands.is_empty() && reach.commands.iter().all(is_own);
        commands.chain(touches).chain(reach.tool.as_deref().filter(|_| !only_own).map(Act::Tool))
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

    /// The surest way in which the call runs into `restriction`.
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

    /// What the call does that `default: deny` does not let through.
    fn outside(&self, list: &AllowList) -> Option<Cause> {
        let gated = self.policy.permissions.iter().map(|gate| &gate.tool);
        let allowed = self.matcher(list.tools.iter().chain(gated).map(String::as_str));
        let reach = self.reach;
        let named =
            |run: &Run, names| run.call.program.literal().is_some_and(|name| listed(names, name));
        let allowed_command =
            |at: usize| is_own(&reach.commands[at]) || allowed.covers(Act::Run(at), reach);
        let has_company = (0..reach.commands.len()).any(allowed_command);
        let passes = |act: &Act| match *act {
            Act::Run(at) => {
                let run = &reach.commands[at];
                let filter =
                    has_company && named(run, FILTERS) && !run.call.has("-r -R --recursive");
                run.wrapper || named(run, INERT) || filter || allowed.covers(*act, reach)
            }
            // Its commands and files are judged one by one.
            Act::Tool(_) if !reach.commands.is_empty() || !reach.touches.is_empty() => true,
            _ => allowed.covers(*act, reach),
        };
        let computed = |act: &Act| match *act {
            Act::Run(at) => {
                allowed.matches(*act, reach) == Match::Maybe
                    || reach.commands[at].call.name().is_none()
            }
            Act::Touch(_, Some(at)) => reach.commands[at].call.name().is_none(),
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

    fn subject(&self, act: Act) -> String {
        match act {
            Act::Tool(name) => format!("the tool {name}"),
            Act::Run(at) => quoted(&self.reach.commands[at].text.replace("$@", "…")),
            Act::Touch(Touch::Read(file), _) => format!("reading {}", file.describe(self.place)),
            Act::Touch(Touch::Write(file, _), _) => {
                format!("writing {}", file.describe(self.place))
            }
            Act::Touch(Touch::Fetch(host), _) => host.describe(),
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

    fn paths(&self, touch: &Touch) -> &[path::Pattern] {
        let prepare = |kind| {
            self.patterns(kind).map(|pattern| path::Pattern::new(pattern, self.place)).collect()
        };
        match touch {
            Touch::Read(_) => self.read.get_or_init(|| prepare(|tool| &tool.read)),
            _ => self.write.get_or_init(|| prepare(|tool| &tool.write)),
        }
    }

    fn matches(&self, act: Act, reach: &Reach) -> Match {
        match act {
            Act::Tool(name) => {
                let mut globs =
                    self.patterns(|tool| &tool.call).filter_map(glob::expand_braces).flatten();
                Match::when(globs.any(|glob| glob::matches_name(&glob, name)))
            }
            Act::Run(at) => {
                let patterns = self.run.get_or_init(|| {
                    self.patterns(|tool| &tool.run).filter_map(Pattern::new).collect()
                });
                Match::best(
                    patterns.iter().map(|pattern| pattern.matches(&reach.commands[at].call)),
                )
            }
            Act::Touch(touch @ Touch::Read(file), _) => Match::best(
                self.paths(touch).iter().map(|pattern| file.touches(Extent::Itself, pattern)),
            ),
            Act::Touch(touch @ Touch::Write(file, extent), _) => {
                Match::best(self.paths(touch).iter().map(|pattern| file.touches(*extent, pattern)))
            }
            Act::Touch(Touch::Fetch(host), _) => {
                Match::best(self.patterns(|tool| &tool.fetch).map(|glob| host.matches(glob)))
            }
        }
    }

    /// Whether these tools, taken as an allow, let `act` through: they name it, what it is
    /// part of, or everything that it consists of.
    fn covers(&self, act: Act, reach: &Reach) -> bool {
        let named = |act: Act| self.matches(act, reach) == Match::Yes;
        let command_named = |at| {
            std::iter::successors(Some(at), |&at: &usize| reach.commands[at].run_by)
                .any(|at| named(Act::Run(at)))
        };
        let within = |touch: &Touch| match touch {
            Touch::Read(file) | Touch::Write(file, _) => {
                self.paths(touch).iter().any(|pattern| file.lies_within(pattern))
            }
            Touch::Fetch(_) => named(Act::Touch(touch, None)),
        };
        let all_within = |touches: &[Touch]| !touches.is_empty() && touches.iter().all(within);
        reach.tool.as_deref().is_some_and(|name| named(Act::Tool(name)))
            || match act {
                Act::Tool(_) if reach.commands.is_empty() => all_within(&reach.touches),
                Act::Tool(_) => {
                    (0..reach.commands.len()).all(|at| self.covers(Act::Run(at), reach))
                }
                Act::Run(at) => {
                    let run = &reach.commands[at];
                    let plain = run
                        .call
                        .name()
                        .and_then(programs::find)
                        .is_some_and(|program| program.plain);
                    command_named(at) || (plain && all_within(&run.touches))
                }
                Act::Touch(touch, command) => within(touch) || command.is_some_and(command_named),
            }
    }
}
