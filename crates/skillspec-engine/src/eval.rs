//! Running the evals of skills: the offline trigger test, and runs through the user's client.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
pub use skillspec_eval::{
    Arm, ArmSummary, Comparison, Graded, Mean, Measure, Miss, Plan, Problem, Rate, Rule,
    RuleCounts, RuleSummary, RunResult, Settings, Summary, Triggers, Verdict,
};
use skillspec_eval::{Baseline, Error as EvalError, Evals, Experiment, siblings, suite};
use skillspec_parser::{files, text};

use crate::index::Skills;
use crate::{Error, Workspace};

/// What to evaluate, and how.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// Skills, plugins, folders of them, or single eval files.
    pub targets: Vec<PathBuf>,
    /// Also the ten tasks that come with skillspec.
    pub suite: bool,
    /// Only these cases, each as `ID`, `SKILL` or `SKILL/ID`.
    pub cases: Vec<String>,
    /// Folders of more skills that compete for the prompts.
    pub roots: Vec<PathBuf>,
    /// A file of the known trigger misses. Any other miss is a regression.
    pub baseline: Option<PathBuf>,
    /// Records the trigger misses in this file.
    pub write_baseline: Option<PathBuf>,
    /// Runs the cases through a client. Without it, no model is called.
    pub with: Option<Settings>,
    /// The folder for the results of those runs. By default it is in the user folder.
    pub out: Option<PathBuf>,
    /// Plan the runs, and start none.
    pub dry_run: bool,
}

/// What the evals showed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct EvalReport {
    /// The offline trigger test.
    pub triggers: Triggers,
    /// What was to be run through a client. Null without one.
    pub plan: Option<Plan>,
    /// What those runs showed.
    #[serde(flatten)]
    pub summary: Summary,
    /// The faults of eval files.
    pub problems: Vec<Problem>,
}

impl Workspace {
    /// Tests whether the prompts of the targets' evals reach their skills, and with
    /// [`EvalOptions::with`] runs them through a client. `announce` is called before any run starts.
    ///
    /// The client's hook runs the binary that [`Workspace::with_program`] names, or else the
    /// `skillspec` on `PATH`. A program that is ended by a signal calls
    /// `skillspec_parser::cleanup::before_exit` to stop the runs.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// let mut options = skillspec_engine::eval::EvalOptions::default();
    /// options.suite = true;
    /// let report = workspace.eval(&options, |_plan| {})?;
    /// assert_eq!((report.triggers.cases, report.triggers.right), (10, 10));
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn eval(
        &self,
        options: &EvalOptions,
        announce: impl FnOnce(&Plan),
    ) -> Result<EvalReport, Error> {
        let mut targets: Vec<_> = options.targets.iter().map(|path| self.absolute(path)).collect();
        if options.suite {
            targets.push(suite::unpack(&self.user_dir()?)?);
        }
        let mut evals = Evals::find(&targets)?;
        if evals.is_empty() && evals.problems.is_empty() {
            let names = options.targets.iter().map(|path| files::slashed(path));
            return Err(EvalError::NoCases(text::series(names)).into());
        }
        evals.keep(&options.cases)?;
        let triggers = self.test_triggers(&evals, &targets, options)?;
        let mut report =
            EvalReport { triggers, plan: None, summary: Summary::default(), problems: Vec::new() };
        if let Some(settings) = &options.with {
            let mut experiment =
                self.experiment(&evals, settings, &targets, options.out.as_deref())?;
            evals.problems.append(&mut experiment.problems);
            let plan = report.plan.insert(experiment.plan());
            announce(plan);
            if !options.dry_run && plan.runs > 0 {
                let tick = self.task("Running evals", Some(plan.runs - plan.resumed));
                report.summary = experiment.perform(self.now_ms(), &*tick)?;
            }
        }
        report.problems = evals.problems;
        for problem in &mut report.problems {
            problem.file =
                problem.file.strip_prefix(&self.machine.cwd).unwrap_or(&problem.file).to_owned();
        }
        Ok(report)
    }

    fn test_triggers(
        &self,
        evals: &Evals,
        targets: &[PathBuf],
        options: &EvalOptions,
    ) -> Result<Triggers, Error> {
        let baseline = options.baseline.as_ref().map(|file| Baseline::read(&self.absolute(file)));
        let baseline = baseline.transpose()?;
        let mut roots =
            targets.iter().map(|it| siblings(it)).collect::<Result<Vec<_>, _>>()?.concat();
        roots.extend(options.roots.iter().map(|path| self.absolute(path)));
        let mut seen = std::collections::HashSet::new();
        roots.retain(|root| seen.insert(root.clone()));
        let _task = self.task("Routing prompts", None);
        let skills = Skills::Below(roots.clone());
        let index = self.open_index(&skills)?;
        roots.retain(|root| !targets.contains(root));
        let reopen = || self.open_index_quickly(&skills).ok();
        let mut triggers = Triggers::test(evals, &Evals::find(&roots)?, index, reopen)?;
        triggers.regressions = baseline.map(|baseline| baseline.regressions(&triggers));
        if let Some(file) = options.write_baseline.as_ref().filter(|_| !options.dry_run) {
            Baseline::write(&self.absolute(file), &triggers)?;
        }
        Ok(triggers)
    }

    fn experiment(
        &self,
        evals: &Evals,
        settings: &Settings,
        targets: &[PathBuf],
        out: Option<&Path>,
    ) -> Result<Experiment, Error> {
        let (machine, user_dir) = (&self.machine, self.user_dir()?);
        let on_path = || which::which_in("skillspec", machine.var("PATH"), &machine.cwd).ok();
        let program = self.program.clone().or_else(on_path).ok_or(EvalError::NoProgram)?;
        let out = out.map(|out| self.absolute(out)).unwrap_or_else(|| {
            let name = targets.first().and_then(|first| first.file_name()).unwrap_or_default();
            let paths = text::join(targets.iter().map(|path| path.to_string_lossy()), "\n");
            let (name, hash) = (name.to_string_lossy(), files::sha256(paths.as_bytes()));
            user_dir.join("evals").join(format!("{name}-{}-{}", settings.client.id(), &hash[..8]))
        });
        Ok(Experiment::new(evals, settings.clone(), machine, program, (&user_dir, &out))?)
    }
}
