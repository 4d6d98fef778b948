//! The programs that the commands in a skill's code blocks need.

use rustc_hash::FxHashSet;
use skillspec_parser::text::{SHELL_LANGUAGES, typed_commands};
use skillspec_parser::{Skill, shell};

use super::words::among;

/// Programs that every system with a shell has, and that are not worth declaring.
const STANDARD: &str =
    "sh bash sudo su env cat cp mv rm ls ln mkdir rmdir touch chmod chown find grep
    egrep sed awk sort uniq head tail cut tr wc tee xargs diff date sleep basename dirname mktemp
    which tar gzip gunzip ps du df time timeout nohup seq stat uname whoami realpath readlink less
    comm paste base64 file skillspec";

const RUNNERS: &str = "npx bunx pnpm yarn npm uvx uv pipx poetry bundle conda docker";
/// How lines of other languages and of commit messages begin, in a block that is marked as shell.
const NOT_PROGRAMS: &str = "import from const let var def feat fix chore or and without";

/// Each program that may be missing, with the line of its first use.
pub(super) fn of(skill: &Skill) -> Vec<(String, usize)> {
    let blocks = skill.outline().code_blocks.iter().filter(|b| SHELL_LANGUAGES.has(&b.language));
    let used = blocks.flat_map(|block| {
        programs(&typed_commands(&block.text), skill.source().line(block.content.start))
    });
    let mut seen = FxHashSet::default();
    used.filter(|(program, _)| !among(program, STANDARD) && seen.insert(program.clone())).collect()
}

/// The programs that `script` starts, each with its line.
fn programs(script: &str, first_line: usize) -> Vec<(String, usize)> {
    let Ok(parsed) = shell::parse(script) else { return Vec::new() };
    let before_brackets = script.match_indices("()").map(|(at, _)| &script[..at]);
    let functions: FxHashSet<_> =
        before_brackets.filter_map(|text| text.rsplit(|c| !is_name_char(c)).next()).collect();
    let breaks: Vec<_> = script.match_indices('\n').map(|(at, _)| at).collect();

    let commands = parsed.commands.iter().filter(|command| !command.is_builtin());
    let found = commands.filter_map(|command| {
        let program = command.words.first().and_then(shell::Word::literal)?;
        let before = script.get(..command.span.start).unwrap_or_default();
        // After a syntax error, such as a `<placeholder>`, only a line's start is trusted.
        let is_guess = parsed.error.is_some() && !before.is_empty() && !before.ends_with('\n');
        let is_prose = among(program, NOT_PROGRAMS)
            || command.words.get(1).and_then(shell::Word::literal) == Some("=");
        // A runner such as `npx` fetches its program.
        let outer = command.parent.and_then(|at| parsed.commands[at].program());
        let is_fetched = outer.is_some_and(|outer| among(outer, RUNNERS));
        let is_needed = is_program_name(program) && !functions.contains(program) && !is_fetched;
        let line = first_line + breaks.partition_point(|&at| at < command.span.start);
        (is_needed && !is_guess && !is_prose).then(|| (program.to_owned(), line))
    });
    found.collect()
}

fn is_program_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase()) && word.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}
