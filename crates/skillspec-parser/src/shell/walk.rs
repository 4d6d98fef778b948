//! Walks the syntax tree of a script and collects its simple commands.

use std::ops::Range;

use tree_sitter::Node;

use super::heredoc::{self, Heredoc};
use super::lex::{Lexer, Substitution, Words};
use super::state::{Context, LineState};
use super::tree::{self, TreeFacts, children, within};
use super::wrappers::{self, Inner};
use super::{Command, Redirect, RedirectKind, Script, ShellError, Word};

type Step = Result<(), ShellError>;

pub(super) fn script(line: &str, ignores_case: bool) -> Result<Script, ShellError> {
    let mut state = LineState::new(ignores_case);
    read(&mut state, line, None, &Context::default())?;
    Ok(state.script)
}

/// Adds the commands of a script. An inner script has a `holder`: the span of the word it came from.
pub(super) fn read(
    state: &mut LineState,
    whole: &str,
    holder: Option<Range<usize>>,
    context: &Context,
) -> Step {
    let heredocs = &heredoc::find(whole);
    let source = &heredoc::without_bodies(whole, heredocs);
    let tree = tree::parse(source, heredocs, &mut state.fuel)?;
    let mut walker =
        TreeWalker { facts: tree::facts(&tree, source), state, whole, source, heredocs, holder };
    let misread = tree::misread(&tree, heredocs).map(|heredoc| heredoc.operator.clone());
    if let Some(error) = walker.facts.error.clone().or(misread) {
        walker.fail(error);
    }
    walker.statement(tree.root_node(), Vec::new(), context)
}

struct TreeWalker<'a, 't> {
    state: &'a mut LineState,
    whole: &'a str,
    /// The script without the bodies of its heredocs.
    source: &'a str,
    heredocs: &'a [Heredoc],
    facts: TreeFacts<'t>,
    holder: Option<Range<usize>>,
}

/// The redirections of a command, with the arguments that the grammar wrongly puts inside them.
#[derive(Default)]
struct Redirections {
    redirects: Vec<Redirect>,
    substitutions: Vec<Substitution>,
    /// Arguments written after a redirection.
    arguments: Vec<Range<usize>>,
}

