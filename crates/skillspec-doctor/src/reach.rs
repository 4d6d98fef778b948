//! The programs, hosts, paths and variables that a skill or plugin names. Names that a script
//! computes are not seen, so this helps a reviewer and does not confine the skill.

use std::collections::BTreeSet;
use std::path::Path;

use memchr::memmem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillspec_parser::text::typed_commands;
use skillspec_parser::{Bundle, Frontmatter, Span};

use crate::licence::is_licence_file;
use crate::subject::{Document, Language, commands, documents};
use crate::text::{self, WordSet, after};

static SHELL_VARIABLES: WordSet = WordSet::new(
    "ARGUMENTS BASH_REMATCH BASH_SOURCE FUNCNAME HOME IFS LINENO OPTARG OPTIND OSTYPE PATH \
     PIPESTATUS PWD RANDOM REPLY SECONDS",
);
static SYSTEM_FOLDERS: WordSet = WordSet::new(
    "Applications Library Users Volumes etc home mnt opt private proc root run srv sys tmp usr var",
);
/// The shell reader refuses more than this, so a longer script is read line by line.
const LONGEST_SCRIPT: usize = 256 << 10;
const ENVIRONMENT_READS: [&str; 7] =
    ["environ[", "environ.get(", "getenv(", "Getenv(", "process.env", "env.get(", "$env:"];

/// What a skill or plugin touches, as far as its text shows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reach {
    /// Programs that its commands, scripts, hooks and servers start.
    pub programs: BTreeSet<String>,
    /// Hosts of the URLs that it names.
    pub hosts: BTreeSet<String>,
    /// Paths in the home folder or the system that it names.
    pub paths: BTreeSet<String>,
    /// Environment variables that it reads.
    pub variables: BTreeSet<String>,
}

/// The reach of every text file below `folder`. No link out of it is followed.
pub fn of(folder: &Path) -> Reach {
    let (documents, _) = documents::read(folder, &Bundle::list(folder, Some(folder)), "");
    of_documents(&documents.iter().collect::<Vec<_>>())
}

pub(crate) fn of_documents(documents: &[&Document]) -> Reach {
    let mut reach = Reach::default();
    let is_boilerplate = |name: &str| is_licence_file(name) || name.contains("lock.");
    for document in documents.iter().filter(|d| !is_boilerplate(text::file_name(&d.path))) {
        reach.read(document);
    }
    let scripts = documents.iter().filter(|document| document.language == Language::Shell);
    for function in scripts.flat_map(|script| commands::functions(script.text())) {
        if !commands::STANDARD.has(function) {
            reach.programs.remove(function);
        }
    }
    reach
}

impl Reach {
    /// What this touches and `old` did not.
    pub fn beyond(&self, old: &Self) -> Self {
        Self {
            programs: &self.programs - &old.programs,
            hosts: &self.hosts - &old.hosts,
            paths: &self.paths - &old.paths,
            variables: &self.variables - &old.variables,
        }
    }

    /// Adds what `other` touches.
    pub fn add(&mut self, other: Self) {
        self.programs.extend(other.programs);
        self.hosts.extend(other.hosts);
        self.paths.extend(other.paths);
        self.variables.extend(other.variables);
    }

    /// Whether it names no program, host, path or variable.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn read(&mut self, document: &Document) {
        let text = document.text();
        self.hosts
            .extend(memmem::find_iter(text.as_bytes(), "://").filter_map(|at| host(text, at)));
        self.paths.extend(text.split(|c: char| !is_in_path(c)).filter_map(outer_path));
        for mark in ENVIRONMENT_READS {
            let names = after(text, mark)
                .filter_map(|rest| variable(rest.trim_start_matches(['.', '[', '"', '\''])));
            self.variables.extend(names.map(str::to_owned));
        }
        commands::spawned(text).for_each(|line| self.run(line));
        match document.language {
            Language::Shell => self.run(text),
            Language::Markdown => self.read_markdown(document),
            Language::Other if text::extension(&document.path) == "json" => {
                self.read_settings(&serde_json::from_str(text).unwrap_or_default());
            }
            _ => {}
        }
    }

    fn read_markdown(&mut self, document: &Document) {
        let (text, Some(outline)) = (document.text(), document.outline()) else { return };
        document.shell_blocks().for_each(|block| self.run(&typed_commands(&block.text)));
        for bang in commands::bang_commands(text, outline, Span::new(0, text.len()))
            .filter(|b| b.deliberate)
        {
            self.run(text[bang.span.range()].trim_matches(['!', '`']));
        }
        for code in &outline.code_spans {
            let first = code.text.split_once(' ').map(|(program, _)| program);
            if first.is_some_and(|program| commands::STANDARD.has(program)) {
                self.run(&code.text);
            }
        }
        if let Some(hooks) = Frontmatter::parse(text).get("hooks") {
            self.read_settings(&hooks.value.to_json());
        }
    }

    /// Hooks and tool servers are both declared by a `command` key.
    fn read_settings(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.read_settings(item)),
            Value::Object(map) => {
                self.run(map.get("command").and_then(Value::as_str).unwrap_or_default());
                let passed = map.get("env").and_then(Value::as_object).into_iter().flatten();
                self.variables.extend(passed.map(|(name, _)| name.clone()));
                map.values().for_each(|item| self.read_settings(item));
            }
            _ => {}
        }
    }

    /// Adds the programs and variables of some shell code.
    fn run(&mut self, code: &str) {
        if code.is_empty() {
            return;
        }
        if code.len() > LONGEST_SCRIPT && code.contains('\n') {
            let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
            return lines.for_each(|line| self.run(line));
        }
        self.programs.extend(commands::external(code).into_iter().map(|(name, _)| name));
        let read: BTreeSet<_> =
            after(code, "$").filter_map(|rest| variable(rest.trim_start_matches('{'))).collect();
        // `NAME=${NAME:-default}` still reads the environment.
        let assignments = code.lines().filter_map(|line| line.split_once('='));
        let assigned: BTreeSet<_> = assignments
            .filter_map(|(left, value)| {
                left.split_whitespace().next_back().filter(|name| !value.contains(name))
            })
            .collect();
        self.variables.extend(read.difference(&assigned).map(|&name| name.to_owned()));
    }
}

fn variable(text: &str) -> Option<&str> {
    let name = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let is_name = name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && !name.contains(|c: char| c.is_ascii_lowercase());
    (is_name && !SHELL_VARIABLES.has(name)).then_some(name)
}

fn host(text: &str, separator: usize) -> Option<String> {
    let schemes = ["http", "https", "ws", "wss", "ftp", "ssh", "git"];
    schemes.iter().find(|scheme| text[..separator].ends_with(*scheme))?;
    let ends = |c: char| !c.is_alphanumeric() && !".-_:@%${}".contains(c);
    let authority = text::line_after(text, separator + 3).split(ends).next()?;
    let name = authority.rsplit('@').next()?.split([':', '$', '{']).next()?.trim_matches('.');
    (name.contains('.') || name == "localhost").then(|| name.to_lowercase())
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "._-/~${}".contains(c)
}

/// `word`, if it is a path in the home folder or in a system folder.
fn outer_path(word: &str) -> Option<String> {
    let word = word.trim_end_matches(['.', '/']);
    if let Some(rest) = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home))
    {
        return Some(format!("~/{rest}"));
    }
    let (top, _) = word.strip_prefix('/')?.split_once('/')?;
    (SYSTEM_FOLDERS.has(top) && !word.starts_with("/usr/bin/")).then(|| word.to_owned())
}
