//! `--fix` and `--diff`.

use std::collections::BTreeSet;
use std::fmt::Write;

use similar::{ChangeTag, TextDiff};
use skillspec_doctor::Report;
use skillspec_doctor::fix::{self, Change};
use skillspec_parser::{Source, text};

use super::paths::Paths;
use crate::error::CliError;
use crate::escape;
use crate::output::count;
use crate::output::style::{BAD, GOOD};

/// One repair can show another fault, as when mended YAML turns out to have no name.
const MAX_ROUNDS: usize = 4;

/// Makes the repairs until none is left, and returns the report on the repaired files.
pub(super) fn apply(
    mut report: Report,
    paths: Paths,
    audit_again: impl Fn() -> Result<Report, CliError>,
) -> Result<Report, CliError> {
    for _ in 0..MAX_ROUNDS {
        let changes = fix::plan(&report, paths.roots);
        if changes.is_empty() {
            note_left_alone(&report, &changes);
            break;
        }
        write(&changes, paths)?;
        report = audit_again()?;
    }
    Ok(report)
}

/// A file that cannot be written stops no other.
fn write(changes: &[Change], paths: Paths) -> Result<(), CliError> {
    let mut failure = None;
    for change in changes {
        let file = paths.file(change.target, &change.file);
        match change.apply() {
            Ok(()) => notice!("{GOOD}fixed{GOOD:#} {}: {}", escape::line(&file), rules(change)),
            Err(error) => failure = failure.or(Some(CliError::write(file.as_ref(), error))),
        }
    }
    failure.map_or(Ok(()), Err)
}

/// Prints a patch that `git apply` takes. What a patch cannot say goes to stderr.
pub(super) fn preview(report: &Report, paths: Paths) {
    let changes = fix::plan(report, paths.roots);
    for change in &changes {
        let file = paths.file(change.target, &change.file);
        let file = escape::line(&file);
        let header = format!("diff --git a/{file} b/{file}\n");
        let hunks = change.bytes.as_ref().and_then(|(before, after)| hunks(before, after, &file));
        if change.sets_run_bit || hunks.is_some() {
            let mode = if change.sets_run_bit { "old mode 100644\nnew mode 100755\n" } else { "" };
            out!("{header}{mode}");
            hunks.into_iter().for_each(print_lines);
        }
    }
    let findings = changes.iter().map(|change| change.rules.len()).sum();
    notice!(
        "`--fix` would repair {} in {}",
        count(findings, "finding"),
        count(changes.len(), "file")
    );
    note_left_alone(report, &changes);
}

fn note_left_alone(report: &Report, changes: &[Change]) {
    let planned: usize = changes.iter().map(|change| change.rules.len()).sum();
    if let left @ 1.. = report.summary.fixable.saturating_sub(planned) {
        let findings = count(left, "finding");
        notice!("`--fix` leaves {findings} in signed skills or behind links out of the target");
    }
}

fn rules(change: &Change) -> String {
    text::join(BTreeSet::from_iter(&change.rules), ", ")
}

fn hunks(before: &[u8], after: &[u8], file: &str) -> Option<String> {
    let after = String::from_utf8_lossy(after);
    let before = match std::str::from_utf8(before) {
        Ok(text) if !text.contains('\0') => text.to_owned(),
        _ => {
            notice!("{file} would be saved as UTF-8, which the patch leaves out");
            Source::decode(before.to_vec()).edited(&[])
        }
    };
    let diff = TextDiff::from_lines(before.as_str(), &*after);
    diff.iter_all_changes().find(|change| change.tag() != ChangeTag::Equal)?;
    let mut text = format!("--- a/{file}\n+++ b/{file}\n");
    let _ = write!(text, "{}", diff.unified_diff());
    Some(text)
}

fn print_lines(hunks: String) {
    for line in hunks.split_terminator('\n') {
        let (text, end) = line.strip_suffix('\r').map_or((line, ""), |text| (text, "\r"));
        let style = match text.as_bytes().first() {
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            _ => anstyle::Style::new(),
        };
        outln!("{style}{}{style:#}{end}", escape::terminal(text));
    }
}
