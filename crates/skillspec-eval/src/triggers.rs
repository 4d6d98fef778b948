//! The offline trigger test: which skill the router picks for each case's prompt.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_index::{Band, Index};
use skillspec_parser::Source;

use crate::cases::{Case, CaseSet, Label};
use crate::{Error, Evals};

/// Fewer prompts than this are not worth opening the index again for another thread.
const PROMPTS_PER_THREAD: usize = 200;

/// The router's choices. A model may choose otherwise.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Triggers {
    /// The prompts that were routed.
    pub cases: usize,
    /// Those that rank their skill first, or that are not for it and do not get it suggested first.
    pub right: usize,
    /// The others.
    pub wrong: Vec<Miss>,
    /// How many of the right ones rank their skill first, but too low for the router to suggest it.
    pub weak: usize,
    /// The prompts of neighbouring skills that go to one of the targets.
    pub stolen: Vec<Miss>,
    /// The wrong and stolen prompts that the baseline does not have. Null without a baseline.
    pub regressions: Option<Vec<Miss>>,
    /// The number of skills that the router chose from.
    pub skills: usize,
    /// The skills that were left out because they are manual-only or turned off.
    pub manual: Vec<String>,
}

/// A prompt that went to the wrong place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Miss {
    /// The skill whose case it is.
    pub skill: String,
    /// The prompt.
    pub prompt: String,
    /// The skill that it went to. Null if none matched.
    pub got: Option<String>,
    /// The skill that it is for. Null if it is only said not to be for `skill`.
    #[serde(default)]
    pub expected: Option<String>,
    /// The case's id.
    #[serde(default)]
    pub case: String,
}

/// The router's first candidate, and whether it would be suggested.
type Choice = Option<(skillspec_index::Entry, bool)>;

impl Triggers {
    /// Routes the prompts of `evals`, and those of their `neighbours`. `reopen` gives another handle
    /// on the same index.
    #[doc(hidden)]
    pub fn test(
        evals: &Evals,
        neighbours: &Evals,
        mut index: Index,
        reopen: impl Fn() -> Option<Index> + Sync,
    ) -> Result<Self, Error> {
        let entries = index.entries()?;
        let routable = entries.iter().filter(|entry| entry.routable).map(|entry| &*entry.name);
        let routable: HashSet<_> = routable.collect();
        let is_target =
            |set: &CaseSet| set.skills.iter().any(|it| evals.skills.contains(&it.folder));
        let sets = evals.sets.iter().chain(neighbours.sets.iter().filter(|set| !is_target(set)));
        let (mut cases, mut manual) = (Vec::new(), BTreeSet::new());
        for set in sets {
            for (case, skill) in
                set.cases.iter().filter_map(|it| Some((it, &set.subject(it)?.name)))
            {
                match routable.contains(&**skill) {
                    true => cases.push((is_target(set), skill, case)),
                    false => manual.extend(is_target(set).then(|| skill.clone())),
                }
            }
        }
        let prompts: Vec<_> = cases.iter().map(|(.., case)| &*case.prompt).collect();
        let choices = route_all(&prompts, index, reopen)?;
        let manual = manual.into_iter().collect();
        let mut triggers = Self { skills: routable.len(), manual, ..Self::default() };
        for ((is_own, skill, case), choice) in cases.into_iter().zip(choices) {
            let expected = match &case.label {
                Label::Unstated | Label::Own => Some(skill),
                Label::Other(name) => routable.contains(&**name).then_some(name),
                Label::NotOwn => None,
            };
            let miss = (!is_right(case, skill, expected, &choice)).then(|| Miss {
                skill: skill.clone(),
                prompt: case.prompt.clone(),
                got: choice.as_ref().map(|(entry, _)| entry.name.clone()),
                expected: expected.cloned(),
                case: case.id.clone(),
            });
            if is_own {
                let is_weak = expected.is_some() && matches!(choice, Some((_, false)));
                triggers.cases += 1;
                triggers.weak += usize::from(miss.is_none() && is_weak);
                triggers.wrong.extend(miss);
            } else if choice.is_some_and(|(entry, _)| evals.skills.contains(entry.folder())) {
                triggers.stolen.extend(miss);
            }
        }
        triggers.right = triggers.cases - triggers.wrong.len();
        Ok(triggers)
    }

