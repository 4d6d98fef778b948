//! Waiting for a child process with a time limit.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// `None` if the child is still running after `limit`. This polls: the crates that wait for a
/// signal wake themselves through a socket, and abort in a sandbox that forbids sockets.
pub fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        let (status, waited) = (child.try_wait()?, started.elapsed());
        if status.is_some() || waited >= limit {
            return Ok(status);
        }
        std::thread::sleep((waited / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}
