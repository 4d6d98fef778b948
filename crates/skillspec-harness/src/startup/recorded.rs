//! What session-start hooks added to past sessions. Only Claude Code's transcripts say which command
//! printed what.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::disk::children;
use crate::{Harness, Machine};

/// How many sessions are looked at.
const SESSIONS: usize = 20;
/// The hooks' rows come before the first prompt, so only the start of a transcript is read.
const OPENING_BYTES: u64 = 1 << 20;

/// The outputs of each of `commands` in the latest session that shows it, preferring the sessions
/// of this folder. Several plugins can have the same command line, and then it has several outputs.
pub(super) fn outputs<'a>(
    harness: Harness,
    machine: &Machine,
    commands: impl Iterator<Item = &'a str>,
) -> HashMap<String, Vec<String>> {
    let (mut wanted, mut found) = (commands.collect::<HashSet<_>>(), HashMap::new());
    let folder =
        harness.config_dir(machine).filter(|_| harness == Harness::Claude && !wanted.is_empty());
    for file in folder.into_iter().flat_map(|folder| latest(&folder.join("projects"), &machine.cwd))
    {
        if wanted.is_empty() {
            break;
        }
        let shown = session(&file).into_iter();
        found.extend(shown.filter(|(command, _)| wanted.remove(command.as_str())));
    }
    found
}

fn latest(projects: &Path, cwd: &Path) -> Vec<PathBuf> {
    let here =
        projects.join(cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let mut files: Vec<PathBuf> = children(projects).iter().flat_map(|one| children(one)).collect();
    files.retain(|file| file.extension().is_some_and(|e| e == "jsonl") && file.is_file());
    files.sort_by_cached_key(|file| {
        Reverse((file.starts_with(&here), file.metadata().and_then(|found| found.modified()).ok()))
    });
    files.truncate(SESSIONS);
    files
}

/// The outputs of each command that ran at the start of one session.
fn session(file: &Path) -> HashMap<String, Vec<String>> {
    let mut outputs = HashMap::<String, Vec<String>>::new();
    let Ok(file) = File::open(file) else { return outputs };
    let lines = BufReader::new(file.take(OPENING_BYTES)).lines().map_while(Result::ok);
    for line in lines.filter(|line| line.contains("SessionStart:startup")) {
        let row = serde_json::from_str::<Value>(&line).unwrap_or_default();
        let text = |key: &str| row["attachment"][key].as_str().unwrap_or_default();
        if text("type") == "hook_success" && text("hookName") == "SessionStart:startup" {
            // `content` is plain output as the model got it, and is empty for an answer in JSON.
            let answer = serde_json::from_str::<Value>(text("stdout")).unwrap_or_default();
            let context = answer["hookSpecificOutput"]["additionalContext"].as_str();
            let output =
                context.map_or_else(|| text("content").to_owned(), super::estimate::as_sent);
            outputs.entry(text("command").to_owned()).or_default().push(output);
        }
    }
    outputs
}
