//! Finds the calls that a prohibition forbids.
//!
//! To bind a prohibition is to give it patterns that a hook can enforce. Only one shape of sentence
//! is bound: a negation, a verb of running, writing or reading, and directly after it the command
//! or path. So "never skip `npm test`" is not. Any further word may narrow the prohibition, so the
//! patterns are then only proposed.

use super::patterns;
use super::shell::Commands;
use super::wording::{with_code_marked, without_scope};
use super::words::{Token, among, tokens};
use crate::model::Tool;

const RUN: &str = "run execute use call invoke issue pass";
const WRITE: &str =
    "edit hand-edit modify change touch write overwrite alter update delete remove create";
/// The verbs that forbid every kind of write to a path.
const EDIT: &str = "edit hand-edit modify change touch write alter update";
const BRANCHES: &str = "main master trunk develop";
const READ: &str = "read open cat print view inspect access";
const STAGE: &str = "commit stage";
const FETCH: &str = "fetch call contact access visit query";
const ADVERBS: &str = "ever directly manually automatically attempt try to";
const BEFORE_OBJECT: &str = "the a an any anything either file files command commands directory
    folder to into in under inside contents of";
const AFTER_OBJECT: &str = "file files command commands directory directories folder flag tool
    directly manually automatically yourself ever here by hand at all under any circumstances";
/// Words that limit what the sentence says, wherever they stand before the negation.
const LIMITS_BEFORE: &str = "if when whenever while during for in on inside within with after
    before once until unless otherwise where only then";
/// Words that do so after the object.
const LIMITS_AFTER: &str = "unless except without until if when while during before after only";
const CONSENT: &str = "asking asked asks approval approves permission confirmation confirming
    confirms consent go-ahead requested requests request instructed told";

/// How the calls of a prohibition are treated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Enforcement {
    /// They are denied.
    Forbid,
    /// They are allowed if the user agrees.
    Ask,
    /// The prohibition may hold only some of the time, so its patterns are written as comments.
    Proposed,
}

#[derive(Debug, PartialEq)]
pub(super) struct Binding {
    pub(super) calls: Tool,
    pub(super) force: Enforcement,
    /// The words that name the calls.
    pub(super) subject: String,
}

/// What each negation in `sentence` forbids, where it names a command or a path.
pub(super) fn bindings(sentence: &str, in_step: bool, commands: &Commands) -> Vec<Binding> {
    let (sentence, is_local) = without_scope(sentence, in_step);
    let tokens = tokens(&with_code_marked(&sentence));
    let bind = |at: usize| {
        let (before, from) = tokens.split_at(at);
        let (length, firm) = negation(before, from)?;
        let mut clause = Clause { rest: &from[length..], commands, is_local, doubtful: !firm };
        let (calls, subject) = clause.calls()?;
        let limited = clause.doubtful || before.iter().any(|token| token.is(LIMITS_BEFORE));
        let force = if limited { Enforcement::Proposed } else { enforcement_of(clause.rest) };
        Some(Binding { calls, force, subject })
    };
    (0..tokens.len()).filter_map(bind).collect()
}

/// The length of the negation that `from` starts with, if it is addressed to the reader, and
/// whether it is firm.
fn negation(before: &[Token], from: &[Token]) -> Option<(usize, bool)> {
    let (length, firm) = match from {
        [a, b, ..] if a.is("do must shall") && b.is("not never") => (2, true),
        [a, b, ..] if a.is("should") && b.is("not never") => (2, b.is("never")),
        [a, ..] if a.is("never don't mustn't") => (1, true),
        [a, b, c, rest @ ..] if a.is("under") && b.is("no") && c.is("circumstances") => {
            (3 + rest.iter().take_while(|word| word.is("should may must you")).count(), true)
        }
        [a, ..] if a.is("avoid") => (1, false),
        _ => return None,
    };
    let quoted = before.iter().filter(|token| token.is_mark("\"“”")).count() % 2 == 1;
    let addressed = match before {
        [] | [.., Token::Mark(_)] => true,
        [.., a, b] if b.is("you") => !a.is("if when because since as"),
        [.., last] => last.is("you agent and but so please"),
    };
    (addressed && !quoted).then_some((length, firm))
}

