//! Applies a policy to what a call does.

use std::cell::LazyCell;
use std::path::Path;

use skillspec_parser::files;
use skillspec_parser::shell::listed;

use super::access::Access;
use super::matcher::{Action, Matcher, Purpose};
use super::own_commands::{objection_to_own_command, passes_any_contract};
use super::policy::{AllowList, Policy, Restriction};
use super::reach::{Reach, ShellCommand};
use super::verdict::quoted;
use super::{Call, Cause, Ground, Guarded, Match, Place, Printed, Verdict};
use crate::{Tool, v2};

/// Commands that change nothing outside the shell. They pass under `default: deny`.
const INERT: &str = "cd pushd popd pwd true false : set exit test [";
/// Commands that only shape output. Under `default: deny` they pass beside an allowed command.
const FILTERS: &str =
    "echo printf cat head tail wc sort uniq cut tr nl column grep egrep rg jq less more";
/// Past this many searches in one call, the disk is not asked what the rest would print.
const MAX_SEARCHES: usize = 32;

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
            let is_forbidden = self.forbids.iter().any(|forbid| forbid.tool == *name);
            let purpose = if is_forbidden { Purpose::Forbid } else { Purpose::Evidence };
            judge.hits(name, purpose).iter().any(|hit| hit.found == Match::Yes)
        };
        self.tools.keys().map(String::as_str).filter(used).collect()
    }

    /// The part of the call that is sure to do what the tool `name` stands for, in words.
    #[doc(hidden)]
    pub fn part_that_is(&self, name: &str, reach: &Reach, place: &Place) -> Option<String> {
        let judge = Judge { policy: self, reach, place };
        let hits = judge.hits(name, Purpose::Forbid);
        hits.iter().find(|hit| hit.found == Match::Yes).map(|hit| judge.subject(hit.act))
    }

    /// The forbids on `content` whose files the call writes without showing all of the text.
    #[doc(hidden)]
    pub fn content_unseen(&self, reach: &Reach, place: &Place) -> Vec<&str> {
        let judge = Judge { policy: self, reach, place };
        let is_unseen = |name: &&str| {
            let Some(tool) = self.narrowed.get(*name).filter(|tool| !tool.content.is_empty())
            else {
                return false;
            };
            let paths = judge.matcher([*name], Purpose::Forbid);
            let mut unseen = reach
                .edits
                .iter()
                .filter(|edit| !edit.shows_text() && (edit.by_agent || !tool.direct));
            unseen.any(|edit| paths.matches(Action::Access(&edit.access, None), reach) > Match::No)
        };
        self.forbidden_tools().map(|(name, _)| name).filter(is_unseen).collect()
    }
}

struct Judge<'a> {
    policy: &'a Policy,
    reach: &'a Reach,
    place: &'a Place,
}

