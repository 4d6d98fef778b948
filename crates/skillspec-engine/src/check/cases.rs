//! The checks that run the project's own cases: trigger prompts and conformance cases.

use std::path::{Path, PathBuf};

use skillspec_contract::{MAX_BYTES, conformance};
use skillspec_doctor::Severity;
use skillspec_packages::builds::Builds;
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::text::truncate;
use skillspec_parser::{SKILL_FILE, Source};

use super::skills::Pinned;
use super::{Checker, Fault, Part};
use crate::Error;
use crate::eval::{EvalOptions, Miss, Problem};

impl Checker<'_> {
    /// The router is not the model that chooses in a session, so a miss fails only against a baseline.
    pub(super) fn triggers(
        &mut self,
        baseline: Option<PathBuf>,
        pinned: &Pinned,
        skills: &Builds,
    ) -> Result<(), Error> {
        let options =
            EvalOptions { targets: vec![self.folder.clone()], baseline, ..EvalOptions::default() };
        let report = match self.runs(Part::Triggers).then(|| self.workspace.eval(&options, |_| ()))
        {
            None | Some(Err(Error::Eval(skillspec_eval::Error::NoCases(_)))) => return Ok(()),
            Some(report) => report?,
        };
        self.counts.push((Part::Triggers, report.triggers.cases));
        for Problem { file, line, message, .. } in &report.problems {
            let file = self.workspace.absolute(file);
            if self.is_own(&file, pinned) {
                let fault = Fault::new(
                    Part::Triggers,
                    "eval-invalid",
                    &file,
                    message,
                    "correct the eval file",
                );
                self.faults.push(fault.at(*line, None));
            }
        }
        let (misses, severity) = match report.triggers.regressions {
            Some(regressions) => (regressions, Severity::Error),
            None => (report.triggers.wrong, Severity::Warning),
        };
        for Miss { skill, prompt, got, .. } in misses {
            let Some(builds) = skills.0.get(&skill.to_lowercase()) else { continue };
            let got = got.map_or("no skill".to_owned(), |name| format!("`{name}`"));
            let message = format!(
                "the prompt `{}` of {skill} goes to {got}",
                truncate(&prompt.replace(['`', '\n'], " "), 100, "…")
            );
            let help =
                "reword the description, or record the miss with `skillspec eval --write-baseline`";
            let file = self.folder.join(&builds[0].path).join(SKILL_FILE);
            self.faults.push(
                Fault::new(Part::Triggers, "trigger-missed", &file, message, help).with(severity),
            );
        }
        Ok(())
    }

    /// `named` is the folder that the settings give. The default one may hold another tool's cases.
    pub(super) fn conformance(&mut self, named: Option<PathBuf>) -> Result<(), Error> {
        let folder =
            named.or_else(|| Some(self.folder.join("conformance")).filter(|it| holds_cases(it)));
        let Some(folder) = folder.filter(|_| self.runs(Part::Conformance)) else { return Ok(()) };
        let scratch = TempFolder::new()
            .map_err(|source| Error::Write { path: std::env::temp_dir(), source })?;
        let outcome = conformance::read(&folder).and_then(|cases| {
            self.counts.push((Part::Conformance, cases.len()));
            for (index, case) in cases.iter().enumerate() {
                for failure in case.run(&case.write(&scratch.path().join(index.to_string()))?) {
                    let (message, help) = (
                        format!("case `{}`: {failure}", case.name),
                        "correct the case, or report the fault",
                    );
                    let fault = Fault::new(
                        Part::Conformance,
                        "case-failed",
                        Path::new(&case.file),
                        message,
                        help,
                    );
                    self.faults.push(fault.at(Some(case.line), None));
                }
            }
            Ok(())
        });
        let unreadable = |error| {
            Fault::new(
                Part::Conformance,
                "cases-invalid",
                &folder,
                error,
                "correct the file of cases",
            )
        };
        self.faults.extend(outcome.err().map(unreadable));
        Ok(())
    }
}

fn holds_cases(folder: &Path) -> bool {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files
        .flat_map(|file| Source::read(&file.path(), MAX_BYTES))
        .any(|it| it.text().contains("skillspec.conformance/"))
}
