//! What `guard` says in the terminal.

use skillspec_engine::guard::{Guard, Item, Review, Status, Unenforced, Updated};
use skillspec_harness::instructions;
use skillspec_parser::text::{join, series};

use super::Args;
use crate::env::Env;
use crate::escape;
use crate::output::style::{BOLD, DIM, GOOD, WARN};
use crate::output::{count, number};

/// With more contracts than this, each skill's gets one line.
const DETAILED: usize = 10;
/// How many sentences that are not enforced are listed for one contract, and for each of several.
const UNENFORCED: [usize; 2] = [20, 3];
const WIDEST_SENTENCE: usize = 160;

pub(super) fn print(guards: &[Guard], args: &Args, env: &Env) {
    let printer = Printer { args, env, is_alone: guards.len() == 1 };
    if guards.is_empty() && args.installed {
        return outln!("Nothing to enforce: no skill is installed.");
    } else if guards.is_empty() {
        return outln!(
            "Nothing to enforce: there is no skill here, and none of {}.",
            series(instructions::names())
        );
    }
    let is_dull = |guard: &&Guard| {
        guard.status == Status::Empty && guard.skill.is_some() && guard.proposals.is_none()
    };
    let listed: Vec<_> =
        guards.iter().filter(|it| args.all || guards.len() <= DETAILED || !is_dull(it)).collect();
    for guard in &listed {
        let in_full = args.all || listed.len() <= DETAILED || guard.skill.is_none();
        printer.headline(guard);
        if in_full {
            printer.rules(guard);
            printer.unenforced(guard);
        }
        guard.update.iter().for_each(|update| printer.update(update));
        guard.proposals.iter().for_each(proposals);
        printer.notes(guard);
        out!("{}", if in_full && !printer.is_alone { "\n" } else { "" });
    }
    printer.summary(guards);
}

struct Printer<'a> {
    args: &'a Args,
    env: &'a Env,
    is_alone: bool,
}

