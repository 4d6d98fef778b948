//! Accepts the rows that an agent claims. None of them is graded above `claimed`.

use std::path::Path;

use serde_json::{Map, Value};
use skillspec_parser::files;

use super::{MAX_TEXT, Step};
use crate::digest::digest_file;
use crate::gate::PROOF_PLACEHOLDER;
use crate::{Error, Event, Evidence, Grade, Refusal, Row};

/// Whether `key` is a field of a row that only skillspec may fill in.
fn is_reserved(key: &str) -> bool {
    let chain = ["schema", "run_id", "seq", "at_unix_ms", "more", "prev", "hash"];
    let facts =
        ["grade", "watch", "sessions", "call", "tokens", "origin", "setup", "project_files"];
    chain.contains(&key) || facts.contains(&key)
}

/// Parses v0 rows from JSON lines or from one JSON array, dropping the fields that only skillspec
/// may set. Each row, or the first error, comes with its line number.
pub fn parse_claims(text: &str) -> Result<Vec<(usize, Row)>, (usize, String)> {
    let syntax = |error: serde_json::Error| (error.line(), error.to_string());
    let raws: Vec<&serde_json::value::RawValue> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text).map_err(syntax)?
    } else {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(syntax)?
    };
    let (mut line, mut counted) = (1, 0);
    let numbered = |raw: &&serde_json::value::RawValue| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        claim(raw.get()).map(|row| (line, row)).map_err(|why| (line, why))
    };
    raws.iter().map(numbered).collect()
}

fn claim(json: &str) -> Result<Row, String> {
    let mut fields: Map<String, Value> =
        serde_json::from_str(json).map_err(|_| "a row is a JSON object")?;
    let name = fields.get("event").and_then(Value::as_str).ok_or("the row has no `event`")?;
    let event = Event::named(name)
        .ok_or_else(|| format!("`{name}` is not an event that can be recorded"))?;
    fields.retain(|key, _| !is_reserved(key));
    fields.insert("event".to_owned(), event.name().into());
    serde_json::from_value(fields.into()).map_err(|error| error.to_string())
}

