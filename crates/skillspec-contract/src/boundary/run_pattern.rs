//! `run` patterns: a program, its leading subcommands, and options that may stand anywhere.

use std::path::Path;

use skillspec_parser::shell::{Word, listed};
use skillspec_parser::{commands, files, glob};

use super::command::{GivenOption, Invocation, Operand};
use super::push::{self, Push};
use super::repository::Name;
use super::{Match, Place, folded, harmless, options, programs, spellings};

/// The word that stands for any number of operands, or none.
const ANY_OPERANDS: &str = "**";

/// The programs that take a command's name as text, and do not run it.
const NAMING: &str = "echo printf which type whereis where command man help info tldr apropos whatis hash alias ls \
    pgrep pkill test [";

/// Subcommands that end a chain of command groups. What follows them is a name, not a subcommand.
/// They may go on after a hyphen, as in `get-credentials`.
const ACTIONS: &str = "get describe show list ls create update deploy set add read cp ssh start stop submit apply \
    remove enable disable import export resize restart connect login";

/// A pattern in each of the spellings that the program takes for it.
#[derive(Debug, Clone)]
pub(super) struct Pattern {
    /// The pattern as it is written comes first.
    equal: Vec<Spelling>,
    /// The commands that do the same and more.
    including: Vec<Spelling>,
}

impl Pattern {
    /// `None` for a pattern that is empty or has an unclosed quote.
    pub(super) fn new(pattern: &str) -> Option<Self> {
        let mut words = shlex::split(pattern)?;
        if words.first()? == ANY_OPERANDS {
            words.insert(0, "*".to_owned());
        }
        // Further arguments are always allowed, so `git push *` is `git push`.
        while words.len() > 1 && listed("* **", words.last()?) {
            words.pop();
        }
        let spelling = |words: Vec<String>| {
            Spelling(Invocation::new(&words.iter().map(|w| Word::quoted(w)).collect::<Vec<_>>()))
        };
        let (equal, including) = (spellings::equal(&words), spellings::including(&words));
        Some(Self {
            equal: [words].into_iter().chain(equal).map(spelling).collect(),
            including: including.into_iter().map(spelling).collect(),
        })
    }

    /// Whether `pattern` could match `call`, as far as a quick look tells. Most patterns are about
    /// another program, and preparing them all would take longer than the rest of a hook.
    pub(super) fn may_match(pattern: &str, call: &Invocation) -> bool {
        let is_related = !is_unrelated(pattern, call);
        let best = |it: Self| it.matches(call).max(it.forbids(call, &Place::default()));
        debug_assert!(
            is_related || Self::new(pattern).is_none_or(|it| best(it) == Match::No),
            "`{pattern}` matches {call:?}"
        );
        is_related
    }

    /// Whether the words of `call` match, whatever it then does.
    pub(super) fn matches(&self, call: &Invocation) -> Match {
        Match::best(self.equal.iter().map(|spelling| spelling.matches(call)))
    }

    /// Whether allowing the pattern allows `call`. A push must go only where the pattern says.
    pub(super) fn allows(&self, call: &Invocation, place: &Place) -> Match {
        Match::best(
            self.equal
                .iter()
                .map(|one| one.reaches(call, place).into_iter().min().unwrap_or(Match::No)),
        )
    }

    /// Whether the pattern gives its program a folder, and `call` takes it from the `PATH`.
    pub(super) fn is_other_copy(&self, call: &Invocation) -> bool {
        let Spelling(pattern) = &self.equal[0];
        let is_script = pattern.name().is_some_and(|name| name.contains('.'));
        call.file.is_none() && pattern.program.text().contains('/') && !is_script
    }

    /// Whether `call` is a use of the pattern, which help and dry runs are not.
    pub(super) fn is_used_by(&self, call: &Invocation, place: &Place) -> Match {
        Match::best(self.equal.iter().map(|spelling| spelling.is_used_by(call, place)))
    }

    /// Whether `call` does what the pattern forbids.
    pub(super) fn forbids(&self, call: &Invocation, place: &Place) -> Match {
        let acts = self.equal.iter().chain(&self.including).map(|spelling| {
            match spelling.is_used_by(call, place) {
                Match::No => Match::No,
                _ if harmless::is_listing_of(&spelling.0, call) => Match::No,
                found => found,
            }
        });
        Match::best(acts)
            .max(self.is_among_arguments(call, place))
            .max(self.is_staged_by(call, place))
    }

