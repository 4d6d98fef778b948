//! Enforcement: what a hook answers, and what it records, for the runs that are open.
//!
//! The handler stays installed, and the policy lasts for one run. With no run open, an event
//! costs a few failed directory reads and one small write in the user folder.

mod after;
mod approval;
mod before;
mod disk;
mod note;
mod objection;
mod turn;
mod watch;

use std::path::{Path, PathBuf};

use skillspec_contract::boundary::{self, Place, Reach};
use skillspec_harness::Machine;
use skillspec_harness::hooks::{self, Action, Answer, Event, EventKind, ToolCall};
use skillspec_parser::commands::{PROGRAM, RUN_LOOP};
use skillspec_parser::files;

use self::note::Note;
use crate::{Call, Error, Fault, Mode, OpenRun, Refusal, Run, Witness, open_runs};

pub use approval::{Approval, ApprovalError, approve};
pub use watch::{Watch, detach, last_event, watch};

/// The folder for hooks' own state, inside the user folder.
pub const STATE: &str = "hooks";

/// One invocation of the handler.
#[derive(Debug, Clone, Copy)]
pub struct Hook<'a> {
    pub event: &'a Event,
    pub mode: Mode,
    pub machine: &'a Machine,
    pub user_dir: Option<&'a Path>,
    pub now_ms: u64,
}

/// The open runs that hold for the event's session.
#[derive(Default)]
struct InForce {
    runs: Vec<Run>,
    /// Those that cannot be read, so that nothing says whom they hold for.
    unreadable: Vec<(OpenRun, Error)>,
    idle: Vec<Run>,
}

impl InForce {
    fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.unreadable.is_empty()
    }
}

impl Hook<'_> {
    /// Judges the event against the open runs, and records in them what it shows.
    pub fn answer(&self) -> Answer {
        self.answer_with(None)
    }

    /// Like [`Self::answer`], for a call that something other than a run forbids, such as a loaded
    /// skill's `disallowed-tools`. The reason in `restriction` is weighed with the runs' own
    /// objections, so that there is one verdict and the ledgers record that one.
    pub fn answer_with(&self, restriction: Option<&str>) -> Answer {
        let mut note = self.note();
        let mut found = self.in_force(&note.projects);
        let now_open = found.runs.iter().map(|run| run.dir().to_owned()).collect();
        for dir in std::mem::replace(&mut note.runs, now_open) {
            if !note.runs.contains(&dir) {
                let _ = self.part_with(&dir);
            }
        }
        let answer = match &self.event.kind {
            EventKind::BeforeCall(call) => {
                before::call(self, call, restriction, &mut found, &mut note)
            }
            EventKind::Unreadable(why) => {
                self.refuse(&found, &format!("the hook's input cannot be read: {why}"))
            }
            EventKind::AfterCall(call, outcome) => {
                after::call(self, call, outcome, &mut found, &mut note)
            }
            _ => turn::event(self, &mut found, &mut note),
        };
        note.save();
        answer
    }

    /// The answer when the handler itself has failed: a denial during a run, and nothing otherwise.
    pub fn after_fault(&self, why: &str) -> Answer {
        let open = self.open_runs(&[]);
        match open.first() {
            Some(run) if self.mode == Mode::Enforce => Answer::Deny(objection::fault(&run.id, why)),
            _ => Answer::Nothing,
        }
    }

    /// For a run that held at the last event and does not now. If it has ended, its last head is
    /// kept. If it was only struck off the list of open runs, its record says so.
    fn part_with(&self, dir: &Path) -> Result<(), Error> {
        let mut run = Run::open(dir)?;
        let listed = open_runs(run.root()).iter().any(|open| open.id == run.id());
        let reason = "the run was taken off the list of open runs".to_owned();
        self.witness(&mut run, if listed { Witness::Seen } else { Witness::Detached { reason } })
    }

    fn refuse(&self, found: &InForce, why: &str) -> Answer {
        let ids = found
            .runs
            .iter()
            .map(Run::id)
            .chain(found.unreadable.iter().map(|(open, _)| open.id.as_str()));
        ids.take(1)
            .filter(|_| self.mode == Mode::Enforce)
            .map(|id| Answer::Deny(objection::fault(id, why)))
            .next()
            .unwrap_or_default()
    }

    fn note(&self) -> Note {
        let mut note = Note::open(self.user_dir, self.event.client, self.event.session.as_deref());
        note.folder =
            hooks::project_folder(self.machine).map_or_else(|| self.cwd(), Path::to_owned);
        note.last_ms = self.now_ms;
        note
    }

    fn cwd(&self) -> PathBuf {
        files::normalize(&self.machine.cwd.join(self.event.cwd.as_deref().unwrap_or(Path::new(""))))
    }

    /// The agent may have left the project, so every folder known to be the session's is searched.
    fn open_runs(&self, projects: &[PathBuf]) -> Vec<OpenRun> {
        let cwd = self.cwd();
        let others = [
            self.event.workspace.as_deref(),
            hooks::project_folder(self.machine),
            Some(&self.machine.cwd),
        ];
        let folders = [cwd.as_path()]
            .into_iter()
            .chain(others.into_iter().flatten())
            .chain(projects.iter().map(PathBuf::as_path));
        let (mut searched, mut found) = (Vec::<&Path>::new(), Vec::<OpenRun>::new());
        for folder in folders {
            if !searched.iter().any(|done| done.starts_with(folder)) {
                searched.push(folder);
                let new: Vec<_> = open_runs(folder)
                    .into_iter()
                    .filter(|run| found.iter().all(|known| known.id != run.id))
                    .collect();
                found.extend(new);
            }
        }
        found
    }

    fn in_force(&self, projects: &[PathBuf]) -> InForce {
        let session = self.event.session.as_deref();
        let mut found = InForce::default();
        for open in self.open_runs(projects) {
            match load(&open) {
                // An event that names no session could be anyone's.
                Ok(run)
                    if !run.state().is_open()
                        || (session.is_some() && !run.state().applies_to(session)) => {}
                Ok(run) if run.state().is_idle(self.now_ms) => found.idle.push(run),
                Ok(run) => found.runs.push(run),
                Err(error) => found.unreadable.push((open, error)),
            }
        }
        found
    }

    fn witness(&self, run: &mut Run, witness: Witness) -> Result<(), Error> {
        run.witness(witness, self.now_ms, self.user_dir)
    }

    /// What `call` does, as seen from the project of `run`.
    fn reach(&self, call: &ToolCall, run: &Run) -> (Reach, Place) {
        let place = disk::place(run.root(), self.cwd(), self.machine.home.clone());
        (Reach::of(Some(&call.name), &neutral(call), &place), place)
    }
}

