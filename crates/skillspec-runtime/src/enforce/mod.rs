//! Enforcement: what a hook answers to an event, and what it records in the open runs.
//!
//! The hook stays installed, but restricts the agent only while a run is open. It opens guard runs
//! itself. With no open run, an event costs a few failed directory reads and one small write in the user folder.

mod active;
mod after;
mod approval;
mod before;
mod disk;
mod explain;
mod guard;
mod held_back;
mod host;
mod lapse;
mod objection;
mod session;
mod turn;
mod watch;
mod worktrees;

use std::ops::Deref;
use std::path::{Path, PathBuf};

use skillspec_contract::boundary;
use skillspec_harness::Machine;
use skillspec_harness::hooks::{self, Action, Answer, Event, EventKind, ToolCall};
use skillspec_parser::commands::{PROGRAM, RUN_LOOP};
use skillspec_parser::files;

use self::active::ActiveRuns;
use self::guard::open::Opener;
use self::session::HookSessionState;
use crate::guard::Guard;
use crate::{Call, Ending, Error, Fault, HookObservation, Mode, OpenRun, Refusal, Run, registry};

pub use approval::{Approval, ApprovalError, approve};
#[doc(hidden)]
pub use guard::trial::Trial;
#[doc(hidden)]
pub use guard::turns::asks_to_stop;
#[doc(hidden)]
pub use host::{Host, Reply};
pub use watch::{Watch, detach, last_event, watch};

/// The name of the folder, inside the user folder, in which hooks keep their own state.
pub const STATE: &str = "hooks";

/// One invocation of the hook.
#[derive(Debug, Clone, Copy)]
pub struct Hook<'a> {
    /// What the client reported.
    pub event: &'a Event,
    /// Whether forbidden calls are blocked or only recorded.
    pub mode: Mode,
    /// The environment of the hook's process.
    pub machine: &'a Machine,
    /// The user folder. Without one, nothing is remembered between events except in the ledgers.
    pub user_dir: Option<&'a Path>,
    /// The current time in Unix milliseconds.
    pub now_ms: u64,
}

/// A tool call, with the payload that reported it.
struct ReportedCall<'a> {
    call: &'a ToolCall,
    payload: &'a [u8],
}

impl Deref for ReportedCall<'_> {
    type Target = ToolCall;

    fn deref(&self) -> &ToolCall {
        self.call
    }
}

impl Hook<'_> {
    /// Judges the event against the open runs, and records what it shows in their ledgers.
    pub fn answer(&self) -> Answer {
        self.answer_with(&[], &()).answer
    }

    /// Like [`Self::answer`], with more to go on. `payload` is what the event was parsed from, and
    /// has the text that a call writes, which a tool's `content` is about.
    #[doc(hidden)]
    pub fn answer_with(&self, payload: &[u8], host: &dyn Host) -> Reply {
        let session = self.session();
        self.on_trial(host, &session.guards).answer_in(session, payload, host)
    }

    fn answer_in(&self, mut session: HookSessionState, payload: &[u8], host: &dyn Host) -> Reply {
        let mut active = self.active_runs(&mut session);
        self.note_arrivals_and_departures(&mut active, &mut session);
        guard::turns::end_expired(self, &active);
        let answer = match self.event.users_words().is_some_and(guard::turns::asks_to_stop) {
            true => guard::turns::end_all(self, host, &mut active, &mut session.guards),
            false => self.handle(payload, host, &mut active, &mut session),
        };
        session.runs = active.runs.iter().map(|run| run.dir().to_owned()).collect();
        session.guards.forget_unneeded_prompt(host);
        let reply = session.guards.reply(self, answer);
        session.save();
        reply
    }

    fn handle(
        &self,
        payload: &[u8],
        host: &dyn Host,
        active: &mut ActiveRuns,
        session: &mut HookSessionState,
    ) -> Answer {
        let positions = guard::wording::positions(&active.runs);
        let mut opener = Opener { hook: self, host, active, session: &mut session.guards };
        if let Some(words) = self.event.users_words() {
            opener.session.begin_turn(words);
            opener.hear_user();
        }
        opener.project_guards();
        opener.trial_guard();
        let answer = match &self.event.kind {
            EventKind::BeforeCall(call) => before::call(
                self,
                &ReportedCall { call, payload },
                host.restriction(),
                active,
                session,
            ),
            EventKind::Unreadable(why) => {
                let why = format!("the hook's input cannot be read: {why}");
                self.deny_during(active.first_id(), &why)
            }
            EventKind::AfterCall(call, outcome) => {
                after::call(self, &ReportedCall { call, payload }, outcome, active, session)
            }
            EventKind::Stop { .. } => turn::stop(self, payload, host, active, session),
            _ => turn::event(self, active, session),
        };
        session.guards.tell_of_phases(&positions, &active.runs);
        if !matches!(answer, Answer::Deny(_)) {
            Opener { hook: self, host, active, session: &mut session.guards }.skill_guards();
        }
        answer
    }

    /// Compares the runs that hold for the session with those that did at its previous event.
    fn note_arrivals_and_departures(
        &self,
        active: &mut ActiveRuns,
        session: &mut HookSessionState,
    ) {
        for run in
            active.runs.iter_mut().filter(|run| session.runs.iter().all(|known| known != run.dir()))
        {
            lapse::note_takeover(self, run, session);
        }
        for dir in std::mem::take(&mut session.runs) {
            if active.runs.iter().all(|run| run.dir() != dir)
                && let Ok(run) = self.record_departure(&dir)
            {
                // Otherwise the guard would be opened again at once.
                session.guards.is_off |= run.state().guard() == Some(&Guard::Project)
                    && run.state().ending() == Some(Ending::Aborted);
            }
        }
    }

    /// The answer to give when the hook itself has failed for the reason `why`: a denial if a run
    /// is open and enforced, and nothing otherwise.
    pub fn after_fault(&self, why: &str) -> Answer {
        self.deny_during(self.any_open_run().as_deref(), why)
    }

    /// Handles a run that was enforced at the session's previous event and is not now. If it is
    /// still marked open or has ended, its last row's hash is saved. If its marker was merely
    /// deleted, its ledger records that the hook stopped watching.
    fn record_departure(&self, dir: &Path) -> Result<Run, Error> {
        let mut run = Run::open(dir)?;
        let listed = registry::is_marked_open(run.root(), run.dir());
        let reason = "the run was taken off the list of open runs".to_owned();
        let detached = HookObservation::Detached { reason };
        self.record(&mut run, if listed { HookObservation::Seen } else { detached })?;
        Ok(run)
    }

    /// The answer when a call cannot be judged: a denial if a run is open and enforced.
    fn deny_during(&self, run: Option<&str>, why: &str) -> Answer {
        match run {
            Some(id) if self.mode == Mode::Enforce => Answer::Deny(objection::fault(id, why)),
            _ => Answer::Nothing,
        }
    }

    /// Opens and locks the session's state, and notes in it where and when this event happened.
    fn session(&self) -> HookSessionState {
        let mut session =
            HookSessionState::open(self.user_dir, self.event.client, self.event.session.as_deref());
        session.folder =
            hooks::project_folder(self.machine).map_or_else(|| self.cwd(), Path::to_owned);
        session.last_ms = self.now_ms;
        session
    }

    /// The working directory of the tool call, which can differ from that of the hook's process.
    fn cwd(&self) -> PathBuf {
        files::normalize(&self.machine.cwd.join(self.event.cwd.as_deref().unwrap_or(Path::new(""))))
    }

    fn record(&self, run: &mut Run, observation: HookObservation) -> Result<(), Error> {
        run.record_observation(observation, self.now_ms, self.user_dir)
    }
}

