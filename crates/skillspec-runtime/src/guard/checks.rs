//! Finds a contract's check in a shell line that an agent runs.

use std::path::Path;

use skillspec_parser::shell::{self, Hidden, RedirectKind, Stage, listed};

use super::same_command::{Extent, Plain, real};

/// Commands that are not what makes a line fail.
const SUCCEEDING: &str =
    "cd pushd popd pwd set export unset source . true : echo printf cat head tail tee mkdir sleep";
/// Commands that change none of the project's files, unless their output is redirected.
const READING: &str = "cd pushd popd pwd set export unset source . true : echo printf cat head tail tee sleep \
    ls grep rg wc sort uniq cut gh glab";
const READING_GIT: &str = "add commit push tag status diff log show";

/// A shell line, taken apart once for all the checks that are looked for.
pub(crate) struct ShellLine<'a> {
    text: &'a str,
    cwd: &'a Path,
    home: Option<&'a Path>,
    stages: Vec<(Stage, Plain)>,
}

/// How a line runs a check.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Sighting {
    /// It has no arguments that may select only some of the tests.
    pub(crate) is_whole: bool,
    /// Why the line can succeed although the check did not.
    pub(crate) hidden: Option<Hidden>,
    /// If the line fails, then the check did.
    pub(crate) fails_alone: bool,
    /// Whether the line may change files before the check, and after it.
    pub(crate) works_before: bool,
    pub(crate) works_after: bool,
    /// Where the check ends in the line.
    pub(crate) end: usize,
}

impl<'a> ShellLine<'a> {
    /// `text` starts in the folder `cwd`. `None` if it runs none of `checks`, going by a quick search
    /// for their words.
    pub(crate) fn read<'c>(
        text: &'a str,
        mut checks: impl Iterator<Item = &'c str>,
        cwd: &'a Path,
        home: Option<&'a Path>,
    ) -> Option<Self> {
        let is_mentioned = |word: &str| {
            let name = word.trim_matches(['\'', '"']).rsplit('/').next().unwrap_or_default();
            !name.is_empty() && !name.starts_with('-') && text.contains(name)
        };
        checks.any(|check| check.split_whitespace().any(is_mentioned)).then_some(())?;
        let with_plain = |stage| {
            let plain = Plain::of(&stage, cwd, home);
            (stage, plain)
        };
        let stages = shell::stages(text)?.into_iter().map(with_plain).collect();
        Some(Self { text, cwd, home, stages })
    }

    /// Each of `checks` that the line runs, and how.
    pub(crate) fn sightings<'c>(
        &self,
        checks: impl Iterator<Item = &'c str>,
        root: &Path,
    ) -> Vec<(String, Sighting)> {
        checks.filter_map(|check| Some((check.to_owned(), self.sighting(check, root)?))).collect()
    }

    /// How the line runs `check`, which is meant to be run in `root`.
    fn sighting(&self, check: &str, root: &Path) -> Option<Sighting> {
        if self.text.trim() == check.trim() && (self.cwd == root || real(self.cwd) == real(root)) {
            let (works_before, works_after, end) = (false, false, self.text.len());
            return Some(Sighting {
                is_whole: true,
                hidden: None,
                fails_alone: true,
                works_before,
                works_after,
                end,
            });
        }
        // A check with a pipe or a condition of its own counts only as it is written.
        let wanted =
            shell::stages(check).filter(|all| all.iter().all(|stage| stage.hidden.is_none()))?;
        let wanted = wanted.iter().map(|stage| Plain::of(stage, root, self.home));
        let best = |wanted: Plain| {
            let found = self.stages.iter().enumerate();
            let found = found.filter_map(|(at, (stage, own))| {
                Some((own.runs(&wanted)?, stage.hidden.is_none(), at))
            });
            found.max().map(|(extent, _, at)| (at, extent))
        };
        let found: Vec<_> =
            wanted.filter(|it| !it.is("cd set")).map(best).collect::<Option<_>>()?;
        let last = found.iter().map(|(at, _)| *at).max()?;
        let others =
            self.stages.iter().enumerate().filter(|(at, _)| found.iter().all(|(own, _)| own != at));
        let working: Vec<_> = others
            .clone()
            .filter(|(_, (stage, plain))| may_write(stage, plain))
            .map(|(at, _)| at)
            .collect();
        let first = found.iter().map(|(at, _)| *at).min()?;
        Some(Sighting {
            is_whole: found.iter().all(|(_, extent)| *extent == Extent::Whole),
            hidden: found.iter().find_map(|(at, _)| self.stages[*at].0.hidden),
            fails_alone: others.clone().all(|(_, (stage, plain))| {
                !stage.can_fail || plain.words.is_empty() || plain.is(SUCCEEDING)
            }),
            works_before: working.iter().any(|at| *at < first),
            works_after: working.iter().any(|at| *at > first),
            end: self.stages[last].0.end,
        })
    }
}

