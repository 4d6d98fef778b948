//! What is known while a line is read: its commands so far, and the variables, directory and
//! aliases that they leave for those after them.

use std::collections::BTreeMap;

use super::definitions::Definitions;
use super::{
    Argument, Arguments, Command, MAX_DEPTH, RedirectKind, Script, ShellError, Word, wrappers,
};

/// The most work that the parser may spend on a line and all its inner scripts, in its own steps.
const FUEL: usize = 40_000;
const MAX_COMMANDS: usize = 20_000;
/// How many commands of a pipeline stage, and how many `cd`s, each command remembers.
const MAX_REMEMBERED: usize = 16;

/// Where a command stands among the others.
#[derive(Debug, Clone, Default)]
pub(super) struct Context {
    pub(super) parent: Option<usize>,
    pub(super) wrapped: bool,
    pub(super) input: Vec<usize>,
    pub(super) depth: usize,
}

impl Context {
    pub(super) fn deeper(&self) -> Result<Self, ShellError> {
        // One level of nesting is up to three nodes of the tree.
        (self.depth < 3 * MAX_DEPTH)
            .then(|| Self { depth: self.depth + 1, ..self.clone() })
            .ok_or(ShellError::TooDeep)
    }

    /// The context of a substitution in the words of command `parent`.
    pub(super) fn computing(&self, parent: usize) -> Self {
        Self { parent: Some(parent), wrapped: false, input: Vec::new(), depth: self.depth + 2 }
    }

    /// The context of a command that command `parent` runs.
    pub(super) fn run_by(&self, parent: usize) -> Self {
        Self {
            parent: Some(parent),
            wrapped: true,
            input: self.input.clone(),
            depth: self.depth + 2,
        }
    }
}

pub(super) struct LineState {
    pub(super) script: Script,
    pub(super) fuel: usize,
    pub(super) directories: Vec<Word>,
    variables: BTreeMap<String, Vec<Word>>,
    pub(super) definitions: Definitions,
    /// Whether the file system ignores the case of a program's name.
    ignores_case: bool,
}

impl LineState {
    pub(super) fn new(ignores_case: bool) -> Self {
        Self {
            ignores_case,
            script: Script::default(),
            fuel: FUEL,
            directories: Vec::new(),
            variables: BTreeMap::new(),
            definitions: Definitions::default(),
        }
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), ShellError> {
        self.fuel = self.fuel.checked_sub(steps).ok_or(ShellError::TooIntricate)?;
        Ok(())
    }

    /// The indexes of the commands from `first` on, or of the last few of them.
    pub(super) fn since(&self, first: usize) -> Vec<usize> {
        let end = self.script.commands.len();
        (first.max(end.saturating_sub(MAX_REMEMBERED))..end).collect()
    }

    /// Notes values that `name` may have. Earlier ones stay, as either branch of an `if` may have run.
    pub(super) fn set(&mut self, name: &str, values: Vec<Word>) {
        let values: Vec<Word> =
            values.into_iter().flat_map(|value| self.resolve(value).values().to_vec()).collect();
        let known = self.variables.entry(name.to_owned()).or_default();
        known.extend(values);
        known.truncate(256);
    }

    /// Like [`Self::set`], for a variable whose earlier values cannot come back.
    pub(super) fn replace(&mut self, name: &str, values: Vec<Word>) {
        self.variables.remove(name);
        self.set(name, values);
    }

    pub(super) fn resolve(&self, word: Word) -> Word {
        word.resolved(|name| self.variables.get(name).map(Vec::as_slice))
    }

    pub(super) fn add(
        &mut self,
        mut command: Command,
        context: &Context,
    ) -> Result<usize, ShellError> {
        let targets =
            command.redirects.iter_mut().filter(|redirect| redirect.kind != RedirectKind::Text);
        let mut size = self.directories.iter().map(|word| word.text().len()).sum::<usize>();
        for word in command.words.iter_mut().chain(targets.map(|redirect| &mut redirect.target)) {
            *word = self.resolve(std::mem::take(word));
            size += word.values().iter().map(|value| 32 + value.text().len()).sum::<usize>();
            self.spend(size / 512)?;
            size %= 512;
        }
        if self.script.commands.len() == MAX_COMMANDS {
            return Err(ShellError::TooIntricate);
        }
        if let Some(program) = command.words.first_mut().filter(|_| self.ignores_case) {
            program.lower_base_name();
        }
        command.parent = context.parent;
        command.wrapped = context.wrapped;
        command.piped_from.clone_from(&context.input);
        command.directories.clone_from(&self.directories);
        self.script.commands.push(command);
        Ok(self.script.commands.len() - 1)
    }

