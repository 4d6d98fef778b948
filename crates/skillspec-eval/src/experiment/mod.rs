//! Plans the runs of some cases, and performs them within the caps.

mod perform;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Harness, Machine, headless};
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::text::{count, list_and_more};
use skillspec_parser::{SKILL_FILE, files};

use crate::arm::{Rules, Staged};
use crate::cases::assertion::Test;
use crate::cases::{Case, CaseSet};
use crate::store::Store;
use crate::workspace::{Inputs, slug};
use crate::{Arm, Error, Evals, Problem, RunResult};

const RUNS: u64 = 3;
const MAX_RUNS: u64 = 1_000;
const LIMIT: Duration = Duration::from_secs(600);

/// How to run cases through a client. The caps count what one call of `eval` spends.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The user's own client, which must be on `PATH` and signed in.
    pub client: Harness,
    /// In place of the user's usual model.
    pub model: Option<String>,
    /// All of them by default.
    pub arms: Vec<Arm>,
    /// How often each case is run in each arm. By default what the case says, or 3.
    pub runs: Option<u64>,
    /// How many runs go on at once.
    pub jobs: usize,
    /// The time for one run. By default what the case says, or 10 minutes.
    pub timeout: Option<Duration>,
    /// After this time, no run goes on.
    pub max_time: Option<Duration>,
    /// Once the runs have cost this much, no more are started.
    pub max_cost_usd: Option<f64>,
    /// Once the runs have used this many tokens, no more are started.
    pub max_tokens: Option<u64>,
    /// Ask the client's model about the assertions that are prose.
    pub judge: bool,
    /// Run the commands that eval files hold, outside any sandbox.
    pub allow_commands: bool,
    /// Start again, even if the last experiment is unfinished.
    pub fresh: bool,
}

impl Settings {
    /// Every arm, one run at a time, with no caps and no judge.
    pub fn new(client: Harness) -> Self {
        Self {
            client,
            model: None,
            arms: Arm::ALL.to_vec(),
            runs: None,
            jobs: 1,
            timeout: None,
            max_time: None,
            max_cost_usd: None,
            max_tokens: None,
            judge: false,
            allow_commands: false,
            fresh: false,
        }
    }
}

/// What an experiment is about to do.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Plan {
    /// The client's id.
    pub client: &'static str,
    /// The number of cases that are run.
    pub cases: usize,
    /// The arms that each is run in.
    pub arms: Vec<Arm>,
    /// The number of runs in all.
    pub runs: usize,
    /// How many of those an earlier, unfinished call has done.
    pub resumed: usize,
    /// The number of runs that also take a call to the judge.
    pub judged: usize,
    /// The folder of the results.
    pub folder: PathBuf,
    /// What is left out, or cannot be graded.
    pub notes: Vec<String>,
}

/// A case that is ready to be run.
#[derive(Debug)]
pub(crate) struct Prepared {
    pub(crate) case: Case,
    pub(crate) name: String,
    /// All the skills of its set.
    pub(crate) skills: Arc<Vec<Staged>>,
    pub(crate) inputs: Inputs,
    pub(crate) limit: Duration,
    /// It is one of skillspec's own tasks.
    is_shipped: bool,
    /// The name of its folder among the results.
    folder: String,
    /// A stored result with another key is of another experiment.
    key: String,
}

/// A run to be done, or its stored result.
#[derive(Debug)]
struct Slot {
    case: usize,
    arm: Arm,
    number: u64,
    stored: Option<RunResult>,
}

/// The runs of some cases.
#[derive(Debug)]
pub struct Experiment {
    pub(crate) settings: Settings,
    pub(crate) machine: Machine,
    /// The `skillspec` that hooks run.
    pub(crate) program: PathBuf,
    /// Where a run keeps what its agent must not change.
    pub(crate) private: PathBuf,
    cases: Vec<Prepared>,
    slots: Vec<Slot>,
    store: Store,
    /// By what is wrong with them, the cases that are left out.
    left_out: BTreeMap<String, Vec<String>>,
    /// The cases that cannot be run.
    pub problems: Vec<Problem>,
    stage: TempFolder,
}

impl Experiment {
    /// Plans the runs of `evals`, and writes nothing yet. `user_dir` is skillspec's user folder, and the
    /// results go below `out`.
    pub fn new(
        evals: &Evals,
        mut settings: Settings,
        machine: &Machine,
        program: PathBuf,
        (user_dir, out): (&Path, &Path),
    ) -> Result<Self, Error> {
        headless::program(settings.client, machine)?;
        if settings.max_cost_usd.is_some() && !headless::reports_cost(settings.client) {
            return Err(Error::NoCost(settings.client));
        }
        settings.arms =
            settings.arms.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        let mut experiment = Self {
            store: Store::choose(out, settings.fresh),
            stage: TempFolder::new().map_err(Error::writing(&std::env::temp_dir()))?,
            private: user_dir.join("evals"),
            machine: machine.clone(),
            settings,
            program,
            cases: Vec::new(),
            slots: Vec::new(),
            left_out: BTreeMap::new(),
            problems: Vec::new(),
        };
        for (number, set) in evals.sets.iter().enumerate() {
            experiment.add(number, set, out, crate::suite::is_shipped(set, user_dir));
        }
        experiment.schedule();
        Ok(experiment)
    }