impl<'t> TreeWalker<'_, 't> {
    /// The grammar attaches a trailing redirection to a whole list or pipeline, so `redirects` are
    /// passed down to the last command, to which they belong.
    fn statement(&mut self, node: Node<'t>, redirects: Vec<Node<'t>>, context: &Context) -> Step {
        let context = &context.deeper()?;
        match node.kind() {
            "list" | "redirected_statement" | "negated_command" => {
                self.list(node, redirects, context)
            }
            "pipeline" => self.pipeline(node, redirects, context),
            "command" | "declaration_command" | "unset_command" | "variable_assignments" => {
                self.simple(children(node), Some(node), redirects, context)
            }
            "variable_assignment" => self.simple(vec![node], None, redirects, context),
            "file_redirect" | "herestring_redirect" | "heredoc_redirect" => {
                self.simple(Vec::new(), None, [vec![node], redirects].concat(), context)
            }
            "string"
            | "raw_string"
            | "ansi_c_string"
            | "concatenation"
            | "expansion"
            | "regex"
            | "word"
            | "command_substitution"
            | "process_substitution" => {
                let found = self
                    .lex(&[within(node, self.source)])
                    .into_iter()
                    .flat_map(|line| line.substitutions);
                self.substitutions(found.collect(), context)
            }
            _ => self.compound(node, redirects, context),
        }
    }

    /// The grammar nests `a && b && c` to the left, so a long list is read in a loop to keep the
    /// stack shallow.
    fn list(
        &mut self,
        mut node: Node<'t>,
        mut redirects: Vec<Node<'t>>,
        context: &Context,
    ) -> Step {
        let mut later = Vec::new();
        loop {
            let mut parts = children(node);
            match (node.kind(), parts.len()) {
                ("list", 2..) => {
                    later.extend(
                        parts.drain(1..).rev().map(|part| (part, std::mem::take(&mut redirects))),
                    );
                }
                ("redirected_statement" | "negated_command", 1..) => {
                    redirects.splice(0..0, parts.drain(1..));
                }
                ("list" | "redirected_statement" | "negated_command", _) => {
                    break self.compound(node, redirects, context)?;
                }
                _ => break self.statement(node, redirects, context)?,
            }
            node = parts[0];
        }
        later
            .into_iter()
            .rev()
            .try_for_each(|(part, redirects)| self.statement(part, redirects, context))
    }

    fn pipeline(
        &mut self,
        node: Node<'t>,
        mut redirects: Vec<Node<'t>>,
        context: &Context,
    ) -> Step {
        let mut context = context.clone();
        let mut stages = children(node);
        stages.reverse();
        while let Some(stage) = stages.pop() {
            if stage.kind() == "pipeline" {
                stages.extend(children(stage).into_iter().rev());
                continue;
            }
            let first = self.state.script.commands.len();
            let own = if stages.is_empty() { std::mem::take(&mut redirects) } else { Vec::new() };
            if stage.kind() == "command" {
                self.in_subshell(|walker| walker.statement(stage, own, &context))?;
            } else {
                // The grammar can put `cd x && a >f` whole into the first stage of `cd x && a >f | b`.
                self.statement(stage, own, &context)?;
            }
            context.input = self.state.since(first);
        }
        Ok(())
    }

    fn compound(&mut self, node: Node<'t>, redirects: Vec<Node<'t>>, context: &Context) -> Step {
        let found = self.redirections(redirects);
        if !found.redirects.is_empty() {
            self.emit(Words::default(), found, context)?;
        }
        if node.kind() == "for_statement" {
            self.loop_variable(node);
        }
        let body = |walker: &mut Self| {
            children(node)
                .into_iter()
                .try_for_each(|child| walker.statement(child, Vec::new(), context))
        };
        if node.kind() == "subshell" { self.in_subshell(body) } else { body(self) }
    }

    fn loop_variable(&mut self, node: Node<'t>) {
        let Some(name) = node.child_by_field_name("variable") else { return };
        let ranges: Vec<_> = node
            .children_by_field_name("value", &mut node.walk())
            .map(|value| within(value, self.source))
            .collect();
        let values =
            self.lex(&ranges).into_iter().flat_map(|line| line.words).flat_map(Word::expand_braces);
        self.state.set(&self.source[within(name, self.source)], values.collect());
    }

    fn simple(
        &mut self,
        parts: Vec<Node<'t>>,
        whole: Option<Node<'t>>,
        outer: Vec<Node<'t>>,
        context: &Context,
    ) -> Step {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut redirects = Vec::new();
        let mut start =
            whole.or(parts.first().copied()).map_or(0, |node| within(node, self.source).start);
        let end = whole.or(parts.last().copied()).map_or(0, |node| within(node, self.source).end);
        for part in parts {
            let array = part.child_by_field_name("value").filter(|value| value.kind() == "array");
            let aside = array.unwrap_or(part);
            if part.kind().ends_with("_redirect") {
                redirects.push(part);
            } else if array.is_some() || part.kind() == "subshell" {
                self.statement(aside, Vec::new(), context)?;
            } else {
                continue;
            }
            let gap = within(aside, self.source);
            ranges.push(start..gap.start);
            start = gap.end;
        }
        ranges.push(start..end);
        redirects.extend(outer);
        let mut found = self.redirections(redirects);
        ranges.append(&mut found.arguments);
        ranges.sort_by_key(|range| range.start);

        let mut lines = self.lex(&ranges);
        let last = lines.pop().unwrap_or_default();
        for line in lines {
            self.emit(line, Redirections::default(), context)?;
        }
        self.emit(last, found, context)
    }

    fn emit(&mut self, line: Words, mut found: Redirections, context: &Context) -> Step {
        let mut command = Command { redirects: found.redirects, ..Command::default() };
        let spans =
            line.words.iter().chain(command.redirects.iter().map(|redirect| &redirect.target));
        let span = spans
            .take(line.words.len().max(1))
            .map(|word| word.span.clone())
            .reduce(|a, b| a.start..b.end);
        let Some(span) = span else { return Ok(()) };
        command.span = span;
        for word in line.words {
            match word.assignment().filter(|_| command.words.is_empty()) {
                Some(assignment) => command.assignments.push(assignment),
                None => command.words.extend(word.expand_braces()),
            }
        }
        let index = self.state.add(command, context)?;
        found.substitutions.extend(line.substitutions);
        self.substitutions(found.substitutions, &context.computing(index))?;
        self.state.follow(index, context)
    }

    fn redirections(&mut self, nodes: Vec<Node<'t>>) -> Redirections {
        let mut found = Redirections::default();
        for node in nodes {
            match node.kind() {
                "file_redirect" | "herestring_redirect" => self.file_redirect(node, &mut found),
                _ => self.fail(within(node, self.source)),
            }
        }
        found
    }

    fn fail(&mut self, range: Range<usize>) {
        let span = self.place(range);
        self.state.script.error.get_or_insert(span);
    }

    fn file_redirect(&mut self, node: Node<'t>, found: &mut Redirections) {
        let range = within(node, self.source);
        let text = self.source[range.clone()]
            .trim_start()
            .trim_start_matches(|c: char| c.is_ascii_digit());
        let start = range.end - text.len();
        if let Ok(at) = self.heredocs.binary_search_by_key(&start, |heredoc| heredoc.operator.start)
        {
            found.arguments.push(self.heredocs[at].delimiter.end..range.end);
            return self.heredoc(&self.heredocs[at], found);
        }
        let operator = &text[..text.bytes().take_while(|b| b"<>&|".contains(b)).count()];
        let after = start + operator.len();
        let Some(line) = self.lex_in_place(after..range.end).into_iter().next() else { return };
        let Some(mut target) = line.words.into_iter().next() else { return };
        let end = target.span.end;
        found.arguments.push(end..range.end);
        found
            .substitutions
            .extend(line.substitutions.into_iter().filter(|inner| inner.span.end <= end));
        target.span = self.place(target.span.clone());
        let descriptor = operator.ends_with('&')
            && target.text().bytes().all(|b| b.is_ascii_digit() || b == b'-');
        let kinds: &[RedirectKind] = match operator {
            _ if descriptor => &[],
            "<<<" => &[RedirectKind::Text],
            "<>" => &[RedirectKind::Read, RedirectKind::Write],
            "<" | "<&" => &[RedirectKind::Read],
            _ => &[RedirectKind::Write],
        };
        found.redirects.extend(kinds.iter().map(|&kind| Redirect { kind, target: target.clone() }));
    }

    fn heredoc(&self, heredoc: &Heredoc, found: &mut Redirections) {
        let mut lexer = Lexer::new(self.whole, &|_| None);
        lexer.heredoc(heredoc.body.clone(), heredoc.expands(self.whole));
        for line in self.placed(lexer.finish()) {
            found.substitutions.extend(line.substitutions);
            let texts = line.words.into_iter();
            found
                .redirects
                .extend(texts.map(|target| Redirect { kind: RedirectKind::Text, target }));
        }
    }

    fn substitutions(&mut self, found: Vec<Substitution>, context: &Context) -> Step {
        found.into_iter().try_for_each(|inner| {
            self.in_subshell(|walker| match walker.facts.substitutions.get(&inner.span.start) {
                Some(&node) => walker.compound(node, Vec::new(), context),
                None => {
                    let mut body = walker.whole[inner.body].to_owned();
                    if inner.backquoted {
                        body = body
                            .replace("\\\\", "\0")
                            .replace("\\`", "`")
                            .replace("\\$", "$")
                            .replace('\0', "\\");
                    }
                    let holder = walker.place(inner.span);
                    read(walker.state, &body, Some(holder), context)
                }
            })
        })
    }

    fn in_subshell(&mut self, body: impl FnOnce(&mut Self) -> Step) -> Step {
        let directories = self.state.directories.clone();
        body(self)?;
        self.state.directories = directories;
        Ok(())
    }

    fn end_of(&self, start: usize) -> Option<usize> {
        self.facts.substitutions.get(&start).map(|node| within(*node, self.source).end)
    }

    fn lex(&self, ranges: &[Range<usize>]) -> Vec<Words> {
        let end_of = |start| self.end_of(start);
        let mut lexer = Lexer::new(self.source, &end_of);
        ranges.iter().for_each(|range| lexer.words(range.clone()));
        self.placed(lexer.finish())
    }

    /// Like [`Self::lex`], but spans stay offsets into this script.
    fn lex_in_place(&self, range: Range<usize>) -> Vec<Words> {
        let end_of = |start| self.end_of(start);
        let mut lexer = Lexer::new(self.source, &end_of);
        lexer.words(range);
        lexer.finish()
    }

    fn placed(&self, mut lines: Vec<Words>) -> Vec<Words> {
        for word in lines.iter_mut().flat_map(|line| &mut line.words) {
            word.span = self.place(word.span.clone());
        }
        lines
    }

    fn place(&self, range: Range<usize>) -> Range<usize> {
        self.holder.clone().unwrap_or(range)
    }
}

