//! One run: a fresh workspace, the agent's session in it, and its grades.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use skillspec_contract::FILE_NAME;
use skillspec_harness::Machine;
use skillspec_harness::headless::{Ending, Session, Task};
use skillspec_harness::hooks::Handler;
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::files::{self, Canonical};
use skillspec_runtime::enforce::Trial;
use skillspec_runtime::{Context, project_runs, runs_in};

use crate::arm::{Rules, Staged};
use crate::cases::assertion::Test;
use crate::cases::{Case, Label};
use crate::error::in_words;
use crate::experiment::{Experiment, Prepared};
use crate::grade::{Evidence, TRANSCRIPT, judge, rules};
use crate::workspace::{self, Listing, Worked};
use crate::{Arm, Rule, RunResult};

const SETUP_LIMIT: Duration = Duration::from_secs(300);

/// What is left of the experiment's caps when a run starts.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub(crate) time: Duration,
    pub(crate) cost_usd: Option<f64>,
}

pub(crate) struct Run<'a> {
    pub(crate) experiment: &'a Experiment,
    pub(crate) prepared: &'a Prepared,
    pub(crate) arm: Arm,
    /// Where its transcript and outputs go.
    pub(crate) folder: PathBuf,
    pub(crate) allowance: Allowance,
}

