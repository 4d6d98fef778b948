//! Tells whether a piece of code is a command, an option or a path, and gives its patterns.

use skillspec_parser::files::sha256;
use skillspec_parser::text::WordSet;

use super::tokens::among;

/// Programs whose names are seldom anything else. A text's own command blocks add to them.
pub(super) static PROGRAMS: WordSet = WordSet::new(
    "git gh glab hg svn jj gt npm npx pnpm pnpx yarn bun bunx deno node tsc eslint prettier jest
    vitest mocha playwright biome turbo nx pip pip3 pipx uv uvx poetry pdm hatch pipenv conda python
    python3 pytest tox nox ruff mypy pyright black flake8 isort pylint pre-commit prek cargo rustup
    rustc rustfmt go gofmt golangci-lint dotnet msbuild nuget mvn mvnw gradle gradlew sbt bundle gem
    ruby rake rails rspec rubocop composer php phpunit make just task mise mage cmake ctest ninja
    bazel meson zig swift xcodebuild swiftlint pod flutter dart fvm mix cabal docker docker-compose
    podman kubectl helm kustomize terraform tofu pulumi ansible-playbook aws gcloud gsutil az azd
    vercel netlify wrangler firebase supabase heroku eas brew apt apt-get dnf yum sudo su rm rmdir mv
    cp chmod chown dd kill killall pkill curl wget ssh scp rsync sed awk grep rg find cat ls cd sleep
    head tail psql mysql sqlite3 mongosh redis-cli systemctl bash sh zsh pwsh vim nano printenv Rscript",
);
/// Program names that are also ordinary words, functions or keywords.
const AMBIGUOUS: &str = "go make find node bundle just task black mix swift dart pod kill cat head
    tail sleep hatch ninja turbo flutter rails ruby python php bash zig playwright";
const SUBCOMMANDS: &str = "push commit reset rebase checkout clean stash add merge pull tag init
    config install uninstall publish update upgrade test apply destroy delete prune system restore
    build fmt clippy ci";
pub(super) const SOURCE_EXTENSIONS: &str =
    "py js mjs cjs jsx ts tsx go rs rb java kt kts cs fs c h cc
    cpp hpp m swift php html css scss vue svelte dart lua zig ex scala sql r R";
const OTHER_EXTENSIONS: &str = "sh ps1 md mdx rst txt json jsonc jsonl yaml yml toml lock lockb sum mod xml
    ini cfg conf env pem key csv tsv db sqlite bib tex ipynb proto tf tfstate tfvars gradle csproj sln
    props targets pbxproj xcodeproj plist snap log pdf docx xlsx pptx png jpg svg zip po arb Rd Rmd api";
const BARE_FILES: &str =
    "Makefile Dockerfile Gemfile Podfile LICENSE NAMESPACE CHANGELOG CODEOWNERS";
/// Folders that programs fill, at any depth.
pub(super) const BUILT: &str = "node_modules dist build target vendor out coverage generated
    __generated__ __pycache__ __snapshots__ third_party bin obj .next .venv";

/// Whether a word is a program's name even where no backticks say so.
pub(super) fn is_plainly_program(word: &str) -> bool {
    PROGRAMS.has(word) && !among(word, AMBIGUOUS)
}

/// The length of the command, option or path that `text` starts with, without backticks.
pub(super) fn unmarked_length(text: &str) -> usize {
    fn chunk(text: &str) -> &str {
        let is_inner = |c: char| c.is_ascii_alphanumeric() || "-_./~=@".contains(c);
        text.split(|c| !is_inner(c)).next().unwrap_or(text).trim_end_matches(['.', '_'])
    }
    let first = chunk(text);
    if first.starts_with("--") && is_option(first) || first.starts_with("mcp__") {
        return first.len();
    }
    if first.contains(['.', '/']) {
        let is_product = first.ends_with(".js") && first.starts_with(char::is_uppercase);
        let name = first.rsplit('/').next().unwrap_or(first);
        let is_path = first.ends_with('/')
            && !text[first.len()..].starts_with(['`', '*', '<', '{'])
            || extension(name).is_some_and(|it| it.len() > 1)
            || name.starts_with(".env");
        let is_member =
            first.split('.').all(|part| part.len() > 2 && part.contains(char::is_lowercase))
                && first.starts_with(char::is_uppercase)
                && !first.contains('/');
        let is_call =
            is_member || text[first.len()..].starts_with("()") || first.starts_with("console.");
        let starts_well = first.len() > 2 && !first.starts_with(['_', '-', '/']);
        return if (is_path && !is_product || is_call) && starts_well { first.len() } else { 0 };
    }
    let mut length = first.len();
    while is_plainly_program(first)
        && let Some(next) = text[length..].strip_prefix(' ').map(chunk)
        && (is_option(next) || among(next, SUBCOMMANDS))
    {
        length += 1 + next.len();
    }
    if length > first.len() { length } else { 0 }
}

