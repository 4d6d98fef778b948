//! PowerShell and `cmd` lines as the commands that they run.
//!
//! Each language has a reader that gives [`Statement`]s. A command that the shell itself provides
//! is then reported twice: as it is written, and as the POSIX command that does the same. So
//! `Remove-Item -Recurse src` runs `rm -r src`, and callers need to know only `rm`.

mod cmd;
mod cmd_builtins;
mod cmdlets;
mod parameters;
mod powershell;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::launch::Language;
use super::state::{Context, LineState};
use super::word::Origin;
use super::{Command, Redirect, RedirectKind, ShellError, Word};

/// How many bytes of a script cost one step of the parser's fuel.
const BYTES_PER_STEP: usize = 16;

/// A command, an expression or an assignment.
#[derive(Debug, Default)]
struct Statement {
    /// The program and its arguments. Empty for an expression.
    arguments: Vec<Argument>,
    redirects: Vec<Redirect>,
    /// The statements in its brackets and script blocks.
    inner: Vec<Statement>,
    /// Whether it takes the output of the statement before it.
    piped: bool,
    /// The strings that an expression gives, where it is nothing but those.
    value: Vec<Word>,
    /// The variable that receives the output of `inner`.
    assigns: Option<String>,
    /// The function that it defines, in lower case.
    defines: Option<String>,
}

/// One argument. A PowerShell list, such as `a, b`, has several words.
type Argument = Vec<Word>;

/// Why a reader stopped before the end of a script.
#[derive(Debug, Clone, Copy)]
enum Stop {
    Syntax,
    TooDeep,
}

/// What a command that the shell provides comes down to.
enum Meaning {
    /// It only computes, or shapes the output of other commands.
    Nothing,
    Command(Vec<Word>),
    /// It starts another program with these words.
    Starts(Vec<Word>),
    /// It runs this text as PowerShell.
    Evaluates(Word),
    /// It makes the first word another name for the second.
    Alias(Word, Word),
}

/// A command that the shell provides.
struct Builtin {
    /// The command with its usual name and its parameters' full names.
    written: Vec<Word>,
    meaning: Meaning,
}

impl LineState {
    /// Adds the commands of `script`, which lies in the word at `span` of the outermost line.
    pub(super) fn windows_script(
        &mut self,
        language: Language,
        script: &Word,
        span: &Range<usize>,
        context: &Context,
    ) -> Result<(), ShellError> {
        let context = &Context { input: Vec::new(), ..context.deeper()? };
        for value in script.values() {
            if value.literal().is_none() && value.prefix().trim().is_empty() {
                self.inner_command(vec![Word::unknown(span.clone())], span, context)?;
                continue;
            }
            self.spend(1 + value.text().len() / BYTES_PER_STEP)?;
            let mut statements = Vec::new();
            let read = match language {
                Language::PowerShell => powershell::read(value.text(), &mut statements),
                Language::Cmd => cmd::read(value.text(), &mut statements),
            };
            match read {
                Err(Stop::TooDeep) => return Err(ShellError::TooDeep),
                Err(Stop::Syntax) => drop(self.script.error.get_or_insert(span.clone())),
                Ok(()) => {}
            }
            Emitter { state: self, language, span }.statements(&statements, context)?;
        }
        Ok(())
    }
}

/// Turns the statements of one script into commands.
struct Emitter<'a> {
    state: &'a mut LineState,
    language: Language,
    span: &'a Range<usize>,
}

