//! The files that an update touches, in the terminal.

use std::path::PathBuf;

use serde_json::Value;
use skillspec_contract::keyword;
use skillspec_discovery::FileUpdate;
use skillspec_harness::changes::Edit;

use crate::env::Env;
use crate::escape;
use crate::output::number;
use crate::output::style::DIM;

/// An edit with more values than this shows only their number and one example.
const SPELLED_OUT: usize = 3;

pub(super) fn print(env: &Env, files: &[FileUpdate], kept: &[PathBuf], diff: bool) {
    for file in files {
        let action = keyword(&file.action);
        let path = env.show(&file.path);
        let keys: Vec<&str> = file.edits.iter().filter_map(block_key).collect();
        let keys = if keys.is_empty() { String::new() } else { format!(" ({})", keys.join(", ")) };
        outln!("{action:<8}{path}{keys}");
        if diff {
            outln!("{}", crate::diff::unified(&path, &file.before, &file.after));
            continue;
        }
        for line in file.edits.iter().flat_map(settings_lines) {
            outln!("        {DIM}{}{DIM:#}", escape::line(&line));
        }
    }
    for path in kept {
        outln!("{:<8}{} (edited since it was made)", "keep", env.show(path));
    }
    if !files.is_empty() || !kept.is_empty() {
        outln!();
    }
}

fn block_key(edit: &Edit) -> Option<&str> {
    match edit {
        Edit::Block { key, .. } => Some(key),
        _ => None,
    }
}

/// Permissions are always spelled out, however many there are.
fn settings_lines(edit: &Edit) -> Vec<String> {
    let (keys, values): (_, Vec<String>) = match edit {
        Edit::Entries { keys, entries, .. } => {
            (keys, entries.iter().map(|(key, value)| format!("{key} = {value}")).collect())
        }
        Edit::Items { keys, items } => (keys, items.iter().map(Value::to_string).collect()),
        Edit::Block { .. } | Edit::Create { .. } => return Vec::new(),
    };
    let place = if keys.is_empty() { String::new() } else { format!("{}: ", keys.join(".")) };
    if values.len() > SPELLED_OUT && keys.last().is_none_or(|key| key != "allow") {
        return vec![format!("{place}{} entries, such as {}", number(values.len()), values[0])];
    }
    values.iter().map(|value| format!("{place}{value}")).collect()
}