    /// Whether the pattern is `git add` of some files, and `call` stages one of them.
    fn is_staged_by(&self, call: &Invocation, place: &Place) -> Match {
        let Spelling(pattern) = &self.equal[0];
        let names_files = pattern.subcommand() == Some("add") && pattern.operands.len() > 1;
        let staging =
            call.staging.as_ref().filter(|_| names_files && !harmless::changes_nothing(call));
        let staged = staging.into_iter().flat_map(|staging| staging.spelled_out(call, place));
        Match::when(staged.into_iter().any(|one| self.matches(one) == Match::Yes))
    }

    /// Whether the wrapper `call` is a use of the pattern. `npx vercel` is about the wrapped command,
    /// and so is not used if that changes nothing, while `sudo` is about the wrapper itself.
    pub(super) fn is_used_by_wrapper<'a>(
        &self,
        call: &Invocation,
        wrapped: impl Iterator<Item = &'a Invocation>,
    ) -> Match {
        let (Spelling(pattern), found) = (&self.equal[0], self.matches(call));
        if found == Match::No || pattern.args.is_empty() || pattern.has("--help --dry-run") {
            return found;
        }
        let mut wrapped = wrapped.peekable();
        if wrapped.peek().is_some() && wrapped.all(harmless::changes_nothing) {
            Match::No
        } else {
            found
        }
    }

    /// An unknown program may be a wrapper, so `quietly git push` may be a push.
    fn is_among_arguments(&self, call: &Invocation, place: &Place) -> Match {
        let Spelling(pattern) = &self.equal[0];
        let is_known = |name: &str| {
            listed(NAMING, name)
                || name == commands::PROGRAM
                || options::valued(name, None).is_some()
        };
        let start =
            call.args.iter().position(|word| word.literal() == Some(pattern.program.text()));
        match start.filter(|_| !pattern.args.is_empty() && !call.name().is_none_or(is_known)) {
            Some(start) => {
                let inner = Invocation::new(&call.args[start..]);
                let is_act = self.is_used_by(&inner, place) == Match::Yes
                    && !harmless::is_listing_of(pattern, &inner);
                Match::when(is_act).min(Match::Maybe)
            }
            None => Match::No,
        }
    }
}

/// Whether `call` lacks the program that `pattern` names, or for git the subcommand.
fn is_unrelated(pattern: &str, call: &Invocation) -> bool {
    let is_plain = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let mut words = pattern.split(' ');
    let (Some(program), Some(name)) = (words.next().filter(is_plain), call.name()) else {
        return false;
    };
    if call.program.values()[0].is_glob() || !name.is_ascii() {
        return false;
    }
    if !name.eq_ignore_ascii_case(options::program_name(program)) {
        return call.args.iter().all(|word| word.text() != program);
    }
    // Other subcommands stage files too.
    let subcommand =
        words.next().filter(|it| name == "git" && is_plain(it) && !listed("add stage", it));
    let is_other = |word: &Word, subcommand| {
        !word.is_glob()
            && word.literal().is_some_and(|text| !tidy(text).eq_ignore_ascii_case(subcommand))
    };
    subcommand.is_some_and(|subcommand| call.args.iter().all(|word| is_other(word, subcommand)))
}

#[derive(Debug, Clone)]
struct Spelling(Invocation);

impl Spelling {
    fn is_used_by(&self, call: &Invocation, place: &Place) -> Match {
        if self.program(call) == Match::No || harmless::is_rehearsal(&self.0, call) {
            return Match::No;
        }
        Match::best(self.reaches(call, place))
    }

    /// Whether `call` is a push, and the pattern a push to a branch, such as `git push * main`.
    fn names_destination(&self, call: &Invocation) -> bool {
        let is_branch = |operand: &Operand| {
            let name = operand.word.text();
            !name.contains([':', '+', '$']) && !listed("HEAD @", name)
        };
        call.repository.is_some()
            && self.0.subcommand() == Some("push")
            && matches!(&self.0.operands[..], [_, _, branch] if is_branch(branch))
    }

