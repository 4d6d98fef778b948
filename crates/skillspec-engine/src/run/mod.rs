//! Guided runs: opening one, and advancing it a step at a time.

mod claims;
mod params;
mod progress;
mod prune;
mod receipt;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use skillspec_align::Status;
use skillspec_contract::Contract;
use skillspec_contract::deps::{self, Host};
use skillspec_index::usage::{self, Kind, Source};
use skillspec_parser::{SKILL_FILE, Skill};
use skillspec_runtime::{
    self as runtime, Context, Guide, Outcome, Refusal, Run, Step, View, Warning,
};

pub use self::progress::{Aborted, Progress, Reply};
use crate::{Error, Workspace, session};

/// How to start or resume a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// The form in which the agent will get the gate. The ledger counts its tokens.
    pub view: View,
    /// Have the gate also name every phase, and the commands that look into the contract.
    pub in_full: bool,
    /// Refuse unless the run is at this phase.
    pub phase: Option<String>,
    /// The folder for a new run's directory; by default `.skillspec/traces` in the project.
    pub trace_dir: Option<PathBuf>,
    /// When resuming, take on a changed plan and keep the proof that still applies.
    pub replan: bool,
    /// Take this route instead of the one that the rules decide on.
    pub route: Option<String>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            view: View::Text,
            in_full: false,
            phase: None,
            trace_dir: None,
            replan: false,
            route: None,
        }
    }
}

impl RunOptions {
    fn expect_phase(&self, current: Option<&str>) -> Result<(), Error> {
        match &self.phase {
            Some(wanted) if current != Some(wanted) => Err(Error::WrongPhase(wanted.clone())),
            _ => Ok(()),
        }
    }
}

/// The `[run]` table of the settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RunSettings {
    check_timeout_seconds: Option<u64>,
    idle_minutes: Option<u32>,
}

impl Workspace {
    /// Decides the route for the user's words in `input`, opens a run, and returns its first gate.
    /// From then on [`Workspace::hook`] enforces the contract.
    pub fn start_run(
        &self,
        contract: &Contract,
        input: &str,
        options: &RunOptions,
    ) -> Result<Guide, Error> {
        let context = self.opening_context()?;
        if let Some(id) = options.route.clone().filter(|id| contract.route(id).is_none()) {
            let known = contract.routes.iter().map(|route| route.id.to_string()).collect();
            return Err(runtime::Error::from(Refusal::Unknown { kind: "route", id, known }).into());
        }
        if options.phase.is_some() {
            let mut decision = contract.decide(input);
            options.route.iter().for_each(|id| decision.reroute(contract, &id.as_str().into()));
            options.expect_phase(decision.phases().first().map(|phase| phase.id.as_str()))?;
        }
        let folder =
            options.trace_dir.clone().unwrap_or_else(|| runtime::trace_dir(&context.project));
        let step = runtime::start(contract, input, &folder, &context)?;
        let outcome = self.serve_first_gate(step, options)?;
        self.record_run(&outcome.run, None);
        Ok(outcome.guide)
    }

    /// Carries on with the run in the folder, or with the id, `run`; by default the open one. A
    /// `contract` or an `input` that is given must be that run's own.
    ///
    /// A run that has ended, or cannot be written, still shows where it stands.
    pub fn resume_run(
        &self,
        run: Option<&Path>,
        contract: Option<&Contract>,
        input: Option<&str>,
        options: &RunOptions,
    ) -> Result<Guide, Error> {
        let context = self.opening_context()?;
        let dir = match run {
            Some(name) => runtime::find_run(name, &context)?,
            None => runtime::run_to_resume(&context, contract.map(|c| c.id.as_str()))?,
        };
        let step = Step::resume(&dir, contract, input, options.replan, &context);
        if let Ok(step) = &step {
            options.expect_phase(step.run().state().phase())?;
        }
        let warning = match step.and_then(|step| self.serve_first_gate(step, options)) {
            Ok(outcome) => return Ok(outcome.guide),
            Err(runtime::Error::Refused(Refusal::Ended(_))) => None,
            Err(error @ runtime::Error::Write { .. }) if !options.replan => {
                let message = format!("{error}; until it can, the run takes no proof");
                Some(Warning::new("read_only", message))
            }
            Err(error) => return Err(error.into()),
        };
        let run = Run::open_with(&dir, contract, &context)?;
        if input.is_some() && input != Some(&run.input()?) {
            return Err(runtime::Error::Refused(Refusal::DifferentInput).into());
        }
        let mut guide = run.show(&context)?;
        guide.warnings.extend(warning);
        Ok(guide)
    }

    /// Who is asking, from where and when, as the runtime needs it to find and read runs.
    pub fn run_context(&self) -> Context {
        let mut context = Context::new(&self.machine.cwd, self.now_ms());
        context.project = self.machine.project_root().to_owned();
        context.user_dir = self.machine.state_dir();
        let watch = session::watch(self);
        context.sessions.extend(watch.session);
        (context.watch, context.installed) = (watch.mode, watch.installed);
        context
    }

    fn opening_context(&self) -> Result<Context, Error> {
        let (mut context, settings) = (self.run_context(), self.settings::<RunSettings>("run")?);
        context.idle_minutes = settings.value.idle_minutes.unwrap_or(context.idle_minutes);
        context.params = self.params()?;
        Ok(context)
    }

    /// The first gate of a start or a resume also names the dependencies that are missing.
    fn serve_first_gate(
        &self,
        mut step: Step<'_>,
        options: &RunOptions,
    ) -> Result<Outcome, runtime::Error> {
        options.route.iter().try_for_each(|id| step.choose_first_route(id))?;
        let machine = &self.machine;
        let is_set = |name: &str| machine.var(name).is_some();
        let host =
            Host { path: machine.var("PATH").map(Into::into), cwd: &machine.cwd, is_set: &is_set };
        let missing = deps::missing(&step.brief().spec, &step.brief().dir, &host);
        step.lacks(missing.iter().map(ToString::to_string).collect());
        if options.in_full {
            step.in_full();
        }
        step.commit(options.view)
    }

    /// Counts a run's start, or with a `verdict` its end, towards the use of its skill.
    fn record_run(&self, run: &Run, verdict: Option<Status>) {
        let entry = run.contract_files().first().map(|file| file.with_file_name(SKILL_FILE));
        let skill = entry.and_then(|entry| Skill::read(&entry).ok());
        let name = skill.as_ref().map_or(run.state().setup().skill_id.as_str(), Skill::name);
        let outcome = verdict.map(|verdict| match verdict {
            Status::Pass => usage::Outcome::Pass,
            Status::Unproven => usage::Outcome::Unproven,
            Status::Fail => usage::Outcome::Fail,
        });
        self.record(&usage::Event { outcome, ..self.usage_event(name, Kind::Loaded, Source::Run) });
    }
}
