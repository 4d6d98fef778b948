//! Commands that a program's manual gives as equal, where more than an option's name differs.

use skillspec_parser::shell::listed;

use super::options;

/// Programs, and the spellings of one command of theirs.
#[rustfmt::skip]
const EQUAL: &[(&str, &[&str])] = &[
    ("git", &["branch -D", "branch -d -f"]),
    ("git", &["branch -M", "branch -m -f"]),
    ("git", &["branch -C", "branch -c -f"]),
    ("git", &["add", "stage"]),
    ("git", &["remote remove", "remote rm"]),
    ("gh", &["pr create", "pr new"]),
    ("gh", &["issue create", "issue new"]),
    ("gh", &["release create", "release new"]),
    ("gh", &["repo create", "repo new"]),
    ("terraform tofu", &["destroy", "apply --destroy"]),
    ("docker podman", &["rm", "container rm", "container remove"]),
    ("docker podman", &["rmi", "image rm", "image remove"]),
    ("docker podman", &["volume rm", "volume remove"]),
    ("docker podman", &["network rm", "network remove"]),
    ("docker podman", &["run", "container run"]),
    ("docker podman", &["exec", "container exec"]),
    ("docker podman", &["stop", "container stop"]),
    ("docker podman", &["kill", "container kill"]),
    ("docker podman", &["push", "image push"]),
    ("docker podman", &["pull", "image pull"]),
    ("docker podman", &["build", "image build", "builder build", "buildx build"]),
    ("kubectl oc", &["delete namespace", "delete namespaces", "delete ns"]),
    ("kubectl oc", &["delete pod", "delete pods", "delete po"]),
    ("kubectl oc", &["delete deployment", "delete deployments", "delete deploy"]),
    ("npm", &["test", "run test"]),
    ("npm", &["start", "run start"]),
];

/// Programs, a command, and the commands that do what it does and more. Forbidding the first
/// forbids the others, but allowing it does not allow them.
#[rustfmt::skip]
const INCLUDING: &[(&str, &[&str])] = &[
    ("git", &["branch -d", "branch -D"]),
    ("git", &["branch -m", "branch -M"]),
    ("git", &["branch -c", "branch -C"]),
    ("git", &["branch -f", "branch -D", "branch -M", "branch -C"]),
    ("git", &["push -f", "push --mirror"]),
    ("git", &["push -d", "push --mirror", "push --prune"]),
    ("git", &["push --tags", "push --mirror"]),
    ("git", &["checkout -b", "checkout -B"]),
    ("git", &["switch -c", "switch -C"]),
    ("cp rsync", &["-r", "-a", "--archive"]),
];

/// The other spellings of the pattern `words`.
pub(super) fn equal(words: &[String]) -> Vec<Vec<String>> {
    let rows = rows(EQUAL, words);
    let from_each = |row: &&[&str]| row.iter().find_map(|from| respelled(words, from, row));
    rows.iter().filter_map(from_each).flatten().collect()
}

/// The patterns for commands that do what `words` does, and more.
pub(super) fn including(words: &[String]) -> Vec<Vec<String>> {
    let rows = rows(INCLUDING, words);
    rows.iter().filter_map(|row| respelled(words, row[0], row)).flatten().collect()
}

fn rows(
    table: &[(&str, &'static [&'static str])],
    words: &[String],
) -> Vec<&'static [&'static str]> {
    table.iter().filter(|(programs, _)| listed(programs, &words[0])).map(|(_, row)| *row).collect()
}

/// `words` with each other spelling of `row` in place of `from`, if they hold `from`.
fn respelled(words: &[String], from: &str, row: &[&str]) -> Option<Vec<Vec<String>>> {
    let (program, subcommand) = (&words[0], words.get(1).map(String::as_str));
    if !from.starts_with('-') && from.split(' ').next() != subcommand {
        return None;
    }
    let mut rest: Vec<String> = words[1..].iter().flat_map(|word| letters(program, word)).collect();
    for part in from.split(' ') {
        let is_part = |word: &String| {
            let long =
                if options::is_long(program, word) { format!("-{word}") } else { word.clone() };
            long == part || options::same_option(program, subcommand, part, word)
        };
        let at = rest.iter().position(is_part).filter(|at| *at == 0 || part.starts_with('-'))?;
        rest.remove(at);
    }
    let spelled = |to: &&str| {
        let start = [program.as_str()].into_iter().chain(to.split(' ')).map(str::to_owned);
        start.chain(rest.iter().cloned()).collect()
    };
    Some(row.iter().filter(|to| **to != from).map(spelled).collect())
}

/// A cluster such as `-df` as its options, and any other word as it is.
fn letters(program: &str, word: &str) -> Vec<String> {
    let cluster = word.strip_prefix('-').filter(|rest| {
        !rest.is_empty()
            && rest.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !options::is_long(program, word)
    });
    cluster.map_or(vec![word.to_owned()], |rest| rest.chars().map(|c| format!("-{c}")).collect())
}
