//! Replays past prompts through the router, to find the requests that a hidden skill fitted.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;
use skillspec_harness::sessions::{self, Call, Ending, Record, Step};
use skillspec_harness::{Fate, Harness, Visibility, is_facade};
use skillspec_index::usage::{Event, Kind, Source, Usage};
use skillspec_index::{Band, Index};
use skillspec_parser::text::truncate;

use crate::hook::skills::{is_slash_command, loads};
use crate::index::Skills;
use crate::{Error, Workspace};

/// How much of a prompt is routed, and how many prompts of one session.
const MAX_CHARS: usize = 1_000;
const MAX_PROMPTS: usize = 200;

/// The user's prompts in one session.
#[derive(Default)]
pub(crate) struct Requests {
    /// Each with its time, and the number of skills that had been loaded before it.
    prompts: Vec<(String, i64, usize)>,
    /// The names of the skills that were loaded, in order.
    loaded: Vec<String>,
}

/// A request that a hidden skill fitted, and that no other skill was loaded for.
pub(crate) struct Fitted {
    pub(crate) skill: String,
    at_ms: i64,
    pub(crate) was_loaded: bool,
}

/// The skills that their clients do not list with a description, and the router.
pub(crate) struct HiddenSkills {
    names: BTreeSet<String>,
    facades: HashSet<String>,
    index: Index,
    answers: HashMap<String, Option<String>>,
}

/// The names of the skills that a call has loaded with `skillspec load`.
pub(crate) fn loaded_by(call: &Call) -> impl Iterator<Item = String> {
    let has_run =
        matches!(&call.ending, Ending::Ran(outcome) if outcome.exit().is_none_or(|code| code == 0));
    loads(&call.call).filter(move |_| has_run)
}

impl Requests {
    pub(crate) fn note(&mut self, record: &Record) {
        match &record.step {
            _ if self.prompts.len() > MAX_PROMPTS => {}
            Step::Prompt(text) => {
                self.prompts.push((truncate(text, MAX_CHARS, ""), record.at_ms, self.loaded.len()))
            }
            Step::Skill(skill) => self.loaded.push(skill.name.clone()),
            Step::Call(call) => self.loaded.extend(loaded_by(call)),
            Step::Gap(_) => {}
        }
    }
}

impl HiddenSkills {
    pub(crate) fn fitted(&mut self, requests: &Requests) -> Vec<Fitted> {
        let mut found = Vec::new();
        for (at, (prompt, at_ms, before)) in requests.prompts.iter().enumerate().take(MAX_PROMPTS) {
            let Some(skill) = self.route(prompt) else { continue };
            let after = requests.prompts.get(at + 1).map_or(requests.loaded.len(), |next| next.2);
            let is_it = |name: &String| *name == skill || skill.ends_with(&format!(":{name}"));
            let was_loaded = requests.loaded[..after].iter().any(is_it);
            if was_loaded
                || requests.loaded[*before..after].iter().all(|name| self.facades.contains(name))
            {
                found.push(Fitted { skill, at_ms: *at_ms, was_loaded });
            }
        }
        found
    }

    /// The hidden skill that the router is sure of.
    fn route(&mut self, prompt: &str) -> Option<String> {
        let (index, names) = (&mut self.index, &self.names);
        let route = || {
            let answer =
                index.route(prompt, 1).ok().filter(|answer| answer.band == Band::Directive)?;
            Some(answer.offered().first()?.entry.listed_name()).filter(|name| names.contains(name))
        };
        (!is_slash_command(prompt))
            .then(|| self.answers.entry(prompt.to_owned()).or_insert_with(route).clone())?
    }
}

impl Workspace {
    /// `None` if every installed skill is listed with its description.
    pub(crate) fn hidden_skills(&self) -> Option<HiddenSkills> {
        let (mut names, mut facades) = (BTreeSet::new(), HashSet::new());
        for client in Harness::ALL.iter().filter(|client| client.is_present(&self.machine)) {
            let inventory = client.inventory(&self.machine);
            let lines = inventory.listed().zip(inventory.listing().lines);
            let cut = lines.filter_map(|(skill, line)| {
                (line.fate >= Fate::NameOnly || skill.visibility == Visibility::NameOnly)
                    .then_some(skill)
            });
            let unlisted = inventory
                .skills
                .iter()
                .filter(|skill| skill.loading.loads() && !skill.shadowed && !skill.is_listed());
            names.extend(cut.chain(unlisted).map(|skill| skill.id.clone()));
            facades.extend(
                inventory
                    .skills
                    .iter()
                    .filter(|one| is_facade(&one.skill))
                    .map(|one| one.id.clone()),
            );
        }
        let index = (!names.is_empty()).then(|| self.open_index(&Skills::Installed).ok())??;
        Some(HiddenSkills { names, facades, index, answers: HashMap::new() })
    }

    /// Adds a suggestion to `usage` for each request that a hidden skill fitted, in the sessions that
    /// have gone on since this was last done, or in all of them if other skills are hidden now.
    pub(super) fn replay_prompts(&self, usage: &mut Usage) -> Result<(), Error> {
        let key =
            |session: &sessions::Session| format!("prompts:{}:{}", session.client, session.id);
        let (mut sessions, known) =
            (sessions::on_machine(&self.machine, None).sessions, usage.stamps()?);
        let Some(mut hidden) = (!sessions.is_empty()).then(|| self.hidden_skills()).flatten()
        else {
            return Ok(());
        };
        let names = BuildHasherDefault::<DefaultHasher>::new().hash_one(&hidden.names);
        let stamp = |session: &sessions::Session| session.stamp ^ names;
        sessions.retain(|session| known.get(&key(session)) != Some(&stamp(session)));
        let tick = self.task("Replaying prompts", Some(sessions.len()));
        for some in sessions.chunks(256) {
            let read = |session: &sessions::Session| {
                let mut requests = Requests::default();
                session.read(&mut |record| requests.note(&record));
                tick();
                requests
            };
            for (session, requests) in
                some.iter().zip(some.par_iter().map(read).collect::<Vec<_>>())
            {
                for Fitted { skill, at_ms, was_loaded } in hidden.fitted(&requests) {
                    for kind in
                        [Kind::Suggested].into_iter().chain(was_loaded.then_some(Kind::Loaded))
                    {
                        let event = Event {
                            session: Some(session.id.clone()),
                            ..Event::new(&skill, kind, Source::Transcript, at_ms / 1000)
                        };
                        usage.record(session.folder.as_deref().unwrap_or("".as_ref()), &event)?;
                    }
                }
                usage.set_stamp(&key(session), stamp(session))?;
            }
        }
        Ok(())
    }
}
