//! Names that a line gives to shell text and may then run: aliases, and scripts that it writes.

use std::collections::{BTreeMap, BTreeSet};

use super::wrappers::{git_alias, git_subcommand, requoted};
use super::{Command, RedirectKind, Word};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Alias(String),
    GitAlias(String),
    File(String),
}

/// A definition that a command uses. It is out of force until it is put back, so
/// `alias ls='ls -l'` expands once.
pub(super) struct UsedDefinition {
    name: Name,
    /// The text, then the arguments that follow it.
    pub(super) script: Vec<Word>,
}

#[derive(Default)]
pub(super) struct Definitions {
    texts: BTreeMap<Name, String>,
    /// The programs that PowerShell aliases stand for, by the alias in lower case.
    pub(super) windows_aliases: BTreeMap<String, Word>,
    /// The names of PowerShell functions, in lower case.
    pub(super) functions: BTreeSet<String>,
}

impl Definitions {
    /// `output` gives what the command prints, where the line spells that out.
    pub(super) fn note(&mut self, command: &Command, output: impl FnOnce() -> Option<Word>) {
        match (command.program(), git_subcommand(command.args())) {
            (Some("alias"), _) => {
                let pairs = command.args().iter().filter_map(|word| word.text().split_once('='));
                self.texts
                    .extend(pairs.map(|(name, text)| (Name::Alias(name.into()), text.into())));
            }
            (Some("git"), Some(("config", [.., key, value]))) => {
                let name =
                    key.text().strip_prefix("alias.").map(|name| Name::GitAlias(name.into()));
                self.texts.extend(name.map(|name| (name, git_alias(value.text()))));
            }
            _ => {
                let written = command.redirects.iter().find(|to| to.kind == RedirectKind::Write);
                if let Some((file, text)) = written.and_then(|to| Some((&to.target, output()?))) {
                    let script = self.texts.entry(file_name(file)).or_default();
                    script.extend([text.text(), "\n"]);
                }
            }
        }
    }

    pub(super) fn take(&mut self, command: &Command) -> Option<UsedDefinition> {
        let program = command.words.first().filter(|_| !self.texts.is_empty())?;
        let git = git_subcommand(command.args()).filter(|_| command.program() == Some("git"));
        let names = [
            Some((Name::Alias(program.text().into()), command.args())),
            git.map(|(name, args)| (Name::GitAlias(name.into()), args)),
            Some((file_name(program), &[][..])),
        ];
        names.into_iter().flatten().find_map(|(name, args)| {
            let text = self.texts.remove(&name).filter(|text| is_shell(text))?;
            let script = [Word::quoted(&text)].into_iter().chain(args.iter().map(requoted));
            Some(UsedDefinition { name, script: script.collect() })
        })
    }

    pub(super) fn put_back(&mut self, used: UsedDefinition) {
        self.texts.insert(used.name, used.script[0].text().to_owned());
    }
}

fn file_name(path: &Word) -> Name {
    Name::File(path.text().trim_start_matches("./").to_owned())
}

fn is_shell(text: &str) -> bool {
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    interpreter.is_none_or(|line| line.split_whitespace().any(|word| word.ends_with("sh")))
}
