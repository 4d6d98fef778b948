//! `run` patterns: a program, its leading subcommands, and options that may stand anywhere.

use std::path::{Path, PathBuf};

use skillspec_parser::shell::{Argument, Arguments, Word};
use skillspec_parser::{files, glob};

use super::{Match, options, programs};

/// A command's words, sorted into options and operands.
#[derive(Debug, Clone, Default)]
pub(super) struct Invocation {
    pub(super) program: Word,
    /// The program's file, where the command gives a path to it.
    pub(super) file: Option<PathBuf>,
    pub(super) options: Vec<GivenOption>,
    pub(super) operands: Vec<Operand>,
}

#[derive(Debug, Clone)]
pub(super) struct GivenOption {
    pub(super) name: String,
    pub(super) value: Option<Word>,
    /// How many operands come before it.
    pub(super) position: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Operand {
    pub(super) word: Word,
    /// The option just before it, if it could be that option's value.
    after: Option<usize>,
    pub(super) after_dashes: bool,
}

impl Invocation {
    pub(super) fn new(words: &[Word]) -> Self {
        let Some((program, args)) = words.split_first() else { return Self::default() };
        let mut call = Self { program: program.clone(), ..Self::default() };
        let name = call.name().unwrap_or_default().to_owned();
        let args: Vec<Word> = args.iter().filter_map(|word| spelled_out(&name, word)).collect();
        let mut arguments = Arguments::new(&args, options::valued(&name, None).unwrap_or_default());
        let mut open = None;
        while let Some(argument) = arguments.next() {
            match argument {
                Argument::Option { name, value } => {
                    open = value.is_none().then_some(call.options.len());
                    call.options.push(GivenOption { name, value, position: call.operands.len() });
                }
                Argument::Operand(word) => {
                    let after_dashes = arguments.ended();
                    let takes = |at: &usize| {
                        options::may_be_value(&name, &call.options[*at].name, word.text())
                    };
                    let after = open.take().filter(|at| !after_dashes && takes(at));
                    call.operands.push(Operand { word: word.clone(), after, after_dashes });
                    arguments
                        .set_valued(options::valued(&name, call.subcommand()).unwrap_or_default());
                }
            }
        }
        call.add_refspec_options();
        call
    }

    /// `git push origin +main` forces, and `git push origin :old` deletes.
    fn add_refspec_options(&mut self) {
        for (mark, name) in [('+', "--force"), (':', "--delete")] {
            let marked = |operand: &Operand| {
                operand.word.prefix().starts_with(mark) && operand.word.text().len() > 1
            };
            if self.name() == Some("git")
                && self.subcommand() == Some("push")
                && self.operands.iter().any(marked)
            {
                self.options.push(GivenOption { name: name.to_owned(), value: None, position: 1 });
            }
        }
    }

    /// The program's name, if it is written out or the line itself sets it.
    pub(super) fn name(&self) -> Option<&str> {
        let [program] = self.program.values() else { return None };
        program.base_name().map(options::program_name)
    }

    pub(super) fn subcommand(&self) -> Option<&str> {
        self.operands.first()?.word.literal()
    }

    /// Whether any of the options `names`, separated by spaces, is given.
    pub(super) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|given| skillspec_parser::shell::listed(names, &given.name))
    }

    pub(super) fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        let named = self
            .options
            .iter()
            .filter(move |given| skillspec_parser::shell::listed(names, &given.name));
        named.filter_map(|given| given.value.as_ref())
    }
}

/// Rewrites a word for [`Arguments`]: a variable that holds an option becomes that option, and a
/// long option with one dash gets two.
fn spelled_out(program: &str, word: &Word) -> Option<Word> {
    let word = word.values().iter().find(|value| value.prefix().starts_with('-')).unwrap_or(word);
    match word.prefix() {
        text if program == "cargo" && text.starts_with('+') => None,
        "-uno" | "-unormal" | "-uall" if program == "git" => Some(Word::quoted("-u")),
        text if program == "sed" && text.starts_with("-i") => Some(Word::quoted("-i")),
        text if options::is_long(program, text) => Some(Word::quoted(&format!("-{}", word.text()))),
        _ => Some(word.clone()),
    }
}

#[derive(Debug, Clone)]
pub(super) struct Pattern(Invocation);

impl Pattern {
    /// `None` for a pattern that is empty or has an unclosed quote.
    pub(super) fn new(pattern: &str) -> Option<Self> {
        let mut words: Vec<Word> =
            shlex::split(pattern)?.iter().map(|word| Word::quoted(word)).collect();
        // Further arguments are always allowed, so `git push *` is `git push`.
        while words.len() > 1 && words.last()?.text() == "*" {
            words.pop();
        }
        (!words.is_empty()).then(|| Self(Invocation::new(&words)))
    }

    pub(super) fn matches(&self, call: &Invocation) -> Match {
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
                call.operands.iter().any(|given| word(wanted, &given.word) > Match::No)
            };
            return Match::when(self.0.operands.iter().all(anywhere)).min(Match::Maybe);
        }
        let wanted: Vec<&Operand> =
            self.0.operands.iter().filter(|operand| !self.is_value(operand, call)).collect();
        let options = self
            .0
            .options
            .iter()
            .map(|option| self.option(option, call))
            .min()
            .unwrap_or(Match::Yes);
        let takes_files = call.name().and_then(programs::find).is_some_and(|known| known.plain);
        let operands = if takes_files {
            among(&wanted, call).min(options)
        } else {
            leading(&wanted, call, options)
        };
        program.min(operands)
    }

    fn program(&self, call: &Invocation) -> Match {
        let wanted = self.0.name().unwrap_or_default();
        let found =
            Match::best(call.program.values().iter().map(|value| match value.base_name() {
                Some(name) if glob::matches_stars(wanted, options::program_name(name)) => {
                    Match::Yes
                }
                Some(name) if !(value.is_glob() && glob::matches_name(name, wanted)) => Match::No,
                _ => Match::Maybe,
            }));
        let in_folder = files::normalize(Path::new(self.0.program.text()));
        let elsewhere = call.file.as_ref().is_some_and(|file| {
            let pattern = files::slashed(&in_folder);
            in_folder.is_relative()
                && pattern.contains('/')
                && !pattern.starts_with(['.', '~'])
                && !glob::matches_stars(&format!("*/{pattern}"), &files::slashed(file))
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
    let mut open_ended = Match::No;
    for operand in &call.operands {
        for n in (0..wanted.len()).rev() {
            let usual = |name| options::usual_subcommand(program, name);
            let renamed = n == 0
                && operand
                    .word
                    .literal()
                    .is_some_and(|name| usual(name) == usual(wanted[0].word.text()));
            let found = if renamed { Match::Yes } else { word(wanted[n], &operand.word) };
            let found =
                if operand.word.literal().is_none() { found.min(Match::Maybe) } else { found };
            let splits = |value: &Word| value.may_split() && value.prefix().is_empty();
            if n == 0 && operand.word.values().iter().any(splits) {
                open_ended = open_ended.max(reached[0].min(Match::Maybe));
            }
            reached[n + 1] = reached[n + 1].max(reached[n].min(found));
            if operand.after.is_none() {
                reached[n] = Match::No;
            }
        }
    }
    reached[wanted.len()].min(options).max(open_ended)
}

/// Matches `wanted` against the operands in any order, as suits the files of `rm` or `cat`.
fn among(wanted: &[&Operand], call: &Invocation) -> Match {
    let present = |wanted: &&Operand| {
        call.operands.iter().any(|given| word(wanted, &given.word) == Match::Yes)
    };
    Match::when(wanted.iter().all(present))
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
