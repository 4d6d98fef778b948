//! Finds a project's runs.
//!
//! Each open run has a marker file in `.skillspec/open`. A hook can therefore tell that no run is
//! open by trying to list that folder, without opening any run.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use crate::guard::Guard;
use crate::tree::worktree;
use crate::{Context, Error, Run, State, ledger, trace};

const STATE: &str = ".skillspec";
const OPEN: &str = ".skillspec/open";
/// Holds the markers of ended runs that are outside the default folder, so that they can still be
/// found.
const ENDED: &str = ".skillspec/ended";
/// How many of the newest open runs are searched for one of the same contract.
const MAX_COMPARED: usize = 3;
/// How many runs are opened when searching among those that have no marker.
const MAX_OPENED: usize = 20;
const SCHEMA: &str = "skillspec.open-run/v1";

#[derive(Serialize, Deserialize)]
struct Marker {
    schema: String,
    /// Relative to the project root if it is inside the project.
    run_dir: PathBuf,
}

/// A run that was started and has not ended.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct OpenRun {
    /// The name of the run's directory.
    pub id: String,
    /// The run directory that the marker names, or the default one if the marker cannot be read.
    pub dir: PathBuf,
    /// The file that marks the run as open.
    pub marker: PathBuf,
}

impl OpenRun {
    /// Opens the run. See [`Run::open`].
    pub fn load(&self) -> Result<Run, Error> {
        Run::open(&self.dir)
    }
}

/// The default folder for a project's runs.
pub fn trace_dir(project: &Path) -> PathBuf {
    project.join(STATE).join("traces")
}

/// The runs that are marked open in `from` or any folder above it, newest first.
pub fn open_runs(from: &Path) -> Vec<OpenRun> {
    marked(from, OPEN)
}

fn marked(from: &Path, folder: &str) -> Vec<OpenRun> {
    let mut runs: Vec<_> =
        from.ancestors().flat_map(|root| marked_in(root, folder, None)).collect();
    runs.sort_by(|a, b| b.id.cmp(&a.id));
    runs
}

/// The runs that are marked open in `root` itself, newest first. With `ids`, only those.
pub(crate) fn open_runs_in(root: &Path, ids: Option<&[String]>) -> Vec<OpenRun> {
    marked_in(root, OPEN, ids)
}

fn marked_in(root: &Path, folder: &str, ids: Option<&[String]>) -> Vec<OpenRun> {
    let mut ids = ids.map_or_else(|| ids_in(&root.join(folder)).collect(), <[_]>::to_vec);
    ids.sort_by(|a, b| b.cmp(a));
    let run = |id: String| {
        let marker = root.join(folder).join(&id);
        let stored = files::read(&marker, 1 << 16).ok();
        let stored = stored.and_then(|bytes| serde_json::from_slice::<Marker>(&bytes).ok());
        let dir = stored.map_or_else(|| trace_dir(root).join(&id), |m| root.join(m.run_dir));
        OpenRun { id, dir, marker }
    };
    ids.into_iter().map(run).collect()
}

fn ids_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.filter(|name| !name.starts_with('.'))
}

/// Whether more than one run is open in `root` or above it.
pub(crate) fn has_several_open(root: &Path) -> bool {
    root.ancestors().flat_map(|folder| ids_in(&folder.join(OPEN))).nth(1).is_some()
}

pub(crate) fn is_marked_open(root: &Path, run_dir: &Path) -> bool {
    root.ancestors().any(|folder| marker_path(folder, run_dir).exists())
}

/// `None` if `root` has no list of open runs. Otherwise the time of the list's last change, unless
/// that is so recent that another change could get the same time.
pub(crate) fn last_change(root: &Path) -> Option<Option<u64>> {
    let changed = root.join(OPEN).metadata().ok()?.modified().ok();
    let nanos = changed.and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    // Some file systems keep only whole seconds, or pairs of them.
    let tick = Duration::from_millis(if nanos.is_some_and(|at| at.subsec_nanos() > 0) {
        50
    } else {
        2_000
    });
    let is_settled = changed.and_then(|at| at.elapsed().ok()).is_some_and(|age| age > tick);
    Some(nanos.filter(|_| is_settled).and_then(|at| at.as_nanos().try_into().ok()))
}

/// Changes the list of open runs, so that hooks look again at which runs concern their sessions.
pub(crate) fn announce(root: &Path) {
    let note = root.join(OPEN).join(".changed");
    let _ = fs::write(&note, "").and_then(|()| fs::remove_file(&note));
}

/// The run directories in a folder, newest first.
pub fn runs_in(trace_dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(trace_dir).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut dirs: Vec<_> = visible.map(|entry| entry.path()).filter(|dir| is_run(dir)).collect();
    dirs.sort_by(|a, b| b.cmp(a));
    dirs
}

