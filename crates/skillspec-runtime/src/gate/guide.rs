//! The gate as a v0 `guide-state` document, which adds how the run started and how to finish it.

use super::{Gate, GateInputs, Progress, Warning, text};
use crate::{Brief, Context, Ending, Run, Standing, ledger};
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::RouteSelection;
use skillspec_parser::commands::{FINISH, RESUME, SHOW, STATS, TRACE_ALIGN};
use skillspec_parser::files;
use skillspec_parser::text::shell_quote;

const STATE_FILE: &str = "guide-state.json";
const SUMMARY_FILE: &str = "guide-summary.md";
/// Except with `--guide full`, `path` lists at most this many phases around the current one.
const WINDOW: usize = 10;

/// The current gate, together with the run's start, its progress through the phases, and the
/// commands that resume and finish it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Guide {
    schema: &'static str,
    /// `start` or `resume`.
    mode: &'static str,
    /// `agent` or `full`.
    guide: &'static str,
    /// Null while the run is open.
    #[schemars(with = "Option<String>")]
    ending: Option<Ending>,
    start: Start,
    path: Path,
    current_gate: Gate,
    end: End,
    resume: Resume,
    /// Problems that did not stop the command.
    pub warnings: Vec<Warning>,
    state_paths: StatePaths,
}

