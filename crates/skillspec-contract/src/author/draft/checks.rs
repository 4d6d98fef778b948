//! Finds the commands that a text says to run before finishing, committing or pushing.

use skillspec_parser::text::{SHELL_LANGUAGES, WordSet};
use skillspec_parser::{BlockKind, CodeBlock};

use super::document::{Document, Passage};
use super::limits::{ADVICE, CONDITIONAL, Limits};
use super::occasions::{Occasion, occasion_above};
use super::shown::command_lines;
use super::tokens::{Phrase, Token, among};
use super::{Action, Check, Finding, Rule, code, context};

static CONDITIONS: WordSet =
    WordSet::new("if when only optional optionally or alternatively specific single");
/// Each kind of check: the parameter that stands for it, the words of prose, and those of commands.
const KINDS: [(&str, &str, &str); 5] = [
    ("test", "test tests", "test tests pytest jest vitest rspec phpunit nextest ctest tox"),
    ("lint", "lint linter linters linting lints", "lint clippy eslint ruff rubocop vet analyze"),
    ("typecheck", "typecheck type-check typechecks types", "typecheck tsc mypy pyright"),
    ("build", "build builds compiles compile", "build compile"),
    ("", "format formatter formatting formatted", "format fmt prettier gofmt"),
];
const CHECKING: &str = "check checks validate verify lint test ci precommit pre-commit";
/// Words of commands that do not end by themselves, or that do something else than check.
const NOT_CHECKS: &str = "git gh cd ls cat echo rm mv cp grep rg find curl sed export source mkdir install
    add dev start serve watch --watch deploy publish release push login init new create clean open sync";
/// Programs that work only in one kind of project: their names, its manifest and its source files.
const TOOLCHAINS: [(&str, &str, &str); 4] = [
    ("npm npx pnpm yarn bun", "package.json", "**/*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte}"),
    ("cargo", "Cargo.toml", "**/*.rs"),
    ("go golangci-lint", "go.mod", "**/*.go"),
    ("pytest ruff mypy uv", "pyproject.toml", "**/*.py"),
];
const MAX_PER_BLOCK: usize = 6;

/// The checks that a sentence asks for.
pub(super) fn findings(passage: &Passage) -> Vec<Finding> {
    let (document, words) = (passage.document, passage.words());
    let outside = words.split_brackets().0;
    let own = Occasion::in_sentence(&outside);
    let must_pass = outside.has("must")
        && outside.has("pass succeed")
        && !document.is_skill()
        && outside.len() <= 20;
    let is_first = passage.earlier.is_empty() && passage.kind() != BlockKind::Cell;
    let is_validator =
        document.is_skill() && outside.has("always must") && outside.has("run validate");
    let is_stated = own.is_some();
    let Some(mut occasion) = own
        .or_else(|| occasion_above(document, passage.block).filter(|_| is_first))
        .or_else(|| (must_pass || is_validator).then(Occasion::default))
    else {
        return Vec::new();
    };
    let is_negated = outside.has("never not don't no")
        && !outside.has("without until")
        && !outside.has("ensure sure");
    let is_order = outside
        .has("run running ensure sure verify must pass passes execute format validate always")
        || outside.windows(2).any(|two| two[0].is_mark(":") && two[1].code().is_some())
        || !is_stated && passage.kind() != BlockKind::Paragraph
        || document.code_after(passage.sentence.span.end).is_some();
    let describes = outside
        .windows(2)
        .any(|two| two[0].is("ci hook hooks it this") && two[1].is("runs will automatically"));
    if is_negated || !is_order || describes || outside.opens("shortcut alternatively optionally or")
    {
        return Vec::new();
    }
    let mut commands = named(passage, &outside);
    if commands.is_empty() && outside.codes().is_empty() && (is_stated || !document.is_skill()) {
        commands = implied(document, &outside);
    }
    if is_validator && !is_stated {
        commands.retain(|command| bundled(document, command).is_some());
    }
    if commands.is_empty() {
        return Vec::new();
    }
    read_limits(
        passage,
        if words.windows(2).any(|two| two[0].is_mark("(") && two[1].is("if only unless")) {
            words
        } else {
            &outside
        },
        &mut occasion.limits,
    );
    commands.iter().map(|command| finding(command, &occasion, passage)).collect()
}

