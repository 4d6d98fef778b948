//! How much of a command's output each client passes on to its model.

use crate::Machine;

/// A variable that a client sets in its shell, and the bytes of output that it passes on whole.
const LIMITS: [(&str, usize); 6] = [
    ("CLAUDECODE", 30_000),
    ("CLAUDE_CODE_SESSION_ID", 30_000),
    ("CODEX_SESSION_ID", 39_000),
    ("GEMINI_CLI", 39_000),
    ("OPENCODE", 50_000),
    ("COPILOT_CLI", 19_000),
];

impl Machine {
    /// The most bytes of output that reach the model whole, if this process runs in a client's
    /// shell. Where one client was started from another, the smaller limit holds.
    pub fn output_limit(&self) -> Option<usize> {
        let known = LIMITS.iter().filter(|(variable, _)| self.var(variable).is_some());
        let least = known.map(|(_, bytes)| *bytes).min()?;
        // Claude Code's users can lower its limit.
        let chosen = self.var("BASH_MAX_OUTPUT_LENGTH").and_then(|text| text.parse().ok());
        Some(least.min(chosen.unwrap_or(least)))
    }
}
