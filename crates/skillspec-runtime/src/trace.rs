//! The decision trace, in v0's format. Each event has a file in `events/`. `trace.jsonl` and
//! `summary.json` are derived from those.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use skillspec_contract::{Basis, Decision, Rule, Spec, keyword};
use skillspec_parser::{Source, files};

use crate::Error;
use crate::digest::digest;

const SCHEMA: &str = "skillspec.trace/v0";
const EVENTS: &str = "events";
const LINES: &str = "trace.jsonl";
const SUMMARY: &str = "summary.json";
const INPUT: &str = "input_received";
const MAX_BYTES: u64 = 64 << 20;

/// Where a decision was recorded.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TracePaths {
    /// The name of the run directory.
    pub run_id: String,
    /// The run directory.
    pub run_dir: PathBuf,
    /// The file with all events of the decision, one on each line.
    pub trace_jsonl: PathBuf,
    /// The file that counts the events by kind.
    pub summary_json: PathBuf,
}

impl TracePaths {
    /// The paths for the run in `run_dir`. The files need not exist.
    pub fn of(run_dir: &Path) -> Self {
        Self {
            run_id: run_dir.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            run_dir: run_dir.to_owned(),
            trace_jsonl: run_dir.join(LINES),
            summary_json: run_dir.join(SUMMARY),
        }
    }
}

/// Whether `dir` holds a decision trace.
pub(crate) fn is_in(dir: &Path) -> bool {
    dir.join(EVENTS).is_dir()
}

/// The events of one decision, in order: the request, the rules that were tried, and the route that
/// was chosen.
#[derive(Debug, Clone)]
pub struct Trace {
    events: Vec<Value>,
}

impl Trace {
    pub(crate) fn of(
        spec: &Spec,
        decision: &Decision,
        fingerprint: &str,
        run_id: &str,
        now_ms: u64,
    ) -> Self {
        let listed = spec.trace.iter().flat_map(|trace| &trace.record);
        let listed: Vec<String> = listed.map(keyword).collect();
        // A run cannot be resumed or replayed without its input, whatever `trace.record` lists.
        let kept =
            |kind: &str| listed.is_empty() || kind == INPUT || listed.iter().any(|k| k == kind);
        let input_sha256 = digest(decision.input.as_bytes());
        let event = |(index, (kind, mut data)): (usize, (&str, Value))| {
            data["event"] = kind.into();
            json!({
                "schema": SCHEMA, "run_id": run_id, "seq": index + 1, "timestamp_unix_ms": now_ms,
                "skill_id": spec.id, "spec_schema": spec.version(), "spec_fingerprint": fingerprint,
                "input_sha256": input_sha256, "ledger": "chained",
                "event": kind, "event_name": kind, "data": data,
            })
        };
        let steps = steps(spec, decision).into_iter().filter(|(kind, _)| kept(kind));
        Self { events: steps.enumerate().map(event).collect() }
    }

    /// Reads the event files of the run in `run_dir`.
    pub fn read(run_dir: &Path) -> Result<Self, Error> {
        let folder = run_dir.join(EVENTS);
        let entries = fs::read_dir(&folder).map_err(|_| Error::NotARun(run_dir.to_owned()))?;
        let mut paths: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        Ok(Self { events: paths.iter().map(|path| read_event(path)).collect::<Result<_, _>>()? })
    }

    /// The input alone, without reading the other events.
    pub(crate) fn read_input(run_dir: &Path) -> Result<String, Error> {
        let path = run_dir.join(EVENTS).join(file_name(1, INPUT));
        let event = read_event(&path)?;
        let input = event["data"]["input"].as_str();
        input.map(str::to_owned).ok_or_else(|| Error::damaged(&path, "it holds no input"))
    }

    pub(crate) fn write(&self, run_dir: &Path) -> Result<(), Error> {
        let folder = run_dir.join(EVENTS);
        fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
        for (index, event) in self.events.iter().enumerate() {
            let path =
                folder.join(file_name(index + 1, event["event"].as_str().unwrap_or_default()));
            fs::write(&path, format!("{event:#}\n")).map_err(Error::writing(&path))?;
        }
        self.compact(run_dir)
    }

    /// Writes `trace.jsonl` and `summary.json`.
    pub fn compact(&self, run_dir: &Path) -> Result<(), Error> {
        for (name, text) in [(LINES, self.lines()), (SUMMARY, format!("{:#}\n", self.summary()))] {
            let path = run_dir.join(name);
            files::write_derived(&path, text.as_bytes()).map_err(Error::writing(&path))?;
        }
        Ok(())
    }

    /// Writes `trace.jsonl` and `summary.json` again if one is missing.
    pub(crate) fn restore_summaries(run_dir: &Path) {
        if ![LINES, SUMMARY].iter().all(|name| run_dir.join(name).exists()) {
            let _ = Self::read(run_dir).and_then(|trace| trace.compact(run_dir));
        }
    }

    /// The number of events in the trace.
    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    fn summary(&self) -> Value {
        let mut counts = IndexMap::<&str, usize>::new();
        for event in &self.events {
            *counts.entry(event["event"].as_str().unwrap_or_default()).or_default() += 1;
        }
        json!({
            "schema": SCHEMA, "run_id": self.field("run_id"), "skill_id": self.field("skill_id"),
            "spec_fingerprint": self.field("spec_fingerprint"),
            "input_sha256": self.field("input_sha256"),
            "event_count": self.events.len(), "events": counts,
        })
    }