/// Follows a command to the commands that it runs, which may mean reading another script.
impl LineState {
    /// Applies command `index`, and adds the commands that it runs.
    pub(super) fn follow(&mut self, index: usize, context: &Context) -> Result<(), ShellError> {
        let command = self.apply(index);
        if let Some(used) = self.definitions.take(&command) {
            self.inner_script(&used.script, &command.span, &context.run_by(index).deeper()?)?;
            self.definitions.put_back(used);
        }
        let Some(runs) = wrappers::runs(&command, &|| self.input_of(index)) else { return Ok(()) };
        self.script.commands[index].wrapper = runs.only;
        for (name, value) in command.assignments.iter().cloned().chain(runs.assignments) {
            self.set(&name, vec![value]);
        }
        let outside = self.directories.clone();
        self.directories.extend(runs.directory);
        let context = context.run_by(index).deeper()?;
        for inner in runs.inner {
            match inner {
                Inner::Words(words) => self.inner_command(words, &command.span, &context)?,
                Inner::Script(words) => self.inner_script(&words, &command.span, &context)?,
                Inner::Windows(language, script) => {
                    self.windows_script(language, &script, &command.span, &context)?
                }
            }
        }
        if !matches!(command.program(), Some("eval" | "builtin" | "command" | "time")) {
            self.directories = outside;
        }
        Ok(())
    }

    pub(super) fn inner_command(
        &mut self,
        words: Vec<Word>,
        outer: &Range<usize>,
        context: &Context,
    ) -> Result<(), ShellError> {
        let start =
            words.first().map_or(outer.start, |word| word.span.start.clamp(outer.start, outer.end));
        let index =
            self.add(Command { span: start..outer.end, words, ..Command::default() }, context)?;
        self.follow(index, context)
    }

    /// Expansions stay in the text, so that `eval "git $X"` reads as `git $X`.
    fn inner_script(
        &mut self,
        words: &[Word],
        outer: &Range<usize>,
        context: &Context,
    ) -> Result<(), ShellError> {
        let span = match words {
            [word] if !word.span.is_empty() => word.span.clone(),
            _ => outer.clone(),
        };
        let source = words.iter().map(Word::text).collect::<Vec<_>>().join(" ");
        read(self, &source, Some(span), &Context { input: Vec::new(), ..context.clone() })
    }
}
