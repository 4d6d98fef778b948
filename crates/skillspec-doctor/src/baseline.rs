//! Findings that are already known, so that only new ones are reported.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use skillspec_parser::Source;
use skillspec_parser::files::{self, ReadError};

use crate::library::SkillInfo;
use crate::{Finding, Report, Root, Rule, text};

const SCHEMA: &str = "skillspec.doctor-baseline/v1";
/// A JSON report has the same keys, and serves as a baseline too.
const REPORT_SCHEMA: &str = "skillspec.doctor/v1";
const MAX_BYTES: u64 = 256 << 20;

/// Why a baseline could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    /// The file could not be read.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// The file is neither a baseline nor a JSON report.
    #[error("{} is not a baseline: {cause}", path.display())]
    Invalid {
        /// The file that was given as the baseline.
        path: PathBuf,
        /// What is wrong with its content.
        cause: String,
    },
}

/// Findings that were accepted earlier.
///
/// A finding is identified by its rule, its file and the first thing that its message quotes. Line
/// numbers are left out, so an edit elsewhere does not make it new. If its file is gone, the skill's
/// name or description stands for the file. A measure that has grown by more than half is new.
#[derive(Debug, Clone)]
pub struct Baseline {
    folder: Option<PathBuf>,
    /// Each is taken out by the finding that matches it.
    entries: Vec<Option<KnownFinding>>,
    /// Positions in `entries`, by a [`key`] of the file.
    by_file: FxHashMap<Key, Vec<usize>>,
    /// Likewise, by each thing that tells the skill.
    by_skill: FxHashMap<Key, Vec<usize>>,
}

type Key = [String; 3];

#[derive(Serialize, Deserialize)]
struct BaselineFile {
    schema: String,
    findings: Vec<KnownFinding>,
}

#[derive(Debug, Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct KnownFinding {
    file: String,
    rule: String,
    message: String,
    /// The name of its skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// The start of the SHA-256 of that skill's description.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    description: Option<String>,
}

impl KnownFinding {
    /// What tells its skill. Where no name was recorded, any folder of the file may be the skill's.
    fn marks(&self) -> Vec<&str> {
        match &self.name {
            Some(name) => [name].into_iter().chain(&self.description).map(String::as_str).collect(),
            None => self.file.split('/').rev().skip(1).collect(),
        }
    }

    /// Whether a figure of `finding` is more than half as large again as it was.
    fn has_grown_to(&self, finding: &Finding) -> bool {
        let is_measure = Rule::find(finding.rule).is_ok_and(|rule| rule.penalty.is_none())
            || finding.rule == "listing-over-budget";
        let (was, now) = (figures(&self.message), figures(&finding.message));
        is_measure
            && was.len() == now.len()
            && was.iter().zip(now).any(|(was, now)| now > was + was / 2 + 1)
    }
}

fn key(rule: &str, place: &str, message: &str) -> Key {
    [rule, place, message.split('`').nth(1).unwrap_or_default()].map(str::to_owned)
}

fn figures(message: &str) -> Vec<u64> {
    let words = message.split('`').step_by(2).flat_map(str::split_whitespace);
    words
        .filter_map(|word| word.replace(',', "").trim_end_matches(['%', ';', '.']).parse().ok())
        .collect()
}

fn digest(description: &str) -> String {
    files::sha256(description.as_bytes())[..12].to_owned()
}

impl Baseline {
    /// Reads the file at an absolute path.
    pub fn read(path: &Path) -> Result<Self, BaselineError> {
        let invalid = |cause| BaselineError::Invalid { path: path.to_owned(), cause };
        let stored: BaselineFile = serde_json::from_str(Source::read(path, MAX_BYTES)?.text())
            .map_err(|error| invalid(error.to_string()))?;
        let folder = match stored.schema.as_str() {
            SCHEMA => path.parent().map(Path::to_owned),
            REPORT_SCHEMA => None,
            other => return Err(invalid(format!("its format is `{other}`, not `{SCHEMA}`"))),
        };
        let (mut by_file, mut by_skill) = <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        for (index, entry) in stored.findings.iter().enumerate() {
            let key = |place| key(&entry.rule, place, &entry.message);
            by_file.entry(key(&entry.file)).or_default().push(index);
            entry
                .marks()
                .into_iter()
                .for_each(|mark| by_skill.entry(key(mark)).or_default().push(index));
        }
        Ok(Self {
            folder,
            entries: stored.findings.into_iter().map(Some).collect(),
            by_file,
            by_skill,
        })
    }

    /// The text of a baseline of `report`, to be stored at the absolute `path`.
    pub fn render(report: &Report, roots: &[Root], path: &Path) -> String {
        let skills: FxHashMap<_, _> =
            report.skills.iter().map(|it| ((it.target, &it.path), it)).collect();
        let entry = |finding: &Finding| {
            let skill = finding.skill.as_ref().and_then(|path| skills.get(&(finding.target, path)));
            KnownFinding {
                file: roots[finding.target].relative_to(&finding.file, path.parent()),
                rule: finding.rule.to_owned(),
                message: finding.message.clone(),
                name: skill.and_then(|skill| skill.name.clone()),
                description: skill.and_then(|skill| skill.description.as_deref()).map(digest),
            }
        };
        let mut findings: Vec<_> = report.findings.iter().map(entry).collect();
        findings.sort();
        let stored = BaselineFile { schema: SCHEMA.to_owned(), findings };
        serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n"
    }

    /// Whether the finding is in the baseline. Each entry matches only one finding, and is used up
    /// by it.
    pub(crate) fn consume(
        &mut self,
        root: &Root,
        finding: &Finding,
        skill: Option<&SkillInfo>,
    ) -> bool {
        let key = |place: &str| key(finding.rule, place, &finding.message);
        let file = root.relative_to(&finding.file, self.folder.as_deref());
        let in_place = self.by_file.get(&key(&file)).into_iter().flatten();
        let marks = skill.into_iter().flat_map(|skill| {
            let name = skill.name.as_ref().map(|(name, _)| name.clone());
            let description = skill.description.as_ref().map(|(text, _)| digest(text));
            [name, description, Some(text::file_name(&skill.path).to_owned())]
        });
        let is_gone = |known: &KnownFinding| {
            self.folder
                .iter()
                .chain([&root.folder])
                .all(|folder| !folder.join(&known.file).exists())
        };
        let moved = marks.flatten().filter_map(|mark| self.by_skill.get(&key(&mark))).flatten();
        let moved = moved.filter(|index| self.entries[**index].as_ref().is_some_and(is_gone));
        let matches = |index: &&usize| {
            self.entries[**index].as_ref().is_some_and(|it| !it.has_grown_to(finding))
        };
        let found = in_place.chain(moved).find(matches).copied();
        found.and_then(|index| self.entries[index].take()).is_some()
    }
}
