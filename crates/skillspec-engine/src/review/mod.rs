//! Grading past sessions against the rules that held for them.

mod contracts;
mod report;
mod secrets;
mod session;

use std::path::PathBuf;

use rayon::prelude::*;
use skillspec_harness::sessions;

use self::contracts::Contracts;
pub use self::report::{
    Breach, Discovery, Kind, Obligation, Problem, Review, Rule, SessionReview, Summary,
};
use crate::usage::misses::Requests;
use crate::{Error, Workspace};

/// Each thread may hold a long line, so their number bounds the memory.
const MAX_THREADS: usize = 4;

/// Which sessions to grade, and against what.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReviewOptions {
    /// Transcripts, or folders of them. By default, this project's sessions in every client.
    pub transcripts: Vec<PathBuf>,
    /// One contract or skill, in place of the project's rules and those of each activated skill.
    pub spec: Option<PathBuf>,
    /// Only the sessions that were active in this many last days.
    pub days: Option<u32>,
}

impl Workspace {
    /// Says which rules the agent broke in past sessions, and how often. Prose without a contract is
    /// drafted in memory. A transcript that cannot be read is among the report's problems.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// let review = workspace.review(&Default::default())?;
    /// assert_eq!(review.summary.transcripts, 0, "no client has worked here");
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn review(&self, options: &ReviewOptions) -> Result<Review, Error> {
        let contracts = Contracts::new(self, options)?;
        let named: Vec<_> = options.transcripts.iter().map(|path| self.absolute(path)).collect();
        let found = match named.is_empty() {
            true => sessions::on_machine(&self.machine, Some(self.machine.project_root())),
            false => sessions::in_files(&named),
        };
        let tick = self.task("Reading transcripts", Some(found.sessions.len()));
        let since_ms =
            options.days.map(|days| (self.now_seconds() - i64::from(days) * 86_400) * 1000);
        let grade = |one| {
            let graded = session::grade(one, &contracts);
            tick();
            Some(graded).filter(|graded| since_ms.is_none_or(|since| graded.last_ms >= since))
        };
        let per_thread = found.sessions.len().div_ceil(MAX_THREADS);
        let few_at_once = if rayon::current_num_threads() > MAX_THREADS { per_thread } else { 1 };
        let mut graded: Vec<_> =
            found.sessions.par_iter().with_min_len(few_at_once.max(1)).filter_map(grade).collect();
        drop(tick);
        let requests: Vec<Requests> =
            graded.iter_mut().map(|one| std::mem::take(&mut one.requests)).collect();
        let discovery = self
            .hidden_skills()
            .map(|mut hidden| Discovery::new(requests.iter().flat_map(|it| hidden.fitted(it))));
        Ok(Review::new(self, graded, found.unreadable, contracts, discovery))
    }
}
