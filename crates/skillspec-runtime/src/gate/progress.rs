//! v0's `progress.json`: the status of every phase and requirement.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Brief, Context, Grade, Run, Standing, State, ledger};

/// The status of every phase and requirement of a run, in the format of v0's `progress.json`.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Progress {
    schema: &'static str,
    run_id: String,
    run_dir: String,
    input: String,
    selected_route: Option<String>,
    completed_phases: Vec<String>,
    current_phase: Option<String>,
    blocked_phases: Vec<String>,
    remaining_phases: Vec<String>,
    open_requirements: Vec<String>,
    phases: Vec<PhaseStatus>,
    execution_proof: ExecutionProof,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct PhaseStatus {
    id: String,
    owner_skill: Option<String>,
    /// `completed`, `current`, `blocked`, `remaining` or `skipped`.
    status: &'static str,
    requirements: Vec<RequirementStatus>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct RequirementStatus {
    id: String,
    /// `satisfied`, `failed` or `open`.
    status: &'static str,
    grade: Option<Grade>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct ExecutionProof {
    ledger: String,
    event_count: u64,
    /// Only `trace align` replays the decision.
    decision_replay: &'static str,
    /// `present`, `missing` or `broken`.
    execution_ledger: &'static str,
    forbidden_actions: String,
}

impl Progress {
    /// The value of the document's `schema` key.
    pub const SCHEMA: &str = "skillspec.progress/v0";

    /// The progress of `run`. `brief` is the result of [`Run::brief`].
    pub fn of(run: &Run, brief: &Brief, context: &Context) -> Self {
        let state = run.state();
        let phases: Vec<_> =
            (brief.decision.phases().iter().take(state.standings().len()).enumerate())
                .map(|(index, phase)| PhaseStatus::of(state, index, phase.owner_skill.clone()))
                .collect();
        let with =
            |status| phases.iter().filter(|p| p.status == status).map(|p| p.id.clone()).collect();
        let broken: Vec<_> = state.violations().keys().map(String::as_str).collect();
        Self {
            schema: Self::SCHEMA,
            run_id: run.id().to_owned(),
            run_dir: context.show(run.dir()),
            input: brief.decision.input.clone(),
            selected_route: state.outline().route.clone(),
            completed_phases: with("completed"),
            current_phase: state.phase().map(str::to_owned),
            blocked_phases: with("blocked"),
            remaining_phases: with("remaining"),
            open_requirements: state.open_requirements().into_iter().map(str::to_owned).collect(),
            execution_proof: ExecutionProof {
                ledger: context.show(&run.dir().join(ledger::FILE)),
                event_count: run.head.seq,
                decision_replay: "not replayed",
                execution_ledger: match state.faults() {
                    [] if run.head.seq == 0 => "missing",
                    [] => "present",
                    _ => "broken",
                },
                forbidden_actions: if broken.is_empty() {
                    "none observed".to_owned()
                } else {
                    broken.join(", ")
                },
            },
            phases,
        }
    }
}

impl PhaseStatus {
    fn of(state: &State, index: usize, owner_skill: Option<String>) -> Self {
        let requirement = |slot| {
            let proof = state.proof_at(slot);
            let status =
                proof.map_or("open", |proof| if proof.passed { "satisfied" } else { "failed" });
            let id = state.need(slot).id.clone();
            RequirementStatus { id, status, grade: proof.map(|proof| proof.grade) }
        };
        let status = match state.standings()[index] {
            Standing::Closed => "completed",
            Standing::Skipped => "skipped",
            Standing::Open if index > state.gate() => "remaining",
            Standing::Open if state.paused().is_some() => "blocked",
            Standing::Open => "current",
        };
        let id = state.outline().phases[index].id.clone();
        let requirements = state.slots(index).map(requirement).collect();
        Self { id, owner_skill, status, requirements }
    }
}