    fn add(&mut self, number: usize, set: &CaseSet, out: &Path, is_shipped: bool) {
        let staged = set.skills.iter().enumerate().map(|(at, skill)| {
            let stage = self.stage.path().join(format!("{number}-{at}"));
            Staged::new(skill, (stage, out), self.settings.client, &self.machine)
                .map_err(|why| Problem::new(&skill.folder.join(SKILL_FILE), None, why))
        });
        let skills = match staged.collect::<Result<Vec<_>, _>>() {
            Ok(skills) => Arc::new(skills),
            Err(problem) => return self.problems.push(problem),
        };
        for case in set.cases.iter().filter(|case| !case.is_only_trigger) {
            let inputs = match Inputs::of(case, &set.folder) {
                Ok(inputs) => inputs,
                Err(why) => {
                    let message = format!("the case `{}` is not run: {why}", case.id);
                    self.problems.push(Problem::new(&case.file, Some(case.line), message));
                    continue;
                }
            };
            let name = set.name_for(case);
            let Settings { client, model, judge, allow_commands, timeout, .. } = &self.settings;
            let needs_flag =
                (case.setup.is_some() || inputs.bring_commands()) && !allow_commands && !is_shipped;
            let obstacle = needs_flag
                .then_some("set up their workspace with commands, which takes --allow-commands");
            if let Some(why) = case.unsupported.or(obstacle) {
                self.left_out
                    .entry(why.to_owned())
                    .or_default()
                    .push(format!("{name}/{}", case.id));
                continue;
            }
            let prints: Vec<_> = skills.iter().map(|skill| &skill.fingerprint).collect();
            let key = serde_json::json!([
                client.id(),
                model,
                judge,
                allow_commands,
                prints,
                inputs.fingerprint,
                case.source
            ]);
            let mut folder = format!("eval-{}-{}", slug(&name), slug(&case.id));
            if self.cases.iter().any(|other| other.folder.eq_ignore_ascii_case(&folder)) {
                folder = format!("{folder}-{}", self.cases.len());
            }
            self.cases.push(Prepared {
                limit: timeout.or(case.timeout_seconds.map(Duration::from_secs)).unwrap_or(LIMIT),
                key: files::sha256(key.to_string().as_bytes()),
                case: case.clone(),
                skills: Arc::clone(&skills),
                name,
                inputs,
                is_shipped,
                folder,
            });
        }
    }

    /// Orders the runs so that, wherever a cap ends them, each arm has had about the same cases.
    fn schedule(&mut self) {
        for (at, prepared) in self.cases.iter().enumerate() {
            let runs = self.settings.runs.or(prepared.case.runs).unwrap_or(RUNS).clamp(1, MAX_RUNS);
            for (number, arm) in
                (1..=runs).flat_map(|n| self.settings.arms.iter().map(move |arm| (n, *arm)))
            {
                let stored = self.store.load(&prepared.run_folder(arm, number), &prepared.key);
                self.slots.push(Slot { case: at, arm, number, stored });
            }
        }
        self.slots.sort_by_key(|slot| slot.number);
        if self.slots.iter().all(|slot| slot.stored.is_none()) {
            self.store.leave_results_alone();
        }
    }

    pub(crate) fn may_run_commands(&self, prepared: &Prepared) -> bool {
        self.settings.allow_commands || prepared.is_shipped
    }

    /// What [`Self::perform`] would do.
    pub fn plan(&self) -> Plan {
        let stated = |at: &Prepared, is_kind: fn(&Test) -> bool| {
            at.case.assertions.iter().filter(|it| is_kind(&it.test)).count()
        };
        let prose = |case: &Prepared| stated(case, |test| matches!(test, Test::Prose));
        let commands = self.cases.iter().filter(|case| !self.may_run_commands(case));
        let commands =
            commands.map(|case| stated(case, |test| matches!(test, Test::Command(..)))).sum();
        let unjudged = self.cases.iter().filter(|_| !self.settings.judge).map(prose).sum();
        let left_out = self.left_out.iter();
        let mut notes: Vec<_> = left_out
            .map(|(why, cases)| format!("Left out, as they {why}: {}.", list_and_more(cases, 3)))
            .collect();
        for (n, noun, flag) in [
            (unjudged, "prose assertion", "--judge"),
            (commands, "command assertion", "--allow-commands"),
        ] {
            notes.extend(
                (n > 0).then(|| format!("Without {flag}, {} will be unproven.", count(n, noun))),
            );
        }
        let skills = self.cases.iter().filter_map(|it| it.skills.get(it.case.subject?));
        let named = |is_kind: fn(&Rules) -> bool| {
            let names: BTreeSet<_> =
                skills.clone().filter(|it| is_kind(&it.rules)).map(|it| &it.name).collect();
            (!names.is_empty()).then(|| list_and_more(names, 3))
        };
        let drafted = named(|rules| matches!(rules, Rules::Drafted(_)));
        notes.extend(drafted.map(|names| format!("The rules of {names} were drafted from the prose; `skillspec guard --dry-run` shows them.")));
        let plain = named(|rules| matches!(rules, Rules::None))
            .filter(|_| self.settings.arms.contains(&Arm::Contract));
        notes.extend(plain.map(|names| format!("No rule of {names} can be enforced, so the contract arm is the same as the prose arm.")));
        let open = self.slots.iter().filter(|slot| slot.stored.is_none());
        Plan {
            client: self.settings.client.id(),
            cases: self.cases.len(),
            arms: self.settings.arms.clone(),
            runs: self.slots.len(),
            resumed: self.slots.len() - open.clone().count(),
            judged: open
                .filter(|slot| self.settings.judge && prose(&self.cases[slot.case]) > 0)
                .count(),
            folder: self.store.folder().to_owned(),
            notes,
        }
    }
}

impl Prepared {
    fn run_folder(&self, arm: Arm, number: u64) -> String {
        format!("{}/{arm}/run-{number}", self.folder)
    }
}
