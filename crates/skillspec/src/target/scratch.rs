//! Temporary folders and child processes that do not outlive us, even on Ctrl-C.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Leftovers {
    folders: Vec<PathBuf>,
    process_groups: Vec<u32>,
}

static LEFTOVERS: Mutex<Leftovers> =
    Mutex::new(Leftovers { folders: Vec::new(), process_groups: Vec::new() });

fn leftovers() -> MutexGuard<'static, Leftovers> {
    #[cfg(unix)]
    unix::clear_up_on_signals();
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(super) fn new() -> io::Result<Self> {
        let mut leftovers = leftovers();
        let folder = tempfile::Builder::new().prefix("skillspec-").tempdir()?;
        leftovers.folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        let _ = std::fs::remove_dir_all(self.path());
        leftovers.folders.retain(|folder| folder != self.path());
    }
}

/// A running child that leads its own process group.
pub(super) struct Watched(u32);

impl Watched {
    pub(super) fn new(child: &Child) -> Self {
        leftovers().process_groups.push(child.id());
        Self(child.id())
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        leftovers().process_groups.retain(|group| *group != self.0);
    }
}

/// Ends a child and what it started.
pub(super) fn stop(child: &mut Child) {
    #[cfg(unix)]
    unix::kill_group(child.id());
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(unix)]
mod unix {
    use std::sync::Once;
    use std::time::Duration;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    pub(super) fn clear_up_on_signals() {
        static INSTALLED: Once = Once::new();
        INSTALLED.call_once(|| {
            if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP]) {
                std::thread::spawn(move || signals.forever().for_each(clear_up_and_die));
            }
        });
    }

    fn clear_up_and_die(signal: i32) {
        // Held to the end, so that the main thread starts nothing new and reports nothing.
        let leftovers = super::leftovers();
        leftovers.process_groups.iter().copied().for_each(kill_group);
        for folder in &leftovers.folders {
            // A dying git may still add a file.
            if std::fs::remove_dir_all(folder).is_err() {
                std::thread::sleep(Duration::from_millis(100));
                let _ = std::fs::remove_dir_all(folder);
            }
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }

    #[allow(unsafe_code, reason = "the standard library cannot signal a process group")]
    pub(super) fn kill_group(leader: u32) {
        // SAFETY: `killpg` takes two integers and touches no memory of ours.
        unsafe { libc::killpg(leader.cast_signed(), libc::SIGKILL) };
    }
}
