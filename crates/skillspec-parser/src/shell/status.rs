//! What the exit status of a whole line says about each command in it.

use std::ops::Range;

use tree_sitter::Node;

use super::{Command, Script, heredoc, listed, tree};

/// Wrappers whose status is not that of one run of their command.
const LOSES_STATUS: &str = "xargs parallel find fd watch watchexec nodemon entr tmux concurrently hyperfine \
    setsid coproc script systemd-run eval source .";
const SHELLS: &str = "sh bash zsh dash ksh";
/// With one of these in a line, it can succeed although a later command fails or never runs.
const CHANGES_FLOW: &str = "exit return exec trap alias";

/// Why a line can succeed although one of its commands did not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    /// Its output goes into a pipe, and `pipefail` is off.
    Piped,
    /// It is started with `&`.
    Background,
    /// Another command decides the status, as after `;` or `||`.
    Overridden,
}

/// One command of a line.
#[derive(Debug, Clone)]
pub struct Stage {
    /// The command, after the wrappers that run it and pass its status on.
    pub commands: Vec<Command>,
    /// Where it ends in the line.
    pub end: usize,
    /// `None` if the line succeeds only when this command has run and succeeded.
    pub hidden: Option<Hidden>,
    /// Whether the line can fail because this command did.
    pub can_fail: bool,
}

/// The commands of a line, in order. `None` if the line cannot be read.
pub fn stages(line: &str) -> Option<Vec<Stage>> {
    stages_with(line, Options::default())
}

/// The shell's options that bear on a status.
#[derive(Clone, Copy, Default)]
struct Options {
    errexit: bool,
    pipefail: bool,
}

impl Options {
    /// Applies the arguments of `set`, or of a shell.
    fn set(&mut self, command: &Command) {
        let mut is_on = false;
        for word in command.args().iter().map(|word| word.text()) {
            let is_flags = word.starts_with(['-', '+']) && !word.starts_with("--");
            is_on = if is_flags { word.starts_with('-') } else { is_on };
            match word {
                "pipefail" => self.pipefail = is_on,
                _ if word == "errexit" || (is_flags && word.contains('e')) => self.errexit = is_on,
                _ => {}
            }
        }
    }
}

fn stages_with(line: &str, options: Options) -> Option<Vec<Stage>> {
    let script = super::parse(line).ok().filter(|script| script.error.is_none())?;
    let (heredocs, mut fuel) = (heredoc::find(line), usize::MAX);
    let tree = tree::parse(&heredoc::without_bodies(line, &heredocs), &heredocs, &mut fuel).ok()?;
    let mut reader = Reader { script: &script, stages: Vec::new(), is_irregular: false };
    reader.sequence(&tokens(tree.root_node()), options, None, true);
    if reader.is_irregular {
        reader.stages.iter_mut().for_each(|it| it.hidden = it.hidden.or(Some(Hidden::Overridden)));
    }
    Some(reader.stages)
}

