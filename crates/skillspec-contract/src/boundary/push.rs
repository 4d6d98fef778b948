//! Where a `git push` goes: its remote, and the branches that it updates there.

use std::path::Path;
use std::sync::OnceLock;

use skillspec_parser::glob;
use skillspec_parser::shell::{Word, listed};

use super::command::Invocation;
use super::path::FilePath;
use super::{Place, git};

/// The ways to write "the branch that is checked out" in a refspec.
const CURRENT_BRANCH: [&str; 5] = [
    "HEAD",
    "@",
    "$(git branch --show-current)",
    "$(git rev-parse --abbrev-ref HEAD)",
    "$(git symbolic-ref --short HEAD)",
];

/// A name, or `None` where it is not known before the command runs.
pub(super) type Name = Option<Word>;

/// A command that changes which branch is checked out.
#[derive(Debug, Clone)]
pub(super) struct Checkout {
    folder: FilePath,
    branch: Name,
}

impl Checkout {
    pub(super) fn of(call: &Invocation, folder: &FilePath) -> Option<Self> {
        let operands = call.operands.get(1..)?;
        let last = operands.last().map(|operand| &operand.word);
        let branch = match (call.name()?, call.subcommand()?) {
            ("git", "checkout" | "switch") => {
                let created = call.options.iter().find(|given| {
                    given.position > 0
                        && listed("-b -B -c -C --orphan --create --force-create", &given.name)
                });
                match (created, operands) {
                    (Some(given), _) => given.value.clone(),
                    (None, [only])
                        if only.after_dashes || git::looks_like_file(only.word.text()) =>
                    {
                        return None;
                    }
                    (None, [only]) if call.has("-t --track") => {
                        only.word.prefix().find('/').map(|slash| only.word.skip(slash + 1))
                    }
                    (None, [only]) => Some(only.word.clone()).filter(|name| name.text() != "-"),
                    _ => return None,
                }
            }
            ("git", "branch") if call.has("-m -M --move") && operands.len() == 1 => last.cloned(),
            ("gh", "pr") if operands.first()?.word.text() == "checkout" => None,
            _ => return None,
        };
        Some(Self { folder: folder.clone(), branch })
    }
}

/// What is needed to tell where one `git push` goes. Git is asked only when a pattern names a
/// remote or a branch and the command leaves it out.
#[derive(Debug, Clone)]
pub(super) struct Push {
    folder: FilePath,
    /// The branch that an earlier command of the line has checked out.
    checked_out: Option<Name>,
    repository: OnceLock<Option<Repository>>,
}

#[derive(Debug, Clone, Default)]
struct Repository {
    current: Option<String>,
    branches: Vec<String>,
    settings: Vec<(String, String)>,
}

impl Repository {
    fn read(folder: &Path, call: &Invocation, place: &Place) -> Option<Self> {
        let git = |args: &[&str]| place.files?.ask_git(folder, args);
        let mut repository = Self::default();
        for line in git(&["for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads"])?.lines() {
            let (mark, branch) = line.split_once("refs/heads/")?;
            repository.current = repository.current.or((mark == "*").then(|| branch.to_owned()));
            repository.branches.push(branch.to_owned());
        }
        let stored =
            git(&["config", "--get-regexp", r"^(push|remote|branch)\."]).unwrap_or_default();
        let stored = stored.lines().filter_map(|line| line.split_once(' '));
        let given = call.values("-c").filter_map(|setting| setting.text().split_once('='));
        repository.settings = stored.chain(given).map(|(k, v)| (k.into(), v.into())).collect();
        Some(repository)
    }

    fn all(&self, key: &str) -> Vec<&str> {
        let named = self.settings.iter().filter(|(name, _)| name.eq_ignore_ascii_case(key));
        named.map(|(_, value)| value.as_str()).collect()
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.all(key).pop()
    }
}

impl Push {
    pub(super) fn of(
        call: &Invocation,
        folder: &FilePath,
        last: Option<&Checkout>,
    ) -> Option<Self> {
        let is_nearby = |checkout: &&Checkout| {
            let (one, other) = (checkout.folder.path(), folder.path());
            one.starts_with(other) || other.starts_with(one)
        };
        (call.name() == Some("git") && call.subcommand() == Some("push")).then(|| Self {
            folder: folder.clone(),
            checked_out: last.filter(is_nearby).map(|checkout| checkout.branch.clone()),
            repository: OnceLock::new(),
        })
    }

    fn repository(&self, call: &Invocation, place: &Place) -> Option<&Repository> {
        let is_known = !self.folder.is_guessed() && !call.has("--git-dir");
        let read = || Repository::read(self.folder.path(), call, place);
        self.repository.get_or_init(|| is_known.then(read).flatten()).as_ref()
    }