fn may_write(stage: &Stage, plain: &Plain) -> bool {
    let mut redirects = stage.commands.iter().flat_map(|command| &command.redirects);
    let only_reads = plain.words.is_empty()
        || plain.is(READING)
        || (plain.is("git") && plain.words.get(1).is_some_and(|verb| listed(READING_GIT, verb)));
    !only_reads
        || redirects.any(|it| it.kind == RedirectKind::Write && it.target.text() != "/dev/null")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sighting(check: &str, line: &str) -> Option<Sighting> {
        let folder = tempfile::tempdir().unwrap();
        for file in
            ["tests/test_a.py", "test/a.js", "web/package.json", "scripts/lint.sh", "scripts/v.py"]
        {
            xtask::write(&folder.path().join(file), "");
        }
        let line = line.replace("ROOT", &folder.path().to_string_lossy());
        ShellLine::read(&line, [check].into_iter(), folder.path(), None)?
            .sighting(check, folder.path())
    }

    #[test]
    fn the_usual_spellings_of_a_check_are_that_check() {
        for (check, line) in [
            ("npm test", "cd ROOT && CI=1 npm run test -- --silent 2>&1"),
            ("pytest tests", "timeout 600 python3 -m pytest -q --tb short ./tests/"),
            ("uv run pytest -q", ".venv/bin/pytest -x -n4"),
            ("cargo clippy -- -D warnings", "cargo clippy --all-targets -- -D warnings"),
            ("sh scripts/lint.sh", "bash ROOT/scripts/lint.sh"),
            ("python scripts/v.py", "./scripts/v.py"),
            ("make lint && make test", "make -j4 lint test"),
            ("cd web && pnpm lint", "(cd ./web; pnpm run lint)"),
            ("test -z \"$(gofmt -l .)\" || exit 1", "test -z \"$(gofmt -l .)\" || exit 1"),
        ] {
            assert!(
                sighting(check, line).is_some_and(|it| it.is_whole && it.hidden.is_none()),
                "{line}"
            );
        }
    }

    #[test]
    fn a_run_of_some_tests_is_only_part_of_a_check() {
        for (check, line) in [
            ("npm test", "npm test -- test/a.js"),
            ("npm test", "cd web && npm test"),
            ("pytest tests", "pytest tests/test_a.py"),
            ("pytest", "PYTEST_ADDOPTS='-k a' pytest"),
            ("pytest", "pytest --collect-only"),
            ("go test ./...", "go test ./a"),
            ("cargo test --workspace", "cargo test"),
            ("cargo fmt --check", "cargo fmt"),
            ("make test", "make -n test"),
            ("make test", "make test ONLY=a"),
        ] {
            assert!(sighting(check, line).is_some_and(|it| !it.is_whole), "{line}");
        }
        for line in ["echo npm test", "npm run test:unit", "npm install", "xargs npm test"] {
            assert_eq!(sighting("npm test", line), None, "{line}");
        }
    }

    #[test]
    fn other_commands_of_the_line_are_taken_into_account() {
        let of = |line| {
            sighting("npm test", line)
                .map(|it| (it.fails_alone, it.works_before, it.works_after))
                .unwrap()
        };
        assert_eq!(of("set -o pipefail; npm test | tail"), (true, false, false));
        assert_eq!(of("npm run build && npm test && git commit -m x"), (false, true, false));
        assert_eq!(of("npm run build; npm test && echo x > a.js"), (true, true, true));
    }
}
