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
    /// The words after the program.
    pub(super) fn arguments(&self, client: Harness) -> Vec<&'static str> {
        let mut words = vec!["hook", "run", client.id()];
        words.extend(if self.observe { &["--mode", "observe"][..] } else { &[] });
        words.extend(self.route.then_some("--route"));
        words
    }

    pub(super) fn command(&self, client: Harness) -> String {
        let program = match &self.program {
            name if is_plain(name) => name.clone(),
            path if cfg!(windows) => format!("\"{path}\""),
            path => format!("'{}'", path.replace('\'', r"'\''")),
        };
        format!("{program} {}", self.arguments(client).join(" "))
    }

    /// The command in PowerShell, where a quoted path is only a string unless `&` calls it.
    pub(super) fn powershell_command(&self, client: Harness) -> String {
        let program = match &self.program {
            name if is_plain(name) => name.clone(),
            path => format!("& '{}'", path.replace('\'', "''")),
        };
        format!("{program} {}", self.arguments(client).join(" "))
    }

    /// The handler that a settings entry runs, if it is skillspec's.
    pub(super) fn of(entry: &Value) -> Option<Self> {
        let line = entry["command"]
            .as_str()
            .or(entry["bash"].as_str())
            .filter(|line| line.contains("skillspec"))?;
        let script = shell::parse(line.trim_start_matches("& ")).ok()?;
        Self::of_words(&script.commands.first()?.words.iter().map(Word::text).collect::<Vec<_>>())
    }

    pub(super) fn of_words(words: &[&str]) -> Option<Self> {
        let [program, "hook", "run", options @ ..] = words else { return None };
        Path::new(program).file_stem()?.to_str()?.starts_with("skillspec").then(|| Self {
            program: (*program).to_owned(),
            observe: options.iter().any(|word| matches!(*word, "observe" | "--mode=observe")),
            route: options.contains(&"--route"),
        })
    }
}

/// Whether no shell needs quotes around `word`.
fn is_plain(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "/._-+:".contains(c))
}
