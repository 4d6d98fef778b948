//! Gemini CLI's rows. A message is written again each time that one of its calls moves on.

use std::collections::VecDeque;
use std::path::PathBuf;

use skillspec_parser::text::join;

use super::lines::Parser;
use super::{Activated, Call, Ending, Step};
use crate::Harness;
use crate::hooks::fields::Fields;
use crate::hooks::{Action, Outcome, is_from_user};
use crate::transcripts::between;

/// How many of the latest ids are remembered, to pass over the copies of a message.
const MAX_SEEN: usize = 256;

pub(super) struct Rows {
    is_subagent: bool,
    /// The ids of the latest prompts, and of the latest calls that have ended.
    seen: VecDeque<String>,
    /// The calls that have not ended, by id.
    pending: Vec<(String, Box<Call>)>,
}

impl Rows {
    pub(super) fn new(is_subagent: bool) -> Self {
        Self { is_subagent, seen: VecDeque::new(), pending: Vec::new() }
    }

    fn is_new(&mut self, id: &str) -> bool {
        let is_new = self.seen.iter().all(|known| known != id);
        if is_new {
            self.seen.truncate(MAX_SEEN);
            self.seen.push_front(id.to_owned());
        }
        is_new
    }

    fn call(&mut self, fields: &Fields, steps: &mut Vec<Step>) -> Option<()> {
        let id = fields.text("id")?;
        self.pending.retain(|(known, _)| *known != id);
        let call = Call::new(Harness::Gemini, fields.get("name")?, fields.raw("args")?, None)?;
        let response = fields
            .objects("result")
            .first()
            .map(|part| part.object("functionResponse").object("response"));
        let response = response.unwrap_or_default();
        let (ending, skill) = match (fields.get("status")?, &call.call.actions[..]) {
            ("error" | "cancelled", _) => (Ending::Refused, None),
            ("success", [Action::Shell(_)]) => {
                (Ending::Ran(Outcome::recorded_by_gemini(&response)), None)
            }
            ("success", actions) => {
                (Ending::Ran(Outcome::recorded(Some(0), "")), activated(actions, fields, &response))
            }
            _ => {
                self.pending.push((id, call));
                return None;
            }
        };
        self.is_new(&id).then(|| steps.extend([call.ended(ending)].into_iter().chain(skill)))
    }
}

impl Parser for Rows {
    fn marks(&self) -> &'static [&'static str] {
        &["\"toolCalls\"", "\"text\""]
    }

    fn row(&mut self, row: &Fields, steps: &mut Vec<Step>) {
        if row.is("type", "user") && !self.is_subagent {
            let text =
                join(row.objects("content").iter().filter_map(|part| part.text("text")), "\n");
            let is_prompt =
                !text.is_empty() && !text.starts_with("<session_context>") && is_from_user(&text);
            if is_prompt && self.is_new(&row.text("id").unwrap_or_default()) {
                steps.push(Step::Prompt(text));
            }
        }
        for call in row.objects("toolCalls") {
            self.call(&call, steps);
        }
    }

    fn finish(&mut self, steps: &mut Vec<Step>) {
        steps.extend(self.pending.drain(..).map(|(_, call)| Step::Call(call)));
    }
}

fn activated(actions: &[Action], call: &Fields, response: &Fields) -> Option<Step> {
    let [Action::Skill(name)] = actions else { return None };
    let (shown, output) = (
        call.text("resultDisplay").unwrap_or_default(),
        response.text("output").unwrap_or_default(),
    );
    Some(Step::Skill(Activated {
        name: name.clone(),
        folder: between(&shown, "loaded from `", "`").map(PathBuf::from),
        text: between(&output, "<instructions>", "</instructions>")
            .map(|text| text.trim().to_owned()),
    }))
}
