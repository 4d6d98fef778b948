//! Finds the eval files of skills and plugins, and reads their cases.

pub(crate) mod assertion;
mod json;
pub(crate) mod pattern;
pub(crate) mod plugin;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::text::one_line;
use skillspec_parser::{SKILL_FILE, Skill, Source, WalkOptions, walk};

use self::assertion::Assertion;
use crate::Error;

/// The folder of a skill or a plugin that holds its evals. An agent never gets it.
pub(crate) const EVALS: &str = "evals";
const MAX_BYTES: u64 = 16 << 20;

/// A fault in an eval file. The rest of the file is still used where that is possible.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub file: PathBuf,
    /// Counted from 1. Null if the fault is of the whole file.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl Problem {
    pub(crate) fn new(file: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line, message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.message)
    }
}

/// A skill that cases are about.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
}

/// Which skill a case says that its prompt is for.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Label {
    /// It does not say, so the prompt is taken to be for the case's own skill.
    #[default]
    Unstated,
    Own,
    NotOwn,
    Other(String),
}

/// A file or folder that a run begins with.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Input {
    /// This path from the folder of the skill or plugin.
    Bundled(String),
    Text {
        path: String,
        content: String,
    },
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Case {
    pub(crate) id: String,
    pub(crate) file: PathBuf,
    pub(crate) line: usize,
    pub(crate) prompt: String,
    /// The index of its skill in its set. A plugin's case may have none.
    pub(crate) subject: Option<usize>,
    pub(crate) label: Label,
    /// Skills that the prompt may reach instead.
    pub(crate) acceptable: Vec<String>,
    /// A good result in words, for the judge.
    pub(crate) expected: Option<String>,
    pub(crate) assertions: Vec<Assertion>,
    pub(crate) inputs: Vec<Input>,
    /// A shell line that prepares the workspace.
    pub(crate) setup: Option<String>,
    /// Why no agent is to run it.
    pub(crate) unsupported: Option<&'static str>,
    /// It is from a file of trigger prompts.
    pub(crate) is_only_trigger: bool,
    pub(crate) runs: Option<u64>,
    pub(crate) max_turns: Option<u64>,
    pub(crate) timeout_seconds: Option<u64>,
    /// The text that it was read from, by which a change is noticed.
    pub(crate) source: String,
}

/// The cases of one skill, or of one plugin with all of its skills.
#[derive(Debug, Clone)]
pub(crate) struct CaseSet {
    pub(crate) folder: PathBuf,
    pub(crate) skills: Vec<Subject>,
    pub(crate) cases: Vec<Case>,
}

impl CaseSet {
    pub(crate) fn subject(&self, case: &Case) -> Option<&Subject> {
        self.skills.get(case.subject?)
    }

    /// The name of the case's skill, or else of the plugin's folder.
    pub(crate) fn name_for(&self, case: &Case) -> String {
        let folder = || self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.subject(case).map_or_else(folder, |skill| skill.name.clone())
    }
}

/// The cases that some targets have.
#[derive(Debug, Default)]
pub struct Evals {
    pub(crate) sets: Vec<CaseSet>,
    /// The folder of every skill in the targets, with or without cases.
    pub(crate) skills: BTreeSet<PathBuf>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

impl Evals {
    /// Each target is the absolute path of a skill, a plugin, a folder of them, or one eval file.
    pub fn find(targets: &[PathBuf]) -> Result<Self, Error> {
        let (mut evals, mut owners) = (Self::default(), BTreeSet::new());
        for target in targets {
            let (root, file) = split(target)?;
            let is_fixture = |skill: &&Path| {
                skill.strip_prefix(&root).is_ok_and(|inside| inside.iter().any(|it| it == EVALS))
                    && !skill.ends_with(EVALS)
            };
            let found = walk(&root, &WalkOptions::default()).skills;
            for skill in found.iter().filter_map(|it| it.parent()).filter(|it| !is_fixture(it)) {
                let above = skill.ancestors().take(4).filter(|folder| folder.starts_with(&root));
                owners.extend(above.map(|folder| (folder.to_owned(), file.clone())));
                evals.skills.insert(skill.to_owned());
            }
        }
        let whole = |folder: &PathBuf| owners.contains(&(folder.clone(), None));
        let read: Vec<_> = (owners.par_iter())
            .filter(|(folder, file)| {
                folder.join(EVALS).is_dir() && (file.is_none() || !whole(folder))
            })
            .map(|(folder, file)| read_set(folder, file.as_deref(), &evals.skills))
            .collect();
        for (set, problems) in read {
            evals.sets.extend((!set.cases.is_empty()).then_some(set));
            evals.problems.extend(problems);
        }
        Ok(evals)
    }