impl Printer<'_> {
    fn show(&self, path: &str) -> String {
        self.env.show(path.as_ref())
    }

    /// `file:line  sentence`.
    fn quote(&self, file: &str, line: u64, text: &str) -> String {
        format!("{DIM}{}:{line}{DIM:#}  {}", self.show(file), self.short(text))
    }

    fn short(&self, text: &str) -> String {
        escape::short(text, if self.args.all { usize::MAX } else { WIDEST_SENTENCE })
    }

    fn headline(&self, guard: &Guard) {
        let sources = join(guard.sources.iter().map(|file| self.show(file)), ", ");
        let contract = self.show(&guard.contract);
        let subject = if sources.is_empty() { &contract } else { &sources };
        let (rules, reason) =
            (count(guard.rules.len(), "rule"), guard.reason.as_deref().unwrap_or_default());
        let verb = |done, planned| if self.args.dry_run { planned } else { done };
        let said = match guard.status {
            Status::Written => {
                format!("{rules}, {} to {contract}", verb("written", "would be written"))
            }
            Status::Replaced => {
                format!("{rules}, {} {contract}", verb("replaced", "would replace"))
            }
            Status::Updated => format!("{rules}, {} {contract}", verb("updated", "would update")),
            Status::Drifted => {
                format!("{rules} in {contract}, which is {WARN}out of date{WARN:#}: {reason}")
            }
            Status::Empty => {
                "nothing that a hook can enforce, so no contract is written".to_owned()
            }
            Status::Skipped => format!("left alone, as {reason}"),
            _ => format!("{rules} in {contract}, unchanged"),
        };
        outln!("{BOLD}{subject}{BOLD:#}: {said}");
    }

    fn rules(&self, guard: &Guard) {
        let mut previous = None;
        for rule in &guard.rules {
            let heading = match (&rule.file, rule.line, &rule.text) {
                (Some(file), Some(line), Some(text)) => self.quote(file, line.into(), text),
                _ => escape::line(&rule.name).into_owned(),
            };
            if previous.as_ref() != Some(&heading) {
                outln!("  {heading}");
            }
            outln!("    {GOOD}{}{GOOD:#}", self.short(&rule.does));
            previous = Some(heading);
        }
    }

    /// Lists the first sentences, under their reasons.
    fn unenforced(&self, guard: &Guard) {
        let most = if self.args.all {
            usize::MAX
        } else {
            UNENFORCED[usize::from(!self.is_alone && guard.skill.is_some())]
        };
        let mut left: Vec<&Unenforced> = guard.unenforced.iter().take(most).collect();
        while let Some(reason) = left.first().map(|first| &first.reason) {
            outln!("  {WARN}Not enforced{WARN:#}: {}", escape::line(reason));
            for sentence in left.extract_if(.., |it| it.reason == *reason) {
                outln!("    {}", self.quote(&sentence.file, sentence.line.into(), &sentence.text));
            }
        }
        if guard.unenforced.len() > most {
            outln!("    and {} more (--all)", number(guard.unenforced.len() - most));
        }
    }

    fn update(&self, update: &Updated) {
        for (heading, items) in [
            ("Added", &update.added),
            (
                "Gone from the prose, and enforced until you delete it from the contract",
                &update.gone,
            ),
        ] {
            if !items.is_empty() {
                outln!("  {heading}:");
            }
            for Item { name, text, .. } in items {
                let text = escape::short(text.as_deref().unwrap_or_default(), WIDEST_SENTENCE);
                outln!("    {BOLD}{}{BOLD:#}  {text}", escape::line(name));
            }
        }
    }

    fn notes(&self, guard: &Guard) {
        guard
            .backup
            .iter()
            .for_each(|backup| outln!("  The old contract is in {}.", self.show(backup)));
        if guard.is_elsewhere && self.args.out.is_none() {
            let rule = "this holds only for sessions whose project has its root in that folder";
            outln!("  {WARN}note{WARN:#}: {rule}");
        }
        for test in &guard.failing_tests {
            outln!("  {WARN}note{WARN:#}: the contract's test `{}` fails", escape::line(test));
        }
    }

    fn summary(&self, guards: &[Guard]) {
        let sum = |of: fn(&Guard) -> usize| guards.iter().map(of).sum::<usize>();
        let (unenforced, args) = (sum(|guard| guard.unenforced.len()), self.args);
        if !self.is_alone {
            let contracts = count(sum(|guard| usize::from(!guard.rules.is_empty())), "contract");
            let empty =
                Some(sum(|guard| usize::from(guard.status == Status::Empty))).filter(|&n| n > 0);
            let empty =
                empty.map(|n| format!(", and nothing to enforce in {}", count(n, "other text")));
            let (rules, unenforced) =
                (count(sum(|guard| guard.rules.len()), "rule"), count(unenforced, "sentence"));
            outln!(
                "{rules} in {contracts}{}; {unenforced} not enforced.",
                empty.unwrap_or_default()
            );
        }
        let path =
            args.path.as_ref().map(|path| format!(" {}", escape::shell(&path.to_string_lossy())));
        let same =
            path.unwrap_or_else(|| if args.installed { " --installed" } else { "" }.to_owned());
        let same = escape::line(&same);
        let first = &guards[0];
        if guards.iter().any(|guard| guard.status == Status::Drifted) {
            let advice = match args.update {
                true => "--force` drafts it again and keeps a backup",
                false => "--update` adds the new rules and keeps your edits",
            };
            outln!("{DIM}Next:{DIM:#} `skillspec guard{same} {advice}.");
        } else if self.is_alone && first.is_replaceable {
            let file = first.sources.first().map(|file| escape::shell(file)).unwrap_or_default();
            outln!(
                "`skillspec guard {} --force` replaces that with a guard, and keeps a backup.",
                escape::line(&file)
            );
        } else if (self.is_alone || (first.skill.is_none() && args.path.is_none()))
            && !args.installed
            && first.status != Status::Skipped
            && first.proposals.is_none()
        {
            outln!(
                "A model can find more rules: `skillspec guard{same} --with CLIENT`, or `--brief`."
            );
        }
    }
}

fn proposals(review: &Review) {
    outln!(
        "  Proposals: {} accepted, {} refused",
        number(review.accepted.len()),
        number(review.refused.len())
    );
    for refusal in &review.refused {
        outln!("    {}. {}", refusal.number, escape::short(&refusal.quote, WIDEST_SENTENCE));
        outln!("      {WARN}refused{WARN:#}: {}", escape::line(&refusal.reason));
    }
    review.unread.iter().for_each(|why| outln!("  {WARN}note{WARN:#}: {}", escape::line(why)));
}