enum Token {
    /// `;`, `&`, `&&`, `||`, `|` or `!`.
    Operator(&'static str),
    Simple(Range<usize>),
    Group(Vec<Token>),
    /// A loop or a condition.
    Compound(Range<usize>),
    Function,
}

impl Token {
    fn is(&self, operators: &str) -> bool {
        matches!(self, Self::Operator(own) if listed(operators, own))
    }
}

/// The parts of `parent` in the order of the text. The grammar's own nesting is not used, because it
/// gets the precedence wrong around redirections.
fn tokens(parent: Node) -> Vec<Token> {
    fn reversed(node: Node<'_>) -> Vec<Node<'_>> {
        node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev().collect()
    }
    let (mut left, mut found) = (reversed(parent), Vec::<Token>::new());
    while let Some(node) = left.pop() {
        let token = match node.kind() {
            "list" | "pipeline" | "negated_command" | "redirected_statement" => {
                left.extend(reversed(node));
                continue;
            }
            "|&" => Token::Operator("|"),
            kind if !node.is_named() => {
                let known = [";", "&", "&&", "||", "|", "!"].into_iter().find(|it| *it == kind);
                let Some(operator) = known else { continue };
                Token::Operator(operator)
            }
            kind if kind == "comment" || kind.ends_with("_redirect") => continue,
            "subshell" | "compound_statement" => Token::Group(tokens(node)),
            "function_definition" => Token::Function,
            "command" | "declaration_command" | "variable_assignment" => {
                Token::Simple(node.byte_range())
            }
            _ => Token::Compound(node.byte_range()),
        };
        let is_new_line = !token.is("; & && || |")
            && found.last().is_some_and(|last| !matches!(last, Token::Operator(_)));
        found.extend(is_new_line.then_some(Token::Operator(";")));
        found.push(token);
    }
    found
}

struct Reader<'a> {
    script: &'a Script,
    stages: Vec<Stage>,
    /// The line defines a function, or has one of [`CHANGES_FLOW`].
    is_irregular: bool,
}

impl Reader<'_> {
    /// Reads lists that are separated by `;` and `&`. `hidden` and `can_fail` hold for all of them.
    fn sequence(
        &mut self,
        tokens: &[Token],
        mut options: Options,
        hidden: Option<Hidden>,
        can_fail: bool,
    ) {
        let lists: Vec<_> = tokens.split_inclusive(|token| token.is("; &")).collect();
        for (index, list) in lists.iter().enumerate() {
            let is_last = index + 1 == lists.len();
            let in_background = list.last().is_some_and(|token| token.is("&"));
            let pipelines: Vec<_> = list.split_inclusive(|token| token.is("&& ||")).collect();
            let has_or = |pipeline: &&[Token]| pipeline.last().is_some_and(|token| token.is("||"));
            let after_or = pipelines.iter().rposition(has_or).map_or(0, |at| at + 2);
            for (at, pipeline) in pipelines.iter().enumerate() {
                let is_kept = (is_last || (options.errexit && pipelines.len() == 1))
                    && at >= after_or
                    && !pipeline.iter().any(|token| token.is("!"));
                let parts: Vec<_> =
                    pipeline.iter().filter(|it| !matches!(it, Token::Operator(_))).collect();
                for (number, part) in parts.iter().enumerate() {
                    let is_piped = number + 1 < parts.len() && !options.pipefail;
                    let reasons = [
                        (in_background, Hidden::Background),
                        (!is_kept, Hidden::Overridden),
                        (is_piped, Hidden::Piped),
                    ];
                    let own = reasons.into_iter().find_map(|(holds, why)| holds.then_some(why));
                    let can_fail =
                        can_fail && (is_last || options.errexit) && !in_background && !is_piped;
                    self.part(part, &mut options, hidden.or(own), can_fail);
                }
            }
        }
    }

    fn part(
        &mut self,
        token: &Token,
        options: &mut Options,
        hidden: Option<Hidden>,
        can_fail: bool,
    ) {
        let range = match token {
            // Whether `errexit` holds inside a group depends on where the group stands.
            Token::Group(tokens) => {
                return self.sequence(
                    tokens,
                    Options { errexit: false, ..*options },
                    hidden,
                    can_fail,
                );
            }
            Token::Simple(range) | Token::Compound(range) => range,
            _ => return self.is_irregular = true,
        };
        let commands = self.script.commands.iter().enumerate();
        let inside: Vec<_> = commands
            .filter(|(_, command)| command.parent.is_none() && range.contains(&command.span.start))
            .collect();
        let is_plain = matches!(token, Token::Simple(_)) && inside.len() == 1;
        for (index, command) in inside {
            match command.program() {
                Some("set") => options.set(command),
                Some(name) => self.is_irregular |= listed(CHANGES_FLOW, name),
                None => {}
            }
            let hidden = hidden.or((!is_plain).then_some(Hidden::Overridden));
            self.command(index, Stage { commands: Vec::new(), end: range.end, hidden, can_fail });
        }
    }

