//! The command line that a client's settings run as the hook.

use std::path::Path;

use serde_json::Value;
use skillspec_parser::shell::{self, Word};

use crate::Harness;

/// The options of the `skillspec hook run` command in a client's settings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Handler {
    /// `skillspec`, or a path to it.
    pub program: String,
    /// The hook only records the calls that it would deny, and blocks nothing.
    pub observe: bool,
    /// The hook also suggests skills for prompts.
    pub route: bool,
}

impl Handler {
    pub(super) fn command(&self, client: Harness) -> String {
        let plain = |c: char| c.is_alphanumeric() || "/._-+:".contains(c);
        let program = match &self.program {
            name if name.chars().all(plain) => name.clone(),
            path if cfg!(windows) => format!("\"{path}\""),
            path => format!("'{}'", path.replace('\'', r"'\''")),
        };
        let observe = if self.observe { " --mode observe" } else { "" };
        let route = if self.route { " --route" } else { "" };
        format!("{program} hook run {client}{observe}{route}")
    }

    /// The handler that a settings entry runs, if it is skillspec's.
    pub(super) fn of(entry: &Value) -> Option<Self> {
        let line = entry["command"]
            .as_str()
            .or(entry["bash"].as_str())
            .filter(|line| line.contains("skillspec"))?;
        let command = shell::parse(line).ok()?.commands.into_iter().next()?;
        let words: Vec<&str> = command.words.iter().map(Word::text).collect();
        let [program, "hook", "run", options @ ..] = &words[..] else { return None };
        Path::new(program).file_stem()?.to_str()?.starts_with("skillspec").then(|| Self {
            program: (*program).to_owned(),
            observe: options.iter().any(|word| matches!(*word, "observe" | "--mode=observe")),
            route: options.contains(&"--route"),
        })
    }
}