impl Step<'_> {
    /// Adds one row that the agent claims. A file that it names as evidence is hashed, and an
    /// answer whose choice names a route switches the run to that route.
    pub fn submit(&mut self, claim: Row) -> Result<(), Error> {
        let row = self.sanitize(claim)?;
        match row.event {
            Event::ElicitationAnswered | Event::ElicitationWaived => {
                return self.submit_answer(row);
            }
            Event::PhaseCompleted if row.phase.as_deref() == self.run.state.phase() => {
                self.verify_gate()?
            }
            // A v0 loader ends its work with this row, and never finishes the run.
            Event::RouteFulfilled => self.verify_closed_phases()?,
            event if event.is_violation() => self.known_forbid(&row)?,
            _ => {}
        }
        if let Some(slot) = self.run.state.slot_of(&row).filter(|_| row.succeeded() == Some(true)) {
            self.run.state.admit_slot(slot)?;
            self.verify(slot)?;
        }
        let proves = row.event.is_proof() && row.succeeded() != Some(false);
        if proves && (row.worth().is_none() || row.succeeded().is_none()) {
            let id = row.subject().unwrap_or_default();
            self.warn(
                "proves_nothing",
                format!("the row for `{id}` proves nothing without evidence and the status `pass`"),
            );
        }
        Ok(self.push(row)?)
    }

    /// Adds rows that were given in no particular order. Answers go first, then each phase's
    /// requirements followed by its completion, and then the rest.
    pub fn submit_together(&mut self, claims: Vec<Row>) -> Result<(), Error> {
        let (answers, mut rest): (Vec<_>, Vec<_>) =
            claims.into_iter().partition(|row| row.event == Event::ElicitationAnswered);
        answers.into_iter().try_for_each(|row| self.submit(row))?;
        let outline = self.run.state.outline();
        rest.sort_by_key(|row| {
            let phase = row.phase.as_deref().map(|phase| outline.position(phase).unwrap_or(0));
            (phase.unwrap_or(usize::MAX), row.event == Event::PhaseCompleted)
        });
        rest.into_iter().try_for_each(|row| self.submit(row))
    }

    /// Keeps only the fields that an agent may set, and checks the row's size and evidence.
    fn sanitize(&self, claim: Row) -> Result<Row, Refusal> {
        let Row {
            event, phase, requirement, id, status, evidence, message, source, mut extra, ..
        } = claim;
        if !event.is_claimable() {
            return Err(Refusal::Reserved(event.name()));
        }
        extra.retain(|key, _| !is_reserved(key));
        let mut row =
            Row { phase, requirement, id, status, message, source, extra, ..Row::new(event) };
        row.evidence = evidence.map(|given| Evidence::new(given.kind, given.reference));
        if serde_json::to_vec(&row).is_ok_and(|line| line.len() > MAX_TEXT) {
            return Err(Refusal::TooLong(MAX_TEXT));
        }
        let subject = row.subject().or(row.phase.as_deref()).unwrap_or(event.name()).to_owned();
        if let Some(evidence) = &mut row.evidence {
            if [PROOF_PLACEHOLDER, ""].contains(&evidence.reference.trim()) {
                return Err(Refusal::EmptyProof(subject));
            }
            if evidence.is_file() && event != Event::ElicitationAnswered {
                self.hash_evidence_file(evidence)?;
            }
            row.grade = Some(Grade::Claimed);
        }
        Ok(row)
    }

    /// Hashes an evidence file. Its path is made relative to the project root, so that it still
    /// works if the project is moved.
    fn hash_evidence_file(&self, evidence: &mut Evidence) -> Result<(), Refusal> {
        let (given, root) = (Path::new(&evidence.reference), self.run.root());
        let places = [&self.context.cwd, root, self.run.dir()]
            .map(|base| files::normalize(&base.join(given)));
        let found = places.iter().find_map(|path| Some((path, digest_file(path).ok()?)));
        let (path, hash) = found.ok_or_else(|| Refusal::MissingFile(given.to_owned()))?;
        evidence.reference = files::slashed(path.strip_prefix(root).unwrap_or(path));
        evidence.sha256 = Some(hash);
        Ok(())
    }

    fn known_forbid(&self, row: &Row) -> Result<(), Refusal> {
        let forbids = self.run.state.outline().forbids.iter().map(|forbid| &forbid.id);
        match row.subject() {
            Some(id) if !forbids.clone().any(|known| known == id) => {
                Err(Refusal::unknown("forbid", id, forbids))
            }
            _ => Ok(()),
        }
    }

    fn submit_answer(&mut self, row: Row) -> Result<(), Error> {
        let event = row.event.name();
        let id = row.subject().ok_or(Refusal::Incomplete { event, field: "an id" })?.to_owned();
        let questions = &self.brief.spec.elicitations;
        let question = questions.get(id.as_str());
        let question =
            question.ok_or_else(|| Refusal::unknown("question", &id, questions.keys()))?;
        if row.event == Event::ElicitationWaived {
            let reasoned =
                row.worth().is_some() || row.message.as_ref().is_some_and(|m| !m.trim().is_empty());
            if !reasoned {
                return Err(Refusal::Incomplete { event, field: "a message" }.into());
            }
            return Ok(self.push(row)?);
        }
        let (given, most) = (row.choices(), question.max_choices.unwrap_or(1).max(1) as usize);
        if given.is_empty() || given.len() > most {
            return Err(Refusal::ChoiceCount { id, most }.into());
        }
        let mut route = None;
        for given in given {
            let known = question.choices.iter().map(|choice| &choice.id);
            let choice = question.choices.iter().find(|choice| choice.id == given);
            let choice = choice.ok_or_else(|| Refusal::unknown("choice", given, known))?;
            route = route.or_else(|| choice.route.clone());
            // The choice leads to states that the agent has not been shown, so show them.
            self.options.introduces |= choice.next.is_some();
        }
        let route = route.filter(|_| row.succeeded() == Some(true));
        self.push(row)?;
        route.map_or(Ok(()), |route| {
            self.reroute(&route, &format!("the answer to {id} chose the route {route}"), None)
        })
    }
}

#[test]
fn a_claim_cannot_grade_itself() {
    let rows =
        parse_claims(r#"[{"event":"phase-started","grade":"verified","prev":"x","mine":1}]"#)
            .unwrap();
    let (_, row) = &rows[0];
    assert_eq!((row.event, row.grade, &row.prev), (Event::PhaseStarted, None, &None));
    assert_eq!(row.extra["mine"], 1);
    let refused = parse_claims("{\"event\":\"phase_started\"}\n\n{\"event\":\"call_observed\"}");
    assert_eq!(refused.unwrap_err().0, 3);
}
