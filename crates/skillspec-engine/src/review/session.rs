//! Plays one session to the contracts that hold for it.

use std::path::Path;
use std::sync::Arc;

use skillspec_harness::sessions::{Activated, Record, Session, Step};
use skillspec_runtime::enforce::asks_to_stop;
use skillspec_runtime::replay::Replay;

use super::contracts::{Contracts, Subject};
use super::{Problem, SessionReview};
use crate::usage::misses::{Requests, loaded_by};

/// How many faults of one session's transcripts are reported.
const MAX_PROBLEMS: usize = 3;

/// What was found in one session.
#[derive(Default)]
pub(super) struct Graded {
    pub(super) reviews: Vec<(Arc<Subject>, SessionReview)>,
    pub(super) problems: Vec<Problem>,
    pub(super) requests: Requests,
    pub(super) last_ms: i64,
}

struct Player<'a> {
    session: &'a Session,
    contracts: &'a Contracts<'a>,
    folder: &'a Path,
    root: &'a Path,
    /// The user's latest prompt, once there has been one.
    prompt: Option<String>,
    open: Vec<(Arc<Subject>, Replay)>,
    /// The replays that the user has ended.
    ended: Vec<(Arc<Subject>, Replay)>,
    has_begun: bool,
    first_ms: i64,
    gap: Option<String>,
    graded: Graded,
}

pub(super) fn grade(session: &Session, contracts: &Contracts) -> Graded {
    let folder = session.folder.as_deref().unwrap_or(contracts.workspace.machine.project_root());
    let root = &contracts.root_of(folder);
    let (prompt, open, ended, gap, graded) = Default::default();
    let mut player = Player {
        session,
        contracts,
        folder,
        root,
        prompt,
        open,
        ended,
        has_begun: false,
        first_ms: 0,
        gap,
        graded,
    };
    session.read(&mut |record| player.play(&record));
    player.begin();
    let Player { ended, open, first_ms, mut graded, .. } = player;
    let review = |(subject, replay): (Arc<Subject>, Replay)| {
        let review =
            SessionReview::new(contracts.workspace, session, &subject, first_ms, replay.finish());
        (subject, review)
    };
    graded.reviews = ended.into_iter().chain(open).map(review).collect();
    graded
}

impl Player<'_> {
    fn play(&mut self, record: &Record) {
        self.first_ms = if self.first_ms == 0 { record.at_ms } else { self.first_ms };
        self.graded.last_ms = self.graded.last_ms.max(record.at_ms);
        self.graded.requests.note(record);
        match &record.step {
            Step::Prompt(text) if asks_to_stop(text) => {
                self.has_begun = true;
                self.ended.append(&mut self.open);
            }
            Step::Prompt(text) => {
                // Gemini CLI activates a skill that the user types before it records their prompt.
                if self.prompt.replace(text.clone()).is_some() {
                    self.open.iter_mut().for_each(|(_, replay)| replay.prompt());
                }
                self.begin();
            }
            Step::Skill(skill) => self.activate(skill),
            Step::Call(call) => {
                self.begin();
                self.open.iter_mut().for_each(|(_, replay)| replay.call(call, record, self.folder));
                loaded_by(call)
                    .for_each(|name| self.activate(&Activated { name, ..Activated::default() }));
            }
            Step::Gap(why) => {
                self.open.iter_mut().for_each(|(_, replay)| replay.gap(why));
                self.gap.get_or_insert_with(|| why.clone());
                if self.graded.problems.len() < MAX_PROBLEMS {
                    self.graded.problems.push(Problem::new(
                        self.contracts.workspace,
                        record.file,
                        record.line,
                        why.clone(),
                    ));
                }
            }
        }
    }

    /// Opens what holds for the whole session, once.
    fn begin(&mut self) {
        if std::mem::replace(&mut self.has_begun, true) {
            return;
        }
        let subject = match &self.contracts.given {
            Some(given) => (!self.contracts.waits_for_skill).then(|| Arc::clone(given)),
            None => self.contracts.of_project(self.root),
        };
        subject.into_iter().for_each(|subject| self.open(subject));
    }

    fn activate(&mut self, skill: &Activated) {
        let is_it = |subject: &Subject| {
            subject
                .skill
                .as_deref()
                .is_some_and(|name| name == skill.name || skill.name.ends_with(&format!(":{name}")))
        };
        self.begin();
        if let Some((_, replay)) = self.open.iter_mut().find(|(subject, _)| is_it(subject)) {
            return replay.activated();
        }
        let subject = match &self.contracts.given {
            Some(given) => is_it(given).then(|| Arc::clone(given)),
            None => self.contracts.of_skill(skill, self.session.client, self.root),
        };
        subject.into_iter().for_each(|subject| self.open(subject));
    }

    fn open(&mut self, subject: Arc<Subject>) {
        let home = self.contracts.workspace.machine.home.as_deref();
        let mut replay =
            subject.rules.replay(self.prompt.as_deref().unwrap_or_default(), self.root, home);
        // The rows that were lost may have activated the skill earlier.
        self.gap.iter().for_each(|why| replay.gap(why));
        self.open.push((subject, replay));
    }
}
