//! Fitting the installed skills into a client's listing, and putting them back.

use std::collections::BTreeMap;

use skillspec_discovery::{
    ClientStatus, Compilation, Context, History, Plan, Policy, Request, Stage, State, StateError,
    Update,
};
use skillspec_harness::Harness;
use skillspec_index::usage::Filter;
use skillspec_parser::commands::PROGRAM;

use crate::{Error, Workspace};

/// Each client's plan, and the change to the files that carries them out.
#[derive(Debug)]
#[non_exhaustive]
pub struct CompiledLibrary {
    /// One for each client.
    pub plans: Vec<Plan>,
    /// The files that were changed, or would be.
    pub update: Update,
    /// Whether they were.
    pub applied: bool,
    /// Why the plans may not be applied: [`Error::OverBudget`].
    pub refusal: Option<Error>,
}

/// Each client against its last compile.
#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct LibraryStatus {
    /// An apply or a restore stopped half-way.
    pub interrupted: bool,
    /// One for each client.
    pub clients: Vec<ClientStatus>,
}

impl Workspace {
    /// Plans the least change that makes the listing fit with every skill still reachable, for
    /// `client` or for all that are set up. With `apply` it also makes the change, unless a budget
    /// that the request names cannot be met. [`Workspace::restore_library`] takes it back.
    ///
    /// A number that `request` leaves unset keeps its value from the compile that is in force.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// # std::fs::create_dir_all(workspace.absolute(".claude".as_ref()))?;
    /// # std::fs::rename(workspace.absolute("library".as_ref()), workspace.absolute(".claude/skills".as_ref()))?;
    /// use skillspec_engine::Harness;
    ///
    /// let compiled = workspace.compile_library(Some(Harness::Claude), Default::default(), false)?;
    /// assert!(compiled.plans[0].fits && !compiled.plans[0].skills.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compile_library(
        &self,
        client: Option<Harness>,
        request: Request,
        apply: bool,
    ) -> Result<CompiledLibrary, Error> {
        let state = self.library_state(apply)?;
        let remembering = |client| {
            let last = state.request(client).unwrap_or_default();
            let request = Request {
                budget: request.budget.or(last.budget),
                context_window: request.context_window.or(last.context_window),
                hot: request.hot.or(last.hot),
                ..request
            };
            (client, request)
        };
        let requests = self.library_clients(&state, client).map(remembering).collect();
        self.compile(state, &requests, apply)
    }

    /// Takes back the compiles of `client`, or of all clients, and keeps the user's own edits.
    /// Without `apply` it only says what it would change. A file that cannot be restored is among
    /// the update's `failures`, and stops no other.
    pub fn restore_library(&self, client: Option<Harness>, apply: bool) -> Result<Update, Error> {
        let state = self.library_state(apply)?;
        let update = state.restoration(client);
        if apply {
            self.commit(state, &update)?;
        }
        Ok(update)
    }

    /// Like [`Self::restore_library`], for the compiles that changed something for this project.
    pub(crate) fn restore_project_library(&self, apply: bool) -> Result<Update, Error> {
        let planned = self.library_state(false)?.restoration_of_project();
        if !apply || planned.files.is_empty() {
            return Ok(planned);
        }
        let state = self.library_state(true)?;
        let update = state.restoration_of_project();
        self.commit(state, &update)?;
        Ok(update)
    }

    /// Whether a compile is in force, and what has changed since.
    pub fn library_status(&self, client: Option<Harness>) -> Result<LibraryStatus, Error> {
        let (state, context) = (self.library_state(false)?, self.library_context()?);
        let _task = self.task("Reading skills", None);
        let status = |client| skillspec_discovery::status(&state, client, &context);
        let clients = self.library_clients(&state, client).map(status).collect::<Result<_, _>>()?;
        Ok(LibraryStatus { interrupted: state.is_interrupted(), clients })
    }

    pub(crate) fn is_compiled(&self, client: Harness) -> bool {
        self.library_state(false).is_ok_and(|state| state.request(client).is_some())
    }

    /// Applies the compile that is in force again, with its own options, if there is one.
    pub(crate) fn recompile(&self, client: Harness) -> Result<(), Error> {
        let state = self.library_state(true)?;
        let Some(request) = state.request(client) else { return Ok(()) };
        self.compile(state, &[(client, request)].into(), true)?.refusal.map_or(Ok(()), Err)
    }

    fn compile(
        &self,
        state: State,
        requests: &BTreeMap<Harness, Request>,
        apply: bool,
    ) -> Result<CompiledLibrary, Error> {
        let context = self.library_context()?;
        let planning = self.task("Planning", None);
        let Compilation { plans, mut update, .. } =
            skillspec_discovery::compile(&state, requests, &context);
        drop(planning);
        // A plan made without a client's settings would overrule the choices that they hold.
        for plan in plans.iter().filter(|plan| plan.stage != Stage::Nothing) {
            let settings = plan.harness.settings_files(&self.machine);
            if let Some(problem) = plan.problems.iter().find(|one| settings.contains(&one.path)) {
                return Err(Error::UnreadableClientSettings(problem.message.clone()));
            }
        }
        if let Some(failure) = update.failures.pop() {
            return Err(StateError::from(failure).into());
        }
        let refusal = plans.iter().find_map(over_budget);
        let applied = apply && refusal.is_none();
        if applied {
            self.commit(state, &update)?;
        }
        Ok(CompiledLibrary { plans, update, applied, refusal })
    }

    fn library_state(&self, lock: bool) -> Result<State, StateError> {
        if lock { State::lock(&self.machine) } else { State::read(&self.machine) }
    }

    /// The client that was named, else those that are set up or compiled here.
    fn library_clients(
        &self,
        state: &State,
        named: Option<Harness>,
    ) -> impl Iterator<Item = Harness> {
        let present = self.clients();
        Harness::ALL.iter().copied().filter(move |client| match named {
            Some(named) => named == *client,
            None => present.contains(client) || state.request(*client).is_some(),
        })
    }

    pub(crate) fn library_policy(&self) -> Result<Policy, Error> {
        let nearest = self.settings::<Policy>("library")?;
        let users = self.user_settings_behind("library", &nearest)?;
        Ok(users.into_iter().fold(nearest.value, Policy::of_project))
    }

    /// Reading this writes nothing, so that a restore can leave the home folder as it was.
    fn library_context(&self) -> Result<Context, Error> {
        let policy = self.library_policy()?;
        let (usage, machine) = (self.usage_history(false)?, &self.machine);
        let project = Some(machine.project_root().to_owned());
        let history = History {
            everywhere: usage.skills(&Filter::default())?,
            here: usage.skills(&Filter { project, since: None })?,
            now: self.now_seconds(),
        };
        // The place on `PATH` is often a link that outlasts an upgrade.
        let on_path = which::which_in(PROGRAM, machine.var("PATH"), &machine.cwd);
        Ok(Context { policy, history, program: on_path.ok().or_else(|| self.program.clone()) })
    }

    fn commit(&self, state: State, update: &Update) -> Result<(), StateError> {
        state.commit(update, self.task("Writing", Some(update.files.len())))
    }
}

fn over_budget(plan: &Plan) -> Option<Error> {
    let budget = plan.request.budget.filter(|budget| !plan.fits && plan.needs > *budget)?;
    Some(Error::OverBudget { client: plan.harness, needs: plan.needs, budget })
}
