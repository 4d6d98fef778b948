//! Runs a program so that nothing it starts outlives it.
//!
//! Agent clients start their shells in sessions of their own, where a signal to the process group
//! does not reach them. So the program also gets a variable, its mark, which its children inherit.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use super::{RunningGroup, registry, stop_with_group};
use crate::process;

/// How long a program has to clean up after it is asked to end.
const GRACE: Duration = Duration::from_secs(2);

/// Runs `command`, and then ends every process that it has left. `None` if it was stopped at `limit`.
///
/// Only on Linux does this find a process that has left the program's process group.
pub fn run_to_end(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    static STARTED: AtomicU64 = AtomicU64::new(0);
    let (own, count) = (std::process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let mark = format!("SKILLSPEC_JOB_{own}_{count}_{now}");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let (mut child, _listed) = {
        // Under the lock, no signal can come between the start and the listing.
        let mut registry = registry();
        let child = command.env(&mark, "1").spawn()?;
        let group = child.id();
        registry.jobs.push(mark.clone());
        registry.process_groups.push(group);
        (child, RunningGroup(group))
    };
    let status = process::wait(&mut child, limit);
    // A child that has cleared its environment can be found only while its parent lives.
    let known = family(&mark, Vec::new());
    stop_with_group(&mut child, if matches!(status, Ok(None)) { GRACE } else { Duration::ZERO });
    kill_marked(&mark, known);
    registry().jobs.retain(|other| *other != mark);
    status
}

/// A process's id, and its start time, which tells it from a later one with that id.
type Process = (i32, u64);

/// Kills the processes that have `mark` or are `known`, and those below them.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(super) fn kill_marked(mark: &str, mut known: Vec<Process>) {
    // One of them may start another before it dies.
    for _ in 0..50 {
        known = family(mark, known);
        if known.is_empty() {
            return;
        }
        #[cfg(unix)]
        for id in known.iter().filter_map(|(id, _)| rustix::process::Pid::from_raw(*id)) {
            let _ = rustix::process::kill_process(id, rustix::process::Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The living processes that have `mark` or are `known`, and their descendants.
fn family(mark: &str, known: Vec<Process>) -> Vec<Process> {
    let (variable, mut found, mut others) = (format!("{mark}=1\0"), Vec::new(), Vec::new());
    let entries = cfg!(target_os = "linux").then(|| std::fs::read_dir("/proc").ok()).flatten();
    for folder in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
        let stat = std::fs::read(folder.join("stat")).unwrap_or_default();
        let Some((process, parent)) = living(&String::from_utf8_lossy(&stat)) else { continue };
        let environment = || std::fs::read(folder.join("environ")).unwrap_or_default();
        match known.contains(&process)
            || memchr::memmem::find(&environment(), variable.as_bytes()).is_some()
        {
            true => found.push(process),
            false => others.push((process, parent)),
        }
    }
    while let Some(at) = others.iter().position(|(_, of)| found.iter().any(|(id, _)| id == of)) {
        found.push(others.swap_remove(at).0);
    }
    found
}

/// The process that a `/proc/ID/stat` describes and its parent's id, unless it has ended.
fn living(stat: &str) -> Option<(Process, i32)> {
    let id = stat.split(' ').next()?.parse().ok()?;
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let (parent, started) = (fields.get(1)?.parse().ok()?, fields.get(19)?.parse().ok()?);
    (fields[0] != "Z").then_some(((id, started), parent))
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_leaves_its_group_is_ended_too() {
    let folder = tempfile::tempdir().unwrap();
    let detached =
        "setsid sh -c 'echo $$ > id; exec sleep 600' & until [ -s id ]; do sleep 0.01; done";
    for (line, ends) in [(detached.to_owned(), true), (format!("env -i {detached}; wait"), false)] {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("rm -f id; {line}")]).current_dir(folder.path());
        let limit = Duration::from_secs(if ends { 60 } else { 2 });
        assert_eq!(run_to_end(&mut command, limit).unwrap().is_some(), ends);
        let id = std::fs::read_to_string(folder.path().join("id")).unwrap();
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", id.trim()));
        assert_eq!(living(&stat.unwrap_or_default()), None, "{line}");
    }
}
