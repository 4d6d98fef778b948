//! Reads a `cmd` line into statements.

use super::{Statement, Stop, push_variable, redirect};
use crate::shell::word::Origin;
use crate::shell::{RedirectKind, Word, listed};

/// Adds the statements of `line` to `found`.
pub(super) fn read(line: &str, found: &mut Vec<Statement>) -> Result<(), Stop> {
    let mut reader = Reader { rest: without_outer_quotes(line.trim()), open_groups: 0 };
    let mut statement = Statement::default();
    loop {
        reader.rest = reader.rest.trim_start_matches([' ', '\t', '\r']);
        let at_start = statement.arguments.is_empty();
        if reader.rest.is_empty() {
            found.push(statement);
            return Ok(());
        } else if let Some(piped) = reader.separator() {
            found.push(std::mem::replace(
                &mut statement,
                Statement { piped, ..Statement::default() },
            ));
        } else if at_start && reader.eat("(") {
            reader.open_groups += 1;
        } else if at_start && reader.eat("@") {
            // It only keeps the command from being echoed.
        } else if !reader.redirection(&mut statement)? {
            let word = reader.word();
            if !at_start || !reader.keyword(&word, found)? {
                statement.arguments.push(vec![word]);
            }
        }
    }
}

/// `cmd /c` takes one pair of quotes off a line that is quoted as a whole.
fn without_outer_quotes(line: &str) -> &str {
    let inner = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| inner.starts_with('"') || !inner.contains('"')).unwrap_or(line)
}

struct Reader<'a> {
    rest: &'a str,
    open_groups: usize,
}

impl Reader<'_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Passes over what ends a command, and says whether it is a pipe.
    fn separator(&mut self) -> Option<bool> {
        if self.open_groups > 0 && self.eat(")") {
            self.open_groups -= 1;
            return Some(false);
        }
        let ends = ["&&", "||", "&", "\n"].iter().any(|end| self.eat(end));
        (ends || self.eat("|")).then_some(!ends)
    }

    /// If `word` is a keyword, passes over what lies between it and the command that it governs.
    fn keyword(&mut self, word: &Word, found: &mut Vec<Statement>) -> Result<bool, Stop> {
        let next = |reader: &mut Self| reader.word().text().to_lowercase();
        match word.text().to_lowercase().as_str() {
            "else" | "do" | "call" => {}
            name if name == "rem" || name.starts_with(':') => {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            }
            "if" => {
                let mut first = next(self);
                while listed("/i not", &first) {
                    first = next(self);
                }
                let is_test = listed("exist defined errorlevel cmdextversion", &first);
                let operator = if is_test || first.contains("==") { first } else { next(self) };
                if !operator.contains("==") || (operator.ends_with("==") && !self.follows_empty()) {
                    next(self);
                }
            }
            "for" => found.push(self.for_set()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether a group comes next, so that a comparison such as `"%1"==""` is complete.
    fn follows_empty(&self) -> bool {
        self.rest.trim_start().starts_with('(')
    }

    /// Reads the `%f in (a b)` of a `for`. A set in quotes, as in `('git status')`, is a command.
    fn for_set(&mut self) -> Result<Statement, Stop> {
        let (head, rest) = self.rest.split_once('(').ok_or(Stop::Syntax)?;
        let (set, rest) = rest.split_once(')').ok_or(Stop::Syntax)?;
        self.rest = rest;
        let name = head.rsplit_once('%').and_then(|(_, name)| name.get(..1));
        let mut inner = Vec::new();
        match set.trim().strip_prefix(['\'', '`']) {
            Some(command) => read(command.trim_end_matches(['\'', '`']), &mut inner)?,
            None => {
                let value = super::words(&set.replace(['"', ','], " "));
                let value = value.iter().map(Word::as_wildcard_path).collect();
                inner.push(Statement { value, ..Statement::default() });
            }
        }
        Ok(Statement { assigns: name.map(str::to_uppercase), inner, ..Statement::default() })
    }

    /// Reads a redirection, if one comes next.
    fn redirection(&mut self, statement: &mut Statement) -> Result<bool, Stop> {
        let rest = self.rest.strip_prefix(|c: char| c.is_ascii_digit()).unwrap_or(self.rest);
        let kind = match rest.chars().next() {
            Some('>') => RedirectKind::Write,
            Some('<') => RedirectKind::Read,
            _ => return Ok(false),
        };
        self.rest = rest.trim_start_matches(['<', '>']);
        let is_descriptor = self.eat("&");
        let target = self.word();
        if target.text().is_empty() {
            return Err(Stop::Syntax);
        }
        statement.redirects.extend(redirect(kind, target).filter(|_| !is_descriptor));
        Ok(true)
    }

    fn word(&mut self) -> Word {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
        let (mut word, mut quoted) = (Word::default(), false);
        while let Some(c) = self.rest.chars().next() {
            let ends = " \t\r&|<>".contains(c) || (c == ')' && self.open_groups > 0);
            if c == '\n' || (ends && !quoted) {
                break;
            }
            self.rest = &self.rest[c.len_utf8()..];
            match c {
                '"' => quoted = !quoted,
                '^' if !quoted => {
                    let length = self.rest.chars().next().map_or(0, char::len_utf8);
                    word.push(self.rest[..length].trim_matches('\n'), Origin::Quoted);
                    self.rest = &self.rest[length..];
                }
                '%' | '!' if self.variable(c, &mut word, !quoted) => {}
                _ => {
                    let origin = if quoted { Origin::Quoted } else { Origin::Bare };
                    word.push(c.encode_utf8(&mut [0; 4]), origin);
                }
            }
        }
        word
    }

    /// Reads the rest of `%NAME%`, `!NAME!` or a loop's `%f`, if one comes next.
    fn variable(&mut self, mark: char, word: &mut Word, may_split: bool) -> bool {
        let text = self.rest.strip_prefix('%').unwrap_or(self.rest);
        let after = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &text[..text.len() - after.len()];
        self.rest = match after.strip_prefix(mark) {
            Some(rest) if !name.is_empty() => rest,
            _ if mark == '%' && name.len() == 1 => after,
            _ => return false,
        };
        push_variable(word, name, may_split);
        true
    }
}
