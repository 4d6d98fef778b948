//! Finding runs. Each open run has a marker in its project, so that a hook learns that there
//! are none from a failed directory read.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use crate::{Context, Error, Run, State, ledger, trace};

const STATE: &str = ".skillspec";
const OPEN: &str = ".skillspec/open";
/// The markers of ended runs that are not kept in the usual place.
const ENDED: &str = ".skillspec/ended";
/// A new run is compared with this many of the newest open ones.
const MAX_COMPARED: usize = 3;
/// A search among runs without a marker opens this many.
const MAX_OPENED: usize = 20;
const SCHEMA: &str = "skillspec.open-run/v1";

#[derive(Serialize, Deserialize)]
struct Marker {
    schema: String,
    /// From the project root, if it lies inside.
    run_dir: PathBuf,
}

/// A run that was started and has not ended.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct OpenRun {
    pub id: String,
    /// Where its marker says it is; the usual place if the marker cannot be read.
    pub dir: PathBuf,
    pub marker: PathBuf,
}

impl OpenRun {
    pub fn load(&self) -> Result<Run, Error> {
        Run::open(&self.dir)
    }
}

/// Where a project's runs are kept unless another folder is named.
pub fn trace_dir(project: &Path) -> PathBuf {
    project.join(STATE).join("traces")
}

/// The open runs of the projects that hold `from`, newest first.
pub fn open_runs(from: &Path) -> Vec<OpenRun> {
    marked(from, OPEN)
}

fn marked(from: &Path, folder: &str) -> Vec<OpenRun> {
    let mut runs = Vec::new();
    for root in from.ancestors() {
        for entry in fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
            let (id, marker) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if !id.starts_with('.') {
                let stored = files::read(&marker, 1 << 16).ok();
                let stored = stored.and_then(|bytes| serde_json::from_slice::<Marker>(&bytes).ok());
                let dir =
                    stored.map_or_else(|| trace_dir(root).join(&id), |m| root.join(m.run_dir));
                runs.push(OpenRun { id, dir, marker });
            }
        }
    }
    runs.sort_by(|a, b| b.id.cmp(&a.id));
    runs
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
    let marked = open_runs(&context.cwd).into_iter().chain(ended).map(|run| run.dir);
    let mut dirs: Vec<_> = marked.chain(runs_in(&trace_dir(&context.project))).collect();
    dirs.sort_by(|a, b| (b.file_name(), b).cmp(&(a.file_name(), a)));
    dirs.dedup();
    dirs
}

/// The run that this session last wrote to, else the one that anyone did. A decision that was
/// only recorded comes last.
pub fn latest_run(context: &Context) -> Option<PathBuf> {
    let mut dirs = project_runs(context);
    let written =
        |dir: &PathBuf| dir.join(ledger::FILE).metadata().and_then(|file| file.modified()).ok();
    dirs.sort_by_cached_key(|dir| Reverse(written(dir)));
    let is_own = |run: Run| was_guided(&run) && belongs_to_caller(run.state(), context);
    let own =
        dirs.iter().take(MAX_OPENED).position(|dir| Run::peek(dir, context).map_or(true, is_own));
    dirs.into_iter().nth(own.unwrap_or(0))
}

fn was_guided(run: &Run) -> bool {
    !run.has_plan() || run.state().served().0 > 0
}

fn is_run(dir: &Path) -> bool {
    trace::is_in(dir) || dir.join(ledger::FILE).is_file()
}

/// A run by its folder or its id.
pub fn find_run(name: &Path, context: &Context) -> Result<PathBuf, Error> {
    let dir = context.absolute(name);
    if is_run(&dir) {
        return Ok(dir);
    }
    let by_id =
        project_runs(context).into_iter().find(|dir| dir.file_name() == Some(name.as_os_str()));
    by_id.ok_or_else(|| Error::NotARun(name.to_owned()))
}

/// Whether a command in this context means this run. A plain terminal speaks for all.
pub(crate) fn belongs_to_caller(state: &State, context: &Context) -> bool {
    context.sessions.is_empty() || context.sessions.iter().any(|id| state.applies_to(Some(id)))
}

/// The newest open run of this session or project.
pub fn current_run(context: &Context) -> Result<PathBuf, Error> {
    newest(context, None)
}

/// Like [`current_run`], among the runs of one contract if `skill_id` is given. A crash ends a
/// session, so the only open run is taken even if it is another session's. Failing that, it is
/// an unfinished run without a marker, such as one of v0's.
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
        [only] => find_run(only.as_ref(), context),
        [] => (project_runs(context).into_iter().take(MAX_OPENED))
            .find(|dir| Run::peek(dir, context).is_ok_and(is_unfinished))
            .ok_or(Error::NoOpenRun { others }),
        _ => Err(Error::NoOpenRun { others }),
    }
}

/// A run that cannot be read is the answer only when there is no other, so that its error is
/// what the user sees.
fn newest(context: &Context, skill_id: Option<&str>) -> Result<PathBuf, Error> {
    let (mut others, mut unreadable) = (Vec::new(), None);
    for open in open_runs(&context.cwd) {
        match open.load() {
            Ok(run) if !run.state().is_open() => drop(fs::remove_file(&open.marker)),
            Ok(run) if skill_id.is_some_and(|id| id != run.state().setup().skill_id) => {}
            Ok(run) if belongs_to_caller(run.state(), context) => return Ok(open.dir),
            Ok(_) => others.push(open.id),
            Err(_) => unreadable = unreadable.or(Some(open.dir)),
        }
    }
    unreadable.ok_or(Error::NoOpenRun { others })
}

/// The other open runs of the same contract that hold for this context.
pub(crate) fn runs_of_same_contract(run: &Run, context: &Context) -> Vec<String> {
    let is_same_contract = |other: Run| {
        let state = other.state();
        state.is_open()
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
        return Ok(());
    }
    files::write_derived(&path, &marker)?;
    hide_from_git(&path);
    Ok(())
}

/// Removes the run's markers. That of a copy of it, which has the same name, stays.
pub(crate) fn mark_ended(run_dir: &Path, from: &[&Path]) -> Result<(), Error> {
    let real = |dir: &Path| dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    for open in from.iter().flat_map(|folder| open_runs(folder)) {
        if real(&open.dir) == real(run_dir) {
            remember_place(&open);
            match fs::remove_file(&open.marker) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.map_err(Error::writing(&open.marker))?,
            }
        }
    }
    Ok(())
}

/// Keeps a run that lies outside the usual place among the project's runs.
fn remember_place(run: &OpenRun) {
    if let Some(root) = run.marker.ancestors().nth(3)
        && !run.dir.starts_with(trace_dir(root))
        && let Ok(marker) = fs::read(&run.marker)
    {
        let _ = files::write_derived(&root.join(ENDED).join(&run.id), &marker);
    }
}

/// Makes the `.skillspec` folder that holds `path`, if one does, ignore itself.
pub(crate) fn hide_from_git(path: &Path) {
    if let Some(folder) = path.ancestors().find(|folder| folder.ends_with(STATE)) {
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            let _ = files::write_derived(&ignore, b"*\n");
        }
    }
}