    /// Whether there is no case.
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// Keeps the cases that `names` name, each as `ID`, `SKILL` or `SKILL/ID`.
    pub fn keep(&mut self, names: &[String]) -> Result<(), Error> {
        let names_of = |set: &CaseSet, case: &Case| {
            let skill = set.name_for(case);
            [format!("{skill}/{}", case.id), case.id.clone(), skill]
        };
        let all =
            self.sets.iter().flat_map(|set| set.cases.iter().map(move |it| names_of(set, it)));
        let known: BTreeSet<_> = all.flatten().collect();
        if let Some(name) = names.iter().find(|name| !known.contains(*name)) {
            let nearest = skillspec_parser::nearest(name, known.iter().map(String::as_str));
            return Err(Error::UnknownCase {
                name: name.clone(),
                nearest: nearest.map(Into::into),
            });
        }
        for set in self.sets.iter_mut().filter(|_| !names.is_empty()) {
            let mut cases = std::mem::take(&mut set.cases);
            cases.retain(|case| names_of(set, case).iter().any(|name| names.contains(name)));
            set.cases = cases;
        }
        self.sets.retain(|set| !set.cases.is_empty());
        Ok(())
    }
}

/// The folders whose skills compete with those of `target`: for one skill, the skills beside it.
pub fn siblings(target: &Path) -> Result<Vec<PathBuf>, Error> {
    let (root, _) = split(target)?;
    let is_skill = |folder: &PathBuf| folder.join(SKILL_FILE).is_file();
    let beside = root.parent().filter(|_| is_skill(&root)).map(children).unwrap_or_default();
    let others: Vec<_> = beside.into_iter().filter(|it| *it != root && is_skill(it)).collect();
    Ok([root].into_iter().chain(others).collect())
}

/// The folder to search for `target`, and the one eval file that it names.
fn split(target: &Path) -> Result<(PathBuf, Option<PathBuf>), Error> {
    let skill = target.ancestors().take(4).find(|folder| folder.join(SKILL_FILE).is_file());
    let is_file =
        |extension| target.is_file() && target.extension().is_some_and(|it| it == extension);
    match (skill, target.parent()) {
        (Some(skill), _) if is_file("json") => Ok((skill.to_owned(), Some(target.to_owned()))),
        (Some(skill), _) if target == skill.join(SKILL_FILE) => Ok((skill.to_owned(), None)),
        (_, Some(owner)) if target.is_dir() && target.ends_with(EVALS) && skill != Some(target) => {
            Ok((owner.to_owned(), None))
        }
        _ if target.is_dir() => Ok((target.to_owned(), None)),
        _ => Err(Error::NotATarget(target.to_owned())),
    }
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn read_set(
    folder: &Path,
    only: Option<&Path>,
    all: &BTreeSet<PathBuf>,
) -> (CaseSet, Vec<Problem>) {
    let subject = |folder: &PathBuf| {
        let skill = Skill::read(&folder.join(SKILL_FILE)).ok()?;
        Some(Subject { name: one_line(skill.name()), folder: folder.clone() })
    };
    let skills = all.iter().filter(|skill| skill.starts_with(folder)).filter_map(subject).collect();
    let mut set = CaseSet { folder: folder.to_owned(), skills, cases: Vec::new() };
    let mut problems = Vec::new();
    let is_read = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name == "evals.json" || (name.contains("trigger") && name.ends_with(".json"))
    };
    let files = match only {
        Some(file) => vec![file.to_owned()],
        None => children(&folder.join(EVALS)).into_iter().filter(is_read).collect(),
    };
    for file in files {
        let source = read(&file, &mut problems);
        let cases = source.map(|source| json::cases(&file, &source, &set.skills, &mut problems));
        set.cases.extend(cases.unwrap_or_default());
    }
    if only.is_none() {
        set.cases.extend(plugin::cases(&folder.join(EVALS), &set.skills, &mut problems));
    }
    let mut ids = BTreeSet::new();
    for case in &mut set.cases {
        let (stated, mut copy) = (case.id.clone(), 1);
        while !ids.insert(case.id.clone()) {
            copy += 1;
            case.id = format!("{stated}-{copy}");
        }
    }
    (set, problems)
}

fn read(file: &Path, problems: &mut Vec<Problem>) -> Option<Source> {
    use skillspec_parser::files::ReadError;
    let why = match Source::read(file, MAX_BYTES) {
        Ok(source) => return Some(source),
        Err(ReadError::TooLarge { .. }) => {
            format!("it is over the limit of {} MiB", MAX_BYTES >> 20)
        }
        Err(ReadError::NotAFile { .. }) => "it is not a regular file".to_owned(),
        Err(ReadError::Io { cause, .. }) => format!("it cannot be read: {cause}"),
    };
    problems.push(Problem::new(file, None, why));
    None
}
