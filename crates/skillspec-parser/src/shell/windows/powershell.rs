//! Reads PowerShell into statements.
//!
//! Commands are read in full. An expression is only searched for the commands in its brackets and
//! strings, and for the .NET methods that touch files and hosts.

use super::{Argument, Statement, Stop, cmdlets, push_variable, redirect, variable_name};
use crate::shell::word::Origin;
use crate::shell::{MAX_DEPTH, RedirectKind, Word, listed};

/// The keywords that are followed by conditions and blocks.
const CLAUSES: &str = "if elseif else while do until for switch default try catch finally trap param begin process \
    end clean dynamicparam data class enum using break continue";
/// The keywords that are followed by a statement.
const LEADING: &str = "return throw exit";

/// Adds the statements of `script` to `found`, as far as it can be read.
pub(super) fn read(script: &str, found: &mut Vec<Statement>) -> Result<(), Stop> {
    let mut reader = Reader { rest: script, depth: 0 };
    reader.statements(found, false)?;
    if reader.rest.is_empty() { Ok(()) } else { Err(Stop::Syntax) }
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<&'a str, Stop> {
        let length = self.rest.chars().next().ok_or(Stop::Syntax)?.len_utf8();
        Ok(self.take(length))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    /// The text before `end`, which is passed over too.
    fn take_until(&mut self, end: &str) -> Result<&'a str, Stop> {
        let (taken, rest) = self.rest.split_once(end).ok_or(Stop::Syntax)?;
        self.rest = rest;
        Ok(taken)
    }

    /// Passes over spaces, comments and escaped line breaks.
    fn blanks(&mut self) -> Result<(), Stop> {
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            if self.eat("<#") {
                self.take_until("#>")?;
            } else if self.eat("#") {
                self.take_while(|c| c != '\n');
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return Ok(());
            }
        }
    }

    fn at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with([';', '\n', '|', '&', ')', '}'])
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        if self.depth == MAX_DEPTH {
            return Err(Stop::TooDeep);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads up to a closing bracket or the end. In a hash table, each statement starts with a key.
    fn statements(&mut self, found: &mut Vec<Statement>, is_table: bool) -> Result<(), Stop> {
        let mut piped = false;
        loop {
            self.blanks()?;
            if self.rest.is_empty() || self.rest.starts_with([')', '}']) {
                return Ok(());
            } else if self.eat(";") || self.eat("&&") || self.eat("||") {
                piped = false;
            } else if self.eat("|") {
                piped = true;
            } else if !self.eat("\n") {
                let mut statement = Statement { piped, ..Statement::default() };
                let read = if is_table && !piped {
                    self.expression(&mut statement)
                } else {
                    self.statement(&mut statement)
                };
                found.push(statement);
                read?;
                piped = false;
                // A single `&` after a command sends it to the background.
                let _ = self.rest.starts_with("&&") || self.eat("&");
            }
        }
    }

    fn statement(&mut self, statement: &mut Statement) -> Result<(), Stop> {
        if self.eat("&") || self.eat(". ") {
            self.blanks()?;
            let is_block = self.rest.starts_with('{');
            return if is_block { self.expression(statement) } else { self.command(statement) };
        }
        let start = self.rest;
        let keyword = self.take_while(|c| !c.is_whitespace() && !"(){};|".contains(c));
        let keyword = keyword.to_ascii_lowercase();
        self.blanks()?;
        let is_number = keyword.starts_with(|c: char| c.is_ascii_digit())
            && !keyword.contains(|c: char| c.is_alphabetic() || c == '\\');
        match keyword.as_str() {
            "function" | "filter" => {
                let name = self.take_while(|c| !c.is_whitespace() && !"({".contains(c));
                statement.defines = Some(name.to_lowercase());
                self.clause(statement)
            }
            "foreach" if !statement.piped => self.clause(statement),
            name if listed(CLAUSES, name) => self.clause(statement),
            name if listed(LEADING, name) => self.rest_of_statement(statement),
            _ => {
                self.rest = start;
                let starts_value = ['$', '(', '{', '@', '[', '\'', '"', '-', '+', '!', ','];
                if is_number || start.starts_with(starts_value) {
                    self.expression(statement)
                } else {
                    self.command(statement)
                }
            }
        }
    }

    /// Reads what follows an `=` or a `return`, as the last of the inner statements of `outer`.
    fn rest_of_statement(&mut self, outer: &mut Statement) -> Result<(), Stop> {
        let mut piped = false;
        loop {
            self.blanks()?;
            if self.at_end() && (!self.rest.starts_with('&') || self.rest.starts_with("&&")) {
                return Ok(());
            }
            let mut statement = Statement { piped, ..Statement::default() };
            let read = self.nested(|reader| reader.statement(&mut statement));
            outer.inner.push(statement);
            read?;
            piped = !self.rest.starts_with("||") && self.eat("|");
            if !piped {
                return Ok(());
            }
            self.take_while(char::is_whitespace);
        }
    }

    /// Reads what follows a keyword such as `if`, up to the end of its block.
    fn clause(&mut self, statement: &mut Statement) -> Result<(), Stop> {
        loop {
            self.blanks()?;
            if self.at_end() {
                return Ok(());
            }
            let is_block = self.rest.starts_with('{');
            self.term(statement)?;
            if is_block {
                return Ok(());
            }
        }
    }

    fn expression(&mut self, statement: &mut Statement) -> Result<(), Stop> {
        let (mut values, mut only_values) = (Vec::new(), true);
        loop {
            self.blanks()?;
            if self.at_end() {
                statement.value = if only_values { values } else { Vec::new() };
                return Ok(());
            }
            if self.eat("=") || self.eat("in ") {
                let variable = values
                    .last()
                    .and_then(|word: &Word| word.pieces().next()?.variable().map(str::to_owned));
                statement.assigns = variable;
                self.take_while(char::is_whitespace);
                return self.rest_of_statement(statement);
            }
            if !self.redirection(statement)? && !self.eat(",") {
                let term = self.term(statement)?;
                only_values &= !term.is_empty();
                values.extend(term);
            }
        }
    }

    /// Reads one term or operator of an expression, and gives its words if it is a value.
    fn term(&mut self, statement: &mut Statement) -> Result<Vec<Word>, Stop> {
        if self.rest.starts_with(['$', '(', '{', '@', '\'', '"']) {
            let mut word = Word::default();
            let list = self.piece(&mut word, statement)?;
            return Ok(if list.is_empty() { vec![word] } else { list });
        }
        let name = self.take_while(|c| c.is_alphanumeric() || "_.:[]".contains(c));
        if name.is_empty() {
            self.next()?;
        } else if self.rest.starts_with('(') {
            self.call(name, statement)?;
        }
        Ok(Vec::new())
    }

    /// Reads the arguments of a method such as `[IO.File]::Delete`, or of an attribute.
    fn call(&mut self, method: &str, statement: &mut Statement) -> Result<(), Stop> {
        self.eat("(");
        let mut arguments: Vec<Argument> = vec![Vec::new()];
        let mut is_computed = false;
        self.nested(|reader| {
            loop {
                reader.blanks()?;
                if reader.eat(")") {
                    return Ok(());
                } else if reader.eat(",") {
                    arguments.push(Vec::new());
                    is_computed = false;
                } else if !reader.eat("\n") {
                    let term = reader.term(statement)?;
                    let last = arguments.len() - 1;
                    is_computed |= term.is_empty() || !arguments[last].is_empty();
                    arguments[last] = if is_computed { vec![Word::unknown(0..0)] } else { term };
                }
            }
        })?;
        if let Some(arguments) = cmdlets::for_method(method, arguments) {
            statement.inner.push(Statement { arguments, ..Statement::default() });
        }
        Ok(())
    }

    fn command(&mut self, statement: &mut Statement) -> Result<(), Stop> {
        let mut continues_list = false;
        loop {
            self.blanks()?;
            if self.at_end() {
                return Ok(());
            } else if self.eat(",") {
                continues_list = true;
                self.take_while(char::is_whitespace);
            } else if !self.eat("--% ") && !self.redirection(statement)? {
                let words = self.argument(statement)?;
                match statement.arguments.last_mut().filter(|_| continues_list) {
                    Some(list) => list.extend(words),
                    None => statement.arguments.push(words),
                }
                continues_list = false;
            }
        }
    }

    /// Reads a redirection, if one comes next.
    fn redirection(&mut self, statement: &mut Statement) -> Result<bool, Stop> {
        let stream = self.rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '*');
        let Some(rest) = stream.unwrap_or(self.rest).strip_prefix('>') else { return Ok(false) };
        self.rest = rest;
        if self.eat("&") {
            self.next()?;
            return Ok(true);
        }
        self.eat(">");
        self.blanks()?;
        if self.at_end() {
            return Err(Stop::Syntax);
        }
        let targets = self.argument(statement)?.into_iter();
        statement.redirects.extend(targets.filter_map(|to| redirect(RedirectKind::Write, to)));
        Ok(true)
    }

    fn argument(&mut self, statement: &mut Statement) -> Result<Vec<Word>, Stop> {
        let (mut word, mut list) = (Word::default(), Vec::new());
        let is_group = self.rest.starts_with(['(', '{']) || self.rest.starts_with("@(");
        while !self.at_end() && !self.rest.starts_with(|c: char| c.is_whitespace() || c == ',') {
            if self.rest.starts_with(['(', '{']) && !is_group && !word.text().is_empty() {
                break;
            }
            list = self.piece(&mut word, statement)?;
            if is_group && !self.rest.starts_with(['.', '[', '(']) {
                break;
            }
        }
        Ok(if is_group && !list.is_empty() { list } else { vec![word] })
    }

    /// Appends a string, a variable, a bracket or one character to `word`. For a bracket, it gives
    /// the words that the bracket is known to stand for.
    fn piece(&mut self, word: &mut Word, statement: &mut Statement) -> Result<Vec<Word>, Stop> {
        let starts_word = word.text().is_empty();
        if ["$(", "(", "{"].iter().any(|open| self.rest.starts_with(open))
            || (starts_word && (self.rest.starts_with("@(") || self.rest.starts_with("@{")))
        {
            return self.bracket(word, statement, true);
        }
        match self.next()? {
            "'" => loop {
                word.push(self.take_until("'")?, Origin::Quoted);
                if !self.eat("'") {
                    break;
                }
                word.push("'", Origin::Quoted);
            },
            "\"" => self.expanding("\"", word, statement)?,
            "@" if starts_word && self.eat("'") => {
                word.push(self.take_until("\n'@")?.trim(), Origin::Quoted);
            }
            "@" if starts_word && self.eat("\"") => self.expanding("\n\"@", word, statement)?,
            "@" if starts_word && self.is_splat() => {
                push_variable(word, self.take_while(|c| c.is_alphanumeric() || c == '_'), true);
            }
            "$" => self.variable(word, true)?,
            "`" => word.push(self.next().unwrap_or_default(), Origin::Quoted),
            other => word.push(other, Origin::Bare),
        }
        Ok(Vec::new())
    }

    /// Whether what follows an `@` is a variable's name, and not a package such as `@types/node`.
    fn is_splat(&self) -> bool {
        let after = self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        after.len() < self.rest.len() && !after.starts_with(['/', '-', '.'])
    }

    /// Reads the rest of a string in which variables are expanded.
    fn expanding(
        &mut self,
        end: &str,
        word: &mut Word,
        statement: &mut Statement,
    ) -> Result<(), Stop> {
        loop {
            if end == "\"" && self.eat("\"\"") {
                word.push("\"", Origin::Quoted);
            } else if self.eat(end) {
                return Ok(());
            } else if self.rest.starts_with("$(") {
                self.bracket(word, statement, false)?;
            } else if self.eat("$") {
                self.variable(word, false)?;
            } else if self.eat("`n") {
                word.push("\n", Origin::Quoted);
            } else {
                self.eat("`");
                word.push(self.next()?, Origin::Quoted);
            }
        }
    }

    /// Reads the name after a `$`.
    fn variable(&mut self, word: &mut Word, is_bare: bool) -> Result<(), Stop> {
        let name = if self.eat("{") {
            self.take_until("}")?
        } else {
            self.take_while(|c| c.is_alphanumeric() || c == '_' || c == ':')
        };
        match variable_name(name).as_str() {
            "" => word.push(&format!("${name}"), Origin::Quoted),
            "TRUE" | "FALSE" => word.push(&name.to_lowercase(), Origin::Quoted),
            // A string stays one argument, whatever spaces it holds.
            usual => push_variable(word, name, is_bare && usual == "ARGS"),
        }
        // These properties of a file or a folder are its path.
        let _ = is_bare && (self.eat(".FullName") || self.eat(".Path"));
        Ok(())
    }

    fn bracket(
        &mut self,
        word: &mut Word,
        statement: &mut Statement,
        may_split: bool,
    ) -> Result<Vec<Word>, Stop> {
        let is_table = self.rest.starts_with("@{");
        let _ = self.eat("$") || self.eat("@");
        let close = if self.next()? == "{" { "}" } else { ")" };
        let mut inner = Vec::new();
        let read = self.nested(|reader| reader.statements(&mut inner, is_table));
        let output = if close == ")" { cmdlets::output_of_all(&inner) } else { Vec::new() };
        statement.inner.append(&mut inner);
        read?;
        if !self.eat(close) {
            return Err(Stop::Syntax);
        }
        match &output[..] {
            [only] => word.extend(only),
            _ => word.push("$(…)", Origin::Computed(may_split && close == ")")),
        }
        Ok(output)
    }
}
