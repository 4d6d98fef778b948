//! Where a `git push` goes: its remote, and the branches that it updates there.

use skillspec_parser::glob;
use skillspec_parser::shell::{Word, listed};

use super::command::Invocation;
use super::path::FilePath;
use super::repository::{Name, Repository, Stored};
use super::{Place, git};

/// The ways to write "the branch that is checked out" in a refspec.
const CURRENT_BRANCH: [&str; 5] = [
    "HEAD",
    "@",
    "$(git branch --show-current)",
    "$(git rev-parse --abbrev-ref HEAD)",
    "$(git symbolic-ref --short HEAD)",
];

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

/// The repository of `call` if it is a `git push` in `folder`, after the line's `last` checkout.
pub(super) fn repository(
    call: &Invocation,
    folder: &FilePath,
    last: Option<&Checkout>,
) -> Option<Repository> {
    let is_nearby = |checkout: &&Checkout| {
        let (one, other) = (checkout.folder.path(), folder.path());
        one.starts_with(other) || other.starts_with(one)
    };
    (call.name() == Some("git") && call.subcommand() == Some("push")).then(|| {
        let folder = if call.has("--git-dir") { folder.clone().doubtful() } else { folder.clone() };
        Repository::new(folder, last.filter(is_nearby).map(|checkout| checkout.branch.clone()))
    })
}

/// One `git push`. Git is asked only for what the command leaves out.
pub(super) struct Push<'a> {
    call: &'a Invocation,
    repository: &'a Repository,
    place: &'a Place,
}

impl<'a> Push<'a> {
    pub(super) fn of(call: &'a Invocation, place: &'a Place) -> Option<Self> {
        Some(Self { call, repository: call.repository.as_ref()?, place })
    }

    fn stored(&self) -> Option<&Stored> {
        self.repository.stored(self.place.files?)
    }

    /// The values of a setting, with those of the command's own `-c` last.
    fn settings(&self, key: &str) -> Vec<&str> {
        let stored = self.stored().into_iter().flat_map(|stored| &stored.settings);
        let given = self.call.values("-c").filter_map(|setting| setting.text().split_once('='));
        let all = stored.map(|(name, value)| (name.as_str(), value.as_str())).chain(given);
        all.filter(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value).collect()
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.settings(key).pop()
    }

    fn setting_of_branch(&self, key: &str) -> Option<&str> {
        self.setting(&format!("branch.{}.{key}", self.current()??.text()))
    }

    /// The branch that is checked out. A detached head has none, and nor has an imaginary project.
    fn current(&self) -> Option<Name> {
        if let Some(branch) = &self.repository.checked_out {
            return Some(branch.clone());
        }
        self.place.files?;
        match self.stored() {
            Some(stored) => Some(Some(Word::quoted(stored.current.as_ref()?))),
            None => Some(None),
        }
    }

    pub(super) fn remote(&self) -> Word {
        let given = self.call.operands.get(1).map(|operand| &operand.word);
        given.or(self.call.values("--repo").next()).cloned().unwrap_or_else(|| {
            let set = self.setting_of_branch("pushRemote").or(self.setting("remote.pushDefault"));
            Word::quoted(set.or(self.setting_of_branch("remote")).unwrap_or("origin"))
        })
    }

    /// The branches and tags that it updates or deletes.
    pub(super) fn destinations(&self) -> Vec<Name> {
        let call = self.call;
        if call.has("--all --branches --mirror") {
            return self.of_refspec(&Word::quoted(":"));
        }
        let written = call.operands.iter().skip(2).flat_map(|operand| operand.word.values());
        let mut refspecs: Vec<Word> = written.cloned().collect();
        if refspecs.is_empty() && !call.has("--tags") {
            refspecs = self.default_refspecs();
        }
        let mut found: Vec<Name> = refspecs.iter().flat_map(|one| self.of_refspec(one)).collect();
        // The one word of `git push $ARGS` may hold refspecs too.
        if matches!(&call.operands[..], [_, only] if only.word.values().iter().any(Word::may_split))
        {
            found.push(None);
        }
        found
    }

    /// What git's settings push when the command names nothing.
    fn default_refspecs(&self) -> Vec<Word> {
        let of_remote = |key| format!("remote.{}.{key}", self.remote().text());
        let mut refspecs = self.settings(&of_remote("push"));
        if refspecs.is_empty() {
            refspecs.push(match self.setting("push.default") {
                _ if self.setting(&of_remote("mirror")) == Some("true") => ":",
                Some("matching") => ":",
                Some("upstream" | "tracking") => self.setting_of_branch("merge").unwrap_or("HEAD"),
                _ => "HEAD",
            });
        }
        refspecs.into_iter().map(Word::quoted).collect()
    }

    fn of_refspec(&self, refspec: &Word) -> Vec<Name> {
        let refspec = refspec.skip(usize::from(refspec.prefix().starts_with('+')));
        if CURRENT_BRANCH.contains(&refspec.text()) {
            return self.current().into_iter().collect();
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
        if name.literal().is_none() && CURRENT_BRANCH.contains(&name.text()) {
            return self.current().into_iter().collect();
        }
        let Some(wildcard) = name.literal().filter(|text| text.contains('*')) else {
            return vec![Some(name)];
        };
        let Some(stored) = self.stored() else { return vec![None] };
        let wildcard = if wildcard == "refs/*" { "*" } else { wildcard };
        let branches = stored.branches.iter().filter(|it| glob::matches_stars(wildcard, it));
        let branches = branches.map(|branch| Some(Word::quoted(branch)));
        branches.chain(self.repository.checked_out.clone()).collect()
    }
}

/// `refs/heads/main` as `main`.
pub(super) fn short(name: &str) -> &str {
    let starts = ["refs/heads/", "heads/", "refs/tags/"];
    starts.iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name)
}
