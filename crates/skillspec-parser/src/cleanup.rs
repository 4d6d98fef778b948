//! Temporary folders and child processes that must not outlive the program.
//!
//! They are listed here while they exist. No signal handler is installed: a program that has one
//! calls [`before_exit`] from it.

mod job;

use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io, thread};

pub use self::job::run_to_end;

struct Registry {
    folders: Vec<PathBuf>,
    process_groups: Vec<u32>,
    /// The marks of the programs that [`run_to_end`] is waiting for.
    jobs: Vec<String>,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { folders: Vec::new(), process_groups: Vec::new(), jobs: Vec::new() });

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills the listed processes, removes the listed folders, and calls `exit`. Until that returns,
/// no other thread can list anything new.
pub fn before_exit(exit: impl FnOnce()) {
    let registry = registry();
    registry.jobs.iter().for_each(|mark| job::kill_marked(mark, Vec::new()));
    registry.process_groups.iter().copied().for_each(kill_group);
    for folder in &registry.folders {
        // A process that was just killed may still add a file.
        if fs::remove_dir_all(folder).is_err() {
            thread::sleep(Duration::from_millis(100));
            let _ = fs::remove_dir_all(folder);
        }
    }
    exit();
}

/// A temporary folder that is removed when this is dropped, or by [`before_exit`].
#[derive(Debug)]
pub struct TempFolder(tempfile::TempDir);

impl TempFolder {
    /// Makes one in the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        Self::listed(|builder| builder.tempdir())
    }

    /// Makes one in `parent` that only this user can open.
    pub fn private_in(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        Self::listed(|builder| {
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            builder.tempdir_in(parent)
        })
    }

    fn listed(
        make: impl FnOnce(&mut tempfile::Builder) -> io::Result<tempfile::TempDir>,
    ) -> io::Result<Self> {
        let mut registry = registry();
        let folder = make(tempfile::Builder::new().prefix("skillspec-"))?;
        registry.folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let mut registry = registry();
        let _ = fs::remove_dir_all(self.path());
        registry.folders.retain(|folder| folder != self.path());
    }
}

/// Lists a running child that leads its own process group, until this is dropped.
pub(crate) struct RunningGroup(u32);

impl RunningGroup {
    pub(crate) fn new(leader: &Child) -> Self {
        registry().process_groups.push(leader.id());
        Self(leader.id())
    }
}

impl Drop for RunningGroup {
    fn drop(&mut self) {
        registry().process_groups.retain(|group| *group != self.0);
    }
}

/// Kills a child that leads its own process group, and everything that it started.
pub fn kill_with_group(child: &mut Child) {
    kill_group(child.id());
    let _ = child.kill();
    let _ = child.wait();
}

/// Asks such a child and everything that it started to end, so that they can clean up. Whatever is
/// still running after `grace` is killed.
pub fn stop_with_group(child: &mut Child, grace: Duration) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(child.id().cast_signed()) {
        let (started, signal) = (std::time::Instant::now(), rustix::process::Signal::TERM);
        let _ = rustix::process::kill_process_group(group, signal);
        // Until the child is waited for, it counts as a member of its group.
        while started.elapsed() < grace
            && child.try_wait().is_ok()
            && rustix::process::test_kill_process_group(group).is_ok()
        {
            thread::sleep(Duration::from_millis(20));
        }
    }
    #[cfg(not(unix))]
    let _ = grace;
    kill_with_group(child);
}

/// Does nothing on systems without process groups.
#[cfg_attr(not(unix), allow(unused_variables))]
fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(leader.cast_signed()) {
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
}
