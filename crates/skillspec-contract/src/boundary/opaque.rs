//! The parts of a call whose effects cannot be read from the call itself.

use skillspec_parser::commands::PROGRAM;
use skillspec_parser::shell::listed;

use super::reach::ShellCommand;
use super::{Call, Place, Policy, Reach, programs};
use crate::Tool;

/// Programs that start no other program and run no code of the project's, beside the `plain` ones
/// of [`programs`].
const SELF_CONTAINED: &str = "cd pushd popd pwd true false : set unset export local declare exit return test [ [[ \
    read shift wait umask echo printf ls tree stat file du df date sleep which type whoami id uname hostname \
    printenv basename dirname realpath readlink seq expr tr yes find fd ps kill mktemp tar unzip patch";

/// Git's own subcommands, less those that run a command. Any other word may be an alias.
const GIT: &str = "add am apply archive blame branch cat-file check-ignore checkout cherry cherry-pick clean clone \
    commit config count-objects describe diff diff-files diff-index diff-tree fetch for-each-ref format-patch fsck \
    grep hash-object help init log ls-files ls-remote ls-tree merge merge-base mv name-rev notes pull push \
    range-diff rebase reflog remote reset restore rev-list rev-parse revert rm shortlog show show-ref stash status \
    switch symbolic-ref tag update-index update-ref version worktree";

impl Reach {
    /// Names each program in the call that may do anything, such as a script, `make` or a git
    /// alias. The commands in the shell lines `known` do not count.
    #[doc(hidden)]
    pub fn opaque_programs<'a>(
        &self,
        known: impl Iterator<Item = &'a str>,
        place: &Place,
    ) -> Vec<String> {
        let mut opaque: Vec<_> = self.commands.iter().filter(|run| !is_transparent(run)).collect();
        if !opaque.is_empty() {
            let known: Vec<_> = known.map(|line| Call::Run(line.to_owned())).collect();
            let known = Reach::of(None, &known, place).commands;
            opaque.retain(|run| known.iter().all(|own| own.text != run.text));
        }
        let unparsed = self.unreadable.iter().map(|_| "a line that could not be parsed".to_owned());
        opaque.into_iter().map(name).chain(unparsed).collect()
    }
}

pub(super) fn is_transparent(run: &ShellCommand) -> bool {
    // `./test` or `bin/cat` is the project's own script, whatever it is called.
    let is_local = run.call.file.is_some()
        && !["/bin/", "/usr/"].iter().any(|folder| run.text.starts_with(folder));
    match run.call.name() {
        Some(PROGRAM) => true,
        _ if is_local => false,
        _ if run.wrapper => true,
        Some("git") => {
            run.call.subcommand().map_or(run.call.operands.is_empty(), |name| listed(GIT, name))
        }
        Some(name) => {
            listed(SELF_CONTAINED, name) || programs::find(name).is_some_and(|known| known.plain)
        }
        None => false,
    }
}

/// The program with its subcommand or script, and nothing that could be a secret.
fn name(run: &ShellCommand) -> String {
    let is_name = |word: &&str| {
        word.len() <= 40
            && word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c))
    };
    let words: Vec<&str> = run.text.split(' ').take(2).take_while(is_name).collect();
    match run.call.name() {
        _ if !words.is_empty() => words.join(" "),
        Some(name) => name.to_owned(),
        None => "a program that is named at run time".to_owned(),
    }
}

impl Policy {
    /// The names that are forbidden, with their patterns.
    #[doc(hidden)]
    pub fn forbidden_tools(&self) -> impl Iterator<Item = (&str, &Tool)> {
        self.forbids.iter().filter_map(|one| Some((one.tool.as_str(), self.tools.get(&one.tool)?)))
    }

    /// Whether a changed file is enough to tell if the forbid `name` held. It is not if that depends
    /// on the text that was added, or on the program that wrote it.
    #[doc(hidden)]
    pub fn is_told_by_paths(&self, name: &str) -> bool {
        self.narrowed.get(name).is_none_or(|tool| {
            tool.content.is_empty() && tool.except.run.is_empty() && tool.except.call.is_empty()
        })
    }

    /// Whether only the agent's own edits count as `name`.
    #[doc(hidden)]
    pub fn is_direct(&self, name: &str) -> bool {
        self.narrowed.get(name).is_some_and(|tool| tool.direct)
    }

    /// Whether any tool has `content`.
    #[doc(hidden)]
    pub fn reads_content(&self) -> bool {
        self.narrowed.values().any(|tool| !tool.content.is_empty())
    }

    /// Whether any forbid has a `write` pattern.
    #[doc(hidden)]
    pub fn forbids_writing(&self) -> bool {
        self.forbidden_tools().any(|(_, tool)| !tool.write.is_empty())
    }
}

#[test]
fn scripts_runners_and_aliases_are_opaque_and_a_contracts_own_check_is_not() {
    let opaque = |line: &str| {
        let place = Place::default();
        Reach::of(None, &[Call::Run(line.into())], &place)
            .opaque_programs(["sh test.sh"].into_iter(), &place)
    };
    for line in [
        "cd src && ls -la | grep x; git -C . status; sed -i s/a/b/ a.js",
        "sh -c 'git diff' && timeout 5 sh test.sh",
        "skillspec progress check tests_pass -- sh test.sh",
    ] {
        assert_eq!(opaque(line), [""; 0], "{line}");
    }
    assert_eq!(opaque("make release && git p origin main"), ["make release", "git p"]);
    assert_eq!(opaque("node -e 'x()'; ./test; sh test.sh --skip"), ["node", "./test", "test.sh"]);
    assert_eq!(opaque("find . -exec python fix.py {} +"), ["python fix.py"]);
    assert_eq!(
        opaque("login --token=abc; $TOOL"),
        ["login", "a program that is named at run time"]
    );
}