    /// The branch that is checked out. A detached head has none, and nor has an imaginary project.
    fn current(&self, call: &Invocation, place: &Place) -> Option<Name> {
        if let Some(branch) = &self.checked_out {
            return Some(branch.clone());
        }
        place.files?;
        match self.repository(call, place) {
            Some(repository) => Some(Some(Word::quoted(repository.current.as_ref()?))),
            None => Some(None),
        }
    }

    pub(super) fn remote(&self, call: &Invocation, place: &Place) -> Word {
        let given = call.operands.get(1).map(|operand| &operand.word);
        if let Some(remote) = given.or(call.values("--repo").next()) {
            return remote.clone();
        }
        let branch = self.current(call, place).flatten().unwrap_or_default();
        let of_branch = |key| format!("branch.{}.{key}", branch.text());
        let keys = [of_branch("pushRemote"), "remote.pushDefault".to_owned(), of_branch("remote")];
        let set =
            self.repository(call, place).and_then(|it| keys.iter().find_map(|key| it.get(key)));
        Word::quoted(set.unwrap_or("origin"))
    }

    /// The branches and tags that it updates or deletes.
    pub(super) fn destinations(&self, call: &Invocation, place: &Place) -> Vec<Name> {
        if call.has("--all --branches --mirror") {
            return self.of_refspec(&Word::quoted(":"), call, place);
        }
        let written = call.operands.iter().skip(2).flat_map(|operand| operand.word.values());
        let mut refspecs: Vec<Word> = written.cloned().collect();
        let may_hold_refspecs = |word: &Word| word.values().iter().any(Word::may_split);
        if refspecs.is_empty() && !call.has("--tags") {
            refspecs = self.default_refspecs(call, place);
        }
        let mut found: Vec<Name> =
            refspecs.iter().flat_map(|refspec| self.of_refspec(refspec, call, place)).collect();
        let remote = call.operands.get(1).filter(|_| call.operands.len() == 2);
        found.extend(remote.is_some_and(|remote| may_hold_refspecs(&remote.word)).then_some(None));
        found
    }

    /// What git's settings push when the command names nothing.
    fn default_refspecs(&self, call: &Invocation, place: &Place) -> Vec<Word> {
        let Some(repository) = self.repository(call, place) else {
            return vec![Word::quoted("HEAD")];
        };
        let remote = |key| format!("remote.{}.{key}", self.remote(call, place).text());
        let branch = self.current(call, place).flatten().unwrap_or_default();
        let upstream = repository.get(&format!("branch.{}.merge", branch.text()));
        let mut refspecs = repository.all(&remote("push"));
        if refspecs.is_empty() {
            refspecs.push(match repository.get("push.default") {
                _ if repository.get(&remote("mirror")) == Some("true") => ":",
                Some("matching") => ":",
                Some("upstream" | "tracking") => upstream.unwrap_or("HEAD"),
                _ => "HEAD",
            });
        }
        refspecs.into_iter().map(Word::quoted).collect()
    }

    fn of_refspec(&self, refspec: &Word, call: &Invocation, place: &Place) -> Vec<Name> {
        let refspec = refspec.skip(usize::from(refspec.prefix().starts_with('+')));
        if CURRENT_BRANCH.contains(&refspec.text()) {
            return self.current(call, place).into_iter().collect();
        }
        let after_colon = match (refspec.prefix().split_once(':'), refspec.text().rsplit_once(':'))
        {
            _ if refspec.text().starts_with('^') => return Vec::new(),
            _ if refspec.text() == ":" => Word::quoted("*"),
            (Some((source, _)), _) => refspec.skip(source.len() + 1),
            // Only the source is computed, as in `$SHA:main`.
            (None, Some((_, name))) if !name.contains(['$', '}', ')', '`']) => Word::quoted(name),
            _ => refspec,
        };
        let name = after_colon.skip(after_colon.prefix().len() - short(after_colon.prefix()).len());
        let Some(wildcard) = name.literal().filter(|text| text.contains('*')) else {
            return vec![Some(name)];
        };
        let Some(repository) = self.repository(call, place) else { return vec![None] };
        let wildcard = if wildcard == "refs/*" { "*" } else { wildcard };
        let stored = repository.branches.iter().filter(|it| glob::matches_stars(wildcard, it));
        stored.map(|branch| Some(Word::quoted(branch))).chain(self.checked_out.clone()).collect()
    }
}

/// `refs/heads/main` as `main`.
pub(super) fn short(name: &str) -> &str {
    let starts = ["refs/heads/", "heads/", "refs/tags/"];
    starts.iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name)
}