/// Loads an open run for enforcement. A damaged ledger is an error, because what it says about the
/// run's sessions, age and ending cannot be trusted.
pub fn load(open: &OpenRun) -> Result<Run, Error> {
    let run = open.load()?;
    match run.state().faults().first() {
        Some(fault) => Err(Refusal::Broken(fault.clone()).into()),
        None if !run.has_plan() => Err(Refusal::Broken(Fault::Headless).into()),
        None => Ok(run),
    }
}

/// The call's actions in the form that a contract's policy judges.
pub(crate) fn boundary_calls(call: &ToolCall) -> Vec<boundary::Call> {
    let convert = |action: &Action| match action.clone() {
        Action::Shell(line) => Some(boundary::Call::Run(line)),
        Action::Read(path) => Some(boundary::Call::Read(path)),
        Action::Write(path) => Some(boundary::Call::Write(path)),
        Action::Fetch(url) => Some(boundary::Call::Fetch(url)),
        Action::Skill(_) => None,
    };
    call.actions.iter().filter_map(convert).collect()
}

/// The call as the ledger stores it: its kind and a hash, but never its text.
fn ledger_call(call: &ToolCall, tools: Vec<String>) -> Call {
    let kind = match call.actions.first() {
        Some(Action::Shell(_)) => "run",
        Some(Action::Read(_)) => "read",
        Some(Action::Write(_)) => "write",
        Some(Action::Fetch(_)) => "fetch",
        Some(Action::Skill(_)) | None => "call",
    };
    Call { kind: kind.to_owned(), tools, input_sha256: fingerprint(call), ..Call::default() }
}

/// A hash that identifies what the call does. For a shell call, it is the SHA-256 of the line.
fn fingerprint(call: &ToolCall) -> String {
    let texts: Vec<&str> = call.actions.iter().map(text_of).collect();
    match &call.input_sha256 {
        Some(input) => files::sha256(format!("{}\n{input}", call.name).as_bytes()),
        None => files::sha256(texts.join("\n").as_bytes()),
    }
}

pub(crate) fn text_of(action: &Action) -> &str {
    let (Action::Shell(text)
    | Action::Read(text)
    | Action::Write(text)
    | Action::Fetch(text)
    | Action::Skill(text)) = action;
    text
}

pub(crate) fn shell_line(call: &ToolCall) -> Option<&str> {
    call.actions.iter().find(|action| matches!(action, Action::Shell(_))).map(text_of)
}

/// Whether the call may start or advance a run. This is a quick text search that can say yes
/// wrongly.
fn may_change_run(call: &ToolCall) -> bool {
    shell_line(call).is_some_and(|line| line.contains(PROGRAM) || line.contains(RUN_LOOP.words))
}

/// Text such as ` (still open: a, b)` for the first five unmet requirements, or nothing.
fn still_open(run: &Run) -> String {
    match run.state().open_requirements() {
        open if open.is_empty() => String::new(),
        open => format!(" (still open: {})", open[..open.len().min(5)].join(", ")),
    }
}