/// The part of a [`Guide`] that says where a run is, for inclusion in other reports.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Position {
    start: Start,
    current_gate: Gate,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Start {
    spec: String,
    spec_id: String,
    run_dir: String,
    input_sha256: String,
    spec_fingerprint: String,
    decision_fingerprint: String,
    selected_route: Option<String>,
    route_selection: Option<RouteSelection>,
    matched_rules: Vec<String>,
    route_candidates_seen: usize,
    first_phase: Option<String>,
    current_phase: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Path {
    phase_count: usize,
    phase_order: Vec<String>,
    completed_phases: Vec<String>,
    skipped_phases: Vec<String>,
    blocked_phases: Vec<String>,
    remaining_phases: Vec<String>,
    required_transitions: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct End {
    done_when: [String; 1],
    route_fulfillment_event: &'static str,
    token_stats_command: String,
    final_progress_command: String,
    alignment_command: String,
    final_response_must_include: [String; 1],
    proof_paths: [String; 1],
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Resume {
    command: String,
    #[serde(flatten)]
    files: StatePaths,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct StatePaths {
    guide_state: String,
    guide_summary: String,
}

impl Guide {
    /// The value of the document's `schema` key.
    pub const SCHEMA: &str = "skillspec.guide-state/v0";

    pub(crate) fn of(inputs: &GateInputs<'_>) -> Self {
        let run_dir = inputs.context.show(inputs.run.dir());
        let (argument, inside) = (shell_quote(&run_dir), |name| format!("{run_dir}/{name}"));
        let files =
            StatePaths { guide_state: inside(STATE_FILE), guide_summary: inside(SUMMARY_FILE) };
        let options = inputs.options;
        Self {
            schema: Self::SCHEMA,
            mode: if options.resumed || inputs.run.head.seq > 1 { "resume" } else { "start" },
            guide: if options.full { "full" } else { "agent" },
            ending: inputs.state.ending(),
            start: Start::of(inputs, &run_dir),
            path: Path::of(inputs),
            current_gate: inputs.gate(),
            end: End {
                done_when: [format!("the last gate's `{}` has run", FINISH.words)],
                route_fulfillment_event: "route-fulfilled",
                token_stats_command: format!("{STATS} {argument} --total-tokens <n> --quiet"),
                final_progress_command: format!("{SHOW} --run {argument} --quiet"),
                alignment_command: format!("{TRACE_ALIGN} {argument}"),
                final_response_must_include: [format!("the report that `{}` prints", FINISH.words)],
                proof_paths: [inside(ledger::FILE)],
            },
            resume: Resume { command: format!("{RESUME} {argument} --json"), files: files.clone() },
            warnings: options.warnings.clone(),
            state_paths: files,
        }
    }

    pub(crate) fn assigned_tokens(&self) -> usize {
        self.current_gate.assigned_tokens
    }

    /// Keeps only the run's start and its current gate.
    pub fn into_position(self) -> Position {
        Position { start: self.start, current_gate: self.current_gate }
    }

    /// The gate as it is printed for the agent, ending in a newline. Empty for [`View::Silent`].
    pub fn render(&self, view: View) -> String {
        match view {
            View::Text => text::render(&self.current_gate, &self.warnings),
            View::Json => serde_json::to_string(self).unwrap_or_default() + "\n",
            View::Silent => String::new(),
        }
    }
}

impl Start {
    fn of(inputs: &GateInputs<'_>, run_dir: &str) -> Self {
        let (state, decision) = (inputs.state, &inputs.brief.decision);
        Self {
            spec: inputs.spec_path(),
            spec_id: state.setup().skill_id.clone(),
            run_dir: run_dir.to_owned(),
            input_sha256: state.origin().input_sha256.clone(),
            spec_fingerprint: state.setup().spec_fingerprint.clone(),
            decision_fingerprint: state.outline().fingerprint(),
            selected_route: state.outline().route.clone(),
            route_selection: decision.route_selection.clone(),
            matched_rules: decision.matched_rules.iter().map(|rule| rule.id.to_string()).collect(),
            route_candidates_seen: decision.route_order.len(),
            first_phase: state.outline().phase_id(0).map(str::to_owned),
            current_phase: state.phase().map(str::to_owned),
        }
    }
}

impl Path {
    fn of(inputs: &GateInputs<'_>) -> Self {
        let (state, gate) = (inputs.state, inputs.state.gate());
        let phases = &state.outline().phases;
        let width = if inputs.options.full { phases.len() } else { WINDOW.min(phases.len()) };
        let first = gate.saturating_sub(width / 2).min(phases.len() - width);
        let ids = |wanted: &dyn Fn(usize) -> bool| -> Vec<String> {
            let shown = (first..first + width).filter(|index| wanted(*index));
            shown.map(|index| phases[index].id.clone()).collect()
        };
        let stands = |index: usize, standing| state.standings()[index] == standing;
        let next = state.phase().zip(state.outline().phase_id(gate + 1));
        let transition = next.map(|(now, next)| format!("close `{now}` before `{next}`"));
        Self {
            phase_count: phases.len(),
            phase_order: ids(&|_| true),
            completed_phases: ids(&|index| stands(index, Standing::Closed)),
            skipped_phases: ids(&|index| stands(index, Standing::Skipped)),
            blocked_phases: ids(&|index| index == gate && state.paused().is_some()),
            remaining_phases: ids(&|index| index > gate && stands(index, Standing::Open)),
            required_transitions: transition.into_iter().collect(),
        }
    }
}

pub(crate) fn is_stored(run: &Run) -> bool {
    [STATE_FILE, SUMMARY_FILE].iter().all(|name| run.dir().join(name).exists())
}

/// Rewrites the run's status files. Failures are ignored, because the files are derived from the
/// ledger and a later command writes them again.
pub(crate) fn store(run: &Run, brief: &Brief, guide: &Guide, context: &Context) {
    let write =
        |name, text: String| drop(files::write_derived(&run.dir().join(name), text.as_bytes()));
    write(STATE_FILE, guide.render(View::Json));
    write(SUMMARY_FILE, guide.render(View::Text));
    let progress = serde_json::to_string(&Progress::of(run, brief, context));
    write("progress.json", progress.unwrap_or_default() + "\n");
}
/// The format in which a gate is printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// Markdown-like text for the agent to read.
    Text,
    /// One line of JSON.
    Json,
    /// Nothing is printed, and the ledger does not count the gate as served.
    Silent,
}