impl Emitter<'_> {
    fn statements(&mut self, all: &[Statement], context: &Context) -> Result<(), ShellError> {
        let (mut before, mut input) = (Vec::new(), Vec::new());
        for statement in all {
            let first = self.state.script.commands.len();
            if !statement.piped {
                (before, input) = (Vec::new(), Vec::new());
            }
            let size: usize = input.iter().map(|word: &Word| 32 + word.text().len()).sum();
            self.state.spend(size / 512)?;
            self.statement(statement, &input, &Context { input: before, ..context.clone() })?;
            before = self.state.since(first);
            if self.language == Language::PowerShell {
                input = cmdlets::output(statement, input);
            }
        }
        Ok(())
    }

    /// `input` is what the pipeline gives the statement, where the line spells that out.
    fn statement(
        &mut self,
        statement: &Statement,
        input: &[Word],
        context: &Context,
    ) -> Result<(), ShellError> {
        self.state.definitions.functions.extend(statement.defines.clone());
        let mut arguments = statement.arguments.clone();
        if let Some(program) = arguments.first_mut().and_then(|words| words.first_mut()) {
            let known = self.state.definitions.windows_aliases.get(&program.text().to_lowercase());
            *program = known.unwrap_or(program).with_slashes();
        }
        let name = arguments.first().and_then(|words| words.first()?.literal());
        let name = name.unwrap_or_default().to_lowercase();
        let builtin = match self.language {
            Language::PowerShell => cmdlets::find(&name, &arguments, input, statement.piped)
                .or_else(|| cmd_builtins::program(&name, &arguments)),
            Language::Cmd => cmd_builtins::find(&name, &arguments),
        };
        let (words, meaning) = match builtin {
            Some(Builtin { written, meaning }) => (written, Some(meaning)),
            None => (arguments.concat().into_iter().map(Word::or_with_slashes).collect(), None),
        };
        let redirects = statement.redirects.iter().map(|redirect| Redirect {
            kind: redirect.kind,
            target: self.placed(redirect.target.with_slashes()),
        });
        let command = Command {
            span: self.span.clone(),
            words: words.into_iter().map(|word| self.placed(word)).collect(),
            redirects: redirects.collect(),
            wrapper: meaning.is_some() || self.state.definitions.functions.contains(&name),
            ..Command::default()
        };
        let is_empty = command.words.is_empty() && command.redirects.is_empty();
        let index = (!is_empty).then(|| self.state.add(command, context)).transpose()?;
        if statement.piped && !input.is_empty() {
            self.state.replace("_", self.all_placed(input.to_vec()));
        }
        let inner = index.map_or_else(|| context.clone(), |index| context.computing(index));
        self.statements(&statement.inner, &inner.deeper()?)?;
        if let Some(name) = &statement.assigns {
            let values = cmdlets::output_of_all(&statement.inner);
            let values = if values.is_empty() { vec![Word::unknown(0..0)] } else { values };
            let values = values.into_iter().map(Word::or_with_slashes).collect();
            self.state.set(name, self.all_placed(values));
        }
        match (index, meaning) {
            (Some(index), Some(meaning)) => self.meaning(meaning, &context.run_by(index)),
            (Some(index), None) => self.state.follow(index, context),
            (None, _) => Ok(()),
        }
    }

    fn meaning(&mut self, meaning: Meaning, context: &Context) -> Result<(), ShellError> {
        match meaning {
            Meaning::Nothing => Ok(()),
            Meaning::Command(mut words) => {
                words.iter_mut().take(1).for_each(Word::mark_as_builtin);
                self.state.inner_command(self.all_placed(words), self.span, context)
            }
            Meaning::Starts(words) => {
                let arguments = words.into_iter().map(|word| vec![word]).collect();
                self.statement(
                    &Statement { arguments, ..Statement::default() },
                    &[],
                    &context.deeper()?,
                )
            }
            Meaning::Evaluates(text) => {
                let text = self.state.resolve(text);
                self.state.windows_script(Language::PowerShell, &text, self.span, context)
            }
            Meaning::Alias(name, program) => {
                self.state.definitions.windows_aliases.insert(name.text().to_lowercase(), program);
                Ok(())
            }
        }
    }

    fn placed(&self, mut word: Word) -> Word {
        word.span = self.span.clone();
        word
    }

    fn all_placed(&self, words: Vec<Word>) -> Vec<Word> {
        words.into_iter().map(|word| self.placed(word)).collect()
    }
}

/// Appends a variable to `word`, under the name that a POSIX shell has for it.
fn push_variable(word: &mut Word, name: &str, may_split: bool) {
    word.push(&format!("${{{}}}", variable_name(name)), Origin::Computed(may_split));
}

/// A variable's name without its scope, and in capitals, because neither shell minds its case.
fn variable_name(name: &str) -> String {
    let name = name.rsplit(':').next().unwrap_or(name).to_uppercase();
    let usual = match name.as_str() {
        "USERPROFILE" => "HOME",
        "CD" => "PWD",
        "PSITEM" => "_",
        _ => return name,
    };
    usual.to_owned()
}

/// A redirection to or from `target`, unless that is the null device.
fn redirect(kind: RedirectKind, target: Word) -> Option<Redirect> {
    let is_null = target.text().eq_ignore_ascii_case("nul") || target.text() == "${NULL}";
    (!is_null).then_some(Redirect { kind, target })
}

/// The words of `text`, which are separated by spaces.
fn words(text: &str) -> Vec<Word> {
    text.split_whitespace().map(Word::quoted).collect()
}
