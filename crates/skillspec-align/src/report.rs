//! The report on a run: its verdict, and the checks and obligations that the verdict follows from.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::keyword;
use skillspec_parser::text::one_line;
use skillspec_runtime::{Brief, Event, Evidence, Grade, Record};

/// The ids of the two checks that the v0 summary repeats.
pub(crate) const DECISION: &str = "decision_replay";
pub(crate) const ORDER: &str = "phase_order";

/// A verdict. The values are ordered from best to worst, and a run gets the worst of its parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There is evidence that it was done.
    Pass,
    /// There is not enough evidence either way.
    Unproven,
    /// There is evidence against it.
    Fail,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&keyword(self))
    }
}

/// The verdict on a run, with the reasons for it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// True only for `pass`.
    pub ok: bool,
    /// The worst status among the checks and obligations.
    pub status: Status,
    /// Whether obligations that were only claimed were counted as unproven.
    pub strict: bool,
    /// The name of the run directory when the run started.
    pub run_id: String,
    /// The run's state, and counts of its grades and tokens.
    pub summary: Summary,
    /// The path of the run's contract, if the run records one.
    pub spec: Option<String>,
    /// The run directory, which holds the decision trace.
    pub decision_trace: String,
    /// The paths of the ledger files that were graded.
    pub execution_traces: Vec<String>,
    /// Whether the ledger and the trace are intact, and whether the decision is still the same.
    pub checks: Vec<Check>,
    /// Everything that the contract demanded of the run, in the order of its plan.
    pub obligations: Vec<Obligation>,
    proof_rows: Vec<ProofRow>,
    /// Remarks that do not affect the verdict.
    pub notes: Vec<String>,
    /// The paths that differ between the run's start and its last step. Null if they were not
    /// recorded.
    pub changed_files: Option<Vec<String>>,
    /// The calls that a hook stopped, in order.
    pub denied_calls: Vec<DeniedCall>,
}

/// A tool call that a hook stopped. The ledger does not hold its text.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DeniedCall {
    /// The contract's name for what it would have done, or the kind of objection.
    pub forbid: String,
    /// The author's sentence that the call would have broken, if the contract quotes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// The phase that the run was in.
    pub phase: Option<String>,
    /// The number of its ledger row.
    pub row: u64,
}

/// The main facts and figures of a run.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The contract's `id`.
    pub skill_id: String,
    /// The route that the run last followed.
    pub selected_route: Option<String>,
    /// For a run that the hook opened, the skill or the project's contract that it guards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<String>,
    /// `open`, `paused`, `sealed` or `aborted`.
    pub state: String,
    /// The hash of the ledger's last row. It covers all earlier rows too.
    pub head: String,
    /// The obligations that passed, by grade.
    pub grades: Grades,
    /// The verdict in v0's form.
    pub completion: Completion,
    /// How much text the run showed the agent, compared with the skill as prose.
    pub tokens: Tokens,
}

/// How many obligations passed at each grade of evidence.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Grades {
    /// Those that skillspec checked itself.
    pub verified: usize,
    /// Those that a hook saw.
    pub observed: usize,
    /// Those for which there is only the agent's word.
    pub claimed: usize,
}

/// The summary of the verdict in v0's form.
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

/// Token counts, estimated for the o200k vocabulary.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Tokens {
    /// The number of gates that were served. This is not a count of tokens.
    pub gates: u64,
    /// The tokens of those gates and of the prose that they said to read, plus the skill's loader
    /// if it has one.
    pub served: u64,
    /// The loader's part of `served`.
    pub loader: u64,
    /// The tokens of the skill as plain prose, if that could be found.
    pub prose: Option<u64>,
}

/// One check of the run's records or of its decision.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// A stable name, such as `ledger_chain` or `decision_replay`.
    pub id: &'static str,
    /// Whether the check passed.
    pub status: Status,
    /// What was found.
    pub message: String,
    /// What the contract gives now.
    pub expected: Option<String>,
    /// What the run recorded.
    pub actual: Option<String>,
}

impl Check {
    pub(crate) fn new(id: &'static str, status: Status, message: String) -> Self {
        Self { id, status, message, expected: None, actual: None }
    }
}