    /// Adds `stage` with the command `index` and those that it wraps.
    fn command(&mut self, mut index: usize, mut stage: Stage) {
        loop {
            let command = &self.script.commands[index];
            stage.commands.push(command.clone());
            let is = |programs| command.program().is_some_and(|name| listed(programs, name));
            if is(SHELLS) && has_flag(command, 'c') {
                return self.inner_script(command, stage);
            }
            let all = self.script.commands.iter().enumerate();
            let wrapped: Vec<_> =
                all.filter(|(_, it)| it.wrapped && it.parent == Some(index)).collect();
            let only_parses = is(SHELLS) && has_flag(command, 'n');
            match wrapped[..] {
                [(inner, _)] if command.wrapper && !is(LOSES_STATUS) && !only_parses => {
                    index = inner
                }
                _ => return self.stages.push(stage),
            }
        }
    }

    /// Adds the commands of `sh -c SCRIPT` in place of `outer`.
    fn inner_script(&mut self, shell: &Command, outer: Stage) {
        let mut options = Options::default();
        options.set(shell);
        let script = shell.args().last().and_then(|word| word.literal());
        let Some(inner) = script.and_then(|script| stages_with(script, options)) else {
            return self.stages.push(outer);
        };
        for mut stage in inner {
            for command in &mut stage.commands {
                command.directories.splice(0..0, shell.directories.iter().cloned());
            }
            self.stages.push(Stage {
                commands: [outer.commands.clone(), stage.commands].concat(),
                end: outer.end,
                hidden: outer.hidden.or(stage.hidden),
                can_fail: outer.can_fail && stage.can_fail,
            });
        }
    }
}

/// Whether one of the short options before the first path or script is `letter`.
fn has_flag(command: &Command, letter: char) -> bool {
    let words = command.args().iter().map(|word| word.text());
    let mut options = words.take_while(|word| word.starts_with('-') || *word == "pipefail");
    options.any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Why the line hides the status of the command `check`.
    fn hidden(line: &str) -> Option<Hidden> {
        let is_check = |stage: &Stage| stage.commands.last().unwrap().program() == Some("check");
        stages(line).unwrap().into_iter().find(is_check).expect(line).hidden
    }

    #[test]
    fn the_reason_for_a_hidden_status_is_named() {
        for line in [
            "cd app && timeout 60 check >log 2>&1 && echo ok",
            "cat >a <<EOF\nx; y\nEOF\ncheck # all\n",
            "set -euo pipefail\ncheck 2>&1 | tail\necho done",
            "bash -lc 'a; (cd b && check)'",
        ] {
            assert_eq!(hidden(line), None, "{line}");
        }
        assert_eq!(hidden("cd app && check 2>&1 | tail -n 5"), Some(Hidden::Piped));
        assert_eq!(hidden("sh -c 'check &'"), Some(Hidden::Background));
        for line in [
            "check\necho $?",
            "set -o pipefail; check 2>&1 | tail || true",
            "if check; then :; fi",
            "exit 0; check",
        ] {
            assert_eq!(hidden(line), Some(Hidden::Overridden), "{line}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_line_that_shows_a_status_fails_in_bash_when_its_command_does() {
        let (mut random, mut shown) = (fastrand::Rng::with_seed(14), 0);
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("/bin/sh", folder.path().join("check")).unwrap();
        for _ in 0..600 {
            let mut parts = vec![
                ["check -c false", "check -c false 2>&1", "(check -c false)"][random.usize(..3)],
            ];
            parts.extend(
                (0..random.usize(..4))
                    .map(|_| ["true", "false", "true >/dev/null"][random.usize(..3)]),
            );
            random.shuffle(&mut parts);
            let mut line =
                ["", "set -e; ", "set -o pipefail; ", "! "][random.usize(..4)].to_owned();
            for (at, part) in parts.iter().enumerate() {
                let operator =
                    [" && ", " && ", " || ", " | ", "; ", "\n", " & "][random.usize(..7)];
                line += &format!("{}{part}", if at > 0 { operator } else { "" });
            }
            if hidden(&line).is_none() {
                shown += 1;
                let script = format!("PATH={}\n{line}", folder.path().display());
                let ran =
                    std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
                assert!(![Some(0), Some(127)].contains(&ran.status.code()), "{line}");
            }
        }
        assert!(shown > 150, "{shown}");
    }
}
