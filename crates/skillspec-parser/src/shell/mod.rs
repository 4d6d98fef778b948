//! Shell lines as the commands that they run.
//!
//! tree-sitter-bash finds the structure of a line. Words are then decoded from
//! the original text, and whatever runs another command (`sudo`, `sh -c`,
//! `xargs`, a heredoc fed to a shell) is followed to that command. So are the scripts
//! of `pwsh -Command` and `cmd /c`, which have readers of their own.

#[cfg(all(test, unix))]
mod against_bash;
mod arguments;
mod definitions;
mod heredoc;
mod launch;
mod lex;
mod patch;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod tree;
mod walk;
mod windows;
mod word;
mod wrappers;

use std::ops::Range;

pub use arguments::{Argument, Arguments};
pub use patch::patched_files;
#[doc(hidden)]
pub use patch::{TextEdit, patch_edits};
#[doc(hidden)]
pub use status::{Hidden, Stage, stages};
pub use word::{Piece, Word};

/// The longest line that [`parse`] reads.
pub const MAX_BYTES: usize = 256 * 1024;
/// How deeply groups, substitutions, wrappers and inner scripts may nest.
pub const MAX_DEPTH: usize = 64;

/// A line that is past a limit, and so was not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ShellError {
    /// It has more than [`MAX_BYTES`] bytes.
    #[error("the shell line is longer than {MAX_BYTES} bytes")]
    TooLong,
    /// It nests more than [`MAX_DEPTH`] levels deep.
    #[error("the shell line nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// Reading it would take too much work, or it has too many commands.
    #[error("the shell line is too intricate to read")]
    TooIntricate,
}

/// Every command of a line, inner ones included.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Script {
    /// The simple commands in the order they are written. Each comes before those that it runs or
    /// substitutes.
    pub commands: Vec<Command>,
    /// The first syntax error. With one, `commands` is a best effort.
    pub error: Option<Range<usize>>,
}

/// One simple command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    /// Its bytes in the line. Inside an inner script, those of the word that holds the script.
    pub span: Range<usize>,
    /// The program and its arguments; empty for a bare assignment or redirection.
    pub words: Vec<Word>,
    /// The `NAME=value` words before the program.
    pub assignments: Vec<(String, Word)>,
    /// Its redirections to and from files and text. A copy of a descriptor, such as `2>&1`, is left
    /// out.
    pub redirects: Vec<Redirect>,
    /// Whether it does nothing but run the commands that name it as their `parent`.
    pub wrapper: bool,
    /// The indexes in [`Script::commands`] of the pipeline stage before this one.
    pub piped_from: Vec<usize>,
    /// The index of the command that runs this one, or that has it in a substitution.
    pub parent: Option<usize>,
    /// Whether `parent` runs this command (`sudo X`), rather than taking its output (`echo $(X)`).
    pub wrapped: bool,
    /// The `cd` targets in force, in order.
    pub directories: Vec<Word>,
}

/// One redirection of a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redirect {
    /// The direction. `<>` gives two redirections, one of each.
    pub kind: RedirectKind,
    /// The file, or the text itself for [`RedirectKind::Text`].
    pub target: Word,
}

/// What a [`Redirect`] does with its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    /// Takes input from a file, as `<` does.
    Read,
    /// Creates, overwrites or appends to a file, as `>` and `>>` do.
    Write,
    /// A heredoc or here-string.
    Text,
}

const BUILTINS: &str = ". : [ [[ alias bg break builtin cd command continue declare dirs disown echo eval exec \
    exit export false fg getopts hash jobs kill let local mapfile popd printf pushd pwd read readarray readonly \
    return set shift shopt source test time trap true type typeset ulimit umask unalias unset wait";

impl Command {
    /// The program's base name (`git` for `/usr/bin/git` or `$BIN/git`), unless that is computed.
    pub fn program(&self) -> Option<&str> {
        self.words.first()?.base_name()
    }

    /// The words after the program.
    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether the shell itself provides the program.
    pub fn is_builtin(&self) -> bool {
        self.words.first().is_some_and(|program| {
            program.is_builtin() || program.literal().is_some_and(|name| listed(BUILTINS, name))
        })
    }
}

/// Reads a line, or a whole script, without running any of it.
pub fn parse(line: &str) -> Result<Script, ShellError> {
    parse_on(line, false)
}

/// Like [`parse`]. On a file system that `ignores_case`, `Git` and `git` are one program, so the
/// names of programs are given in lower case.
#[doc(hidden)]
pub fn parse_on(line: &str, ignores_case: bool) -> Result<Script, ShellError> {
    if line.len() > MAX_BYTES {
        return Err(ShellError::TooLong);
    }
    walk::script(line, ignores_case)
}

/// Whether `name` is in a list of names separated by spaces.
pub fn listed(list: &str, name: &str) -> bool {
    let (list, name) = (list.as_bytes(), name.as_bytes());
    let is_edge = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    // This is the hottest function of a hook, so it looks only where the first byte fits.
    let is_found = |at: usize| {
        is_edge(at + name.len()) && is_edge(at.wrapping_sub(1)) && list[at..].starts_with(name)
    };
    name.first().is_some_and(|first| memchr::memchr_iter(*first, list).any(is_found))
        && !name.iter().any(u8::is_ascii_whitespace)
}