impl Run<'_> {
    /// Fills in `result`. The error says why the run cannot be graded.
    pub(crate) fn perform(&self, result: &mut RunResult) -> Result<(), String> {
        let (experiment, case) = (self.experiment, &self.prepared.case);
        let settings = &experiment.settings;
        // A client's sandbox lets the agent write to the temporary folder, but not to the user's.
        let (scratch, private) = (TempFolder::new(), TempFolder::private_in(&experiment.private));
        let (scratch, private) = (scratch.map_err(in_words)?, private.map_err(in_words)?);
        let mut machine = self.prepare(scratch.path())?;
        let (shell, before) = (machine.clone(), Listing::of(&machine.cwd));
        let hook = self.hold_contract(&mut machine, private.path())?;

        let (started, events) = (Instant::now(), self.folder.join(TRANSCRIPT));
        let task = Task {
            client: settings.client,
            machine: &machine,
            private: private.path(),
            events: &events,
            prompt: &self.prompt(),
            model: settings.model.as_deref(),
            hook,
            limit: self.prepared.limit.min(self.allowance.time),
            max_turns: case.max_turns,
            max_cost_usd: self.allowance.cost_usd,
        };
        let session = task.run().map_err(in_words)?;
        result.seconds = started.elapsed().as_millis() as f64 / 1e3;
        (result.tokens, result.cost_usd) = (session.tokens, session.cost_usd);
        result.tool_calls = session.calls.len();
        result.model = session.model.clone().or(settings.model.clone());
        if let Ending::Failed(why) = &session.ending {
            return Err(why.clone());
        }

        let files = Worked::new(&machine.cwd, before);
        files.keep(&self.folder.join("outputs"));
        fs::write(self.folder.join("answer.md"), &session.answer).map_err(in_words)?;
        result.rules = self.rules(&machine, &session)?;
        let evidence = Evidence {
            client: settings.client,
            activated: self.activated(&session),
            session: &session,
            files: &files,
            folder: &self.folder,
            shell: experiment.may_run_commands(self.prepared).then_some(&shell),
        };
        let fired = |skill: &Staged| evidence.activated.contains(&skill.name);
        result.fired = self.subject().filter(|_| self.arm != Arm::None).map(fired);
        self.grade(&evidence, result)
    }

    /// The skill whose rules hold, unless the prompt is not for it.
    fn subject(&self) -> Option<&Staged> {
        let Case { label, subject, .. } = &self.prepared.case;
        self.prepared.skills.get(subject.filter(|_| matches!(label, Label::Own | Label::Unstated))?)
    }

    /// Makes the workspace, and gives the surroundings of a program that runs in it.
    fn prepare(&self, scratch: &Path) -> Result<Machine, String> {
        let mut machine = self.experiment.machine.clone();
        machine.cwd = scratch.canonical().map_err(in_words)?.join("project");
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "PWD"] {
            machine.vars.remove(name);
        }
        self.prepared.inputs.commit_in(&machine.cwd)?;
        if let Some(line) = &self.prepared.case.setup {
            let ended =
                workspace::shell(line, &machine, SETUP_LIMIT, &self.folder.join("setup.log"))?;
            ended.map_err(|how| format!("the case's setup failed: {how}"))?;
        }
        let root = self.experiment.settings.client.project_root(&machine.cwd);
        self.prepared.skills.iter().try_for_each(|skill| skill.install(self.arm, &root))?;
        Ok(machine)
    }

    /// Tells the hook on `machine` which contract to hold, and gives the hook if the run needs one.
    fn hold_contract(
        &self,
        machine: &mut Machine,
        private: &Path,
    ) -> Result<Option<Handler>, String> {
        let program = &self.experiment.program;
        machine
            .vars
            .insert("SKILLSPEC_HOME".to_owned(), private.join("state").to_string_lossy().into());
        let is_guided =
            |skill: &Staged| self.arm == Arm::Contract && matches!(skill.rules, Rules::Guided(_));
        let has_loader = self.prepared.skills.iter().any(is_guided);
        if has_loader {
            // A loader has the agent run `skillspec`.
            let path = std::env::split_paths(machine.var("PATH").unwrap_or_default());
            let path =
                std::env::join_paths(program.parent().map(Path::to_owned).into_iter().chain(path));
            machine
                .vars
                .insert("PATH".to_owned(), path.map_err(in_words)?.to_string_lossy().into());
        }
        let held = self.subject().filter(|skill| !is_guided(skill));
        let contract = match held.map(|skill| &skill.rules) {
            Some(Rules::Guard(file) | Rules::Guided(file)) => Some(file.clone()),
            Some(Rules::Drafted(text)) => {
                let file = private.join("contract").join(FILE_NAME);
                files::write_derived(&file, text.as_bytes()).map_err(in_words)?;
                Some(file)
            }
            Some(Rules::None) | None => None,
        };
        let root = self.experiment.settings.client.project_root(&machine.cwd);
        let trial = held.zip(contract).map(|(skill, contract)| Trial {
            skill: root.join(&skill.folder_name),
            contract,
            runs: private.join("runs"),
        });
        trial.iter().for_each(|trial| trial.announce(machine));
        let (program, observe) =
            (program.to_string_lossy().into_owned(), self.arm != Arm::Contract);
        Ok((trial.is_some() || has_loader).then_some(Handler { program, observe, route: false }))
    }

    /// The case's prompt, followed by the bundled files that it does not name.
    fn prompt(&self) -> String {
        let Prepared { case, inputs, .. } = self.prepared;
        let bundled = case.inputs.iter().zip(&inputs.paths);
        let bundled = bundled.filter(|(input, _)| matches!(input, crate::cases::Input::Bundled(_)));
        let unnamed: Vec<_> =
            bundled.map(|(_, path)| &**path).filter(|it| !case.prompt.contains(it)).collect();
        match &unnamed[..] {
            [] => case.prompt.clone(),
            paths => format!("{}\n\nInput files: {}", case.prompt, paths.join(", ")),
        }
    }

    /// Both names of each installed skill that a call or the prompt activated.
    fn activated(&self, session: &Session) -> Vec<String> {
        let mut names: Vec<_> = session.calls.iter().filter_map(|call| call.skill()).collect();
        names.extend(skillspec_harness::headless::named_skills(
            self.experiment.settings.client,
            &self.prepared.case.prompt,
        ));
        let installed = self.prepared.skills.iter().filter(|_| self.arm != Arm::None);
        let activated = installed.filter(|skill| names.iter().any(|name| skill.is_named(name)));
        activated.flat_map(|skill| [skill.name.clone(), skill.folder_name.clone()]).collect()
    }

    fn rules(&self, machine: &Machine, session: &Session) -> Result<Option<Vec<Rule>>, String> {
        let now_ms = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let mut context = Context::new(&machine.cwd, u64::try_from(now_ms).unwrap_or(u64::MAX));
        context.user_dir = machine.state_dir();
        let dirs = match (Trial::of(machine), self.subject().map(|skill| &skill.rules)) {
            (Some(trial), _) => Some(runs_in(&trial.runs)).filter(|dirs| !dirs.is_empty()).ok_or(
                "the client did not run skillspec's hook, so the rules could not be graded",
            )?,
            (None, Some(Rules::Guided(_))) => match project_runs(&context) {
                dirs if dirs.is_empty() => return Ok(Some(vec![rules::not_started()])),
                dirs => dirs,
            },
            (None, _) => return Ok(None),
        };
        rules::read(&dirs, &context, session).map(Some)
    }

    fn grade(&self, evidence: &Evidence, result: &mut RunResult) -> Result<(), String> {
        let case = &self.prepared.case;
        let stated = case.assertions.iter().filter(|it| !it.needs_skill || self.arm != Arm::None);
        let stated: Vec<_> = stated.collect();
        let is_command = |at: &usize| matches!(stated[*at].test, Test::Command(..));
        // Commands come last, as they may change the files.
        let (commands, others): (Vec<_>, Vec<_>) = (0..stated.len()).partition(is_command);
        let grade = |at: usize| (at, evidence.grade(stated[at]));
        let mut graded: Vec<_> = others.into_iter().map(grade).collect();
        let prose = graded.iter_mut().filter(|(at, _)| matches!(stated[*at].test, Test::Prose));
        let mut open: Vec<_> = prose.map(|(_, graded)| graded).collect();
        if self.experiment.settings.judge && !open.is_empty() {
            judge::judge(evidence, case, &mut open, &self.experiment.machine)?;
        }
        graded.extend(commands.into_iter().map(grade));
        graded.sort_by_key(|(at, _)| *at);
        result.assertions = graded.into_iter().map(|(_, graded)| graded).collect();
        Ok(())
    }
}
