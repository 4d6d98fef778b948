//! Runs the command that a requirement declares as its check.

use std::collections::VecDeque;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use skillspec_contract::v2::{self, RequirementAdditions};
use skillspec_parser::text::shell_quote;
use skillspec_parser::{cleanup, process};

use crate::digest::finish_digest;
use crate::tree::Tree;

/// A check's log keeps this many bytes from the start of the output, and `LOG_TAIL` from its end.
const LOG_HEAD: usize = 16 << 10;
const LOG_TAIL: usize = 3 * LOG_HEAD;
/// A requirement's `output` is tried on this much of the start of the output, and on the log.
const MAX_MATCHED: usize = 16 << 20;
const POLL: Duration = Duration::from_millis(50);
/// How long to keep reading after the command has exited. A process that it left running could
/// otherwise hold the pipes open for ever.
const LINGER: Duration = Duration::from_millis(500);

/// How long a command that is asked to end has to clean up, before it is killed.
const GRACE: Duration = Duration::from_secs(5);

/// The pipe that a piece of a check's output came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Err,
}

/// A requirement's command, ready to run. It can only be had from
/// [`Step::check`](crate::Step::check), which demands that the caller typed the command in full, so
/// a contract never runs anything implicitly.
#[derive(Debug, Clone)]
pub struct Check {
    pub(crate) phase: Option<String>,
    pub(crate) id: String,
    pub(crate) declared: String,
    pub(crate) root: PathBuf,
    /// How it must end, and what it must print.
    pub(crate) demands: RequirementAdditions,
    /// The project's files just before it runs, and the hash of the run's latest tree at that time.
    pub(crate) before: Option<(Result<Tree, String>, String)>,
}

/// How a check ended. [`Step::record_check`](crate::Step::record_check) writes it to the ledger.
#[derive(Debug)]
pub struct CheckOutcome {
    pub(crate) check: Check,
    pub(crate) exit_code: Option<i32>,
    /// Why there is no exit code.
    pub(crate) stopped: Option<String>,
    pub(crate) duration: Duration,
    timed_out: bool,
    /// Whether the output has what the requirement's `output` asks for.
    output_matches: bool,
    pub(crate) output_sha256: String,
    pub(crate) log: Vec<u8>,
}

/// The program and arguments that run a declared command. One that uses shell syntax is run through
/// `sh -c`.
fn words_of(declared: &str) -> Vec<String> {
    let needs_shell = declared.contains(|c| "|&;<>()$`*?[]{}~#!\n".contains(c));
    match shlex::split(declared) {
        Some(words) if !needs_shell && words.first().is_some_and(|first| is_program(first)) => {
            words
        }
        _ => ["sh", "-c", declared].map(str::to_owned).into(),
    }
}

/// A declared command in the form in which it must be typed after `progress check REQ --`.
pub fn spelled(declared: &str) -> String {
    match words_of(declared).as_slice() {
        [_, _, script] if script == declared => format!("sh -c {}", shell_quote(script)),
        _ => declared.to_owned(),
    }
}

/// Whether a command's first word can be executed directly. A variable assignment or a shell
/// built-in cannot.
fn is_program(word: &str) -> bool {
    !word.contains('=') && !["exit", "cd", "command", "type", ".", ":"].contains(&word)
}

/// Whether the `given` arguments are exactly the declared command: as separate words, as one
/// string, or after `sh -c`.
pub(crate) fn matches_declared(declared: &str, given: &[String]) -> bool {
    let script = match given {
        [script] => Some(script),
        [shell, flag, script] if shell == "sh" && flag == "-c" => Some(script),
        _ => None,
    };
    script.is_some_and(|script| script.trim() == declared.trim()) || given == words_of(declared)
}

impl Check {
    /// Runs the command in the project root, and passes its output to `sink` as it arrives. After
    /// `limit`, or once `interrupted` is set, the command and every process that it started are
    /// asked to end, and killed if they have not after five seconds.
    pub fn execute(
        self,
        limit: Duration,
        interrupted: &AtomicBool,
        mut sink: impl FnMut(Stream, &[u8]),
    ) -> CheckOutcome {
        let (started, mut log) = (Instant::now(), Log::default());
        let (wanted, mut whole) = (self.demands.output.as_deref(), Vec::new());
        let ended = match self.spawn() {
            Ok(child) => watch(child, limit, interrupted, &mut |stream, bytes| {
                log.add(bytes);
                if wanted.is_some() && whole.len() < MAX_MATCHED {
                    whole.extend(bytes);
                }
                sink(stream, bytes);
            }),
            Err(error) => Err(format!("could not be started: {error}")),
        };
        let (output_sha256, log) = log.finish();
        let (exit_code, stopped) = (ended.as_ref().ok().copied(), ended.err());
        let duration = started.elapsed();
        let timed_out = stopped.is_some() && duration > limit;
        let output_matches = wanted.is_none_or(|wanted| {
            let texts = [&whole, &log].map(|bytes| String::from_utf8_lossy(bytes));
            v2::regex(wanted).is_ok_and(|regex| texts.iter().any(|text| regex.is_match(text)))
        });
        CheckOutcome {
            check: self,
            exit_code,
            stopped,
            duration,
            timed_out,
            output_matches,
            output_sha256,
            log,
        }
    }