fn read_limits(passage: &Passage, words: &[Token], limits: &mut Limits) {
    let is_occasion = |text: &str| Occasion::above(text).is_some();
    context::read_surroundings(passage, limits, is_occasion);
    if words.has("consider may can optionally recommended prefer ideally") {
        limits.doubt(ADVICE);
    }
    if let Some(at) = words.find("if unless") {
        let condition = &words[at + 1..];
        let condition = &condition[..condition.until(|it| it.is_mark(",.;:)") || it.is("run"))];
        let count = limits.within.len();
        limits.read_phrases(
            condition,
            "change changed changes edit edited modify modified touch touched were was have",
        );
        if limits.within.len() == count && !condition.has("code") || words[at].is("unless") {
            limits.doubt(CONDITIONAL);
        }
    } else if words.opens("for when in on")
        && Occasion::in_sentence(&words[..words.until(|it| it.is_mark(",:"))]).is_none()
    {
        context::read_conditions(words, limits, "");
    }
}

fn command_words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

pub(super) fn is_check(document: &Document, command: &str) -> bool {
    let mut parts = command.split("&&").map(str::trim).filter(|part| !part.starts_with("cd "));
    let does_more = |part: &str| {
        part.split([' ', ':'])
            .take(4)
            .any(|word| among(word, NOT_CHECKS) && !part.ends_with("clean build"))
    };
    let checks = |word: &str| among(word, CHECKING) || KINDS.iter().any(|kind| among(word, kind.2));
    let is_bare_runner = among(command, "npm pnpm yarn bun cargo go uv python node dotnet");
    !command.contains('|')
        && !is_bare_runner
        && parts.all(|part| document.shown().is_command(part) && !does_more(part))
        && (!document.is_skill() || command_words(command).any(checks))
}

/// The commands in the sentence, or else in the code block that it introduces.
fn named(passage: &Passage, words: &[Token]) -> Vec<String> {
    let document = passage.document;
    // What follows "or" is another way to do the same.
    let first = words.iter().position(|it| it.code().is_some_and(|code| is_check(document, code)));
    let Some(first) = first else {
        let end = document.outline.blocks[passage.block].span.end;
        let block = document.code_after(end).filter(|_| passage.later.len() <= 1);
        return block.map(|block| in_block(document, block)).unwrap_or_default();
    };
    let own = &words[first..];
    let mut commands = own
        [..own.until(|it| it.is("or not instead e.g. like which if") || it.is_mark(";"))]
        .codes();
    commands.retain(|command| is_check(document, command));
    commands
}

pub(super) fn in_block(document: &Document, block: &CodeBlock) -> Vec<String> {
    let is_shell = SHELL_LANGUAGES.has(&block.language) || block.language.is_empty();
    let lines: Vec<_> = block.text.lines().collect();
    let has_condition = |at: usize| {
        let above = lines[..at].last().filter(|line| line.trim_start().starts_with('#'));
        let mut comments =
            above.into_iter().chain(lines.get(at)).filter_map(|it| it.split_once('#'));
        comments.any(|(_, comment)| CONDITIONS.any_in(comment))
    };
    let commands =
        command_lines(block).into_iter().filter(|(at, _)| is_shell && !has_condition(*at));
    commands.map(|(_, line)| line).filter(|it| is_check(document, it)).take(MAX_PER_BLOCK).collect()
}

/// The commands for "make sure that the tests pass": the shortest of its kind that the text shows,
/// or else the project's own.
fn implied(document: &Document, words: &[Token]) -> Vec<String> {
    const BEFORE_KIND: &str =
        "run the all full unit existing and ensure sure that code project verify always";
    let is_asked = |nouns: &str| {
        let is_plain =
            |at: usize| at == 0 || words[at - 1].is(BEFORE_KIND) || words[at - 1].is_punctuation();
        (0..words.len()).any(|at| words[at].is(nouns) && is_plain(at))
    };
    if words.has("add write update new relevant affected")
        || !words.has("run running pass passes passing compiles succeed succeeds")
    {
        return Vec::new();
    }
    let command = |(parameter, _, names): &(&str, &str, &str)| {
        let shown =
            document.shown().commands.iter().map(|it| &it.text).filter(|_| !document.is_skill());
        let shown = shown.filter(|it| {
            command_words(it).any(|word| among(word, names))
                && is_check(document, it)
                && !has_placeholder(it)
        });
        let is_exact = |it: &str| it.split(' ').any(|word| among(word, names));
        let shortest = shown.min_by_key(|it| (!is_exact(it), it.split(' ').count())).cloned();
        shortest.or((!parameter.is_empty()).then(|| format!("${{{parameter}}}")))
    };
    KINDS.iter().filter(|kind| is_asked(kind.1)).filter_map(command).collect()
}

