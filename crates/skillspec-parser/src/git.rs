//! The system `git`, run with a time limit, with no way to prompt, and without the programs that
//! a repository's own settings can name.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::{cleanup, process};

/// How long a series of commands may take, unless the user sets another limit.
pub const DEFAULT_LIMIT: Duration = Duration::from_secs(120);

const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.askPass=",
    "credential.interactive=false",
    "protocol.ext.allow=never",
    "maintenance.auto=false",
];

const VARIABLES: [(&str, &str); 6] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // Together these answer every question that ssh has with a refusal.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("LC_ALL", "C"),
];

/// Git sets these for its hooks. Left in place, they would point every command at the hook's
/// repository, or change what a path pattern means.
const INHERITED_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_LITERAL_PATHSPECS",
];

/// Why git gave no answer at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// Git is not installed, or could not be started.
    #[error("cannot run git")]
    NotStarted(#[from] io::Error),
    /// Git was stopped at this time limit.
    #[error("git did not finish within {} s", .0.as_secs())]
    TimedOut(Duration),
}

/// A series of commands in one folder, which share one time limit.
#[derive(Debug)]
pub struct Git<'a> {
    folder: &'a Path,
    limit: Duration,
    started: Instant,
}

impl<'a> Git<'a> {
    /// Starts the clock for commands that will run in `folder`.
    pub fn new(folder: &'a Path, limit: Duration) -> Self {
        Self { folder, limit, started: Instant::now() }
    }

    /// Runs one command. The inner result is what git printed, or the line in which it said why
    /// it failed.
    pub fn run(&self, args: &[&str]) -> Result<Result<String, String>, GitError> {
        let mut child = self.command(args).spawn()?;
        let _registered = cleanup::RunningGroup::new(&child);
        let (stdout, stderr) = (read_all(child.stdout.take()), read_all(child.stderr.take()));
        let left = self.limit.saturating_sub(self.started.elapsed());
        let Some(status) = process::wait(&mut child, left)? else {
            cleanup::kill_with_group(&mut child);
            return Err(GitError::TimedOut(self.limit));
        };
        if status.success() {
            return Ok(Ok(stdout.join().unwrap_or_default()));
        }
        let said = stderr.join().unwrap_or_default();
        let reason = said.lines().find(|line| !line.trim().is_empty()).unwrap_or("git failed");
        Ok(Err(reason.trim_start_matches("fatal: ").to_owned()))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args);
        command.current_dir(self.folder).envs(VARIABLES);
        for name in INHERITED_VARIABLES {
            command.env_remove(name);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A process group of its own lets its transport helpers be stopped with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }
}

/// The root of the repository that holds `path`: the nearest folder at or above it with a `.git`.
/// An empty one does not count, as a sandbox may have put it there.
pub fn repository_of(path: &Path) -> Option<&Path> {
    let is_real = |git: std::path::PathBuf| git.is_file() || git.join("HEAD").exists();
    path.ancestors().find(|folder| is_real(folder.join(".git")))
}

/// Reads a pipe on a thread of its own, so that git never blocks on a full one.
fn read_all(pipe: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            let _ = pipe.read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