    fn spawn(&self) -> std::io::Result<Child> {
        let words = words_of(&self.declared);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.root);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn()
    }
}

impl CheckOutcome {
    /// Whether the command exited with status 0.
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }

    /// Why the requirement is not met, worded to follow the command's name. `None` if it is met.
    pub fn shortfall(&self) -> Option<String> {
        match self.exit_code {
            Some(code) => shortfall(&self.check.demands, code, self.output_matches),
            None => Some(self.ending()),
        }
    }

    /// Whether the command was killed for exceeding its time limit.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// How the command ended, worded to follow its name: `exited 1`, `timed out after 600 s`.
    pub fn ending(&self) -> String {
        match (self.exit_code, &self.stopped) {
            (Some(code), _) => format!("exited {code}"),
            (None, why) => why.clone().unwrap_or_default(),
        }
    }
}

/// Why a command that exited with `code` does not meet `demands`, worded to follow its name.
pub(crate) fn shortfall(
    demands: &RequirementAdditions,
    code: i32,
    output_matches: bool,
) -> Option<String> {
    let why = match (code, demands.fails) {
        (0, true) => ", but must fail".to_owned(),
        // A shell reports a command that it could not start, or that was stopped, like this.
        (126 | 127, true) => ", so it could not start".to_owned(),
        (124 | 130 | 137 | 141 | 143, true) => ", so it was stopped".to_owned(),
        (0, false) | (_, true) => {
            let wanted = demands.output.as_ref().filter(|_| !output_matches)?;
            format!(", but its output does not match `{wanted}`")
        }
        _ => String::new(),
    };
    Some(format!("exited {code}{why}"))
}

/// Forwards the child's output until it ends. Returns its exit code, or the reason why it has none.
fn watch(
    mut child: Child,
    limit: Duration,
    interrupted: &AtomicBool,
    sink: &mut dyn FnMut(Stream, &[u8]),
) -> Result<i32, String> {
    let (sender, chunks) = mpsc::sync_channel(16);
    forward(child.stdout.take(), Stream::Out, sender.clone());
    forward(child.stderr.take(), Stream::Err, sender);
    let started = Instant::now();
    let status = loop {
        let wait = match chunks.recv_timeout(POLL) {
            Ok((stream, bytes)) => {
                sink(stream, &bytes);
                child.try_wait()
            }
            Err(RecvTimeoutError::Timeout) => child.try_wait(),
            Err(RecvTimeoutError::Disconnected) => process::wait(&mut child, POLL),
        };
        let why = match wait {
            Ok(Some(status)) => break status,
            Err(error) => format!("could not be waited for: {error}"),
            Ok(None) if interrupted.load(Ordering::Relaxed) => "was interrupted".to_owned(),
            Ok(None) if started.elapsed() > limit => {
                format!("timed out after {} s", limit.as_secs())
            }
            Ok(None) => continue,
        };
        cleanup::stop_with_group(&mut child, GRACE);
        return Err(why);
    };
    let until = Instant::now() + LINGER;
    while let Some(left) = until.checked_duration_since(Instant::now())
        && let Ok((stream, bytes)) = chunks.recv_timeout(left)
    {
        sink(stream, &bytes);
    }
    // If the sink was slow, the time may have run out with output still in the channel.
    chunks.try_iter().take(64).for_each(|(stream, bytes)| sink(stream, &bytes));
    status.code().ok_or_else(|| format!("ended by {status}"))
}

/// Sends what arrives on `pipe` to the channel, from a thread of its own.
fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: Stream,
    to: SyncSender<(Stream, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            if to.send((stream, buffer[..read].to_vec())).is_err() {
                return;
            }
        }
    });
}

/// Collects a hash of all of the output, but keeps only its start and its end.
#[derive(Default)]
struct Log {
    hasher: Sha256,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Log {
    fn add(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        let (head, rest) = bytes.split_at(bytes.len().min(LOG_HEAD - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(LOG_TAIL);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    fn finish(mut self) -> (String, Vec<u8>) {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        (finish_digest(self.hasher), self.head)
    }
}

#[test]
fn only_the_declared_command_is_spelled() {
    let spelled = |declared, line| matches_declared(declared, &shlex::split(line).unwrap());
    assert!(spelled("sh test.sh", "sh   'test.sh'") && spelled("sh test.sh", "'sh test.sh'"));
    assert!(spelled("make && make test", "sh -c 'make && make test'"));
    assert!(spelled("CI=1 make", "sh -c 'CI=1 make'"));
    assert!(!spelled("sh test.sh", "sh test.sh --skip") && !spelled("sh test.sh", "true"));
    assert!(!spelled("make && make test", "make") && !spelled("make", "sh -c 'make || true'"));
}