fn has_placeholder(command: &str) -> bool {
    command.contains(['<', '{', '[', '$', '…'])
        || command.contains(" ...")
        || command.contains("path/to")
        || command.contains("://")
        || ["-name", "_name", "your-", "my-"]
            .iter()
            .any(|blank| command.replace("--name", "").contains(blank))
}

/// `command` with the path of a script that the skill ships taken from the skill's folder.
fn bundled(document: &Document, command: &str) -> Option<String> {
    let word =
        command.split(' ').take(3).find(|word| code::is_script(word) || word.ends_with(".js"))?;
    let path = &word[word.find("scripts/").unwrap_or(0)..].trim_matches(['"', '\'']);
    let is_inside = !path.starts_with('/') && !path.contains("..");
    let exists = document.is_skill() && is_inside && document.prose.folder?.join(path).is_file();
    exists.then(|| {
        command.replacen(word, &format!("${{skill}}/{}", path.trim_start_matches("./")), 1)
    })
}

/// Whether `script`, which the skill does not ship, was meant to come with it. `./test.sh` is the
/// project's, and so is any script that the project around the skill has.
fn is_missing(document: &Document, script: &str) -> bool {
    (script.contains("scripts/") || script.ends_with(".py")) && !project_has(document, script)
}

/// Whether `file` is in a folder from the skill's own, such as `.claude/skills/NAME`, up to the project.
fn project_has(document: &Document, file: &str) -> bool {
    let mut projects = document.prose.folder.into_iter().flat_map(|it| it.ancestors().take(4));
    projects.any(|folder| folder.join(file).is_file())
}

/// The files to watch for a skill that names another kind of project's command. Its `npm test` is
/// not owed for a change to a Python project, where it could never pass.
fn toolchain_files(document: &Document, command: &str) -> Option<String> {
    let program = command.split(' ').next().filter(|_| document.is_skill())?;
    let (_, manifest, files) = TOOLCHAINS.iter().find(|it| among(program, it.0))?;
    (!command.contains("${skill}") && !project_has(document, manifest)).then(|| (*files).to_owned())
}

fn finding(command: &str, occasion: &Occasion, passage: &Passage) -> Finding {
    rule(command, occasion, passage.document, passage.document.quote(passage.sentence.span))
}

pub(super) fn rule(
    command: &str,
    occasion: &Occasion,
    document: &Document,
    quote: crate::v2::Quote,
) -> Finding {
    let command = skillspec_parser::text::one_line(command);
    let name = code::name("check", &command);
    let bundled = bundled(document, &command);
    let script = command.split(' ').take(3).find(|word| code::is_script(word));
    let script = script.filter(|_| document.is_skill() && bundled.is_none());
    let is_missing = script.is_some_and(|script| is_missing(document, script));
    let command = bundled.unwrap_or_else(|| command.clone());
    let is_parameter = command.starts_with("${") && !command.contains([' ', '/']);
    let arguments = command.split_once("${skill}").map_or(&*command, |(_, rest)| rest);
    // A skill cannot know the names of a project's files.
    let names_a_file = document.is_skill()
        && arguments
            .split(' ')
            .skip(1)
            .filter(|word| Some(*word) != script)
            .any(|word| word != "./..." && code::path_glob(word, false).is_some());
    let doubt = match () {
        () if is_missing => Some("the skill does not ship the script"),
        () if !is_parameter && (has_placeholder(arguments) || names_a_file) => {
            Some("its command has a blank to fill in")
        }
        () => occasion.limits.doubt,
    };
    let mut watch = occasion.limits.within.clone();
    if watch.is_empty() {
        watch.extend(toolchain_files(document, &command));
    }
    let check = Check { command, before: occasion.before.clone(), watch };
    let rule =
        Rule { name, quote, action: Action::Check(check), stops: Vec::new(), passes: Vec::new() };
    Finding { rule, doubt: doubt.map(str::to_owned), allowed: Vec::new() }
}
