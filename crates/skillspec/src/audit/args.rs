//! The command line of `doctor`.

use std::path::PathBuf;

use skillspec_doctor::{Severity, Shard};
use skillspec_harness::Harness;

use crate::cli::values::harness_parser;

const EXAMPLES: &str = "Examples:
  skillspec doctor .
  skillspec doctor skills/deploy --fix
  skillspec doctor owner/repo --html > report.html
  skillspec doctor --changed-since main --fail-on warning
  skillspec doctor --explain reference-missing";

/// Audit skills: what will not load, what will be skipped, and how to fix it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A folder, a SKILL.md, a git URL (URL#REF:PATH) or owner/repo; several are one library
    #[arg(value_name = "TARGET", default_value = ".")]
    pub(super) targets: Vec<String>,
    /// Explain a rule; without RULE, list them all
    #[arg(long, value_name = "RULE", conflicts_with_all = ["jsonl", "html", "sarif"])]
    pub(super) explain: Option<Option<String>>,

    /// Print one JSON document
    #[arg(long, group = "form", help_heading = "Output")]
    json: bool,
    /// Print a JSON line for each skill as it is done, then one with the summary
    #[arg(long, group = "form", conflicts_with = "fix", help_heading = "Output")]
    jsonl: bool,
    /// Print Markdown, that fits a pull request comment; --all prints everything
    #[arg(long, group = "form", help_heading = "Output")]
    markdown: bool,
    /// Print one self-contained web page
    #[arg(long, group = "form", help_heading = "Output")]
    html: bool,
    /// Print SARIF 2.1.0, for code scanning
    #[arg(long, group = "form", help_heading = "Output")]
    sarif: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with = "form", help_heading = "Output")]
    pub(super) github: bool,
    /// Show every finding of a library, not only the overview
    #[arg(long, help_heading = "Output")]
    pub(super) all: bool,

    /// Report only this rule, and show each of its findings; may be repeated
    #[arg(long, value_delimiter = ',', help_heading = "Scope")]
    pub(super) rule: Vec<String>,
    /// Judge loading for this client alone; a skill that it skips is then an error
    #[arg(long, value_name = "H", value_parser = harness_parser(), help_heading = "Scope")]
    pub(super) harness: Option<Harness>,
    /// Report only the skills with a file that changed since this git ref
    #[arg(long, value_name = "REF", help_heading = "Scope")]
    pub(super) changed_since: Option<String>,
    /// Report only part I of N, to spread a large audit over several machines
    #[arg(long, value_name = "I/N", help_heading = "Scope")]
    pub(super) shard: Option<Shard>,

    /// Exit 1 if a finding is at least this severe
    #[arg(long, value_name = "SEVERITY", help_heading = "Gate")]
    pub(super) fail_on: Option<FailOn>,
    /// Make it an error for the listing to take more tokens than this
    #[arg(long, value_name = "TOKENS", help_heading = "Gate")]
    pub(super) listing_budget: Option<usize>,
    /// Leave out the findings that FILE holds: a baseline, or an earlier JSON report
    #[arg(long, value_name = "FILE", help_heading = "Gate")]
    pub(super) baseline: Option<PathBuf>,
    /// Record today's findings in FILE, for --baseline
    #[arg(
        long,
        value_name = "FILE",
        group = "form",
        conflicts_with_all = ["baseline", "changed_since", "shard"],
        help_heading = "Gate"
    )]
    pub(super) write_baseline: Option<PathBuf>,

    /// Make the safe repairs, and report what is left
    #[arg(long, help_heading = "Repair")]
    pub(super) fix: bool,
    /// Print the safe repairs as a patch, and change nothing
    #[arg(long, group = "form", help_heading = "Repair")]
    pub(super) diff: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

impl FailOn {
    pub(super) fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::Never => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Text,
    Json,
    JsonLines,
    Markdown,
    Html,
    Sarif,
}

impl Args {
    pub(super) fn form(&self) -> Form {
        let flags = [
            (self.json, Form::Json),
            (self.jsonl, Form::JsonLines),
            (self.markdown, Form::Markdown),
            (self.html, Form::Html),
            (self.sarif, Form::Sarif),
        ];
        flags.into_iter().find_map(|(given, form)| given.then_some(form)).unwrap_or(Form::Text)
    }
}