/// The run, unless its record is damaged: then it cannot be believed about its sessions, its age or its end.
pub fn load(open: &OpenRun) -> Result<Run, Error> {
    let run = open.load()?;
    match run.state().faults().first() {
        Some(fault) => Err(Refusal::Broken(fault.clone()).into()),
        None if !run.has_plan() => Err(Refusal::Broken(Fault::Headless).into()),
        None => Ok(run),
    }
}

fn neutral(call: &ToolCall) -> Vec<boundary::Call> {
    let convert = |action: &Action| match action.clone() {
        Action::Shell(line) => Some(boundary::Call::Run(line)),
        Action::Read(path) => Some(boundary::Call::Read(path)),
        Action::Write(path) => Some(boundary::Call::Write(path)),
        Action::Fetch(url) => Some(boundary::Call::Fetch(url)),
        Action::Skill(_) => None,
    };
    call.actions.iter().filter_map(convert).collect()
}

/// The call as the ledger keeps it: its kind and a hash, never its text.
fn recorded(call: &ToolCall, tools: Vec<String>) -> Call {
    let kind = match call.actions.first() {
        Some(Action::Shell(_)) => "run",
        Some(Action::Read(_)) => "read",
        Some(Action::Write(_)) => "write",
        Some(Action::Fetch(_)) => "fetch",
        Some(Action::Skill(_)) | None => "call",
    };
    Call { kind: kind.to_owned(), tools, input_sha256: fingerprint(call), ..Call::default() }
}

/// For a shell call, the SHA-256 of its line.
fn fingerprint(call: &ToolCall) -> String {
    let texts: Vec<&str> = call.actions.iter().map(text_of).collect();
    match &call.input_sha256 {
        Some(input) => files::sha256(format!("{}\n{input}", call.name).as_bytes()),
        None => files::sha256(texts.join("\n").as_bytes()),
    }
}

fn text_of(action: &Action) -> &str {
    let (Action::Shell(text)
    | Action::Read(text)
    | Action::Write(text)
    | Action::Fetch(text)
    | Action::Skill(text)) = action;
    text
}

fn shell_line(call: &ToolCall) -> Option<&str> {
    call.actions.iter().find(|action| matches!(action, Action::Shell(_))).map(text_of)
}

/// Whether the call may start or advance a run.
fn may_step(call: &ToolCall) -> bool {
    shell_line(call).is_some_and(|line| line.contains(PROGRAM) || line.contains(RUN_LOOP.words))
}

/// The first few open requirements, as a parenthesis.
fn still_open(run: &Run) -> String {
    match run.state().open_requirements() {
        open if open.is_empty() => String::new(),
        open => format!(" (still open: {})", open[..open.len().min(5)].join(", ")),
    }
}
