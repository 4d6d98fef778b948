//! `skillspec route`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_engine::index::Routed;
use skillspec_harness::changes::Manifest;
use skillspec_index::listing::shorten;
use skillspec_index::{Answer, Band, Reason};
use skillspec_parser::files::{read_stream, slashed};

use super::source::Source;
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::{BOLD, DIM};
use crate::{Status, escape, table};

const MAX_INPUT_BYTES: u64 = 64 << 20;
const DESCRIPTION_CHARS: usize = 200;

/// Say which skill a request needs: one, a few, or none
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("input").required(true),
    after_help = "Examples:\n  skillspec route --query 'fill in this PDF form'\n  skillspec route --index skills.sqlite --batch prompts.jsonl"
)]
pub(crate) struct Args {
    /// The request, as the user wrote it; `-` reads it from standard input
    #[arg(long, value_name = "TEXT", group = "input", allow_hyphen_values = true)]
    query: Option<String>,
    /// Answer each JSON line's `query` with one JSON line; `-` is standard input
    #[arg(long, value_name = "FILE", group = "input")]
    batch: Option<PathBuf>,
    /// How many candidates to list in JSON and with --explain
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    top: u16,
    /// Show every candidate's score and what it was computed from
    #[arg(long)]
    explain: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    _reference: ReferenceFlags,
}

/// Flags of modiqo/skillspec that say how to run the chosen skill. `route` runs nothing, so they
/// are accepted and ignored.
#[derive(clap::Args)]
struct ReferenceFlags {
    #[arg(long, hide = true)]
    profile: Option<String>,
    #[arg(long, hide = true)]
    execution_mode: Option<String>,
    #[arg(long, hide = true)]
    current_harness: Option<String>,
    #[arg(long, hide = true)]
    current_root: Option<PathBuf>,
}

/// The answer to one prompt.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    /// The `id` of the batch line, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<serde_json::Value>,
    query: String,
    decision: Decision,
    /// The skill to use, if the decision is `use_skill`.
    selected: Option<Candidate>,
    /// Best first, whatever the decision.
    candidates: Vec<Candidate>,
    /// The ids of the skills in the directive or the hint.
    offered: Vec<String>,
    /// The estimated probability that the first candidate is right.
    confidence: f32,
    bypass_reason: Option<BypassReason>,
    decision_reason: &'static str,
    /// The request is not in English, and a translation may get a better answer.
    retry_in_english: bool,
    /// Null if the index could not be saved anywhere.
    index: Option<String>,
    /// With `--explain`: what was measured of the prompt. Its keys may change between releases.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<serde_json::Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Decision {
    UseSkill,
    Ambiguous,
    Bypass,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum BypassReason {
    NoCandidates,
    LowConfidence,
    AmbiguousMatch,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(Serialize, JsonSchema)]
struct Candidate {
    /// What `load` takes.
    id: String,
    name: String,
    /// Its `SKILL.md`.
    path: String,
    score: f32,
    /// The prompt's words that it holds, the most telling first.
    terms: Vec<String>,
    /// `high` in a directive, `medium` in a hint, and otherwise `low`.
    confidence: Confidence,
    has_skill_spec: bool,
    /// It says nearly the same as a better candidate.
    twin: bool,
    /// With `--explain`: what the score was computed from. Its keys may change between releases.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<serde_json::Value>,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    if let Some(file) = &args.batch {
        return batch(file, args, env);
    }
    let query = match args.query.as_deref().unwrap_or_default() {
        "-" => read("-".as_ref())?.into_text(),
        text => text.to_owned(),
    };
    let Routed { answer, index_file, .. } =
        env.route(&query, &args.source.skills(), args.top.into())?;
    if answer.skills() == 0
        && let Err(error) = Manifest::stored(env.machine())
    {
        output::warn(&format!("{error}; skills that `library compile` hid may be missing"));
    }
    if args.json {
        output::json(&report(query, &answer, index_file.as_deref(), args));
    } else {
        let load = |id: &str| format!("`skillspec load {id}{}`", args.source.flags());
        out!("{}", text(&answer, load));
        args.explain.then(|| explain(&answer));
    }
    Ok(Status::Done)
}

fn read(file: &Path) -> Result<skillspec_parser::Source, CliError> {
    if file != "-" {
        return Ok(skillspec_parser::Source::read(file, MAX_INPUT_BYTES)?);
    }
    let hint = "pipe in at most 64 MiB of text";
    let bytes = read_stream(std::io::stdin(), MAX_INPUT_BYTES)
        .map_err(|error| CliError::new(error, hint).context("cannot read standard input"))?;
    bytes
        .map(skillspec_parser::Source::decode)
        .ok_or_else(|| CliError::new("standard input is too large", hint))
}