/// The project's runs, wherever they are kept, newest first.
pub fn project_runs(context: &Context) -> Vec<PathBuf> {
    let ended = marked(&context.cwd, ENDED).into_iter().filter(|run| is_run(&run.dir));
    let marked = open_runs_of_caller(context).into_iter().chain(ended).map(|run| run.dir);
    let mut dirs: Vec<_> = marked.chain(runs_in(&trace_dir(&context.project))).collect();
    dirs.sort_by(|a, b| (b.file_name(), b).cmp(&(a.file_name(), a)));
    dirs.dedup();
    dirs
}

/// The run that the caller's session wrote to most recently, or else the one that anyone did.
/// Runs are preferred to decisions that were only recorded, and a skill's run to the project's guard
/// in the same session.
pub fn latest_run(context: &Context) -> Option<PathBuf> {
    let mut dirs = project_runs(context);
    let written =
        |dir: &PathBuf| dir.join(ledger::FILE).metadata().and_then(|file| file.modified()).ok();
    dirs.sort_by_cached_key(|dir| Reverse(written(dir)));
    let is_callers = |run: &Run| {
        (was_guided(run) || run.state().is_guard()) && belongs_to_caller(run.state(), context)
    };
    let runs = dirs.iter().take(MAX_OPENED).map(|dir| (dir, Run::peek(dir, context).ok()));
    let mut own = runs.filter(|(_, run)| run.as_ref().is_none_or(is_callers));
    let Some((latest, run)) = own.next() else { return dirs.first().cloned() };
    let project = run.filter(|run| run.state().guard() == Some(&Guard::Project));
    let of_skill = project.and_then(|project| {
        own.find(|(_, run)| {
            run.as_ref().is_some_and(|run| run.state().shares_session_with(project.state()))
        })
    });
    Some(of_skill.map_or(latest, |(dir, _)| dir).clone())
}

/// Whether an agent was ever shown a gate of the run. Every v0 run is assumed to have been.
fn was_guided(run: &Run) -> bool {
    !run.has_plan() || run.state().served().0 > 0
}

fn is_run(dir: &Path) -> bool {
    trace::is_in(dir) || dir.join(ledger::FILE).is_file()
}

/// The directory of the run that `name` refers to, which is either a path or a run's id.
pub fn find_run(name: &Path, context: &Context) -> Result<PathBuf, Error> {
    let dir = context.absolute(name);
    if is_run(&dir) {
        return Ok(dir);
    }
    let by_id =
        project_runs(context).into_iter().find(|dir| dir.file_name() == Some(name.as_os_str()));
    by_id.ok_or_else(|| Error::NotARun(name.to_owned()))
}

/// Whether a run applies to one of the caller's sessions. A caller outside any session may use
/// every run.
pub(crate) fn belongs_to_caller(state: &State, context: &Context) -> bool {
    context.sessions.is_empty() || context.sessions.iter().any(|id| state.applies_to(Some(id)))
}

/// The directory of the newest open run that belongs to the caller.
pub fn current_run(context: &Context) -> Result<PathBuf, Error> {
    newest(context, None)
}

/// Like [`current_run`], but limited to one contract if `skill_id` is given. If no run at all is
/// open, an unfinished one without a marker is chosen, such as a v0 run. Another session's run is
/// never chosen: it must be named.
pub fn run_to_resume(context: &Context, skill_id: Option<&str>) -> Result<PathBuf, Error> {
    let others = match newest(context, skill_id) {
        Err(Error::NoOpenRun { others }) => others,
        found => return found,
    };
    let is_unfinished = |run: Run| {
        let state = run.state();
        let has_work = if run.has_plan() { state.is_open() } else { state.phase().is_some() };
        has_work && was_guided(&run) && skill_id.is_none_or(|id| id == state.setup().skill_id)
    };
    match others.as_slice() {
        [] => (project_runs(context).into_iter().take(MAX_OPENED))
            .find(|dir| Run::peek(dir, context).is_ok_and(is_unfinished))
            .ok_or(Error::NoOpenRun { others }),
        _ => Err(Error::NoOpenRun { others }),
    }
}

/// The newest open run of the caller. If there is none but a run cannot be read, that run is
/// returned, so that the user sees its error. A guard run comes last, as it can only be aborted.
fn newest(context: &Context, skill_id: Option<&str>) -> Result<PathBuf, Error> {
    let (mut others, mut unreadable, mut guard) = (Vec::new(), None, None);
    for open in open_runs_of_caller(context) {
        match open.load() {
            Ok(run) if !run.state().is_open() => drop(fs::remove_file(&open.marker)),
            Ok(run) if skill_id.is_some_and(|id| id != run.state().setup().skill_id) => {}
            Ok(run) if run.state().is_guard() => {
                guard = guard.or(belongs_to_caller(run.state(), context).then_some(open.dir));
            }
            Ok(run) if belongs_to_caller(run.state(), context) => return Ok(open.dir),
            Ok(_) => others.push(open.id),
            Err(_) => unreadable = unreadable.or(Some(open.dir)),
        }
    }
    unreadable.or(guard.filter(|_| others.is_empty())).ok_or(Error::NoOpenRun { others })
}