    /// How well each branch matches that `call` pushes to, if the pattern names one. Otherwise, how
    /// well the call matches as a whole.
    fn reaches(&self, call: &Invocation, place: &Place) -> Vec<Match> {
        let names_destination = self.names_destination(call);
        let names_remote = self.0.subcommand() == Some("push") && self.0.operands.len() == 2;
        let Some(push) = Push::of(call, place).filter(|_| names_destination || names_remote) else {
            return vec![self.matches(call)];
        };
        let (mut found, remote) = (self.program(call).min(self.options(call)), &self.0.operands[1]);
        if found > Match::No && !listed("* **", remote.word.text()) {
            found = found.min(word(remote, &push.remote()));
        }
        if names_remote || found == Match::No {
            return vec![found];
        }
        let wanted = push::short(self.0.operands[2].word.text());
        let one = |name: Name| name.map_or(Match::Maybe, |name| text(wanted, &name)).min(found);
        push.destinations().into_iter().map(one).collect()
    }

    fn options(&self, call: &Invocation) -> Match {
        // A pattern that ends in `--` is about the form of the command that has operands after it.
        let wants_dashes = self.0.args.last().is_some_and(|word| word.text() == "--");
        let form =
            Match::when(!wants_dashes || call.operands.iter().any(|given| given.after_dashes));
        self.0.options.iter().map(|option| self.option(option, call)).fold(form, Match::min)
    }

    /// Whether the names of the program and its options are compared without their case, as
    /// PowerShell does for its cmdlets.
    fn is_cmdlet(&self, call: &Invocation) -> bool {
        [self.0.name(), call.name()].into_iter().flatten().any(options::is_cmdlet)
    }

    fn matches(&self, call: &Invocation) -> Match {
        let program = self.program(call);
        if program == Match::No {
            return Match::No;
        }
        if call.name().is_none() {
            if call
                .program
                .values()
                .iter()
                .any(|value| value.base_name().is_none() && value.may_split())
            {
                return Match::Maybe;
            }
            // The options were split without knowing the program; a subcommand may hide among the operands.
            let anywhere = |wanted: &Operand| {
                is_any(wanted)
                    || call.operands.iter().any(|given| word(wanted, &given.word) > Match::No)
            };
            return Match::when(self.0.operands.iter().all(anywhere)).min(Match::Maybe);
        }
        let wanted: Vec<&Operand> =
            self.0.operands.iter().filter(|operand| !self.is_value(operand, call)).collect();
        let options = self.options(call);
        let takes_files = call.name().and_then(programs::find).is_some_and(|known| known.plain);
        let operands = if takes_files {
            among(&wanted, call).min(options)
        } else {
            leading(&wanted, call, options)
        };
        program.min(operands)
    }

    fn program(&self, call: &Invocation) -> Match {
        let folds = call.ignores_case || self.is_cmdlet(call);
        let same = |wanted: &str, name: &str| {
            glob::matches_stars(&folded(wanted, folds), &folded(name, folds))
        };
        let wanted = self.0.name().unwrap_or_default();
        let found =
            Match::best(call.program.values().iter().map(|value| match value.base_name() {
                Some(name) if same(wanted, options::program_name(name)) => Match::Yes,
                Some(name) if !(value.is_glob() && glob::matches_name(name, wanted)) => Match::No,
                _ => Match::Maybe,
            }));
        let in_folder = files::normalize(Path::new(self.0.program.text()));
        let elsewhere = call.file.as_ref().is_some_and(|file| {
            let pattern = files::slashed(&in_folder);
            in_folder.is_relative()
                && pattern.contains('/')
                && !pattern.starts_with(['.', '~'])
                && !same(&format!("*/{pattern}"), &files::slashed(file))
        });
        match found {
            _ if elsewhere => Match::No,
            Match::Yes if call.program.base_name().is_none() && wanted != "*" => Match::Maybe,
            found => found,
        }
    }

    fn given<'a>(
        &'a self,
        wanted: &'a GivenOption,
        call: &'a Invocation,
    ) -> impl Iterator<Item = (usize, &'a GivenOption)> {
        let program = call.name().unwrap_or_default();
        call.options.iter().enumerate().filter(move |(_, given)| {
            // Git's own `-c` and `-C` are not those of its subcommands.
            let same_side = program != "git" || wanted.position == 0 || given.position > 0;
            same_side
                && (glob::matches_stars(&wanted.name, &given.name)
                    || (wanted.name.eq_ignore_ascii_case(&given.name) && self.is_cmdlet(call))
                    || options::same_option(program, call.subcommand(), &wanted.name, &given.name))
        })
    }

    fn option(&self, wanted: &GivenOption, call: &Invocation) -> Match {
        Match::best(self.given(wanted, call).map(|(at, _)| {
            match (&wanted.value, value_of(at, call)) {
                (None, _) => Match::Yes,
                (Some(wanted), Some(value)) => text(wanted.text(), value),
                (Some(_), None) => Match::No,
            }
        }))
    }

    /// Whether an operand of the pattern is in fact the value of the option before it, as in `--env prod`.
    fn is_value(&self, operand: &Operand, call: &Invocation) -> bool {
        operand.after.is_some_and(|option| {
            let mut values =
                self.given(&self.0.options[option], call).filter_map(|(at, _)| value_of(at, call));
            values.any(|value| word(operand, value) == Match::Yes)
        })
    }
}

