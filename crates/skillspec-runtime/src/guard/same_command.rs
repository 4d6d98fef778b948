//! Whether a command that an agent typed is a contract's check.

use std::path::{Path, PathBuf};

use skillspec_parser::files::{self, Canonical};
use skillspec_parser::shell::{Stage, Word, listed};

/// Options that make a check run no less. Those that end in `=` take a value.
const HARMLESS: &str = "-- -q -qq --quiet -s --silent -v -vv -vvv --verbose -x -ra -rA --bail --failfast --exitfirst \
    --no-fail-fast --keep-going --color --color= --no-color --colors --no-colors --tb= --durations= --maxfail= \
    --no-header --disable-warnings --reporter= --message-format= --output-format= --console= --batch-mode -B \
    --no-daemon --stacktrace --nocapture --no-capture --show-output --test-threads= --jobs= -j= -n= --maxWorkers= \
    --runInBand --ci --run --watch=false --watchAll=false --no-watch --coverage --cov --cov= -cover -race -count= \
    --timeout= -timeout= --locked --frozen --offline --workspace --all --all-targets --all-features --no-cache \
    --no-restore --nologo --no-print-directory --pretty --max-warnings=0";
/// A variable with one of these in its name may select tests, or switch them off.
const SELECTING: [&str; 9] =
    ["ADDOPTS", "ARGS", "FILTER", "GOFLAGS", "GREP", "ONLY", "SKIP", "SPEC", "TEST"];
const INTERPRETERS: &str = "python node ruby perl";
/// Programs whose operands are targets, each of which is made.
const MAKERS: &str = "make gmake gradle gradlew mvn mvnw rake";

/// How much of a check a command runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    /// It has other arguments, or runs in another folder.
    Part,
    Whole,
}

/// A command without its wrappers, in one spelling.
pub(super) struct Plain {
    /// The program, and then its arguments.
    pub(super) words: Vec<String>,
    /// Its `NAME=value` words.
    variables: Vec<String>,
    /// A `cd` to a computed place leaves its text here, so that it is no check's folder.
    folder: PathBuf,
}

impl Plain {
    /// `stage` is part of a line that starts in `cwd`.
    pub(super) fn of(stage: &Stage, cwd: &Path, home: Option<&Path>) -> Self {
        let text = |word: &Word| match word.text().strip_prefix("~/").zip(home) {
            Some((rest, home)) => files::slashed(&home.join(rest)),
            None => word.text().to_owned(),
        };
        let mut variables = Vec::new();
        for command in &stage.commands {
            let set =
                command.assignments.iter().map(|(name, value)| format!("{name}={}", value.text()));
            let by_env =
                command.args().iter().filter(|_| command.program() == Some("env")).map(text);
            variables.extend(
                set.chain(by_env.filter(|word| word.contains('=') && !word.starts_with('-'))),
            );
        }
        let command = stage.commands.last();
        let folders = command.iter().flat_map(|command| &command.directories).map(text);
        let folder = folders.fold(cwd.to_owned(), |folder, next| folder.join(next));
        let words = command.iter().flat_map(|command| &command.words).map(text).collect();
        Self { words: respelled(words), variables, folder: real(&folder) }
    }

    pub(super) fn is(&self, programs: &str) -> bool {
        self.words.first().is_some_and(|program| listed(programs, program.trim_start_matches("./")))
    }