/// The open runs that the caller can mean. In a git worktree without any, they are those of the
/// repository's other worktrees that belong to the caller's agent session.
fn open_runs_of_caller(context: &Context) -> Vec<OpenRun> {
    let near = open_runs(&context.cwd);
    if !near.is_empty() || context.sessions.is_empty() {
        return near;
    }
    let elsewhere =
        worktree::others(&context.project).into_iter().flat_map(|root| open_runs(&root));
    let mut own: Vec<_> = elsewhere
        .filter(|open| open.load().is_ok_and(|run| is_own(run.state(), context)))
        .collect();
    own.sort_by(|a, b| b.id.cmp(&a.id));
    own.dedup_by(|a, b| a.id == b.id);
    own
}

/// Whether the caller's agent session started or resumed the run.
fn is_own(state: &State, context: &Context) -> bool {
    !state.applies_to(None) && context.sessions.iter().any(|id| state.applies_to(Some(id)))
}

/// The runs of one contract that are being enforced on the caller's agent session, newest first.
pub(crate) fn own_runs(skill_id: &str, context: &Context) -> Vec<Run> {
    let open = (!context.sessions.is_empty()).then(|| open_runs_of_caller(context));
    let runs = open.into_iter().flatten().take(MAX_OPENED).filter_map(|open| open.load().ok());
    let holds = |run: &Run| {
        let state = run.state();
        state.is_open()
            && !state.is_guard()
            && !state.is_idle(context.now_ms)
            && is_own(state, context)
    };
    runs.filter(|run| holds(run) && run.state().setup().skill_id == skill_id).collect()
}

/// The ids of the caller's other open runs that follow the same contract as `run`.
pub(crate) fn runs_of_same_contract(run: &Run, context: &Context) -> Vec<String> {
    let is_same_contract = |other: Run| {
        let state = other.state();
        state.is_open()
            && !state.is_guard()
            && belongs_to_caller(state, context)
            && state.setup().skill_id == run.state().setup().skill_id
    };
    let others = open_runs(&context.cwd).into_iter().filter(|open| open.id != run.id());
    let same = others.take(MAX_COMPARED).filter(|open| open.load().is_ok_and(is_same_contract));
    same.map(|open| open.id).collect()
}

fn marker_path(root: &Path, run_dir: &Path) -> PathBuf {
    root.join(OPEN).join(run_dir.file_name().unwrap_or_default())
}

pub(crate) fn mark_open(root: &Path, run_dir: &Path) -> io::Result<()> {
    let inside = run_dir.strip_prefix(root).unwrap_or(run_dir).to_owned();
    let marker = serde_json::to_vec(&Marker { schema: SCHEMA.to_owned(), run_dir: inside })?;
    let path = marker_path(root, run_dir);
    if fs::read(&path).is_ok_and(|stored| stored == marker) {
        announce(root);
        return Ok(());
    }
    files::write_derived(&path, &marker)?;
    hide_from_git(&path);
    Ok(())
}

/// Removes the run's markers from the folders at or above each of `from`. A copy of the run has the
/// same id but another directory, and keeps its marker.
pub(crate) fn mark_ended(run_dir: &Path, from: &[&Path]) -> Result<(), Error> {
    let run_dir = files::real_path(run_dir);
    for open in from.iter().flat_map(|folder| open_runs(folder)) {
        if files::real_path(&open.dir) == run_dir {
            remove_marker(&open)?;
        }
    }
    Ok(())
}

pub(crate) fn remove_marker(open: &OpenRun) -> Result<(), Error> {
    remember_place(open);
    match fs::remove_file(&open.marker) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(Error::writing(&open.marker)),
    }
}

/// Saves the marker of a run that is outside the default folder, so that the run can be found after
/// it ends.
fn remember_place(run: &OpenRun) {
    if let Some(root) = run.marker.ancestors().nth(3)
        && !run.dir.starts_with(trace_dir(root))
        && let Ok(marker) = fs::read(&run.marker)
    {
        let _ = files::write_derived(&root.join(ENDED).join(&run.id), &marker);
    }
}

/// If `path` is inside a `.skillspec` folder, gives that folder a `.gitignore` that ignores
/// everything.
pub(crate) fn hide_from_git(path: &Path) {
    if let Some(folder) = path.ancestors().find(|folder| folder.ends_with(STATE)) {
        files::hide_from_git(folder);
    }
}
