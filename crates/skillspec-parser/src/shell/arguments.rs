//! Splits a command's arguments into options and operands, as `getopt` would.

use super::{Word, listed};

/// An option or an operand of a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Argument<'a> {
    /// An option. A cluster such as `-rf` gives one for each letter.
    Option {
        /// Its name with its dashes, such as `-f` or `--force`.
        name: String,
        /// What follows its `=`, or the next word if the option is known to take a value.
        value: Option<Word>,
    },
    /// Any other word, and every word after `--`.
    Operand(&'a Word),
}

/// An iterator over the [`Argument`]s of a command.
#[derive(Debug, Clone)]
pub struct Arguments<'a> {
    words: &'a [Word],
    valued: &'a str,
    /// The offset of the next letter while inside a cluster such as `-anm`.
    letter: usize,
    ended: bool,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value, separated by spaces: `"-m --message"`.
    pub fn new(words: &'a [Word], valued: &'a str) -> Self {
        Self { words, valued, letter: 0, ended: false }
    }

    /// Changes which options take a value, for the arguments of a subcommand.
    pub fn set_valued(&mut self, valued: &'a str) {
        self.valued = valued;
    }

    /// The words not yet read in full.
    pub fn rest(&self) -> &'a [Word] {
        self.words
    }

    /// Whether `--` has ended the options.
    pub fn ended(&self) -> bool {
        self.ended
    }

    fn pop(&mut self) -> Option<&'a Word> {
        self.letter = 0;
        let (first, rest) = self.words.split_first()?;
        self.words = rest;
        Some(first)
    }

    fn whole(&mut self, word: &Word, name: &str) -> Argument<'a> {
        self.pop();
        let value = if word.prefix().len() > name.len() {
            Some(word.skip(name.len() + 1))
        } else {
            listed(self.valued, name).then(|| self.pop().cloned()).flatten()
        };
        Argument::Option { name: name.to_owned(), value }
    }

    fn next_letter(&mut self, word: &Word) -> Argument<'a> {
        let start = self.letter.max(1);
        let letter = word.text()[start..].chars().next().unwrap_or('-');
        let (name, end) = (format!("-{letter}"), start + letter.len_utf8());
        let known = word.prefix().len();
        let mut value = None;
        if listed(self.valued, &name) {
            self.pop();
            let attached = end < word.text().len();
            value = if attached { Some(word.skip(end)) } else { self.pop().cloned() };
        } else if end >= known {
            self.pop();
        } else if word.text()[end..].starts_with('=') {
            self.pop();
            value = Some(word.skip(end + 1));
        } else {
            self.letter = end;
        }
        Argument::Option { name, value }
    }
}

impl<'a> Iterator for Arguments<'a> {
    type Item = Argument<'a>;

    fn next(&mut self) -> Option<Argument<'a>> {
        if !self.ended && self.words.first()?.literal() == Some("--") {
            self.ended = true;
            self.pop();
        }
        let word = self.words.first()?;
        if self.letter > 0 {
            return Some(self.next_letter(word));
        }
        let prefix = word.prefix();
        let name = prefix.split_once('=').map_or(prefix, |(name, _)| name);
        let clustered = !name.starts_with("--") && (name.len() == 2 || !listed(self.valued, name));
        if self.ended
            || name.len() < 2
            || !name.starts_with('-')
            || name[1..].starts_with(char::is_whitespace)
        {
            self.pop().map(Argument::Operand)
        } else if clustered && name.len() <= 256 {
            Some(self.next_letter(word))
        } else {
            Some(self.whole(word, name))
        }
    }
}
