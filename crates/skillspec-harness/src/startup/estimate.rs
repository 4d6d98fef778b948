//! Estimates what a hook prints from its command line and its scripts, without running either.

use std::path::{Path, PathBuf};

use skillspec_parser::text::truncate;
use skillspec_parser::{Source, files};

use crate::Machine;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// How many scripts of one command are read.
const MAX_SCRIPTS: usize = 4;
/// Clients pass this many characters of a hook's output whole.
const MAX_OUTPUT_CHARS: usize = 10_000;
/// Of a longer output, Claude Code sends a preview of about this length.
const PREVIEW_CHARS: usize = 2_300;

/// A hook's output as Claude Code passes it on.
pub(super) fn as_sent(text: &str) -> String {
    let is_long = text.chars().count() > MAX_OUTPUT_CHARS;
    truncate(text, if is_long { PREVIEW_CHARS } else { usize::MAX }, "")
}

/// The text that `command` echoes, or else the documents that it and its scripts name. `plugin` is
/// the folder of the plugin that it came with.
pub(super) fn output(machine: &Machine, plugin: Option<&Path>, command: &str) -> Option<String> {
    let echoed =
        command.strip_prefix("echo ").filter(|text| !text.contains(['$', '`', '|', '>', ';', '&']));
    if let Some(text) = echoed {
        return Some(text.trim().trim_matches(['"', '\'']).to_owned());
    }
    let mut folders = vec![plugin.unwrap_or(machine.project_root()).to_owned()];
    let (mut texts, mut seen, mut documents) = (vec![command.to_owned()], Vec::new(), Vec::new());
    let mut scripts = 0;
    while let Some(text) = texts.pop() {
        let is_command = seen.is_empty();
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        for word in
            lines.flat_map(|line| line.split(|c: char| c.is_whitespace() || "()<;,=`".contains(c)))
        {
            let word = word.replace(['"', '\''], "");
            let is_document = word.ends_with(".md") || word.ends_with(".txt");
            if !is_document && (!is_command || scripts == MAX_SCRIPTS) {
                continue;
            }
            let Some(file) = locate(machine, &folders, &word).filter(|f| !seen.contains(f)) else {
                continue;
            };
            let Ok(source) = Source::read(&file, MAX_FILE_BYTES) else { continue };
            if is_document {
                documents.push(source.into_text());
            } else {
                scripts += 1;
                texts.push(source.into_text());
                folders.extend(file.parent().map(Path::to_owned));
            }
            seen.push(file);
        }
    }
    (!documents.is_empty()).then(|| documents.concat())
}

/// The file that `word` names. A leading variable is taken to stand for one of `folders`.
fn locate(machine: &Machine, folders: &[PathBuf], word: &str) -> Option<PathBuf> {
    let candidates: Vec<PathBuf> = match word.split_once('/') {
        Some(("~" | "$HOME" | "${HOME}", rest)) => machine.in_home(rest).into_iter().collect(),
        Some((first, rest)) if first.starts_with('$') => {
            folders.iter().map(|f| f.join(rest)).collect()
        }
        _ => folders.iter().map(|folder| folder.join(word)).collect(),
    };
    candidates.iter().map(|path| files::normalize(path)).find(|path| path.is_file())
}
