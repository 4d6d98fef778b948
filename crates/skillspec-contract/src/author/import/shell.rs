//! The commands in a skill's code blocks, and the programs that they need.

use rustc_hash::FxHashSet;
use skillspec_parser::text::{SHELL_LANGUAGES, typed_commands};
use skillspec_parser::{Skill, Span, shell};

use super::words::among;
use crate::boundary::run_pattern_matches;

/// Programs that every system with a shell has, and that are not worth declaring.
const STANDARD: &str =
    "sh bash sudo su env cat cp mv rm ls ln mkdir rmdir touch chmod chown find grep
    egrep sed awk sort uniq head tail cut tr wc tee xargs diff date sleep basename dirname mktemp
    which tar gzip gunzip ps du df time timeout nohup seq stat uname whoami realpath readlink less
    comm paste base64 file skillspec";

const RUNNERS: &str = "npx bunx pnpm yarn npm uvx uv pipx poetry bundle conda docker";
/// How lines of other languages and of commit messages begin, in a block that is marked as shell.
const NOT_PROGRAMS: &str = "import from const let var def feat fix chore or and without";

struct Line {
    /// The offset of its code block in the skill.
    offset: usize,
    line: usize,
    program: String,
    /// It is run through a runner such as `npx`, and so need not be installed.
    is_fetched: bool,
    text: String,
}

#[derive(Default)]
pub(super) struct Commands {
    lines: Vec<Line>,
    programs: FxHashSet<String>,
    mentions_git: bool,
}

impl Commands {
    pub(super) fn of(skill: &Skill) -> Self {
        let outline = skill.outline();
        let mentions_git = outline.code_spans.iter().any(|code| code.text.starts_with("git "));
        let mut commands = Self { mentions_git, ..Self::default() };
        for block in outline.code_blocks.iter().filter(|b| SHELL_LANGUAGES.has(&b.language)) {
            let first_line = skill.source().line(block.content.start);
            commands.add(&typed_commands(&block.text), block.span.start, first_line);
        }
        commands
    }

    #[cfg(test)]
    pub(super) fn of_lines(lines: &[&str]) -> Self {
        let mut commands = Self::default();
        commands.add(&lines.join("\n"), 0, 1);
        commands
    }

    fn add(&mut self, script: &str, offset: usize, first_line: usize) {
        let Ok(parsed) = shell::parse(script) else { return };
        let before_brackets = script.match_indices("()").map(|(at, _)| &script[..at]);
        let functions: FxHashSet<_> =
            before_brackets.filter_map(|text| text.rsplit(|c| !is_name_char(c)).next()).collect();
        let breaks: Vec<_> = script.match_indices('\n').map(|(at, _)| at).collect();

        for command in parsed.commands.iter().filter(|command| !command.is_builtin()) {
            let Some(program) = command.words.first().and_then(shell::Word::literal) else {
                continue;
            };
            let before = script.get(..command.span.start).unwrap_or_default();
            // After a syntax error, such as a `<placeholder>`, only a line's start is trusted.
            let is_guess = parsed.error.is_some() && !before.is_empty() && !before.ends_with('\n');
            let is_prose = among(program, NOT_PROGRAMS)
                || command.words.get(1).and_then(shell::Word::literal) == Some("=");
            if is_program_name(program) && !is_guess && !is_prose && !functions.contains(program) {
                self.programs.insert(program.to_owned());
                self.lines.push(Line {
                    offset,
                    line: first_line + breaks.partition_point(|&at| at < command.span.start),
                    program: program.to_owned(),
                    is_fetched: command
                        .parent
                        .and_then(|at| parsed.commands[at].program())
                        .is_some_and(|outer| among(outer, RUNNERS)),
                    text: script.get(command.span.clone()).unwrap_or_default().to_owned(),
                });
            }
        }
    }

    pub(super) fn runs(&self, program: &str) -> bool {
        self.programs.contains(program)
    }

    pub(super) fn uses_git(&self) -> bool {
        self.mentions_git || self.runs("git")
    }

    /// The line of the first command in `within` that a `run` pattern matches.
    pub(super) fn first_match(&self, pattern: &str, within: Span) -> Option<usize> {
        // Each try parses a line.
        const MAX_TRIED: usize = 40;
        let mut words = pattern.split(' ');
        let (program, subcommand) =
            (words.next()?, words.next().filter(|word| !word.starts_with('-')));
        let lines = self
            .lines
            .iter()
            .filter(|line| line.program == program && within.contains(line.offset));
        let mut alike = lines
            .filter(|line| subcommand.is_none_or(|word| line.text.contains(word)))
            .take(MAX_TRIED);
        alike.find(|line| run_pattern_matches(pattern, &line.text)).map(|line| line.line)
    }

    /// Each program that may be missing, with the line of its first use.
    pub(super) fn dependencies(&self) -> Vec<(String, usize)> {
        let mut seen = FxHashSet::default();
        let needed =
            self.lines.iter().filter(|line| !line.is_fetched && !among(&line.program, STANDARD));
        let first_uses = needed.filter(|line| seen.insert(&line.program));
        first_uses.map(|line| (line.program.clone(), line.line)).collect()
    }
}

fn is_program_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase()) && word.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}
