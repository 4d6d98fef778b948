//! A command's words, sorted into its program, its options and its operands.

use std::path::PathBuf;

use skillspec_parser::shell::{Argument, Arguments, Word};

use super::options;
use super::repository::Repository;
use super::staging::Staging;

/// A command's words, sorted into options and operands.
#[derive(Debug, Clone, Default)]
pub(super) struct Invocation {
    pub(super) program: Word,
    /// The program's file, where the command gives a path to it.
    pub(super) file: Option<PathBuf>,
    pub(super) options: Vec<GivenOption>,
    pub(super) operands: Vec<Operand>,
    /// The words after the program, in order.
    pub(super) args: Vec<Word>,
    /// Whether one of the options is only a possible value of a variable.
    pub(super) has_computed_option: bool,
    /// Whether the file system ignores the case of the program's name.
    pub(super) ignores_case: bool,
    /// Present for a `git push`.
    pub(super) repository: Option<Repository>,
    /// Present for a `git add`.
    pub(super) staging: Option<Staging>,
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
    pub(super) after: Option<usize>,
    pub(super) after_dashes: bool,
}

impl Invocation {
    pub(super) fn new(words: &[Word]) -> Self {
        let Some((program, args)) = words.split_first() else { return Self::default() };
        let mut call = Self { program: program.clone(), args: args.to_vec(), ..Self::default() };
        call.has_computed_option = args.iter().any(|word| {
            let is_option = |value: &Word| value.prefix().starts_with('-');
            word.prefix().is_empty() && word.values().iter().any(is_option)
        });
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
        // Git restores the working tree unless it is told otherwise.
        let is_restore = name == "git" && call.subcommand() == Some("restore");
        if is_restore && call.operands.len() > 1 && !call.has("-S --staged -W --worktree") {
            call.options.push(GivenOption {
                name: "--worktree".to_owned(),
                value: None,
                position: 1,
            });
        }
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