/// Every line is checked before any is answered, so the answers always line up with the prompts.
fn batch(file: &Path, args: &Args, env: &Env) -> Result<Status, CliError> {
    #[derive(Deserialize)]
    struct Line {
        id: Option<serde_json::Value>,
        query: String,
    }
    let input = read(file)?;
    let lines = (1..).zip(input.text().lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line): (usize, &str)| {
        serde_json::from_str::<Line>(line).map_err(|error| {
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
            let message = format!("{}:{number}:{}: {cause}", file.display(), error.column());
            CliError::new(
                message,
                r#"each line must be an object such as {"query": "fill in this form"}"#,
            )
        })
    };
    let lines = lines.map(parse).collect::<Result<Vec<_>, _>>()?;
    let mut index = env.open_index(&args.source.skills())?;
    let bar = output::progress("Routing", Some(lines.len()));
    for Line { id, query } in lines {
        let answer = index.route(&query, args.top.into())?;
        bar.suspend(|| {
            output::json_line(&Report { id, ..report(query, &answer, index.file(), args) })
        });
        bar.inc(1);
    }
    Ok(Status::Done)
}

fn report(query: String, answer: &Answer, index: Option<&Path>, args: &Args) -> Report {
    let candidate = |found: &skillspec_index::Candidate| Candidate {
        id: found.entry.id.clone(),
        name: found.entry.name.clone(),
        path: slashed(&found.entry.path),
        score: rounded(found.score),
        terms: found.terms.clone(),
        confidence: match answer.offered().iter().any(|one| one.entry.id == found.entry.id) {
            true if answer.band == Band::Directive => Confidence::High,
            true => Confidence::Medium,
            false => Confidence::Low,
        },
        has_skill_spec: found.entry.has_contract,
        twin: found.twin,
        evidence: args.explain.then(|| found.evidence()),
    };
    let (decision, bypass_reason) = match (answer.band, answer.reason) {
        (Band::Directive, _) => (Decision::UseSkill, None),
        (Band::Hint, _) => (Decision::Ambiguous, Some(BypassReason::AmbiguousMatch)),
        (Band::Silence, Reason::NoMatch) => (Decision::Bypass, Some(BypassReason::NoCandidates)),
        (Band::Silence, _) => (Decision::Bypass, Some(BypassReason::LowConfidence)),
    };
    Report {
        id: None,
        query,
        decision,
        selected: answer
            .offered()
            .first()
            .filter(|_| answer.band == Band::Directive)
            .map(candidate),
        candidates: answer.candidates.iter().take(args.top.into()).map(candidate).collect(),
        offered: answer.offered().iter().map(|found| found.entry.id.clone()).collect(),
        confidence: rounded(answer.confidence),
        bypass_reason,
        decision_reason: reason(answer),
        retry_in_english: answer.retry_in_english(),
        index: index.map(slashed),
        evidence: args.explain.then(|| answer.evidence()),
    }
}

fn rounded(number: f32) -> f32 {
    (number * 1000.0).round() / 1000.0
}

fn reason(answer: &Answer) -> &'static str {
    match (answer.band, answer.reason) {
        (Band::Directive, Reason::Named) => "the request names it",
        (Band::Directive, _) => "it matches the request well, and no other comes close",
        (Band::Hint, Reason::Named) => "the request names a skill, but does not ask for just one",
        (Band::Hint, _) => "a skill seems wanted, but none is a sure match",
        (Band::Silence, Reason::NoMatch) => "no skill holds any word of the request",
        (Band::Silence, _) => "no skill matches the request well",
    }
}

/// The answer for a person or an agent. `load` says how to load the skill with an id.
pub(super) fn text(answer: &Answer, load: impl Fn(&str) -> String) -> String {
    let describe = |found: &skillspec_index::Candidate| {
        let description = shorten(&found.entry.description, DESCRIPTION_CHARS);
        let (id, description) = (escape::line(&found.entry.id), escape::line(&description));
        let terms = found.terms.join(", ");
        let terms = if terms.is_empty() { "its name".into() } else { escape::line(&terms) };
        format!("{BOLD}{id}{BOLD:#}: {description}\n  {DIM}matched: {terms}{DIM:#}\n")
    };
    let verdict = match (answer.band, answer.offered()) {
        (Band::Directive, [one]) => {
            let id = escape::line(&one.entry.id);
            format!("Use {}Load it with {}.\n", describe(one), load(&escape::shell(&id)))
        }
        (Band::Hint, some) => {
            let list: String = some.iter().map(|found| format!("- {}", describe(found))).collect();
            format!("These skills may fit:\n{list}If one does, load it with {}.\n", load("NAME"))
        }
        _ if answer.skills() == 0 => "No skill fits: there are none to choose from.\n".into(),
        _ => "No skill fits.\n".into(),
    };
    let advice = "Skills are found by English words, so ask again with the request in English.\n";
    verdict + if answer.retry_in_english() { advice } else { "" }
}

fn explain(answer: &Answer) {
    outln!("\nConfidence {:.2}: {}.", answer.confidence, reason(answer));
    table::print(
        "  ><<",
        answer.candidates.iter().map(|found| {
            let (id, terms) = (escape::short(&found.entry.id, 48), found.terms.join(", "));
            [format!("{:.2}", found.score), id, table::cell(DIM, terms)]
        }),
    );
}