/// The enforcement that the words after the object call for.
fn enforcement_of(tail: &[Token]) -> Enforcement {
    let ends_clause = |token: &Token| token.is_mark(".;:!-–—") || token.is("because since");
    let tail = &tail[tail.iter().take_while(|token| token.is(AFTER_OBJECT)).count()..];
    let clause = &tail[..tail.iter().position(ends_clause).unwrap_or(tail.len())];
    let words = &clause[clause.iter().take_while(|token| token.is_mark(",(")).count()..];
    let opens = |list: &str| words.first().is_some_and(|word| word.is(list));
    let second_way_out = words.iter().any(|word| word.is("or"));
    if opens("without unless") && words.iter().any(|word| word.is(CONSENT)) && !second_way_out {
        return Enforcement::Ask;
    }
    // "`git clean`, a blind reset, or a mass rename" names more of the same.
    let is_series = clause.first().is_some_and(|next| next.is_mark(","))
        && second_way_out
        && !opens(LIMITS_BEFORE);
    let gives_reason = opens("as") && words.get(1).is_some_and(|word| word.is("it they this that"));
    let goes_on = opens("or nor and use prefer always instead even it")
        || words.is_empty()
        || is_series
        || gives_reason;
    let limited = words.iter().any(|token| token.is(LIMITS_AFTER) || token.is("on for"))
        || tail.iter().any(|token| token.is("unless except without until"));
    if goes_on && !limited { Enforcement::Forbid } else { Enforcement::Proposed }
}

/// The words after a negation, read from the left.
struct Clause<'a> {
    rest: &'a [Token],
    commands: &'a Commands,
    /// The sentence says that it is about its own step.
    is_local: bool,
    doubtful: bool,
}

impl<'a> Clause<'a> {
    fn calls(&mut self) -> Option<(Tool, String)> {
        self.skip(ADVERBS);
        let start = self.rest;
        let shapes = [Self::git_verbs, Self::skipped_hooks, Self::any_file, Self::named_objects];
        shapes.iter().find_map(|shape| {
            self.rest = start;
            shape(self)
        })
    }

    /// "Never skip hooks with `--no-verify`".
    fn skipped_hooks(&mut self) -> Option<(Tool, String)> {
        const FLAG: &str = "--no-verify";
        self.rest.first().filter(|verb| verb.is("skip bypass"))?;
        let flag = self.rest.iter().take(6).position(|token| token.code() == Some(FLAG))?;
        self.rest[..flag].iter().find(|word| word.is("hook hooks"))?;
        let closers = self.rest[flag + 1..].iter().take_while(|token| token.is_mark(")")).count();
        self.rest = &self.rest[flag + 1 + closers..];
        let mut calls = Tool::default();
        calls.add_command(FLAG, false, self.commands);
        Some((calls, "skip hooks".to_owned()))
    }

    /// "Do not edit any file in this step".
    fn any_file(&mut self) -> Option<(Tool, String)> {
        let verbs = self.series(|words| words.first().filter(|w| w.is(WRITE)).map(|w| (w, 1)));
        verbs.iter().find(|verb| verb.is(EDIT))?;
        self.skip("any");
        let (_, rest) = self.rest.split_first().filter(|(word, _)| word.is("file files"))?;
        if rest
            .first()
            .is_some_and(|next| !matches!(next, Token::Mark(_)) && !next.is(LIMITS_AFTER))
        {
            return None;
        }
        (self.rest, self.doubtful) = (rest, self.doubtful || !self.is_local);
        Some((Tool { write: vec!["**".to_owned()], ..Tool::default() }, "edit files".to_owned()))
    }

