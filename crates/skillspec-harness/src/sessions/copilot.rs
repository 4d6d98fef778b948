//! Copilot CLI's rows. One file has the main agent and its subagents.

use std::path::{Path, PathBuf};

use super::lines::Parser;
use super::{Activated, Call, Ending, Step};
use crate::Harness;
use crate::hooks::fields::Fields;
use crate::hooks::{Action, Outcome, is_from_user};

#[derive(Default)]
pub(super) struct Rows {
    cwd: Option<PathBuf>,
    /// The calls whose result is yet to come, by id.
    pending: Vec<(String, Box<Call>)>,
}

impl Rows {
    fn step(&mut self, row: &Fields) -> Option<Step> {
        let data = row.object("data");
        match row.get("type")? {
            "session.start" | "session.resume" => self.cwd = data.object("context").get("cwd"),
            "user.message" if row.raw("agentId").is_none() => {
                return data.text("content").filter(|text| is_from_user(text)).map(Step::Prompt);
            }
            "skill.invoked" => {
                let folder =
                    data.get::<PathBuf>("path").and_then(|path| path.parent().map(Path::to_owned));
                return Some(Step::Skill(Activated {
                    name: data.text("name")?,
                    folder,
                    text: data.text("content"),
                }));
            }
            "tool.execution_start" => {
                let call = Call::new(
                    Harness::Copilot,
                    &data.text("toolName")?,
                    data.raw("arguments")?,
                    self.cwd.clone(),
                );
                self.pending.extend(data.text("toolCallId").zip(call));
            }
            "tool.execution_complete" => {
                let at = self.pending.iter().position(|(id, _)| data.is("toolCallId", id))?;
                let call = self.pending.remove(at).1;
                let ending = match &call.call.actions[..] {
                    _ if data.get("success") == Some(false) => Ending::Refused,
                    [Action::Shell(_)] => {
                        let output = data.object("result").raw("content").unwrap_or_default();
                        Ending::Ran(Outcome::recorded(
                            data.object("shellExecution").get("exitCode"),
                            output,
                        ))
                    }
                    _ => Ending::Ran(Outcome::recorded(Some(0), "")),
                };
                return Some(call.ended(ending));
            }
            _ => {}
        }
        None
    }
}

impl Parser for Rows {
    fn marks(&self) -> &'static [&'static str] {
        &[
            "\"tool.execution_",
            "\"user.message\"",
            "\"skill.invoked\"",
            "\"session.start\"",
            "\"session.resume\"",
        ]
    }

    fn row(&mut self, row: &Fields, steps: &mut Vec<Step>) {
        steps.extend(self.step(row));
    }

    fn finish(&mut self, steps: &mut Vec<Step>) {
        steps.extend(self.pending.drain(..).map(|(_, call)| Step::Call(call)));
    }
}