fn value_of(option: usize, call: &Invocation) -> Option<&Word> {
    let given = &call.options[option];
    let next = call.operands.get(given.position).filter(|operand| operand.after == Some(option));
    given.value.as_ref().or(next.map(|operand| &operand.word))
}

/// Matches `wanted` against the first operands, passing over any that may be an option's value.
fn leading(wanted: &[&Operand], call: &Invocation, options: Match) -> Match {
    let program = call.name().unwrap_or_default();
    // `reached[n]`: how well the operands so far match exactly the first `n` wanted ones.
    let mut reached = vec![Match::No; wanted.len() + 1];
    reached[0] = Match::Yes;
    let pass_over_any = |reached: &mut [Match]| {
        for n in (0..wanted.len()).filter(|n| is_any(wanted[*n])) {
            reached[n + 1] = reached[n + 1].max(reached[n]);
        }
    };
    pass_over_any(&mut reached);
    let (mut open_ended, mut past_action) = (Match::No, false);
    for operand in &call.operands {
        for n in (0..wanted.len()).rev().filter(|n| !is_any(wanted[*n])) {
            let usual = |name| options::usual_subcommand(program, name);
            let renamed = n == 0
                && operand
                    .word
                    .literal()
                    .is_some_and(|name| usual(name) == usual(wanted[0].word.text()));
            let found = if renamed { Match::Yes } else { word(wanted[n], &operand.word) };
            let is_name = past_action && n > 0 && is_any(wanted[n - 1]);
            let found = match operand.word.literal() {
                Some(_) => found,
                None if is_name && found < Match::Yes => Match::No,
                None => found.min(Match::Maybe),
            };
            let splits = |value: &Word| value.may_split() && value.prefix().is_empty();
            if n == 0 && operand.word.values().iter().any(splits) {
                open_ended = open_ended.max(reached[0].min(Match::Maybe));
            }
            reached[n + 1] = reached[n + 1].max(reached[n].min(found));
            if operand.after.is_none() {
                reached[n] = Match::No;
            }
        }
        pass_over_any(&mut reached);
        past_action |= listed(ACTIONS, operand.word.text().split('-').next().unwrap_or_default());
    }
    reached[wanted.len()].min(options).max(open_ended)
}

/// Matches `wanted` against the operands in any order, as suits the files of `rm` or `cat`.
fn among(wanted: &[&Operand], call: &Invocation) -> Match {
    let present = |wanted: &&Operand| {
        is_any(wanted) || call.operands.iter().any(|given| word(wanted, &given.word) == Match::Yes)
    };
    Match::when(wanted.iter().all(present))
}

fn is_any(wanted: &Operand) -> bool {
    wanted.word.text() == ANY_OPERANDS
}

fn word(wanted: &Operand, given: &Word) -> Match {
    text(wanted.word.text(), given)
}

fn text(wanted: &str, given: &Word) -> Match {
    let wanted = tidy(wanted);
    Match::best(given.values().iter().map(|value| {
        let written = tidy(value.text());
        let (head, tail) = (value.prefix(), value.base_name());
        let same_file = wanted.contains(['.', '/'])
            && written.strip_suffix(wanted).is_some_and(|f| f.ends_with('/'));
        if glob::matches_stars(wanted, written) || (same_file && !wanted.starts_with(['.', '/'])) {
            return Match::Yes;
        }
        let start = wanted.split('*').next().unwrap_or_default();
        let could_be = match value.literal() {
            Some(_) => value.is_glob() && glob::matches_name(written, wanted),
            None => {
                (start.starts_with(head) || (wanted.contains('*') && head.starts_with(start)))
                    && tail.is_none_or(|name| wanted.contains('*') || wanted.ends_with(name))
            }
        };
        Match::when(could_be).min(Match::Maybe)
    }))
}

/// Removes a leading `./` and a trailing `/`.
fn tidy(text: &str) -> &str {
    let text = text.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(text);
    text.strip_prefix("./").unwrap_or(text)
}