/// The kind of an obligation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A question that the user must answer.
    Elicitation,
    /// An entry in a phase's `requires` or `checks`.
    Requirement,
    /// A phase that must be closed.
    Phase,
    /// An entry in the route's `checks`.
    RouteCheck,
    /// The work of the route as a whole.
    Route,
    /// An action that a rule schedules for the end of the run.
    AfterSuccess,
    /// Something that must not be done.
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

/// One thing that the contract demanded of the run, and the verdict on it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Obligation {
    /// Its id in the contract.
    pub id: String,
    /// What the contract says it is, if it says.
    pub description: Option<String>,
    /// The author's sentence that it comes from, if the contract quotes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// What sort of demand it is.
    pub kind: Kind,
    /// The part of the contract that demands it.
    pub source: &'static str,
    /// The phase of a requirement.
    pub phase: Option<String>,
    /// Whether it was met.
    pub status: Status,
    /// How far the evidence for a pass, or for a failed requirement, can be trusted.
    pub grade: Option<Grade>,
    /// The evidence in words, or what is missing.
    pub message: String,
    /// The evidence as the ledger recorded it.
    pub evidence: Option<Evidence>,
    /// The number of the ledger row that decides its status.
    pub row: Option<u64>,
}

impl Obligation {
    /// `PHASE/ID` for a requirement, else `ID`.
    pub fn name(&self) -> String {
        self.phase.as_ref().map_or_else(|| self.id.clone(), |phase| format!("{phase}/{}", self.id))
    }
}

/// An obligation in v0's shorter form.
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
    /// How many obligations are met, and on what evidence: "2 of 3 met: 1 verified, 1 claimed".
    #[doc(hidden)]
    pub fn tally(&self) -> String {
        let Grades { verified, observed, claimed } = self.summary.grades;
        let grades = [(verified, "verified"), (observed, "observed"), (claimed, "claimed")];
        let grades = grades.iter().filter(|(n, _)| *n > 0).map(|(n, grade)| format!("{n} {grade}"));
        let grades = skillspec_parser::text::join(grades, ", ");
        let (met, all) = (verified + observed + claimed, self.obligations.len());
        format!("{met} of {all} met{}{grades}", if met > 0 { ": " } else { "" })
    }

    pub(crate) fn new(
        record: &Record,
        brief: Option<&Brief>,
        checks: Vec<Check>,
        mut obligations: Vec<Obligation>,
        notes: Vec<String>,
        strict: bool,
        changed_files: Option<Vec<String>>,
    ) -> Self {
        let (run, state) = (&record.run, record.run.state());
        let additions = brief.map(|brief| brief.spec.additions()).unwrap_or_default();
        let quote = |name: &str| additions.quote(name).map(|quote| one_line(&quote.text));
        for one in &mut obligations {
            one.quote = quote(&one.id).filter(|_| !matches!(one.kind, Kind::Phase | Kind::Route));
        }
        let statuses =
            checks.iter().map(|check| check.status).chain(obligations.iter().map(|o| o.status));
        let status = statuses.max().unwrap_or(Status::Unproven);
        let passed = obligations.iter().filter(|obligation| obligation.status == Status::Pass);
        let graded = |grade| passed.clone().filter(|passed| passed.grade == Some(grade)).count();
        let (gates, served) = state.served();
        let proof_rows = obligations.iter().map(ProofRow::of).collect();
        let denied =
            record.rows.iter().filter(|row| row.event == Event::CallDenied && row.is_chained());
        let denied_calls = denied.map(|row| DeniedCall {
            forbid: row.subject().unwrap_or_default().to_owned(),
            quote: row.subject().and_then(quote),
            phase: row.phase.clone(),
            row: row.seq,
        });
        let summary = Summary {
            skill_id: state.setup().skill_id.clone(),
            selected_route: state.outline().route.clone(),
            guard: state.is_guard().then(|| run.guard_name()),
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
            changed_files,
            denied_calls: denied_calls.collect(),
        }
    }

    /// The obligations that did not pass.
    pub fn lacking(&self) -> impl Iterator<Item = &Obligation> {
        self.obligations.iter().filter(|obligation| obligation.status != Status::Pass)
    }

    /// The obligations that did not pass, grouped by kind.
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