    /// Notes the variables, directory and definitions that command `index` sets, and returns it.
    pub(super) fn apply(&mut self, index: usize) -> Command {
        self.substitute(index);
        let command = self.script.commands[index].clone();
        self.assign(&command);
        self.change_directory(&command);
        self.definitions.note(&command, || output_of(&command));
        command
    }

    /// Gives an argument such as `$(find . -name a)` what its command may print, as further
    /// possible values.
    fn substitute(&mut self, index: usize) {
        let [outer, inner] = &mut self.script.commands[index..] else { return };
        let Some(output) = output_of(inner) else { return };
        let holds = |word: &&mut Word| {
            let whole = word.prefix().is_empty() && word.pieces().count() == 1;
            whole && word.text().starts_with("$(") && word.span.contains(&inner.span.start)
        };
        if let Some(word) = outer.words.iter_mut().skip(1).find(holds) {
            let printed = output.text().split_whitespace().filter(|_| word.may_split());
            let whole = (!word.may_split()).then_some(output.text());
            let values = printed.chain(whole).map(Word::quoted).chain([word.clone()]).collect();
            *word = std::mem::take(word).with_values(values);
        }
    }

    fn assign(&mut self, command: &Command) {
        let assignments = match command.program() {
            None if command.words.is_empty() => command.assignments.clone(),
            Some("export" | "local" | "declare" | "readonly" | "typeset") => {
                command.args().iter().filter_map(Word::assignment).collect()
            }
            Some("read") => {
                let names = command.args().iter().filter_map(Word::literal);
                names.map(|name| (name.to_owned(), Word::unknown(command.span.clone()))).collect()
            }
            _ => return,
        };
        for (name, value) in assignments {
            self.set(&name, vec![value]);
        }
    }

    fn change_directory(&mut self, command: &Command) {
        let Some(program @ ("cd" | "pushd" | "popd")) = command.program() else { return };
        let target = Arguments::new(command.args(), "").find_map(|argument| match argument {
            Argument::Operand(word) => Some(word.clone()),
            Argument::Option { .. } => None,
        });
        if program == "popd" || target.as_ref().is_some_and(|word| word.text() == "-") {
            self.directories.pop();
        } else if self.directories.len() < MAX_REMEMBERED {
            self.directories.push(target.unwrap_or_else(|| Word::quoted("~")));
        } else {
            self.directories = vec![Word::unknown(command.span.clone())];
        }
    }

    /// The standard input of command `index`: its text where the line spells that out, nothing
    /// for a file, and an unknown word where another command computes it or someone may type it.
    pub(super) fn input_of(&self, index: usize) -> Option<Word> {
        let command = &self.script.commands[index];
        if let Some(redirect) =
            command.redirects.iter().rfind(|redirect| redirect.kind != RedirectKind::Write)
        {
            let target = &redirect.target;
            return match redirect.kind {
                RedirectKind::Text => Some(target.clone()),
                _ => target.text().starts_with("<(").then(|| Word::unknown(target.span.clone())),
            };
        }
        let unknown = || Some(Word::unknown(command.span.clone()));
        let shares_input = |parent: &usize| {
            let own = &command.piped_from;
            command.wrapped && (own.is_empty() || *own == self.script.commands[*parent].piped_from)
        };
        match (command.parent.filter(shares_input), command.piped_from.as_slice()) {
            (Some(parent), _) => self.input_of(parent),
            (None, [source]) => output_of(&self.script.commands[*source]).or_else(unknown),
            (None, _) => unknown(),
        }
    }
}

/// What a command prints, if that can be told from its words alone.
fn output_of(command: &Command) -> Option<Word> {
    let mut texts: Vec<&str> = command.args().iter().map(Word::text).collect();
    let found;
    match command.program()? {
        "cat" if texts.is_empty() => {
            let text =
                command.redirects.iter().rfind(|redirect| redirect.kind == RedirectKind::Text);
            return text.map(|redirect| redirect.target.clone());
        }
        "echo" => texts.retain(|text| !matches!(*text, "-e" | "-n")),
        "printf" if matches!(texts[..], ["%s" | "%s\\n", _]) => texts = texts.split_off(1),
        "printf" if texts.len() == 1 => {}
        "find" if !texts.contains(&"-printf") => {
            found = wrappers::found_files(command.args());
            texts = found.iter().map(Word::text).collect();
        }
        _ => return None,
    }
    let mut word = Word::quoted(&texts.join(" ").replace("\\n", "\n"));
    word.span = command.span.clone();
    (!texts.is_empty()).then_some(word)
}