pub(super) fn is_option(code: &str) -> bool {
    let name = code.strip_prefix("--").or(code.strip_prefix('-'));
    name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

pub(super) fn is_placeholder(word: &str) -> bool {
    let word = word.trim_start_matches(['"', '\'']);
    word.starts_with(['<', '[', '{', '…', '$']) || word == "..."
}

fn extension(name: &str) -> Option<&str> {
    let (_, end) = name.rsplit_once('.')?;
    (among(end, SOURCE_EXTENSIONS) || among(end, OTHER_EXTENSIONS)).then_some(end)
}

/// Whether `word` is the path of something that can be run.
pub(super) fn is_script(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let in_folder = ["./", "bin/", "scripts/", "script/", "tools/", "hack/", "vendor/bin/"];
    match name.rsplit_once('.') {
        Some((stem, end)) => !stem.is_empty() && among(end, "sh py ps1 mjs cjs bash"),
        None => !name.is_empty() && in_folder.iter().any(|folder| word.starts_with(folder)),
    }
}

/// `code` as a `run` pattern, if it is one simple command. A placeholder becomes `*`.
pub(super) fn run_pattern(code: &str) -> Option<String> {
    let mut words: Vec<_> = code.trim_start_matches("$ ").split_whitespace().collect();
    while words.last().is_some_and(|word| is_placeholder(word)) {
        words.pop();
    }
    let literal = |c: char| c.is_ascii_alphanumeric() || "-_./:@=+*~^".contains(c);
    let starts_well = words.first()?.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.');
    let is_simple = starts_well && !words[0].contains(['=', '*', ':', '@']);
    // A last `*` would be read as "any arguments", and so stop the command in all its forms.
    let ends_in_star = words.len() > 1 && words.last() == Some(&"*");
    let words = words.iter().map(|word| if word.starts_with('<') { "*" } else { word });
    let words: Vec<_> = words.collect();
    (is_simple && !ends_in_star && words.iter().all(|word| word.chars().all(literal)))
        .then(|| words.join(" "))
}

/// The patterns for the ways to start what `pattern` runs. A script may lie in any folder.
pub(super) fn launches(pattern: &str) -> Vec<String> {
    let launcher = ["python3 ", "python ", "uv run ", "node ", "bash ", "sh "];
    let direct = launcher.iter().find_map(|it| pattern.strip_prefix(it)).unwrap_or(pattern);
    let (script, arguments) = direct.split_at(direct.find(' ').unwrap_or(direct.len()));
    let name = script.rsplit('/').next().unwrap_or(script);
    let launchers: &[&str] = match name.rsplit_once('.') {
        Some((_, "py")) => &["python*", "uv run"],
        Some((_, "sh" | "bash")) => &["bash", "sh"],
        Some((_, "js" | "mjs" | "cjs")) => &["node"],
        _ => return vec![pattern.to_owned()],
    };
    let launched = launchers.iter().map(|launcher| format!("{launcher} */{name}{arguments}"));
    let here = format!("{} {name}{arguments}", launchers[0]);
    [format!("{name}{arguments}"), here].into_iter().chain(launched).collect()
}

/// A command line or a path that `pattern` matches.
pub(super) fn example(pattern: &str) -> String {
    let mut text = pattern.replace("***", "example").replace("**/", "").replace(" ** ", " ");
    while let Some((open, close)) = text.find('{').zip(text.find('}')).filter(|(a, b)| a < b) {
        let first = text[open + 1..close].split(',').next().unwrap_or_default().to_owned();
        text.replace_range(open..=close, &first);
    }
    text.replace("**", "*").replace('*', "example")
}

/// The glob for `code` if it is a path. `is_named_one` says that the sentence calls it a file or
/// a folder.
pub(super) fn path_glob(code: &str, is_named_one: bool) -> Option<String> {
    let path = without_placeholders(code.trim_start_matches("./"));
    let literal = |c: char| c.is_ascii_alphanumeric() || "-_./*{},".contains(c);
    let is_system = ["/etc/", "/usr/", "/var/"].iter().any(|root| path.starts_with(root));
    let is_odd = path.starts_with(['-', '{']) || path.contains("..") || path.contains("//");
    let has_name = path.contains(|c: char| c.is_ascii_alphanumeric());
    if !path.trim_start_matches("~/").chars().all(literal) || is_odd || !has_name {
        return None;
    }
    let path = if is_system { &path } else { path.trim_start_matches('/') };
    let name = path.rsplit('/').next().unwrap_or(path);
    let folder = path.trim_end_matches(['/', '*']);
    let is_dotfile = name.starts_with('.')
        && (name.starts_with(".env")
            || name.starts_with(".git")
            || ["rc", "ignore", "config", "Store"].iter().any(|end| name.ends_with(end)));
    let is_extension = name.starts_with('.') && !is_dotfile;
    Some(match path {
        _ if among(folder, BUILT) && (path != folder || is_named_one || path.contains('_')) => {
            let depth = if among(folder, "bin build out") { "" } else { "**/" };
            format!("{depth}{folder}/**")
        }
        ".git" | ".github" => format!("{path}/**"),
        _ if path.ends_with('/') => format!("{path}**"),
        _ if path.contains('/') => path.to_owned(),
        _ if is_extension && (extension(name).is_some() || is_named_one) => format!("**/*{path}"),
        _ if is_dotfile || extension(name).is_some() || among(name, BARE_FILES) => {
            format!("**/{path}")
        }
        _ if name.starts_with("*.") || is_named_one => format!("**/{path}"),
        _ => return None,
    })
}

/// `path` with a `*` for each `<name>` and `{name}`.
fn without_placeholders(path: &str) -> String {
    let mut path = path.to_owned();
    for (open, close) in [('<', '>'), ('{', '}')] {
        while let Some((from, to)) = path.find(open).zip(path.find(close))
            && from < to
            && !path[from..to].contains(',')
        {
            path.replace_range(from..=to, "*");
        }
    }
    path
}

/// The host of a URL that names no page, or of a bare domain.
pub(super) fn host(code: &str) -> Option<&str> {
    let url = code.strip_prefix("https://").or(code.strip_prefix("http://"));
    let host = url.unwrap_or(code).trim_end_matches('/');
    let (_, top) = host.rsplit_once('.')?;
    let is_name =
        host.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || ".-".contains(c));
    (is_name && (url.is_some() || among(top, "com org net io dev ai gov edu"))).then_some(host)
}

/// An identifier made of `lead` and the words of `text`.
pub(super) fn name(lead: &str, text: &str) -> String {
    const MAX_WORDS: usize = 6;
    let text =
        text.strip_suffix(" .").map_or(text.replace("./...", "all"), |it| format!("{it} dot"));
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let kept: Vec<_> = [lead].into_iter().chain(words.by_ref().take(MAX_WORDS)).collect();
    let name = kept.join("_").to_ascii_lowercase();
    // Two long commands may differ only at their ends.
    if words.next().is_some() { format!("{name}_{}", &sha256(text.as_bytes())[..4]) } else { name }
}

/// The program of a command line with its first subcommand or its script.
pub(super) fn head(line: &str) -> Option<String> {
    let is_word = |word: &&str| {
        is_script(word)
            || word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
                && !word.starts_with('-')
    };
    let line = line.replace('\\', "/");
    let words: Vec<_> = line.split_whitespace().take(2).take_while(is_word).collect();
    run_pattern(&words.join(" "))
}
