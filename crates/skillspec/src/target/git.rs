//! The system `git`, run with a time limit and no way to prompt.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use skillspec_parser::process;

use super::scratch;
use crate::env::Env;
use crate::error::CliError;

const LIMIT_VARIABLE: &str = "SKILLSPEC_GIT_TIMEOUT";
const DEFAULT_LIMIT_SECONDS: u32 = 120;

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

/// Set when we run inside a git hook, where they would point every command at that repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// A series of commands in one folder, which share one time limit.
pub(crate) struct Git<'a> {
    folder: &'a Path,
    limit: Duration,
    started: Instant,
}

/// What git printed, or the line in which it said why it failed.
pub(crate) type Answer = Result<String, String>;

impl<'a> Git<'a> {
    pub(crate) fn new(folder: &'a Path, env: &Env) -> Result<Self, CliError> {
        let seconds = match env.machine.var(LIMIT_VARIABLE) {
            None => DEFAULT_LIMIT_SECONDS,
            Some(text) => text.parse().map_err(|_| {
                CliError::new(format!("{LIMIT_VARIABLE} is `{text}`"), "give a number of seconds")
            })?,
        };
        Ok(Self { folder, limit: Duration::from_secs(seconds.into()), started: Instant::now() })
    }

    /// Fails only when git is missing or too slow.
    pub(crate) fn run(&self, args: &[&str]) -> Result<Answer, CliError> {
        let mut child = self.command(args).spawn().map_err(cannot_run)?;
        let _watched = scratch::Watched::new(&child);
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let left = self.limit.saturating_sub(self.started.elapsed());
        let Some(status) = process::wait(&mut child, left).map_err(cannot_run)? else {
            scratch::stop(&mut child);
            return Err(CliError::new(
                format!("git did not finish within {} s", self.limit.as_secs()),
                format!("check the connection, or set {LIMIT_VARIABLE} to more seconds"),
            ));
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
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A group of its own, so that its transport helpers can be stopped with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            let _ = pipe.read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

fn cannot_run(error: io::Error) -> CliError {
    let hint = "install git and put it on PATH; a local folder can be read without it";
    CliError::new(format!("cannot run git: {error}"), hint)
}
