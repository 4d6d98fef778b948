//! Does an experiment's runs, several at once, until they are done or a cap is reached.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::{Experiment, Slot};
use crate::run::{Allowance, Run};
use crate::{Error, RunResult, Summary, Verdict, benchmark};

/// What the runs of this call have spent and found.
#[derive(Default)]
struct Progress {
    tokens: u64,
    cost_usd: f64,
    results: Vec<(usize, RunResult)>,
    /// The cap that was reached.
    cap: Option<&'static str>,
    /// Why results cannot be saved.
    fault: Option<Error>,
}

impl Experiment {
    /// Does the runs that are not stored yet, and calls `tick` after each.
    pub fn perform(&self, now_ms: u64, tick: &(dyn Fn() + Sync)) -> Result<Summary, Error> {
        let _lock = self.store.lock()?;
        let (started, next, progress) = (Instant::now(), AtomicUsize::new(0), Mutex::default());
        let progress_now = || -> std::sync::MutexGuard<Progress> {
            progress.lock().unwrap_or_else(PoisonError::into_inner)
        };
        let work = || {
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(slot) = self.slots.get(at) else { return };
                if let Some(stored) = &slot.stored {
                    progress_now().results.push((at, stored.clone()));
                    continue;
                }
                let Some(allowance) = self.allowance(&mut progress_now(), started) else {
                    continue;
                };
                let done = self.perform_one(slot, allowance);
                let mut progress = progress_now();
                match done {
                    Ok(result) => {
                        progress.tokens = progress.tokens.saturating_add(result.tokens);
                        progress.cost_usd += result.cost_usd.unwrap_or_default();
                        progress.results.push((at, result));
                    }
                    Err(error) => progress.fault = Some(error),
                }
                tick();
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.settings.jobs.clamp(1, self.slots.len().max(1)) {
                scope.spawn(work);
            }
        });
        let Progress { mut results, cap, fault, .. } = std::mem::take(&mut *progress_now());
        fault.map_or(Ok(()), Err)?;
        results.sort_by_key(|(at, _)| (self.slots[*at].case, self.slots[*at].arm, *at));
        let runs = results.into_iter().map(|(_, result)| result).collect();
        let summary = Summary::of(runs, &self.settings.arms, self.slots.len(), cap);
        self.store.write("benchmark.json", &benchmark::of(&summary, now_ms))?;
        if summary.is_whole() {
            self.store.finish()?;
        }
        Ok(summary)
    }

    /// What the next run may spend. `None` if it may not start.
    fn allowance(&self, progress: &mut Progress, started: Instant) -> Option<Allowance> {
        let settings = &self.settings;
        let time =
            settings.max_time.map_or(Duration::MAX, |all| all.saturating_sub(started.elapsed()));
        let cost_usd = settings.max_cost_usd.map(|all| all - progress.cost_usd);
        let caps = [
            ("time", time.is_zero()),
            ("cost", cost_usd.is_some_and(|left| left < 1e-9)),
            ("tokens", settings.max_tokens.is_some_and(|all| progress.tokens >= all)),
        ];
        progress.cap =
            progress.cap.or(caps.iter().find(|(_, is_reached)| *is_reached).map(|(cap, _)| *cap));
        (progress.cap.is_none() && progress.fault.is_none()).then_some(Allowance { time, cost_usd })
    }

    fn perform_one(&self, slot: &Slot, allowance: Allowance) -> Result<RunResult, Error> {
        let (prepared, arm) = (&self.cases[slot.case], slot.arm);
        let mut result = RunResult {
            skill: prepared.name.clone(),
            case: prepared.case.id.clone(),
            arm,
            run: slot.number,
            status: Verdict::Error,
            error: None,
            fired: None,
            assertions: Vec::new(),
            rules: None,
            tokens: 0,
            seconds: 0.0,
            cost_usd: None,
            tool_calls: 0,
            model: None,
            folder: prepared.run_folder(arm, slot.number),
        };
        let folder = self.store.empty_folder(&result.folder)?;
        // Once a signal has begun to remove the workspace, this does not return. So a run that was
        // graded on half of its files is never saved.
        result.error =
            Run { experiment: self, prepared, arm, folder, allowance }.perform(&mut result).err();
        result.settle();
        self.store.save(&prepared.key, &result)?;
        Ok(result)
    }
}