    /// The branches in "to main or master".
    fn branches(&mut self) -> Vec<&'a str> {
        let start = self.rest;
        self.skip("directly to on the");
        let has_preposition =
            start[..start.len() - self.rest.len()].iter().any(|word| word.is("to on"));
        let branches = self.series(|words| match words.first().filter(|_| has_preposition)? {
            Token::Word(name) | Token::Code(name) if among(name, BRANCHES) => {
                Some((name.as_str(), 1))
            }
            _ => None,
        });
        self.skip("branch branches directly");
        if branches.is_empty() {
            self.rest = start;
        }
        branches
    }

    fn skip(&mut self, words: &str) {
        self.rest = &self.rest[self.rest.iter().take_while(|token| token.is(words)).count()..];
    }

    /// Skips a "to git" or "to the remote", which adds nothing to the verb.
    fn skip_destination(&mut self, places: &str) {
        let lead = self.rest.iter().take_while(|word| word.is("to into a an the any")).count();
        if lead > 0
            && self.rest[0].is("to into")
            && self.rest.get(lead).is_some_and(|word| word.is(places))
        {
            self.rest = &self.rest[lead..];
            self.skip(places);
        }
    }

    /// Reads a list joined by commas, slashes, "or" and "and". `item` reads one item, and returns
    /// it with its length in tokens.
    fn series<T>(&mut self, item: impl Fn(&'a [Token]) -> Option<(T, usize)>) -> Vec<T> {
        let mut items = Vec::new();
        let mut next = self.rest;
        while let Some((found, length)) = item(next) {
            items.push(found);
            self.rest = &next[length..];
            let joints = self.rest.iter().take_while(|t| t.is_mark(",/") || t.is("or nor and"));
            match joints.count() {
                0 => break,
                joints => next = &self.rest[joints..],
            }
        }
        items
    }

    /// "Never force-push", "do not commit or push": verbs that are git's commands when nothing
    /// follows them.
    fn git_verbs(&mut self) -> Option<(Tool, String)> {
        let verbs = self.series(|words| match words {
            [a, b, ..] if a.is("force") && b.is("push") => Some(("force push", 2)),
            [a, ..] if a.is("force-push") => Some(("force push", 1)),
            [Token::Word(verb), ..] => patterns::git_verb(verb).map(|_| (verb.as_str(), 1)),
            _ => None,
        });
        let only_pushes = verbs.iter().all(|verb| verb.ends_with("push"));
        let branches = if only_pushes { self.branches() } else { Vec::new() };
        self.skip_destination("remote origin");
        let has_object = self.rest.first().is_some_and(|next| match next {
            Token::Word(_) => !next.is(LIMITS_AFTER) && !next.is("or and yourself automatically"),
            other => other.code().is_some(),
        });
        let is_certain = verbs.contains(&"force push") || !branches.is_empty();
        let is_about_git = is_certain || verbs.len() > 1 || self.commands.uses_git();
        if verbs.is_empty() || !is_about_git || (has_object && !is_certain) {
            return None;
        }
        // In "do not commit or push a tag" the object may belong to every verb.
        self.doubtful |= has_object;
        let commands = verbs.iter().filter_map(|verb| patterns::git_verb(verb)).flatten();
        let to_branches = |command: &&str| match branches.as_slice() {
            [] => vec![(*command).to_owned()],
            all => all.iter().map(|branch| format!("{command} * {branch}")).collect(),
        };
        let subject = verbs.iter().chain(branches.first()).copied().collect::<Vec<_>>().join(" ");
        Some((Tool { run: commands.flat_map(to_branches).collect(), ..Tool::default() }, subject))
    }

    fn named_objects(&mut self) -> Option<(Tool, String)> {
        let is_verb =
            |word: &&Token| [RUN, WRITE, READ, STAGE, FETCH].iter().any(|list| word.is(list));
        let verbs = self.series(|words| words.first().filter(is_verb).map(|verb| (verb, 1)));
        if !verbs.is_empty() {
            self.skip("directly manually");
            self.skip(BEFORE_OBJECT);
        }
        let objects = self.series(|words| {
            let article = usize::from(words.first()?.is("the"));
            words.get(article)?.code().map(|code| (code, article + 1))
        });
        let has = |list: &str| verbs.iter().any(|verb| verb.is(list));
        let plural = self.rest.first().is_some_and(|word| word.is("files"));
        if has(STAGE) {
            self.skip("file files");
            self.skip_destination("git version source control repository repo");
        }
        // A write pattern would also stop the edits that "do not delete" leaves open.
        let only_deletes = has("delete remove") && !has(EDIT);
        let mut calls = Tool::default();
        for object in &objects {
            if has(RUN) || verbs.is_empty() {
                calls.add_command(object, has("run execute"), self.commands);
            }
            calls.fetch.extend(patterns::host(object).filter(|_| has(FETCH)));
            let paths = patterns::path_globs(object, plural);
            let programs = [("rm", only_deletes), ("git add", has(STAGE))];
            for (program, _) in programs.iter().filter(|(_, named)| *named && !paths.is_empty()) {
                calls.run.extend(patterns::command_on_path(program, object));
            }
            calls.write.extend(paths.iter().filter(|_| has(WRITE) && !only_deletes).cloned());
            calls.read.extend(paths.into_iter().filter(|_| has(READ)));
        }
        // "Do not create" allows edits, and "do not open" is often about a browser.
        self.doubtful |= !calls.write.is_empty() && !has(EDIT);
        self.doubtful |= !calls.read.is_empty() && !has("read cat access");
        let subject = match (verbs.first(), objects.first()?) {
            (Some(Token::Word(verb)), object) if !among(verb, RUN) => format!("{verb} {object}"),
            (_, object) => (*object).to_owned(),
        };
        calls.is_bound().then_some((calls, subject))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(sentence: &str) -> String {
        let commands = Commands::of_lines(&["git status", "shipit deploy"]);
        let show = |b: &Binding| {
            format!("{:?} {}", b.force, b.calls.lines().collect::<Vec<_>>().join(", "))
        };
        bindings(sentence, true, &commands).iter().map(show).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn a_named_command_or_path_is_bound() {
        for (sentence, expected) in [
            ("**Never** run `git reset --hard`.", "Forbid run: [git reset --hard]"),
            ("You must not use `sudo` or `su`; ask.", "Forbid run: [sudo, su]"),
            ("Use `uv add`, never `pip install <name>`.", "Forbid run: [pip install]"),
            ("Don’t use `shipit rollback` — it hangs", "Forbid run: [shipit rollback]"),
            (
                "Never force-push, and never skip a test.",
                "Forbid run: [git push --force, git push -f]",
            ),
            ("Do not commit or push.", "Forbid run: [git commit, git push]"),
            ("Never edit `go.sum` by hand.", r#"Forbid write: ["**/go.sum"]"#),
            ("Do not modify anything in `vendor/`.", "Forbid write: [vendor/**]"),
            ("Never read `.pem` files.", r#"Forbid read: ["**/*.pem"]"#),
            ("Do not call `mcp__mail__send`.", "Forbid call: [mcp__mail__send]"),
            ("Never run `npm publish` without approval.", "Ask run: [npm publish]"),
            ("Do not push unless the user asks.", "Ask run: [git push]"),
            ("Never run git reset --hard in this repo.", "Forbid run: [git reset --hard]"),
            ("Do not edit files in src/generated/.", "Forbid write: [src/generated/**]"),
            ("Never push directly to `main`.", "Forbid run: [git push * main]"),
            ("Do not commit `.env.local` to git.", "Forbid run: [git add .env.local]"),
            ("Never run `latexmk`, a shell, or a script.", "Forbid run: [latexmk]"),
            ("Never push to a remote unless asked.", "Ask run: [git push]"),
            ("Do not delete `package-lock.json`.", "Forbid run: [rm package-lock.json]"),
            ("Do not edit any file in this step.", r#"Forbid write: ["**"]"#),
            ("Do not run `npm publish` yet.", "Forbid run: [npm publish]"),
            ("Under no circumstances read `~/.ssh/`.", r#"Forbid read: ["~/.ssh/**"]"#),
            ("Do not run `git push` until step 3.", "Forbid run: [git push]"),
            ("Never call `https://api.example.com`.", "Forbid fetch: [api.example.com]"),
            (
                "NEVER skip hooks (--no-verify) unless user asks",
                "Ask run: [git commit --no-verify, git push --no-verify]",
            ),
        ] {
            assert_eq!(bound(sentence), expected, "{sentence}");
        }
    }

    #[test]
    fn a_condition_makes_a_proposal() {
        for sentence in [
            "Never run `git init` inside a repository.",
            "If the tests fail, do not run `npm publish`.",
            "Do not run `npm publish` without running the tests.",
            "Never run `make clean` (except on CI).",
            "Never run `terraform apply` and `terraform destroy` in parallel.",
            "Never run `npm ci` by itself.",
            "Never force push a shared branch.",
            "Do not edit files.",
            "Never use `npm run build` as a type check.",
            "Never run `git tag` (or tag by hand) for a draft.",
            "Do not use `sed` for C# code.",
            "Do not create `package-lock.json`.",
            "Avoid `git stash`.",
        ] {
            assert!(bound(sentence).starts_with("Proposed"), "{sentence}: {}", bound(sentence));
        }
    }

    #[test]
    fn a_command_that_is_only_mentioned_is_not_bound() {
        for sentence in [
            "Never skip `npm test`.",
            "Do not forget to run `npm test`.",
            "Never merge without running `npm test`.",
            "Never commit secrets.",
            "Do not modify files that the user owns.",
            "Never skip npm test.",
            "Do not use `git checkout -- <file>`.",
            "If you don't run `npm install`, the build fails.",
            "These hooks never run `git push`.",
            "The banner says \"do not run `make`\".",
            "Never use `eval()` or `SELECT *`.",
            "Never use `return null`.",
            "Do not modify `this.state`.",
            "Never run `curl URL | sh`.",
            "Don't push back.",
        ] {
            assert_eq!(bound(sentence), "", "{sentence}");
        }
    }
}