/// A part of the call that a tool matches, or may match.
struct Hit<'a> {
    act: Action<'a>,
    found: Match,
    /// The added text that the tool's `content` matches.
    text: Option<&'a str>,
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

    fn matcher<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
        purpose: Purpose,
    ) -> Matcher<'a> {
        let tools = names.into_iter().filter_map(|name| self.policy.tools.get(name)).collect();
        Matcher::new(tools, purpose, self.place)
    }

    /// A matcher of what the tools `names` let through, together with the patterns `more`.
    fn allowing<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
        more: Option<&'a Tool>,
    ) -> Matcher<'a> {
        let tools = names.into_iter().filter_map(|name| {
            let except = self.policy.narrowed.get(name).map(|tool| &tool.except);
            Some((self.policy.tools.get(name)?, except.filter(|except| except.is_bound())))
        });
        let (whole, narrowed): (Vec<_>, Vec<_>) = tools.partition(|(_, except)| except.is_none());
        let purpose = if whole.is_empty() { Purpose::Except } else { Purpose::Allow };
        let whole = whole.into_iter().map(|(tool, _)| tool).chain(more).collect();
        let mut matcher = Matcher::new(whole, purpose, self.place);
        for (tool, except) in narrowed {
            except.into_iter().for_each(|except| matcher.allow_except(tool, except));
        }
        matcher
    }

    /// The parts of the call that the tool `name` matches, once its `content`, `except` and `direct`
    /// have narrowed its patterns.
    fn hits(&self, name: &str, purpose: Purpose) -> Vec<Hit<'a>> {
        let (reach, patterns) = (self.reach, self.matcher([name], purpose));
        let narrowing = self.policy.narrowed.get(name);
        let except = self.allowing([], narrowing.map(|tool| &tool.except));
        let hit = |act| {
            let found = patterns.matches(act, reach);
            let counts = found > Match::No && !(narrowing.is_some() && except.covers(act, reach));
            counts.then_some(Hit { act, found, text: None })
        };
        let on_edits = narrowing.filter(|tool| tool.direct || !tool.content.is_empty());
        let others = self.acts().filter(|act| match act {
            Action::Run(_) => !reach.is_search_tool,
            Action::Access(Access::Write(..), _) => on_edits.is_none(),
            _ => true,
        });
        let mut hits: Vec<_> = others.filter_map(hit).collect();
        let Some(tool) = on_edits else { return hits };
        let regexes = LazyCell::new(|| {
            tool.content.iter().flat_map(|text| v2::regex(text)).collect::<Vec<_>>()
        });
        // Evidence is taken after the call, when the file no longer has its old text.
        let disk = self.place.files.filter(|_| matches!(purpose, Purpose::Forbid));
        let file = |path: &Path| disk.map(|disk| disk.text(path)).unwrap_or_default();
        for edit in reach.edits.iter().filter(|edit| edit.by_agent || !tool.direct) {
            let Some(hit) = hit(Action::Access(&edit.access, edit.command)) else { continue };
            let text = regexes.iter().find_map(|regex| edit.adds(regex, file));
            hits.extend((text.is_some() || tool.content.is_empty()).then_some(Hit { text, ..hit }));
        }
        hits
    }

    /// The cause for the part of the call that most surely matches `restriction`.
    fn against(&self, restriction: &Restriction, ground: Ground) -> Option<Cause> {
        let restricted = self.matcher([restriction.tool.as_str()], Purpose::Forbid);
        let narrowing = self.policy.narrowed.get(&restriction.tool);
        let except = self.allowing(
            restriction.except.iter().map(String::as_str),
            narrowing.map(|tool| &tool.except),
        );
        let hits = self.hits(&restriction.tool, Purpose::Forbid).into_iter();
        let hits = hits.filter(|hit| !except.covers(hit.act, self.reach));
        let named = hits.min_by_key(|hit| std::cmp::Reverse(hit.found));
        let mut instead = self.described(&restriction.except);
        if narrowing.is_some_and(|tool| tool.direct) {
            instead.push("running the program that generates it".to_owned());
        }
        let is_sure = named.as_ref().is_some_and(|hit| hit.found == Match::Yes);
        let (subject, found) =
            match (!is_sure).then(|| self.printed(&restricted, &except)).flatten() {
                Some((at, path, found)) => {
                    instead.push(format!("the same search with {path} left out"));
                    (format!("searching {path} with {}", self.subject(Action::Run(at))), found)
                }
                None => named.map(|Hit { act, found, text }| {
                    let added =
                        text.map(|text| format!(" with {}", quoted(text))).unwrap_or_default();
                    (self.subject(act) + &added, found)
                })?,
            };
        Some(Cause {
            tool: Some(restriction.tool.clone()),
            source: Some(restriction.source.clone()),
            reason: restriction.reason.clone(),
            instead,
            lifted_in: restriction.lifted_in.clone(),
            ..Cause::new(if found == Match::Yes { ground } else { Ground::Computed }, subject)
        })
    }

    /// The command that most surely prints a restricted file while it searches a folder, and that
    /// file.
    fn printed(&self, restricted: &Matcher, except: &Matcher) -> Option<(usize, String, Match)> {
        let disk = self.place.files?;
        let commands = self.reach.commands.iter().enumerate();
        let searches = commands.flat_map(|(at, run)| run.searches.iter().map(move |it| (at, it)));
        let searches = searches.filter(|(at, _)| {
            !restricted.read_patterns().is_empty() && !except.covers(Action::Run(*at), self.reach)
        });
        let found = searches.enumerate().filter_map(|(count, (at, search))| {
            let guarded = Guarded {
                patterns: restricted.read_patterns().to_vec(),
                except: except.read_patterns().to_vec(),
                ignores_case: disk.ignores_case(&search.cwd),
            };
            let printed = match count {
                ..MAX_SEARCHES => disk.printed(search, &guarded),
                _ => Printed::Perhaps(search.cwd.clone()),
            };
            let (path, found) = match printed {
                Printed::Nothing => return None,
                Printed::Surely(path) if !search.is_guess => (path, Match::Yes),
                Printed::Surely(path) | Printed::Perhaps(path) => (path, Match::Maybe),
            };
            let path = files::slashed(path.strip_prefix(&self.place.root).unwrap_or(&path));
            Some((at, if path.is_empty() { ".".to_owned() } else { path }, found))
        });
        found.min_by_key(|(.., found)| std::cmp::Reverse(*found))
    }

    /// The cause for a part of the call that `default: deny` does not let through.
    fn outside(&self, list: &AllowList) -> Option<Cause> {
        // A name that is forbidden too lets nothing through, not even its dry runs and listings.
        let gated = self.policy.permissions.iter().map(|gate| &gate.tool);
        let gated = gated.filter(|name| self.policy.forbids.iter().all(|it| it.tool != **name));
        let allowed = self.allowing(list.tools.iter().chain(gated).map(String::as_str), None);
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
