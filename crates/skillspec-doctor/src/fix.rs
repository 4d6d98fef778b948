//! Plans and applies the repairs of `--fix`. They change only the bytes at fault.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use skillspec_parser::files::Canonical;
use skillspec_parser::signed::is_signed;
use skillspec_parser::{Encoding, Skill, Source, files};

use crate::repair::Fix;
use crate::{Finding, Report, Root};

/// The repairs to one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Change {
    /// The file on disk, with links resolved.
    pub path: PathBuf,
    /// The index of its target in the report.
    pub target: usize,
    /// Its path relative to that target.
    pub file: String,
    /// The rules whose findings it repairs, one for each finding.
    pub rules: Vec<&'static str>,
    /// The file's bytes before and after, if they change.
    pub bytes: Option<(Vec<u8>, Vec<u8>)>,
    /// Whether the file is made executable.
    pub sets_run_bit: bool,
}

/// The changes that repair the report's fixable findings, except in signed skills and behind
/// links that leave the target. Nothing is written.
pub fn plan(report: &Report, roots: &[Root]) -> Vec<Change> {
    let mut by_file: BTreeMap<PathBuf, (usize, String, Vec<&Finding>)> = BTreeMap::new();
    for finding in &report.findings {
        let file = match (&finding.fix, &finding.skill) {
            (Some(Fix::RunBit(script)), Some(skill)) => crate::text::join(skill, script),
            (Some(_), _) => finding.file.clone(),
            (None, _) => continue,
        };
        let root = &roots[finding.target];
        if finding.skill.as_ref().is_some_and(|skill| is_signed(&root.join(skill))) {
            continue;
        }
        // A link, to a file or to a whole skill, can point to any of the user's files.
        let is_in_reach =
            |real: &PathBuf| root.folder.canonical().is_ok_and(|top| real.starts_with(top));
        if let Some(real) = root.join(&file).canonical().ok().filter(is_in_reach) {
            by_file.entry(real).or_insert((finding.target, file, Vec::new())).2.push(finding);
        }
    }
    let change = |(path, (target, file, findings)): (PathBuf, (usize, String, Vec<&Finding>))| {
        let fixes: Vec<_> = findings.iter().filter_map(|finding| finding.fix.as_ref()).collect();
        let bytes = files::read(&path, Skill::MAX_BYTES).ok().and_then(|old| rewrite(old, &fixes));
        let sets_run_bit = fixes.iter().any(|fix| matches!(fix, Fix::RunBit(_)));
        let rules = findings.iter().map(|finding| finding.rule).collect();
        (bytes.is_some() || sets_run_bit).then_some(Change {
            path,
            target,
            file,
            rules,
            bytes,
            sets_run_bit,
        })
    };
    by_file.into_iter().filter_map(change).collect()
}

fn rewrite(before: Vec<u8>, fixes: &[&Fix]) -> Option<(Vec<u8>, Vec<u8>)> {
    let source = Source::decode(before.clone());
    let edits = fixes.iter().flat_map(|fix| match fix {
        Fix::Replace(edits) => &edits[..],
        Fix::Utf8 | Fix::RunBit(_) => &[],
    });
    // The file may have been edited since it was audited.
    let edits = edits.filter(|edit| source.text().get(edit.span.range()) == Some(&edit.old));
    let edits = edits.map(|edit| (edit.span, edit.new.clone()));
    let text = source.edited(&edits.collect::<Vec<_>>());
    let after = match source.encoding() {
        _ if fixes.iter().any(|fix| matches!(fix, Fix::Utf8)) => text.into_bytes(),
        Encoding::Legacy { .. } => return None,
        _ => source.encode(&text),
    };
    (after != before).then_some((before, after))
}

impl Change {
    /// Writes the new bytes atomically, and makes the file executable if that is part of the
    /// repair.
    pub fn apply(&self) -> io::Result<()> {
        if let Some((_, after)) = &self.bytes {
            files::write_atomic(&self.path, after)?;
        }
        #[cfg(unix)]
        if self.sets_run_bit {
            use std::os::unix::fs::PermissionsExt;
            let mode = self.path.metadata()?.permissions().mode();
            let for_readers = (mode & 0o444) >> 2;
            std::fs::set_permissions(&self.path, PermissionsExt::from_mode(mode | for_readers))?;
        }
        Ok(())
    }
}
