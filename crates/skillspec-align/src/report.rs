//! The verdict on a run, with all that it rests on.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::keyword;
use skillspec_runtime::{Evidence, Grade, Record};

/// The ids of the two checks that the v0 summary repeats.
pub(crate) const DECISION: &str = "decision_replay";
pub(crate) const ORDER: &str = "phase_order";

/// Best first, so that the verdict on a whole is the greatest of its parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    Unproven,
    Fail,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&keyword(self))
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// True only for `pass`.
    pub ok: bool,
    pub status: Status,
    pub strict: bool,
    pub run_id: String,
    pub summary: Summary,
    pub spec: Option<String>,
    pub decision_trace: String,
    pub execution_traces: Vec<String>,
    /// Checks of the record and the decision.
    pub checks: Vec<Check>,
    pub obligations: Vec<Obligation>,
    proof_rows: Vec<ProofRow>,
    /// What a reader should know, though it does not change the verdict.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    pub skill_id: String,
    pub selected_route: Option<String>,
    /// `open`, `paused`, `sealed` or `aborted`.
    pub state: String,
    /// The hash of the ledger's last row, which stands for the whole chain.
    pub head: String,
    /// The obligations that passed, by grade.
    pub grades: Grades,
    pub completion: Completion,
    pub tokens: Tokens,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Grades {
    pub verified: usize,
    pub observed: usize,
    pub claimed: usize,
}

/// v0's digest of the verdict.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Completion {
    decision_replay: Status,
    phase_order: Status,
    requirements: String,
    missing_proof: Vec<String>,
    forbidden_actions: String,
    /// The status, with `unproven` spelled `partial`.
    alignment: String,
}

/// Estimated o200k counts.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Tokens {
    pub gates: u64,
    /// The gates, and the loader if the skill has one.
    pub served: u64,
    /// The loader's part of `served`.
    pub loader: u64,
    /// The skill as prose, if that is at hand.
    pub prose: Option<u64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    pub id: &'static str,
    pub status: Status,
    pub message: String,
    /// What the contract gives now.
    pub expected: Option<String>,
    /// What the run recorded.
    pub actual: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    Elicitation,
    Requirement,
    Phase,
    RouteCheck,
    Route,
    AfterSuccess,
    Forbid,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Elicitation => "question",
            Self::Requirement => "requirement",
            Self::Phase => "phase",
            Self::RouteCheck => "route check",
            Self::Route => "route",
            Self::AfterSuccess => "after success",
            Self::Forbid => "forbid",
        })
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Obligation {
    pub id: String,
    pub kind: Kind,
    /// The part of the contract that demands it.
    pub source: &'static str,
    /// The phase of a requirement.
    pub phase: Option<String>,
    pub status: Status,
    pub grade: Option<Grade>,
    /// What shows it, or what is lacking.
    pub message: String,
    pub evidence: Option<Evidence>,
    /// The number of the row that settles it.
    pub row: Option<u64>,
}

impl Obligation {
    /// `PHASE/ID` for a requirement, else `ID`.
    pub fn name(&self) -> String {
        self.phase.as_ref().map_or_else(|| self.id.clone(), |phase| format!("{phase}/{}", self.id))
    }
}

/// An obligation as v0 sums it up.
#[derive(Debug, Clone, Serialize, JsonSchema)]
struct ProofRow {
    obligation: String,
    status: Status,
    explanation: String,
}

impl ProofRow {
    fn of(item: &Obligation) -> Self {
        let obligation = format!("{} ({})", item.name(), item.kind);
        Self { obligation, status: item.status, explanation: item.message.clone() }
    }
}

/// v0's list of the proof that is missing.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ProofDigest {
    status: Status,
    alignment: String,
    missing_count: usize,
    groups: Vec<Group>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Group {
    kind: Kind,
    items: Vec<Obligation>,
}

impl Report {
    pub(crate) fn new(
        record: &Record,
        checks: Vec<Check>,
        obligations: Vec<Obligation>,
        notes: Vec<String>,
        strict: bool,
    ) -> Self {
        let (run, state) = (&record.run, record.run.state());
        let statuses =
            checks.iter().map(|check| check.status).chain(obligations.iter().map(|o| o.status));
        let status = statuses.max().unwrap_or(Status::Unproven);
        let passed = obligations.iter().filter(|obligation| obligation.status == Status::Pass);
        let graded = |grade| passed.clone().filter(|passed| passed.grade == Some(grade)).count();
        let (gates, served) = state.served();
        let proof_rows = obligations.iter().map(ProofRow::of).collect();
        let summary = Summary {
            skill_id: state.setup().skill_id.clone(),
            selected_route: state.outline().route.clone(),
            state: match (state.ending(), state.paused()) {
                (Some(ending), _) => ending.to_string(),
                (None, paused) => paused.map_or("open", |_| "paused").to_owned(),
            },
            head: run.head().1.to_owned(),
            grades: Grades {
                verified: graded(Grade::Verified),
                observed: graded(Grade::Observed),
                claimed: graded(Grade::Claimed),
            },
            completion: Completion::of(status, &checks, &obligations),
            tokens: Tokens {
                gates,
                served: served.saturating_add(state.setup().loader_tokens),
                loader: state.setup().loader_tokens,
                prose: state.setup().prose_tokens,
            },
        };
        Self {
            ok: status == Status::Pass,
            status,
            strict,
            run_id: run.id().to_owned(),
            summary,
            spec: run.contract_files().first().map(|file| file.display().to_string()),
            decision_trace: run.dir().display().to_string(),
            execution_traces: vec![run.ledger_path().display().to_string()],
            checks,
            obligations,
            proof_rows,
            notes,
        }
    }

    /// The obligations that did not pass.
    pub fn lacking(&self) -> impl Iterator<Item = &Obligation> {
        self.obligations.iter().filter(|obligation| obligation.status != Status::Pass)
    }

    pub fn proof_digest(&self) -> ProofDigest {
        let mut groups: Vec<Group> = Vec::new();
        for item in self.lacking().cloned() {
            match groups.iter_mut().find(|group| group.kind == item.kind) {
                Some(group) => group.items.push(item),
                None => groups.push(Group { kind: item.kind, items: vec![item] }),
            }
        }
        let alignment = self.summary.completion.alignment.clone();
        let missing_count = self.lacking().count();
        ProofDigest { status: self.status, alignment, missing_count, groups }
    }
}

impl Completion {
    fn of(status: Status, checks: &[Check], obligations: &[Obligation]) -> Self {
        let status_of = |id| {
            checks.iter().find(|check| check.id == id).map_or(Status::Fail, |check| check.status)
        };
        let with =
            |status| obligations.iter().filter(move |obligation| obligation.status == status);
        let is_requirement = |obligation: &&Obligation| obligation.kind == Kind::Requirement;
        let (proven, required) =
            (with(Status::Pass).filter(is_requirement), obligations.iter().filter(is_requirement));
        let broken: Vec<_> =
            with(Status::Fail).filter(|o| o.kind == Kind::Forbid).map(Obligation::name).collect();
        Self {
            decision_replay: status_of(DECISION),
            phase_order: status_of(ORDER),
            requirements: format!("{}/{} proven", proven.count(), required.count()),
            missing_proof: with(Status::Unproven).map(Obligation::name).collect(),
            forbidden_actions: match broken.as_slice() {
                [] => "no violations recorded".to_owned(),
                broken => format!("violated: {}", broken.join(", ")),
            },
            alignment: if status == Status::Unproven {
                "partial".to_owned()
            } else {
                status.to_string()
            },
        }
    }
}