    fn lines(&self) -> String {
        self.events.iter().map(|event| format!("{event}\n")).collect()
    }

    /// The hash of all events. The ledger stores it as
    /// [`Origin::trace_sha256`](crate::Origin::trace_sha256).
    pub fn hash(&self) -> String {
        digest(self.lines().as_bytes())
    }

    /// A field that every event repeats, such as `skill_id`.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.events.first()?[name].as_str()
    }

    /// Whether the run was started with a chained ledger. If so, a ledger without a chain is
    /// damaged, and not a v0 ledger.
    pub(crate) fn has_chained_ledger(&self) -> bool {
        self.field("ledger").is_some()
    }

    /// The values of `key` in the events of one kind, lists flattened.
    fn values(&self, kind: &str, key: &str) -> Vec<&str> {
        let found = self.events.iter().filter(|event| event["event"] == kind);
        let values = found.map(|event| &event["data"][key]).flat_map(|value| match value {
            Value::Array(items) => items.iter(),
            single => std::slice::from_ref(single).iter(),
        });
        values.filter_map(Value::as_str).collect()
    }

    /// The request that was decided.
    pub fn input(&self) -> Option<&str> {
        self.values(INPUT, "input").pop()
    }

    /// Names the parts in which a new decision differs from the recorded one. Events that the
    /// contract's `trace.record` left out cannot be compared.
    pub fn differences(&self, spec: &Spec, decision: &Decision) -> Vec<&'static str> {
        let fresh = Self::of(spec, decision, "", "", 0);
        let set = |trace: &Self, kind, key| -> BTreeSet<String> {
            trace.values(kind, key).into_iter().map(str::to_owned).collect()
        };
        let lists = [
            ("the forbids", "forbid_added", "forbid"),
            ("the questions", "elicitation_requested", "elicit"),
            ("the closing work", "after_success_scheduled", "after_success"),
        ];
        let lists =
            lists.map(|(part, kind, key)| (part, set(self, kind, key) != set(&fresh, kind, key)));
        let rerouted = self.route().is_some() && self.route() != decision.route.as_deref();
        let parts = [("the route", rerouted)].into_iter().chain(lists);
        parts.filter_map(|(part, differs)| differs.then_some(part)).collect()
    }

    /// The route that was decided, if the trace recorded it.
    pub fn route(&self) -> Option<&str> {
        let outcome = self.values("outcome_recorded", "route").pop();
        outcome.or_else(|| self.values("route_selected", "route").pop())
    }
}

fn file_name(seq: usize, kind: &str) -> String {
    format!("{seq:06}.{kind}.json")
}

fn read_event(path: &Path) -> Result<Value, Error> {
    let source = Source::read(path, MAX_BYTES).map_err(|error| Error::damaged(path, error))?;
    serde_json::from_str(source.text()).map_err(|error| Error::damaged(path, error))
}

/// The kind and data of each event of a decision.
fn steps(spec: &Spec, decision: &Decision) -> Vec<(&'static str, Value)> {
    let mut steps = vec![
        (INPUT, json!({ "input": decision.input })),
        ("spec_loaded", json!({ "skill_id": spec.id, "schema": spec.version() })),
    ];
    let matched: Vec<_> = decision.matched_rules.iter().map(|rule| &rule.id).collect();
    for rule in &spec.rules {
        let is_match = matched.contains(&&rule.id);
        steps.push(("rule_evaluated", json!({ "rule_id": rule.id, "matched": is_match })));
        if is_match {
            steps.extend(effects(rule));
        }
    }
    let selection = &decision.route_selection;
    if selection.as_ref().is_some_and(|selection| selection.basis != Basis::RulePrefer) {
        steps.push(("route_selected", json!(selection)));
    }
    let outcome =
        json!({ "route": decision.route, "route_selection": selection, "matched_rules": matched });
    steps.push(("outcome_recorded", outcome));
    steps
}

/// The events that a matched rule adds.
fn effects(rule: &Rule) -> Vec<(&'static str, Value)> {
    let mut steps = vec![("rule_matched", json!({ "rule_id": rule.id, "reason": rule.reason }))];
    if let Some(route) = &rule.prefer {
        let (basis, reason) = (Basis::RulePrefer, &rule.reason);
        let selected =
            json!({ "route": route, "basis": basis, "rule_id": rule.id, "reason": reason });
        steps.push(("route_selected", selected));
    }
    let lists = [
        ("route_order_set", "route_order", json!(rule.route_order)),
        ("forbid_added", "forbid", json!(rule.forbid)),
        ("allow_added", "allow", json!(rule.allow)),
        ("elicitation_requested", "elicit", json!(rule.elicit)),
        ("after_success_scheduled", "after_success", json!(rule.after_success)),
    ];
    let stated = lists.into_iter().filter(|(.., list)| *list != json!([]) && *list != json!({}));
    steps.extend(stated.map(|(kind, key, list)| (kind, json!({ key: list }))));
    steps
}