    /// How much of the command `check` this one runs. `None` if it is another command.
    pub(super) fn runs(&self, check: &Self) -> Option<Extent> {
        let ((program, wanted), (own, args)) =
            (check.words.split_first()?, self.words.split_first()?);
        let is_same = |wanted: &str, own: &str| {
            let is_path = |word: &str| word.contains(['/', '.']) && !word.starts_with('-');
            wanted == own
                || ((is_path(wanted) || is_path(own))
                    && real(&check.folder.join(wanted)) == real(&self.folder.join(own)))
        };
        let is_name = |word: &&String| {
            !word.starts_with('-') && check.resolve(word).is_none() && !word.contains('/')
        };
        // A subcommand may share its name with a folder, such as `test`, so the first operand of a
        // program with subcommands always counts.
        let first =
            wanted.first().filter(|word| !word.starts_with(['-', '.']) && !word.contains('/'));
        let mut names = first.into_iter().chain(wanted.iter().skip(1).take_while(is_name));
        let has = |name: &String| {
            args.iter().any(|own| Path::new(own.trim_start_matches("./")).starts_with(name))
        };
        if !is_same(program, own) || !names.all(has) {
            return None;
        }
        let (mut extra, mut lacks) = (args.to_vec(), false);
        for word in wanted {
            match extra.iter().position(|own| is_same(word, own)) {
                Some(at) => drop(extra.remove(at)),
                None => lacks |= !is_harmless(word) || is_widening(word),
            }
        }
        let selects = |variable: &String| {
            let name = variable.split('=').next().unwrap_or_default();
            !check.variables.contains(variable) && SELECTING.iter().any(|part| name.contains(part))
        };
        let is_whole = !lacks
            && self.folder == check.folder
            && self.are_harmless(&extra)
            && check.variables.iter().all(|variable| self.variables.contains(variable))
            && !self.variables.iter().any(selects);
        Some(if is_whole { Extent::Whole } else { Extent::Part })
    }

    fn resolve(&self, word: &str) -> Option<PathBuf> {
        self.folder.join(word).canonical().ok()
    }

    fn are_harmless(&self, extra: &[String]) -> bool {
        let (mut words, is_maker) = (extra.iter().peekable(), self.is(MAKERS));
        while let Some(word) = words.next() {
            // To these, `-n` is a dry run, `-q` a question and `-x` leaves a target out.
            if is_maker
                && (word.starts_with("-n")
                    || listed("-x -v", word)
                    || (word == "-q" && self.is("make gmake")))
            {
                return false;
            }
            let is_target = is_maker && !word.starts_with('-') && !word.contains('=');
            if listed(HARMLESS, &format!("{word}=")) && !listed(HARMLESS, word) {
                words.next_if(|value| !value.starts_with('-'));
            } else if !is_target && !is_harmless(word) {
                return false;
            }
        }
        true
    }
}

/// `path` with its links followed, if it still exists.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonical().unwrap_or_else(|_| files::normalize(path))
}

fn is_harmless(word: &str) -> bool {
    let with_value = word.split_once('=').map(|(name, _)| name);
    let with_number =
        Some(word.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|name| name.len() == 2);
    word != "-count=0"
        && (listed(HARMLESS, word)
            || with_value.or(with_number).is_some_and(|name| listed(HARMLESS, &format!("{name}="))))
}

/// Whether a check that has this option asks for more than it would without it.
fn is_widening(word: &str) -> bool {
    [
        "--all",
        "--workspace",
        "--locked",
        "--frozen",
        "--cov",
        "-cover",
        "-race",
        "--max-warnings",
        "--ci",
    ]
    .iter()
    .any(|start| word.starts_with(start))
}

/// Gives the usual ways of typing one command the same words.
fn respelled(mut words: Vec<String>) -> Vec<String> {
    let Some(program) = words.first_mut() else { return words };
    let is_installed = [".bin/", "venv/bin/", "/usr/bin/", "/usr/local/bin/"]
        .iter()
        .any(|it| program.contains(it));
    if is_installed {
        *program = program.rsplit('/').next().unwrap_or_default().to_owned();
    }
    if program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" {
        "python".clone_into(program);
    }
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // `bun test` is bun's own runner, and not the script of that name.
        ["bun", "run", "test", ..] => {}
        ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", ..] => drop(words.remove(1)),
        ["npm" | "pnpm", "t", ..] => words[1] = "test".to_owned(),
        [program, script, ..] if listed(INTERPRETERS, program) && !script.starts_with('-') => {
            drop(words.remove(0))
        }
        _ => {}
    }
    words
}