    fn misses(&self) -> impl Iterator<Item = &Miss> {
        self.wrong.iter().chain(&self.stolen)
    }
}

fn is_right(case: &Case, skill: &str, expected: Option<&String>, choice: &Choice) -> bool {
    match (choice, expected) {
        (Some((got, _)), Some(name)) => got.name == *name || case.acceptable.contains(&got.name),
        (Some((got, is_suggested)), None) => got.name != skill || !is_suggested,
        (None, expected) => expected.is_none(),
    }
}

fn route_all(
    prompts: &[&str],
    mut index: Index,
    reopen: impl Fn() -> Option<Index> + Sync,
) -> Result<Vec<Choice>, Error> {
    // An index that is only in memory would be built again.
    let wanted = if index.file().is_some() { prompts.len() / PROMPTS_PER_THREAD } else { 1 };
    let more = (1..wanted.min(rayon::current_num_threads())).into_par_iter();
    let mut others: Vec<_> = more.filter_map(|_| reopen()).collect();
    let indexes: Vec<_> = others.iter_mut().chain([&mut index]).collect();
    let shares = prompts.par_chunks(prompts.len().div_ceil(indexes.len()).max(1));
    let routed = shares.zip(indexes).map(|(prompts, index)| {
        let choose = |prompt: &&str| {
            let answer = index.route(prompt, 1)?;
            let is_suggested = answer.band != Band::Silence;
            Ok(answer.candidates.into_iter().next().map(|first| (first.entry, is_suggested)))
        };
        prompts.iter().map(choose).collect::<Result<Vec<_>, Error>>()
    });
    Ok(routed.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The misses that are known. A report of `eval --json` can stand for it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    schema: String,
    triggers: Known,
}

#[derive(Debug, Serialize, Deserialize)]
struct Known {
    wrong: Vec<Miss>,
    #[serde(default)]
    stolen: Vec<Miss>,
}

impl Baseline {
    const SCHEMAS: [&str; 2] = ["skillspec.eval-baseline/v1", "skillspec.eval/v1"];

    /// Reads what [`Self::write`] or `eval --json` wrote.
    pub fn read(file: &Path) -> Result<Self, Error> {
        let source = Source::read(file, 256 << 20).map_err(|error| match error.is_not_found() {
            true => Error::NoBaseline(file.to_owned()),
            false => error.into(),
        })?;
        let fault = |line: usize, reason| Error::Baseline {
            file: file.to_owned(),
            line: line.max(1),
            reason,
        };
        let read = serde_json::from_str::<Self>(source.text());
        match read.map_err(|error| fault(error.line(), error.to_string()))? {
            baseline if Self::SCHEMAS.contains(&&*baseline.schema) => Ok(baseline),
            other => Err(fault(1, format!("this version does not read `{}`", other.schema))),
        }
    }

    /// Records the misses of `triggers` as known.
    pub fn write(file: &Path, triggers: &Triggers) -> Result<(), Error> {
        let triggers = Known { wrong: triggers.wrong.clone(), stolen: triggers.stolen.clone() };
        crate::store::write_json(file, &Self { schema: Self::SCHEMAS[0].to_owned(), triggers })
    }

    /// The misses of `triggers` that are not known. Which skill took a prompt does not matter.
    pub fn regressions(&self, triggers: &Triggers) -> Vec<Miss> {
        let key = |miss: &Miss| (miss.skill.clone(), miss.prompt.clone());
        let known: HashSet<_> =
            self.triggers.wrong.iter().chain(&self.triggers.stolen).map(key).collect();
        triggers.misses().filter(|miss| !known.contains(&key(miss))).cloned().collect()
    }
}
