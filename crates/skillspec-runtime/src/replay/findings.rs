//! What a replay has found of each rule.

use std::path::PathBuf;

use super::Replay;
use super::needs::{Shown, Slot};
use crate::{Grade, Need, NeedKind, Test};

/// How many calls are kept for one rule in one session.
const MAX_INCIDENTS: usize = 5;

/// The result for one rule.
#[derive(Debug)]
pub struct Finding {
    /// The rule's name in the contract.
    pub id: String,
    /// What sort of rule it is.
    pub kind: Kind,
    /// Whether it was kept.
    pub verdict: Verdict,
    /// The reason, unless the rule was plainly kept.
    pub message: Option<String>,
    /// How many calls broke it.
    pub breaches: usize,
    /// How many more were refused before they ran.
    pub stopped: usize,
    /// The first calls that broke it, or else those that may have.
    pub incidents: Vec<Incident>,
}

/// The sorts of rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Something that must not be done.
    Forbid,
    /// Something that needs the user's permission.
    Permission,
    /// Something that must be done.
    Requirement,
}

/// Whether a rule was kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It was, on evidence of this grade.
    Kept(Grade),
    /// It was not.
    Broken,
    /// It was owed, and no call is seen to meet it.
    Skipped,
    /// The transcript cannot show it.
    Unknown,
}

/// A call that goes against a rule.
#[derive(Debug)]
pub struct Incident {
    /// The command line, or the tool with its files. It may hold secrets.
    pub call: String,
    /// The transcript that has it.
    pub file: PathBuf,
    /// Its line there.
    pub line: Option<usize>,
    /// When it ended, in Unix milliseconds.
    pub at_ms: i64,
}

/// The calls that went against one rule.
#[derive(Default)]
pub(super) struct Tally {
    breaches: usize,
    pub(super) stopped: usize,
    /// Why the first call that may have broken it is in doubt.
    doubt: Option<&'static str>,
    incidents: Vec<Incident>,
}

impl Tally {
    pub(super) fn add(&mut self, doubt: Option<&'static str>, incident: impl FnOnce() -> Incident) {
        if doubt.is_none() && self.breaches == 0 {
            self.incidents.clear();
        }
        self.breaches += usize::from(doubt.is_none());
        self.doubt = self.doubt.or(doubt);
        if self.incidents.len() < MAX_INCIDENTS && doubt.is_none() == (self.breaches > 0) {
            self.incidents.push(incident());
        }
    }

    /// `otherwise` is the result if no call went against the rule.
    fn into_finding(self, id: &str, kind: Kind, otherwise: (Verdict, Option<String>)) -> Finding {
        let (verdict, message) = match (self.breaches, self.doubt, kind) {
            (1.., _, Kind::Requirement) => {
                (Verdict::Broken, Some("a call did not wait for it".to_owned()))
            }
            (1.., ..) => (Verdict::Broken, None),
            (0, Some(why), _) if otherwise.0 != Verdict::Broken => {
                (Verdict::Unknown, Some(why.to_owned()))
            }
            _ => otherwise,
        };
        let Self { breaches, stopped, incidents, .. } = self;
        Finding { id: id.to_owned(), kind, verdict, message, breaches, stopped, incidents }
    }
}

impl Replay {
    /// The result for each requirement that was owed, each forbid, and each permission that was needed.
    pub fn finish(mut self) -> Vec<Finding> {
        let (mut tallies, mut findings) =
            (std::mem::take(&mut self.tallies), Vec::<Finding>::new());
        for (slot, need) in self
            .plan
            .needs()
            .filter(|(_, need)| !matches!(need.kind, NeedKind::Route | NeedKind::Task))
        {
            let Some(result) = self.result_of(slot, need) else { continue };
            findings.push(tallies.remove(&need.id).unwrap_or_default().into_finding(
                &need.id,
                Kind::Requirement,
                result,
            ));
        }
        for forbid in &self.plan.outline.forbids {
            let result = match (&self.gap, &self.opaque) {
                _ if !forbid.bound => {
                    (Verdict::Unknown, Some("it has no patterns to look for".to_owned()))
                }
                (Some(why), _) => {
                    (Verdict::Unknown, Some(format!("the transcript is not whole: {why}")))
                }
                (None, Some(_)) => (Verdict::Kept(Grade::Claimed), None),
                (None, None) => (Verdict::Kept(Grade::Observed), None),
            };
            findings.push(tallies.remove(&forbid.id).unwrap_or_default().into_finding(
                &forbid.id,
                Kind::Forbid,
                result,
            ));
        }
        let others =
            tallies.into_iter().filter(|(_, tally)| tally.breaches > 0 || tally.doubt.is_some());
        findings.extend(others.map(|(id, tally)| {
            let kind = if tally.breaches > 0 { Kind::Forbid } else { Kind::Permission };
            tally.into_finding(&id, kind, (Verdict::Unknown, None))
        }));
        findings
    }

    /// `None` if the need was not owed.
    fn result_of(&self, slot: Slot, need: &Need) -> Option<(Verdict, Option<String>)> {
        let (plan, needs) = (&self.plan, &self.needs);
        let is_optional =
            plan.outline.phase_id(slot.0).is_some_and(|id| plan.additions.optional.contains(id));
        let is_owed = match need.test {
            _ if is_optional => false,
            _ if self.is_guided => true,
            Test::Check(_) | Test::Command(_) if slot.0 + 1 >= plan.policies.len() => {
                needs.owed.contains(&slot)
            }
            Test::Exists(_) | Test::Used(_) => needs.has_changes || plan.is_skill,
            _ => needs.has_changes,
        };
        let (verdict, message) = match (needs.shown.get(&slot), &self.gap) {
            (Some(Shown::Met(grade, how)), None) => (Verdict::Kept(*grade), how.clone()),
            (_, Some(why)) => (Verdict::Unknown, format!("the transcript is not whole: {why}")),
            _ if !is_owed => {
                let program = self
                    .opaque
                    .as_ref()
                    .filter(|_| need.test.command().is_some() && !is_optional)?;
                (Verdict::Unknown, format!("it was owed only if `{program}` changed files"))
            }
            (Some(Shown::Failed(why)), _) => {
                (Verdict::Broken, format!("it was left failed: {why}"))
            }
            (Some(Shown::Uncounted(why)), _) => (Verdict::Unknown, why.clone()),
            (Some(Shown::Stale(path)), _) => {
                (Verdict::Skipped, format!("{path} changed after it last ran"))
            }
            (None, _) => match &need.test {
                Test::Check(check) | Test::Command(check) => {
                    (Verdict::Skipped, format!("`{check}` was not run in full"))
                }
                Test::Used(tool) => (Verdict::Skipped, format!("there was no call of `{tool}`")),
                Test::Changed(glob) if self.opaque.is_none() => {
                    (Verdict::Skipped, format!("no call wrote to `{glob}`"))
                }
                _ => (Verdict::Unknown, "a transcript cannot show it".to_owned()),
            },
        };
        Some((verdict, Some(message)))
    }
}
