//! The needs that the project's files decide, and the recording of those files during a step.

use std::path::Path;

use skillspec_parser::files;
use skillspec_parser::shell::{self, Word};

use super::Step;
use crate::state::NeedSlot;
use crate::tree::Tree;
use crate::tree::rows::Moment;
use crate::{Error, Evidence, Grade, Refusal, Standing, Test, evidence};

/// Programs that run the script which their first operand names.
const INTERPRETERS: &str =
    "sh bash zsh dash ksh pwsh python python3 node deno ruby perl php source .";
/// Programs that take their commands from a file with a fixed name.
const RUNNERS: [(&str, &str); 6] = [
    ("npm pnpm yarn bun", "package.json"),
    ("make gmake", "Makefile makefile GNUmakefile"),
    ("just", "justfile Justfile .justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
    ("rake", "Rakefile"),
    ("tox nox", "tox.ini noxfile.py"),
];

impl Step<'_> {
    /// Records the project's files as they are now, once in a step. Checks that this makes stale
    /// lose their proof.
    pub(crate) fn record_files(&mut self) -> Result<(), Refusal> {
        self.record_files_at(Moment::Step)
    }

    /// Like [`Self::record_files`], for a `moment` that says whose the changes are.
    pub(crate) fn record_files_at(&mut self, moment: Moment) -> Result<(), Refusal> {
        if std::mem::replace(&mut self.files_recorded, true) {
            return Ok(());
        }
        let root = self.root.clone();
        self.record_tree(&root, self.run.look_at_files(&root), moment)
    }

    /// Records the first tree of a run that has just been created.
    pub(crate) fn record_first_files(&mut self) -> Result<(), Refusal> {
        self.files_recorded = true;
        self.run.first_files_row(&self.brief.spec).map_or(Ok(()), |row| self.push(row))
    }

    pub(super) fn record_tree(
        &mut self,
        root: &Path,
        tree: Option<Result<Tree, String>>,
        moment: Moment,
    ) -> Result<(), Refusal> {
        let rows = tree.map(|tree| self.run.files_rows(root, tree, moment));
        rows.into_iter().flatten().try_for_each(|row| self.push(row))
    }

    /// Looks at the files of an `exists` or `changed` need, and records it if it is met.
    pub(super) fn verify(&mut self, slot: NeedSlot) -> Result<(), Refusal> {
        if matches!(self.run.state.need(slot).test, Test::Changed(_)) {
            self.record_files()?;
        }
        let row = (self.run.evidence_on_disk(&self.root, slot))
            .map(|found| self.row_for(slot, true, Grade::Verified, found));
        row.map_or(Ok(()), |row| self.push(row))
    }

    /// Records the files, and runs [`Self::verify`] on each unmet need of the current gate. A
    /// `changed` need of that gate which no longer holds loses its proof.
    pub(super) fn verify_gate(&mut self) -> Result<(), Refusal> {
        self.record_files()?;
        self.verify_again(self.run.state.gate())
    }

    /// Looks again at the `exists` and `changed` needs of the phases that are closed, since what
    /// the verdict says of them must be true of the final files.
    pub(super) fn verify_closed_phases(&mut self) -> Result<(), Refusal> {
        self.record_files()?;
        let state = &self.run.state;
        let closed = (0..state.gate()).filter(|gate| state.standings()[*gate] == Standing::Closed);
        closed.collect::<Vec<_>>().into_iter().try_for_each(|gate| self.verify_again(gate))
    }

    pub(super) fn verify_again(&mut self, gate: usize) -> Result<(), Refusal> {
        for slot in self.run.state.slots(gate) {
            let state = &self.run.state;
            let row = match (
                &state.need(slot).test,
                state.passed_grade(slot),
                self.run.evidence_on_disk(&self.root, slot),
            ) {
                (_, None, Some(found)) => self.row_for(slot, true, Grade::Verified, found),
                (Test::Changed(glob), Some(_), None) => {
                    self.run.withdrawal(slot, &format!("the change to {glob} was undone"))
                }
                (Test::Exists(glob), Some(_), None)
                    if !evidence::matches(&self.root, glob).is_empty() =>
                {
                    self.run
                        .withdrawal(slot, &format!("{glob} no longer has the text that it must"))
                }
                (Test::Exists(glob), Some(_), None) if gate == state.gate() => {
                    self.run.withdrawal(slot, &format!("{glob} is gone"))
                }
                // A later phase may rightly clear a file away, so it is only said.
                (Test::Exists(glob), Some(_), None) => {
                    self.row_for(slot, true, Grade::Verified, Evidence::new("existed", glob))
                }
                _ => continue,
            };
            self.push(row)?;
        }
        Ok(())
    }

    /// The files that say what `command` does, and that have changed since the run began. Such a
    /// script is no longer the contract's own, so it is recorded as a program that ran unseen.
    pub(super) fn note_changed_scripts(&mut self, command: &str) -> Result<Vec<String>, Error> {
        let changed = self.run.changed_files().and_then(Result::ok).unwrap_or_default();
        let mut scripts = scripts_of(command);
        scripts.retain(|script| changed.contains(script));
        if let Some(script) = scripts.first() {
            self.run
                .unseen_row(&self.run.policy()?, script)
                .map_or(Ok(()), |row| self.push(row))?;
        }
        Ok(scripts)
    }
}

/// The paths, from the project root, of the scripts and task files that a shell line may run.
fn scripts_of(line: &str) -> Vec<String> {
    let mut scripts = Vec::new();
    for command in shell::parse(line).unwrap_or_default().commands {
        let is = |programs| command.program().is_some_and(|name| shell::listed(programs, name));
        let named = command.words.first().map(Word::text).filter(|program| program.contains('/'));
        let operand = command.args().iter().map(Word::text).find(|word| !word.starts_with('-'));
        let task_files = RUNNERS
            .iter()
            .filter(|(programs, _)| is(programs))
            .flat_map(|(_, names)| names.split(' '));
        let folder: std::path::PathBuf = command.directories.iter().map(Word::text).collect();
        let paths = named.into_iter().chain(operand.filter(|_| is(INTERPRETERS))).chain(task_files);
        scripts.extend(paths.map(|path| files::slashed(&files::normalize(&folder.join(path)))));
    }
    scripts.sort();
    scripts.dedup();
    scripts
}

#[test]
fn a_checks_scripts_are_told_from_what_it_tests() {
    assert_eq!(scripts_of("sh -e ./test.sh src/a.js"), ["test.sh"]);
    assert_eq!(
        scripts_of("cd web && CI=1 npm test && ./bin/lint"),
        ["web/bin/lint", "web/package.json"]
    );
    assert_eq!(scripts_of("pytest tests/test_new.py"), [""; 0]);
}
