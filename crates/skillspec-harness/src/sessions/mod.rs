//! Past sessions of the five measured clients, read from their transcripts as prompts, activations
//! and tool calls.
//!
//! A transcript is read as a stream, so its size does not matter. Nothing is written.

mod claude;
mod codex;
mod copilot;
mod find;
mod gemini;
mod lines;
mod opencode;

use std::path::{Path, PathBuf};

use skillspec_parser::shell::TextEdit;

pub use self::find::{Found, Unreadable, in_files, on_machine};
use crate::Harness;
use crate::hooks::{Outcome, ToolCall};

/// One session, with its subagents.
#[derive(Debug, Clone)]
pub struct Session {
    /// The client that wrote it.
    pub client: Harness,
    /// The client's id for it.
    pub id: String,
    /// The folder that it began in, if the transcript says.
    pub folder: Option<PathBuf>,
    /// The main agent's transcript, or the database that holds it.
    pub transcript: PathBuf,
    /// A number that changes when the session goes on.
    pub stamp: u64,
    storage: Storage,
}

#[derive(Debug, Clone)]
enum Storage {
    /// One JSON object on each line. These are the files of the subagents.
    Lines(Vec<PathBuf>),
    OpenCodeExport,
    OpenCodeDatabase,
}

/// One thing that happened in a session.
#[derive(Debug)]
pub struct Record<'a> {
    /// The transcript that has it.
    pub file: &'a Path,
    /// Its line, if the transcript has lines.
    pub line: Option<usize>,
    /// When it happened, in Unix milliseconds; 0 if that is not known.
    pub at_ms: i64,
    /// What happened.
    pub step: Step,
}

/// The things that a transcript can show.
#[derive(Debug)]
pub enum Step {
    /// The user wrote this.
    Prompt(String),
    /// A skill was activated.
    Skill(Activated),
    /// The agent or a subagent called a tool.
    Call(Box<Call>),
    /// Part of the transcript cannot be read, for this reason, so a call may be missing.
    Gap(String),
}

/// A skill as the agent got it.
#[derive(Debug, Default)]
pub struct Activated {
    /// The name by which the client knows it.
    pub name: String,
    /// Where it lay.
    pub folder: Option<PathBuf>,
    /// Its text, perhaps without the frontmatter.
    pub text: Option<String>,
}

/// A tool call and its result.
#[derive(Debug)]
pub struct Call {
    /// What it does.
    pub call: ToolCall,
    /// The text that it writes, where it spells that out.
    pub edits: Vec<TextEdit>,
    /// Where it ran, if the transcript says.
    pub cwd: Option<PathBuf>,
    /// How it ended.
    pub ending: Ending,
}

/// How a call ended.
#[derive(Debug)]
pub enum Ending {
    /// It ran.
    Ran(Outcome),
    /// A hook, the user or the tool itself refused it, so it did nothing.
    Refused,
    /// The transcript ends before its result.
    Unknown,
}

impl Session {
    /// Gives `visit` everything that the agent and its subagents did, in order of time.
    pub fn read(&self, visit: &mut dyn FnMut(Record)) {
        match &self.storage {
            Storage::Lines(subagents) => lines::read(self, subagents, visit),
            Storage::OpenCodeExport => opencode::read_export(self, visit),
            Storage::OpenCodeDatabase => opencode::read_database(self, visit),
        }
    }
}

impl Call {
    /// A call of the tool `name` whose result is not yet known. `input` is JSON. `None` if that lacks
    /// what the tool needs, so that the call cannot have done anything.
    fn new(
        client: Harness,
        name: &str,
        input: &str,
        mut cwd: Option<PathBuf>,
    ) -> Option<Box<Self>> {
        let (call, edits) = ToolCall::recorded(client, name, input, &mut cwd)?;
        Some(Box::new(Self { call, edits, cwd, ending: Ending::Unknown }))
    }

    fn ended(mut self: Box<Self>, ending: Ending) -> Step {
        self.ending = ending;
        Step::Call(self)
    }
}
