//! The time and memory of whole processes.

use std::fmt;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use xtask::Sandbox;

/// Medians over the runs of one command.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// Wall-clock time.
    pub(super) ms: f64,
    /// Peak resident memory; 0 where the system does not report it. Linux counts the
    /// benchmark's own peak at the time of the spawn too, so this is an upper bound.
    pub(super) peak_mb: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1$} ms", self.ms, usize::from(self.ms < 100.0))
    }
}

/// Runs the commands in turn, `rounds` times after one warm-up, so that other load on the machine
/// slows them all alike. A different command goes first in each round.
///
/// Each closure may prepare files, untimed, before it returns its command.
/// Output is discarded. Exit codes 0, 1 and 3 are verdicts; any other stops the benchmark.
pub(super) fn compare<const N: usize>(
    rounds: usize,
    commands: [&mut dyn FnMut() -> Command; N],
) -> [Cost; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..=rounds {
        for turn in (0..N).map(|n| (n + round) % N) {
            samples[turn].push(once(commands[turn]()));
        }
    }
    samples.map(|costs| Cost {
        ms: median(costs[1..].iter().map(|cost| cost.ms).collect()),
        peak_mb: median(costs[1..].iter().map(|cost| cost.peak_mb).collect()),
    })
}

/// Adapts a `command` that takes the number of the round for [`compare`].
pub(super) fn numbered(
    sandbox: &Sandbox,
    command: impl Fn(&Sandbox, usize) -> Command,
) -> impl FnMut() -> Command {
    let mut round = 0;
    move || {
        round += 1;
        command(sandbox, round)
    }
}

/// One run, with no warm-up.
pub(super) fn once(mut command: Command) -> Cost {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let (code, peak_mb) =
        wait(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")));
    let ms = start.elapsed().as_secs_f64() * 1e3;
    assert!(matches!(code, Some(0 | 1 | 3)), "{command:?} ended with {code:?}");
    Cost { ms, peak_mb }
}

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "only wait4 reports the memory of one child")]
fn wait(child: Child) -> (Option<i32>, f64) {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and both pointers are to live local values.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(child.id().cast_signed(), &raw mut status, 0, &raw mut usage) > 0);
        usage
    };
    let bytes_per_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    (
        libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)),
        usage.ru_maxrss as f64 * bytes_per_unit / 1e6,
    )
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> (Option<i32>, f64) {
    (child.wait().expect("wait for the program").code(), 0.0)
}
