//! Turns the commands and paths that prose names into a tool's patterns.

use super::shell::Commands;
use super::words::among;
use crate::author::quote::flow_list;
use crate::boundary::{PatternKind, check_pattern, run_pattern_matches};
use crate::model::Tool;

/// Programs whose names are seldom anything else. A skill's own command blocks add to them.
const PROGRAMS: &str = "git gh glab hg svn jj npm npx pnpm yarn bun bunx deno node pip pip3 pipx uv
    uvx poetry conda python python3 pytest cargo rustup go dotnet mvn gradle bundle gem rake rails
    composer make cmake bazel docker docker-compose podman kubectl helm terraform pulumi aws gcloud
    az brew apt apt-get dnf yum sudo su rm mv cp chmod chown dd kill killall pkill curl wget ssh scp
    rsync sed awk grep find cat ls psql mysql systemctl";
/// Program names that, standing alone, may also be functions or keywords.
const AMBIGUOUS: &str = "go make find node bundle";
const EXTENSIONS: &str = "md txt json jsonl yaml yml toml lock lockb sum mod xml ini cfg conf env
    pem key csv sql db sh py js mjs cjs jsx ts tsx go rs rb java kt cs c h cpp swift php html css
    bib tex ipynb proto tf tfstate gradle csproj pbxproj plist snap";

impl Tool {
    /// Each list that is not empty, as a line of YAML.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let bound = self.patterns().into_iter().filter(|(_, patterns)| !patterns.is_empty());
        bound.map(|(kind, patterns)| format!("{kind}: {}", flow_list(patterns)))
    }

    /// Adds `code` if it is a command. `is_run` says that the sentence calls it one.
    pub(super) fn add_command(&mut self, code: &str, is_run: bool, commands: &Commands) {
        if code.starts_with("mcp__") && check_pattern(PatternKind::Call, code).is_ok() {
            self.call.push(code.to_owned());
        } else if code == "--no-verify" {
            self.run.extend(["git commit", "git push"].map(|git| format!("{git} {code}")));
        } else if let Some(pattern) = run_pattern(code, is_run, commands) {
            let short = pattern.strip_suffix("push --force").map(|git| format!("{git}push -f"));
            self.run.extend([pattern].into_iter().chain(short));
        }
    }
}

/// The commands behind a verb of version control.
pub(super) fn git_verb(verb: &str) -> Option<&'static [&'static str]> {
    Some(match verb {
        "force push" => &["git push --force", "git push -f"],
        "push" => &["git push"],
        "commit" => &["git commit"],
        "amend" => &["git commit --amend"],
        "rebase" => &["git rebase"],
        "stash" => &["git stash"],
        _ => return None,
    })
}

/// Whether `code` starts with the name of a program.
pub(super) fn names_program(code: &str, commands: &Commands) -> bool {
    let program = code.split_whitespace().next().unwrap_or_default();
    (among(program, PROGRAMS) || commands.runs(program)) && !among(code, AMBIGUOUS)
}

/// Whether a word is a program's name even where no backticks say so.
pub(super) fn is_known_program(word: &str) -> bool {
    among(word, PROGRAMS) && !among(word, AMBIGUOUS)
}

/// Whether a word is a path even where no backticks say so.
pub(super) fn is_bare_path(word: &str) -> bool {
    let is_product = word.ends_with(".js") && word.starts_with(char::is_uppercase);
    let has_mark =
        word.ends_with('/') || word.rsplit('/').next().is_some_and(|name| name.contains('.'));
    has_mark && !is_product && !path_globs(word, false).is_empty()
}

/// `program` with `path` as its operand, if the path is no more than a name.
pub(super) fn command_on_path(program: &str, path: &str) -> Option<String> {
    usable(format!("{program} {path}")).filter(|_| !path.contains(['*', '~']))
}

/// The host of a URL that names no page.
pub(super) fn host(code: &str) -> Option<String> {
    let host =
        code.strip_prefix("https://").or(code.strip_prefix("http://"))?.trim_end_matches('/');
    let is_name =
        host.contains('.') && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
    is_name.then(|| host.to_owned())
}

/// `pattern`, if it is a valid `run` pattern that matches its own text as a command.
fn usable(pattern: String) -> Option<String> {
    let works = check_pattern(PatternKind::Run, &pattern).is_ok()
        && run_pattern_matches(&pattern, &pattern);
    works.then_some(pattern)
}

/// `code` without the placeholders at its end, if it is one simple command.
fn run_pattern(code: &str, is_run: bool, commands: &Commands) -> Option<String> {
    let mut words: Vec<_> = code.split_whitespace().collect();
    let is_placeholder = |word: &&str| word.starts_with(['<', '[', '{', '…']) || *word == "...";
    while words.last().is_some_and(is_placeholder) {
        words.pop();
    }
    let literal = |c: char| c.is_ascii_alphanumeric() || "-_./:@=+".contains(c);
    // A pattern cannot ask for `--`, and would stop the command without it too.
    let is_simple = words.iter().all(|word| word.chars().all(literal) && *word != "--");
    let could_be_program = words.first()?.starts_with(|c: char| c.is_ascii_lowercase() || c == '.');
    let known = names_program(code, commands);
    let called_one = is_run
        && could_be_program
        && (words.len() > 1 || !code.contains('_') || code.contains(['.', '/']));
    (is_simple && (known || called_one)).then(|| words.join(" ")).and_then(usable)
}

/// The globs for `code` if it is a path in the project. `plural` says that "files" follows it.
pub(super) fn path_globs(code: &str, plural: bool) -> Vec<String> {
    let literal = |c: char| c.is_ascii_alphanumeric() || "-_./*".contains(c);
    if !code.trim_start_matches("~/").chars().all(literal)
        || code.starts_with(['/', '-'])
        || code.contains("..")
    {
        return Vec::new();
    }
    let path = code.trim_start_matches("./");
    let name = path.rsplit('/').next().unwrap_or(path);
    let has_extension = name.rsplit_once('.').is_some_and(|(_, end)| among(end, EXTENSIONS));
    let is_dotfile = among(name, ".env .git .gitignore")
        || name.starts_with(".env.")
        || (name.starts_with('.') && (name.ends_with("rc") || name.contains('-')));
    let globs = match path {
        "" | "." => vec![],
        ".git" => vec![".git/**".to_owned()],
        _ if path.ends_with('/') => vec![format!("{path}**")],
        _ if path.contains('/') && (has_extension || name.contains('*')) => vec![path.to_owned()],
        _ if path.contains('/') => vec![path.to_owned(), format!("{path}/**")],
        _ if is_dotfile || (has_extension && !path.starts_with('.')) => vec![format!("**/{path}")],
        _ if has_extension && plural => vec![format!("**/*{path}")],
        _ => vec![],
    };
    globs.into_iter().filter(|glob| check_pattern(PatternKind::Write, glob).is_ok()).collect()
}
